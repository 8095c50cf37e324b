"""Reads a block of rows at once: which step each is of, and where its cells end.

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
from .source import MISSING, Extent

_Bytes = NDArray[np.uint8]
_NEWLINE, _QUOTE, _SPACE = b'\n" '
_MOST_TIMES_THE_BLOCK = 4
_ROW_END, _DROPPED = b"\x1e", b"\x1f"


def scan(
    block: bytes, table: Table, device: int | None, step: int | None
) -> tuple[list[Extent], int]:
    """Extents whose rows count from 0, and the number of lines. Columns are given by position."""
    # Where there are ids, a repeated header gives itself away by them.
    if device is None and step is None and table.header_text.encode() in block:
        raise ValueError("the header comes again")
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == _NEWLINE)
    heads = _heads(data, ends, table, last=max(device or 0, step or 0))
    return _extents(heads.cells(device), heads.cells(step)), len(ends)


def packed_rows(block: bytes, table: Table) -> list[str]:
    """Each line's cells without their quoting, as `kernels.pack` joins them."""
    if _ROW_END in block or _DROPPED in block or not table.header[-1]:
        raise ValueError("the block holds our own marks, or its rows may differ in width")
    marks = bytes.maketrans(f"{table.delimiter}\n".encode(), b"\n" + _ROW_END)
    data = np.frombuffer(block, np.uint8)
    packed = np.frombuffer(block.translate(marks), np.uint8).copy()
    quotes = np.flatnonzero(data == _QUOTE)
    opening, closing = quotes[::2], quotes[1::2]
    before = data[opening - 1]
    if len(quotes) % 2 or not np.isin(before, (_QUOTE, _NEWLINE, ord(table.delimiter))).all():
        raise ValueError("a quote stands inside a cell")
    lengths = closing - opening
    quoted = np.repeat(closing - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    if (data[quoted] == _NEWLINE).any():
        raise ValueError("a quoted cell does not end on its line")
    packed[quoted] = data[quoted]
    # Of a doubled quote, the second stays.
    packed[closing] = packed[opening[before != _QUOTE]] = ord(_DROPPED)
    text = packed.tobytes().replace(_DROPPED, b"").decode(errors="replace")
    rows = text.split(_ROW_END.decode())[:-1]
    if {row.count("\n") for row in rows} != {len(table.header) - 1}:
        raise ValueError("a row is not as wide as the header")
    return rows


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

    def cells(self, position: int | None) -> _Bytes:
        """Padded with spaces."""
        if position is None:
            return np.full_like(self.text[:1], _SPACE)
        own = self.columns == position
        used = own.any(axis=1)
        used[0] = True
        return np.where(own[used], self.text[used], np.uint8(_SPACE))


def _heads(data: _Bytes, ends: NDArray[np.intp], table: Table, last: int) -> _Heads:
    """Of the rows that are not blank, and long enough to hold the column `last`."""
    starts = np.append(0, ends + 1)[:-1]
    width = 8 * max(1, last)
    while 0 < len(starts) * width <= _MOST_TIMES_THE_BLOCK * len(data):
        # Past a row's end, its newline repeats.
        text = data.take(np.minimum(starts + np.arange(width)[:, None], ends))
        quotes, parts = text == _QUOTE, text == ord(table.delimiter)
        holds_data = ((text > _SPACE) & ~quotes & ~parts).any(axis=0)
        if quotes.any():
            parts &= ~np.logical_xor.accumulate(quotes)
        columns = parts.cumsum(axis=0, dtype=np.int16)
        ended = text[-1] == _NEWLINE
        reached = columns[-1] + (ended & (last == table.width - 1)) > last
        if np.where(holds_data, reached, ended).all():
            columns[parts | quotes | (text == _NEWLINE)] = -1
            return _Heads(text.compress(holds_data, 1), columns.compress(holds_data, 1))
        width *= 2
    raise ValueError("a row is short, or far longer than the others")


def _extents(devices: _Bytes, steps: _Bytes) -> list[Extent]:
    places = np.vstack([devices, steps])
    order = np.lexsort(places)
    changes = np.diff(places.take(order, axis=1)).any(axis=0)
    extents = []
    for rows in filter(len, np.split(order, np.flatnonzero(changes) + 1)):
        first = int(rows[0])
        device, step = (whole_number(ids[:, first].tobytes().decode()) for ids in (devices, steps))
        extents.append(Extent(device, step, first, int(rows[-1]), len(rows)))
    return extents
