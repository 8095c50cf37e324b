"""One rule per route. Only the chosen route's rule fails; a lower one that also matches warns."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.precision import Fault, diagnose

_NEEDS = ["evidence_found"]


@check(say("No log or dump shows NaN, Inf or overflow (E04)."), needs=_NEEDS)
def nonfinite(case: Case) -> Result:
    return _judge(case, "E04") or Result.passed(say("There is no NaN or Inf that does harm."))


@check(say("The run and its repeat agree exactly (E08)."), needs=_NEEDS)
def unrepeatable(case: Case) -> Result:
    found = diagnose(case)
    if matched := _judge(case, "E08"):
        return matched
    if not found.runs["repeat"].compared:
        return Result.skipped(say("There is no repeat run to compare with."))
    return Result.passed(say("The repeat equals the target."))


@check(say("The forward pass agrees with the golden run (E01)."), needs=_NEEDS)
def forward_mismatch(case: Case) -> Result:
    return _mismatch(case, "E01")


@check(say("The gradients agree with the golden run (E02)."), needs=_NEEDS)
def backward_mismatch(case: Case) -> Result:
    return _mismatch(case, "E02")


@check(say("There is no problem of a kind that this skill cannot locate."), needs=_NEEDS)
def unsupported(case: Case) -> Result:
    matched = _judge(case, "unsupported")
    return matched or Result.passed(say("Nothing points to another kind of problem."))


@check(say("What was found accounts for the symptom that you describe."), needs=_NEEDS)
def chosen(case: Case) -> Result:
    found = diagnose(case)
    if found.route == "none" and found.settings.symptom:
        text = say("These files do not show the symptom that you describe.")
        remedy = say(
            "Give the logs and dumps of the steps that show it, and those of a run that you trust "
            "(`--golden`). Or tighten `tolerance` in case.yaml."
        )
        return Result.warned(Finding(id="symptom_not_seen", text=text, remedy=remedy))
    return Result.passed(say("Route `{route}`.", route=found.route))


def _mismatch(case: Case, route: str) -> Result:
    found = diagnose(case)
    if matched := _judge(case, route):
        return matched
    if not found.runs["golden"].compared:
        return Result.skipped(say("There is no golden run to compare with."))
    if route == "E02" and any(fault.route == "E01" for fault in found.faults):
        return Result.skipped(say("The forward pass differs first."))
    return Result.passed(say("No mismatch begins in this pass."))


def _judge(case: Case, route: str) -> Result | None:
    found = diagnose(case)
    faults = [fault for fault in found.faults if fault.route == route]
    if not faults:
        return None
    if route == found.route:
        return Result.failed(faults[0].finding)
    if second := next((fault for fault in faults if fault.independent), None):
        return _second_fault(second, trusted=not case.closed_gates())
    return Result.skipped(
        say("The runs differ, but the main problem ({route}) can explain that.", route=found.route)
    )


def _second_fault(fault: Fault, trusted: bool) -> Result:
    text = say("There is a second, separate problem. {fault}", fault=fault.finding.text)
    if trusted and fault.candidates and fault.route != "unsupported":
        text = say("{first} Place: {place}.", first=text, place=fault.candidates[0].place)
    return Result.warned(fault.finding.model_copy(update={"text": text}))
