"""The session at a glance: when it ran, what was done in it, and to which entities."""

from __future__ import annotations

from collections import Counter
from datetime import datetime, timezone
from typing import Any

from ._analysis.history import Activity
from ._investigation import Investigation
from ._readers.events import WORDS, Session
from ._wording.quotes import safe

_MOST_ENTITIES = 50


def session_facts(found: Investigation) -> dict[str, Any]:
    transcript, history = found.transcript, found.history
    kinds = Counter(event.kind for event in history.events)
    troubled = {fracture.entity for fracture in found.findings if fracture.status != "dropped"}
    activities = [t for t in history.activities.values() if t.entity in troubled or _worked_on(t)]
    activities.sort(key=lambda activity: (-activity.cost, activity.entity))
    children = sorted(transcript.sessions[1:], key=lambda child: child.started or 0)
    return {
        **_described(transcript.root),
        "file": found.files[transcript.root.id],
        "format": transcript.format,
        "scope": found.settings.scope,
        "guessed": found.session_is_guess,
        "framework": found.framework.name,
        "operations": {
            "calls": sum(e.kind not in WORDS for s in transcript.sessions for e in s.events),
            "searches": kinds["search"],
            "reads": kinds["read"],
            "writes": kinds["write"],
            "runs": kinds["run"],
            "failed_runs": len(history.failed),
            "user_messages": kinds["human"],
        },
        "entities": [safe(activity.entity, 300) for activity in activities[:_MOST_ENTITIES]],
        "children": [_described(child) for child in children],
    }


def shown_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%d %H:%M:%S UTC")


def _worked_on(activity: Activity) -> bool:
    """Merely naming a concept, or guessing an API's name, does not make it an entity."""
    guessed = activity.searches and activity.searches[0].presumed
    return activity.kind != "concept" and not guessed and bool(activity.cost or activity.folders)


def _described(session: Session) -> dict[str, Any]:
    return {
        "id": safe(session.id),
        "short_id": safe(session.short_id),
        "title": safe(session.title, 200),
        "started": shown_time(session.started),
        "ended": shown_time(session.ended),
    }
