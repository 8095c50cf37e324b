"""The few sentences that open the report and end the terminal's output."""

from __future__ import annotations

from typing import Any

from pytest_ascend_diag.api import CheckRecord, Finding, Report, Text, say
from pytest_ascend_diag.perf._wording.units import share, shown

from ..publishing import plain_summary


def data(report: Report, check_id: str) -> dict[str, Any]:
    """Empty if the check did not run."""
    return report.checks[check_id].result.data if check_id in report.checks else {}


def findings(report: Report, check_id: str) -> list[Finding]:
    return report.checks[check_id].result.findings if check_id in report.checks else []


def measures(report: Report) -> dict[str, Any]:
    return data(report, "clusters::outlier_layers")


def failures(report: Report) -> list[CheckRecord]:
    """The acknowledgement follows what keeps it from holding; confirming settles the last."""
    late = ["structure::acknowledged", "clusters::few_unmatched"]
    failed = [
        r for r in report.checks.values() if r.result.status == "failed" and r.stage != "regression"
    ]
    return sorted(failed, key=lambda record: late.index(record.id) if record.id in late else -1)


def headline(report: Report) -> list[Text]:
    sections, page = measures(report)["metrics"]["sections"], measures(report)["page"]
    if not sections:
        first = page["operators"]["rows"][0]
        return [
            say(
                "No layer repeats. By operator type, `{name}` takes the most: {time}, {share} of "
                "the kernels' time.",
                name=first["name"],
                time=shown(first["sum"]),
                share=share(first["sum"], page["operators"]["sum"]),
            )
        ]
    totals = {s["component_type"]: sum(s["total"]["per_instance_ms"]) for s in sections}
    slowest = max(sections, key=lambda section: totals[section["component_type"]])
    median = slowest["total"]["metric"]["median_ms"]
    whole = totals[slowest["component_type"]]
    parts = sorted(slowest["sub_items"], key=lambda item: -sum(item["per_instance_ms"]))
    return [
        say(
            "`{type}` takes the most time: {time} a layer, and {share} of all layers' time.",
            type=slowest["component_type"],
            time=shown(median * 1e6),
            share=share(totals[slowest["component_type"]], sum(totals.values())),
        ),
        say("Its largest parts: {parts}.", parts=[_part(item, whole) for item in parts[:2]]),
        *(finding.text for finding in findings(report, "clusters::outlier_layers")[:1]),
        *_beyond_the_layers(page["parts"]),
    ]


def _beyond_the_layers(parts: list[dict[str, Any]]) -> list[Text]:
    """Said only where faster layers would do little for the step."""
    span = sum(part["time"] for part in parts)
    layers = sum(part["time"] for part in parts if part["is_component"])
    if layers >= span / 2:
        return []
    text = say(
        "These layers are only {share} of the step. It spends {waiting} on communication alone, "
        "and {idle} idle.",
        share=share(layers, span),
        waiting=share(sum(part["communicating"] for part in parts), span),
        idle=share(sum(part["idle"] for part in parts), span),
    )
    return [text]


def _part(item: dict[str, Any], whole: float) -> Text:
    portion = share(sum(item["per_instance_ms"]), whole)
    if item["kind"] == "bubble":
        return say("`bubble` ({share}; none of its kernels runs)", share=portion)
    return say("`{name}` ({share})", name=item["name"], share=portion)


def summary(report: Report) -> list[Text]:
    if not measures(report):
        return plain_summary(report)
    lines, failed = headline(report), failures(report)
    lines += [finding.text for finding in findings(report, "input::step_readable")]
    if data(report, "splits::cover_every_kernel").get("dry_run"):
        lines.append(report.checks["splits::cover_every_kernel"].result.message)
    if report.verdict["components"]:
        layers = report.checks["structure::layers_found"].result.message
        lines.append(say("Layers: {layers}", layers=layers))
    lines += [record.result.message for record in failed[:3]]
    remedies = (finding.remedy for record in failed for finding in record.result.findings)
    if remedy := next(filter(None, remedies), None):
        lines.append(say("Next step: {step}", step=remedy))
    return lines
