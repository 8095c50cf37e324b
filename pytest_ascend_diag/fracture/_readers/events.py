"""The event model that every transcript format is read into."""

from __future__ import annotations

import glob
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..._model.errors import InputError
from ..._model.text import say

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

    def gaps(self) -> Iterator[InputError]:
        if self.damaged:
            problem = say(
                "lines that are not valid JSON were left out: {count}.", count=len(self.damaged)
            )
            remedy = say("Copy the file again once the agent has stopped.")
            yield InputError(self.file, problem, remedy, self.damaged[0])
        if self.unknown:
            problem = say(
                "calls of an unknown form were left out: {count}.", count=len(self.unknown)
            )
            remedy = say(
                "If the file is complete, this release cannot read what that version of the "
                "agent writes."
            )
            first = self.unknown[0]
            yield InputError(self.file, problem, remedy, first if isinstance(first, int) else None)
        if self.opaque:
            problem = say(
                "Codex scripts were left out, because the file does not show what they ran: "
                "{count}.",
                count=len(set(self.opaque)),
            )
            remedy = say(
                "Use a rollout that has `item_completed` records, as current Codex writes."
            )
            yield InputError(self.file, problem, remedy, self.opaque[0])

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

    @cached_property
    def subagents(self) -> int:
        """How many its sessions started. One that is resumed counts once."""
        calls = (e for s in self.sessions for e in s.events if e.kind == "delegate")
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


def seconds(stamp: Any) -> float | None:
    """From epoch milliseconds or ISO 8601."""
    if isinstance(stamp, str):
        try:
            moment = datetime.fromisoformat(stamp.replace("Z", "+00:00"))
        except ValueError:
            return None
        stamp = (
            1000 * (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
        )
    return stamp / 1000 if isinstance(stamp, (int, float)) and 0 < stamp < 1e13 else None


# Records have no schema that we could rely on. A value of another type counts as absent.


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def looks_like_a_call(record: dict[str, Any]) -> bool:
    """Or like a call's result."""
    record = mapping(record.get("state")) or record
    if "call_id" in record or "tool_use_id" in record:
        return not record.keys().isdisjoint(("arguments", "input", "output", "content"))
    return "input" in record and ("name" in record or "status" in record)


def texts(content: Any) -> list[str]:
    """The text of a string, of a content block, or of a list of blocks."""
    if isinstance(content, str):
        return [content]
    blocks = [content] if isinstance(content, dict) else mappings(content)
    return [text for block in blocks if (text := string(block.get("text")))]
