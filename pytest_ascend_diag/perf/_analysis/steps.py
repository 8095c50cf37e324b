"""Chooses one stable step of a capture, and filters its kernels."""

from __future__ import annotations

import bisect
import statistics
from collections.abc import Callable, Iterable

from .._readers.kernels import NO_STREAM, Kernel, Step
from .._readers.source import Extent
from . import intervals

_FRAGMENT = "AivKernel"
_FRAGMENT_SLACK_NS = 1
UNSTEADY_SHARE = 0.3
# Enough for a median. Timing a step takes ten times as long as counting its rows.
MOST_TIMED = 9


def marked_steps(extents: Iterable[Extent]) -> list[Extent]:
    """In order. Rows outside every step count only if the program marked no step at all."""
    everything = list(extents)
    marked = [extent for extent in everything if extent.step is not None]
    return sorted(marked, key=lambda extent: extent.step or 0) or everything


def stable_step(steps: list[Extent], summed: Callable[[list[Extent]], list[int]]) -> Extent:
    """After the first, which warms up: of those with the usual kernels, the middle one in time."""
    later = steps[1:]
    # A capture that was stopped early ends in a part of a step.
    if later and later[-1].count < min(step.count for step in steps[:-1]) / 2:
        later.pop()
    candidates = later or steps[:1]
    usual = max(statistics.multimode(step.count for step in candidates))
    alike = [step for step in candidates if step.count == usual][:MOST_TIMED]
    if len(alike) == 1:
        return alike[0]
    times = summed(alike)
    return alike[times.index(statistics.median_low(times))]


def filtered(header: list[str], step: int | None, rows: list[Kernel]) -> Step:
    ai_cpu = [kernel for kernel in rows if kernel.core in ("AI_CPU", "AICPU")]
    fragments = _covered_fragments(rows)
    dropped = {*ai_cpu, *fragments}
    kept = [kernel for kernel in rows if kernel not in dropped]
    for index, kernel in enumerate(kept):
        kernel.index = index
    return Step(step, kept, ai_cpu, fragments, header)


def is_fragment(kernel: Kernel) -> bool:
    return kernel.original_name == _FRAGMENT and kernel.is_communication


def is_summary(kernel: Kernel) -> bool:
    collective = kernel.name.lower().startswith("hcom") or "hccl" in kernel.name.lower()
    unplaced = kernel.stream == NO_STREAM and not kernel.has_task
    return collective and unplaced and kernel.is_communication and not is_fragment(kernel)


def _covered_fragments(rows: list[Kernel]) -> list[Kernel]:
    summaries: dict[str, list[tuple[int, int]]] = {}
    for kernel in filter(is_summary, rows):
        window = kernel.start - _FRAGMENT_SLACK_NS, kernel.end + _FRAGMENT_SLACK_NS
        summaries.setdefault(kernel.name, []).append(window)
    windows = {name: intervals.union(found) for name, found in summaries.items()}

    def is_covered(fragment: Kernel) -> bool:
        own = windows.get(fragment.name, [])
        latest = bisect.bisect_right(own, fragment.start, key=lambda window: window[0])
        return latest > 0 and fragment.start <= own[latest - 1][1]

    return [kernel for kernel in rows if is_fragment(kernel) and is_covered(kernel)]
