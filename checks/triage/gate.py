"""What must hold before a fix is given."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]
_NO_HIT = say("No known cause fits.")


@check(say("Fewer than two fixes have failed on this problem."), gate=True, needs=NEEDS)
def fixes_left(case: Case) -> Result:
    found = diagnose(case)
    if found["escalated"] and found["status"] != "healthy":
        failed = [name for name, outcome in found.fixes if outcome in ("not_resolved", "partial")]
        text = say("These did not help: `{ids}`.", ids=failed)
        remedy = found.about("next_step")[0].text
        return Result.failed(Finding(id="escalated", text=text, remedy=remedy))
    if not found.fixes:
        return Result.skipped(say("No fix has been proposed yet."))
    return Result.passed()


@check(say("The cause puts no data at risk, so a fix may be given."), gate=True, needs=NEEDS)
def severity(case: Case) -> Result:
    if not (hit := diagnose(case).hit):
        return Result.skipped(_NO_HIT)
    if hit.severity == "data-loss-risk":
        text = say("`{id}` puts results and checkpoints at risk.", id=hit.id)
        return Result.failed(Finding(id="data_loss_risk", text=text, remedy=hit.fix))
    return Result.passed(say("The severity is `{severity}`.", severity=hit.severity))


@check(say("The fix rests on no unverified premise."), needs=["severity"])
def premises_verified(case: Case) -> Result:
    if not (hit := diagnose(case).hit):
        return Result.skipped(_NO_HIT)
    if hit.premises:
        text = say("Before the fix, check {premises}.", premises=hit.premises)
        return Result.warned(Finding(id="premise_unverified", text=text))
    return Result.passed()


@check(say("Production is not down, so there is time to look for the cause."), needs=NEEDS)
def no_emergency(case: Case) -> Result:
    found = diagnose(case)
    if found["emergency"]:
        notice = say("Production is down, so restore service first and look for the cause later.")
        steps = [step.finding("emergency") for step in found.about("emergency")]
        return Result.warned(Finding(id="emergency", text=notice), *steps)
    if not found.symptom and getattr(case.settings, "emergency", None) is None:
        return Result.skipped(say("No symptom was given."))
    return Result.passed()
