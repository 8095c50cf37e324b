"""Prepares a run's large files in a staging folder, from which the reporter moves them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

from ..._files.inventory import Inventory
from ..._model.errors import InputError
from ..._model.text import say
from .._analysis.profile import Profile
from . import splits
from .split_plan import Split
from .trace_slices import slice_traces

# Beyond either, splits and other files with a line for each kernel are written only on request.
MOST_SPLITS, MOST_DETAILED_KERNELS = 400, 50_000


class Splits:
    """`plan` has one folder for each component, stretch and gap."""

    def __init__(
        self,
        plan: list[Split],
        profile: Profile,
        setting: str,
        evidence: Inventory,
        staging_folder: Callable[[], Path],
    ) -> None:
        self.plan, self._profile, self._evidence = plan, profile, evidence
        self._staging_folder = staging_folder
        self.is_detailed = setting == "write" or len(profile.step.kernels) <= MOST_DETAILED_KERNELS
        few = self.is_detailed and len(plan) <= MOST_SPLITS
        self.are_written = setting == "write" or (setting == "auto" and few)
        for trace in () if self.are_written else profile.capture.traces:
            evidence.ignore(trace, say("only `splits/` needs it"))

    @property
    def sliced_events(self) -> int:
        """How many events of the profiler's trace fall into some split."""
        _, events, problem = self._staged
        if problem:
            raise problem
        return events

    @functools.cached_property
    def _staged(self) -> tuple[Path, int, InputError | None]:
        """A trace may hold gigabytes, so it is cut in the one pass that also checks it."""
        staged, step = self._staging_folder(), self._profile.step
        folder, events, problem = staged / "splits", 0, None
        if not self.are_written:
            return staged, 0, None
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
        return staged, events, problem
