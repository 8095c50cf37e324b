"""structure_draft.json: which kernels each component holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from .._analysis.structure.model import Component
from .._analysis.structure.resolution import Resolution
from .._readers.kernels import Kernel, Step, streams_of
from .._readers.user_files import SampleAck, StructureSpec

_AMBIGUOUS = ("op_membership_conflict", "auxiliary_stream_ambiguous")


def indices(kernels: Iterable[Kernel]) -> list[int]:
    return sorted([kernel.index for kernel in kernels])


def structure_draft(
    step: Step, structure: Resolution, spec: StructureSpec, ack: SampleAck
) -> dict[str, Any]:
    owners: list[str | None] = [None] * len(step.kernels)
    for component in structure.components:
        name = component.id
        for kernel in component.kernels:
            owners[kernel.index] = name
    unmatched = [kernel for kernel, owner in zip(step.kernels, owners, strict=True) if not owner]
    warnings = [
        {"code": w.code, "message": str(w.message), **w.details} for w in structure.warnings
    ]
    found = Counter(phase for phase, _ in {(c.phase, c.layer) for c in structure.components})
    return {
        "schema_version": "structure_draft.stream.v1",
        "mode": "stream_sample_driven",
        "confirmed": structure.confirmed,
        "structure_spec": spec.model_dump(exclude_none=True),
        "samples_used": [
            {"component": name, **entry.model_dump(include={"primary_stream_id", "stream_samples"})}
            for name, entry in ack.components.items()
        ],
        "components": list(map(_component, structure.components)),
        "op_to_component": {index: owner for index, owner in enumerate(owners) if owner},
        "unmatched_op_indices": indices(unmatched),
        "unmatched_stream_segments": [
            {"stream_id": stream, "op_indices": indices(kernels)}
            for stream, kernels in streams_of(unmatched).items()
        ],
        "stretches": [
            {"kind": s.kind, "op_indices": indices(s.kernels)} for s in structure.stretches
        ],
        "warnings": warnings,
        "validation": {
            "declared_layer_count": sum(phase.layers for phase in spec.phases),
            "detected_layer_count": sum(found[phase.name] for phase in spec.phases),
            "per_phase_layer_match": {p.name: [p.layers, found[p.name]] for p in spec.phases},
            "missing_samples": sorted(
                {*spec.component_types} - {c.type for c in structure.components}
            ),
            "ambiguous_matches": [warning for warning in warnings if warning["code"] in _AMBIGUOUS],
        },
    }


def _component(component: Component) -> dict[str, Any]:
    return {
        "component_id": component.id,
        "type": component.type,
        "phase": component.phase,
        "layer_idx": component.global_layer,
        "occurrence_idx": component.occurrence,
        "primary_stream_id": component.primary_stream,
        "op_indices": indices(component.kernels),
        "stream_segments": [
            {
                "stream_id": stream,
                "role": "primary" if stream == component.primary_stream else "auxiliary",
                "op_indices": indices(kernels),
            }
            for stream, kernels in streams_of(component.kernels).items()
        ],
        "scores": component.scores,
    } | ({"displaced_op_indices": indices(component.untimed)} if component.displaced else {})
