"""opencode's SQLite database, of either generation. It is opened read-only."""

from __future__ import annotations

import operator
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..._model.errors import InputError
from ..._model.text import say
from . import json_lines, opencode
from .events import Session, Transcript, family
from .records import seconds

# The same file holds the user's accounts and credentials.
_READABLE = {"sqlite_master", "session", "message", "part", "session_v2", "session_message"}
_IDS_PER_QUERY = 500
_LOG_HEADER, _FRAME_HEADER = 32, 24
_COPY_AGAIN = say("Copy it again, with its `-wal` file, into a folder that you may write to.")
_WRONG_FILE = say("Point `transcript` to the database that the agent wrote.")


def local_database() -> Path:
    if given := os.environ.get("OPENCODE_DB_PATH"):
        return Path(given).expanduser().absolute()
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(data, "opencode", os.environ.get("OPENCODE_DB") or "opencode.db").absolute()


def list_roots(path: Path) -> list[Session]:
    """Main sessions, the most recently active first."""
    with _opened(path) as database:
        return _roots(_listed(database, _generation(database, path), path))


def read_database(path: Path, full: bool, wanted: str | None) -> Transcript:
    with _opened(path) as database:
        generation = _generation(database, path)
        listed = _listed(database, generation, path)
        roots = _roots(listed)
        root = _chosen(path, listed, wanted) if wanted else next(iter(roots), None)
        if root is None:
            raise InputError(path, say("holds no session."), _WRONG_FILE)
        ids = family(root.id, {s.id: s.parent for s in listed.values()}) if full else [root.id]
        sessions = {name: listed[name] for name in ids}
        (_fill_v2 if generation == 2 else _fill_v1)(database, sessions, path)
    root.parent = None
    return Transcript(
        f"opencode-{generation}", list(sessions.values()), 0 if wanted else len(roots)
    )


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        remedy = say("Check the path; `OPENCODE_DB_PATH` names the local database.")
        raise InputError(path, say("there is no such database."), remedy)
    real = path.resolve()
    # Rows may wait in a write-ahead log, which `immutable` would ignore. Without such a log,
    # `immutable` keeps SQLite from making one beside the evidence.
    log = real.with_name(f"{real.name}-wal")
    uri = f"{real.as_uri()}?mode=ro{'' if log.exists() else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as database:
            database.text_factory = operator.methodcaller("decode", "utf-8", "replace")
            database.execute("PRAGMA trusted_schema = OFF")
            # One snapshot, although the agent may still be writing.
            database.execute("BEGIN")
            _refuse_a_cut(database, path, log)
            database.set_authorizer(_authorize)
            yield database
    except sqlite3.Error as error:
        problem = say("cannot be read as an opencode database ({reason}).", reason=error)
        raise InputError(path, problem, _COPY_AGAIN) from error


def _refuse_a_cut(database: sqlite3.Connection, path: Path, log: Path) -> None:
    """SQLite fills a cut page with zeros, and drops a cut frame of its log without a word."""
    database.execute("SELECT count(*) FROM sqlite_master")
    (page,) = database.execute("PRAGMA page_size").fetchone()
    logged = log.stat().st_size if log.exists() else 0
    cut_log = logged and (logged - _LOG_HEADER) % (page + _FRAME_HEADER)
    if path.stat().st_size % page or cut_log:
        problem = say("is cut short, in the middle of a database page.")
        raise InputError(log if cut_log else path, problem, _COPY_AGAIN)


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    refused = action == sqlite3.SQLITE_READ and table not in _READABLE
    return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK


def _generation(database: sqlite3.Connection, path: Path) -> int:
    """An upgraded database keeps frozen copies of the old tables."""
    rows = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    tables = {name for (name,) in rows}
    old = {"session", "message", "part"} <= tables
    if {"session_v2", "session_message"} <= tables and (
        not old or database.execute("SELECT 1 FROM session_message LIMIT 1").fetchone()
    ):
        return 2
    if not old:
        raise InputError(path, say("has no session tables of opencode 1 or 2."), _WRONG_FILE)
    return 1


def _listed(database: sqlite3.Connection, generation: int, path: Path) -> dict[str, Session]:
    """Every session by its id, still without events."""
    table = "session_v2" if generation == 2 else "session"
    rows = database.execute(
        f"SELECT id, parent_id, title, directory, time_updated FROM {table} ORDER BY "
        "time_created, id"
    )
    sessions = (
        Session(str(name), path, parent, str(title or ""), str(folder or ""), seconds(updated))
        for name, parent, title, folder, updated in rows
    )
    return {session.id: session for session in sessions}


def _roots(listed: dict[str, Session]) -> list[Session]:
    roots = [session for session in listed.values() if not session.parent]
    # A database that was cut down to some sessions may have lost every parent.
    roots = roots or [session for session in listed.values() if session.parent not in listed]
    return sorted(roots, key=lambda session: -(session.updated or 0))


def _chosen(path: Path, listed: dict[str, Session], wanted: str) -> Session:
    matches = [s for s in listed.values() if s.id.endswith(wanted)]
    if wanted in listed or len(matches) == 1:
        return listed.get(wanted) or matches[0]
    raise InputError(
        path,
        say("{count} sessions have an id that ends in `{id}`.", count=len(matches), id=wanted),
        say(
            "List the ids with `ascend-diag fracture sessions PATH`, and set `session` in "
            "case.yaml."
        ),
    )


def _fill_v1(database: sqlite3.Connection, sessions: dict[str, Session], path: Path) -> None:
    parts: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for part, message, data in _rows(database, "id, message_id, data", "part", "id", sessions):
        parts[message].append((part, data))
    for name, session, data in _rows(
        database, "id, session_id, data", "message", "time_created, id", sessions
    ):
        decoded = [_decoded(raw, path, part) for part, raw in parts.pop(name, ())]
        opencode.add_v1(sessions[str(session)], _decoded(data, path, name), decoded, str(name))


def _fill_v2(database: sqlite3.Connection, sessions: dict[str, Session], path: Path) -> None:
    for name, session, kind, data in _rows(
        database, "id, session_id, type, data", "session_message", "seq", sessions
    ):
        opencode.add_v2(sessions[str(session)], kind, _decoded(data, path, name), str(name))


def _rows(
    database: sqlite3.Connection, columns: str, table: str, order: str, sessions: dict[str, Session]
) -> Iterator[Any]:
    ids = list(sessions)
    for start in range(0, len(ids), _IDS_PER_QUERY):
        some = ids[start : start + _IDS_PER_QUERY]
        marks = ", ".join("?" * len(some))
        yield from database.execute(
            f"SELECT {columns} FROM {table} WHERE session_id IN ({marks}) ORDER BY {order}", some
        )


def _decoded(data: Any, path: Path, row: Any) -> dict[str, Any]:
    if (record := json_lines.decoded(data)) is None:
        raise InputError(path, say("a row is not valid JSON."), _COPY_AGAIN, key=str(row))
    return record
