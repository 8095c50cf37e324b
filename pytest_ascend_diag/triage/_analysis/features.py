"""For a symptom with no error: the optional features that are on, in the order to try them."""

from __future__ import annotations

from dataclasses import dataclass

from ..._files.patterns import search
from ..._model.results import Source
from .._knowledge.base import Knowledge
from .._knowledge.schema import Feature, Words
from .observations import Observations


@dataclass(frozen=True)
class ActiveFeature:
    feature: Feature
    # How to switch it off in this job's framework.
    switch: Words
    # The line that shows it switched on, if a line does.
    sources: list[Source]


def active_features(observed: Observations, knowledge: Knowledge) -> list[ActiveFeature]:
    """Those that the symptom speaks of come first."""
    found = []
    for feature in knowledge.features.values():
        switches = feature.switches
        own = (switches[name] for name in (*observed.facts.frameworks, "any") if name in switches)
        if (proof := observed.prove(feature.shown_by)) and (switch := next(own, None)):
            found.append(ActiveFeature(feature, switch, [n.source for n in proof.lines[:1]]))

    def is_mentioned(active: ActiveFeature) -> bool:
        pattern = active.feature.symptom
        return bool(pattern) and search(f"(?i){pattern}", observed.symptom) is not None

    return sorted(found, key=is_mentioned, reverse=True)
