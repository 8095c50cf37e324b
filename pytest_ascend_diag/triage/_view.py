"""What the report, the trace and result.json show of a case."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._case import OpenCase
from .._model.results import CheckRecord
from ._investigation import Investigation
from ._wording.advice import cause_of, fixes_of
from ._wording.questions import questions_of
from ._wording.report import content_of
from ._wording.trace import round_of


def view(case: OpenCase, checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    """Empty unless the last check could conclude."""
    conclusion = checks.get("review::conclusion")
    if not conclusion or conclusion.result.status == "skipped":
        return {}
    found = case.load(Investigation)
    return {"verdict": verdict_of(found), "content": content_of(found), "round": round_of(found)}


def verdict_of(found: Investigation) -> dict[str, Any]:
    hit, culprit, facts = found.hit, found.observed.culprit, found.observed.facts
    return {
        "status": found.status,
        "category": found.route.category,
        "hit": hit
        and {
            "id": hit.entry.id,
            "root_cause": str(cause_of(hit)),
            "fix": " ".join(map(str, fixes_of(hit))),
            "severity": hit.entry.severity,
            "confidence": hit.confidence,
        },
        "candidates": [{"id": c.entry.id, "status": c.status} for c in found.candidates],
        "first_rank": None if found.route.shows_no_trouble else culprit.rank,
        "livelock": found.observed.livelock is not None,
        "questions": [str(question) for question in questions_of(found)],
        "also": found.route.also,
        "framework": facts.framework,
        "platform": facts.platform,
        "versions": facts.versions,
        "emergency": found.is_emergency,
        "escalated": found.history.is_escalated,
        "session": found.history.session,
    }
