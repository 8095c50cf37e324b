"""The answer: a few short lines and the next step, and the fuller conclusion of the report."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.text import Text, say
from .._analysis.lookup import Candidate
from .._analysis.reading import Reading
from .._analysis.stacks import USER
from .._investigation import Investigation
from . import advice, claims, failure, hang, searching
from .questions import Question, questions_of
from .ranks import named

_EMERGENCY = say("Production is down, so restore service first and look for the cause later.")


def headline(found: Investigation) -> Text:
    """What the evidence alone says, if it says anything."""
    if found.hang and _is_only_a_hang(found):
        return hang.headline(found.hang)
    return failure.summary(found.reading) if found.reading else outcome(found)


def brief(found: Investigation) -> Iterator[Text]:
    """For the terminal and the top of the page. The last lines are the first to be left out."""
    hit, reading = found.hit, found.reading
    if found.status == "healthy":
        yield outcome(found)
        return
    if reading and not _is_only_a_hang(found):
        yield from failure.brief(reading)
    elif not found.hang:
        yield from _what_is_seen(found)
    yield from _about_ranks(found)
    if hit and not (found.hang and hit.strength == "kind"):
        yield _as_strong_as(hit, hit.entry.cause.opening(hit.proof.groups))
        yield from [claims.about_fit(fit) for fit in hit.fits if fit.holds is False][:1]
    elif not found.hang or found.history.is_escalated:
        yield outcome(found)
    if found.is_emergency:
        yield _EMERGENCY
    elif reading and not (hit or found.hang):
        yield next(advice.about_codes(found, briefly=True), failure.whose_bug(reading))
    if found.restart and found.restart[0] != "unknown" and not advice.must_halt(hit):
        yield advice.RESTARTS[found.restart[0]]


def conclusion(found: Investigation) -> Iterator[Text]:
    """What follows the headline in the report."""
    hit = found.hit
    if found.status == "healthy":
        return
    if not _is_only_a_hang(found):
        yield from _about_ranks(found)
    yield from about_owner(found)
    # Without a hit, a hang is its own answer. Without a reading, the outcome was the headline.
    shows_outcome = found.history.is_escalated if found.hang and not hit else found.reading
    if shows_outcome:
        yield outcome(found)
    if not hit and (leading := next(iter(found.open_candidates), None)):
        yield unconfirmed(leading)
    if found.features:
        names = [active.feature.name.text() for active in found.features]
        yield say(
            "No error points to a cause. These features are switched on: {names}.", names=names
        )
    if found.is_emergency:
        yield _EMERGENCY
    if step := next_step(found):
        yield say("Next step: {step}", step=step.ask if isinstance(step, Question) else step)


def unconfirmed(candidate: Candidate) -> Text:
    return say(
        "It might be this, but nothing confirms it yet: {cause}", cause=advice.cause_of(candidate)
    )


def about_owner(found: Investigation) -> Iterator[Text]:
    """Whose bug it is and where to take it, unless the cause is known."""
    if found.reading and not found.hang and not found.has_cause:
        yield failure.whose_bug(found.reading)
        yield from failure.where_to_ask(found.reading)


def outcome(found: Investigation) -> Text:
    """What the knowledge base makes of it."""
    if hit := found.hit:
        return _as_strong_as(hit, advice.cause_of(hit))
    if found.status == "healthy" and found.observed.culprit.failures:
        return say("The job looks healthy: its logs hold errors, but none of them stopped it.")
    if found.status == "healthy":
        return say("The job looks healthy: its logs show no failure.")
    if found.history.is_escalated:
        return say("Two fixes have failed already, so no third is proposed.")
    if found.route.shows_no_trouble and not found.unreadable:
        return say("The files show no failure, but none of them shows a job at work either.")
    if found.route.shows_no_trouble:
        return say("No failure was seen, but some files could not be read and may hide one.")
    if found.open_candidates:
        return say("The cause is still open: the logs alone confirm none of the known causes.")
    return say("The cause is still open: none of the known causes fits.")


def next_step(found: Investigation) -> Text | Question | None:
    return None if found.status == "healthy" else next(_steps(found), None)


def _steps(found: Investigation) -> Iterator[Text | Question]:
    """The most promising first."""
    hit, reading = found.hit, found.reading
    if found.history.is_escalated:
        yield advice.ESCALATED
    if not hit or hit.strength == "kind":
        if found.hang:
            yield hang.what_to_do(found.hang)
        if reading and reading.nature == "waiting" and (rank := found.first_rank) is not None:
            yield say("Read the end of rank {rank}'s log, to see what held it up.", rank=rank)
    if hit:
        yield advice.first_fix(hit)
    yield from _steps_without_a_cause(found)


def _steps_without_a_cause(found: Investigation) -> Iterator[Text | Question]:
    reading = found.reading
    if found.is_emergency:
        yield advice.STABILISE[0]
    yield from (searching.handover(gap) for gap in found.data_gaps if gap.command)
    for feature in searching.about_features(found):
        yield say("See whether the symptom goes without {feature}.", feature=feature.text)
    for fix in found.related_fixes:
        yield say(
            "Read commit `{commit}` of {repo}, which may be the fix: `{title}`",
            commit=fix.commit[:12],
            repo=fix.repo,
            title=failure.shortened(fix.title, 80),
        )
    questions = questions_of(found)
    yield from (question for question in questions if question.is_about_a_cause)
    if reading and not reading.is_effect:
        yield from _steps_after(reading)
    yield from questions
    yield from searching.further_steps(found)


def _steps_after(reading: Reading) -> Iterator[Text]:
    if reading.is_asynchronous:
        yield say(
            "Run again with `ASCEND_LAUNCH_BLOCKING=1` and without graph mode, so that the stack "
            "shows the call that really failed."
        )
    if reading.owner == USER and reading.frame:
        place = f"{reading.frame.file}:{reading.frame.number}"
        yield say("Read the code at `{place}`, where the error was raised.", place=place)
    yield from failure.first_search(reading)


def _as_strong_as(hit: Candidate, cause: Text) -> Text:
    return {
        "cause": say("Cause: {cause}", cause=cause),
        "kind": say("Kind of failure (cause still open): {cause}", cause=cause),
        "lead": say("Possible cause, not confirmed: {cause}", cause=cause),
    }[hit.strength]


def _is_only_a_hang(found: Investigation) -> bool:
    return bool(found.hang) and (not found.reading or found.reading.is_effect)


def _what_is_seen(found: Investigation) -> Iterator[Text]:
    """Trouble that raises no error."""
    observed = found.observed
    if lock := observed.livelock:
        yield say(
            "The job makes no progress: its log ends with the same line every {beat} s, at least "
            "{count} times.",
            beat=lock.beat_seconds,
            count=lock.repeats,
        )
        yield say("The line reads: `{line}`", line=failure.shortened(lock.first.shown))
    elif (loss := observed.measures.get("nonfinite_losses")) and loss.value:
        yield say("The loss has become NaN or Inf ({place}).", place=loss.source.describe())
    elif (
        observed.symptom
        and not found.route.shows_no_trouble
        and observed.lines
        and not observed.culprit.failures
    ):
        yield say("The logs show no error, so this answer rests on the symptom that you gave.")


def _about_ranks(found: Investigation) -> Iterator[Text]:
    culprit, first = found.observed.culprit, found.first_rank
    if found.hang:
        yield hang.headline(found.hang)
    elif culprit.basis == "error" and first is not None and culprit.waiting_ranks:
        yield say(
            "Rank {rank} failed first; {others} only timed out while waiting.",
            rank=first,
            others=named(culprit.waiting_ranks),
        )
    elif len(culprit.ranks) > 1 and found.reading:
        yield from (claim.text for claim in claims.about_first_rank(culprit))
