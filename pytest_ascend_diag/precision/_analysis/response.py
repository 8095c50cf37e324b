"""A measured noise floor: how far each golden record moves when rounding perturbs its run."""

from __future__ import annotations

from collections import deque

from .._settings import Mapping
from .alignment import align
from .levels import Grain, Levels
from .structure import Trace
from .thresholds import RECENT_RECORDS


def responses(golden: Trace, perturbed: Trace) -> dict[str, float]:
    """By key. One draw can be small by chance, so none is below the median of those before it."""
    pairs = align(golden, perturbed, Mapping())
    levels = Levels(golden, pairs, Grain())
    found, recent = {}, deque[float](maxlen=RECENT_RECORDS)
    for pair in pairs:
        if levels.is_compared(pair.ours):
            recent.append(levels.of_outputs(pair).level)
            found[pair.ours.key] = max(recent[-1], sorted(recent)[len(recent) // 2])
    return found
