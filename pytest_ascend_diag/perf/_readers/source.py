"""What the table reader and the database reader have in common."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from operator import add
from typing import Protocol

from .kernels import LATEST_NANOSECOND, Kernel

# A device and a step.
Place = tuple[int | None, int | None]


@dataclass
class Extent:
    """The rows of one step on one device."""

    device: int | None
    step: int | None
    first_row: int
    last_row: int = 0
    count: int = 0

    @property
    def place(self) -> Place:
        return self.device, self.step

    def add(self, last_row: int, count: int = 1) -> None:
        self.last_row = max(self.last_row, last_row)
        self.count += count


@dataclass
class Timing:
    """Of some rows, in nanoseconds: the sum of their durations, and their first and last moment."""

    summed: int = 0
    start: int = LATEST_NANOSECOND
    end: int = 0

    def add(self, start: int, duration: int) -> None:
        self.summed += duration
        self.start, self.end = min(self.start, start), max(self.end, start + duration)

    def extend(self, starts: list[int], durations: list[int]) -> None:
        self.summed += sum(durations)
        self.start = min(self.start, *starts)
        self.end = max(self.end, *map(add, starts, durations))


class KernelSource(Protocol):
    header: list[str]
    # The line of a last row that was cut short, once `extents` has met it.
    cut_at_line: int | None

    def extents(self) -> list[Extent]:
        """To be called first."""

    def timed(self, extents: list[Extent]) -> dict[Place, Timing]: ...

    def kernels(self, extent: Extent, wanted: range) -> Iterator[Kernel]:
        """Those of `extent` whose row number is wanted."""
