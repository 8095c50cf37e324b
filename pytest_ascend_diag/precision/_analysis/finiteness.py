"""Where a log first shows NaN or Inf, apart from the overflow that a loss scaler expects."""

from __future__ import annotations

import math
from typing import NamedTuple

from .._readers.log_points import LogPoint
from .curves import Curve, Onset
from .thresholds import MOST_SKIPS_IN_A_ROW


class Finiteness(NamedTuple):
    onset: Onset | None
    # Overflows that the loss scaler skipped and recovered from: routine in fp16 training.
    skipped_steps: list[int]
    # Up to here, training went on with finite numbers.
    last_healthy_step: int


def finiteness(curve: Curve, scales_loss: bool | None) -> Finiteness:
    """With `scales_loss` unknown, only overflow at the very start is put down to a scaler."""
    points = curve.log.points
    if scales := [point.loss_scale for point in points.values() if point.loss_scale]:
        scales_loss = scales_loss or max(scales) > 1
    skipped: list[int] = []
    streak: list[int] = []
    healthy = -1
    for iteration, point in points.items():
        if not _is_nonfinite(point):
            skipped += streak + [iteration] * point.skipped
            streak, healthy = [], iteration - curve.first_iteration
            continue
        streak.append(iteration)
        routine = healthy < 0 if scales_loss is None else scales_loss
        if not routine or _bad(point.loss) or len(streak) > MOST_SKIPS_IN_A_ROW:
            break
    else:
        # A log may happen to end on one routine overflow.
        if len(streak) == 1 and healthy >= 0:
            skipped.append(streak.pop())
    steps = [iteration - curve.first_iteration for iteration in skipped]
    if streak:
        metric = "loss" if _bad(points[streak[0]].loss) else "grad_norm"
        return Finiteness(curve.onset(streak[0], metric), steps, healthy)
    return Finiteness(_abort(curve) or _validation(curve), steps, healthy)


def _abort(curve: Curve) -> Onset | None:
    if "nan_abort" not in curve.log.events:
        return None
    earliest, line = curve.last_step + 1, curve.log.events["nan_abort"]
    step = earliest + curve.log.interval - 1
    return Onset(
        step, earliest, step + curve.first_iteration, "abort", curve.log.path, line, math.nan
    )


def _validation(curve: Curve) -> Onset | None:
    """It counts only where training itself shows nothing, as training tells the step better."""
    point = curve.log.bad_validation
    if point is None or point.iteration is None or point.loss is None:
        return None
    step = max(point.iteration - curve.first_iteration, 0)
    return Onset(step, step, point.iteration, "validation", curve.log.path, point.line, point.loss)


def _bad(value: float | None) -> bool:
    return value is not None and not math.isfinite(value)


def _is_nonfinite(point: LogPoint) -> bool:
    # A line that covers several steps may count some skips, and still have finite numbers.
    wholly_skipped = point.skipped and None in (point.loss, point.grad_norm)
    return _bad(point.loss) or _bad(point.grad_norm) or wholly_skipped
