"""Whether the step stands for the run, and its kernels for the step."""

from __future__ import annotations

import statistics

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf import diagnose, format_share, format_time

_STEP = ["step_readable"]
_UNSTEADY_SHARE = 0.3
# The vendor rounds each of its two sums.
_VENDOR_SLACK_NS, _VENDOR_SLACK_SHARE = 1000, 0.001


@check(say("The step is like the capture's other steps, and no warm-up."), needs=_STEP)
def stable(case: Case) -> Result:
    profile = diagnose(case).profile
    chosen, steps = profile.extent, profile.steps
    if len(steps) == 1:
        if chosen.step is None:
            return Result.skipped(say("The profile marks no steps, so all of it counts as one."))
        return Result.skipped(say("The profile holds only step {step}.", step=chosen.step))
    others = [step for step in steps[1:] if step is not chosen] or steps[:1]
    own, *times = profile.summed([chosen, *others])
    usual, findings = statistics.median(times), []
    if abs(own - usual) > _UNSTEADY_SHARE * usual:
        text = say(
            "The kernels of step {step} take {time}, and those of the other steps {usual}.",
            step=chosen.step,
            time=format_time(own),
            usual=format_time(usual),
        )
        remedy = say("One of them may be a warm-up. Choose the step with `step` in case.yaml.")
        findings.append(Finding(id="unsteady_step", text=text, remedy=remedy))
    if counts := sorted({step.count for step in others} - {chosen.count}):
        text = say(
            "Step {step} has {count} rows, but other steps have {counts}.",
            step=chosen.step,
            count=chosen.count,
            counts=counts[:6],
        )
        findings.append(Finding(id="steps_differ", text=text))
    if findings:
        return Result.warned(*findings)
    return Result.passed(say("Step {step}, of {count}.", step=chosen.step, count=len(steps)))


@check(
    say("Each `AivKernel` row is a piece of a collective that has a row of its own."), needs=_STEP
)
def fragments_covered(case: Case) -> Result:
    step = diagnose(case).step
    if kept := len(step.kept_fragments):
        text = say(
            "{count} `AivKernel` rows lie in no collective's own row, so they count as "
            "communication themselves.",
            count=kept,
        )
        return Result.warned(Finding(id="fragments_kept", text=text))
    message = say(
        "{fragments} `AivKernel` rows that repeat a collective, and {ai_cpu} AI_CPU rows, are left "
        "out of the layers.",
        fragments=len(step.covered_fragments),
        ai_cpu=len(step.ai_cpu),
    )
    return Result.passed(message)


@check(say("The step's busy time agrees with step_trace_time.csv."), needs=_STEP)
def agrees_with_step_trace(case: Case) -> Result:
    found = diagnose(case)
    if (path := found.profile.capture.step_times) is None:
        return Result.skipped(say("The case has no `{name}`.", name="step_trace_time.csv"))
    if (vendor := found.profile.vendor_times) is None:
        return Result.skipped(say("`step_trace_time.csv` has no row for these kernels."))
    ours, theirs = found.profile.busy, vendor.busy
    if abs(ours - theirs) <= max(_VENDOR_SLACK_NS, _VENDOR_SLACK_SHARE * theirs):
        return Result.passed(say("Both have {time}.", time=format_time(ours)))
    text = say(
        "The kernels are busy for {ours}, which is {share} of the profiler's own {theirs}.",
        ours=format_time(ours),
        share=format_share(ours, theirs),
        theirs=format_time(theirs),
    )
    sources = [found.source(path, vendor.line)]
    remedy = say("Check that the table is whole, and that both files are of one capture.")
    return Result.warned(
        Finding(id="step_trace_differs", text=text, sources=sources, remedy=remedy)
    )
