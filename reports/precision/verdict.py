"""The precision verdict of result.json, and the part of it that expected.yaml pins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord

from ..verdicts import Published, gathered

_PLACE = ("step", "node", "rank", "phase", "module", "api", "tensor")
_Conclusion = Literal[
    "verified_root_cause", "strong_candidate", "insufficient_evidence", "no_anomaly"
]
_Readiness = Literal["EXECUTION_READY", "HANDOFF_READY", "OFFLINE_ONLY", "EXECUTION_BLOCKED"]


class Candidate(Published):
    step: int
    """Numbered as in the dump."""
    node: str | None
    rank: int
    phase: Literal["forward", "backward"]
    module: str | None
    api: str
    """The innermost record's key in the target's dump.json."""
    tensor: str | None
    cause: str


class Anomaly(Published):
    """What the target shows with no other run to compare."""

    kind: str
    """`spike`, `replicas_differ`, `collective_disagrees` or `nonfinite`."""
    step: int
    rank: int
    module: str | None
    api: str | None
    """The record's key in the target's dump.json; null for the monitor's output."""


class Hypothesis(Published):
    """A difference in the set-up. One between nodes also has `nodes`."""

    kind: str
    key: str
    target: Any
    golden: Any
    plausible: bool
    """Whether it can change numbers."""


class Replay(Published):
    reproduced: bool
    wrong: list[str]


class RootCause(Published):
    """The one change that removed the fault."""

    row: str
    kind: str
    key: str
    before: Any
    after: Any


class OtherFault(Published):
    route: str
    step: int | None
    rank: int | None
    api: str | None


class Question(Published):
    key: str
    """The key of case.yaml that takes the answer."""
    question: str


class PrecisionVerdict(Published):
    """Null stands for unknown."""

    route: Literal["E01", "E02", "E04", "E08", "unsupported", "none"] | None = None
    readiness: _Readiness | None = None
    conclusion: _Conclusion | None = None
    granularity: str | None = None
    onset_step: int | None = None
    failed_gates: list[str] = []
    candidates: list[Candidate] = []
    """Best first; none while a gate is closed."""
    anomalies: list[Anomaly] = []
    """Best first."""
    hypotheses: list[Hypothesis] = []
    scope: Literal["SCOPE_REDUCED", "SCOPE_SKIPPED", "SCOPE_DECLINED"] | None = None
    replay: Replay | None = None
    root_cause: RootCause | None = None
    also: list[OtherFault] = []
    """Faults of lower priority."""
    questions: list[Question] = []


schema = PrecisionVerdict.json_schema


def verdict(checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    facts = gathered(PrecisionVerdict(), checks)
    if facts["failed_gates"] and not facts["conclusion"]:
        facts["conclusion"] = "insufficient_evidence"
    return facts


def withdraw(verdict: dict[str, Any]) -> dict[str, Any]:
    """Beside a failed check, nothing shows that the runs are sound."""
    if verdict["route"] != "none":
        return verdict
    return verdict | {"route": None, "conclusion": "insufficient_evidence"}


def pinned(verdict: dict[str, Any]) -> dict[str, Any]:
    first = next(iter(verdict["candidates"]), None)
    facts = {name: verdict[name] for name in ("route", "conclusion", "failed_gates")}
    facts |= {"first_anomaly": verdict["anomalies"][0]} if verdict.get("anomalies") else {}
    return facts | {"first_candidate": first and {name: first[name] for name in _PLACE}}
