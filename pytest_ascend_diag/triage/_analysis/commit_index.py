"""A full-text index of a clone's commits, built once for each state of its branches."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .._readers import commits
from .._settings import cache_folder

# Raise it when the tables or the words change; an index of another layout is then never opened.
_LAYOUT = 2
# A commit that touches more files is a feature or a refactoring, and its diff is not read.
_MOST_FILES = 15
_KEPT_INDEXES = 12
_TABLES = """
create table commits (hash text, parents text, time integer, title text, is_chore integer);
create virtual table words using fts5(
    title, body, files, functions, changes, content='', tokenize="porter ascii tokenchars '_'"
);
"""
# A commit that touches only these changes nothing that a job runs, whatever its title says.
_NOT_RUN = re.compile(r"(?:docs?|tests?|benchmarks?)/|\.|.*\.(?:md|rst)$")
_PARTS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
# What a pull request's template and its trailers put into every message.
_TEMPLATE = re.compile(r"(?m)^(?:#+ .*|[\w-]+-by: .*|- vLLM \w+:.*)$|https?://\S+")


def words_in(text: str) -> list[str]:
    """Each identifier whole, and then in parts, so that `AddRmsNorm` meets `add_rms_norm`."""
    return [word for name in re.findall(r"[A-Za-z]\w{1,80}", text, re.A) for word in _split(name)]


@functools.lru_cache(maxsize=1 << 17)
def _split(name: str) -> tuple[str, ...]:
    parts = [part.lower() for part in _PARTS.findall(name)]
    # An operator has one name in CANN and another in Python.
    if parts[0] in ("aclnn", "npu") and len(parts) > 2:
        del parts[0]
    if len(parts) > 2 and re.fullmatch(r"v\d", parts[-1]):
        del parts[-1]
    return ("_".join(parts), *(part for part in parts if len(parts) > 1 and len(part) > 1))


@contextmanager
def opened_index(checkout: Path, tips: Mapping[str, str]) -> Iterator[sqlite3.Connection]:
    heads = sorted(set(tips.values()))
    digest = hashlib.sha256(" ".join(heads).encode()).hexdigest()[:24]
    name = f"commits/{digest}.{_LAYOUT}.sqlite"
    with closing(sqlite3.connect(":memory:")) as index:
        try:
            _load(index, cache_folder() / name)
        except (RuntimeError, sqlite3.DatabaseError):
            _fill(index, checkout, heads)
            # Where there is no cache to write to, the next run builds it again.
            with suppress(OSError, RuntimeError, sqlite3.DatabaseError):
                _store(index, cache_folder() / name)
        yield index


def _fill(index: sqlite3.Connection, checkout: Path, heads: list[str]) -> None:
    index.executescript(_TABLES)
    history = list(commits.read_commits(checkout, heads))
    small = [commit.hash for commit in history if 0 < len(commit.files) <= _MOST_FILES]
    changes = commits.read_changes(checkout, small) if small else {}
    for commit in history:
        is_chore = all(map(_NOT_RUN.match, commit.files))
        facts = commit.hash, " ".join(commit.parents), commit.time, commit.title, is_chore
        row = index.execute("insert into commits values (?, ?, ?, ?, ?)", facts).lastrowid
        functions, changed = changes.get(commit.hash, ((), ()))
        texts = [commit.title, _TEMPLATE.sub("", commit.body[:20_000])]
        columns = [" ".join(words_in(text)) for text in texts]
        for names in (commit.files[:200], sorted(functions), changed):
            columns.append(" ".join(dict.fromkeys(words_in(" ".join(names)))))
        index.execute(
            "insert into words (rowid, title, body, files, functions, changes) "
            "values (?, ?, ?, ?, ?, ?)",
            (row, *columns),
        )
    index.commit()


def _load(index: sqlite3.Connection, path: Path) -> None:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as stored:
        stored.backup(index)
    # An empty file copies without complaint.
    index.execute("select hash from commits limit 1")


def _store(index: sqlite3.Connection, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with closing(sqlite3.connect(Path(scratch, path.name))) as stored:
            index.backup(stored)
        Path(scratch, path.name).replace(path)
    for old in sorted(path.parent.glob("*.sqlite"), key=os.path.getmtime)[:-_KEPT_INDEXES]:
        old.unlink()
