"""Theoretical times of clusters and components, along their critical stream."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._readers.kernels import Kernel, streams_of
from .._readers.side_tables import THEORY
from .._readers.user_files import Decision
from . import intervals
from .sections import ComponentStats, Series
from .structure.model import Component

_CLOSE_RUNNER_UP = 0.8


@dataclass(frozen=True)
class InstanceTheory:
    instance: Component
    stream: str
    # Busy time by stream.
    candidates: dict[str, int]
    # Both of the kernels on `stream` that have a theory; None if none has.
    theoretical: float | None
    measured: int
    without_theory: int
    note: str | None
    needs_review: bool

    @property
    def lacks_note(self) -> bool:
        return len(self.candidates) > 1 and not self.note


class Theory:
    def __init__(
        self,
        source: str,
        is_estimate: bool,
        columns: dict[int, dict[str, Any]],
        decisions: list[Decision],
    ) -> None:
        self.source, self.is_estimate, self.columns = source, is_estimate, columns
        self._decisions = decisions
        self.applied: list[Decision] = []
        self._known: dict[Series, list[InstanceTheory]] = {}

    def of_kernel(self, kernel: Kernel) -> float | None:
        columns = self.columns.get(kernel.index, {})
        return columns[THEORY] * 1000 if columns.get("theory_supported") else None

    def of_series(self, section: ComponentStats, series: Series) -> list[InstanceTheory]:
        if series not in self._known:
            self._known[series] = [
                self._of_instance(instance, series.name, kernels)
                for instance, kernels in zip(section.instances, series.kernels, strict=True)
                if kernels
            ]
        return self._known[series]

    def _of_instance(self, instance: Component, item: str, kernels: list[Kernel]) -> InstanceTheory:
        streams = streams_of(kernels)
        busy = {stream: intervals.busy(found) for stream, found in streams.items()}
        ranked = sorted(busy, key=lambda stream: -busy[stream])
        decision = self._decision(instance, item)
        chosen = decision.selected_stream if decision and decision.selected_stream in busy else None
        if decision and (chosen or not decision.selected_stream) and decision not in self.applied:
            self.applied.append(decision)
        close = len(ranked) > 1 and busy[ranked[1]] >= _CLOSE_RUNNER_UP * busy[ranked[0]]
        stream = chosen or ranked[0]
        known = {k: time for k in streams[stream] if (time := self.of_kernel(k)) is not None}
        return InstanceTheory(
            instance=instance,
            stream=stream,
            candidates=busy,
            theoretical=sum(known.values()) if known else None,
            measured=sum(kernel.duration for kernel in known),
            without_theory=len(streams[stream]) - len(known),
            note=(decision.semantic_note or _meanings(decision)) if decision else None,
            needs_review=close and not chosen,
        )

    def _decision(self, instance: Component, item: str) -> Decision | None:
        by_place = {
            (decision.phase, decision.layer_idx): decision
            for decision in self._decisions
            if (decision.component_type, decision.sub_item) == (instance.type, item)
        }
        return by_place.get((instance.phase, instance.global_layer)) or by_place.get((None, None))


def _meanings(decision: Decision) -> str:
    return "; ".join(f"{stream}: {text}" for stream, text in decision.stream_semantics.items())
