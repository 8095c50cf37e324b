"""kernel_details.csv and op_summary_*.csv, by their headers and in two light passes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import count, repeat
from operator import itemgetter
from pathlib import Path

from ..._files.tables import Table, find_table, not_a_number, short_row
from ..._model.errors import InputError
from ..._model.text import say
from .kernels import DESCRIBING, LATEST_NANOSECOND, MISSING, Kernel, pack, shared_fields
from .row_scan import Cells, scan, whole_number
from .source import Extent, Place, Timing

# Headers in lower case, with only their letters.
_COLUMNS = {
    "step": ("stepid", "step", "inferid"),
    "device": ("deviceid",),
    "task": ("taskid",),
    "stream": ("streamid",),
    "name": ("name", "opname"),
    "type": ("type", "optype"),
    "core": ("acceleratorcore", "tasktype"),
    "start": ("starttimeus", "taskstarttimeus", "starttimens", "taskstarttimens"),
    "duration": ("durationus", "taskdurationus"),
    "input_shapes": ("inputshapes",),
    "input_formats": ("inputformats",),
    "output_shapes": ("outputshapes",),
}
_USUAL_HEADERS = {"name": "Name", "start": "Start Time(us)", "duration": "Duration(us)"}
_TIMES = ("start", "duration")
# A row's number, its line and its packed cells; its start and duration, if already read.
_Row = tuple[int, int, str, tuple[int, ...] | None]


def letters(header: str) -> str:
    return re.sub("[^a-z]", "", header.lower().replace("µ", "u").replace("μ", "u"))


def is_kernel_table(path: Path) -> bool:
    try:
        return find_table(path, lambda header: not _absent(_positions(header))) is not None
    except InputError:
        return False


def _positions(header: list[str]) -> dict[str, int]:
    names = [letters(cell) for cell in header]
    found = {key: [names.index(n) for n in known if n in names] for key, known in _COLUMNS.items()}
    return {key: positions[0] for key, positions in found.items() if positions}


def _absent(positions: dict[str, int]) -> list[str]:
    absent = set(_USUAL_HEADERS) - set(positions) - ({"name"} if "type" in positions else set())
    return [_USUAL_HEADERS[key] for key in sorted(absent)]


def _table(path: Path) -> Table:
    table = find_table(path, lambda header: len(_positions(header)) >= 2)
    if absent := _absent(_positions(table.header) if table else {}):
        remedy = say("Use the profiler's `kernel_details.csv` or `op_summary_*.csv`, unedited.")
        if table and "taskstarttime" in map(letters, table.header):
            remedy = say("Add its unit to the header `Task Start Time`: `(us)` or `(ns)`.")
        problem = say("has no column `{columns}`.", columns=absent)
        raise InputError(path, problem, remedy, table.header_line if table else 1)
    assert table is not None
    return table


@dataclass(frozen=True)
class _Block:
    first_line: int
    first_row: int
    places: set[Place]
    # Empty unless every line is a row, and each place's rows follow one another.
    runs: dict[Place, slice]


def _runs(parts: list[Extent], lines: int) -> dict[Place, slice]:
    unbroken = {p.place: p for p in parts if p.last_row - p.first_row + 1 == p.count}
    if sum(part.count for part in unbroken.values()) < lines:
        return {}
    return {place: slice(part.first_row, part.last_row + 1) for place, part in unbroken.items()}


class KernelCsv:
    def __init__(self, paths: list[Path]) -> None:
        self._tables = [_table(path) for path in paths]
        self.header = self._tables[0].header
        self.cut_at_line: int | None = None
        self._at = _positions(self.header)
        self._ids = self._at.get("device"), self._at.get("step")
        # How many of a row's cells it takes to place it.
        self._placing = 1 + max(position or 0 for position in self._ids)
        self._start_in_ns = letters(self.header[self._at["start"]]).endswith("ns")
        self._indexed: list[_Block] = []
        for table in self._tables:
            if table.header != self.header:
                problem = say("its columns differ from those of `{first}`.", first=paths[0].name)
                raise InputError(table.path, problem, say("Export the profile again."), 1)

    def extents(self) -> list[Extent]:
        found: dict[Place, Extent] = {}
        self._indexed, row = [], 0
        for table in self._tables:
            line = table.header_line + 1
            for block in table.blocks():
                parts, lines = self._index(table, block, line)
                places = {part.place for part in parts}
                self._indexed.append(_Block(line, row, places, _runs(parts, lines)))
                for part in sorted(parts, key=lambda part: part.first_row):
                    extent = found.setdefault(part.place, Extent(*part.place, row + part.first_row))
                    extent.add(row + part.last_row, part.count)
                row, line = row + sum(part.count for part in parts), line + lines
            if table.last_row_is_cut:
                if table is not self._tables[-1]:
                    raise short_row(table.path, line)
                self.cut_at_line = line
        return list(found.values())

    def timed(self, extents: list[Extent]) -> dict[Place, Timing]:
        timings = {extent.place: Timing() for extent in extents}
        start, duration = self._at["start"], self._at["duration"]
        leading = max(start + 1, duration + 1, self._placing)
        for table, block, known in self._blocks_of(extents):
            with suppress(ValueError):
                if known.runs:
                    starts, durations = self._times(Cells(block, table), table)
                    for place in timings.keys() & known.places:
                        timings[place].extend(
                            starts[known.runs[place]], durations[known.runs[place]]
                        )
                    continue
            began, lasted = (self._clock(key, table) for key in _TIMES)
            for number, cells in table.rows_of(block, known.first_line, leading):
                timing = timings.get(self._place(cells, table, number))
                if timing and cells[start] not in MISSING and cells[duration] not in MISSING:
                    timing.add(began(cells[start], number), lasted(cells[duration], number))
        return timings

    def kernels(self, extent: Extent, wanted: range) -> Iterator[Kernel]:
        # An empty cell is put last, and stands for the columns that the table lacks.
        describing = itemgetter(*(self._at.get(key, -1) for key in DESCRIBING))
        at, task, leading = self._at, self._at.get("task", -1), max(self._at.values()) + 1
        for table, block, known in self._blocks_of([extent]):
            began, lasted = (self._clock(key, table) for key in _TIMES)
            for row, number, packed, times in self._rows_of(extent.place, table, block, known):
                if wanted.start <= row < wanted.stop:
                    cells = packed.split("\n", leading)
                    cells.append("")
                    start, duration = times or (
                        began(cells[at["start"]], number),
                        lasted(cells[at["duration"]], number),
                    )
                    has_task = cells[task].strip() not in MISSING
                    shared = shared_fields(*describing(cells))
                    yield Kernel(row, start, start + duration, duration, has_task, packed, *shared)

    def _rows_of(self, place: Place, table: Table, block: bytes, known: _Block) -> Iterable[_Row]:
        with suppress(ValueError):
            if run := known.runs.get(place):
                cells = Cells(block, table)
                times: Iterable[tuple[int, ...] | None] = repeat(None)
                with suppress(ValueError):
                    times = zip(*(column[run] for column in self._times(cells, table)), strict=True)
                numbers = count(known.first_row + run.start), count(known.first_line + run.start)
                return zip(*numbers, cells.packed()[run], times, strict=False)
        lines = block.decode(errors="replace").split("\n")
        rows = table.rows_of(block, known.first_line, self._placing)
        return (
            (row, number, pack(table.whole_cells(lines[number - known.first_line], number)), None)
            for row, (number, ids) in enumerate(rows, known.first_row)
            if self._place(ids, table, number) == place
        )

    def _times(self, cells: Cells, table: Table) -> list[list[int]]:
        """The starts and the durations of a whole block."""
        if not all(self._is_plain(key, table) for key in _TIMES):
            raise ValueError("the times are not microseconds with a decimal point")
        return [cells.nanoseconds(self._at[key]) for key in _TIMES]

    def _is_plain(self, key: str, table: Table) -> bool:
        return not (key == "start" and self._start_in_ns) and table.has_decimal_points(
            self._at[key]
        )

    def _blocks_of(self, extents: list[Extent]) -> Iterator[tuple[Table, bytes, _Block]]:
        places, last_row = {e.place for e in extents}, max(e.last_row for e in extents)
        needed = [known for known in self._indexed if known.first_row <= last_row]
        blocks = ((table, block) for table in self._tables for block in table.blocks())
        for known, (table, block) in zip(needed, blocks, strict=False):
            if known.places & places:
                yield table, block, known

    def _index(self, table: Table, block: bytes, first_line: int) -> tuple[list[Extent], int]:
        """What `scan` returns, also for a block that it declines."""
        with suppress(ValueError):
            return scan(block, table, *self._ids)
        found: dict[Place, Extent] = {}
        for row, (number, cells) in enumerate(table.rows_of(block, first_line, self._placing)):
            place = self._place(cells, table, number)
            found.setdefault(place, Extent(*place, row)).add(row)
        return list(found.values()), block.count(b"\n")

    def _place(self, cells: list[str], table: Table, number: int) -> Place:
        def read(at: int) -> int | None:
            try:
                return whole_number(cells[at])
            except ValueError:
                raise not_a_number(table.path, cells[at], number, self.header[at]) from None

        device, step = self._ids
        return None if device is None else read(device), None if step is None else read(step)

    def _clock(self, key: str, table: Table) -> Callable[[str, int], int]:
        """Reads nanoseconds from a cell of that column, given with its line."""
        is_plain = self._is_plain(key, table)

        def read(cell: str, number: int) -> int:
            cell = cell.strip()
            whole, _, fraction = cell.partition(".")
            # As the profiler writes it, which is ten times as quick to read.
            if is_plain and len(whole) < 17 and len(fraction) < 4:
                digits = whole + fraction.ljust(3, "0")
                if whole and digits.isdecimal() and (value := int(digits)) < LATEST_NANOSECOND:
                    return value
            return self._time(cell, key, table, number)

        return read

    def _time(self, cell: str, key: str, table: Table, number: int) -> int:
        text = table.plain_number(cell, self._at[key], number)
        try:
            value = Decimal(text) * (1 if key == "start" and self._start_in_ns else 1000)
            if not 0 <= value < LATEST_NANOSECOND:
                raise InvalidOperation
        except ArithmeticError:
            problem = say("`{cell}` is not a time.", cell=cell) if cell else say("has no value.")
            remedy = say("Use the file as the profiler wrote it, or delete this row.")
            raise InputError(
                table.path, problem, remedy, number, self.header[self._at[key]]
            ) from None
        if key == "start" and "e" in text.lower() and len(Decimal(text).as_tuple().digits) < 16:
            raise rounded_by_a_spreadsheet(table.path, cell, number)
        return round(value)


def rounded_by_a_spreadsheet(path: Path, start: str, line: int | None = None) -> InputError:
    return InputError(
        path,
        say("a spreadsheet has rounded the start times, as in `{start}`.", start=start),
        say("The lost digits cannot be restored. Use the file as the profiler wrote it."),
        line,
    )
