"""Evidence: pieces of the transcript, unchanged but for masked secrets."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import BaseModel

from ..._files.secrets import masked_text
from ..._model.results import Source
from ..._model.text import Text, say
from .._analysis.framework import short_name
from .._analysis.history import Failure, Remark
from .._readers.events import SEAM, Event

_MOST_QUOTES = 6
_MOST_ITEMS = 30
_LONGEST_QUOTE = 1500
_LINES_OF_OUTPUT = 5
# Masking sees this much past a cut, so that no secret loses the part that gives it away.
_MASKED_AHEAD = 500


class Evidence(BaseModel):
    caption: Text
    text: str
    source: Source


class _Piece(NamedTuple):
    event: Event
    caption: Text
    text: str


@functools.lru_cache(maxsize=1024)
def safe(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """Masked, shortened, and without the lone surrogates that JSON can hold and UTF-8 cannot."""
    shown = masked_text(text[: longest + _MASKED_AHEAD])[:longest]
    return shown.encode("utf-8", "replace").decode("utf-8")


def quotes(
    items: Iterable[Failure | Remark | Event], entity: str | None, files: dict[str, str]
) -> list[Evidence]:
    """Each piece once, however often the agent met it."""
    found: dict[str, Evidence] = {}
    for item in itertools.islice(items, _MOST_ITEMS):
        for event, caption, text in _pieces(item, short_name(entity or "")):
            for piece in text.split(SEAM):
                piece = piece.strip("\r\n").rstrip()
                if piece.strip() and piece not in found:
                    source = source_of(event, files)
                    found[piece] = Evidence(caption=caption, text=safe(piece), source=source)
        if len(found) >= _MOST_QUOTES:
            break
    return list(found.values())[:_MOST_QUOTES]


def source_of(event: Event, files: dict[str, str]) -> Source:
    if isinstance(event.place, int):
        return Source(file=files[event.session], line=event.place)
    return Source(file=files[event.session], key=safe(event.place or "") or None)


def _pieces(item: Failure | Remark | Event, name: str) -> Iterator[_Piece]:
    if isinstance(item, Failure):
        if item.written and item.blame.by == "code":
            yield from _of_event(item.written, name)
        yield _command(item.run)
        yield _output(item.run, item.error.excerpt or _tail(item.run.output))
    elif isinstance(item, Event):
        yield from _of_event(item, name)
    elif item.text in item.event.text or item.text in item.event.output:
        yield _Piece(item.event, _caption(item.event), item.text)
    else:
        yield from _of_event(item.event, name)


def _of_event(event: Event, name: str) -> Iterator[_Piece]:
    caption = _caption(event)
    if event.kind == "write":
        # One line only: a patch has its marks between the lines.
        old = (event.old or "").split("\n")
        lines = [line.strip() for line in event.text.split("\n") if line not in old]
        marks = (f".{name}", "(", "")
        line = next((line for mark in marks for line in lines if line and mark in line), "")
        yield _Piece(event, caption, line if line in (event.command or event.text) else "")
    elif event.kind == "read":
        heading = re.search(r"# .+", event.output) if event.path.endswith(".md") else None
        first_line = event.output.strip().partition("\n")[0]
        yield _Piece(event, caption, heading[0] if heading else first_line)
    elif event.kind in ("run", "search"):
        yield _command(event) if event.command else _Piece(event, caption, event.text)
        if event.kind == "run" or len(event.output) < 100:
            yield _output(event, _tail(event.output))
    else:
        yield _Piece(event, caption, event.text)


def _command(event: Event) -> _Piece:
    if event.verbatim:
        return _Piece(event, say("Command"), event.command)
    longest_word = max(re.findall(r"[^\s'\"]*", event.command), key=len)
    return _Piece(event, say("Part of the command"), longest_word)


def _output(run: Event, text: str) -> _Piece:
    lines = SEAM.join(text.split("\n")[-2:]) if run.numbered else text
    return _Piece(run, say("Output"), lines)


def _tail(output: str) -> str:
    return "\n".join(output.rstrip().rsplit("\n", _LINES_OF_OUTPUT)[-_LINES_OF_OUTPUT:])


def _caption(event: Event) -> Text:
    if event.kind in ("human", "agent"):
        return say("The user") if event.kind == "human" else say("The agent")
    path = safe(event.path or ".", 200)
    if event.kind == "write":
        return say("Written to `{path}`", path=path)
    if event.kind == "read":
        return say("Read from `{path}`", path=path)
    return say("Searched for in `{path}`", path=path) if event.kind == "search" else say("Recorded")
