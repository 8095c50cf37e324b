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
from .._readers.lines import without_secrets
from .._state.traces import Trace
from . import advice, claims, failure, hang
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
    related_fixes: list[Text]
    switch_off: list[Claim]
    bug_report: str | None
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
        *hang.about_hang(found.hang, found.recordings),
        *(() if found.hang and observed.culprit.basis != "error" else claims.about_ranks(observed)),
        *claims.about_livelock(observed),
        *claims.about_route(found),
        *(claims.about_hit(hit, observed) if hit else ()),
        *(claims.about_other(c) for c in found.candidates if c is not hit),
        *claims.about_setup(observed),
    ]
    is_well = found.status == "healthy"
    if found.route.shows_no_trouble:
        count = len(found.files.logs)
        chain = [claims.inferred(say("Files read, with no failure in them: {count}.", count=count))]
        if observed.culprit.failures:
            chain = list(claims.about_failure(observed))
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
        related_fixes=list(advice.about_fixes(found)),
        switch_off=list(_switch_off(found)),
        bug_report=_bug_report(found),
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
    """What the evidence alone says, if it says anything."""
    if found.hang and not (found.reading and found.reading.nature not in ("waiting", "secondary")):
        return hang.headline(found.hang)
    return failure.summary(found.reading) if found.reading else outcome(found)


def outcome(found: Investigation) -> Text:
    """What the knowledge base makes of it."""
    if hit := found.hit:
        return {
            "cause": say("The known cause: {cause}", cause=cause_of(hit)),
            "kind": say("The kind of failure, not yet its cause: {cause}", cause=cause_of(hit)),
            "lead": say("A lead, not confirmed: {cause}", cause=cause_of(hit)),
        }[hit.strength]
    if found.status == "healthy" and found.observed.culprit.failures:
        return say("Healthy: the logs hold errors, but none of them stopped the job.")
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
    if found.features and not (found.is_emergency or found.history.is_escalated):
        return say("Switch off {feature}.", feature=next(advice.about_features(found)))
    if found.related_fixes and not found.history.is_escalated:
        return say("Read the related fixes, first {fix}", fix=next(advice.about_fixes(found)))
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
    began_alone = culprit.waiting_ranks or culprit.basis != "error"
    if found.first_rank is not None and began_alone and not found.hang:
        yield say("It began on rank {rank}.", rank=found.first_rank)
    if found.hang and headline(found) != hang.headline(found.hang):
        yield hang.headline(found.hang)
    elif found.reading and not found.hang and not (hit and hit.strength == "cause"):
        yield failure.whose_bug(found.reading)
        yield from failure.where_to_ask(found.reading)
    if found.reading if hit or not found.hang else found.history.is_escalated:
        yield outcome(found)
    if hit and (hit.is_firm or hit.entry.severity == "data-loss-risk"):
        yield _remedy(hit)
    elif not hit and (leading := next(iter(found.open_candidates), None)):
        yield say(
            "An unconfirmed hypothesis is `{id}`: {cause}",
            id=leading.entry.id,
            cause=cause_of(leading),
        )
    if found.features:
        names = [active.feature.name.text() for active in found.features]
        yield say("No error points the way. The logs show these switched on: {names}.", names=names)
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
    yield from _further_steps(found)


def _further_steps(found: Investigation) -> Iterator[Text]:
    if found.hang and not found.history.is_escalated:
        yield hang.what_to_do(found.hang)
    elif _lacks_recordings(found):
        yield advice.HOW_TO_RECORD
    if found.searches_further:
        yield from advice.about_procedure(found.procedure) if found.procedure else ()
        yield from advice.about_postmortems(found)
        # Only the innermost project is worth fetching, and only at a known version.
        for index, search in enumerate(found.source_searches):
            if search.state != "absent" or (search.version and not index):
                yield from advice.about_source(found, search)
    if found.searches_further or (found.hit and found.hit.strength != "cause"):
        yield from advice.offer_of_history(found)
    if _wants_bug_report(found):
        yield say("A draft of a bug report is in `bug_report.md`.")
    for gap in found.data_gaps:
        yield from advice.about_data(gap)


def _lacks_recordings(found: Investigation) -> bool:
    is_recorded = any(recording.calls for recording in found.recordings)
    waits = found.timed_out and "interrupt" in found.route.categories
    # The recorder is torch's, and shows nothing of a timeout that has another known reason.
    frames = found.reading.frames if found.reading else []
    if any(frame.package.startswith(("mindspore", "paddle")) for frame in frames):
        return False
    if found.hit and "first-rank" not in found.hit.entry.references:
        return False
    return waits and not (is_recorded or found.observed.livelock or found.is_emergency)


def _switch_off(found: Investigation) -> Iterator[Claim]:
    for active, text in zip(found.features, advice.about_features(found), strict=True):
        yield claims.seen(text, *([active.line.source] if active.line else []))


def _wants_bug_report(found: Investigation) -> bool:
    reading = found.reading
    is_open = not (found.hit and found.hit.strength == "cause") and not found.hang
    return bool(
        is_open and reading and (not found.hit or reading.nature in ("bug", "refused", "device"))
    )


def _bug_report(found: Investigation) -> str | None:
    if not (found.reading and _wants_bug_report(found)):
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
    yield from filter(None, [advice.about_restart(found)])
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
