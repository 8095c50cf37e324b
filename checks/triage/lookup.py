"""The verification of each candidate, best first. The hit fails; a provisional one warns."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]


@check(say("Possible cause 1 does not explain the problem."), needs=NEEDS)
def candidate_1(case: Case) -> Result:
    return _verify(case, 0)


@check(say("Possible cause 2 does not explain the problem."), needs=NEEDS)
def candidate_2(case: Case) -> Result:
    return _verify(case, 1)


@check(say("Possible cause 3 does not explain the problem."), needs=NEEDS)
def candidate_3(case: Case) -> Result:
    return _verify(case, 2)


@check(say("Possible cause 4 does not explain the problem."), needs=NEEDS)
def candidate_4(case: Case) -> Result:
    return _verify(case, 3)


@check(say("Possible cause 5 does not explain the problem."), needs=NEEDS)
def candidate_5(case: Case) -> Result:
    return _verify(case, 4)


def _verify(case: Case, index: int) -> Result:
    candidates = diagnose(case).candidates
    if index >= len(candidates):
        return Result.skipped(say("There are not that many possible causes."))
    candidate = candidates[index]
    if not (objection := candidate.objection):
        text = say("`{id}`: {cause}", id=candidate.id, cause=candidate.cause)
        hit = Finding(id="hit", text=text, sources=candidate.sources, remedy=candidate.fix)
        return Result.failed(hit)
    if candidate.status != "provisional":
        return Result.passed(objection.text)
    question = next(iter(candidate.questions), None)
    return Result.warned(
        Finding(id="provisional", text=objection.text, sources=objection.sources, remedy=question)
    )
