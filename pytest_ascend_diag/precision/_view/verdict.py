"""The facts of result.json. One is left out unless the check that decides it ran."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..._model.results import CheckRecord
from .._experiments import wording
from .._investigation import intake
from .._investigation.diagnosis import Diagnosis
from .._investigation.results import Candidate, Difference

_Checks = Mapping[str, CheckRecord]
_MOST_CANDIDATES = 8
_PLACE = ("step", "node", "rank", "phase", "module", "api", "tensor", "cause")
_ANOMALY = ("kind", "step", "rank", "module", "api")
_ANOMALY_CHECKS = ("steps_steady", "replicas_agree", "collectives_agree")
_ROUTE_CHECKS = {
    "nonfinite": "E04",
    "unrepeatable": "E08",
    "forward_mismatch": "E01",
    "backward_mismatch": "E02",
    "unsupported": "unsupported",
}


def verdict(found: Diagnosis, ran: _Checks) -> dict[str, Any]:
    unknown = [fact for fact in facts_asked(found, ran) if fact.status == "unknown"]
    facts: dict[str, Any] = {
        "questions": [{"key": fact.key, "question": str(fact.question)} for fact in unknown],
        "hypotheses": list(map(_hypothesis, _differences(found, ran))),
        "also": list(_other_faults(found, ran)),
    }
    if "gate::readiness" in ran:
        facts["readiness"] = found.readiness[0]
    if "route::chosen" in ran:
        symptom = found._found.symptom
        unseen = found.began_before_dump and symptom.onset is None
        facts |= {"route": symptom.route, "onset_step": None if unseen else symptom.onset_step}
    if any(f"analysis::{name}" in ran for name in _ANOMALY_CHECKS):
        facts["anomalies"] = [{n: getattr(a, n) for n in _ANOMALY} for a in found.anomalies]
    facts |= _experiments(found, ran)
    if "review::conclusion" in ran:
        facts |= _conclusion(found, ran, facts)
    return facts


def facts_asked(found: Diagnosis, ran: _Checks) -> list[intake.Fact]:
    return [f for topic in intake.TOPICS if f"intake::{topic}" in ran for f in found.facts(topic)]


def _has_closed_gate(ran: _Checks) -> bool:
    return any(record.gate and record.result.status == "failed" for record in ran.values())


def _status(ran: _Checks, check: str) -> str | None:
    return ran[check].result.status if check in ran else None


def _differences(found: Diagnosis, ran: _Checks) -> Iterator[Difference]:
    """Those that a preflight check reported, in its order."""
    reported = [f for r in ran.values() if r.stage == "preflight" for f in r.result.findings]
    if not reported:
        return
    known = [
        *found.differences(),
        *(found.node_differences or ()),
        *(found.version_conflicts or ()),
    ]
    by_text = {(str(d.finding.text), str(d.finding.sources)): d for d in known}
    yield from filter(None, (by_text.get((str(f.text), str(f.sources))) for f in reported))


def _hypothesis(found: Difference) -> dict[str, Any]:
    values = {"target": found.target, "golden": found.other, "plausible": found.plausible}
    nodes = {"nodes": found.nodes} if found.nodes else {}
    return {"kind": found.kind, "key": found.key, **values, **nodes}


def _other_faults(found: Diagnosis, ran: _Checks) -> Iterator[dict[str, Any]]:
    for check, route in _ROUTE_CHECKS.items():
        if _status(ran, f"route::{check}") == "warned":
            fault = next(f for f in found.faults if f.route == route and f.independent)
            first = None if _has_closed_gate(ran) else next(iter(fault.candidates), None)
            place = {"rank": first and first.rank, "api": first and first.api}
            yield {"route": route, "step": fault.step, **place}


def _experiments(found: Diagnosis, ran: _Checks) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    if _status(ran, "scope::reduced") in ("passed", "skipped") and found.experiments.rows:
        rows = found.experiments.rows.values()
        declined = any(row.kind == "reduction" and row.state == "declined" for row in rows)
        unreduced = "SCOPE_DECLINED" if declined else "SCOPE_SKIPPED"
        facts["scope"] = "SCOPE_REDUCED" if found.experiments.reduced_to else unreduced
    if "experiment::replay" in ran and (replayed := found._matrix.replay):
        facts["replay"] = {"reproduced": replayed.reproduced, "wrong": replayed.wrong}
    if _status(ran, "review::root_cause") == "passed" and (proven := found._matrix.proven):
        facts["root_cause"] = wording.root_cause(proven)
    return facts


def _conclusion(found: Diagnosis, ran: _Checks, facts: Mapping[str, Any]) -> dict[str, Any]:
    if _status(ran, "review::conclusion") == "failed":
        granularity = None if facts.get("onset_step") is None else "step"
        return {"conclusion": "insufficient_evidence", "granularity": granularity, "candidates": []}
    first = found.candidates[:_MOST_CANDIDATES]
    if proven := found._matrix.proven:
        conclusion, granularity = "verified_root_cause", wording.granularity(proven)
        if _status(ran, "review::candidate_supported") != "passed" or _has_closed_gate(ran):
            first = []
    elif first:
        conclusion, granularity = "strong_candidate", _granularity(first[0])
    else:
        conclusion, granularity = "no_anomaly", None
    places = [{name: getattr(candidate, name) for name in _PLACE} for candidate in first]
    return {"conclusion": conclusion, "granularity": granularity, "candidates": places}


def _granularity(candidate: Candidate) -> str:
    """The finest thing that the evidence blames."""
    if candidate.cause in ("input", "update"):
        return "interval"
    if candidate.cause in ("weights", "data", "buffer", "labels", "mask", "untied", "unreduced"):
        return "tensor"
    return "module" if candidate.api.startswith("Module.") else "api"
