"""The form of the verdict, and the parts of a report that its pages share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord, Finding, Report
from pytest_ascend_diag.fracture._analysis.catalogue import TYPES
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from ..verdicts import Published, gathered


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


def writeups(report: Report, status: str) -> list[Writeup]:
    shown = report.view.get("writeups", ())
    return [Writeup.model_validate(item) for item in shown if item["status"] == status]


def caveats(report: Report) -> list[Finding]:
    """What limits the analysis, and the failures of checks that report no fracture."""
    findings = [
        finding
        for record in report.checks.values()
        if record.stage != "regression" and record.name != "model_faults"
        for finding in record.result.findings
        if finding.id not in TYPES
    ]
    # The inventory has said the same, with the file's name.
    told = any(finding.id == "partly_read" for finding in findings)
    return [finding for finding in findings if not (told and finding.id == "damaged_lines")]


def verdict(checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    return gathered(FractureVerdict(), checks)


def pinned(verdict: dict[str, Any]) -> dict[str, Any]:
    """Sorted by name, since the verdict's order depends on confidence."""
    facts = {
        key: sorted(f"{item['type']} {item['entity'] or ''}".strip() for item in verdict[key])
        for key in ("fractures", "model_faults")
    }
    return facts | {"failed_gates": verdict["failed_gates"]}
