"""The gaps of data, judgement and method, and the search that follows a miss."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]
_NO_SEARCH = say("A deeper search follows only a miss, and not in an emergency.")


@check(say("No measurement or log is lacking."), needs=NEEDS)
def data(case: Case) -> Result:
    found = diagnose(case)
    if not found["category"]:
        return Result.skipped(say("No category is being followed."))
    lacking = [claim.finding("data_gap") for claim in found.about("data")]
    return Result.warned(*lacking) if lacking else Result.passed()


@check(say("The references that the candidates rest on are active."), needs=NEEDS)
def judgement(case: Case) -> Result:
    if not (references := diagnose(case).references):
        return Result.skipped(say("No candidate names a reference."))
    if unused := [name for name, is_active in references.items() if not is_active]:
        text = say("`{ids}` is missing or not active, and was not used.", ids=unused)
        return Result.warned(Finding(id="reference_inactive", text=text))
    return Result.passed(say("Consulted: `{ids}`.", ids=list(references)))


@check(say("After a miss, one procedure can be followed without a gap."), needs=NEEDS)
def method(case: Case) -> Result:
    found = diagnose(case)
    if not found.searches_further:
        return Result.skipped(_NO_SEARCH)
    if not (steps := found.about("procedure")):
        return Result.skipped(say("No untried procedure suits this evidence."))
    if "gap" in found.procedure_steps:
        return Result.warned(*(step.finding("method_gap") for step in steps))
    return Result.passed(steps[0].text)


@check(say("After a miss, no postmortem describes the problem."), needs=NEEDS)
def postmortems(case: Case) -> Result:
    found = diagnose(case)
    if not found.searches_further:
        return Result.skipped(_NO_SEARCH)
    related = [claim.finding("postmortem_found") for claim in found.about("postmortems")]
    return Result.warned(*related) if related else Result.passed()


@check(say("After a miss, the source at the job's version is at hand to be searched."), needs=NEEDS)
def source(case: Case) -> Result:
    found = diagnose(case)
    if not found.sources:
        return Result.skipped(say("Nothing calls for a search of the source."))
    said = found.about("source")
    if next(iter(found.sources.values())) == "searched":
        return Result.passed(said[0].text)
    return Result.warned(*(claim.finding("source_lacking") for claim in said))
