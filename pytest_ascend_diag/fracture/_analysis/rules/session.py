"""The types that concern the session as a whole: C5 and C6."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._readers.events import WORDS, Event
from .. import cues
from ..catalogue import CORRECTIONS_FOR_C6
from ..history import History, Remark
from ..words import remark_with
from .occurrences import Occurrence, Signal

_TASK_RUN = re.compile(r"test|build|compile|\bmake\b|ninja", re.I)


def from_session(history: History, root: str) -> Iterator[Occurrence]:
    said, least = history.corrections, CORRECTIONS_FOR_C6
    if len(said) >= least:
        yield Occurrence("C6", None, ("user_intervened",), said, count=len(said), threshold=least)
    yield from _unfinished(history, [event for event in history.events if event.session == root])


def _unfinished(history: History, main: list[Event]) -> Iterator[Occurrence]:
    last_pass, failing = _last_state(history)
    since = [event for event in main if event.index > last_pass]
    failed = [failing] if failing else []
    obstacles = sorted({f.blame.entity for f in history.failures() if f.run is failing})
    signals: tuple[Signal, ...] = ("unfinished", "operation_failed") if failing else ("unfinished",)
    for event in [e for e in since if e.kind == "human" and e is not main[0]][-2:]:
        if remark := _gave_up(event, since, bool(failing)):
            yield Occurrence(
                "C5", None, signals, [remark, *failed], form="gave_up", names=obstacles
            )
    final = next((event for event in reversed(since) if event.kind != "prompt"), None)
    admitted = remark_with(cues.UNFINISHED, final) if final and final.kind == "agent" else None
    if failing and (admitted or _is_last_word(failing, history)):
        shown: list[Event | Remark] = [failing, admitted] if admitted else [failing]
        yield Occurrence("C5", None, signals, shown, form="failing", names=obstacles)
    elif admitted and history.failed and last_pass < max(history.failed):
        complete = history.uses_framework
        yield Occurrence("C5", None, signals, [admitted], form="admitted", complete=complete)
    elif final and final.kind == "stop":
        form = "broke_off" if final.status == "error" else "interrupted"
        yield Occurrence("C5", None, signals, [final, *failed], form=form, complete=False)


def _gave_up(said: Event, since_pass: list[Event], failing: bool) -> Remark | None:
    work = [event for event in since_pass if event.kind not in WORDS]
    # "Never mind, use fp16" leads on to more work.
    if not failing and any(e.kind in ("write", "delegate") and e.index > said.index for e in work):
        return None
    # "Never mind" straight after a success drops a wish, and not the task.
    asked = next(event.index for event in since_pass if event.kind == "human")
    begun = (e for e in work if e.kind == "write" or e.index > asked)
    under_way = failing or any(event.index < said.index for event in begun)
    return remark_with(cues.DISSATISFIED, said) or (
        remark_with(cues.DROPPING, said) if under_way else None
    )


def _last_state(history: History) -> tuple[int, Event | None]:
    """The place of the last run that passed, and the run that failed after it."""
    at = max((at for at in history.failed if at not in history.trials), default=-1)
    failing = history.events[at] if at >= 0 else None
    passes = (history.events[at] for at in reversed(history.passed) if at not in history.trials)
    for run in passes:
        if not failing or run.index < at:
            return run.index, failing
        # A formatter's success does not mend a test.
        if _is_task_run(run, history) or run.command == failing.command:
            return run.index, None
    return -1, failing


def _is_last_word(failing: Event, history: History) -> bool:
    """A later run whose result was filtered out or never read may have passed."""
    later = (history.events[at] for at in history.exercising - history.trials if at > failing.index)
    unread = any(run.redirected and run.status == "ok" for run in later)
    return _is_task_run(failing, history) and not unread


def _is_task_run(run: Event, history: History) -> bool:
    return run.index in history.exercising or bool(_TASK_RUN.search(run.command))
