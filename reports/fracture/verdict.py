"""The findings that the checks delivered, and the part of them that result.json publishes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord, Finding
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from ..verdicts import Published, gathered

_LISTS = {"fractures": "fracture", "model_faults": "model_fault", "dismissed": "dismissed"}
_DESCRIBING = "review::session_described"


class FracturePoint(Published):
    id: str | None
    """`FP-01` or `MF-01`, in the order of urgency; null once dismissed."""
    type: str
    entity: str | None
    """An API, a workspace-relative path or a lower-case concept; null for C5 and C6."""
    priority: Literal["critical", "high", "medium"]
    confidence: str
    root_cause: str
    evidence: list[str]
    """Verbatim, apart from masked secrets."""
    conditions: list[str]
    signals: list[str]
    nominated: bool
    """A rule could only propose it."""
    confirmed: bool
    second_check: Literal["no_answer", "answered", "reference_only", "not_checked"]
    issue_type: str
    labels: list[str]
    related: list[str]
    sessions: list[str]
    complexity: str
    cost: int
    """The searches, reads and failing runs that went into the entity."""


class FractureVerdict(Published):
    fractures: list[FracturePoint] = []
    model_faults: list[FracturePoint] = []
    dismissed: list[FracturePoint] = []
    failed_gates: list[str] = []
    session: dict[str, Any] | None = None
    """Its id, times, counts of operations, entities and children."""


schema = FractureVerdict.json_schema


def writeups(checks: Mapping[str, CheckRecord], status: str) -> list[Writeup]:
    given = (item for record in checks.values() for item in record.result.data.get("writeups", ()))
    found = [Writeup.model_validate(item) for item in given if item["status"] == status]
    return sorted(found, key=lambda writeup: writeup.rank)


def described(checks: Mapping[str, CheckRecord], part: str) -> Any:
    """`session` or `environment`; None if the check that gives them did not run."""
    return checks[_DESCRIBING].result.data.get(part) if _DESCRIBING in checks else None


def caveats(checks: Mapping[str, CheckRecord]) -> list[Finding]:
    """What limits the analysis, and the failures of checks that report no fracture."""
    return [
        finding
        for record in checks.values()
        if record.stage != "regression" and record.name != "model_faults"
        if "writeups" not in record.result.data
        for finding in record.result.findings
    ]


def verdict(checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    lists = {key: list(map(_published, writeups(checks, kind))) for key, kind in _LISTS.items()}
    return gathered(FractureVerdict(), checks) | lists | {"session": described(checks, "session")}


def pinned(verdict: dict[str, Any]) -> dict[str, Any]:
    """Sorted by name, since the verdict's order depends on confidence."""
    facts = {
        key: sorted(f"{item['type']} {item['entity'] or ''}".strip() for item in verdict[key])
        for key in ("fractures", "model_faults")
    }
    return facts | {"failed_gates": verdict["failed_gates"]}


def _published(writeup: Writeup) -> dict[str, Any]:
    return writeup.model_dump(include=set(FracturePoint.model_fields)) | {
        "id": writeup.id or None,
        "evidence": [evidence.text for evidence in writeup.evidence],
        "related": [name for name, _ in writeup.related],
    }
