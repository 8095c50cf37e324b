"""Arithmetic on half-open intervals of time. Empty ones count for nothing."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .._readers.kernels import Interval, Kernel


def of(kernels: Iterable[Kernel]) -> list[Interval]:
    return union((kernel.start, kernel.end) for kernel in kernels)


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
    return length(of(kernels))


def envelope(kernels: Iterable[Kernel]) -> Interval:
    everything = list(kernels)
    timed = [kernel for kernel in everything if kernel.end > kernel.start]
    if not timed:
        moment = everything[0].start if everything else 0
        return moment, moment
    return min(kernel.start for kernel in timed), max(kernel.end for kernel in timed)


def span(kernels: Iterable[Kernel]) -> int:
    start, end = envelope(kernels)
    return end - start


class Coverage:
    """Tells how much of many windows some disjoint, sorted intervals fill."""

    def __init__(self, intervals: list[Interval]) -> None:
        self._starts, self._ends = np.array([(0, 0), *intervals], np.int64).T
        self._sums = np.cumsum(self._ends - self._starts)
        self.length = int(self._sums[-1])

    def within(self, windows: list[Interval]) -> int:
        moments = np.array(windows, np.int64).reshape(-1, 2)
        latest = np.searchsorted(self._starts, moments, side="right") - 1
        until = self._sums[latest] - np.maximum(0, self._ends[latest] - moments)
        return int((until[:, 1] - until[:, 0]).sum())
