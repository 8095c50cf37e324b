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
    strength: Literal["cause", "kind", "lead"]
    """A known cause, a kind of failure that has many, or a lead below a confidence of 0.8."""


class Reading(Published):
    owner: str | None
    """The import name of the package where the failure arose, or `cann` or `user`."""
    summary: str
    operator: str | None
    search_terms: list[str]


class RelatedFix(Published):
    repo: str
    commit: str
    title: str
    release: str | None
    """The first tag that has the commit."""


class Hang(Published):
    group: str
    sequence: int
    collective: str
    missing_ranks: list[int]
    """The global ranks that never issued it."""
    kind: Literal["missing", "mismatch", "deadlock", "in_flight"]
    differing_ranks: list[int]
    """Those whose operation, sizes or dtypes differ from the majority's."""
    ranks_without_dump: list[int]


class FeatureToSwitchOff(Published):
    feature: str
    how: str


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
    reading: Reading | None = None
    """What the logs alone say, hit or not."""
    related_fixes: list[RelatedFix] = []
    """Commits that share words with the failure, the best first."""
    hang: Hang | None = None
    switch_off: list[FeatureToSwitchOff] = []
    """For a symptom with no error, in the order to try."""
    restart: Literal["may_help", "exclude_node", "will_fail_again", "unknown"] | None = None
    """Null where nothing went wrong."""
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
