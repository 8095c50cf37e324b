"""Knows which files of a folder a run wrote, so that only those are replaced or removed."""

from __future__ import annotations

import io
import itertools
import json
import os
import zlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from .writing import write_atomically

RESULT, INDEX = "result.json", "index.html"
_MARK = b'<meta name="generator" content="pytest-ascend-diag">'
_LEDGER, _LOCK = ".ascend-diag-outputs.json", ".ascend-diag-outputs.lock"
# What runs wrote before they kept a ledger. result.json, or the index of cases, came last.
_UNLISTED = (
    *(RESULT, "final_report.md", "report.html", "*_record.md", "experiment_matrix.md"),
    *("evidence_index.md", "msprobe_config.json", "fracture-point-*.md", "issues/*.md"),
    *("history.html", "raw_ops*.json", "structure_draft.json", "proposed/*.json"),
    *("runs/*/index.html", "runs/*/metrics.json", "runs/*/insights/*", "splits/**/*"),
)
_PAGES = (".html", ".md")


def earlier_outputs(folder: Path) -> list[str]:
    """The files below `folder` that are as a run left them."""
    ledger = _Ledger(folder)
    return [name for name in ledger.digests if ledger.is_unchanged(name)]


def is_our_page(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as page:
                return _MARK in page.read(1024)
    return False


def holds_full_run(folder: Path) -> bool:
    ours = {RESULT, _beside(RESULT)} & _Ledger(folder).digests.keys()
    return any(_json_object(folder / name).get("complete") is True for name in ours)


def replace_outputs(
    folder: Path,
    files: Mapping[str, str | Path],
    kept: Sequence[str] = (),
    evidence: Collection[str] = (),
) -> dict[str, str]:
    """Writes `files`, moving those that are paths, and returns the name that each one got.

    `kept` has globs of outputs that outlive their run. `evidence` names what the run has read.
    """
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        ledger = _Ledger(folder)
        # Also those of earlier runs: a mistyped skill must not cost the history.
        ledger.kept = sorted({*ledger.kept, *kept})
        names = {name: ledger.free_name(name, evidence) for name in files}
        contents = {names[name]: _encoded(content) for name, content in files.items()}
        new = {name: [_digest(content)] for name, content in contents.items()}
        # Both versions are ours while a kill can leave either.
        ledger.save(ledger.digests | {n: ledger.digests.get(n, []) + d for n, d in new.items()})
        *others, last = contents
        for name in others:
            ledger.put(name, contents[name])
        ledger.retire(contents.keys(), evidence)
        # Whoever finds the last file can count on the rest.
        ledger.put(last, contents[last])
        ledger.latest = list(new)
        ledger.save(ledger.digests | new)
    return names


def remove_outputs(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink() and (ledger := _Ledger(folder)).digests:
        ledger.kept = []
        ledger.retire((), ())
        for name in (_LEDGER, _LOCK):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


class _Stored(BaseModel):
    format: Literal["ascend_diag.outputs.v1"] = Field(
        default="ascend_diag.outputs.v1", alias="schema"
    )
    # The checksums that each file may have.
    files: dict[str, list[str]]
    # The files of the last run.
    latest: list[str] = []
    kept: list[str] = []


class _Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder, self._real = folder, os.path.realpath(folder)
        try:
            stored = _Stored.model_validate(_json_object(folder / _LEDGER))
        except ValidationError:
            stored = _unlisted(folder)
        # A stranger's case may bring a ledger of its own making.
        self.digests = {
            name: known for name, known in stored.files.items() if self._is_inside(name)
        }
        self.latest, self.kept = stored.latest, stored.kept

    def is_unchanged(self, name: str) -> bool:
        path = self._folder / name
        is_file = path.is_file() and not path.is_symlink()
        return is_file and name in self.digests and _digest(path) in self.digests[name]

    def free_name(self, name: str, evidence: Collection[str]) -> str:
        if not self._is_inside(name):
            raise PermissionError(f"{self._folder / name} leads outside the output folder")
        while os.path.lexists(self._folder / name) and not self._is_ours(name, evidence):
            name = _beside(name)
        return name

    def put(self, name: str, content: bytes | Path) -> None:
        path = self._folder / name
        if os.path.lexists(path) and not self.is_unchanged(name):
            _move_aside(path, "edited")
        if isinstance(content, Path):
            path.parent.mkdir(parents=True, exist_ok=True)
            content.replace(path)
        else:
            write_atomically(path, content)

    def retire(self, new: Collection[str], evidence: Collection[str]) -> None:
        def is_kept(name: str) -> bool:
            return any(fnmatchcase(name, glob) for glob in self.kept)

        # Without a successor, the history's last pages would pass for those of this run.
        has_successor = any(map(is_kept, new))
        for name in self.digests.keys() - set(new):
            path = self._folder / name
            if is_kept(name) and (has_successor or not self._is_latest_page(name)):
                continue
            if os.path.lexists(path) and name not in evidence:
                if is_kept(name) or not self.is_unchanged(name):
                    _move_aside(path, "earlier" if is_kept(name) else "edited")
                else:
                    path.unlink()
                    self._remove_empty_folders(name)
            del self.digests[name]

    def save(self, digests: Mapping[str, list[str]]) -> None:
        stored = _Stored(files=dict(sorted(digests.items())), latest=self.latest, kept=self.kept)
        write_atomically(self._folder / _LEDGER, stored.model_dump_json(by_alias=True, indent=1))

    def _is_ours(self, name: str, evidence: Collection[str]) -> bool:
        return self.is_unchanged(name) or (name in self.digests and name not in evidence)

    def _is_latest_page(self, name: str) -> bool:
        return name in self.latest and name.endswith(_PAGES)

    def _is_inside(self, name: str) -> bool:
        with suppress(OSError, ValueError, RuntimeError):
            above = os.path.realpath((self._folder / name).parent)
            is_below = os.path.commonpath([above, self._real]) == self._real
            return is_below and ".." not in Path(name).parts
        return False

    def _remove_empty_folders(self, name: str) -> None:
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (self._folder / parent).rmdir()


def _unlisted(folder: Path) -> _Stored:
    if _json_object(last := folder / RESULT).get("schema") == "ascend_diag.result.v1":
        paths = [path for glob in _UNLISTED for path in folder.glob(glob)]
    elif is_our_page(last := folder / INDEX):
        paths = list(folder.glob("fracture-ranking.*"))
    else:
        return _Stored(files={})
    # A copy of the folder has new times, which are close together.
    latest = last.stat().st_mtime + 2
    files = {
        path.relative_to(folder).as_posix(): [
            _digest(path) if path.stat().st_mtime < latest else ""
        ]
        for path in paths
        if path.is_file()
    }
    return _Stored(files=files, kept=["runs/*"])


def _json_object(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size < 256 << 20:
            content = json.loads(path.read_bytes())
            return content if isinstance(content, dict) else {}
    return {}


def _beside(name: str) -> str:
    """Our name where a file of the user's has the usual one."""
    path = Path(name)
    return path.with_name(f"ascend-diag-{path.name}").as_posix()


def _move_aside(path: Path, word: str) -> None:
    names = (path.with_stem(f"{path.stem}.{word}-{number}") for number in itertools.count(1))
    path.rename(next(name for name in names if not os.path.lexists(name)))


def _encoded(content: str | Path) -> bytes | Path:
    return content.encode("utf-8", "replace") if isinstance(content, str) else content


def _digest(content: bytes | Path) -> str:
    """It only has to show an edit, and SHA-256 takes several times as long."""
    checksum = size = 0
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
        while block := file.read(1 << 20):
            checksum, size = zlib.crc32(block, checksum), size + len(block)
    return f"crc32:{checksum:08x}:{size}"
