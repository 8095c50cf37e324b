"""The transcripts that this machine's agents keep, by the folder in which they worked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import json_lines, tools
from .codex import parent_of
from .events import Session
from .opencode_db import list_roots, local_database
from .records import mapping, string, texts

_OPENING_LINES = 50
# Claude Code cuts a longer name short, and adds a hash.
_LONGEST_PROJECT_NAME = 200


def in_homes(folder: Path | None) -> list[tuple[str, Session]]:
    """Main sessions with their agent, the most recently active first. Every folder's for None."""
    agents = {"claude-code": _of_claude, "codex": _of_codex, "opencode": _of_opencode}
    found = [(agent, session) for agent, sessions in agents.items() for session in sessions(folder)]
    return sorted(found, key=lambda pair: -(pair[1].updated or 0))


def _is_in(directory: str, folder: Path | None) -> bool:
    return folder is None or (bool(directory) and os.path.realpath(directory) == str(folder))


def _of_claude(folder: Path | None) -> Iterator[Session]:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    name = re.sub(r"[^A-Za-z0-9]", "-", str(folder)) if folder else "*"
    if len(name) > _LONGEST_PROJECT_NAME:
        name = f"{name[:_LONGEST_PROJECT_NAME]}*"
    for file in home.glob(f"projects/{name}/*.jsonl"):
        records = [r for r in json_lines.opening(file, _OPENING_LINES) if "message" in r]
        if not records or records[0].get("isSidechain"):
            continue
        # Different folders can share a name there.
        if _is_in(cwd := string(records[0].get("cwd")), folder):
            said = (r for r in records if r.get("type") == "user" and not r.get("isMeta"))
            title = _request(mapping(record["message"]) for record in said)
            yield Session(file.stem, file, None, title, cwd, file.stat().st_mtime)


def _of_codex(folder: Path | None) -> Iterator[Session]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for file in home.glob("sessions/*/*/*/rollout-*.jsonl*"):
        for first in json_lines.opening(file, 1):
            meta = mapping(first.get("payload"))
            if not parent_of(meta) and _is_in(cwd := string(meta.get("cwd")), folder):
                records = json_lines.opening(file, _OPENING_LINES)
                items = (mapping(record.get("payload")) for record in records)
                title = _request(item for item in items if item.get("role") == "user")
                yield Session(string(meta.get("id")), file, None, title, cwd, file.stat().st_mtime)


def _of_opencode(folder: Path | None) -> Iterator[Session]:
    if (database := local_database()).exists():
        yield from (root for root in list_roots(database) if _is_in(root.directory, folder))


def _request(messages: Iterable[dict[str, Any]]) -> str:
    """The first thing that the user typed."""
    said = (text for message in messages for text in texts(message.get("content")))
    return next((e.text for text in said for e in tools.typed(text) if e.kind == "human"), "")
