"""Whether splits/ parts the step exactly, with the profiler's trace where there is one."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag.api import Case, Finding, InputError, Result, check, say
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._outputs import splits
from pytest_ascend_diag.perf._outputs.split_plan import Split, plan_splits
from pytest_ascend_diag.perf._outputs.trace_slices import slice_traces

from ._shared import STEP, absent


@dataclass(frozen=True)
class _Written:
    staged: Path
    sliced_events: int
    bad_trace: InputError | None


def _plan(case: Case) -> list[Split]:
    found = case.load(break_down)
    structure = found.structure
    return plan_splits(found.step, structure.components, structure.stretches, structure.suspected)


def _write(case: Case) -> _Written:
    found, plan, staged = case.load(break_down), case.load(_plan), case.staging_folder()
    folder, events, problem = staged / "splits", 0, None
    splits.write_tables(found.step, plan, folder)
    try:
        events = slice_traces(found.profile.traces, plan, folder) if found.profile.traces else 0
    except InputError as error:
        problem = error
    if not events:
        splits.write_own_traces(found.step, plan, folder)
    splits.write_manifest(plan, folder, sliced=bool(events))
    return _Written(staged, events, problem)


@check(say("The splits hold every kernel of the step exactly once."), needs=STEP)
def cover_every_kernel(case: Case) -> Result:
    found, plan = case.load(break_down), case.load(_plan)
    if found.settings.splits == "dry_run":
        rows = Counter(kernel.org_index for split in plan for kernel in split.kernels)
        names = [f"{split.name} ({len(split.kernels)})" for split in plan]
        passed = Result.passed(
            say("Dry run. `splits/` would hold: {names}.", names=names), dry_run=True
        )
    else:
        staged = case.load(_write).staged
        rows = splits.rows_written(staged / "splits")
        message = say(
            "{count} kernels in {folders} folders.", count=rows.total(), folders=len(plan)
        )
        passed = Result.passed(message, attachments=staged)
    expected = Counter(kernel.org_index for kernel in found.step.kernels)
    if wrong := sorted((rows - expected) + (expected - rows)):
        text = say("The rows {rows} are not in exactly one split.", rows=wrong[:20])
        remedy = say("This is a fault of ascend-diag. Please report it.")
        return Result.failed(Finding(id="splits_not_a_partition", text=text, remedy=remedy))
    return passed


@check(say("The profiler's trace can be cut along the splits."), needs=STEP)
def trace_sliced(case: Case) -> Result:
    found = case.load(break_down)
    if not (traces := found.profile.traces):
        return absent("trace_view.json")
    if found.settings.splits == "dry_run":
        return Result.skipped(say("This is a dry run."))
    written, name = case.load(_write), shown_path(traces[0], case.folder)
    if written.bad_trace:
        raise written.bad_trace
    if written.sliced_events:
        return Result.passed(
            say("Cut {count} events from `{trace}`.", count=written.sliced_events, trace=name)
        )
    text = say("`{trace}` has no event at the time of the step, and was not used.", trace=name)
    remedy = say("Check that the table is whole, and that both files are of one capture.")
    return Result.warned(Finding(id="trace_of_another_time", text=text, remedy=remedy))
