"""Which of a component's instances stand out."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from .._readers.user_files import OutlierRule
from .._settings import OutlierSize

_FEWEST_FOR_SPREAD = 4
_FEW_VALUES_FACTOR = 1.5


@dataclass(frozen=True)
class OutlierTest:
    rule: OutlierRule
    size: OutlierSize

    def positions(self, values: Sequence[int]) -> list[int]:
        """Slow and fast ones alike."""
        if len(values) < 2:
            return []
        median = statistics.median(ordered := sorted(values))
        low, high = self._fences(ordered, median)
        least = max(self.size.min_us * 1000, median * self.size.min_percent / 100)
        return [
            i for i, v in enumerate(values) if not low <= v <= high and abs(v - median) >= least
        ]

    def far_above(self, values: Sequence[int]) -> list[int]:
        median = statistics.median(values)
        least = max(_FEW_VALUES_FACTOR * median, median + self.size.min_us * 1000)
        return [i for i, value in enumerate(values) if value > least]

    def _fences(self, values: Sequence[int], median: float) -> tuple[float, float]:
        """Of sorted values."""
        if len(values) < _FEWEST_FOR_SPREAD:
            return 0, _FEW_VALUES_FACTOR * median
        if self.rule.method == "z":
            mean, reach = statistics.fmean(values), self.rule.k * statistics.pstdev(values)
            return mean - reach, mean + reach
        first, third = values[len(values) // 4], values[3 * len(values) // 4]
        return first - self.rule.k * (third - first), third + self.rule.k * (third - first)


def percentile(values: Sequence[float], percent: int) -> float:
    """Interpolated. NumPy's takes a fiftieth of a small run to load."""
    if len(values) < 2:
        return values[0]
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]
