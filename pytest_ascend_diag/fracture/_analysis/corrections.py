"""Whether a person corrects the agent, or asks for the next thing."""

from __future__ import annotations

from .._readers.events import WORDS, Event
from . import cues
from .history import Remark
from .words import remark_with

_EVENTS_AHEAD = 8
_ANYTHING = cues.Cue(r"\w|[\u4e00-\u9fff]")


def correction(
    said: Event, events: list[Event], in_trouble: bool, written: set[str]
) -> Remark | None:
    """`written` holds the files that the agent has written so far."""
    if remark := remark_with(cues.CORRECTION, said):
        return remark
    approves = not in_trouble and remark_with(cues.APPROVAL, said)
    if not approves and (remark := remark_with(cues.DIRECTION, said)):
        return remark
    if remark_with(cues.DROPPING, said):
        return None
    if in_trouble and (remark := remark_with(cues.GUIDANCE, said)):
        return remark
    answer = events[said.index + 1 : said.index + 1 + _EVENTS_AHEAD]
    if _concedes(answer) and not remark_with(cues.DISSATISFIED, said):
        return remark_with(_ANYTHING, said)
    edit = _own_edit(answer, written)
    if in_trouble and not any(remark_with(cue, said) for cue in (cues.APPROVAL, cues.GO_ON)):
        if edit:
            return remark_with(_ANYTHING, said)
        asks = remark_with(cues.HYPOTHESIS, said) or remark_with(cues.DISSATISFIED, said)
        return None if asks else remark_with(cues.OBJECTION, said)
    # A new wish is mostly met by adding code, and a correction by replacing some.
    if approves or not edit or (edit.old is not None and edit.old in edit.text):
        return None
    return remark_with(cues.OBJECTION, said)


def _concedes(answer: list[Event]) -> bool:
    """It owns up, and gets back to work. "Sorry, I cannot" does not."""
    if not answer or answer[0].kind != "agent" or not cues.CONCESSION.search(answer[0].text):
        return False
    return any(event.kind not in WORDS for event in answer[1:2])


def _own_edit(answer: list[Event], written: set[str]) -> Event | None:
    """The answer's first write, if it is to a file that the agent wrote."""
    first = next((event for event in answer if event.kind in ("human", "write")), None)
    return first if first and first.kind == "write" and first.path in written else None
