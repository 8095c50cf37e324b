"""Whether there are theoretical times, and which stream they follow."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf import diagnose

_STEP = ["step_readable"]


@check(say("operator_analysis.csv or the chip's roofline gives theoretical times."), needs=_STEP)
def available(case: Case) -> Result:
    found = diagnose(case)
    if found.bad_theory:
        raise found.bad_theory
    if (theory := found.theory) is None:
        return Result.skipped(
            say(
                "There are no theoretical times to compare with. Add `operator_analysis.csv` to "
                "the case, or set `chip` in case.yaml."
            )
        )
    count = sum(theory.of_kernel(kernel) is not None for kernel in found.step.kernels)
    if not count:
        text = say("`{source}` gives a time for no kernel.", source=theory.source)
        remedy = say("A roofline needs shapes and data types: profile at Level1 or above.")
        return Result.warned(Finding(id="no_theory", text=text, remedy=remedy))
    values = {"source": theory.source, "count": count, "all": len(found.step.kernels)}
    if theory.is_estimate:
        return Result.passed(
            say("A roofline estimate for {source} covers {count} of {all} kernels.", **values)
        )
    return Result.passed(say("`{source}` covers {count} of {all} kernels.", **values))


@check(
    say("Where a cluster runs on several streams, the user has said what each is for."), needs=_STEP
)
def critical_streams(case: Case) -> Result:
    found = diagnose(case)
    decided, theory = found.set_up.decisions, found.theory
    if theory is None or not found.sections:
        return Result.skipped(say("No layer has a theoretical time."))
    rows = {
        f"{section.type}/{series.name}": theory.of_series(section, series)
        for section in found.sections
        for series in (*section.clusters, section.total)
    }
    findings = []
    if close := [row for row, instances in rows.items() if any(i.needs_review for i in instances)]:
        text = say(
            "In `{rows}`, the theoretical time follows the busiest stream, but a second stream is "
            "nearly as busy.",
            rows=close,
        )
        remedy = say(
            "Choose the one that decides the time with `selected_stream` in "
            "theory_stream_decisions.json."
        )
        findings.append(Finding(id="critical_stream_close", text=text, remedy=remedy))
    if unexplained := [
        row for row, instances in rows.items() if any(i.lacks_note for i in instances)
    ]:
        text = say(
            "`{rows}` runs on several streams, and its theoretical time counts only the busiest.",
            rows=unexplained,
        )
        remedy = say("Say what the streams do, as `semantic_note` in theory_stream_decisions.json.")
        findings.append(Finding(id="semantic_note_required", text=text, remedy=remedy))
    if unused := [d for d in (decided.decisions if decided else []) if d not in theory.applied]:
        names = [f"{decision.component_type}/{decision.sub_item}" for decision in unused]
        text = say(
            "The entries for `{rows}` in theory_stream_decisions.json apply to nothing.", rows=names
        )
        remedy = say("Check their names and stream. Give both `phase` and `layer_idx`, or neither.")
        findings.append(Finding(id="decision_unused", text=text, remedy=remedy))
    return (
        Result.warned(*findings)
        if findings
        else Result.passed(say("It is clear which stream each theoretical time follows."))
    )
