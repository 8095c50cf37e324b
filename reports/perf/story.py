"""The lines that end the terminal's output."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_ascend_diag.api import CheckRecord, Finding, Report, Text, say
from pytest_ascend_diag.perf import format_time

from ..publishing import plain_summary

_WARNINGS = ("slower_than_baseline", "within_noise")


def findings(report: Report, check_id: str) -> list[Finding]:
    """Empty if the check did not run."""
    return report.checks[check_id].result.findings if check_id in report.checks else []


def failures(report: Report) -> list[CheckRecord]:
    """The acknowledgement follows what keeps it from holding; confirming settles the last."""
    late = ["structure::acknowledged", "clusters::few_unmatched"]
    failed = [record for record in report.checks.values() if record.result.status == "failed"]
    return sorted(failed, key=lambda record: late.index(record.id) if record.id in late else -1)


def headline(report: Report) -> list[Text]:
    lines = list(map(Text.model_validate, report.view["headline"]))
    baseline = report.view.get("history", {}).get("baseline")
    if baseline and baseline["percent"] is not None:
        text = say(
            "Against the baseline, the step went from {was} to {now}: {delta}.",
            was=format_time(baseline["before"] * 1e6),
            now=format_time(baseline["now"] * 1e6),
            delta=format(baseline["percent"], "+.1f") + "%",
        )
        lines.append(text)
    return lines


def advice(report: Report) -> Iterator[Text]:
    for number, one in enumerate(report.view["advice"], 1):
        yield say(
            "{number}. Up to {time}: {text} {remedy}",
            number=number,
            time=format_time(one["saving"]),
            text=Text.model_validate(one["text"]),
            remedy=Text.model_validate(one["remedy"]),
        )


def summary(report: Report) -> list[Text]:
    if not report.view:
        return plain_summary(report)
    lines = [*headline(report), *advice(report)]
    if layers := report.view.get("layers"):
        lines.append(Text.model_validate(layers["headline"]))
        lines += [finding.text for finding in findings(report, "clusters::outlier_layers")[:1]]
        if layers["description"]:
            lines.append(say("Layers: {layers}", layers=layers["description"]))
    for check_id in ("input::step_readable", "ranks::complete"):
        lines += [finding.text for finding in findings(report, check_id)]
    lines += [f.text for f in findings(report, "history::within_budget") if f.id in _WARNINGS]
    if not report.view.get("has_splits", True) and "splits::cover_every_kernel" in report.checks:
        lines.append(report.checks["splits::cover_every_kernel"].result.message)
    failed = [record for record in failures(report) if record.stage != "regression"]
    lines += [record.result.message for record in failed[:3]]
    remedies = (finding.remedy for record in failed for finding in record.result.findings)
    if remedy := next(filter(None, remedies), None):
        lines.append(say("Next step: {step}", step=remedy))
    return lines
