"""Reads `marks/rank<N>.json`, in which the capture helper says how far a rank came and lists the
hashes of its files, and checks the files against them.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import Field

from ..._model.errors import InputError
from ..._model.text import say
from ..capture import _marks
from .stored import Stored, read_stored

# How far the clocks of two nodes may be apart.
_SKEW_SECONDS = 120
GATHER_AGAIN = say("Gather the files of one attempt again, unchanged and from every node.")


class RankMark(Stored):
    format: str = Field(default=_marks.SCHEMA, alias="schema")
    attempt: str
    rank: int
    world_size: int = Field(le=1 << 20)
    node: str
    device: str
    started: float
    written: float
    complete: bool
    steps: int
    widened_calls: int
    variables: dict[str, str | None]
    files: dict[str, str]


def read_marks(run: Path) -> dict[Path, RankMark]:
    paths = sorted((run / _marks.FOLDER).glob("rank*.json"))
    return {path: read_stored(RankMark, path) for path in paths}


def mixed_attempts(marks: Mapping[Path, RankMark]) -> Iterator[InputError]:
    """One script can be started twice, so ranks must also have run at the same time."""
    latest = max(marks, key=lambda path: marks[path].started, default=Path())
    for path, mark in marks.items():
        ended_before = mark.complete and mark.written + _SKEW_SECONDS < marks[latest].started
        if mark.attempt != marks[latest].attempt or ended_before:
            problem = say("comes from another attempt than `{other}`.", other=latest.name)
            yield InputError(path, problem, GATHER_AGAIN)


def altered(folder: Path, hashes: Mapping[str, str]) -> Iterator[InputError]:
    """The files that are not as a manifest lists them."""
    root = folder.resolve()
    for name, digest in hashes.items():
        path = folder / name
        try:
            # A manifest must not send us to other files.
            present = path.resolve().is_relative_to(root) and path.is_file()
            found = _marks.sha256(path) if present else None
        except (OSError, ValueError):
            found = None
        if found is None:
            yield InputError(path, say("is in the manifest, but missing."), GATHER_AGAIN)
        elif found != digest:
            yield InputError(path, say("does not have its hash in the manifest."), GATHER_AGAIN)


def unlisted_dumps(run: Path, marks: Mapping[Path, RankMark]) -> Iterator[InputError]:
    listed = {name for mark in marks.values() for name in mark.files}
    for path in sorted(run.glob("dump/step*/*/dump.json")):
        # Beside ranks, the others are side processes such as data loaders.
        aside = path.parent.name.startswith("proc") and any(path.parents[1].glob("rank*"))
        if path.relative_to(run).as_posix() not in listed and not aside:
            problem = say(
                "is unfinished or from another attempt: the capture helper did not mark it "
                "complete."
            )
            yield InputError(path, problem, GATHER_AGAIN)


def dump_damage(run: Path, aborted: bool) -> list[InputError]:
    """Where a run's dump is not as its marks say. A step that was removed whole is no damage.

    When one rank raises on a NaN, the launcher kills the others before they can leave a mark.
    """
    try:
        marks = read_marks(run)
    except InputError as error:
        return [error]
    if not marks:
        return []
    kept = tuple(f"dump/{step.name}/" for step in run.glob("dump/step*"))
    hashes = {n: h for m in marks.values() for n, h in m.files.items() if n.startswith(kept)}
    unfinished = () if aborted else unlisted_dumps(run, marks)
    return [*mixed_attempts(marks), *altered(run, hashes), *unfinished]
