"""The geometry of the page's time line and of its map of ranks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

Lane = Mapping[str, Any]
MOST_LANES = 16
_MARGIN_PERCENT = 3
_MOST_CELLS = 4096


def span(lanes: Sequence[Lane]) -> float:
    """The seconds from the earliest mark to the latest."""
    return max((float(second) for lane in lanes for second in lane["seconds"]), default=0)


def positions(seconds: Sequence[float], whole: float) -> list[float]:
    """In percent of the width. Marks that would cover each other are drawn once."""
    room = 100 - 2 * _MARGIN_PERCENT
    return sorted({_MARGIN_PERCENT + round(2 * room * second / whole) / 2 for second in seconds})


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (0.25, 59.96, 1838, 7500)]
    ['0.25 s', '1 min 0 s', '30 min 38 s', '2 h 5 min']
    """
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.3g} s"


def cells(lanes: Sequence[Lane]) -> list[tuple[int, str]]:
    """Each rank with its state, or nothing where there are too many to draw."""
    found = sorted((rank, lane["state"]) for lane in lanes for rank in lane["ranks"])
    return found if len(found) <= _MOST_CELLS else []
