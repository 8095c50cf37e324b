"""The events of a Chrome trace of any size, each with its original text."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from ..._files.text import read_pieces
from ..._model.errors import InputError
from ..._model.text import say

_LONGEST_EVENT = 1 << 24
_OPENING = re.compile(r'\s*\[|.*?"traceEvents"\s*:\s*\[', re.DOTALL)
_BETWEEN = re.compile(r"[\s,]*")
_LAST_JOINT = re.compile(r".*\}(?=\s*,\s*\{)", re.DOTALL)
_DECODER = json.JSONDecoder()


class Event(msgspec.Struct, gc=False):
    """All that is decoded of most events."""

    ph: Any = None
    # In microseconds. The profiler writes some as strings.
    ts: float = math.nan
    dur: float = 0.0


# The texts are kept because decoding would round a numeric timestamp.
_Batch = tuple[list[Event], list[msgspec.Raw]]
_TIMINGS = msgspec.json.Decoder(list[Event], strict=False)
_TEXTS = msgspec.json.Decoder(list[msgspec.Raw])


def read_events(path: Path) -> Iterator[_Batch]:
    """Many at a time."""
    pieces = read_pieces(path)
    text, count, fresh = next(pieces, ""), 0, True
    if not (opening := _OPENING.match(text)):
        raise _broken(path, count)
    position = opening.end()
    while True:
        position = _BETWEEN.match(text, position).end()  # type: ignore[union-attr]
        if text.startswith("]", position):
            return
        found = (fresh and _many(text, position)) or _one(text, position)
        if found:
            (batch, position), fresh = found, False
            count += len(batch[0])
            yield batch
        elif (more := next(pieces, "")) and len(text) - position <= _LONGEST_EVENT:
            text, position, fresh = text[position:] + more, 0, True
        else:
            raise _broken(path, count)


def _many(text: str, start: int) -> tuple[_Batch, int] | None:
    """Up to what looks like the last event's start. Were it inside one, this would be no JSON."""
    if not (joint := _LAST_JOINT.match(text, start)):
        return None
    events = f"[{text[start : joint.end()]}]"
    try:
        return (_TIMINGS.decode(events), _TEXTS.decode(events)), joint.end()
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return None


def _one(text: str, start: int) -> tuple[_Batch, int] | None:
    """Slower, but it takes `NaN`, and finds the very event at which a trace breaks."""
    try:
        event, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    if not isinstance(event, dict):
        return None
    try:
        timing = Event(event.get("ph"), float(event["ts"]), float(event.get("dur", 0)))
    except (KeyError, TypeError, ValueError, OverflowError):
        timing = Event(event.get("ph"))
    return ([timing], [msgspec.Raw(text[start:end])]), end


def _broken(path: Path, events: int) -> InputError:
    return InputError(
        path,
        say("the trace is cut short or malformed at event {number}.", number=events + 1),
        say("Copy or export it again. Until then, the traces in `splits/` show only the kernels."),
    )
