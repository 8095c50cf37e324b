"""One rule per route. Only the chosen route's rule fails; a lower one that also matches warns."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.precision import Fault, diagnose

_NEEDS = ["evidence_found"]


@check(say("E04: no log or dump shows NaN, Inf or overflow."), needs=_NEEDS)
def nonfinite(case: Case) -> Result:
    return _judge(case, "E04") or Result.passed(say("No harmful non-finite value."))


@check(say("E08: the run and its repeat agree exactly."), needs=_NEEDS)
def unrepeatable(case: Case) -> Result:
    found = diagnose(case)
    if matched := _judge(case, "E08"):
        return matched
    if not found.runs["repeat"].compared:
        return Result.skipped(say("There is no repeat run to compare with."))
    return Result.passed(say("The repeat equals the target."))


@check(say("E01: the forward pass agrees with the golden run."), needs=_NEEDS)
def forward_mismatch(case: Case) -> Result:
    return _mismatch(case, "E01")


@check(say("E02: the gradients agree with the golden run."), needs=_NEEDS)
def backward_mismatch(case: Case) -> Result:
    return _mismatch(case, "E02")


@check(say("The problem is not one that lies outside every route."), needs=_NEEDS)
def unsupported(case: Case) -> Result:
    matched = _judge(case, "unsupported")
    return matched or Result.passed(say("Nothing points outside the routes."))


@check(say("The chosen route accounts for the symptom that case.yaml describes."), needs=_NEEDS)
def chosen(case: Case) -> Result:
    found = diagnose(case)
    if found.route == "none" and found.settings.symptom:
        text = say("The evidence does not show the symptom that case.yaml describes.")
        remedy = say(
            "Add a golden run, and the logs and dumps of steps that show it; or tighten "
            "`tolerance`."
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
        say("The runs differ, but route {route} can explain that.", route=found.route)
    )


def _second_fault(fault: Fault, trusted: bool) -> Result:
    text = say("A second fault, of lower priority: {fault}", fault=fault.finding.text)
    if trusted and fault.candidates and fault.route != "unsupported":
        text = say("{first} Its place: {place}.", first=text, place=fault.candidates[0].place)
    return Result.warned(fault.finding.model_copy(update={"text": text}))
