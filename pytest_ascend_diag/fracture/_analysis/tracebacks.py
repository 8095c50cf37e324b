"""Python tracebacks, as the interpreter and each of pytest's styles print them."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass
from typing import NamedTuple

from . import cues
from .framework import Framework

_NATIVE = re.compile(r'(?:E )?\s*File "(.+)", line (\d{1,9})(?:, in (.+))?')
_SHORT = re.compile(r"(\S+\.py):(\d{1,9}): in (\S+)")
# pytest's long style names the place after the source.
_LONG = re.compile(r"(\S+\.py):(\d{1,9}): ?\w*$")
_DEFINITION = re.compile(r"\s*def (\w+)\(")
_CLASS = r"((?:\w+\.)*(?:[A-Z]\w*)?(?:Error|Exception|Failed|Interrupt)|\w+\.error)"
_RAISED = re.compile(rf"(?:E +|\S+\.py:\d+: |FAILED \S+ - )?{_CLASS}(?:: ?(.*))?$")
_ANY_CLASS = re.compile(r"(?:E +)?((?:\w+\.)*[A-Z]\w+)(?:: (.*))?$")
_CARETS = re.compile(r"\s*[~^]+\s*$")
_LINK = ("The above exception was the direct cause", "During handling of the above exception")
_HEADER = "Traceback (most"
_MOST_MESSAGE_LINES = 6
_MOST_EXCERPT_LINES = 12
_MOST_LINKS = 20


@dataclass(slots=True)
class Frame:
    path: str
    function: str
    source: str = ""
    # The part of the source that the interpreter underlined.
    marked: str = ""
    # Its place in the output, and in its file.
    start: int = 0
    line: int = 0


class Traceback(NamedTuple):
    name: str
    message: str
    frames: tuple[Frame, ...]
    # The lines worth quoting.
    start: int
    end: int


def last_chain(lines: list[str], framework: Framework) -> tuple[list[Traceback], bool]:
    """The last failure in `lines`, first error first, and whether its opening line is there."""
    start, links = None, list[int]()
    for at, line in enumerate(lines):
        if line.startswith(_LINK):
            links.append(at)
        elif line.startswith(_HEADER) and not (links and at - links[-1] <= 2):
            start, links = at, []
    edges = itertools.pairwise([start or 0, *links[:_MOST_LINKS], len(lines)])
    found = (parse_traceback(lines[:end], begin, framework) for begin, end in edges)
    return list(filter(None, found)), start is not None


def passes_through(frames: tuple[Frame, ...], framework: Framework) -> bool:
    return any(framework.is_source(frame.path) for frame in frames)


def without_children(lines: list[str], framework: Framework) -> list[str]:
    """Blanks the tracebacks of the framework's own scripts, which ran in another process."""
    kept = list(lines)
    for at, line in enumerate(lines[:-1]):
        first = _NATIVE.match(lines[at + 1]) if line.startswith(_HEADER) else None
        chained = any(above.startswith(_LINK) for above in lines[max(at - 2, 0) : at])
        if first and first[3] == "<module>" and framework.is_source(first[1]) and not chained:
            rest = (i for i in range(at + 1, len(lines)) if not lines[i].startswith(" "))
            end = next(rest, len(lines) - 1) + 1
            kept[at:end] = [""] * (end - at)
    return kept


def parse_traceback(lines: list[str], start: int, framework: Framework) -> Traceback | None:
    frames = frames_in(lines, start)
    raised = _raised(lines, frames[-1].start if frames else start, bool(frames))
    if raised is None:
        return None
    at, name, first = raised
    more = continuation(lines, at, first, name, framework)
    message = framework.without_noise("\n".join([first, *more]))
    end = at + 1 + len(more)
    shown = [frame.start for frame in frames[-3:] if end - frame.start <= _MOST_EXCERPT_LINES]
    return Traceback(name, message, tuple(frames), min([*shown, at]), end)


def frames_in(lines: list[str], start: int) -> list[Frame]:
    frames: list[Frame] = []
    function, pointed = "", None
    for at in range(start, len(lines)):
        line = lines[at]
        if ".py" in line or 'File "' in line:
            if found := _NATIVE.match(line) or _SHORT.match(line):
                frames.append(_frame(found[1], found[3] or "", lines, at + 1))
                frames[-1].start, frames[-1].line = at, int(found[2])
            elif pointed is not None and (found := _LONG.match(line)):
                frames.append(_frame(found[1], function, lines, pointed))
                frames[-1].line = int(found[2])
                function, pointed = "", None
        if line.startswith(">"):
            pointed = at
        elif "def " in line and pointed is None and (found := _DEFINITION.match(line)):
            function = found[1]
    return frames


def _frame(path: str, function: str, lines: list[str], at: int) -> Frame:
    source, below = [*lines[at : at + 2], "", ""][:2]
    if not source.startswith(("  ", ">")) or _NATIVE.match(source):
        return Frame(path, function, start=at)
    marked = source[len(below) - len(below.lstrip()) : len(below)] if _CARETS.match(below) else ""
    return Frame(path, function, source.lstrip("> ").rstrip(), marked, at)


def _raised(lines: list[str], start: int, after_frame: bool) -> tuple[int, str, str] | None:
    for at in range(start, len(lines)):
        line = lines[at]
        if line.startswith(" ") or not line:
            continue
        if found := _RAISED.match(line) or (after_frame and _ANY_CLASS.match(line)):
            # Without a frame, `Error: …` and `Failed` are a program's own words.
            if after_frame or found[1] not in ("Error", "Failed"):
                return at, found[1], found[2] or ""
        elif line.startswith("E  ") and line[1:].lstrip().startswith("assert "):
            return at, "AssertionError", line[1:].strip()
    return None


def continuation(
    lines: list[str], at: int, first: str, name: str, framework: Framework
) -> list[str]:
    """The message's other lines. What else the program printed may follow without a break."""
    in_pytest = lines[at].startswith("E ")
    said = [first]
    for line in lines[at + 1 : at + _MOST_MESSAGE_LINES]:
        # With `--tb=line`, pytest marks only the first line.
        if in_pytest and not line.startswith("    "):
            belongs, line = line.startswith("E "), line[1:]
        elif line.strip("\0 "):
            leads_on = said[-1].endswith(":") or not framework.reason("\n".join(said))
            explains = line.startswith((" ", "\t")) or cues.ADVICE.search(line)
            coded = framework.reason(line) != " ".join(line.split())
            belongs = bool(leads_on or explains or coded or name == "AssertionError")
        else:
            break
        # With the frames filtered out, the next error of the chain follows at once.
        chained: object = first and line.endswith(f"Error: {first}")
        chained = chained or line.lstrip().startswith("raise ")
        chained = chained or (framework.side_effect(line) and framework.reason("\n".join(said)))
        if not belongs or chained or framework.native_frame(line.strip()):
            break
        said.append(line.strip())
    return said[1:]
