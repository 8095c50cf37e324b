"""Tells a transcript's format from its content, whatever the file is called."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..._files.kinds import plainly_other
from ..._files.text import read_lines
from ..._model.errors import InputError
from ..._model.text import say
from . import json_lines
from .claude import read_claude
from .codex import parent_of, read_codex
from .events import Finder, Transcript, on_disk
from .opencode import read_export
from .opencode_db import list_roots, read_database
from .records import mapping

# Claude Code can write many lines of bookkeeping before the first message.
_RECORDS_SNIFFED = 500
# However damaged it is, a file of such a name was meant to be one.
_USUAL_NAME = re.compile(
    r"(opencode[\w-]*\.db|transcript\.jsonl?|(transcript|rollout-|agent-).*\.jsonl)(\.\w+)?"
)
_EXPORT_START = re.compile(r'\s*(Exporting session.*?)?\{\s*"(info|messages)"\s*:', re.S)


def read_transcript(
    path: Path,
    full: bool = False,
    session: str | None = None,
    find: Finder = on_disk,
    may_be_empty: bool = False,
) -> Transcript:
    """`full` adds the child sessions. `session` chooses one of a database's sessions."""
    database = is_database(path)
    transcript = read_database(path, full, session) if database else _reader(path)(path, full, find)
    if not transcript.root.events and not may_be_empty:
        raise InputError(
            path,
            say("the session `{id}` has no messages.", id=transcript.root.id),
            say("Choose the session in which the work was done."),
        )
    if session and not transcript.root.id.endswith(session):
        raise InputError(
            path,
            say("holds only the session `{id}`.", id=transcript.root.id),
            say("Remove `session` from case.yaml, or point `transcript` to that session's file."),
        )
    return transcript


def is_transcript(path: Path) -> bool:
    if _USUAL_NAME.fullmatch(path.name):
        return True
    if plainly_other(path):
        return False
    with suppress(InputError):
        return bool(list_roots(path) if is_database(path) else _reader(path))
    return False


def is_child(path: Path) -> bool:
    """Whether the transcript is a subagent's."""
    if path.name.startswith("agent-"):
        return True
    if is_database(path):
        return False
    with suppress(InputError):
        if _reader(path) is read_export:
            header = _start(path, 20, 2000).partition('"messages"')[0]
            return bool(re.search(r'"parentID": ?"ses', header))
    records = json_lines.opening(path, 1)
    return any(r.get("isSidechain") or parent_of(mapping(r.get("payload"))) for r in records)


def is_database(path: Path) -> bool:
    if path.suffix in (".db", ".sqlite", ".sqlite3"):
        return True
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return file.read(15) == b"SQLite format 3"
    return False


def _start(path: Path, lines: int, width: int) -> str:
    return "\n".join(line[:width] for _, line in itertools.islice(read_lines(path), lines))


def _reader(path: Path) -> Callable[[Path, bool, Finder], Transcript]:
    start = _start(path, 10, 200)
    if _EXPORT_START.match(start):
        return read_export
    for _, line in itertools.islice(read_lines(path), _RECORDS_SNIFFED):
        record = json_lines.decoded(line) or {}
        if record.get("type") in ("session_meta", "response_item") and "payload" in record:
            return read_codex
        if record.get("type") in ("user", "assistant") and "message" in record:
            return read_claude
    raise InputError(
        path,
        say("not a transcript of a known kind.") if start.strip() else say("holds no text."),
        say("Give an opencode database or export, a Claude Code JSONL file or a Codex rollout."),
        line=1,
    )
