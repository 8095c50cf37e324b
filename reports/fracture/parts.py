"""What the terminal, the page and the Markdown documents each need of a report."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pytest_ascend_diag.api import Finding, Report
from pytest_ascend_diag.fracture._analysis.catalogue import TYPES
from pytest_ascend_diag.fracture._wording.writeups import Writeup

_SHOWN_APART = ("model_faults", "entities_certain")
_STATUSES = ("fracture", "model_fault", "uncertain", "dismissed")
_CONTROL = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)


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
    return _CONTROL.sub("", quote).rstrip()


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
