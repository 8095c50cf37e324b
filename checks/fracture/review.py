"""What is set apart from the fractures, and the facts that the report adds to them."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.fracture._investigation import investigate
from pytest_ascend_diag.fracture._readers.environment import facts
from pytest_ascend_diag.fracture._view import session_facts

from ._judging import NEEDS, all_writeups


@check(say("The second check traces no finding to the model itself."), needs=NEEDS)
def model_faults(case: Case) -> Result:
    if faults := [e.finding() for e in case.load(all_writeups) if e.status == "model_fault"]:
        return Result.warned(*faults)
    if not case.load(investigate).library.documents:
        return Result.skipped(say("Not checked: the case has no docs."))
    return Result.passed(say("None was found."))


@check(say("Each entry of `confirm` and `dismiss` names a finding."), needs=NEEDS)
def decisions_apply(case: Case) -> Result:
    found = case.load(investigate)
    decisions = {"confirm": found.settings.confirm, "dismiss": found.settings.dismiss}
    if not any(decisions.values()):
        return Result.skipped(say("No finding is confirmed or dismissed."))
    known = {fracture.key for fracture in found.findings}
    stale = [
        Finding(
            id="decision_unmatched",
            text=say(
                "`{finding}` is not among the findings.",
                finding=" ".join(filter(None, decision.key)),
            ),
            sources=[Source(file="case.yaml", key=key)],
            remedy=say("Spell the type and the entity as the report does, or remove the entry."),
        )
        for key, entries in decisions.items()
        for decision in entries
        if decision.key not in known
    ]
    return Result.warned(*stale) if stale else Result.passed(say("Every decision was applied."))


@check(say("The session involves the framework; its facts go into the report."), needs=NEEDS)
def session_described(case: Case) -> Result:
    found = case.load(investigate)
    framework = found.framework
    data = {
        "session": session_facts(found),
        "environment": facts(found.settings.environment, framework.module),
    }
    if found.history.uses_framework:
        return Result.passed(say("The session involves {name}.", name=framework.name), **data)
    text = say("The session does not involve {name}.", name=framework.name)
    remedy = say("If the work was on another framework, set `framework` in case.yaml.")
    return Result.warned(Finding(id="framework_absent", text=text, remedy=remedy), **data)
