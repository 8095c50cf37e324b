"""The files that experiments left. Nothing is launched from here."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.precision import diagnose

from ._shared import GATES


@check(
    say("Each experiment's files are whole, unchanged and from one attempt."),
    needs=GATES,
)
def artifacts_intact(case: Case) -> Result:
    found = diagnose(case).experiments
    if found.damage:
        return Result.failed(*found.damage)
    findings = [
        Finding(
            id="no_result", text=say("Experiment `{row}`: {detail}", row=row.id, detail=row.detail)
        )
        for row in found.rows.values()
        if row.state in ("interrupted", "unclear")
    ]
    for path in found.outdated:
        text = say(
            "`{path}` ran with settings that no current experiment has, so it does not count.",
            path=path,
        )
        findings.append(Finding(id="attempt_outdated", text=text))
    if findings:
        return Result.warned(*findings)
    if count := sum(row.attempts for row in found.rows.values()):
        return Result.passed(say("Attempts checked against their manifests: {count}.", count=count))
    return Result.skipped(say("No experiment has run."))


@check(say("The suspected call shows the symptom when it is replayed alone."), needs=GATES)
def replay(case: Case) -> Result:
    found = diagnose(case).experiments
    if found.replay is None:
        return Result.skipped(say("The suspected call has not been replayed."))
    if found.replay.id == "replay_reproduced":
        return Result.passed(found.replay.text)
    remedy = say(
        "The call is still suspect, as it may fail only in the whole model. From the job `{row}`, "
        "try blocking launch, no task queue, or a smaller job.",
        row=found.reduced_to or "original",
    )
    if found.replay.id == "golden_wrong":
        remedy = say(
            "The target's result is the right one. Fix the golden run, and diagnose again."
        )
    return Result.warned(found.replay.model_copy(update={"remedy": remedy}))
