"""From a case's settings to the one step that it is about."""

from __future__ import annotations

import functools
from pathlib import Path

from ..._files.paths import existing
from ..._model.errors import InputError
from ..._model.text import Text, say
from .._readers.captures import Capture, find_captures
from .._readers.database import ProfileDatabase, is_database
from .._readers.kernel_csv import KernelCsv, rounded_by_a_spreadsheet
from .._readers.kernels import Step, microseconds
from .._readers.source import Extent, Place, Source
from .._readers.user_files import Inputs
from .._settings import PerfSettings
from . import steps

MOST_KERNELS = 300_000
# A spreadsheet keeps 15 digits, which leaves microseconds since the epoch ending in zero.
_SPREADSHEET_GRAIN_NS = 10_000


class Profile:
    def __init__(self, folder: Path, settings: PerfSettings, inputs: Inputs | None) -> None:
        self._folder, self._settings, self._inputs = folder, settings, inputs or Inputs()
        self._sums: dict[Place, int] = {}

    @functools.cached_property
    def root(self) -> Path:
        for file, key, given in (
            ("case.yaml", "profile", self._settings.profile),
            (Inputs.NAME, "kernel_csv", self._inputs.kernel_csv),
            (Inputs.NAME, "prof_dir", self._inputs.prof_dir),
        ):
            if given:
                return existing(self._folder, given, key, file)
        return self._folder

    @functools.cached_property
    def captures(self) -> list[Capture]:
        return find_captures(self.root)

    @functools.cached_property
    def choices(self) -> list[Capture]:
        """The captures that fit the case. There must be exactly one."""
        rank = self._settings.rank
        if rank is None and len(self.captures) > 1:
            rank = self._inputs.rank
        if rank is None or [capture.rank for capture in self.captures] == [None]:
            return self.captures
        return [capture for capture in self.captures if capture.rank == rank]

    @property
    def capture(self) -> Capture:
        return self.choices[0]

    @property
    def traces(self) -> list[Path]:
        if self._inputs.trace_json and not self._settings.profile:
            return [existing(self._folder, self._inputs.trace_json, "trace_json", Inputs.NAME)]
        return self.capture.traces

    @functools.cached_property
    def source(self) -> Source:
        path = self.capture.path
        return ProfileDatabase(path) if is_database(path) else KernelCsv(self.capture.files)

    @functools.cached_property
    def _extents(self) -> list[Extent]:
        return self.source.extents()

    @property
    def row_count(self) -> int:
        return sum(extent.count for extent in self._extents)

    @functools.cached_property
    def steps(self) -> list[Extent]:
        extents = self._extents
        if not extents:
            remedy = say("Profile again with NPU activity on, over at least one whole step.")
            raise InputError(self.capture.path, say("holds no kernel."), remedy)
        devices = sorted({extent.device for extent in extents if extent.device is not None})
        device = self._settings.device
        if device is None and len(devices) == 1:
            device = devices[0]
        if devices and device not in devices:
            problem = say("the profile holds the devices {devices}.", devices=devices)
            raise self._wrong("device", problem, say("Set `device` to one of them."))
        return steps.marked_steps(e for e in extents if not devices or e.device == device)

    def summed(self, steps: list[Extent]) -> list[int]:
        """The durations of each one's rows, in nanoseconds."""
        if new := [step for step in steps if step.place not in self._sums]:
            self._sums |= self.source.summed(new)
        return [self._sums[step.place] for step in steps]

    @functools.cached_property
    def extent(self) -> Extent:
        if self._settings.step is None:
            return steps.stable_step(self.steps, self.summed)
        for extent in self.steps:
            if extent.step == self._settings.step:
                return extent
        if self.steps[0].step is None:
            remedy = say("Remove `step`. To take a part of the profile, set `rows: [first, last]`.")
            raise self._wrong("step", say("the profile marks no steps."), remedy)
        ids = [extent.step for extent in self.steps]
        problem = say(
            "the profile holds the steps {steps}.",
            steps=ids if len(ids) < 10 else [*ids[:3], "…", ids[-1]],
        )
        raise self._wrong("step", problem, say("Choose one of them, or remove `step`."))

    @functools.cached_property
    def step(self) -> Step:
        extent = self.extent
        first, last = self._settings.rows or (extent.first_row, extent.last_row)
        if min(extent.count, last - first + 1) > MOST_KERNELS:
            problem = say("the step has more than {most} kernels.", most=MOST_KERNELS)
            raise self._wrong("rows", problem, say("Take a part of it with `rows: [first, last]`."))
        rows = list(self.source.kernels(extent, lambda row: first <= row <= last))
        if len(rows) > 8 and all(
            kernel.start > 10**18 and not kernel.start % _SPREADSHEET_GRAIN_NS for kernel in rows
        ):
            raise rounded_by_a_spreadsheet(self.capture.path, microseconds(rows[0].start)[:-4])
        step = steps.filtered(self.source.header, extent.step, rows)
        if not step.kernels:
            problem = say("no kernel is left in rows {first} to {last}.", first=first, last=last)
            raise InputError(self.capture.path, problem, say("Choose another `step` or `rows`."))
        return step

    def _wrong(self, key: str, problem: Text, remedy: Text) -> InputError:
        return InputError(self._folder / "case.yaml", problem, remedy, key=key)
