"""The report's content: four parts always, the mechanism and the timeline when called for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ..._model.results import Source
from ..._model.text import Text, say
from .._investigation import Investigation
from .._readers.lines import without_secrets
from .._state.traces import Trace
from . import advice, answer, claims, failure, hang, searching, timeline
from .claims import Claim
from .questions import Question, questions_of

_MOST_QUOTES = 3


class Quote(BaseModel):
    source: Source
    # The stack that leads to it, and the lines that follow.
    before: list[str] = []
    line: str
    after: list[str] = []


def content_of(found: Investigation) -> dict[str, Any]:
    hit, first = found.hit, found.first_failure
    is_well, step = found.status == "healthy", answer.next_step(found)
    # The chain of evidence explains a plain error. It does not explain a job that hangs.
    puzzling = found.settings.explain or not first or first.role != "own"
    mechanism = hit.entry.mechanism if hit and puzzling else None
    return {
        # The terminal's lines, which also open the page.
        "answer": list(answer.brief(found)),
        "next_step": step.ask if isinstance(step, Question) else step,
        "how_to_answer": step.how_to_answer if isinstance(step, Question) else None,
        "headline": answer.headline(found),
        "conclusion": list(answer.conclusion(found)),
        "cause": [] if is_well else list(_cause(found)),
        "claims": [c if found.has_case_file else _without_case_file(c) for c in _chain(found)],
        "related_fixes": list(searching.about_fixes(found)),
        "switch_off": list(searching.about_features(found)),
        "bug_report": _bug_report(found),
        "quotes": _quotes(found),
        "background": [] if is_well else list(advice.background(found)),
        "fix": list(_fix(found)),
        "questions": [question.text for question in questions_of(found)],
        "reliability": list(_reliability(found)),
        "mechanism": mechanism.text() if mechanism else None,
        "timeline": [] if is_well else timeline.rows(found),
        "lanes": timeline.lanes(found),
        "attendance": hang.attendance(found.hang, found.recordings) if found.hang else None,
    }


def _chain(found: Investigation) -> Iterator[Claim]:
    hit, observed = found.hit, found.observed
    yield from claims.about_failure(found)
    if not found.route.shows_no_trouble:
        yield from hang.about_hang(found)
        if not found.hang or observed.culprit.basis == "error":
            yield from claims.about_ranks(found)
        yield from claims.about_livelock(found)
        yield from claims.about_route(found)
        yield from claims.about_hit(found, hit) if hit else ()
        yield from (claims.about_other(c) for c in found.candidates if c is not hit)
    elif not observed.culprit.failures:
        count = len(found.files.logs)
        yield claims.inferred(say("No log shows a failure ({count} read).", count=count))
    yield from claims.about_setup(found)


def _without_case_file(claim: Claim) -> Claim:
    return claim.model_copy(update={"sources": [s for s in claim.sources if s.file != "case.yaml"]})


def _cause(found: Investigation) -> Iterator[Text]:
    if found.hit and found.has_cause:
        yield advice.cause_of(found.hit)
    elif found.hit or not found.hang:
        yield answer.outcome(found)
    if not found.hit:
        yield from map(answer.unconfirmed, found.open_candidates)
    yield from answer.about_owner(found)


def _quotes(found: Investigation) -> list[Quote]:
    """The first failure with its stack, and the other lines that the answer rests on."""
    observed, reading, quotes = found.observed, found.reading, []
    if reading:
        line, *after = reading.message
        quotes = [Quote(source=reading.line.source, before=reading.stack, line=line, after=after)]
    lines = [*(found.hit.proof.lines if found.hit else ()), observed.culprit.accusation]
    lines.append(observed.livelock and observed.livelock.first)
    for other in dict.fromkeys(filter(None, lines)):
        if other.kind != "frame" and not (reading and other.shown in reading.message):
            quotes.append(Quote(source=other.source, line=other.shown))
    return quotes[:_MOST_QUOTES]


def about_similar(trace: Trace) -> Text:
    values = {"session": trace.session_id, "summary": trace.summary}
    pending = any(fix.outcome == "pending" for fix in trace.fixes)
    if trace.status == "in_progress" or (trace.status == "resolved" and pending):
        return say(
            "A similar diagnosis is still open. To continue it, write `resume: {session}` in "
            "case.yaml. It says: {summary}",
            **values,
        )
    return say(
        "A similar failure was diagnosed before, and `traces/{session}.yaml` records it. It "
        "says: {summary}",
        **values,
    )


def _fix(found: Investigation) -> Iterator[Text]:
    if found.status == "healthy":
        yield say("There is nothing to fix.")
    elif found.history.is_escalated:
        yield advice.ESCALATED
    elif found.hit:
        yield from advice.fix_steps(found.hit)
    elif found.is_emergency:
        yield from advice.STABILISE
    yield from searching.further_steps(found)


def _bug_report(found: Investigation) -> str | None:
    if not (found.reading and searching.wants_bug_report(found)):
        return None
    facts = found.observed.facts
    setup = [f"{name} {version}" for name, version in facts.versions.items()]
    setup += [f"platform {facts.platform}"] * bool(facts.platform)
    return failure.bug_report(found.reading, without_secrets(found.observed.symptom), setup)


def _reliability(found: Investigation) -> Iterator[Text]:
    if found.hit:
        yield from advice.reliability(found, found.hit)
    elif found.status == "healthy":
        yield say(
            "Wrong numbers and slowness may not show in a log. If you saw either, give it as "
            "the symptom (`--symptom`, or `symptom` in case.yaml)."
        )
    elif not found.is_emergency:
        words = found.history.session, "--cause", "TEXT", "--fix", "TEXT"
        yield say(
            "This report names no cause. Once you know it, record it for the next time: "
            "`{command}`",
            command=advice.command(found, "postmortem", *words),
        )
    else:
        yield say("This report names no cause.")
    yield from advice.about_restart(found)
    yield from advice.version_doubts(found)
    yield from map(about_similar, found.similar_traces)
