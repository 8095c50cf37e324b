"""Where the whole step goes, and what lies between its components."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from .._readers.kernels import Interval, Kernel, Step, times_of
from .._readers.roles import Role
from . import intervals
from .intervals import Coverage
from .structure.model import Component, Part, Stretch

OUTSIDE = "outside"
Bound = Literal["compute", "communication", "host"]


@dataclass(frozen=True)
class TimeShare:
    """Some of the step's span, in nanoseconds. No two shares of one list hold the same moment."""

    name: str
    count: int
    computing: int
    # While nothing computes.
    communicating: int
    idle: int

    @property
    def time(self) -> int:
        return self.computing + self.communicating + self.idle

    @property
    def bound(self) -> Bound:
        times: dict[Bound, int] = {
            "compute": self.computing,
            "communication": self.communicating,
            "host": self.idle,
        }
        return max(times, key=times.__getitem__)


class Timeline:
    """When the device computes, and when it does anything at all. AI_CPU kernels are work too."""

    def __init__(self, step: Step) -> None:
        everything = step.kernels + step.ai_cpu
        times = np.vstack([step.times, times_of(step.ai_cpu)])
        own = Coverage(step.times)
        self.busy, self._span = own.length, own.envelope
        self._active = Coverage(times) if step.ai_cpu else own
        self._computing = Coverage(times[[not kernel.is_exchange for kernel in everything]])
        [self.whole] = self.shares([])

    def shares(self, groups: Iterable[tuple[str, Interval]]) -> list[TimeShare]:
        """By name, and last `outside`. Where groups overlap, the time is the earlier name's."""
        windows: dict[str, list[Interval]] = {}
        for name, window in groups:
            windows.setdefault(name, []).append(window)
        shares: list[TimeShare] = []
        covered, before = Coverage(intervals.as_array([])), (0, 0, 0)
        for name, found in (*windows.items(), (OUTSIDE, [self._span])):
            covered = Coverage(np.vstack([covered.intervals, intervals.as_array(found)]))
            now = self._computing.shared(covered), self._active.shared(covered), covered.length
            compute, active, time = (ours - was for ours, was in zip(now, before, strict=True))
            shares.append(TimeShare(name, len(found), compute, active - compute, time - active))
            before = now
        return shares

    def exposed(self, kernels: list[Kernel]) -> int:
        """Of the time of some exchanges, what no computing hides."""
        own = Coverage(times_of(kernels))
        return own.length - self._computing.shared(own)

    def gaps(self) -> intervals.Array:
        gaps = self._active.intervals.ravel()[1:-1].reshape(-1, 2)
        low, high = self._span
        return gaps[(gaps[:, 0] >= low) & (gaps[:, 1] <= high)]


def gaps_between(components: list[Component]) -> dict[tuple[str, str], list[int]]:
    """From the end of a component to the start of the next one in its phase, by their types."""
    gaps: dict[tuple[str, str], list[int]] = {}
    for first, second in itertools.pairwise(components):
        if first.phase == second.phase:
            gap = second.window[0] - first.window[1]
            gaps.setdefault((first.type, second.type), []).append(max(0, gap))
    return gaps


class Calls(NamedTuple):
    """Of one operator."""

    kernels: list[Kernel]
    time: int


def by_operator(kernels: list[Kernel]) -> dict[str, Calls]:
    """The most time first."""
    groups: defaultdict[str, list[Kernel]] = defaultdict(list)
    for kernel in kernels:
        groups[kernel.operator].append(kernel)
    calls = [(name, Calls(own, summed(own))) for name, own in groups.items()]
    return dict(sorted(calls, key=lambda item: -item[1].time))


def summed(kernels: Iterable[Kernel]) -> int:
    return sum([kernel.duration for kernel in kernels])


@dataclass(frozen=True)
class Unmatched:
    """The kernels in no component or part. Shares are of the forward pass, without collectives."""

    kernels: list[Kernel]
    counted: int
    out_of: int
    time: int
    out_of_time: int

    @property
    def percent(self) -> float:
        """By count or by time, whichever is more."""
        return 100 * max(self.counted / (self.out_of or 1), self.time / (self.out_of_time or 1))

    @property
    def by_core(self) -> Counter[str]:
        return Counter(kernel.core or "N/A" for kernel in self.kernels)

    @property
    def may_be_accepted(self) -> bool:
        """Not if they are most of the step, or look like layers."""
        layers = any(kernel.role in (Role.ATTENTION, Role.EXPERTS) for kernel in self.kernels)
        return self.percent < 50 and not layers


def unmatched_of(
    step: Step, components: list[Component], parts: list[Part], stretches: list[Stretch]
) -> Unmatched:
    training = {kernel for stretch in stretches for kernel in stretch.kernels}
    held = {kernel for component in components for kernel in component.kernels}
    held.update(kernel for part in parts for kernel in part.kernels)
    forward = [k for k in step.by_time if k not in training and not k.is_communication]
    left = [kernel for kernel in step.by_time if kernel not in held]
    counted = [k for k in left if k not in training and not k.is_communication]
    return Unmatched(left, len(counted), len(forward), summed(counted), summed(forward))
