"""Delimited tables as programs and spreadsheets save them."""

from __future__ import annotations

import csv
import functools
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .._model.errors import InputError
from .._model.text import say
from .text import LONGEST_LINE, line_too_long, read_blocks, read_lines

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_ROWS_THAT_SHOW_THE_MARK = 1000
_BLANKS = {"", "-", "n/a", "na", "#n/a", "null", "none"}
# By decimal mark: a number with no grouping, or with its thousands grouped in any other way.
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} \u00a0\u202f']\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_LINE = re.compile(rb"([^\r\n]*)(\r*\n|\r|$)")
_GROUPING = re.compile(r"[^\d.eE+-]")


@dataclass(frozen=True)
class Row:
    """Cells by lower-case column name."""

    table: Table
    line: int
    cells: dict[str, str]

    def number(self, column: str) -> float | None:
        cell = self.cells.get(column, "")
        if cell.lower() in _BLANKS:
            return None
        try:
            return float(self.table.plain_number(cell, self.table.positions[column], self.line))
        except ValueError:
            raise not_a_number(self.table.path, cell, self.line, column) from None


class Table:
    """For readers that cannot afford a `Row` for every line."""

    def __init__(self, path: Path, delimiter: str, header_line: int, header_text: str) -> None:
        self.path, self.delimiter, self.header_line = path, delimiter, header_line
        self.header = _cells(header_text, delimiter)
        self.positions = {cell.lower(): position for position, cell in enumerate(self.header)}
        # A header may end in a delimiter that the rows lack.
        self.width = len(self.header) - (self.header[-1] == "")
        # Spreadsheets take semicolons because the comma is their decimal mark.
        self.usual_mark = "," if delimiter == ";" else "."
        # Known once `blocks` has reached the end.
        self.last_row_is_cut = False
        self.header_text, self._filler = header_text, f'{delimiter} \t"\x1a\r\n'
        self._marks: dict[int, str | None] = {}

    def blocks(self) -> Iterator[bytes]:
        """Whole lines from the one below the header, many at a time, in UTF-8.

        A last row that is short is left out, as a killed job may have cut it in mid-number.
        """
        filler, last, blank_lines = self._filler.encode(), b"", list[int]()
        for block in self._below_the_header():
            if block.lstrip(filler):
                yield last
                yield from (b"\n" * count for count in blank_lines)
                last, blank_lines = block, []
            else:
                blank_lines.append(block.count(b"\n"))
        start = last.rstrip(filler).rfind(b"\n") + 1
        row = last[start:].partition(b"\n")[0].decode(errors="replace")
        self.last_row_is_cut = bool(row) and len(self.cells(row)) < self.width
        yield last[:start] if self.last_row_is_cut else last

    def rows_of(
        self, block: bytes, first_line: int, leading: int | None = None
    ) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row that holds data; with `leading`, at least so many."""
        for number, line in enumerate(block.decode(errors="replace").split("\n"), first_line):
            if not line.strip(self._filler) or line.strip("\ufeff\r") == self.header_text:
                continue
            if leading:
                *cells, rest = line.split(self.delimiter, leading)
                if len(cells) == leading and '"' not in line[: len(line) - len(rest)]:
                    yield number, list(map(str.strip, cells))
                    continue
            yield number, self.whole_cells(line, number)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        number = self.header_line + 1
        for block in self.blocks():
            yield from self.rows_of(block, number)
            number += block.count(b"\n")

    def named_rows(self) -> Iterator[Row]:
        columns = [cell.lower() for cell in self.header]
        for number, cells in self.rows():
            yield Row(self, number, dict(zip(columns, cells, strict=False)))

    def cells(self, line: str) -> list[str]:
        return _cells(line, self.delimiter)

    def whole_cells(self, line: str, number: int) -> list[str]:
        cells = self.cells(line)
        if any(cells[len(self.header) :]):
            raise InputError(
                self.path,
                say("the row has more cells than the header."),
                say("Quote cells that hold `{delimiter}`.", delimiter=self.delimiter),
                number,
            )
        if len(cells) < self.width and line.count('"') % 2:
            problem = say("a quoted cell does not end on its line.")
            raise InputError(self.path, problem, say("Close the quote, or join the lines."), number)
        if len(cells) < self.width:
            raise short_row(self.path, number)
        return cells

    def has_decimal_points(self, position: int) -> bool:
        """Whether `1.400` in this column is surely 1.4."""
        return (self._column_mark(position) or (self.delimiter == "," and ".")) == "."

    def plain_number(self, cell: str, position: int, line: int) -> str:
        """Without a spreadsheet's grouping and decimal comma."""
        may_be_grouped = cell[-4:-3] == "." and len(cell) < 8 and self._marks.get(position) != "."
        if cell.replace(".", "", 1).isdecimal() and not may_be_grouped:
            return cell
        cell = _unadorned(cell)
        if not (marks := _possible_marks(cell)):
            return cell
        mark = marks[0]
        if len(marks) > 1 and ("." in cell or "," in cell):
            mark = self._column_mark(position) or self._assumed_mark(cell, position, line)
        return _GROUPING.sub("", cell.replace(".", "").replace(",", ".") if mark == "," else cell)

    def _column_mark(self, position: int) -> str | None:
        """What the column's other numbers show. `1.400` shows nothing."""
        if position not in self._marks:
            self._marks[position] = next(self._marks_shown(slice(position, position + 1)), None)
        return self._marks[position]

    @functools.cached_property
    def _table_marks(self) -> set[str]:
        return set(self._marks_shown(slice(None)))

    def _marks_shown(self, columns: slice) -> Iterator[str]:
        for _, cells in itertools.islice(self.rows(), _ROWS_THAT_SHOW_THE_MARK):
            for cell in cells[columns]:
                if len(marks := _possible_marks(_unadorned(cell))) == 1:
                    yield marks[0]

    def _assumed_mark(self, cell: str, position: int, line: int) -> str:
        if self.usual_mark in cell or self.delimiter == ",":
            return self.usual_mark
        # Other columns can vouch for a decimal mark, but not for grouping: a spreadsheet leaves
        # the point in cells that it took for text.
        if any(mark in cell for mark in self._table_marks):
            return "," if "," in cell else "."
        problem = say(
            "`{cell}` may mean {small} or {large}, and no other number shows which.",
            cell=cell,
            small=float(cell.replace(",", ".")),
            large=re.sub("[.,]", "", cell),
        )
        remedy = say("Save the table with commas between cells, and no thousands separators.")
        raise InputError(self.path, problem, remedy, line, self.header[position])

    def _below_the_header(self) -> Iterator[bytes]:
        blocks = read_blocks(self.path)
        start, ending = self._after_the_header(blocks)
        rest = b""
        for block in itertools.chain([start], blocks):
            text = rest + (block.replace(b"\r", b"\n") if ending == b"\r" else block)
            end = text.rfind(b"\n") + 1
            text, rest = text[:end], text[end:]
            if len(rest) >= LONGEST_LINE:
                # Lines are not counted on the way, as that would take as long as reading them.
                number, _ = max(read_lines(self.path), key=lambda line: len(line[1]))
                raise line_too_long(self.path, number)
            yield text
        yield rest and rest + b"\n"

    def _after_the_header(self, blocks: Iterator[bytes]) -> tuple[bytes, bytes]:
        """The rest of the header's block, and the header's line ending."""
        for block in blocks:
            for line in _LINE.finditer(block):
                if line[1].decode(errors="replace") == self.header_text:
                    return block[line.end() :], line[2]
        return b"", b""


def find_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table below the first line whose lower-case cells `is_header` accepts."""
    for number, line in itertools.islice(read_lines(path), _HEADER_WITHIN_LINES):
        # The delimiter is the one under which the line has the columns that the reader needs.
        readings = {delimiter: _cells(line, delimiter) for delimiter in _DELIMITERS}
        fitting = [d for d, cells in readings.items() if is_header(list(map(str.lower, cells)))]
        if fitting:
            return Table(path, max(fitting, key=lambda d: len(readings[d])), number, line)
    return None


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The rows of `find_table`; none if there is no table."""
    if table := find_table(path, is_header):
        yield from table.named_rows()


def not_a_number(path: Path, cell: str, line: int, column: str) -> InputError:
    problem = say("`{cell}` is not a number.", cell=cell)
    return InputError(path, problem, say("Save the column as plain numbers."), line, column)


def short_row(path: Path, line: int) -> InputError:
    problem = say("the row has fewer cells than the header.")
    remedy = say("Copy or export the file again, or complete or delete this row.")
    return InputError(path, problem, remedy, line)


def _unadorned(cell: str) -> str:
    return cell.replace("\u2212", "-").removeprefix("'")


def _possible_marks(cell: str) -> list[str]:
    return [mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(cell)]


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return list(map(str.strip, row))
