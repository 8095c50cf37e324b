"""Whether splits/ parts the step exactly, with the profiler's trace where there is one."""

from __future__ import annotations

from collections import Counter

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf import diagnose

_STEP = ["step_readable"]


@check(say("The splits hold every kernel of the step exactly once."), needs=_STEP)
def cover_every_kernel(case: Case) -> Result:
    found = diagnose(case)
    plan = found.splits.plan
    rows = Counter([kernel for split in plan for kernel in split.kernels])
    if wrong := [kernel.org_index for kernel in found.step.kernels if rows.get(kernel) != 1]:
        text = say("The rows {rows} are not in exactly one split.", rows=wrong[:20])
        remedy = say("This is a fault of ascend-diag. Please report it.")
        return Result.failed(Finding(id="splits_not_a_partition", text=text, remedy=remedy))
    if found.settings.splits == "dry_run":
        names = [f"{split.name} ({len(split.kernels)})" for split in plan]
        return Result.passed(say("Dry run. `splits/` would hold: {names}.", names=names))
    text = say(
        "The step's {count} kernels make {folders} folders in `splits/`.",
        count=len(rows),
        folders=len(plan),
    )
    if not found.splits.are_written:
        text = say(
            "{text} So many are written only if you set `splits: write` in case.yaml.", text=text
        )
    return Result.passed(text)


@check(say("The profiler's trace can be cut along the splits."), needs=_STEP)
def trace_sliced(case: Case) -> Result:
    found = diagnose(case)
    if not found.splits.are_written:
        return Result.skipped(say("No splits are written."))
    if not (traces := found.profile.traces):
        return Result.skipped(say("The case has no `{name}`.", name="trace_view.json"))
    name = found.source(traces[0]).file
    if count := found.splits.write():
        return Result.passed(say("Cut {count} events from `{trace}`.", count=count, trace=name))
    text = say("`{trace}` has no event at the time of the step, and was not used.", trace=name)
    remedy = say("Check that the table is whole, and that both files are of one capture.")
    return Result.warned(Finding(id="trace_of_another_time", text=text, remedy=remedy))
