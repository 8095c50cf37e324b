"""The gaps of data, judgement and method, and the search that follows a miss."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]
_NO_SEARCH = say("This applies only when no known cause fits, and not in an emergency.")


@check(say("No measurement or log is lacking."), needs=NEEDS)
def data(case: Case) -> Result:
    found = diagnose(case)
    if not found["category"]:
        return Result.skipped(say("There is no problem to look into."))
    lacking = [claim.finding("data_gap") for claim in found.about("data")]
    return Result.warned(*lacking) if lacking else Result.passed()


@check(say("The background notes of the possible causes are in force."), needs=NEEDS)
def judgement(case: Case) -> Result:
    if not (references := diagnose(case).references):
        return Result.skipped(say("No possible cause names a background note."))
    if unused := [name for name, is_active in references.items() if not is_active]:
        text = say("`{ids}` is missing or not active, and was not used.", ids=unused)
        return Result.warned(Finding(id="reference_inactive", text=text))
    return Result.passed(say("Consulted: `{ids}`.", ids=list(references)))


@check(
    say("If no known cause fits, the files are enough to follow a checklist to its end."),
    needs=NEEDS,
)
def method(case: Case) -> Result:
    found = diagnose(case)
    if not found.searches_further:
        return Result.skipped(_NO_SEARCH)
    if not (steps := found.about("procedure")):
        return Result.skipped(say("No checklist that is still untried suits these files."))
    if "gap" in found.procedure_steps:
        return Result.warned(*(step.finding("method_gap") for step in steps))
    return Result.passed(steps[0].text)


@check(say("If no known cause fits, no postmortem describes the problem either."), needs=NEEDS)
def postmortems(case: Case) -> Result:
    found = diagnose(case)
    if not found.searches_further:
        return Result.skipped(_NO_SEARCH)
    related = [claim.finding("postmortem_found") for claim in found.about("postmortems")]
    return Result.warned(*related) if related else Result.passed()


@check(
    say("If no known cause fits, the source at the job's version is there to be searched."),
    needs=NEEDS,
)
def source(case: Case) -> Result:
    found = diagnose(case)
    if not found.sources:
        return Result.skipped(say("Nothing calls for a search of the source."))
    said = found.about("source")
    if next(iter(found.sources.values())) == "searched":
        return Result.passed(said[0].text)
    return Result.warned(*(claim.finding("source_lacking") for claim in said))
