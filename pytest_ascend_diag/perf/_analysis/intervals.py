"""Arithmetic on half-open intervals of time. Empty ones count for nothing."""

from __future__ import annotations

from collections.abc import Iterable

from .._readers.kernels import Interval, Kernel


def of(kernels: Iterable[Kernel]) -> list[Interval]:
    return union((kernel.start, kernel.end) for kernel in kernels)


def union(intervals: Iterable[Interval]) -> list[Interval]:
    """Sorted and disjoint, as the other functions need their arguments."""
    merged: list[Interval] = []
    for start, end in sorted(intervals):
        if end <= start:
            continue
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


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
