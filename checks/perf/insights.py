"""The insights. One with high or medium confidence is a warning, and never fails a run."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf import diagnose

_STEP = ["step_readable"]


@check(say("No component waits for long, in every layer or in one."), needs=_STEP)
def module_bubble(case: Case) -> Result:
    return _judge(case, "module_bubble")


@check(say("No cluster or kernel takes much longer in one layer."), needs=_STEP)
def operator_jitter(case: Case) -> Result:
    return _judge(case, "operator_jitter")


@check(say("No cluster or kernel is far above its theoretical time."), needs=_STEP)
def theoretical_deviation(case: Case) -> Result:
    if diagnose(case).theory is None:
        return Result.skipped(
            say(
                "There are no theoretical times to compare with. Add `operator_analysis.csv` to "
                "the case, or set `chip` in case.yaml."
            )
        )
    return _judge(case, "theoretical_deviation")


@check(say("No row of vector kernels is worth fusing."), needs=_STEP)
def vector_sequence(case: Case) -> Result:
    return _judge(case, "vector_sequence", needs_components=False)


@check(say("Little time goes into only moving data."), needs=_STEP)
def tensor_movement(case: Case) -> Result:
    return _judge(case, "tensor_movement", needs_components=False)


@check(say("No long operator leaves the AI Core's pipes idle."), needs=_STEP)
def pipe_utilisation(case: Case) -> Result:
    found = diagnose(case)
    if not found.pipes:
        return Result.skipped(say("The profile has no PipeUtilization counters."))
    idle = [advice for advice in found.advice if advice.id == "idle_pipes"]
    if idle:
        return Result.warned(*(Finding(id=a.id, text=a.text, remedy=a.remedy) for a in idle))
    return Result.passed(say("Busier pipes would save under 1% of the step for each operator."))


@check(say("The user's annotations can be read, and each applies to something."), needs=_STEP)
def annotations_apply(case: Case) -> Result:
    found = diagnose(case)
    if not found.set_up.annotations:
        return Result.skipped(say("The case has no annotations."))
    if not (unused := found.insights.unused_annotations()):
        return Result.passed(say("They all apply."))
    text = say("Nothing in this run is called `{keys}`.", keys=unused[:10])
    remedy = say("Copy keys from the files in `insights/`.")
    return Result.warned(Finding(id="annotation_unused", text=text, remedy=remedy))


def _judge(case: Case, category: str, needs_components: bool = True) -> Result:
    found = diagnose(case)
    if needs_components and not found.sections:
        return Result.skipped(say("No layers were found in the step."))
    reviews = (entry["agent_review"] for entry in found.insights.files[category].entries)
    findings = [
        Finding(id=category, text=review["summary"], remedy=review["reason"])
        for review in reviews
        if review["confidence"] != "low"
    ]
    if findings:
        return Result.warned(*findings)
    return Result.passed(say("Nothing stands out with high or medium confidence."))
