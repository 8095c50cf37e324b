"""The form of the verdict, and the parts of a report that its pages share."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord, Finding, Report, Text, say
from pytest_ascend_diag.fracture._analysis.catalogue import TYPES
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from ..verdicts import Published, gathered

_SHOWN_APART = ("model_faults", "entities_certain")
_STATUSES = ("fracture", "model_fault", "uncertain", "dismissed")
_STEERING = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)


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


def writeups(report: Report) -> dict[str, list[Writeup]]:
    """By their status."""
    found: dict[str, list[Writeup]] = {status: [] for status in _STATUSES}
    for item in report.view.get("writeups", ()):
        found[item["status"]].append(Writeup.model_validate(item))
    return found


def broken_by_name(report: Report) -> dict[str, list[dict[str, Any]]]:
    """The docs' broken examples. The name with the most places comes first."""
    places = defaultdict(list)
    for example in report.verdict["broken_examples"] or ():
        places[example["entity"]].append(example)
    return dict(sorted(places.items(), key=lambda item: -len(item[1])))


def printable(quote: str) -> str:
    return _STEERING.sub("", quote).rstrip()


def with_keep(report: Report, advice: Text) -> Text:
    """A run on bare files has no case.yaml to edit."""
    if "case.yaml" not in advice.template or (report.folder / "case.yaml").exists():
        return advice
    return say("{advice} Run again with `--keep DIR` to get a case.yaml.", advice=advice)


def draft_name(defect: Mapping[str, Any]) -> str:
    entity = re.sub(r"[^A-Za-z0-9_.]+", "-", defect["entity"] or "session")[-60:].strip(".-")
    return f"issues/{defect['id']}-{defect['types'][0]}-{entity}.md"


def caveats(report: Report) -> list[Finding]:
    """The failures of checks that report no fracture, and then what limits the analysis."""
    findings = [
        finding
        for record in sorted(report.checks.values(), key=lambda r: r.result.status != "failed")
        if record.stage != "regression" and record.name not in _SHOWN_APART
        for finding in record.result.findings
        if finding.id not in (*TYPES, "missing_name", "bad_arguments", "bad_syntax")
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
    if (broken := verdict["broken_examples"]) is not None:
        facts["broken_examples"] = sorted({f"{item['file']} {item['entity']}" for item in broken})
    return facts | {"failed_gates": verdict["failed_gates"]}
