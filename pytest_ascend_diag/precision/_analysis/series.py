"""One measure along a step's records, small enough to travel from a worker and to be drawn."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

from ..._model.errors import InputError
from .._readers.records import Record
from .structure import Trace

_MOST_POINTS, _POINTS_BEFORE = 300, 200


class Point(NamedTuple):
    position: int
    key: str
    phase: str
    value: float
    bad: bool


class Series:
    """Packed, because there is one for each step of each rank and only one is ever drawn."""

    def __init__(self, points: Iterable[Point]) -> None:
        listed = list(points)
        self.peak = max((point.value for point in listed), default=0.0)
        self._packed = msgspec.msgpack.encode(
            [(position, key.encode(errors="replace"), *rest) for position, key, *rest in listed]
        )

    @property
    def points(self) -> list[Point]:
        rows = msgspec.msgpack.decode(self._packed)
        return [Point(position, key.decode(), *rest) for position, key, *rest in rows]


def stretch(records: int) -> int:
    """How many records share a point, where a series spans the whole step."""
    return math.ceil(records / _MOST_POINTS)


def around(
    trace: Trace, position: int, measure: Callable[[Record], tuple[float, bool] | None]
) -> Series:
    """Every record near `position`, most of them before it."""
    start = max(min(position - _POINTS_BEFORE, len(trace.records) - _MOST_POINTS), 0)
    points = []
    # The diagnosis did not read this far, and so does not rest on it.
    with contextlib.suppress(InputError):
        for index, record in enumerate(trace.records[start : start + _MOST_POINTS], start):
            if measured := measure(record):
                points.append(Point(index, record.key, trace.phase(record), *measured))
    return Series(points)
