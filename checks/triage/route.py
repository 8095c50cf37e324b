"""One rule for each category. The chosen one fails; one that is followed as well warns."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]


@check(say("The job neither stops nor hangs."), needs=NEEDS)
def interrupt(case: Case) -> Result:
    return _judge(case, "interrupt")


@check(say("The job's numbers and output are right."), needs=NEEDS)
def precision(case: Case) -> Result:
    return _judge(case, "precision")


@check(say("The job is not slow."), needs=NEEDS)
def performance(case: Case) -> Result:
    return _judge(case, "performance")


@check(
    say("The symptom clearly describes a crash or hang, wrong numbers, or slowness."),
    needs=NEEDS,
)
def symptom_classified(case: Case) -> Result:
    found = diagnose(case)
    if not found.symptom:
        return Result.skipped(say("No symptom was given."))
    if not found.shows_trouble or found.routed_by in ("tree", "stated"):
        return Result.passed()
    if found.routed_by is None:
        text = say(
            "The symptom does not say whether the job stops, gives wrong numbers or runs slowly."
        )
        return Result.warned(Finding(id="symptom_unclassified", text=text))
    return Result.warned(found.about("category")[0].finding("symptom_unclassified"))


def _judge(case: Case, category: str) -> Result:
    found = diagnose(case)
    if category == found["category"]:
        return Result.failed(found.about("category")[0].finding(f"route_{category}"))
    if category in found["also"]:
        return Result.warned(found.about("category")[-1].finding("second_line"))
    if not found.symptom and category == "performance":
        return Result.skipped(say("No symptom was given."))
    return Result.passed()
