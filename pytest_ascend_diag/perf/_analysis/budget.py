"""What a budget holds: each component's median TOTAL, overall and in each phase."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .._settings import OTHER_COMPONENTS
from .history import Run


@dataclass(frozen=True)
class Item:
    name: str
    phase: str | None
    allowed_percent: float
    # In milliseconds; None where that run lacks it.
    before: float | None
    now: float | None

    @property
    def percent(self) -> float | None:
        return round(100 * (self.now / self.before - 1), 6) if self.before and self.now else None

    @property
    def is_over(self) -> bool:
        return self.percent is not None and self.percent > self.allowed_percent


def budgeted(budget: Mapping[str, float], baseline: Run, run: Run) -> Iterator[Item]:
    """The step and its other parts count only by name: they vary more than layers do."""
    names = budget.keys() - {OTHER_COMPONENTS}
    if OTHER_COMPONENTS in budget:
        names |= {*baseline.totals(), *run.totals()}
    for name in sorted(names):
        allowed = budget[name if name in budget else OTHER_COMPONENTS]
        before, now = ((one.step_ms | one.totals()).get(name) for one in (baseline, run))
        yield (whole := Item(name, None, allowed, before, now))
        earlier, later = baseline.phase_medians(name), run.phase_medians(name)
        # A slow phase, such as the MTP layers, need not move the median of all.
        for phase in later if not whole.is_over else ():
            if (item := Item(name, phase, allowed, earlier.get(phase), later[phase])).is_over:
                yield item
