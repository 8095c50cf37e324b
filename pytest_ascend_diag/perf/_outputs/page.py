"""What the report shows beyond metrics.json. Times are in nanoseconds."""

from __future__ import annotations

import dataclasses
import statistics
from typing import Any

from .._analysis import intervals, overview
from .._analysis.sections import KernelSlot, Section
from .._analysis.theory import Theory
from .._investigation import Breakdown
from .._readers.kernels import Kernel

# Beyond this a page gets slow to open. The splits hold every layer.
_MOST_KERNELS_SHOWN = 6000
_MOST_OPERATORS = 30


def page(found: Breakdown) -> dict[str, Any]:
    step, parts = found.step, found.parts
    shown = _instances_shown(found.sections)
    return {
        "parts": [dataclasses.asdict(part) | {"time": part.time} for part in parts if part.time],
        "operators": _operators(step.kernels),
        "unmatched": _operators(found.unmatched.kernels),
        "slots": {s.type: [_slot(slot, found.theory) for slot in s.slots] for s in found.sections},
        "timelines": {
            section.type: [
                _timeline(section, i, found.theory) if (section.type, i) in shown else None
                for i in range(len(section.instances))
            ]
            for section in found.sections
        },
    }


def _operators(kernels: list[Kernel]) -> dict[str, Any]:
    durations = list(overview.by_operator(kernels).items())
    rows = [
        {"name": name, "count": len(found), "sum": sum(found), "median": statistics.median(found)}
        | {"max": max(found)}
        for name, found in durations[:_MOST_OPERATORS]
    ]
    total = sum(kernel.duration for kernel in kernels)
    return {"rows": rows, "sum": total, "count": len(kernels), "more": len(durations) - len(rows)}


def _slot(slot: KernelSlot, theory: Theory | None) -> dict[str, Any]:
    slowest = max(slot.kernels, key=lambda instance: slot.kernels[instance].duration)
    known = [t for k in slot.kernels.values() if theory and (t := theory.of_kernel(k)) is not None]
    return {
        "cluster": slot.cluster,
        "name": slot.name,
        "occurrence": slot.occurrence,
        "count": len(slot.kernels),
        "median": slot.median,
        "max": slot.kernels[slowest].duration,
        "slowest": slowest,
        "is_outlier": slowest in slot.outliers,
        "theory": statistics.median(known) if known else None,
        "shapes": statistics.mode(kernel.input_shapes for kernel in slot.kernels.values()),
    }


def _instances_shown(sections: list[Section]) -> set[tuple[str, int]]:
    """The slowest of each type first, then the outliers, then the others by layer."""

    def priority(section: Section, i: int) -> tuple[bool, bool, int]:
        slowest = section.total.values[i] == max(section.total.values)
        return not slowest, i not in section.total.outliers, i

    everything = [(section, i) for section in sections for i in range(len(section.instances))]
    shown, room = set(), _MOST_KERNELS_SHOWN
    for section, i in sorted(everything, key=lambda instance: priority(*instance)):
        room -= len(section.instances[i].timed)
        if room >= 0:
            shown.add((section.type, i))
    return shown


def _timeline(section: Section, instance: int, theory: Theory | None) -> list[dict[str, Any]]:
    kernels = section.instances[instance].timed
    origin = reached = intervals.envelope(kernels)[0]
    rows = []
    for kernel in kernels:
        rows.append(
            {
                "index": kernel.index,
                "row": kernel.org_index + 2,
                "name": kernel.name,
                "cluster": section.cluster_of[kernel],
                "stream": kernel.stream,
                "start": kernel.start - origin,
                "duration": kernel.duration,
                "idle_before": max(0, kernel.start - reached),
                "theory": theory and theory.of_kernel(kernel),
                "shapes": kernel.input_shapes,
            }
        )
        reached = max(reached, kernel.end)
    return rows
