"""What a budget holds: the step, its parts, and each component's median TOTAL."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._settings import OTHER_COMPONENTS
from .history import STEP, Run

# A part that was not named counts once it has used this much of the whole step's allowance.
_LEAST_OF_THE_STEPS_ALLOWANCE = 0.2
_FEWEST_FOR_A_SPREAD = 3
# From the median absolute deviation to two standard errors of a median, for normal noise.
_TWO_ERRORS = 2 * 1.4826 * 1.2533
_MOST_RANKED = 8


@dataclass(frozen=True)
class BudgetItem:
    name: str
    phase: str | None
    allowed_percent: float
    # In milliseconds; None where that run lacks it.
    before: float | None
    now: float | None
    # The growth that the spread of the captured steps could cause by itself.
    noise_percent: float = 0

    @property
    def percent(self) -> float | None:
        return round(100 * (self.now / self.before - 1), 6) if self.before and self.now else None

    @property
    def is_above_budget(self) -> bool:
        return self.percent is not None and self.percent > self.allowed_percent

    @property
    def is_over(self) -> bool:
        """Above the budget, and beyond the noise."""
        return self.is_above_budget and (self.percent or 0) > self.noise_percent


def noise_percent(times: Sequence[float]) -> float:
    """How far the median of these steps may be off by chance."""
    if len(times) < _FEWEST_FOR_A_SPREAD or not (median := statistics.median(times)):
        return 0.0
    deviation = statistics.median(abs(time - median) for time in times)
    return 100 * _TWO_ERRORS * deviation / math.sqrt(len(times)) / median


def step_item(allowed_percent: float, baseline: Run, run: Run) -> BudgetItem:
    runs = baseline, run
    noise = math.hypot(*(noise_percent(one.step_times_ms) for one in runs))
    if all(one.step_times_ms for one in runs):
        before, now = (statistics.median(one.step_times_ms) for one in runs)
        return BudgetItem(STEP, None, allowed_percent, before, now, noise)
    return BudgetItem(STEP, None, allowed_percent, baseline.step_ms.get(STEP), run.step_ms[STEP])


def budgeted(budget: Mapping[str, float], baseline: Run, run: Run) -> Iterator[BudgetItem]:
    default = budget.get(OTHER_COMPONENTS)
    step = step_item(budget.get(STEP, default or 0), baseline, run)
    if STEP in budget or (default is not None and step.before):
        yield step
    names = budget.keys() - {OTHER_COMPONENTS, STEP}
    if default is not None:
        names |= {*baseline.totals(), *run.totals()}
    for name in sorted(names):
        allowed = budget[name if name in budget else OTHER_COMPONENTS]
        before, now = (
            (one.parts_ms | one.step_ms | one.totals()).get(name) for one in (baseline, run)
        )
        yield (whole := BudgetItem(name, None, allowed, before, now, step.noise_percent))
        earlier, later = baseline.phase_medians(name), run.phase_medians(name)
        # A slow phase, such as the MTP layers, need not move the median of all.
        for phase in later if not whole.is_over else ():
            item = BudgetItem(
                name, phase, allowed, earlier.get(phase), later[phase], step.noise_percent
            )
            if item.is_over:
                yield item
    if default is not None and step.before and baseline.parts_ms:
        least = _LEAST_OF_THE_STEPS_ALLOWANCE * step.before * default / 100
        for name, now in run.parts_ms.items():
            before = baseline.parts_ms.get(name)
            if name not in names and before and now - before > least:
                yield BudgetItem(name, None, default, before, now, step.noise_percent)


def growth(baseline: Run, run: Run) -> dict[str, list[dict[str, Any]]]:
    """By part, layer and operator: what grew, the most first. Older baselines have none of them."""
    ranked = {}
    for kind in ("parts", "layers", "operators"):
        before, now = (getattr(one, f"{kind}_ms") for one in (baseline, run))
        rows = [
            {"name": name, "before": before.get(name, 0), "now": time}
            for name, time in now.items()
            if before and time > before.get(name, 0)
        ]
        ranked[kind] = sorted(rows, key=lambda row: row["before"] - row["now"])[:_MOST_RANKED]
    return ranked
