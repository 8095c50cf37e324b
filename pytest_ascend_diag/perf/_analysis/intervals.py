"""Arithmetic on half-open intervals of time. Empty ones count for nothing."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from .._readers.kernels import Interval, Kernel

_START, _NEVER = attrgetter("start"), 1 << 64
# A row for each interval: its start and its end.
Array = NDArray[np.int64]


def of(kernels: Iterable[Kernel]) -> list[Interval]:
    return union(map(attrgetter("start", "end"), kernels))


def union(intervals: Iterable[Interval]) -> list[Interval]:
    """Sorted and disjoint, as the other functions need their arguments."""
    merged: list[Interval] = []
    low = high = -1
    for start, end in sorted(intervals):
        if start > high:
            if high > low:
                merged.append((low, high))
            low, high = start, end
        elif end > high:
            high = end
    return [*merged, (low, high)] if high > low else merged


def length(intervals: list[Interval]) -> int:
    return sum(end - start for start, end in intervals)


def shared(first: list[Interval], second: list[Interval]) -> int:
    return length(first) + length(second) - length(union(first + second))


def busy(kernels: Iterable[Kernel]) -> int:
    return busy_in_order(sorted(kernels, key=_START))


def busy_in_order(kernels: Iterable[Kernel]) -> int:
    """Of kernels that are sorted by their start."""
    time = reached = 0
    for kernel in kernels:
        if kernel.end > reached:
            time += kernel.end - (kernel.start if kernel.start > reached else reached)
            reached = kernel.end
    return time


def envelope(kernels: Iterable[Kernel]) -> Interval:
    first, last, moment = _NEVER, 0, 0
    for kernel in kernels:
        start, end = kernel.start, kernel.end
        if end > start:
            first, last = start if start < first else first, end if end > last else last
        moment = moment or start
    return (first, last) if last else (moment, moment)


def span(kernels: Iterable[Kernel]) -> int:
    start, end = envelope(kernels)
    return end - start


def as_array(intervals: list[Interval]) -> Array:
    return np.array(intervals, np.int64).reshape(-1, 2)


class Coverage:
    """The union of many intervals, which tells how much of other windows it fills."""

    def __init__(self, intervals: Array) -> None:
        lasting = intervals[:, 1] > intervals[:, 0]
        # The stable sort is the quickest on what is nearly in order.
        starts, ends = (np.sort(column[lasting], kind="stable") for column in intervals.T)
        parted = np.flatnonzero(starts[1:] > ends[:-1])
        # An empty interval comes first, so that every moment has one before it.
        self._starts = np.concatenate([[0], starts[:1], starts[parted + 1]])
        self._ends = np.concatenate([[0], ends[parted], ends[-1:]])
        self._sums = np.cumsum(self._ends - self._starts)
        self.length = int(self._sums[-1])

    @property
    def intervals(self) -> Array:
        return np.column_stack([self._starts[1:], self._ends[1:]])

    @property
    def envelope(self) -> Interval:
        return int(self._starts[:2][-1]), int(self._ends[-1])

    def shared(self, other: Coverage) -> int:
        moments = other.intervals
        latest = np.searchsorted(self._starts, moments, side="right") - 1
        until = self._sums[latest] - np.maximum(0, self._ends[latest] - moments)
        return int((until[:, 1] - until[:, 0]).sum())
