"""The triage verdict of result.json, and the part of it that expected.yaml pins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord

from ..verdicts import Published, gathered

_Category = Literal["interrupt", "precision", "performance"]


class Hit(Published):
    id: str
    root_cause: str
    fix: str
    """With the severity `data-loss-risk`, the instruction to halt."""
    severity: str
    confidence: float


class ConsideredEntry(Published):
    id: str
    status: Literal["hit", "outranked", "provisional", "excluded"]


class TriageVerdict(Published):
    """Null stands for unknown."""

    status: Literal["hit", "not_covered", "healthy"] | None = None
    category: _Category | None = None
    hit: Hit | None = None
    candidates: list[ConsideredEntry] = []
    first_rank: int | None = None
    """The rank that failed first."""
    livelock: bool | None = None
    questions: list[str] = []
    """The most discriminating first."""
    also: list[_Category] = []
    """Other lines of inquiry."""
    framework: str | None = None
    platform: str | None = None
    versions: dict[str, str] = {}
    emergency: bool | None = None
    escalated: bool | None = None
    session: str | None = None
    """The id of the trace."""
    failed_gates: list[str] = []


schema = TriageVerdict.json_schema


def verdict(checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    return gathered(TriageVerdict(), checks)


def pinned(verdict: dict[str, Any]) -> dict[str, Any]:
    facts = {name: verdict[name] for name in ("status", "category", "first_rank", "livelock")}
    return facts | {"hit": verdict["hit"] and verdict["hit"]["id"]}


def withdraw(verdict: dict[str, Any]) -> dict[str, Any]:
    return verdict | {"status": None} if verdict["status"] == "healthy" else verdict
