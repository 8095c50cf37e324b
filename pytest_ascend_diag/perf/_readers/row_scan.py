"""Reads a block of rows at once: which step each is of, and what its cells hold.

These are only short cuts. They raise `ValueError` for a block that holds anything unusual, and the
ordinary reader then reads that block or says what is wrong with it.
"""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._files.tables import Table
from .kernels import LATEST_NANOSECOND, MISSING
from .source import Extent

_Bytes = NDArray[np.uint8]
_Positions = NDArray[np.intp]
_NEWLINE, _QUOTE, _SPACE = b'\n" '
_MOST_TIMES_THE_BLOCK = 4
_ROW_END, _DROPPED = b"\x1e", b"\x1f"
_LONGEST_TIME = 32


def scan(
    block: bytes, table: Table, device: int | None, step: int | None
) -> tuple[list[Extent], int]:
    """Extents whose rows count from 0, and the number of lines. Columns are given by position."""
    # Where there are ids, a repeated header gives itself away by them.
    if device is None and step is None and table.header_text.encode() in block:
        raise ValueError("the header comes again")
    data = np.frombuffer(block, np.uint8)
    ends = _line_ends(data)
    heads = _heads(data, ends, table, last=max(device or 0, step or 0))
    return _extents(heads.cells(device), heads.cells(step), heads.counts), len(ends)


class Cells:
    """Of a block whose every line is a row as wide as the header."""

    def __init__(self, block: bytes, table: Table) -> None:
        if _ROW_END in block or _DROPPED in block or not table.header[-1]:
            raise ValueError("the block holds our own marks, or its rows may differ in width")
        data, delimiter = np.frombuffer(block, np.uint8), ord(table.delimiter)
        marks = np.flatnonzero((data == delimiter) | (data == _NEWLINE) | (data == _QUOTE))
        is_quote = (kinds := data.take(marks)) == _QUOTE
        quotes, is_quoted = marks.compress(is_quote), np.logical_xor.accumulate(is_quote)
        opening, closing = quotes[::2], quotes[1::2]
        before = data[opening - 1]
        if len(quotes) % 2 or not np.isin(before, (_QUOTE, _NEWLINE, delimiter)).all():
            raise ValueError("a quote stands inside a cell")
        ends = marks.compress(~(is_quoted | is_quote))
        line_ends, width = marks.compress(kinds == _NEWLINE), len(table.header)
        if not np.array_equal(ends[width - 1 :: width], line_ends):
            raise ValueError("a row is not as wide as the header, or a quoted cell goes on")
        # The block, with our marks for its delimiters, line ends and quoting.
        self._text, self._ends, self._width = data.copy(), ends, width
        self._text[ends], self._text[line_ends] = _NEWLINE, ord(_ROW_END)
        # Of a doubled quote, the second stays.
        self._text[closing] = self._text[opening[before != _QUOTE]] = ord(_DROPPED)

    def packed(self) -> list[str]:
        """Each row, as `kernels.pack` joins its cells."""
        text = self._text.tobytes().replace(_DROPPED, b"").decode(errors="replace")
        return text.split(_ROW_END.decode())[:-1]

    def nanoseconds(self, column: int) -> list[int]:
        """Of a column of microseconds such as `12` or `12.345`, with only blanks after them."""
        ends = self._ends[column :: self._width]
        starts = np.append(-1, self._ends)[column : -1 : self._width] + 1
        starts += self._text[starts] == ord(_DROPPED)
        if (longest := (ends - starts).max()) > _LONGEST_TIME:
            raise ValueError("a time is too long")
        text = _first_bytes(self._text, starts, ends, longest + 1)
        is_digit, is_point = (digits := text - ord("0")) < 10, text == ord(".")
        is_own, count = is_digit | is_point, is_digit.sum(axis=0, dtype=np.uint8)
        whole = (~is_digit).argmax(axis=0).astype(np.uint8)
        is_unbroken = (is_own | (text <= _SPACE)).all() and (is_own[1:] <= is_own[:-1]).all()
        fits = (whole > 0) & (whole <= 16) & (count <= whole + 3) & (is_point.sum(axis=0) < 2)
        if not (is_unbroken and fits.all()):
            raise ValueError("a time is written in another way")
        values = np.zeros(len(ends), np.uint64)
        for digit, counts in zip(digits, is_digit, strict=True):
            values = np.where(counts, values * 10 + digit, values)
        times: list[int] = (values * 10 ** (whole + 3 - count).astype(np.uint64)).tolist()
        if max(times) >= LATEST_NANOSECOND:
            raise ValueError("a time is too late")
        return times


@functools.lru_cache(maxsize=1 << 12)
def whole_number(cell: str) -> int | None:
    if cell.strip() in MISSING:
        return None
    if found := re.fullmatch(r"\s*'?(-?\d{1,18})([.,]0*)?\s*", cell):
        return int(found[1])
    raise ValueError(cell)


@dataclass(frozen=True)
class _Heads:
    """The first bytes of many rows. Rows lie along the second axis, where NumPy is quickest."""

    text: _Bytes
    # Of each byte. Delimiters, quotes and what follows the row have -1.
    columns: NDArray[np.int16]
    # For how many rows each stands: itself, and the next ones that begin alike.
    counts: _Positions

    def cells(self, position: int | None) -> _Bytes:
        """Padded with spaces."""
        if position is None:
            return np.full_like(self.text[:1], _SPACE)
        own = self.columns == position
        used = own.any(axis=1)
        used[0] = True
        return np.where(own[used], self.text[used], np.uint8(_SPACE))


def _line_ends(data: _Bytes) -> _Positions:
    """They are rare, so eight bytes are looked at at once."""
    is_end = np.zeros(len(data) // 8 * 8 + 8, bool)
    np.equal(data, _NEWLINE, out=is_end[: len(data)])
    words = is_end.view(np.uint64)
    holding = np.flatnonzero(words != 0)
    within = np.flatnonzero(words[holding].view(bool))
    ends: _Positions = holding[within >> 3] * 8 + (within & 7)
    return ends


def _first_bytes(data: _Bytes, starts: _Positions, ends: _Positions, count: int) -> _Bytes:
    """Of many pieces, which lie along the second axis. Past its end, a piece's end mark repeats."""
    positions: _Positions = np.minimum(starts + np.arange(count)[:, None], ends)
    return data.take(positions)


def _heads(data: _Bytes, ends: _Positions, table: Table, last: int) -> _Heads:
    """Of the rows that are not blank, and long enough to hold the column `last`."""
    starts = np.append(0, ends + 1)[:-1]
    width = 8 * max(1, last)
    while 0 < len(starts) * width <= _MOST_TIMES_THE_BLOCK * len(data):
        text = _first_bytes(data, starts, ends, width)
        firsts = np.flatnonzero(np.append(True, (text[:, 1:] != text[:, :-1]).any(axis=0)))
        text, counts = text.take(firsts, axis=1), np.diff(firsts, append=len(starts))
        quotes, parts = text == _QUOTE, text == ord(table.delimiter)
        holds_data = ((text > _SPACE) & ~quotes & ~parts).any(axis=0)
        if quotes.any():
            parts &= ~np.logical_xor.accumulate(quotes)
        columns = parts.cumsum(axis=0, dtype=np.int16)
        ended = text[-1] == _NEWLINE
        reached = columns[-1] + (ended & (last == table.width - 1)) > last
        if np.where(holds_data, reached, ended).all():
            columns[parts | quotes | (text == _NEWLINE)] = -1
            return _Heads(*(found.compress(holds_data, -1) for found in (text, columns, counts)))
        width *= 2
    raise ValueError("a row is short, or far longer than the others")


def _extents(devices: _Bytes, steps: _Bytes, counts: _Positions) -> list[Extent]:
    places, after = np.vstack([devices, steps]), counts.cumsum()
    order = np.lexsort(places)
    changes = np.diff(places.take(order, axis=1)).any(axis=0)
    extents = []
    for heads in filter(len, np.split(order, np.flatnonzero(changes) + 1)):
        first = heads[0]
        device, step = (whole_number(ids[:, first].tobytes().decode()) for ids in (devices, steps))
        rows = after[first] - counts[first], after[heads[-1]] - 1, counts[heads].sum()
        extents.append(Extent(device, step, *map(int, rows)))
    return extents
