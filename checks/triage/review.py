"""The conclusion."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]


@check(say("The job is healthy, or a known cause fits its failure."), needs=NEEDS)
def conclusion(case: Case) -> Result:
    found = diagnose(case)
    text = found.about("conclusion")[0].text
    if found["status"] != "not_covered":
        return Result.passed(text)
    remedy = next((step.text for step in found.about("next_step")), None)
    return Result.failed(Finding(id="not_covered", text=text, remedy=remedy))
