"""The answer in a few lines, for the terminal and the top of the page."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_ascend_diag.api import CheckRecord, Finding, Report, Text, say
from pytest_ascend_diag.perf import format_time

from ..common import HOW_TO_KEEP, has_case_file
from ..publishing import plain_summary

_MOST_LINES = 7
_CONFIRMED, _UNMATCHED = "structure::acknowledged", "clusters::few_unmatched"


def findings(report: Report, check_id: str) -> list[Finding]:
    """Empty if the check did not run."""
    return report.checks[check_id].result.findings if check_id in report.checks else []


def failures(report: Report) -> list[CheckRecord]:
    """The confirmation follows what keeps it from holding, and precedes what it would settle."""
    settles = any("--accept-unmatched" in str(f.remedy) for f in findings(report, _CONFIRMED))
    late = [_CONFIRMED, _UNMATCHED] if settles else [_UNMATCHED, _CONFIRMED]
    failed = [record for record in report.checks.values() if record.result.status == "failed"]
    return sorted(failed, key=lambda record: late.index(record.id) if record.id in late else -1)


def headline(report: Report) -> list[Text]:
    lines = [*report.view["headline"], *filter(None, [report.view.get("repeats")])]
    return [*map(Text.model_validate, lines), *_against_the_baseline(report)]


def advice(report: Report) -> Iterator[Text]:
    for number, one in enumerate(report.view["advice"], 1):
        yield say(
            "{number}. To save up to {time}, {action}.",
            number=number,
            time=format_time(one["saving"]),
            action=Text.model_validate(one["action"]),
        )


def summary(report: Report) -> list[Text]:
    failed = [record for record in failures(report) if record.stage != "regression"]
    if not report.view:
        return (
            [failed[0].result.message, *_next_step(report, failed)]
            if failed
            else plain_summary(report)
        )
    opening = [*map(Text.model_validate, report.view["headline"]), *_against_the_baseline(report)]
    closing = [*_warnings(report), *map(_why_red, failed[:1])]
    closing += _next_step(report, failed)
    opening = opening[: _MOST_LINES - len(closing)]
    room = _MOST_LINES - len(opening) - len(closing)
    return [*opening, *[*advice(report), *_details(report)][:room], *closing]


def _why_red(record: CheckRecord) -> Text:
    message = record.result.message
    if any(finding.id == "over_budget" for finding in record.result.findings[:1]):
        return say("The budget is broken: {what}", what=message)
    return message


def _against_the_baseline(report: Report) -> Iterator[Text]:
    baseline = report.view.get("history", {}).get("baseline")
    if not baseline or baseline["percent"] is None:
        return
    yield say(
        "Against the baseline, the step went from {was} to {now} ({delta}).",
        was=format_time(baseline["before"] * 1e6),
        now=format_time(baseline["now"] * 1e6),
        delta=format(baseline["percent"], "+.1f") + "%",
    )
    parts, operators = (baseline["growth"][kind] for kind in ("parts", "operators"))
    is_notable = any(findings(report, "history::within_budget"))
    if not (is_notable and parts and baseline["percent"] > 0):
        return
    part = {"part": parts[0]["name"], "time": _growth(parts[0])}
    if operators and baseline["kernel_growth"] >= (baseline["now"] - baseline["before"]) / 2:
        yield say(
            "The part that grew most is `{part}`, by {time}; the operator is `{operator}`, by "
            "{operator_time}.",
            operator=operators[0]["name"],
            operator_time=_growth(operators[0]),
            **part,
        )
    else:
        yield say(
            "The part that grew most is `{part}`, by {time}. Longer kernels explain little of the "
            "growth: the device waits more.",
            **part,
        )


def _growth(row: dict[str, float]) -> str:
    return format_time((row["now"] - row["before"]) * 1e6)


def _warnings(report: Report) -> Iterator[Text]:
    """Those without which the answer could mislead."""
    yield from (finding.text for finding in findings(report, "input::step_readable"))
    budget = findings(report, "history::within_budget")
    yield from [finding.text for finding in budget if finding.id == "within_noise"][:1]
    if report.view.get("is_dry_run") and "splits::cover_every_kernel" in report.checks:
        yield report.checks["splits::cover_every_kernel"].result.message


def _details(report: Report) -> Iterator[Text]:
    """For the lines that are left."""
    budget = findings(report, "history::within_budget")
    yield from (finding.text for finding in budget if finding.id == "slower_than_baseline")
    if report.verdict["imbalances"]:
        yield from (finding.text for finding in findings(report, "ranks::complete"))
    if repeats := report.view.get("repeats"):
        yield Text.model_validate(repeats)
    if layers := report.view.get("layers"):
        yield Text.model_validate(layers["headline"])
        if layers["description"] and report.verdict["confirmed"]:
            yield say("The confirmed layers are in {layers}.", layers=layers["description"])


def _next_step(report: Report, failed: list[CheckRecord]) -> list[Text]:
    remedied = (f for record in failed for f in record.result.findings if f.remedy)
    if (finding := next(remedied, None)) is None:
        return []
    remedy = finding.remedy
    needs_settings = "case.yaml" in f"{finding.text}{remedy}"
    if needs_settings and not has_case_file(report):
        remedy = say("{first} {second}", first=remedy, second=HOW_TO_KEEP)
    return [say("Next step: {step}", step=remedy)]
