"""Whether a log, taken alone, shows the kind of trouble that people describe."""

from __future__ import annotations

import math
import statistics
from collections.abc import Collection

from .curves import METRICS, Curve, Onset
from .thresholds import DEVIATIONS, LEAST_FALL, LEAST_HISTORY, RISE, STRETCHES, WINDOW


def first_trouble(curve: Curve, stated: Collection[str]) -> Onset | None:
    """A leap or a rise. A stall or a zero counts only where case.yaml names one."""
    found = []
    for metric in METRICS:
        logged = ((i, getattr(point, metric)) for i, point in curve.log.points.items())
        series = {i: value for i, value in logged if value is not None and math.isfinite(value)}
        values = list(series.values())
        places = [_leap(values), _rise(values) if metric == "loss" else None]
        if "stall" in stated:
            places.append(_stall(values) if metric == "loss" else None)
            places.append(values.index(0) if 0 in values else None)
        found += [(list(series)[place], metric) for place in places if place is not None]
    return curve.onset(*min(found)) if found else None


def _leap(values: list[float]) -> int | None:
    for index in range(LEAST_HISTORY, len(values)):
        before = values[max(index - WINDOW, 0) : index]
        if values[index] > max(before) and _stands_out(values[index], before):
            return index
    return None


def _rise(values: list[float]) -> int | None:
    """The end lies well above the lowest stretch."""
    size = min(WINDOW, len(values) // STRETCHES)
    if size <= 1:
        return None
    start = min(range(0, len(values) - size, size), key=lambda i: sum(values[i : i + size]))
    risen = _stands_out(statistics.median(values[-size:]), values[start : start + size])
    return start + size if risen else None


def _stall(values: list[float]) -> int | None:
    """From the middle of the log, if the loss has not fallen since."""
    size, middle = len(values) // STRETCHES, len(values) // 2
    if not size:
        return None
    earlier, last = (statistics.median(v) for v in (values[middle:][:size], values[-size:]))
    return middle if last > earlier - LEAST_FALL * abs(earlier) else None


def _stands_out(value: float, usual: list[float]) -> bool:
    centre = statistics.median(usual)
    deviation = statistics.median(abs(one - centre) for one in usual)
    return value - centre > max(RISE * abs(centre), DEVIATIONS * deviation)
