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
        Finding(id="no_result", text=say("Row `{row}`: {detail}", row=row.id, detail=row.detail))
        for row in found.rows.values()
        if row.state in ("interrupted", "unclear")
    ]
    for path in found.outdated:
        text = say(
            "`{path}` ran a set-up that the matrix no longer has, and does not count.", path=path
        )
        findings.append(Finding(id="attempt_outdated", text=text))
    if findings:
        return Result.warned(*findings)
    if count := sum(row.attempts for row in found.rows.values()):
        return Result.passed(say("Attempts checked against their manifests: {count}.", count=count))
    return Result.skipped(say("No experiment has run."))


@check(say("The candidate call shows the symptom when it is replayed alone."), needs=GATES)
def replay(case: Case) -> Result:
    found = diagnose(case).experiments
    if found.replay is None:
        return Result.skipped(say("The candidate has not been replayed."))
    if found.replay.id == "replay_reproduced":
        return Result.passed(found.replay.text)
    remedy = say(
        "A clean replay is counter-evidence, but the candidate stands: the fault may need the "
        "whole model's streams, communication or memory. Go back to the baseline `{row}`, and try "
        "blocking launch, the task queue, fewer ranks and fewer layers.",
        row=found.reduced_to or "original",
    )
    if found.replay.id == "golden_wrong":
        remedy = say("The target is right. Mend the golden run, and run the case again.")
    return Result.warned(found.replay.model_copy(update={"remedy": remedy}))
