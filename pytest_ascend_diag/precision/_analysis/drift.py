"""How far a log parts from the golden run's, and from which step."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from .._readers.logs import Log
from .._settings import Tolerance
from .curves import METRICS, Curve, Onset, Sample, shared_samples
from .thresholds import (
    CLEAR_MOVE,
    FLOAT32_RESIDUE,
    GRAD_NORM_NOISE,
    LEAST_SIGNED_LOSS,
    LOSS_NOISE,
    NEAR_ZERO,
    NOISE_GROWTH,
    ONE_STEP,
    SUDDEN_MOVE,
)


@dataclass(frozen=True)
class Drift:
    """A log against the golden run's. Errors are relative."""

    errors: dict[Sample, float]
    first_loss: float | None
    mean_loss: float | None
    mean_grad_norm: float | None
    beyond_tolerance: bool
    # The first move beyond rounding, and the first that noise cannot plausibly explain.
    onset: Onset | None
    clear_onset: Onset | None
    # The first move that dwarfs all before it.
    leap: Onset | None


class _Move(NamedTuple):
    sample: Sample
    error: float
    # The error in units of the noise so far, and of the tolerance.
    times_noise: float
    times_limit: float


def drift(curve: Curve, golden: Log, tolerance: Tolerance, machine_epsilon: float) -> Drift | None:
    samples = shared_samples(curve.log, golden)
    # A step that is not finite in both runs is left out, not counted as zero.
    spoilt = {s.iteration for s in samples if not math.isfinite(s.ours - s.theirs)}
    samples = [sample for sample in samples if sample.iteration not in spoilt]
    if not samples:
        return None
    loss, norm = ([s for s in samples if s.metric == metric] for metric in METRICS)
    losses = _moves(loss, min(tolerance.first_loss, tolerance.loss), machine_epsilon)
    norms = _moves(norm, tolerance.grad_norm, machine_epsilon)
    first = losses[0].error if losses else None
    mean_loss, mean_norm = (
        statistics.fmean(m.error for m in moves) if moves else None for moves in (losses, norms)
    )
    measures = (
        (first, tolerance.first_loss),
        (mean_loss, tolerance.loss),
        (mean_norm, tolerance.grad_norm),
    )
    beyond = any(value is not None and value > limit for value, limit in measures)
    # A late fault hardly shifts the mean over a long run.
    beyond |= any(m.times_limit > 1 and m.times_noise > SUDDEN_MOVE for m in losses[1:] + norms[1:])
    moves = losses + norms
    return Drift(
        {move.sample: move.error for move in moves},
        first,
        mean_loss,
        mean_norm,
        beyond,
        onset=_first(curve, [m.sample for m in moves if m.times_noise > 1 or m.times_limit > 1]),
        clear_onset=_first(
            curve, [m.sample for m in moves if m.times_noise > CLEAR_MOVE or m.times_limit > 1]
        ),
        leap=_first(curve, [m.sample for m in moves if m.times_noise > SUDDEN_MOVE]),
    )


def surviving_share(before: Drift, after: Drift) -> float | None:
    """None if `before` has no clear onset, or `after` does not reach it."""
    if before.clear_onset is None:
        return None
    metric, since = before.clear_onset.metric, before.clear_onset.iteration
    again = {s.iteration: error for s, error in after.errors.items() if s.metric == metric}
    both = [
        (error, again[s.iteration])
        for s, error in before.errors.items()
        if s.metric == metric and s.iteration >= since and s.iteration in again
    ]
    worst = max((error for error, _ in both), default=0.0)
    return max(error for _, error in both) / worst if worst else None


def _moves(series: list[Sample], limit: float, machine_epsilon: float) -> list[_Move]:
    moves, earlier = [], 0.0
    for (sample, error), resolution in zip(
        relative_errors(series).items(), _resolutions(series), strict=True
    ):
        factor, least = LOSS_NOISE if sample.metric == "loss" else GRAD_NORM_NOISE
        # Noise grows from step to step, so only a jump counts as a move.
        noise = max(factor * machine_epsilon, least, NOISE_GROWTH * earlier)
        visible = abs(sample.ours - sample.theirs) > ONE_STEP * resolution
        moves.append(_Move(sample, error, error / noise if visible else 0.0, error / limit))
        earlier = max(earlier, error)
    return moves


def _first(curve: Curve, samples: list[Sample]) -> Onset | None:
    first = min(samples, key=lambda s: (s.iteration, s.metric != "loss"), default=None)
    return first and curve.onset(first.iteration, first.metric, first.theirs)


def relative_errors(series: list[Sample]) -> dict[Sample, float]:
    least = NEAR_ZERO * statistics.median(abs(s.theirs) for s in series) if series else 0.0
    if _cancels([value for s in series if s.metric == "loss" for value in (s.ours, s.theirs)]):
        least = max(least, LEAST_SIGNED_LOSS)
    return {
        s: abs(s.ours - s.theirs) / (max(abs(s.theirs), least) or abs(s.ours) or 1.0)
        for s in series
    }


def _cancels(losses: list[float]) -> bool:
    """Whether the loss is a mean of signed terms, as of centred advantages."""
    return bool(losses) and (min(losses) < 0 or max(losses) < FLOAT32_RESIDUE)


def _resolutions(series: list[Sample]) -> list[float]:
    """The unit of the last printed digit, for fixed decimals and for fixed significant digits."""
    units = [0.0] * len(series)
    for values in ([s.ours for s in series], [s.theirs for s in series]):
        printed = [Decimal(repr(value)) for value in values]
        decimals = min((int(number.as_tuple().exponent) for number in printed), default=0)
        digits = max((len(number.as_tuple().digits) for number in printed), default=0)
        own = [10.0 ** max(decimals, number.adjusted() + 1 - digits) for number in printed]
        units = list(map(max, units, own))
    return units
