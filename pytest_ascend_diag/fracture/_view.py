"""What the reports and result.json show of a case."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

from .._case import OpenCase
from .._model.results import CheckRecord
from ._analysis.catalogue import TYPES
from ._analysis.history import Activity
from ._investigation import Investigation
from ._readers.environment import facts, version_in
from ._readers.events import WORDS, Session
from ._wording.defects import defects
from ._wording.quotes import safe
from ._wording.retries import failing_runs
from ._wording.writeups import Writeup

_MOST_ENTITIES, _MOST_DEFECTS_IN_FULL = 50, 20
_LISTS = {
    "fractures": "fracture",
    "model_faults": "model_fault",
    "uncertain": "uncertain",
    "dismissed": "dismissed",
}
_PUBLISHED = (
    *("type", "entity", "priority", "confidence", "root_cause", "conditions", "signals"),
    *("nominated", "confirmed", "second_check", "issue_type", "labels", "sessions", "complexity"),
    "cost",
)


def view(case: OpenCase, checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    """Only what the checks that ran have looked at."""
    found = case.load(Investigation)
    ran = {record.name for record in checks.values() if not (record.blocked_by or record.traceback)}
    # A type's check is named for it, as `a1_missing_api` is.
    types = {name.partition("_")[0].upper() for name in ran} & TYPES.keys()
    shown = [writeup for writeup in found.writeups if writeup.type in types] if types else []
    described = "session_described" in ran and bool(found.transcript.format)
    lists = {
        key: [_published(w) for w in shown if w.status == kind] for key, kind in _LISTS.items()
    }
    grouped = defects([writeup for writeup in shown if writeup.status == "fracture"])
    broken, checked = found.examples if "match_source" in ran else ([], None)
    return {
        "framework": found.framework.name,
        "writeups": shown,
        "runs": _runs(found, grouped) if grouped else {},
        "environment": described and facts(found.settings.environment, found.framework.module),
        "environment_is_stated": found.settings.environment.states_a_machine,
        "version": _version(found) if grouped else None,
        "local_folders": _local_folders(found) if grouped else [],
        "examples_checked": checked,
        "verdict": {
            **lists,
            "defects": grouped,
            "broken_examples": None if checked is None else [item._asdict() for item in broken],
            "session": _session(found) if described else None,
        },
    }


def _runs(found: Investigation, grouped: list[dict[str, Any]]) -> dict[str, Any]:
    """For the defects that the page shows in full."""
    by_id = {fracture.id: fracture for fracture in found.findings}
    first = sorted(grouped, key=lambda defect: not defect["entity"])[:_MOST_DEFECTS_IN_FULL]
    return {
        defect["id"]: failing_runs([by_id[name] for name in defect["fractures"]], found.files)
        for defect in first
    }


def _local_folders(found: Investigation) -> list[str]:
    """Where the agent worked, and where the docs lie."""
    homes = {document.home for document in found.library.documents}
    outside = [home for home in homes if home.startswith(("/", ".."))]
    folders = {folder.rstrip("/") for folder in (found.transcript.root.directory, *outside)}
    return sorted(filter(None, folders), key=lambda folder: (-len(folder), folder))


def _version(found: Investigation) -> str | None:
    seen = found.settings.environment.version or version_in(
        found.transcript, found.framework.module
    )
    return seen or (found.signatures.version if found.signatures else None)


def _published(writeup: Writeup) -> dict[str, Any]:
    return {
        "id": writeup.id or None,
        **{field: getattr(writeup, field) for field in _PUBLISHED},
        "evidence": [evidence.text for evidence in writeup.evidence],
        "related": [name for name, _ in writeup.related],
    }


def _session(found: Investigation) -> dict[str, Any]:
    transcript, history = found.transcript, found.history
    kinds = Counter(event.kind for event in history.events)
    troubled = {fracture.entity for fracture in found.findings if fracture.status != "dropped"}
    activities = [a for a in history.activities.values() if a.entity in troubled or _worked_on(a)]
    activities.sort(key=lambda activity: (-activity.cost, activity.entity))
    children = sorted(transcript.sessions[1:], key=lambda child: child.started or 0)
    return {
        **_described(transcript.root, found),
        "file": found.files[transcript.root.id],
        "format": transcript.format,
        "scope": found.settings.scope,
        "guessed": found.session_is_guess,
        "framework": found.framework.name,
        "operations": {
            "calls": sum(event.kind not in WORDS for event in transcript.events()),
            "searches": kinds["search"],
            "reads": kinds["read"],
            "writes": kinds["write"],
            "runs": kinds["run"],
            "failed_runs": len(history.failed),
            "user_messages": kinds["human"],
        },
        "entities": [safe(activity.entity, 300) for activity in activities[:_MOST_ENTITIES]],
        "children": [_described(child, found) for child in children],
    }


def shown_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%d %H:%M:%S UTC")


def _worked_on(activity: Activity) -> bool:
    """Merely naming a concept, or guessing an API's name, does not make it an entity."""
    guessed = activity.searches and activity.searches[0].presumed
    return activity.kind != "concept" and not guessed and bool(activity.cost or activity.folders)


def _described(session: Session, found: Investigation) -> dict[str, Any]:
    return {
        "id": safe(session.id),
        "short_id": safe(session.short_id),
        "title": found.title(session),
        "started": shown_time(session.started),
        "ended": shown_time(session.ended),
    }
