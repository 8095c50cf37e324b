"""Evidence: pieces of the transcript, unchanged but for masked secrets."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._files.secrets import masked_text
from ..._model.results import Source
from ..._model.text import Text, say
from .._analysis.framework import short_name
from .._analysis.history import Failure, Remark
from .._readers.events import SEAM, Event

MOST_QUOTES = 6
_MOST_ITEMS = 30
_LONGEST_QUOTE = 1500
_LINES_OF_OUTPUT = 5
# Masking sees this much past a cut, so that no secret loses the part that gives it away.
_MASKED_AHEAD = 500


class Quote(NamedTuple):
    event: Event
    caption: Text
    text: str


@functools.lru_cache(maxsize=1024)
def safe(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """Masked, shortened, and without the lone surrogates that JSON can hold and UTF-8 cannot."""
    shown = masked_text(text[: longest + _MASKED_AHEAD])[:longest]
    return shown.encode("utf-8", "replace").decode("utf-8")


def quotes(items: Iterable[Failure | Remark | Event], entity: str | None) -> list[Quote]:
    """Each piece once, however often the agent met it."""
    found: dict[str, Quote] = {}
    for item in itertools.islice(items, _MOST_ITEMS):
        for event, caption, text in _pieces(item, short_name(entity or "")):
            for piece in text.split(SEAM):
                piece = piece.strip("\r\n").rstrip()
                if piece.strip() and piece not in found:
                    found[piece] = Quote(event, caption, safe(piece))
        if len(found) >= MOST_QUOTES:
            break
    return list(found.values())[:MOST_QUOTES]


def source_of(event: Event, files: dict[str, str]) -> Source:
    if isinstance(event.place, int):
        return Source(file=files[event.session], line=event.place)
    return Source(file=files[event.session], key=safe(event.place or "") or None)


def _pieces(item: Failure | Remark | Event, name: str) -> Iterator[Quote]:
    if isinstance(item, Failure):
        if item.written and item.blame.by == "code":
            yield from _of_event(item.written, name)
        yield from _command(item.run)
        yield _output(item.run, item.error.excerpt or _tail(item.run.output))
    elif isinstance(item, Event):
        yield from _of_event(item, name)
    elif item.text in item.event.text or item.text in item.event.output:
        yield Quote(item.event, _caption(item.event), item.text)
    else:
        yield from _of_event(item.event, name)


def _of_event(event: Event, name: str) -> Iterator[Quote]:
    caption = _caption(event)
    if event.kind == "write":
        # One line only: a patch has its marks between the lines.
        lines = [
            line.strip()
            for line in event.text.split("\n")
            if line not in (event.old or "").split("\n")
        ]
        informative = [line for line in lines if f".{name}" in line] or [
            line for line in lines if "(" in line
        ]
        line = next(iter(informative or filter(None, lines)), "")
        yield Quote(event, caption, line if line in (event.command or event.text) else "")
    elif event.kind == "read":
        heading = re.search(r"# .+", event.output) if event.path.endswith(".md") else None
        yield Quote(
            event, caption, heading[0] if heading else event.output.strip().partition("\n")[0]
        )
    elif event.kind in ("run", "search"):
        yield from _command(event) if event.command else [Quote(event, caption, event.text)]
        if event.kind == "run" or len(event.output) < 100:
            yield _output(event, _tail(event.output))
    else:
        yield Quote(event, caption, event.text)


def _command(event: Event) -> Iterator[Quote]:
    if event.verbatim:
        yield Quote(event, say("Command"), event.command)
    else:
        yield Quote(
            event, say("Part of the command"), max(re.findall(r"[^\s'\"]*", event.command), key=len)
        )


def _output(run: Event, text: str) -> Quote:
    lines = SEAM.join(text.split("\n")[-2:]) if run.numbered else text
    return Quote(run, say("Output"), lines)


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
