"""Which ranks the others wait for, and why."""

from __future__ import annotations

import functools
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from ..._model.errors import InputError
from ..._model.results import Finding
from .._readers.rank_tables import Link, Traffic
from .._wording.ranks import REMEDIES, described

Cause = Literal["unbalanced_stages", "slow_card", "uneven_work", "slow_host", "slow_link"]
# Like cards with like work agree to within a percent. msprof-analyze also draws the line at 5%.
_MORE_COMPUTING = 0.05
# Of the step. Less is not worth a hunt.
_LEAST_LOSS = 0.02
# Of the step. In a sound job, the idle times of two like ranks were 2.7% of the step apart.
_MORE_IDLE = 0.05
# Like links of a sound job agree to within 5%, and one that lost half its lanes is at 0.5.
_SLOW_LINK = 0.7


@dataclass
class RankTimes:
    """In nanoseconds, and divided as the profiler's step_trace_time.csv does."""

    rank: int
    computing: float = 0
    # While nothing computes.
    communicating: float = 0
    idle: float = 0
    # None where the parallel groups do not tell.
    stage: int | None = None
    # The job has at least so many ranks.
    world_size: int = 0
    traffic: Traffic = field(default_factory=Traffic)
    problems: list[InputError] = field(default_factory=list)

    @property
    def span(self) -> float:
        return self.computing + self.communicating + self.idle


@dataclass(frozen=True)
class Imbalance:
    cause: Cause
    slow: list[int]
    waiting: list[int]
    # Nanoseconds of computing or of idling; for a link, GB/s.
    value: float
    usual: float
    # In nanoseconds: how much shorter the step could be.
    saving: float
    # The stages or the transport concerned.
    stages: tuple[int, ...] = ()
    transport: str = ""


@dataclass(frozen=True)
class Wait:
    """How much longer a rank is in a group's operations than the member that comes last."""

    time: float
    group: str
    for_rank: int


class RankComparison:
    """`times` has the ranks that ran the step, in order, and `missing` the others."""

    def __init__(self, ranks: list[RankTimes]) -> None:
        self.times = sorted((rank for rank in ranks if rank.span), key=lambda rank: rank.rank)
        world = max((rank.world_size for rank in ranks), default=0)
        known = {*range(min(world, 1 << 20)), *(rank.rank for rank in ranks)}
        self.missing = sorted(known - {rank.rank for rank in self.times})
        self.stages: dict[int | None, list[RankTimes]] = {}
        has_stages = all(rank.stage is not None for rank in self.times)
        for rank in self.times:
            self.stages.setdefault(rank.stage if has_stages else None, []).append(rank)

    @functools.cached_property
    def imbalances(self) -> list[Imbalance]:
        """The costliest first."""
        if len(self.times) < 2:
            return []
        step = statistics.median(rank.span for rank in self.times)
        found = [*self._stages(), *self._cards(step), *self._hosts(step), *self._links()]
        worth_it = (one for one in found if one.saving >= _LEAST_LOSS * step)
        return sorted(worth_it, key=lambda one: -one.saving)

    def finding(self, imbalance: Imbalance) -> Finding:
        text = described(imbalance, self)
        return Finding(id=imbalance.cause, text=text, remedy=REMEDIES[imbalance.cause])

    @property
    def slow(self) -> list[int]:
        return sorted({rank for imbalance in self.imbalances for rank in imbalance.slow})

    @functools.cached_property
    def waits(self) -> dict[int, Wait]:
        """Each rank's longest. Members end an operation together, so the briefest came last."""
        waits = {}
        for rank in self.times:
            longest = max(self._waits_of(rank).values(), key=lambda wait: wait.time, default=None)
            if longest and longest.time >= _LEAST_LOSS * rank.span:
                waits[rank.rank] = longest
        return waits

    def _wait_in(self, rank: int | None, collective: str) -> Wait | None:
        """A name such as `hcom_allReduce__170_1_1` holds the last digits of its group's id."""
        digits = re.search(r"_(\d{1,3})_\d+(_\d+)?$", collective)
        own = (self._waits_of(one).items() for one in self.times if one.rank == rank)
        found = [w for group, w in next(own, ()) if digits and group.endswith(digits[1].zfill(3))]
        return found[0] if len(found) == 1 else None

    def _waits_of(self, rank: RankTimes) -> dict[str, Wait]:
        last = self._last_members
        return {
            group: Wait(time - last[group][0], name, last[group][1])
            for group, (name, time) in rank.traffic.groups.items()
        }

    @functools.cached_property
    def _last_members(self) -> dict[str, tuple[float, int]]:
        """By group: the least time that a member spends in its operations, and that member."""
        last: dict[str, tuple[float, int]] = {}
        for rank in self.times:
            for group, (_, time) in rank.traffic.groups.items():
                last[group] = min(last.get(group, (time, rank.rank)), (time, rank.rank))
        return last

    def _stages(self) -> Iterator[Imbalance]:
        work = {
            stage: statistics.median_low(rank.computing for rank in ranks)
            for stage, ranks in self.stages.items()
            if stage is not None
        }
        if len(work) < 2:
            return
        most, mean = max(work.values()), statistics.fmean(work.values())
        heavy = tuple(sorted(stage for stage, time in work.items() if time > (most + mean) / 2))
        if most > (1 + _MORE_COMPUTING) * mean:
            slow = [rank.rank for rank in self.times if rank.stage in heavy]
            usual = statistics.median(time for stage, time in work.items() if stage not in heavy)
            yield Imbalance(
                "unbalanced_stages", slow, self._others(slow), most, usual, most - mean, heavy
            )

    def _cards(self, step: float) -> Iterator[Imbalance]:
        def margin(usual: float) -> float:
            return max(_MORE_COMPUTING * usual, _LEAST_LOSS * step)

        for found in self._above_peers("slow_card", lambda rank: rank.computing, margin):
            # Without groups, a heavier stage looks like slow cards.
            is_many = len(found.slow) > 1 and len(found.slow) >= len(self.times) / 4
            may_be_stages = is_many or any(rank.traffic.has_handovers for rank in self.times)
            if None in self.stages and may_be_stages:
                found = replace(found, cause="uneven_work")
            yield found

    def _hosts(self, step: float) -> Iterator[Imbalance]:
        return self._above_peers("slow_host", lambda rank: rank.idle, lambda _: _MORE_IDLE * step)

    def _above_peers(
        self, cause: Cause, measure: Callable[[RankTimes], float], margin: Callable[[float], float]
    ) -> Iterator[Imbalance]:
        """Within a stage. A rank holds the others up only if they communicate for longer."""
        excesses: dict[int, tuple[float, float]] = {}
        for peers in self.stages.values():
            usual = statistics.median_low(map(measure, peers))
            waiting = statistics.median_high(rank.communicating for rank in peers)
            for rank in peers:
                if measure(rank) - usual > margin(usual) and rank.communicating <= waiting:
                    excesses[rank.rank] = measure(rank) - usual, usual
        if excesses:
            slow, (excess, usual) = sorted(excesses), max(excesses.values())
            yield Imbalance(cause, slow, self._others(slow), usual + excess, usual, excess)

    def _links(self) -> Iterator[Imbalance]:
        rates: dict[tuple[str, str, str], list[float]] = {}
        for link in (link for rank in self.times for link in rank.traffic.typical_links):
            rates.setdefault(link.kind, []).append(link.gb_per_s)
        usual = {kind: statistics.median_high(found) for kind, found in rates.items()}
        lost: dict[Link, float] = {}
        by_rank = [0.0]
        for rank in self.times:
            own = {
                link: (link.ms - link.mb / usual[link.kind]) * 1e6
                for link in rank.traffic.slowest_links
                if link.gb_per_s < _SLOW_LINK * usual[link.kind]
            }
            lost |= own
            # One collective uses its links at once.
            by_rank.append(sum({link.kind: own[link] for link in reversed(own)}.values()))
        if lost:
            worst, pairs = max(lost, key=lost.__getitem__), {link.ends for link in lost}
            ends = Counter(rank for pair in pairs for rank in pair)
            slow = sorted([rank for rank, count in ends.items() if count == len(pairs)] or ends)
            figures = worst.gb_per_s, usual[worst.kind], max(by_rank)
            yield Imbalance("slow_link", slow, self._others(slow), *figures, (), worst.kind[0])

    def _others(self, slow: list[int]) -> list[int]:
        return sorted({rank.rank for rank in self.times} - set(slow))
