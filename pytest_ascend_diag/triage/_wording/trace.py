"""One round of a diagnosis, as the trace records it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from ..._files.secrets import masked
from .._analysis.lookup import Candidate
from .._investigation import Investigation
from .._knowledge.schema import Reference
from .._readers.lines import without_secrets
from .._state.rounds import Round
from . import advice, claims, searching
from .answer import headline
from .questions import questions_of

Event = dict[str, Any]


def round_of(found: Investigation) -> Round:
    observed, hit, procedure = found.observed, found.hit, found.procedure
    first, symptom = found.first_failure, without_secrets(observed.symptom)
    status = "in_progress" if found.status == "not_covered" else "resolved"
    decisions = [found.input_digest, [(c.entry.id, c.status) for c in found.candidates]]
    decisions += [str(place) for search in found.source_searches for place in search.places]
    header = {
        "status": "escalated" if found.history.is_escalated else status,
        "summary": " ".join(filter(None, [symptom[:200], str(headline(found))])),
        "case_folder": str(found.folder),
        "signature": found.signature,
        "detected_framework": observed.facts.framework,
        "detected_platform": observed.facts.platform,
        "detected_category": found.route.category,
        "active_case": hit and hit.entry.id,
        "excluded_cases": [c.entry.id for c in found.candidates if c.status == "excluded"],
        "symptom": "\n".join(map(masked, observed.symptom.splitlines())) or None,
        "error": first and first.headline.shown,
        "versions": observed.facts.versions,
        "answers": {
            name: masked(value, name) if isinstance(value, str) else value
            for name, value in found.settings.answers.items()
        },
        "questions": [str(question.text) for question in questions_of(found)],
    }
    proposal = hit.entry.id if hit else f"reference:{procedure.reference.id}" if procedure else None
    return Round(
        session=found.history.session,
        fingerprint=hashlib.sha256(json.dumps([decisions, proposal]).encode()).hexdigest()[:12],
        header=header,
        events=list(_events(found)),
        proposal=proposal,
        data_asked_on=found.input_digest if any(g.question for g in found.data_gaps) else None,
        resumed=bool(found.settings.resume),
        logs={name: str(found.folder / name) for name in found.files.logs},
        failures=[
            f"{line.file}:{line.number}: {without_secrets(line.text)}"
            for failure in dict.fromkeys([*observed.culprit.scope, *observed.culprit.failures])
            for line in failure.lines
        ][:2000],
        missing=[str(problem) for problem in found.unreadable],
    )


def _events(found: Investigation) -> Iterator[Event]:
    route = found.route
    yield {
        "action": "triage_semantic" if route.basis == "lexical" else "triage",
        "branch": route.branch and route.branch.id,
        "category": route.category,
        "also": route.also,
        "routed": route.namespaces,
        "reason": " ".join(str(claim.text) for claim in claims.about_route(found)),
    }
    if not route.category:
        return
    count = sum(entry.category in route.categories for entry in found.knowledge.entries.values())
    yield {"action": "load_index", "namespaces": route.namespaces, "n_cases": count}
    for candidate in found.candidates:
        checks = (
            {"primary": "pass"}
            if candidate.by_primary
            else {"primary": "fail", "fallback": "pass", "marked": "low_confidence"}
        )
        yield {"action": "quickly_check", "case": candidate.entry.id, **checks}
    yield {"action": "load_full", "candidates": [c.entry.id for c in found.candidates]}
    yield from _lookups(found.background, "judgement")
    yield from (_verification(candidate, found) for candidate in found.candidates)
    if hit := found.hit:
        output = " ".join(map(str, advice.fix_steps(hit)))
        yield {
            "action": "hit",
            "case": hit.entry.id,
            "confidence": hit.confidence,
            "output": output,
        }
    else:
        yield {"action": "miss", "output": str(headline(found))}
    yield from _gap_events(found)


def _lookups(references: list[Reference], purpose: str) -> list[Event]:
    return [{"action": "reference_lookup", "ref_id": r.id, "purpose": purpose} for r in references]


def _verification(candidate: Candidate, found: Investigation) -> Event:
    is_hit = candidate is found.hit
    reasons = claims.about_hit(found, candidate) if is_hit else [claims.about_other(candidate)]
    return {
        "action": "run_check",
        "case": candidate.entry.id,
        "status": candidate.status,
        "steps": {settled.step.id: settled.holds for settled in candidate.steps},
        "reason": " ".join(str(claim.text) for claim in reasons),
    }


def _gap_events(found: Investigation) -> Iterator[Event]:
    for gap in found.data_gaps:
        yield from _lookups(gap.references, "data")
    if procedure := found.procedure:
        numbered = list(enumerate(procedure.steps, 1))
        yield from _lookups([procedure.reference], "procedure")
        yield {
            "action": "procedure_follow",
            "ref_id": procedure.reference.id,
            "steps_executed": [n for n, (_, outcome) in numbered if outcome != "gap"],
            "branch_taken": [n for n, (_, outcome) in numbered if outcome == "holds"],
            "gap": [step.action.en for step, outcome in procedure.steps if outcome == "gap"],
            "conflict": procedure.conflict and procedure.conflict.id,
        }
    if found.searches_further:
        yield {"action": "tier3", "output": [str(place.path) for place in found.postmortems]}
    for search in found.source_searches:
        yield {
            "action": "source_analysis",
            "tool_calls": [f"search {search.repository} {search.checkout or ''}: {search.state}"],
            "output": " ".join(map(str, searching.about_source(found, search))),
        }
