"""What the report shows beyond metrics.json. Times are in nanoseconds."""

from __future__ import annotations

import dataclasses
import statistics
from typing import Any

from .._analysis import intervals, overview
from .._analysis.clusters import default_cluster
from .._analysis.pipes import PipeUse
from .._analysis.ranks import RankComparison
from .._analysis.sections import ComponentStats, KernelSlot
from .._analysis.theory import Theory
from .._investigation import Diagnosis
from .staging import LARGE_STEP_KERNELS

# Beyond this a page gets slow to open. The splits hold every layer.
_MOST_KERNELS_SHOWN, _MOST_OF_A_LARGE_STEP = 6000, 600
_MOST_OPERATORS = 30


def page(found: Diagnosis) -> dict[str, Any]:
    is_large = len(found.step.kernels) > LARGE_STEP_KERNELS
    room = _MOST_OF_A_LARGE_STEP if is_large else _MOST_KERNELS_SHOWN
    shown = _instances_shown(found.sections, room)
    types = {section.type for section in found.sections}
    return {
        "whole": _share(found.time),
        "shares": [_share(s) | {"is_component": s.name in types} for s in found.shares if s.time],
        "operators": _operators(found._operators, found.pipes),
        "unmatched": _operators(overview.by_operator(found.unmatched.kernels), {}),
        "both_passes": _both_passes(found),
        "one_off": {section.type: _one_off(section) for section in found.sections},
        "slots": {s.type: [_slot(slot, found.theory) for slot in s.slots] for s in found.sections},
        "timelines": {
            section.type: [
                _timeline(section, i, found.theory) if (section.type, i) in shown else None
                for i in range(len(section.instances))
            ]
            for section in found.sections
        },
    }


def ranks(comparison: RankComparison) -> list[dict[str, Any]]:
    slow, waits = set(comparison.slow), comparison.waits
    return [
        {"rank": one.rank, "stage": one.stage, "is_slow": one.rank in slow}
        | {"computing": one.computing, "communicating": one.communicating, "idle": one.idle}
        | {"wait": vars(waits[one.rank]) if one.rank in waits else None}
        for one in comparison.times
    ]


def _share(share: overview.TimeShare) -> dict[str, Any]:
    return dataclasses.asdict(share) | {"time": share.time}


def _operators(operators: dict[str, overview.Calls], pipes: dict[str, PipeUse]) -> dict[str, Any]:
    rows = [
        {"name": name, "cluster": default_cluster(name), "count": len(kernels)}
        | {"sum": time, "pipes": vars(pipes[name]) if name in pipes else None}
        for name, (kernels, time) in list(operators.items())[:_MOST_OPERATORS]
    ]
    return {
        "rows": rows,
        "sum": sum(calls.time for calls in operators.values()),
        "count": sum(len(calls.kernels) for calls in operators.values()),
        "more": len(operators) - len(rows),
    }


def _both_passes(found: Diagnosis) -> dict[str, Any] | None:
    """Each layer's median time over the micro-batches, forward beside backward."""
    if all(part.layer is None for part in found.structure.parts):
        return None
    times: dict[tuple[str, int], list[int]] = {}
    for kind, layer, total in found._layers():
        times.setdefault((kind, layer), []).append(total)
    kinds = sorted(dict.fromkeys(kind for kind, _ in times), key=lambda k: k.rpartition("/")[2])
    rows = [
        {"layer": layer, "times": [statistics.median(times.get((k, layer), [0])) for k in kinds]}
        for layer in sorted({layer for _, layer in times})
    ]
    return {"kinds": kinds, "rows": rows}


def _one_off(section: ComponentStats) -> float:
    """The most that a first layer takes beyond the median, where that is worth a word."""
    total = section.total
    excess = max((total.values[i] - total.median for i in section.one_off), default=0)
    return excess if excess > total.median / 5 else 0


def _slot(slot: KernelSlot, theory: Theory | None) -> dict[str, Any]:
    longest = max(slot.durations)
    slowest = list(slot.kernels)[slot.durations.index(longest)]
    times = map(theory.of_kernel, slot.kernels.values()) if theory else ()
    known = [time for time in times if time is not None]
    return {
        "cluster": slot.cluster,
        "name": slot.name,
        "occurrence": slot.occurrence,
        "count": len(slot.kernels),
        "median": slot.median,
        "max": longest,
        "slowest": slowest,
        "is_outlier": slowest in slot.outliers,
        "theory": statistics.median(known) if known else None,
        "shapes": statistics.mode([kernel.input_shapes for kernel in slot.kernels.values()]),
    }


def _instances_shown(sections: list[ComponentStats], room: int) -> set[tuple[str, int]]:
    """The slowest of each type first, then the outliers, then the others by layer."""

    longest = {section: max(section.total.values) for section in sections}

    def priority(section: ComponentStats, i: int) -> tuple[bool, bool, int]:
        return section.total.values[i] != longest[section], i not in section.total.outliers, i

    everything = [(section, i) for section in sections for i in range(len(section.instances))]
    shown = set()
    for section, i in sorted(everything, key=lambda instance: priority(*instance)):
        room -= len(section.instances[i].timed)
        if room >= 0:
            shown.add((section.type, i))
    return shown


def _timeline(
    section: ComponentStats, instance: int, theory: Theory | None
) -> list[dict[str, Any]]:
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
