"""Chooses one stable step of a capture, and filters its kernels."""

from __future__ import annotations

import bisect
import statistics
from collections.abc import Iterable
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import say
from .._readers.database import ProfileDatabase, is_database
from .._readers.kernel_csv import KernelCsv
from .._readers.kernels import NO_STREAM, Kernel, Step
from .._readers.source import Extent, KernelSource
from . import intervals

_FRAGMENT_SLACK_NS = 1
MOST_KERNELS = 300_000
# Enough for a median. Timing a step takes ten times as long as counting its rows.
MOST_TIMED = 9


def marked_steps(extents: Iterable[Extent]) -> list[Extent]:
    """In order. Rows outside every step count only if the program marked no step at all."""
    everything = list(extents)
    marked = [extent for extent in everything if extent.step is not None]
    return sorted(marked, key=lambda extent: extent.step or 0) or everything


def typical_steps(steps: list[Extent]) -> list[Extent]:
    """After the first, which warms up: the early ones that have the usual kernels."""
    later = steps[1:]
    # A capture that was stopped early ends in a part of a step.
    if later and later[-1].count < min(step.count for step in steps[:-1]) / 2:
        later.pop()
    candidates = later or steps[:1]
    usual = max(statistics.multimode(step.count for step in candidates))
    return [step for step in candidates if step.count == usual][:MOST_TIMED]


def source_of(files: list[Path]) -> KernelSource:
    return ProfileDatabase(files[0]) if is_database(files[0]) else KernelCsv(files)


def read_step(files: list[Path], step: int | None) -> Step | None:
    """Of a rank that is only compared. None if it has no such step."""
    source = source_of(files)
    extents = source.extents()
    if source.cut_at_line:
        raise cut_short(files[-1], source.cut_at_line)
    for extent in extents:
        if extent.step == step and extent.count <= MOST_KERNELS:
            rows = source.kernels(extent, range(extent.last_row + 1))
            return filtered(source.header, step, list(rows))
    return None


def cut_short(path: Path, line: int) -> InputError:
    problem = say("ends in the middle of a row.")
    return InputError(path, problem, say("Copy or export it again."), line)


def filtered(header: list[str], step: int | None, rows: list[Kernel]) -> Step:
    ai_cpu = [kernel for kernel in rows if kernel.core in ("AI_CPU", "AICPU")]
    fragments = _covered_fragments(rows)
    dropped = {*ai_cpu, *fragments}
    kept = [kernel for kernel in rows if kernel not in dropped]
    for index, kernel in enumerate(kept):
        kernel.index = index
    return Step(step, kept, ai_cpu, fragments, header)


def is_summary(kernel: Kernel) -> bool:
    if kernel.stream != NO_STREAM or kernel.has_task:
        return False
    collective = kernel.name.lower().startswith("hcom") or "hccl" in kernel.name.lower()
    return collective and kernel.is_communication and not kernel.is_fragment


def _covered_fragments(rows: list[Kernel]) -> list[Kernel]:
    if not any(kernel.is_fragment for kernel in rows):
        return []
    summaries: dict[str, list[tuple[int, int]]] = {}
    for kernel in filter(is_summary, rows):
        window = kernel.start - _FRAGMENT_SLACK_NS, kernel.end + _FRAGMENT_SLACK_NS
        summaries.setdefault(kernel.name, []).append(window)
    windows = {name: intervals.union(found) for name, found in summaries.items()}

    def is_covered(fragment: Kernel) -> bool:
        own = windows.get(fragment.name, [])
        latest = bisect.bisect_right(own, fragment.start, key=lambda window: window[0])
        return latest > 0 and fragment.start <= own[latest - 1][1]

    return [kernel for kernel in rows if kernel.is_fragment and is_covered(kernel)]
