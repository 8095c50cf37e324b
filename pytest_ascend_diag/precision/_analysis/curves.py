"""Logged losses and gradient norms, paired between runs and numbered by dump step."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .._readers.logs import Log
from .thresholds import CLOSER_PAIRING

METRICS = ("loss", "grad_norm")


@dataclass(frozen=True)
class Onset:
    """Where a log first shows a symptom. It began between the steps `earliest` and `step`."""

    step: int
    earliest: int
    iteration: int
    metric: str
    file: Path
    line: int | None
    value: float
    other: float | None = None


@dataclass(frozen=True)
class Curve:
    log: Log
    first_iteration: int

    @property
    def last_step(self) -> int:
        return max(self.log.points, default=self.first_iteration - 1) - self.first_iteration

    def onset(self, iteration: int, metric: str, other: float | None = None) -> Onset:
        point = self.log.points[iteration]
        before = max(
            (i for i in self.log.points if i < iteration), default=iteration - self.log.interval
        )
        step = iteration - self.first_iteration
        earliest = min(max(before + 1 - self.first_iteration, 0), step)
        return Onset(
            step,
            earliest,
            iteration,
            metric,
            self.log.path,
            point.line,
            getattr(point, metric),
            other,
        )


class Sample(NamedTuple):
    iteration: int
    metric: str
    ours: float
    theirs: float


def shared_samples(ours: Log, theirs: Log) -> list[Sample]:
    """In order, loss first."""
    return _samples(ours, theirs, pairing(ours, theirs))


def pairing(ours: Log, theirs: Log) -> dict[int, int]:
    """Our iterations to theirs. Where the numbering is in doubt, a much closer pairing counts."""
    pairings = [{iteration: iteration for iteration in ours.points}]
    first, other = (next(iter(log.points), 0) for log in (ours, theirs))
    if {first, other} == {0, 1}:
        pairings.append({iteration: iteration + other - first for iteration in ours.points})
    if ours.counted or theirs.counted:
        # Unnumbered lines may be at another interval, or start at a resume and end with the other.
        pairings.append(dict(zip(ours.points, theirs.points, strict=False)))
        pairings.append(dict(zip(reversed(ours.points), reversed(theirs.points), strict=False)))
    if len(pairings) == 1:
        return pairings[0]
    plain, *others = (_disagreement(_samples(ours, theirs, one)) for one in pairings)
    is_closer = CLOSER_PAIRING * min(others) < plain
    return pairings[1 + others.index(min(others))] if is_closer else pairings[0]


def _samples(ours: Log, theirs: Log, pairing: dict[int, int]) -> list[Sample]:
    return [
        Sample(iteration, metric, getattr(point, metric), getattr(other, metric))
        for iteration, point in ours.points.items()
        if iteration in pairing and (other := theirs.points.get(pairing[iteration]))
        for metric in METRICS
        if getattr(point, metric) is not None and getattr(other, metric) is not None
    ]


def _disagreement(samples: list[Sample]) -> float:
    gaps = [abs(s.ours - s.theirs) for s in samples if math.isfinite(s.ours - s.theirs)]
    return statistics.median(gaps) if gaps else math.inf


def first_inequality(curve: Curve, repeat: Log) -> Onset | None:
    unequal = (
        s for s in shared_samples(curve.log, repeat) if s.ours != s.theirs and math.isfinite(s.ours)
    )
    return next((curve.onset(s.iteration, s.metric, s.theirs) for s in unequal), None)
