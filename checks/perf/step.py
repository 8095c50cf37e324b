"""Whether the step stands for the run, and its kernels for the step."""

from __future__ import annotations

import statistics

from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.perf._analysis import intervals, steps
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._outputs.raw_ops import write_raw_ops
from pytest_ascend_diag.perf._readers.side_tables import vendor_busy_us
from pytest_ascend_diag.perf._wording.units import share, shown, us

from ._shared import STEP, absent, warned_of

# The vendor rounds each of its two sums.
_VENDOR_SLACK_US, _VENDOR_SLACK_SHARE = 1.0, 0.001


@check(say("The step is like the capture's other steps, and no warm-up."), needs=STEP)
def stable(case: Case) -> Result:
    profile = case.load(break_down).profile
    chosen, steps = profile.extent, profile.steps
    if len(steps) == 1:
        if chosen.step is None:
            return Result.skipped(say("The profile marks no steps, so all of it counts as one."))
        return Result.skipped(say("The profile holds only step {step}.", step=chosen.step))
    others = [step for step in steps[1:] if step is not chosen] or steps[:1]
    own, *times = profile.summed([chosen, *others[: steps.MOST_TIMED - 1]])
    usual = statistics.median(times)
    findings = []
    if abs(own - usual) > steps.UNSTEADY_SHARE * usual:
        text = say(
            "The kernels of step {step} take {time}, and those of the other steps {usual}.",
            step=chosen.step,
            time=shown(own),
            usual=shown(usual),
        )
        remedy = say("One of them may be a warm-up. Choose with `step` in case.yaml.")
        findings.append(Finding(id="unsteady_step", text=text, remedy=remedy))
    if counts := sorted({step.count for step in others} - {chosen.count}):
        text = say(
            "Step {step} has {count} rows, but other steps have {counts}.",
            step=chosen.step,
            count=chosen.count,
            counts=counts[:6],
        )
        findings.append(Finding(id="steps_differ", text=text))
    return warned_of(findings, say("Step {step}, of {count}.", step=chosen.step, count=len(steps)))


@check(say("Each communication fragment has a summary row that stands for it."), needs=STEP)
def fragments_covered(case: Case) -> Result:
    found = case.load(break_down)
    step, staged = found.step, case.staging_folder()
    write_raw_ops(step, found.theory.columns if found.theory else {}, staged)
    verdict: dict[str, object] = {
        "label": found.label,
        "step": step.id,
        "op_count": len(step.kernels),
    }
    verdict |= {
        "busy_us": us(intervals.busy(step.kernels)),
        "span_us": us(intervals.span(step.kernels)),
    }
    if kept := sum(map(steps.is_fragment, step.kernels)):
        text = say("No summary row covers {count} `AivKernel` rows, so they were kept.", count=kept)
        return Result.warned(
            Finding(id="fragments_kept", text=text), verdict=verdict, attachments=staged
        )
    message = say(
        "Dropped {fragments} covered fragments and {ai_cpu} AI_CPU rows.",
        fragments=len(step.covered_fragments),
        ai_cpu=len(step.ai_cpu),
    )
    return Result.passed(message, verdict=verdict, attachments=staged)


@check(say("The step's busy time agrees with step_trace_time.csv."), needs=STEP)
def agrees_with_step_trace(case: Case) -> Result:
    found = case.load(break_down)
    step, path = found.step, found.profile.capture.step_times
    if path is None:
        return absent("step_trace_time.csv")
    vendor = vendor_busy_us(path, step.id, found.profile.extent.device)
    if vendor is None or found.settings.rows:
        return Result.skipped(say("`step_trace_time.csv` has no row for these kernels."))
    # The vendor counts the rows that we drop.
    ours, theirs = (
        us(intervals.busy(step.kernels + step.ai_cpu + step.covered_fragments)),
        vendor[0],
    )
    if abs(ours - theirs) <= max(_VENDOR_SLACK_US, _VENDOR_SLACK_SHARE * theirs):
        return Result.passed(say("Both have {time}.", time=shown(ours * 1000)))
    text = say(
        "The kernels are busy for {ours}, which is {share} of the profiler's own {theirs}.",
        ours=shown(ours * 1000),
        share=share(ours, theirs),
        theirs=shown(theirs * 1000),
    )
    source = Source(file=shown_path(path, case.folder), line=vendor[1])
    remedy = say("Check that the table is whole, and that both files are of one capture.")
    return Result.warned(
        Finding(id="step_trace_differs", text=text, sources=[source], remedy=remedy)
    )
