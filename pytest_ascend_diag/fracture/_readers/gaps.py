"""What shows that a transcript was not read whole, and so forbids a clean verdict."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.errors import InputError
from ..._model.text import say
from .events import WORDS, Event, Session, Transcript

_COPY_AGAIN = say("Copy the file again once the agent has stopped.")
_UNSUPPORTED = say(
    "If the file is complete, this release cannot read what that version of the agent writes."
)


def skipped_records(session: Session) -> Iterator[InputError]:
    file, damaged, unknown, opaque = session.file, session.damaged, session.unknown, session.opaque
    if damaged:
        problem = say("lines that are not valid JSON were left out: {count}.", count=len(damaged))
        yield InputError(file, problem, _COPY_AGAIN, damaged[0])
    if unknown:
        problem = say("calls of an unknown form were left out: {count}.", count=len(unknown))
        line = unknown[0] if isinstance(unknown[0], int) else None
        yield InputError(file, problem, _UNSUPPORTED, line)
    if opaque:
        problem = say(
            "Codex scripts were left out, because the file does not show what they ran: {count}.",
            count=len(set(opaque)),
        )
        remedy = say("Use a rollout that has `item_completed` records, as current Codex writes.")
        yield InputError(file, problem, remedy, opaque[0])


def missing_children(transcript: Transcript) -> Iterator[InputError]:
    for child in transcript.sessions:
        if not child.events and child.file != transcript.root.file:
            problem = say("the session `{id}` has no messages.", id=child.id)
            yield InputError(child.file, problem, _COPY_AGAIN)
    started = {event.child for event in transcript.events() if event.child}
    if absent := len(started - {session.id for session in transcript.sessions}):
        yield InputError(
            transcript.root.file,
            say("the sessions of some subagents are missing: {count}.", count=absent),
            say("Copy the subagents' files along with it, or set `scope: current` in case.yaml."),
        )


def no_work(transcript: Transcript) -> InputError | None:
    """A talk without any call is whole. One without an answer, or with strange calls, is not."""
    if any(map(_is_understood, transcript.events())):
        return None
    file, kinds = transcript.root.file, {event.kind for event in transcript.events()}
    if not kinds <= {*WORDS}:
        return InputError(file, say("none of its tool calls was understood."), _UNSUPPORTED)
    if not kinds & {"agent", "stop"}:
        return InputError(file, say("holds no answer of the agent."), _COPY_AGAIN)
    return None


def _is_understood(event: Event) -> bool:
    is_call = event.kind not in (*WORDS, "other") and event.status != "unfinished"
    return is_call and bool(event.text or event.paths or event.child)
