"""The report's content: four parts always, the mechanism and the timeline when called for."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from pydantic import BaseModel

from ..._model.results import Source
from ..._model.text import Text, say
from .._analysis.failures import Failure
from .._analysis.gaps import version_doubts
from .._analysis.lookup import Candidate
from .._investigation import Investigation
from .._state.traces import Trace
from . import advice, claims
from .advice import cause_of, fixes_of
from .claims import Claim
from .questions import questions_of

_FRAMES, _ERROR_LINES, _TIMELINE_ROWS, _ROW_CHARACTERS = 4, 8, 12, 200
_SWITCH = re.compile(
    r"`((?:--|export |source |unset |pip (?:un)?install )[^`]+|[A-Z]+_[A-Z_]+[^`]*)`"
)
_REMEDIES = {
    "env-var": say("The remedy is in the environment."),
    "config-change": say("The remedy is a change of set-up."),
    "install": say("The remedy is a change to what is installed."),
    "code-patch": say("The remedy is a change to code."),
    "pending-investigation": say("The remedy takes a further search."),
}


class TimelineRow(BaseModel):
    clock: str
    ranks: str
    line: str
    source: Source


class ReportContent(BaseModel):
    headline: Text
    conclusion: list[Text]
    next_step: Text | None
    claims: list[Claim]
    # The end of the failing process's stack.
    excerpt: list[str]
    background: list[Text]
    fix: list[Text]
    questions: list[Text]
    reliability: list[Text]
    mechanism: Text | None
    timeline: list[TimelineRow]


def content_of(found: Investigation) -> ReportContent:
    hit, observed = found.hit, found.observed
    chain = [
        *claims.about_failure(observed),
        *claims.about_ranks(observed),
        *claims.about_livelock(observed),
        *claims.about_route(found),
        *(claims.about_hit(hit, observed) if hit else ()),
        *(claims.about_other(c) for c in found.candidates if c is not hit),
        *claims.about_setup(observed),
    ]
    is_well = found.status == "healthy"
    if found.route.shows_no_trouble:
        count = len(found.files.logs)
        chain = [claims.verified(say("Files read, with no failure in them: {count}.", count=count))]
        chain += claims.about_setup(observed)
    # The chain of evidence explains a plain error. It does not explain a job that hangs.
    first = observed.culprit.first_failure
    puzzling = found.settings.explain or not first or first.role != "own"
    mechanism = hit.entry.mechanism if hit and puzzling else None
    return ReportContent(
        headline=headline(found),
        conclusion=list(_conclusion(found)),
        next_step=next_step(found),
        claims=chain,
        excerpt=list(excerpt(first, found.knowledge.classes.consequence))
        if first and not is_well
        else [],
        background=[] if is_well else list(advice.background(found)),
        fix=list(_fix(found)),
        questions=questions_of(found),
        reliability=list(_reliability(found)),
        mechanism=mechanism.text() if mechanism else None,
        timeline=[] if is_well else _timeline(found),
    )


def headline(found: Investigation) -> Text:
    if hit := found.hit:
        return cause_of(hit)
    if found.status == "healthy":
        return say("Healthy: neither the logs nor the symptom show a failure.")
    if found.history.is_escalated:
        return say("Escalated: no third fix is proposed.")
    if found.route.shows_no_trouble and not found.unreadable:
        return say("Not covered: no failure was seen, but no file shows a job at work either.")
    if found.route.shows_no_trouble:
        return say("Not covered: no failure was seen, but some of the evidence could not be read.")
    return say("Not covered: the knowledge base holds no cause that this evidence confirms.")


def next_step(found: Investigation) -> Text | None:
    if found.status == "healthy":
        return None
    if found.hit:
        return fixes_of(found.hit)[0]
    asked = [] if found.is_emergency else questions_of(found)
    return next(itertools.chain(asked, _fix(found)), None)


def earlier(trace: Trace) -> Text:
    values = {"session": trace.session_id, "summary": trace.summary}
    pending = any(fix.outcome == "pending" for fix in trace.fixes)
    if trace.status == "in_progress" or (trace.status == "resolved" and pending):
        return say(
            "A similar diagnosis is still open; continue it with `resume: {session}`. {summary}",
            **values,
        )
    return say(
        "A similar diagnosis, `{session}`, has ended; consult its trace. {summary}", **values
    )


def excerpt(failure: Failure, wrappers: frozenset[str]) -> Iterator[str]:
    frames = [line for line in failure.lines if line.kind == "frame"]
    before = [line for line in frames if line.number < failure.headline.number] or frames
    informative = (e for e in failure.errors if e is failure.headline or not e.matches & wrappers)
    errors = [line for line in informative if any(map(str.isalnum, line.message))]
    start = max(0, errors.index(failure.headline) - 2) if failure.headline in errors else 0
    kept = {*before[-_FRAMES:], *errors[start : start + _ERROR_LINES]}
    shown = (line.shown for line in failure.lines if line in kept)
    return (text for text, _ in itertools.groupby(shown))


def _conclusion(found: Investigation) -> Iterator[Text]:
    hit, culprit = found.hit, found.observed.culprit
    if found.status == "healthy":
        return
    if culprit.rank is not None and (culprit.waiting_ranks or culprit.basis != "error"):
        yield say("It began on rank {rank}.", rank=culprit.rank)
    if hit:
        yield _remedy(hit)
    elif leading := next((c for c in found.candidates if c.status == "provisional"), None):
        yield say(
            "An unconfirmed hypothesis is `{id}`: {cause}",
            id=leading.entry.id,
            cause=cause_of(leading),
        )
    if found.is_emergency:
        yield say("This is an emergency, so stabilising comes first.")


def _remedy(hit: Candidate) -> Text:
    """Names the switch, and leaves the steps to the part about the fix."""
    if hit.entry.severity == "data-loss-risk":
        return say("Halt the job: data may be corrupt.")
    opening = fixes_of(hit)[0].render(code=lambda code: f"`{code}`").partition(". ")[0]
    if hit.entry.fix_type != "pending-investigation" and (codes := _SWITCH.findall(opening)):
        return say("The key to the remedy is `{switch}`.", switch=codes[0])
    return _REMEDIES[hit.entry.fix_type]


def _fix(found: Investigation) -> Iterator[Text]:
    if found.status == "healthy":
        yield say("Nothing needs mending.")
    elif found.history.is_escalated:
        yield advice.ESCALATED
    elif found.hit:
        yield from advice.fix_steps(found.hit)
    elif found.is_emergency:
        yield from advice.STABILISE
    if found.searches_further:
        yield from advice.about_procedure(found.procedure) if found.procedure else ()
        yield from advice.about_postmortems(found)
        for search in found.source_searches:
            yield from advice.about_source(found, search)
        yield from advice.about_upstream(found)
    for gap in found.data_gaps:
        yield from advice.about_data(gap)


def _reliability(found: Investigation) -> Iterator[Text]:
    if found.hit:
        yield from advice.reliability(found, found.hit)
    elif found.status == "healthy":
        yield say(
            "Wrong numbers and slowness may not show in a log: describe them under `symptom`."
        )
    elif not found.is_emergency:
        yield say(
            "No cause is claimed. Once you know it, record it for the next time: `{command}`",
            command=advice.command(
                found, "postmortem", found.history.session, "--cause", "TEXT", "--fix", "TEXT"
            ),
        )
    else:
        yield say("No cause is claimed.")
    yield from version_doubts(found.observed.facts, found.knowledge)
    yield from map(earlier, found.similar_traces)


def _timeline(found: Investigation) -> list[TimelineRow]:
    """Only where the order of events decided, or the case has taken several rounds."""
    culprit, own = found.observed.culprit, found.history.own
    timed = [f for f in culprit.failures if f.time is not None]
    decides = len({f.rank for f in timed}) > 1 and len({(f.time, f.role) for f in timed}) > 1
    if not (decides or found.settings.explain or (own and own.failed_fixes)):
        return []
    # Ranks that report the same thing one after the other share a row.
    runs = itertools.groupby(timed, lambda failure: re.sub(r"\d+", "", failure.headline.message))
    return [_timeline_row(list(run)) for _, run in itertools.islice(runs, _TIMELINE_ROWS)]


def _timeline_row(failures: list[Failure]) -> TimelineRow:
    first, ranks = failures[0], sorted({f.rank for f in failures if f.rank is not None})
    shown = first.headline.shown
    return TimelineRow(
        clock=next(line.clock for line in first.lines if line.time is not None),
        ranks=", ".join(claims.ranges(ranks)),
        line=shown[:_ROW_CHARACTERS] + "…" * (len(shown) > _ROW_CHARACTERS),
        source=first.headline.source,
    )
