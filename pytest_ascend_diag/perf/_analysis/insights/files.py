"""The content of the five insight files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...._model.text import say
from ..._readers.kernels import Kernel, Step
from ..._readers.user_files import Annotations, TableInsight, TableInsights, Taxonomy
from ..movement import built_in_taxonomy
from ..sections import ComponentStats
from ..set_up import SetUp
from ..theory import Theory
from . import bubbles, deviation, jitter, moves, vectors
from .model import CONFIDENCES, Candidate, listed


@dataclass(frozen=True)
class InsightFile:
    stem: str
    category: str
    content: dict[str, Any]
    # Every listed candidate, the most confident first.
    entries: list[dict[str, Any]]


class Insights:
    """`files` has the five kinds, by category."""

    def __init__(
        self,
        step: Step,
        vector_runs: list[list[Kernel]],
        sections: list[ComponentStats],
        theory: Theory | None,
        set_up: SetUp,
    ) -> None:
        self._step, self._sections, self._theory, self._set_up = step, sections, theory, set_up
        self._vector_runs = vector_runs
        annotations = set_up.usable(Annotations)
        self._reviews = annotations.annotations if annotations else {}
        self._entries: list[dict[str, Any]] = []
        self.files = {
            category: self._file(stem, category, build)
            for stem, category, build in (
                ("module_bubble", "module_bubble", self._bubbles),
                ("operator_jitter", "operator_jitter", self._jitter),
                ("theoretical_deviation", "theoretical_deviation", self._deviation),
                ("vector_sequence_candidates", "vector_sequence", self._vectors),
                ("data_movement_ops", "tensor_movement", self._moves),
            )
        }

    def unused_annotations(self) -> list[str]:
        keys = {entry["key"] for file in self.files.values() for entry in file.entries}
        rows = {(s.type, series.name) for s in self._sections for series in (*s.parts, s.total)}
        targets = [(t.component_type, t.sub_item) for item in self.users for t in item.targets]
        unused = [key for key, review in self._reviews.items() if review and key not in keys]
        return unused + ["/".join(target) for target in targets if target not in rows]

    @property
    def users(self) -> list[TableInsight]:
        """The user's own entries for the main table."""
        own = self._set_up.usable(TableInsights)
        return own.items if own else []

    def _file(self, stem: str, category: str, build: Callable[[], dict[str, Any]]) -> InsightFile:
        self._entries = []
        content = {"schema_version": f"insight.{stem}.v1", "data_limits": []} | build()
        ranked = sorted(
            self._entries, key=lambda e: CONFIDENCES.index(e["agent_review"]["confidence"])
        )
        return InsightFile(stem, category, content, ranked)

    def _listed(self, candidates: Iterable[Candidate]) -> list[dict[str, Any]]:
        entries = listed(list(candidates), self._reviews)
        self._entries += entries
        return entries

    def _of_sections(
        self, find: Callable[[ComponentStats], Iterator[Candidate]]
    ) -> list[dict[str, Any]]:
        return self._listed(one for section in self._sections for one in find(section))

    def _bubbles(self) -> dict[str, Any]:
        return {
            "persistent_module_bubbles": self._of_sections(bubbles.persistent),
            "instance_bubble_outliers": self._of_sections(bubbles.outlying),
        }

    def _jitter(self) -> dict[str, Any]:
        return {
            "cluster_jitter_candidates": self._of_sections(jitter.of_clusters),
            "operator_jitter_candidates": self._of_sections(jitter.of_kernels),
            "data_limits": [
                say(
                    "This compares the layers of one step with each other, not one step with "
                    "another."
                )
            ],
        }

    def _deviation(self) -> dict[str, Any]:
        names = "sub_item_deviation_candidates", "operator_slot_deviation_candidates"
        theory = self._theory
        if theory is None:
            limit = say(
                "There are no theoretical times to compare with. Add `operator_analysis.csv` to "
                "the case, or set `chip` in case.yaml."
            )
            return {name: [] for name in names} | {
                "unsupported_summary": {},
                "data_limits": [limit],
            }
        return {
            names[0]: self._of_sections(lambda section: deviation.of_sub_items(section, theory)),
            names[1]: self._of_sections(lambda section: deviation.of_kernels(section, theory)),
            "unsupported_summary": deviation.unsupported(self._sections, theory),
            "data_limits": [
                say("Kernels with no theoretical time are left out of the measured time too.")
            ],
        }

    def _vectors(self) -> dict[str, Any]:
        step = self._step
        guessed = say("The profile marks no vector core, so vector kernels are told by name.")
        return {
            "patterns": self._listed(vectors.patterns(step, self._vector_runs, self._sections)),
            "data_limits": [] if vectors.labels_cores(step) else [guessed],
        }

    def _moves(self) -> dict[str, Any]:
        step, sections = self._step, self._sections
        taxonomy = self._set_up.usable(Taxonomy) or Taxonomy(
            families=built_in_taxonomy(kernel.name for kernel in step.kernels)
        )
        return {
            "agent_taxonomy": taxonomy.model_dump(),
            "families": [
                {"family": family.family, "movement_kind": family.movement_kind}
                | {"by_module": self._listed(moves.of_family(family, step, sections))}
                for family in taxonomy.families
            ],
        }
