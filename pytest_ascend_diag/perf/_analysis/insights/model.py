"""A candidate insight, and how the user's review and the top five apply to it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ...._model.text import Text, say
from ..._readers.user_files import Confidence, Review

TOP = 5
CONFIDENCES = ("high", "medium", "low")


@dataclass(frozen=True)
class Candidate:
    # What annotations.json calls it.
    key: str
    # In nanoseconds; the largest come first.
    size: float
    confidence: Confidence
    summary: Text
    reason: Text
    # The row of the main table: a component type, and a cluster, bubble or TOTAL.
    target: tuple[str, str] | None
    facts: dict[str, Any]
    # Why that row, if the candidate spans several.
    mapping_note: Text | None = None
    advice: dict[str, Any] = field(default_factory=dict)

    def entry(self, review: Review | None) -> dict[str, Any]:
        own = {
            "summary": self.summary,
            "confidence": self.confidence,
            "reason": self.reason,
            "needs_followup": self.confidence != "low",
            **self.advice,
        }
        users = review.model_dump(exclude_none=True) if review else {}
        if "semantic_summary" in users:
            users.setdefault("summary", users["semantic_summary"])
        if "confidence" in users:
            users.setdefault("reason", say("Your annotation sets the confidence."))
        target = self.target and {
            "component_type": self.target[0],
            "sub_item": self.target[1],
            "mapping_type": "agent_primary" if self.mapping_note else "direct",
            "mapping_note": self.mapping_note,
        }
        reviewed = own | users | {"source": "annotation" if users else "rule"}
        return {"key": self.key, **self.facts, "target": target, "agent_review": reviewed}


def listed(candidates: list[Candidate], reviews: dict[str, Review | None]) -> list[dict[str, Any]]:
    """The five largest, and any other that the user annotated."""
    ranked = enumerate(sorted(candidates, key=lambda candidate: -candidate.size))
    return [c.entry(reviews.get(c.key)) for rank, c in ranked if rank < TOP or c.key in reviews]


def by_share(part: float, whole: float, high: float, medium: float) -> Confidence:
    return "high" if part >= high * whole > 0 else "medium" if part >= medium * whole > 0 else "low"


def at_most_medium(confidence: Confidence) -> Confidence:
    return "medium" if confidence == "high" else confidence
