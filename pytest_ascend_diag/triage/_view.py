"""What the report, the trace and result.json show of a case."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._case import OpenCase
from .._model.results import CheckRecord
from ._investigation import Investigation
from ._wording.advice import cause_of, fixes_of
from ._wording.failure import summary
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
    hit, reading, hang, facts = found.hit, found.reading, found.hang, found.observed.facts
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
            "strength": hit.strength,
        },
        "candidates": [{"id": c.entry.id, "status": c.status} for c in found.candidates],
        "first_rank": found.first_rank,
        "livelock": found.observed.livelock is not None,
        "questions": [str(question.text) for question in questions_of(found)],
        "reading": reading
        and {
            "owner": reading.owner,
            "summary": str(summary(reading)),
            "operator": reading.operator,
            "search_terms": reading.search_terms,
        },
        "related_fixes": [
            {"repo": fix.repo, "commit": fix.commit, "title": fix.title, "release": fix.release}
            for fix in found.related_fixes
        ],
        "hang": hang
        and {
            "group": hang.group,
            "sequence": hang.sequence,
            "collective": hang.call.operation,
            "missing_ranks": hang.missing_ranks,
            "kind": hang.kind,
            "differing_ranks": sorted(rank for ranks in hang.variants[1:] for rank in ranks),
            "ranks_without_dump": hang.ranks_without_dump,
        },
        "switch_off": [
            {"feature": active.feature.id, "how": str(active.switch.text())}
            for active in found.features
        ],
        "restart": found.restart and found.restart[0],
        "also": found.route.also,
        "framework": facts.framework,
        "platform": facts.platform,
        "versions": facts.versions,
        "emergency": found.is_emergency,
        "escalated": found.history.is_escalated,
        "session": found.history.session,
    }
