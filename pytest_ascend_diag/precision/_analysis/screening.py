"""Picks the pairs of a large dump that are worth decoding: most are plainly within the floor."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from . import operators
from .alignment import Pair
from .noise import MASK_FILL, rounding_floor
from .series import stretch
from .structure import Trace
from .thresholds import RECENT_RECORDS, SHARED_IN_MEAN, SHARED_IN_NORM

# The batch, the buffers and the first noise come at the start of a step.
_OPENING = 1000
_WATCHED = operators.SELECTING | operators.RECEIVES | {"cross_entropy", "nll_loss", "embedding"}


def worth_a_look(
    target: Trace, golden: Trace, pairs: Sequence[Pair], base: float, always: Collection[str]
) -> list[int]:
    """Indices into `pairs`, with the records before each from which its floor is measured."""
    levels = _upper_bounds(target, golden, pairs)
    wanted = levels > base
    # Where noise begins, a float32 call has a floor of its own.
    wanted[np.argmax(levels > rounding_floor(0))] = True
    wanted = np.convolve(wanted, np.ones(RECENT_RECORDS + 1))[RECENT_RECORDS:] > 0
    wanted |= np.isnan(levels)
    levels = np.nan_to_num(levels)
    size = stretch(len(pairs))
    # The chart shows the highest of each stretch.
    wanted[[at + np.argmax(levels[at : at + size]) for at in range(0, len(pairs), size)]] = True
    last_gradient = next(
        (i for i in range(len(pairs) - 1, 0, -1) if pairs[i].ours.kind != "forward"), len(pairs)
    )
    wanted[:_OPENING] = wanted[last_gradient:] = True
    watched = {name for name in target.names if operators.canonical(name) in _WATCHED}
    singled_out = [i for i, p in enumerate(pairs) if p.ours.name in watched or p.ours.key in always]
    wanted[singled_out] = True
    return np.flatnonzero(wanted).tolist()


def _upper_bounds(target: Trace, golden: Trace, pairs: Sequence[Pair]) -> NDArray[np.float64]:
    """Of each pair's level: NaN for a record of another form, such as a parameter's gradient."""
    assert target.dump._figures
    assert golden.dump._figures
    (our_starts, ours), (their_starts, theirs) = target.dump._figures(), golden.dump._figures()
    our_places = np.array([target.dump.positions[pair.ours.key] for pair in pairs])
    their_places = np.array([golden.dump.positions[pair.theirs.key] for pair in pairs])
    counts = np.diff(our_starts, append=len(ours))[our_places]
    fits = counts == np.diff(their_starts, append=len(theirs))[their_places]
    firsts = np.cumsum(counts) - counts
    within = np.arange(counts.sum()) - np.repeat(firsts, counts)
    a = ours[np.repeat(our_starts[our_places], counts) + within]
    b = theirs[np.minimum(np.repeat(their_starts[their_places], counts) + within, len(theirs) - 1)]
    levels = np.maximum.reduceat(_row_bounds(a, b), firsts)
    return np.where(fits, levels, np.inf)


def _row_bounds(ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> NDArray[np.float64]:
    size = ours[:, 4]
    with np.errstate(all="ignore"):
        apart = np.where(ours == theirs, 0, abs(ours - theirs)).T
        peak, norm = np.maximum(abs(ours[:, 0]), abs(ours[:, 1])), ours[:, 3]
        # A mask's fill value gives no scale.
        peak = np.where(ours[:, 1] < MASK_FILL, abs(ours[:, 0]), peak)
        terms = (
            np.maximum(apart[0], apart[1]) / peak,
            apart[3] / norm / SHARED_IN_NORM,
            apart[2] * np.sqrt(abs(size)) / norm / SHARED_IN_MEAN,
        )
        bounds = np.fmax.reduce([np.zeros(len(size)), *terms])
    # A NaN is the other analysis's business, and a parameter must be equal.
    bounds[(apart[4] > 0) | ((size < -1) & (bounds > 0))] = np.inf
    bounds[size == -1] = np.nan
    return bounds  # type: ignore[no-any-return]
