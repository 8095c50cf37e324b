"""A structure, written out as the spec and samples that would describe it."""

from __future__ import annotations

import dataclasses
import json
import statistics
from typing import Any

from pydantic import BaseModel

from ..._readers.kernels import Step, streams_of
from ..._readers.user_files import ComponentAck, Discovered, SampleAck, StreamSample, StructureSpec
from .model import Component
from .samples import samples_digest
from .schedule import slots_of

PROPOSED = "proposed"


def proposed_spec(components: list[Component]) -> StructureSpec:
    phases: dict[str, dict[int, list[str]]] = {}
    for component in components:
        phases.setdefault(component.phase, {}).setdefault(component.layer, []).append(
            component.type
        )
    content = {
        "phases": [
            {"name": name, "layers": len(layers), "layer_compositions": _compositions(layers)}
            for name, layers in phases.items()
        ],
        "expected_components": list(dict.fromkeys(component.type for component in components)),
        "expected_layer_count": sum(map(len, phases.values())),
    }
    return StructureSpec.model_validate(content)


def _compositions(layers: dict[int, list[str]]) -> list[dict[str, Any]]:
    alike: dict[tuple[str, ...], list[int]] = {}
    for layer, types in layers.items():
        alike.setdefault(tuple(types), []).append(layer)
    return [
        {"components": types, "layer_range": (found[0], found[-1])}
        if found[-1] - found[0] + 1 == len(found)
        else {"components": types, "layer_indices": found}
        for types, found in alike.items()
    ]


def in_users_words(discovered: list[Component], spec: StructureSpec) -> list[Component] | None:
    """The discovered components under the names in `spec`, if it describes just these."""
    slots = slots_of(spec)
    pairs = list(zip(slots, discovered, strict=False))
    meanings = {(slot.type, component.type) for slot, component in pairs}
    if len(slots) != len(discovered) or len(meanings) != len(spec.component_types):
        return None
    return [dataclasses.replace(component, **slot._asdict()) for slot, component in pairs]


def proposed_ack(step: Step, components: list[Component], discovered: list[Component]) -> SampleAck:
    known_as = {tuple(component.kernels): component.type for component in discovered}
    entries = {}
    for name in dict.fromkeys(component.type for component in components):
        own = [component for component in components if component.type == name]
        chosen = _typical(own)
        samples = [
            StreamSample(
                stream_id=stream,
                role="primary" if stream == chosen.primary_stream else "auxiliary",
                op_indices=sorted(kernel.index for kernel in kernels),
                head_op=kernels[0].name,
                tail_op=kernels[-1].name,
            )
            for stream, kernels in streams_of(chosen.kernels).items()
        ]
        entries[name] = entry = ComponentAck(
            source="discovered",
            primary_stream_id=chosen.primary_stream,
            agent_note=f"layer {chosen.layer} of {chosen.phase}",
            stream_samples=samples,
        )
        kinds = {known_as.get(tuple(component.kernels)) for component in own}
        if len(kinds) == 1 and (kind := kinds.pop()):
            entry.discovered = Discovered(type=kind, digest=samples_digest(samples))
    return SampleAck(
        schema_version="stream_sample_ack.v1", proposed_for=step.digest, components=entries
    )


def _typical(instances: list[Component]) -> Component:
    makeups = [tuple(sorted([kernel.name for kernel in one.kernels])) for one in instances]
    return instances[makeups.index(statistics.mode(makeups))]


def as_json(model: BaseModel) -> str:
    content = model.model_dump(exclude_none=True, exclude_defaults=True)
    versioned = model.model_dump(include={"schema_version"}) | content
    return json.dumps(versioned, indent=1, ensure_ascii=False) + "\n"
