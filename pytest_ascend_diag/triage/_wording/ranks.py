"""Ranks in words."""

from __future__ import annotations

from collections.abc import Iterable

from ..._model.ranges import ranges
from ..._model.text import Text, say

_MOST_RANGES = 6


def named(numbers: Iterable[int], *, capital: bool = False) -> Text:
    """
    >>> str(named([3])), str(named([0, 1, 2, 5], capital=True))
    ('rank 3', 'Ranks 0-2, 5')
    """
    ranks = set(numbers)
    runs = ranges(ranks)
    if len(ranks) == 1:
        return say("Rank {list}", list=runs) if capital else say("rank {list}", list=runs)
    if len(runs) > _MOST_RANGES:
        return say("{count} ranks ({list}, …)", count=len(ranks), list=runs[:_MOST_RANGES])
    return say("Ranks {list}", list=runs) if capital else say("ranks {list}", list=runs)
