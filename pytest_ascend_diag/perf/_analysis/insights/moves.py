"""Kernels that only move data, by family and by the cluster they are in."""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from typing import Any

from ...._model.text import say
from ..._readers.kernels import Kernel, Step
from ..._readers.user_files import Family
from ..._wording.units import format_share, format_time, us
from ..overview import summed
from ..sections import ComponentStats
from .model import TOP, Candidate, at_most_medium, by_share

_DIRECTIONS = {"layout": "layout_propagation", "shape": "remove_intermediate"}
_ADVICE = {
    "layout_propagation": say("Keep one layout and data type from kernel to kernel."),
    "remove_intermediate": say("Let the neighbouring kernel read or write the parts directly."),
    "needs_code_check": say("Check in the model's code whether the move is needed."),
}


def of_family(family: Family, step: Step, sections: list[ComponentStats]) -> Iterator[Candidate]:
    places: dict[tuple[ComponentStats | None, str], list[Kernel]] = {}
    names = set(family.ops)
    for section in sections:
        for kernel, cluster in section.cluster_of.items():
            if kernel.name in names:
                places.setdefault((section, cluster or "TOTAL"), []).append(kernel)
    held = {kernel for kernels in places.values() for kernel in kernels}
    if moves := [k for k in step.by_time if k.name in names and k not in held]:
        places[None, "TOTAL"] = moves
    for (owner, cluster), kernels in places.items():
        yield _candidate(family, owner, cluster, kernels, step)


def _candidate(
    family: Family, section: ComponentStats | None, cluster: str, kernels: list[Kernel], step: Step
) -> Candidate:
    time = summed(kernels)
    whole = sum(section.total.values) if section else step.summed
    module = section.type if section else "step"
    direction = _DIRECTIONS.get(family.movement_kind, "needs_code_check")
    confidence = by_share(time, whole, high=0.1, medium=0.02)
    if direction == "needs_code_check":
        confidence = at_most_medium(confidence)
    longest = sorted(kernels, key=lambda kernel: -kernel.duration)[:TOP]
    return Candidate(
        key=f"move:{family.family}:{module}:{cluster}",
        size=time,
        confidence=confidence,
        summary=say(
            "Moving data with `{names}` takes {share} of `{whole}`.",
            names=list(dict.fromkeys(kernel.name for kernel in kernels)),
            share=format_share(time, whole),
            whole=module,
        ),
        reason=say(
            "{count} kernels take {time} in the step. {advice}",
            count=len(kernels),
            time=format_time(time),
            advice=_ADVICE[direction],
        ),
        target=(module, cluster) if section else None,
        facts={"component_type": module, "cluster": cluster, "count": len(kernels)}
        | {"total_us": us(time), "top_locations": [_location(k, step) for k in longest]},
        advice={"elimination_direction": direction},
    )


def _location(kernel: Kernel, step: Step) -> dict[str, Any]:
    found = {"op_idx": kernel.index, "op_name": kernel.name, "duration_us": us(kernel.duration)}
    for suffix, order in (("_on_stream", step.by_stream[kernel.stream]), ("", step.by_time)):
        at = order.index(kernel, bisect.bisect_left(order, kernel.start, key=lambda k: k.start))
        found[f"previous_op{suffix}"] = order[at - 1].name if at else None
        found[f"next_op{suffix}"] = order[at + 1].name if at + 1 < len(order) else None
    return found | {"stream_id": kernel.stream, "input_shapes": kernel.input_shapes}
