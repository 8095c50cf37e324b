"""What is set apart from the fractures, and whether the session is about the framework."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.fracture import diagnose, read_docs

_NEEDS = ("transcript_readable", "docs_readable")


@check(say("No finding is the model's own mistake."), needs=_NEEDS)
def model_faults(case: Case) -> Result:
    if faults := [c.finding for c in diagnose(case).candidates if c.status == "model_fault"]:
        return Result.warned(*faults)
    if not read_docs(case).pages:
        return Result.skipped(say("Not checked, because no docs were given."))
    return Result.passed(say("None was found."))


@check(
    say("No finding rests on a guess at which API failed, or at whose fault it was."), needs=_NEEDS
)
def entities_certain(case: Case) -> Result:
    found = diagnose(case)
    if not found.uses_framework:
        return Result.skipped(say("The session does not involve {name}.", name=found.framework))
    if guesses := [c.finding for c in found.candidates if c.status == "uncertain"]:
        return Result.warned(*guesses)
    return Result.passed(say("None was found."))


@check(say("Each entry of `confirm` and `dismiss` names a finding."), needs=_NEEDS)
def decisions_apply(case: Case) -> Result:
    found = diagnose(case)
    if not any(found.decisions.values()):
        return Result.skipped(say("No finding is confirmed or dismissed."))
    known = {(candidate.type, candidate.entity) for candidate in found.candidates}
    stale = [
        Finding(
            id="decision_unmatched",
            text=say(
                "`{finding}` is not among the findings.",
                finding=" ".join(filter(None, decision)),
            ),
            sources=[Source(file="case.yaml", key=key)],
            remedy=say("Spell the type and the name as the report does, or remove the entry."),
        )
        for key, entries in found.decisions.items()
        for decision in entries
        if decision not in known
    ]
    return Result.warned(*stale) if stale else Result.passed(say("Every decision was applied."))


@check(say("The session involves the framework; its facts go into the report."), needs=_NEEDS)
def session_described(case: Case) -> Result:
    found = diagnose(case)
    if not found.transcript.sessions:
        return Result.skipped(say("The case has no transcript."))
    if found.uses_framework:
        return Result.passed(say("The session involves {name}.", name=found.framework))
    text = say("The session does not involve {name}.", name=found.framework)
    remedy = say("If the work was on another framework, set `framework` in case.yaml.")
    return Result.warned(Finding(id="framework_absent", text=text, remedy=remedy))
