"""The components that a structure spec declares, in order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...._model.text import say
from ..._readers.user_files import Phase, StructureSpec
from .model import StructureWarning


class Slot(NamedTuple):
    type: str
    phase: str
    layer: int
    global_layer: int
    occurrence: int


def slots_of(spec: StructureSpec) -> list[Slot]:
    slots, first = [], 0
    for phase in spec.phases:
        names = {layer: c.components for c in phase.layer_compositions for layer in c.layers}
        for layer in range(phase.layers):
            for place, name in enumerate(names.get(layer, [])):
                occurrence = names[layer][:place].count(name)
                slots.append(Slot(name, phase.name, layer, first + layer, occurrence))
        first += phase.layers
    return slots


def claimed_twice(phase: Phase) -> list[int]:
    claims = Counter(layer for c in phase.layer_compositions for layer in set(c.layers))
    return sorted(layer for layer, count in claims.items() if count > 1)


def schedule_warnings(spec: StructureSpec) -> Iterator[StructureWarning]:
    for phase in spec.phases:
        claimed = {layer for c in phase.layer_compositions if c.components for layer in c.layers}
        details = {"phase": phase.name}
        if missing := sorted(set(range(phase.layers)) - claimed):
            text = say(
                "In `{phase}`, no entry of `layer_compositions` has the layers {layers}.",
                phase=phase.name,
                layers=missing[:20],
            )
            yield StructureWarning("composition_schedule_missing", text, details)
        if any(not composition.layers for composition in phase.layer_compositions):
            text = say(
                "In `{phase}`, an entry of `layer_compositions` names no layer.", phase=phase.name
            )
            yield StructureWarning("composition_schedule_missing", text, details)
        if beyond := sorted(layer for layer in claimed if layer >= phase.layers):
            text = say(
                "`{phase}` has {count} layers, counted from 0, but `layer_compositions` names "
                "layer {layer}.",
                phase=phase.name,
                count=phase.layers,
                layer=beyond[0],
            )
            yield StructureWarning("composition_mismatch", text, details)
    declared = sum(phase.layers for phase in spec.phases)
    if spec.expected_layer_count not in (None, declared):
        text = say(
            "`expected_layer_count` is {expected}, but the phases have {declared} layers.",
            expected=spec.expected_layer_count,
            declared=declared,
        )
        yield StructureWarning("composition_mismatch", text)
