"""From a case's settings to the one capture and step that it is about."""

from __future__ import annotations

import functools
import statistics
from collections import Counter
from pathlib import Path

from ..._files.inventory import Inventory
from ..._model.errors import InputError
from ..._model.text import Text, say
from .._readers.captures import Capture, files_of, find_captures, is_trace
from .._readers.kernel_csv import rounded_by_a_spreadsheet
from .._readers.kernels import Step, microseconds
from .._readers.side_tables import StepTime, read_step_times, row_of
from .._readers.source import Extent, KernelSource, Place, Timing
from .._readers.user_files import Inputs
from .._settings import PerfSettings
from .._wording.units import format_share
from . import intervals, steps

# A spreadsheet keeps 15 digits, which leaves microseconds since the epoch ending in zero.
_SPREADSHEET_GRAIN_NS = 10_000
# A whole table has the profiler's own busy time to within 0.02 µs.
_WHOLE_SHARE = 0.98


class Profile:
    """`root` is the folder or file to look in, and `left_out` a baseline that may lie inside it."""

    def __init__(
        self,
        folder: Path,
        root: Path,
        settings: PerfSettings,
        evidence: Inventory,
        inputs: Inputs,
        left_out: frozenset[Path] = frozenset(),
    ) -> None:
        self.root, self._folder, self._settings = root, folder, settings
        self._evidence, self._inputs = evidence, inputs
        self._timings: dict[Place, Timing] = {}
        self.files = [file for file in files_of(root, evidence) if file not in left_out]
        # Also those of ranks that have only their step tables.
        self.all_captures = find_captures(folder, root, self.files, evidence)
        self.captures = [capture for capture in self.all_captures if capture.files]

    @property
    def lone_traces(self) -> list[Path]:
        return list(filter(is_trace, self.files))

    @property
    def is_one_job(self) -> bool:
        """Whether each capture is of another rank."""
        ranks = Counter(capture.rank for capture in self.all_captures)
        return None not in ranks and max(ranks.values(), default=0) == 1

    @functools.cached_property
    def choices(self) -> list[Capture]:
        """The captures that fit the case. There must be exactly one."""
        rank = self._settings.rank
        if rank is None and len(self.captures) > 1:
            rank = self._inputs.rank
        if rank is None and self.is_one_job:
            return sorted(self.captures, key=lambda capture: capture.rank or 0)[:1]
        if rank is None or [capture.rank for capture in self.captures] == [None]:
            return self.captures
        return [capture for capture in self.captures if capture.rank == rank]

    @functools.cached_property
    def capture(self) -> Capture:
        if len(self.choices) != 1:
            unclear = say("the case does not point at exactly one profile.")
            raise self._wrong("profile", unclear, say("Run the case, and follow its advice."))
        chosen = self.choices[0]
        for file in filter(None, (chosen.communication, chosen.matrix, chosen.metadata)):
            self._evidence.ignore(file, say("only a comparison of ranks needs it"))
        for capture in self.all_captures:
            if capture is not chosen:
                for file in (*capture.files, *capture.traces, *capture.rank_tables):
                    self._evidence.ignore(file, say("another capture's kernels are analysed"))
        return chosen

    @functools.cached_property
    def traces(self) -> list[Path]:
        if not self._inputs.trace_json or self._settings.profile:
            return self.capture.traces
        for file in self.capture.traces:
            self._evidence.ignore(file, say("not needed for the breakdown"))
        return [self._evidence.named(self._inputs.trace_json, "trace_json", Inputs.NAME)]

    @functools.cached_property
    def _source(self) -> KernelSource:
        with self._evidence.reading(self.capture.path):
            return steps.source_of(self.capture.files)

    @functools.cached_property
    def _extents(self) -> list[Extent]:
        with self._evidence.reading(self.capture.path):
            extents = self._source.extents()
        for file in self.capture.files:
            self._evidence.read(file)
        if self.cut_at_line:
            self._evidence.partly_read(steps.cut_short(self.capture.files[-1], self.cut_at_line))
        return extents

    @property
    def cut_at_line(self) -> int | None:
        """The line of a last row that breaks off, once the table has been read."""
        return self._source.cut_at_line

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

    def summed(self, extents: list[Extent]) -> list[int]:
        """The durations of each step's rows, in nanoseconds. At most nine steps are timed."""
        return [timing.summed for timing in self._timed(extents[: steps.MOST_TIMED])]

    @property
    def spans(self) -> list[int]:
        """Of the steps that stand for the run. Empty if that is the chosen one alone."""
        typical = steps.typical_steps(self.steps)
        if len(typical) < 2 or self._settings.step is not None or self._settings.rows:
            return []
        return [max(0, timing.end - timing.start) for timing in self._timed(typical)]

    def _timed(self, extents: list[Extent]) -> list[Timing]:
        if new := [extent for extent in extents if extent.place not in self._timings]:
            self._timings |= self._source.timed(new)
        return [self._timings[extent.place] for extent in extents]

    @functools.cached_property
    def extent(self) -> Extent:
        if self._settings.step is None:
            typical = steps.typical_steps(self.steps)
            times = self.summed(typical) if len(typical) > 1 else [0]
            return typical[times.index(statistics.median_low(times))]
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
        with self._evidence.reading(self.capture.path):
            return self._read_step(self.extent)

    def _read_step(self, extent: Extent) -> Step:
        first, last = self._settings.rows or (extent.first_row, extent.last_row)
        if min(extent.count, last - first + 1) > steps.MOST_KERNELS:
            problem = say(
                "the step has more than {most} kernels, which is too many to analyse at once.",
                most=steps.MOST_KERNELS,
            )
            raise self._wrong("rows", problem, say("Take a part of it with `rows: [first, last]`."))
        rows = list(self._source.kernels(extent, range(first, last + 1)))
        if len(rows) > 8 and all(
            kernel.start > 10**18 and not kernel.start % _SPREADSHEET_GRAIN_NS for kernel in rows
        ):
            raise rounded_by_a_spreadsheet(self.capture.path, microseconds(rows[0].start)[:-4])
        step = steps.filtered(self._source.header, extent.step, rows)
        if not step.kernels:
            problem = say("no kernel is left in rows {first} to {last}.", first=first, last=last)
            raise InputError(self.capture.path, problem, say("Choose another `step` or `rows`."))
        return step

    @functools.cached_property
    def busy(self) -> int:
        """As the profiler counts it, with the rows that we drop."""
        return intervals.busy(self.step.kernels + self.step.ai_cpu + self.step.covered_fragments)

    @functools.cached_property
    def vendor_times(self) -> StepTime | None:
        """The step's row in step_trace_time.csv, which also shows a table cut between two rows."""
        if (path := self.capture.step_times) is None:
            return None
        with self._evidence.reading(path):
            rows = read_step_times(path)
        row = None if self._settings.rows else row_of(rows, self.step.id, self.extent.device)
        if row and self.busy < _WHOLE_SHARE * row.busy:
            problem = say(
                "holds only {share} of the step's busy time in `step_trace_time.csv`.",
                share=format_share(self.busy, row.busy),
            )
            remedy = say("Check that the table is whole, and that both files are of one capture.")
            self._evidence.partly_read(InputError(self.capture.files[-1], problem, remedy))
        return row

    def _wrong(self, key: str, problem: Text, remedy: Text) -> InputError:
        return InputError(self._folder / "case.yaml", problem, remedy, key=key)
