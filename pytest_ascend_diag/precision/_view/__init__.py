"""What the reports and result.json show of a case.

Each part is there only if the check that decides it ran, and shows no more than that check granted.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from ..._case import OpenCase
from ..._model.results import CheckRecord
from .._experiments import wording
from .._experiments.matrix import Matrix
from .._investigation import next_dump
from .._investigation.diagnosis import Diagnosis, diagnose
from . import candidates, charts, evidence
from .verdict import facts_asked, verdict


def view(case: OpenCase, checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    ran = {name: r for name, r in checks.items() if not (r.blocked_by or r.traceback)}
    diagnosis = diagnose(case)
    found, facts = diagnosis._found, verdict(diagnosis, ran)
    asked = [dataclasses.asdict(fact) for fact in facts_asked(diagnosis, ran)]
    shown: dict[str, Any] = {"verdict": facts, "facts": asked}
    if "intake::evidence_found" in ran and found.target.exists:
        shown["files"] = evidence.inventory(found)
    if "route::chosen" in ran:
        shown["curves"] = charts.log_curves(found)
        shown["symptom_seen"] = found.symptom.when is not None
    if "scope::single_variable" in ran:
        shown |= _matrix(diagnosis._matrix)
    if facts.get("root_cause") and (proven := diagnosis._matrix.proven):
        shown["verified_row"] = wording.described(diagnosis._matrix, proven)
        shown["remedy"] = wording.after_verification(proven)
    if "review::open_risks" in ran:
        shown["logs"] = list(evidence.log_facts(diagnosis))
    if "review::conclusion" in ran:
        shown |= _conclusion(diagnosis, facts, ran)
    return shown


def _matrix(matrix: Matrix) -> dict[str, Any]:
    rows = [wording.described(matrix, entry) for entry in matrix.entries.values()]
    return {"rows": rows, "next_experiment": wording.next_experiment(matrix)}


def _conclusion(
    diagnosis: Diagnosis, facts: Mapping[str, Any], ran: Mapping[str, CheckRecord]
) -> dict[str, Any]:
    found, origin = diagnosis._found, diagnosis._found.symptom.origin
    doubts = (r for r in ran.values() if r.gate or r.id == "review::candidate_supported")
    # A chart must not give away a place that the review withholds.
    trusted = not any(record.result.status == "failed" for record in doubts)
    trusted &= bool(facts["candidates"]) or origin is None or diagnosis.route == "unsupported"
    shown: dict[str, Any] = {
        "series": charts.record_series(found) if trusted else None,
        "map": charts.rank_map(found, trusted),
    }
    for finding in ran["review::conclusion"].result.findings:
        shown["obstacle"] = finding.text.values.get("check")
    if facts["candidates"] and origin:
        place = diagnosis.candidates[0].place
        shown["details"] = candidates.details(found, origin) | {"place": place}
    if facts["conclusion"] == "strong_candidate" and origin:
        single = found.topology("target").world_size == 1
        shown["msprobe_config"] = next_dump.for_suspect(origin, single)
    elif "obstacle" in shown and diagnosis.route not in ("none", "unsupported"):
        shown["msprobe_config"] = next_dump.for_onset(found)
    return shown
