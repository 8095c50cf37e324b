"""Where the whole step goes, and what lies between its components."""

from __future__ import annotations

import itertools
from collections import Counter
from dataclasses import dataclass

from .._readers.kernels import Interval, Kernel, Step
from .._readers.roles import Role
from . import intervals
from .structure.model import Component, Stretch

OUTSIDE = "outside"


@dataclass(frozen=True)
class Part:
    """A share of the step's span. No two parts hold the same moment."""

    name: str
    is_component: bool
    count: int
    computing: int
    # While nothing computes.
    communicating: int
    idle: int

    @property
    def time(self) -> int:
        return self.computing + self.communicating + self.idle


def parts_of(step: Step, components: list[Component], stretches: list[Stretch]) -> list[Part]:
    windows: dict[tuple[str, bool], list[Interval]] = {}
    for component in components:
        windows.setdefault((component.type, True), []).append(intervals.envelope(component.timed))
    for stretch in stretches:
        windows.setdefault((stretch.kind, False), []).append(intervals.envelope(stretch.kernels))
    windows[OUTSIDE, False] = [intervals.envelope(step.kernels)]
    busy = intervals.of(step.kernels)
    computing = intervals.of(kernel for kernel in step.kernels if not kernel.is_communication)
    parts: list[Part] = []
    covered: list[Interval] = []
    before = 0, 0, 0
    for (name, is_component), found in windows.items():
        covered = intervals.union(covered + found)
        now = (
            intervals.shared(covered, computing),
            intervals.shared(covered, busy),
            intervals.length(covered),
        )
        compute, active, time = (ours - earlier for ours, earlier in zip(now, before, strict=True))
        parts.append(Part(name, is_component, len(found), compute, active - compute, time - active))
        before = now
    return parts


def gaps_between(components: list[Component]) -> dict[tuple[str, str], list[int]]:
    """From the end of a component to the start of the next one in its phase, by their types."""
    gaps: dict[tuple[str, str], list[int]] = {}
    for first, second in itertools.pairwise(components):
        if first.phase == second.phase:
            gap = intervals.envelope(second.timed)[0] - intervals.envelope(first.timed)[1]
            gaps.setdefault((first.type, second.type), []).append(max(0, gap))
    return gaps


def by_operator(kernels: list[Kernel]) -> dict[str, list[int]]:
    """The durations of each type of operator, the most time first."""
    durations: dict[str, list[int]] = {}
    for kernel in kernels:
        durations.setdefault(kernel.name, []).append(kernel.duration)
    return dict(sorted(durations.items(), key=lambda item: -sum(item[1])))


@dataclass(frozen=True)
class Unmatched:
    """The forward kernels that no component holds. The share is by count, without collectives."""

    kernels: list[Kernel]
    counted: int
    out_of: int
    by_core: Counter[str]

    @property
    def percent(self) -> float:
        return 100 * self.counted / (self.out_of or 1)

    @property
    def hold_layers(self) -> bool:
        return any(kernel.role in (Role.ATTENTION, Role.EXPERTS) for kernel in self.kernels)


def unmatched_of(step: Step, components: list[Component], stretches: list[Stretch]) -> Unmatched:
    training = {kernel for stretch in stretches for kernel in stretch.kernels}
    held = {kernel for component in components for kernel in component.kernels}
    forward = [kernel for kernel in step.by_time if kernel not in training]
    left = [kernel for kernel in forward if kernel not in held]
    return Unmatched(
        left,
        sum(not kernel.is_communication for kernel in left),
        sum(not kernel.is_communication for kernel in forward),
        Counter(kernel.core or "N/A" for kernel in left),
    )
