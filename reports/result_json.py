"""result.json: the published, machine-readable result of one case."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from pydantic import Field

from pytest_ascend_diag._model.results import (
    CheckRecord,
    EvidenceEntry,
    Finding,
    Outcome,
    Source,
    Use,
)
from pytest_ascend_diag._model.skills import Report
from pytest_ascend_diag._model.text import Text

from .verdicts import Published


class PublishedFinding(Published):
    id: str
    """Permanent, unlike the wording."""
    message: str
    remedy: str | None
    sources: list[Source]


class PublishedCheck(Published):
    id: str
    outcome: Outcome
    message: str
    purpose: str
    warning: bool
    """It passed, with a hypothesis or an open question."""
    blocked_by: str | None
    """The closed gate that kept it from running."""
    findings: list[PublishedFinding]


class PublishedEvidence(Published):
    path: str
    """A folder stands for its files. An archive is named as if it were a folder."""
    use: Use
    reason: str
    waived: bool


class ResultFile(Published):
    """The result of one case."""

    format: Literal["ascend_diag.result.v1"] = Field(
        default="ascend_diag.result.v1", serialization_alias="schema"
    )
    case: str
    skill: str | None
    """Null if case.yaml names no installed skill."""
    complete: bool
    """False after a run that left checks out."""
    summary: list[str] = []
    """The answer and the next step, as the terminal shows them."""
    checks: list[PublishedCheck]
    evidence: list[PublishedEvidence]
    verdict: dict[str, Any]


def render(report: Report, summary: Sequence[Text]) -> str:
    content = ResultFile(
        case=report.folder.name,
        skill=report.skill or None,
        complete=report.complete,
        summary=[line.render(report.language) for line in summary],
        checks=[_check(record, report.language) for record in report.checks.values()],
        evidence=[_evidence(entry, report.language) for entry in report.evidence],
        verdict=report.verdict,
    ).model_dump(by_alias=True)
    # With an indent, json encodes in Python, which is slow for a verdict of 100,000 rows.
    compact = json.dumps(content, ensure_ascii=False, allow_nan=False).encode("utf-8", "replace")
    return msgspec.json.format(compact, indent=1).decode() + "\n"


def _evidence(entry: EvidenceEntry, language: str) -> PublishedEvidence:
    reason = entry.reason.render(language) if entry.reason else ""
    return PublishedEvidence(path=entry.path, use=entry.use, reason=reason, waived=entry.waived)


def _check(record: CheckRecord, language: str) -> PublishedCheck:
    return PublishedCheck(
        id=record.id,
        outcome=record.outcome,
        message=record.result.message.render(language),
        purpose=record.purpose.render(language),
        warning=record.result.status == "warned",
        blocked_by=record.blocked_by,
        findings=[_finding(finding, language) for finding in record.result.findings],
    )


def _finding(finding: Finding, language: str) -> PublishedFinding:
    return PublishedFinding(
        id=finding.id,
        message=finding.text.render(language),
        remedy=finding.remedy.render(language) if finding.remedy else None,
        sources=finding.sources,
    )
