"""The experiment matrix: one change to a row, and the smallest job that shows the symptom."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.precision import diagnose

from ._shared import GATES

_NO_SYMPTOM = say("There is no symptom that an experiment could test.")


@check(say("Every experiment changes exactly one thing."), needs=GATES)
def single_variable(case: Case) -> Result:
    rows = diagnose(case).experiments.rows
    if not rows:
        return Result.skipped(_NO_SYMPTOM)
    findings = [
        Finding(
            id="not_single_variable",
            text=say("Experiment `{row}`: {detail}", row=row.id, detail=row.detail),
            remedy=say(
                "Give each change an experiment of its own, and change nothing else between runs."
            ),
        )
        for row in rows.values()
        if row.state == "invalid"
    ]
    if findings:
        return Result.failed(*findings)
    return Result.passed(say("Experiments: {count}. None changes two things.", count=len(rows)))


@check(say("Every experiment that case.yaml declines or blocks exists."), needs=GATES)
def refusals_recorded(case: Case) -> Result:
    found = diagnose(case)
    rows, given = found.experiments.rows, found.settings.experiments
    refused = {name: key for key in ("declined", "blocked") for name in getattr(given, key)}
    if not refused or not rows:
        return Result.skipped(say("No experiment is declined or blocked."))
    findings = [
        Finding(
            id="unknown_row",
            text=say("No experiment is named `{row}`.", row=name),
            sources=[Source(file="case.yaml", key=f"experiments.{key}")],
            remedy=say("The experiments are `{rows}`.", rows=list(rows)),
        )
        for name, key in refused.items()
        if name not in rows
    ]
    if findings:
        return Result.warned(*findings)
    return Result.passed(say("Not to be run: `{rows}`.", rows=list(refused)))


@check(say("The symptom is reproduced in a job that is as small as it can be."), needs=GATES)
def reduced(case: Case) -> Result:
    found = diagnose(case).experiments
    if not found.rows:
        return Result.skipped(_NO_SYMPTOM)
    if found.rows["baseline"].state == "not_reproduced":
        text = say("The unchanged launch command does not show the symptom.")
        remedy = say(
            "Make `launch` in case.yaml start exactly the job that went wrong, with its "
            "environment."
        )
        return Result.warned(Finding(id="baseline_clean", text=text, remedy=remedy))
    states = {row.state for row in found.rows.values() if row.kind == "reduction"}
    if found.reduced_to:
        return Result.passed(
            say(
                "The smaller job `{row}` still shows the symptom, so experiments start from it "
                "(`SCOPE_REDUCED`).",
                row=found.reduced_to,
            )
        )
    if states <= {"minimal", "not_reproduced"}:
        return Result.passed(say("The job cannot be made smaller (`SCOPE_SKIPPED`)."))
    if "declined" in states:
        return Result.skipped(say("You declined to try a smaller job (`SCOPE_DECLINED`)."))
    return Result.skipped(say("No smaller job has shown the symptom yet (`SCOPE_SKIPPED`)."))
