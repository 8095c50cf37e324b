"""Slides a sample along a stream, and pairs the windows of two streams."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from ..._readers.kernels import Kernel, Step
from .. import intervals
from .model import jaccard
from .samples import Pattern, Token, tokens

SAME_POSITIONS, SAME_NAMES, SAME_SHAPES = 0.75, 0.85, 0.75


@dataclass(eq=False)
class Window:
    """Kernels in a row on one stream, and how well they agree with a sample, each from 0 to 1."""

    kernels: list[Kernel]
    positions: float
    names: float
    shapes: float

    @property
    def stream(self) -> str:
        return self.kernels[0].stream

    @property
    def score(self) -> float:
        return self.positions + self.names + self.shapes

    @property
    def twice_centre(self) -> int:
        return sum(intervals.envelope(self.kernels))


class Slider:
    def __init__(self, step: Step) -> None:
        self.streams = step.by_stream
        self._tokens = {stream: tokens(kernels) for stream, kernels in self.streams.items()}
        self._codes: dict[str, int] = {}
        self._coded = {
            stream: np.array([self._codes.setdefault(name, len(self._codes)) for name, _ in found])
            for stream, found in self._tokens.items()
        }

    def windows(self, sample: Pattern) -> list[Window]:
        """Those whose names match, whatever their shapes: the best that do not overlap.

        Other streams are searched only for a sample whose kernels are on the one that it names.
        """
        streams = self.streams if sample.found_on == [sample.stream] else [sample.stream]
        return [window for stream in streams for window in self._on(stream, sample.tokens)]

    def _on(self, stream: str, sample: list[Token]) -> list[Window]:
        size, coded = len(sample), self._coded.get(stream, np.empty(0))
        count = len(coded) - size + 1
        if count < 1:
            return []
        agreeing = np.zeros(count, dtype=np.int32)
        for offset, (name, _) in enumerate(sample):
            agreeing += coded[offset : offset + count] == self._codes.get(name, -1)
        found = []
        for start in np.flatnonzero(agreeing >= SAME_POSITIONS * size).tolist():
            there = self._tokens[stream][start : start + size]
            names = jaccard((name for name, _ in sample), (name for name, _ in there))
            if names >= SAME_NAMES:
                kernels = self.streams[stream][start : start + size]
                share = int(agreeing[start]) / size
                found.append(Window(kernels, share, names, jaccard(sample, there)))
        taken: set[Kernel] = set()
        best = []
        for window in sorted(found, key=lambda window: -window.score):
            if taken.isdisjoint(window.kernels):
                taken.update(window.kernels)
                best.append(window)
        return sorted(best, key=lambda window: window.kernels[0].start)


def pair_in_order(first: list[int], second: list[int]) -> tuple[list[tuple[int, int]], bool]:
    """As many pairs of positions as can be, the closest in value; and whether others are as close.

    >>> pair_in_order([10, 50], [8, 30, 49])
    ([(0, 0), (1, 2)], False)
    """
    if len(first) > len(second):
        pairs, tied = pair_in_order(second, first)
        return [(b, a) for a, b in pairs], tied
    spare = len(second) - len(first)
    # cost[a][n]: the least distance for first[:a], having passed over at most n of `second`.
    cost = [[0] * (spare + 1)]
    for a, value in enumerate(first):
        paired = (cost[a][n] + abs(value - second[a + n]) for n in range(spare + 1))
        cost.append(list(itertools.accumulate(paired, min)))
    pairs, tied, passed = [], False, spare
    for a in reversed(range(len(first))):
        best = [
            n
            for n in range(passed + 1)
            if cost[a][n] + abs(first[a] - second[a + n]) == cost[a + 1][passed]
        ]
        passed, tied = best[0], tied or len(best) > 1
        pairs.append((a, a + passed))
    return pairs[::-1], tied
