"""The transcripts that this machine's agents keep, by the folder in which they worked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import json_lines, tools
from .codex import parent_of
from .events import mapping, string, texts
from .opencode_db import list_roots, local_database

_OPENING_LINES = 50
# Claude Code cuts a longer name short, and adds a hash.
_LONGEST_PROJECT_NAME = 200


class Kept(NamedTuple):
    agent: str
    id: str
    updated: float | None
    directory: str
    title: str
    file: Path


def in_database(path: Path) -> list[Kept]:
    return [Kept("opencode", s.id, s.updated, s.directory, s.title, path) for s in list_roots(path)]


def in_homes(folder: Path | None) -> list[Kept]:
    """Main sessions, the most recently active first. Those of every folder for None."""
    database = local_database()
    found = [*_of_claude(folder), *_of_codex(folder)]
    found += (
        [s for s in in_database(database) if _is(s.directory, folder)] if database.exists() else []
    )
    return sorted(found, key=lambda session: -(session.updated or 0))


def _is(directory: str, folder: Path | None) -> bool:
    return folder is None or (bool(directory) and os.path.realpath(directory) == str(folder))


def _of_claude(folder: Path | None) -> Iterator[Kept]:
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    name = re.sub(r"[^A-Za-z0-9]", "-", str(folder)) if folder else "*"
    if len(name) > _LONGEST_PROJECT_NAME:
        name = f"{name[:_LONGEST_PROJECT_NAME]}*"
    for file in home.glob(f"projects/{name}/*.jsonl"):
        records = [r for r in json_lines.opening(file, _OPENING_LINES) if "message" in r]
        # Different folders can share a name there.
        if (
            records
            and not records[0].get("isSidechain")
            and _is(cwd := string(records[0].get("cwd")), folder)
        ):
            said = [
                r["message"] for r in records if r.get("type") == "user" and not r.get("isMeta")
            ]
            yield Kept("claude-code", file.stem, file.stat().st_mtime, cwd, _request(said), file)


def _of_codex(folder: Path | None) -> Iterator[Kept]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for file in home.glob("sessions/*/*/*/rollout-*.jsonl*"):
        for first in json_lines.opening(file, 1):
            meta = mapping(first.get("payload"))
            if not parent_of(meta) and _is(cwd := string(meta.get("cwd")), folder):
                items = (
                    mapping(r.get("payload")) for r in json_lines.opening(file, _OPENING_LINES)
                )
                title = _request([item for item in items if item.get("role") == "user"])
                yield Kept("codex", string(meta.get("id")), file.stat().st_mtime, cwd, title, file)


def _request(messages: list[Any]) -> str:
    """The first thing that the user typed."""
    said = (text for message in messages for text in texts(mapping(message).get("content")))
    return next((e.text for text in said for e in tools.typed(text) if e.kind == "human"), "")
