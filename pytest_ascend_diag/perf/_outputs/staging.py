"""Prepares a run's large files in a staging folder, from which the reporter moves them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

from ..._files.inventory import Inventory
from ..._model.errors import InputError
from ..._model.text import say
from .._analysis.profile import Profile
from .._analysis.theory import Theory
from .._readers.kernels import Step
from . import background, splits
from .raw_ops import write_raw_ops
from .split_plan import Split
from .trace_slices import slice_traces

# Beyond either, splits are written only on request.
MOST_SPLITS, LARGE_STEP_KERNELS = 400, 50_000
_WORTH_A_PROCESS = 10_000


class Staging:
    def __init__(self, new_folder: Callable[[], Path]) -> None:
        self._new_folder = new_folder
        self._has_raw_ops: Callable[[], bool] = lambda: False

    @functools.cached_property
    def folder(self) -> Path:
        return self._new_folder()

    def begin_raw_ops(self, step: Step, theory: Theory | None) -> None:
        """Those of a large step take nearly as long to write as the step takes to analyse."""
        if len(step.kernels) > _WORTH_A_PROCESS and background.can_fork():
            write = functools.partial(write_raw_ops, step, theory, self.folder)
            self._has_raw_ops = background.begin(write)

    def finish_raw_ops(self, step: Step, theory: Theory | None) -> None:
        if not self._has_raw_ops():
            write_raw_ops(step, theory, self.folder)


class Splits:
    """`plan` has one folder for each component, stretch and gap."""

    def __init__(
        self,
        plan: list[Split],
        profile: Profile,
        setting: str,
        evidence: Inventory,
        staging: Staging,
    ) -> None:
        self.plan, self._profile, self._evidence = plan, profile, evidence
        self._staging = staging
        few = len(profile.step.kernels) <= LARGE_STEP_KERNELS and len(plan) <= MOST_SPLITS
        self.are_written = setting == "write" or (setting == "auto" and few)
        for trace in () if self.are_written else profile.capture.traces:
            evidence.ignore(trace, say("only `splits/` needs it"))

    def write(self) -> int:
        """Stages them, once. Returns how many events of the profiler's trace fall into a split."""
        events, problem = self._written
        if problem:
            raise problem
        return events

    @functools.cached_property
    def _written(self) -> tuple[int, InputError | None]:
        """A trace may hold gigabytes, so it is cut in the one pass that also checks it."""
        if not self.are_written:
            return 0, None
        step, folder, events, problem = self._profile.step, self._staging.folder / "splits", 0, None
        splits.write_tables(step, self.plan, folder)
        try:
            if traces := self._profile.traces:
                events = slice_traces(traces, self.plan, folder)
            for trace in traces:
                self._evidence.read(trace)
        except InputError as error:
            self._evidence.unread(problem := error)
        if not events:
            splits.write_own_traces(step, self.plan, folder)
        splits.write_manifest(self.plan, folder, sliced=bool(events))
        return events, problem
