"""Which windows of an auxiliary sample go with which primary ones."""

from __future__ import annotations

from ..._readers.kernels import Kernel
from .. import intervals
from .samples import Pattern
from .windows import SAME_SHAPES, Slider, Window, pair_in_order


def pair_auxiliary(
    slider: Slider, sample: Pattern, primary: Pattern, primaries: list[Window], taken: set[Kernel]
) -> tuple[dict[Window, Window], bool]:
    """The partner of each primary that has one, and whether another pairing is as good."""
    free = [window for window in slider.windows(sample) if taken.isdisjoint(window.kernels)]
    ours = [window for window in primaries if window.stream == primary.stream]
    theirs = [w for w in free if w.stream == sample.stream and w.shapes >= SAME_SHAPES]
    pairs, tied = pair_in_order([w.twice_centre for w in ours], [w.twice_centre for w in theirs])
    partners = {ours[a]: theirs[b] for a, b in pairs}
    # Elsewhere the stream has another id, and is known by running beside the primary.
    used = set(partners.values())
    for window in primaries:
        if window not in partners:
            beside = [w for w in free if w not in used and _runs_beside(w, window)]
            if beside:
                partners[window] = max(beside, key=lambda w: w.score)
                used.add(partners[window])
    # A displaced stream runs beside nothing, and is known by having one window for each.
    mains = {window.stream for window in primaries}
    for main in sorted(mains - {primary.stream}):
        alone = [w for w in primaries if w.stream == main and w not in partners]
        left = [w for w in free if w not in used and w.shapes >= SAME_SHAPES]
        sides = ([w for w in left if w.stream == s] for s in slider.streams if s not in mains)
        if alone and (fitting := [side for side in sides if len(side) == len(alone)]):
            nearest = min(fitting, key=lambda s: abs(s[0].twice_centre - alone[0].twice_centre))
            partners |= dict(zip(alone, nearest, strict=True))
            used.update(nearest)
    return partners, tied


def is_displaced(auxiliary: list[Kernel], primary: list[Kernel]) -> bool:
    apart = not intervals.shared([intervals.envelope(auxiliary)], [intervals.envelope(primary)])
    return apart and intervals.span(auxiliary + primary) > 2 * intervals.span(primary)


def _runs_beside(auxiliary: Window, primary: Window) -> bool:
    first, last = primary.kernels[0], primary.kernels[-1]
    overlaps = auxiliary.kernels[0].start < last.end and first.start < auxiliary.kernels[-1].end
    return overlaps and auxiliary.stream != primary.stream
