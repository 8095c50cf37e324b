"""The event model that every transcript format is read into."""

from __future__ import annotations

import glob
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

# Stands between pieces that the transcript stores apart, so that no quote runs across them.
SEAM = "\0"

Kind = Literal[
    "human",  # words that a person typed
    "prompt",  # instructions from a parent agent or from the harness
    "agent",  # the model's words and reasoning
    "shell",  # a command line; the analysis takes it apart into the next four
    "search",
    "read",
    "write",
    "run",
    "delegate",
    "other",  # any other tool call
    "stop",  # a turn was cut short
]
Status = Literal["ok", "error", "missing", "timeout", "killed", "aborted", "unfinished"]
WORDS = ("human", "prompt", "agent", "stop")


class Substitution(NamedTuple):
    """An `s` command of sed, in the syntax of Python's regular expressions."""

    pattern: str
    replacement: str
    everywhere: bool
    # The number of the line to change, or a pattern that it must hold.
    address: int | str


@dataclass(slots=True, eq=False)
class Event:
    kind: Kind
    # The words, the command line, the search pattern, the code written, or a run's inline code.
    text: str = ""
    # The file read or written, the places searched, the scripts run, or a shell's folder.
    paths: tuple[str, ...] = ()
    output: str = ""
    status: Status = "ok"
    # None when the transcript lacks the exit status, or the command line hides it.
    exit: int | None = None
    # What a write replaces; None when it writes the whole file.
    old: str | None = None
    substitution: Substitution | None = None
    # The command line that this event is a part of.
    command: str = ""
    # False for a command line that we joined from a list: it cannot be quoted.
    verbatim: bool = True
    # A run whose output went elsewhere, so that its silence means nothing.
    redirected: bool = False
    # Some of its lines were dropped on the way, as by `| grep`.
    filtered: bool = False
    # The file to which a command in the background wrote its output.
    log: str = ""
    # The output was seen with line numbers, so only its single lines are in the transcript.
    numbered: bool = False
    # The session that a `delegate` started.
    child: str = ""
    # Seconds since the epoch, and the line or the record's id in the session's file.
    time: float | None = None
    place: int | str | None = None
    # Set once the sessions are joined into one timeline.
    session: str = ""
    index: int = 0

    @property
    def path(self) -> str:
        return self.paths[0] if self.paths else ""


@dataclass(eq=False)
class Session:
    id: str
    file: Path
    parent: str | None = None
    title: str = ""
    directory: str = ""
    # When it was last active. Only a listing of sessions knows it.
    updated: float | None = None
    events: list[Event] = field(default_factory=list)
    # Lines that are not valid JSON, as when the agent was killed in the middle of one.
    damaged: list[int] = field(default_factory=list)
    # Lines with a script whose calls are neither recorded nor spelt out in it.
    opaque: list[int] = field(default_factory=list)
    # The places of records that look like calls, and are of a type that we do not know.
    unknown: list[int | str] = field(default_factory=list)

    @property
    def short_id(self) -> str:
        """The tail: sessions made close together share a prefix."""
        return self.id[-8:]

    @property
    def started(self) -> float | None:
        return next((event.time for event in self.events if event.time), None)

    @property
    def ended(self) -> float | None:
        return next((event.time for event in reversed(self.events) if event.time), None)

    def add(self, events: list[Event], time: float | None, place: int | str | None) -> None:
        for event in events:
            event.time, event.place = time, place
            if event.kind == "human" and self.parent:
                event.kind = "prompt"
        self.events += events


@dataclass(frozen=True)
class Transcript:
    format: str
    # The main session first; a parent comes before its children.
    sessions: list[Session]
    # The main session was taken for being the most recently active one, out of this many.
    guessed_among: int = 0

    @property
    def root(self) -> Session:
        return self.sessions[0]

    def events(self) -> Iterator[Event]:
        return (event for session in self.sessions for event in session.events)

    @cached_property
    def subagents(self) -> int:
        """How many its sessions started. One that is resumed counts once."""
        calls = (event for event in self.events() if event.kind == "delegate")
        return len({call.child or call for call in calls if call.child or call.status == "ok"})


# The files at and below whatever matches globs in a folder.
Finder = Callable[..., list[Path]]


def on_disk(folder: Path, *patterns: str) -> list[Path]:
    places = (place for pattern in patterns for place in sorted(folder.glob(pattern)))
    return [f for place in places for f in (place, *sorted(place.rglob("*"))) if f.is_file()]


def stem(path: Path) -> str:
    """`a` for `a.jsonl` and `a.jsonl.zst`, as a glob."""
    return glob.escape(path.name.partition(".json")[0] if ".json" in path.name else path.stem)


def family(root: str, parents: dict[str, str | None]) -> list[str]:
    """`root` and its descendants at any depth, parents first."""
    children: dict[str | None, list[str]] = {}
    for child, parent in parents.items():
        if child != root:
            children.setdefault(parent, []).append(child)
    members = [root]
    for member in members:
        members += children.pop(member, [])
    return members
