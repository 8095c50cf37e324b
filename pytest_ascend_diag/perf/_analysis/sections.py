"""Wall, bubble and TOTAL of every instance of one type of component."""

from __future__ import annotations

import functools
import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from .._readers.kernels import Kernel
from .._readers.user_files import Cluster
from . import intervals
from .outliers import OutlierTest
from .structure.model import Component

BUBBLE, TOTAL = "bubble", "TOTAL"
_FEWEST_TO_COMPARE_KERNELS = 4


@dataclass(eq=False)
class Series:
    """Every list has one item for each instance, but for `outliers`, which points at some."""

    name: str
    description: str
    values: list[int]
    kernels: list[list[Kernel]]
    outliers: list[int]

    @functools.cached_property
    def median(self) -> float:
        return statistics.median(self.values)


@dataclass(eq=False)
class KernelSlot:
    """The same kernel in each instance that has it: a name's nth occurrence in a cluster."""

    cluster: str
    name: str
    occurrence: int
    kernels: dict[int, Kernel]
    # In the order of `kernels`.
    durations: list[int]
    median: float
    outliers: list[int]


@dataclass(frozen=True)
class Overlap:
    first: str
    second: str
    median: float
    most: int


class ComponentStats:
    """Every instance of one type of component, with its clusters, bubble and TOTAL."""

    def __init__(
        self,
        instances: list[Component],
        clusters: list[Cluster],
        cluster_of: Callable[[Kernel], str | None],
        test: OutlierTest,
    ) -> None:
        self.type, self.instances, self._test = instances[0].type, instances, test
        timed = [instance.timed for instance in instances]
        self.cluster_of: dict[Kernel, str | None] = {}
        self.one_off = self._one_off_work()
        members: list[defaultdict[str | None, list[Kernel]]] = [defaultdict(list) for _ in timed]
        for own, kernels in zip(members, timed, strict=True):
            for kernel in kernels:
                self.cluster_of[kernel] = name = cluster_of(kernel)
                own[name].append(kernel)
        self.clusters = [
            self._series(name, text, [own.get(name, []) for own in members])
            for name, text in {c.cluster: c.description for c in clusters}.items()
        ]
        self.total = self._series(TOTAL, "", timed, [instance.total for instance in instances])
        self.bubble = self._series(BUBBLE, "", timed, [instance.bubble for instance in instances])
        self.unclustered = Counter(k.name for k, name in self.cluster_of.items() if name is None)

    def _series(
        self,
        name: str,
        description: str,
        kernels: list[list[Kernel]],
        values: list[int] | None = None,
    ) -> Series:
        values = values or list(map(intervals.busy_in_order, kernels))
        outliers = [i for i in self._test.positions(values) if i not in self.one_off]
        return Series(name, description, values, kernels, outliers)

    def _one_off_work(self) -> set[int]:
        """First layers that are long only for what a pass does once.

        They compute what all layers share, wait for the launch, or meet the other ranks.
        """
        later = [instance for instance in self.instances if instance.layer]
        if not later:
            return set()
        typical = sorted([instance.timed for instance in later], key=len)[len(later) // 2]
        usual = Counter(kernel.operator for kernel in typical if not kernel.is_exchange)
        size = usual.total()

        def usual_work(instance: Component) -> int:
            own = [kernel for kernel in instance.timed if not kernel.is_exchange]
            if len(own) <= size:
                return sum([kernel.duration for kernel in own])
            left, time = usual.copy(), 0
            for kernel in sorted(own, key=lambda kernel: -kernel.duration):
                left[kernel.operator] -= 1
                time += kernel.duration * (left[kernel.operator] >= 0)
            return time

        work = list(map(usual_work, self.instances))
        slow = {*self._test.positions(work), *self._test.far_above(work)}
        median_work = statistics.median(work)
        total = statistics.median(instance.total for instance in later)
        return {
            i
            for i, instance in enumerate(self.instances)
            if not instance.layer
            and instance.total > total
            and not (i in slow and work[i] > median_work)
        }

    @property
    def parts(self) -> list[Series]:
        return [*self.clusters, self.bubble]

    @property
    def slow(self) -> list[int]:
        """The quartiles move with the slow layers where those are a quarter of all."""
        total = self.total
        outlying = {i for i in total.outliers if total.values[i] > total.median}
        return sorted(outlying.union(self._test.far_above(total.values)) - self.one_off)

    @property
    def clustered(self) -> float:
        return sum(series.median for series in self.clusters)

    @functools.cached_property
    def overlap_gaps(self) -> list[int]:
        """By how much the clusters' walls add up to more than the time in which anything ran."""
        walls = zip(*(series.values for series in self.parts), strict=True)
        return [max(0, sum(w) - total) for w, total in zip(walls, self.total.values, strict=True)]

    @functools.cached_property
    def overlaps(self) -> list[Overlap]:
        """Of the pairs of clusters that ever run at once, largest first."""
        if not any(self.overlap_gaps):
            return []
        times = {series.name: list(map(intervals.of, series.kernels)) for series in self.clusters}
        found = []
        for first, second in itertools.combinations(times, 2):
            shared = list(map(intervals.shared, times[first], times[second]))
            if any(shared):
                found.append(Overlap(first, second, statistics.median(shared), max(shared)))
        return sorted(found, key=lambda overlap: (-overlap.median, -overlap.most))

    @functools.cached_property
    def slots(self) -> list[KernelSlot]:
        found: dict[tuple[str, str, int], dict[int, Kernel]] = {}
        for series in self.clusters:
            for position, kernels in enumerate(series.kernels):
                seen: dict[str, int] = {}
                for kernel in _in_stable_order(kernels, self.instances[position].primary_stream):
                    seen[kernel.name] = nth = seen.get(kernel.name, -1) + 1
                    found.setdefault((series.name, kernel.name, nth), {})[position] = kernel
        return [self._slot(key, kernels) for key, kernels in found.items()]

    def _slot(self, key: tuple[str, str, int], kernels: dict[int, Kernel]) -> KernelSlot:
        positions, durations = list(kernels), [kernel.duration for kernel in kernels.values()]
        are_enough = len(kernels) >= _FEWEST_TO_COMPARE_KERNELS
        found = self._test.positions(durations) if are_enough else []
        outliers = [positions[i] for i in found if positions[i] not in self.one_off]
        return KernelSlot(*key, kernels, durations, statistics.median(durations), outliers)

    @functools.cached_property
    def displaced(self) -> dict[str, tuple[int, float]]:
        """By stream: its kernels, and their median wall in the instances that have some."""
        streams: dict[str, list[list[Kernel]]] = {}
        for instance in self.instances:
            for stream, kernels in instance.displaced.items():
                streams.setdefault(stream, []).append(kernels)
        return {
            stream: (sum(map(len, groups)), statistics.median(map(intervals.busy, groups)))
            for stream, groups in streams.items()
        }


def _in_stable_order(kernels: list[Kernel], primary: str) -> list[Kernel]:
    """Streams interleave differently in each layer, so time alone would mix up their kernels."""
    if len(kernels) < 2 or {kernel.stream for kernel in kernels} == {primary}:
        return kernels
    return sorted(
        kernels, key=lambda k: (k.stream != primary, (k.stream != primary) * k.input_shapes)
    )
