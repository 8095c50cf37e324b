"""The 19 types of fracture, and the thresholds that depend on an entity's complexity."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

Priority = Literal["critical", "high", "medium"]
PRIORITIES: tuple[Priority, ...] = ("critical", "high", "medium")
BUG, DOCUMENTATION, FEATURE = "Bug Report", "Documentation", "Feature Request"
_LABELS = {BUG: "bug", DOCUMENTATION: "documentation", FEATURE: "enhancement"}


@dataclass(frozen=True)
class FractureType:
    code: str
    priority: Priority
    root_cause: str
    issue_type: str

    @property
    def nominated(self) -> bool:
        """Whether it takes a judgement of meaning, which a rule can only propose."""
        return self.code in ("A2", "D3", "E3")


TYPES = {
    kind.code: kind
    for kind in (
        FractureType("D1", "critical", "docs", DOCUMENTATION),
        FractureType("D2", "high", "docs", DOCUMENTATION),
        FractureType("D3", "critical", "docs", BUG),
        FractureType("D5", "high", "docs", DOCUMENTATION),
        FractureType("D6", "critical", "docs", BUG),
        FractureType("A1", "critical", "framework", BUG),
        FractureType("A2", "critical", "framework", BUG),
        FractureType("A3", "high", "framework", FEATURE),
        FractureType("A4", "medium", "framework", BUG),
        FractureType("A5", "high", "framework", BUG),
        FractureType("E1", "critical", "framework", BUG),
        FractureType("E2", "critical", "framework", BUG),
        FractureType("E3", "critical", "framework", BUG),
        FractureType("E4", "high", "framework", BUG),
        FractureType("C1", "high", "both", BUG),
        FractureType("C2", "medium", "both", BUG),
        FractureType("C4", "high", "both", BUG),
        FractureType("C5", "critical", "both", BUG),
        FractureType("C6", "high", "both", BUG),
    )
}


def issue_type(code: str, siblings: set[str]) -> str:
    """A behaviour follows from the entity's other fractures, and is filed as they are."""
    causes = {TYPES[other].issue_type for other in siblings if not other.startswith("C")}
    if code.startswith("C") and causes and BUG not in causes:
        return FEATURE if FEATURE in causes else DOCUMENTATION
    return TYPES[code].issue_type


def labels(code: str, issue: str) -> list[str]:
    return [_LABELS[issue], *(["documentation"] if code in ("D3", "D6") else [])]


class Limits(NamedTuple):
    complexity: str
    # C1 takes at least this many failing runs; C4 takes more than this many searches or reads.
    failures: int
    searches: int
    reads: int


def limits(torch_calls: int) -> Limits:
    if torch_calls <= 8:
        return Limits("simple", 3, 10, 15)
    return Limits("medium", 5, 15, 22) if torch_calls <= 20 else Limits("complex", 6, 20, 30)


CORRECTIONS_FOR_C6 = 2
SHORT_MESSAGE_CHARS = 20
