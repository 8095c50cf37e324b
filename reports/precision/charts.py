"""Axes and shapes, for templates that draw in SVG and so need no script."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

_MOST_TICKS, _MOST_RANGES = 6, 4
# A linear axis would flatten all but the spikes of values that span more than this.
_WIDEST_LINEAR = 200
_HUGE = 1e300


@dataclass(frozen=True)
class Axis:
    """Call it for a value's pixel. A value beyond its range is put at that end."""

    low: float
    high: float
    start: float
    end: float
    ticks: Sequence[float]
    logarithmic: bool = False

    def __call__(self, value: float) -> float:
        values = min(max(value, self.low), self.high), self.low, self.high
        at, low, high = map(math.log10, values) if self.logarithmic else values
        return round(self.start + (self.end - self.start) * (at - low) / (high - low), 1)


def counting(low: int, high: int, start: float, end: float) -> Axis:
    """For steps, positions and ranks, each of which is given a slot of its own."""
    step = int(max(_round_step((high - low) / (abs(end - start) / 80)), 1))
    return Axis(low - 0.5, high + 0.5, start, end, range(-(-low // step) * step, high + 1, step))


def measuring(values: Iterable[float], start: float, end: float) -> Axis:
    known = [min(max(value, -_HUGE), _HUGE) for value in values] or [0.0]
    low, high = min(known), max(known)
    if low > 0 and high / low > _WIDEST_LINEAR:
        return decades(known, start, end, most=40)
    if high - low <= max(1e-6 * abs(high), 1 / _HUGE):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    step, margin = _round_step((high - low) / (_MOST_TICKS - 1)), (high - low) / 12
    low, high = low - margin, high + margin
    ticks = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, start, end, ticks)


def decades(
    values: Iterable[float], start: float, end: float, most: int, ticks: int = _MOST_TICKS
) -> Axis:
    """Down from the largest value, and no further than `most` powers of ten."""
    powers = [math.log10(min(max(v, 1e-250), _HUGE)) for v in values if v > 0] or [0.0]
    high = math.floor(max(powers)) + 1
    low = min(max(math.ceil(min(powers)) - 1, high - most), high - 2)
    step = math.ceil((high - low) / ticks)
    marked = [10.0**power for power in range(low, high + 1, step)]
    return Axis(10.0**low, 10.0**high, start, end, marked, logarithmic=True)


def depth(errors: Sequence[float]) -> int:
    """The powers of ten from the largest error down to a thousandth of the noise floor."""
    return math.floor(math.log10(max(*errors, 1.0))) + 4


def stride(ranks: int) -> int:
    """Between labelled ranks: a power of two, as nodes and parallel groups are."""
    return 1 << ((ranks - 1) // 16).bit_length()


def _round_step(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(least or 1))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)


def number(value: float, digits: int = 7) -> str:
    mantissa, _, power = f"{value:.{digits}g}".partition("e")
    if not power and abs(value) >= 1e5:
        mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
        mantissa = mantissa.rstrip("0").rstrip(".")
    return f"{mantissa}e{int(power)}" if power else mantissa


def column(series: dict[str, Any], index: int) -> list[float]:
    return [p[index] for points in series.values() for p in points if p[index] is not None]


def path(points: Sequence[Any], x: Axis, y: Axis) -> str:
    """The line breaks where a value is not finite. With round caps, a lone point is a dot."""
    pieces = itertools.groupby(points, lambda point: point[1] is not None)
    lines = ([f"{x(at)},{y(value)}" for at, value in piece] for finite, piece in pieces if finite)
    return "".join(f"M{'L'.join(line)}h0" for line in lines)


def spaced(x: Axis, values: Iterable[float], gap: float) -> list[float]:
    """Leaves out the marks that would overlap the one before."""
    kept: list[float] = []
    for pixel in map(x, values):
        if not kept or pixel - kept[-1] >= gap:
            kept.append(pixel)
    return kept


def phases(points: Sequence[Any]) -> list[tuple[str, int, int]]:
    """Each run of one phase, with its first and last position."""
    runs = ((phase, list(run)) for phase, run in itertools.groupby(points, lambda point: point[2]))
    return [(phase, run[0][0], run[-1][0]) for phase, run in runs]


def ranks(cells: Sequence[Any], state: str) -> str:
    """Those of a row of the map that are in this state, as in `0-2, 5`."""
    runs = [str(a) if a == b else f"{a}-{b}" for found, a, b in cells if found == state]
    return ", ".join(runs[:_MOST_RANGES] + ["…"] * (len(runs) > _MOST_RANGES))
