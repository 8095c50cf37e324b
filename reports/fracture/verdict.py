"""The form of the verdict."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord

from ..verdicts import Published, gathered


class FracturePoint(Published):
    id: str | None
    """`FP-01`, `MF-01` or `UF-01`, in the order of urgency; null once dismissed."""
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


class Defect(Published):
    id: str
    """That of the most urgent fracture that says what is wrong. It comes first in the lists."""
    entity: str | None
    error_code: str | None
    reason: str | None
    """What the error says besides its code."""
    types: list[str]
    fractures: list[str]
    code: str | None
    """The smallest code in the transcript that failed so."""
    workaround: str | None
    """The edit that cured it, as a diff."""


class BrokenExample(Published):
    file: str
    line: int
    entity: str
    problem: Literal["missing_name", "bad_arguments", "bad_syntax"]
    reason: str
    code: str


class FractureVerdict(Published):
    fractures: list[FracturePoint] = []
    model_faults: list[FracturePoint] = []
    uncertain: list[FracturePoint] = []
    """Findings whose entity or fault is a guess. They fail nothing."""
    dismissed: list[FracturePoint] = []
    defects: list[Defect] = []
    """The fractures, grouped by entity and error code. Each is one issue."""
    broken_examples: list[BrokenExample] | None = None
    """Where the docs disagree with the framework's source; null without `source`."""
    failed_gates: list[str] = []
    session: dict[str, Any] | None = None
    """Its id, times, counts of operations, entities and children."""


schema = FractureVerdict.json_schema


def verdict(checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    return gathered(FractureVerdict(), checks)


def pinned(verdict: dict[str, Any]) -> dict[str, Any]:
    """Sorted by name, since the verdict's order depends on confidence."""
    facts = {
        key: sorted(f"{item['type']} {item['entity'] or ''}".strip() for item in verdict[key])
        for key in ("fractures", "model_faults")
    }
    if (broken := verdict["broken_examples"]) is not None:
        facts["broken_examples"] = sorted({f"{item['file']} {item['entity']}" for item in broken})
    return facts | {"failed_gates": verdict["failed_gates"]}
