"""From the readers' notes to one entry for everything that a case holds or points at."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._model.errors import InputError
from .._model.results import EvidenceEntry, Use
from .._model.text import Text, say
from .archives import is_archive
from .kinds import is_checkpoint_folder, plainly_other
from .tree import Tree, real

_OWN_FILES = ("case.yaml", "expected.yaml")
_WAIVE = say("If it is evidence, point to it in case.yaml. If not, list it there under `waive`.")


class Note(NamedTuple):
    path: Path
    use: Use
    reason: Text | None = None
    remedy: Text | None = None
    line: int | None = None

    @classmethod
    def of(cls, error: InputError, use: Use) -> Note:
        return cls(error.file, use, error.problem, error.remedy, error.line)


class _Above(NamedTuple):
    """What a path inherits from the folders around it."""

    note: Note | None = None
    holds_evidence: bool = False


class Accounting:
    def __init__(
        self,
        tree: Tree,
        places: Mapping[Path, Path],
        notes: Mapping[Path, Note],
        recognises: Callable[[Path], bool] | None,
    ) -> None:
        self._tree, self._places, self._notes = tree, places, notes
        self._recognises = recognises
        self._seen: set[Path] = set()
        # A skill may open its files without the inventory, and then nothing can be said of them.
        self._is_consulted = bool(places or recognises)

    def entries(self) -> list[EvidenceEntry]:
        folder = self._tree.folder
        entries = self._below(folder, real(folder), self._inherited(real(folder), _Above()))
        elsewhere = {**self._places, **{key: note.path for key, note in self._notes.items()}}
        for key in sorted(elsewhere):
            entries += self._account(elsewhere[key], key, _Above())
        return entries

    def _inherited(self, key: Path, above: _Above) -> _Above:
        return _Above(self._notes.get(key, above.note), above.holds_evidence or key in self._places)

    def _account(self, path: Path, key: Path, above: _Above) -> list[EvidenceEntry]:
        if key in self._seen:
            return []
        self._seen.add(key)
        here, own = self._inherited(key, above), self._notes.get(key)
        if self._tree.is_waived(path):
            if any(self._tree.is_waived(parent) for parent in path.parents):
                return []
            reason = say("waived in case.yaml")
            shown = self._tree.shown(path)
            return [EvidenceEntry(path=shown, use="ignored", reason=reason, waived=True)]
        if own and own.use != "read":
            return [self._entry(own)]
        is_folder = os.path.isdir(path)  # noqa: PTH112 - Path's can raise
        if not (own or is_folder or here.note or key in self._places) and (
            kind := plainly_other(path)
        ):
            return [self._entry(Note(path, "ignored", kind))]
        if problem := self._tree.stand_in(path):
            return [self._entry(Note.of(problem, "unread"))]
        if is_folder:
            return self._folder(path, key, here)
        if is_archive(path) and self._is_consulted and not own:
            return self._archive(path, here)
        return [self._entry(self._file(path, here))]

    def _below(self, folder: Path, key: Path, here: _Above) -> list[EvidenceEntry]:
        self._seen.add(key)
        remedy = say("Rename it, or list it under `waive` in case.yaml.")
        hidden = [
            self._entry(Note(path, "unread", say("looks like evidence, but is hidden."), remedy))
            for path in self._tree.hidden_files(folder)
            if key / path.name not in self._notes and self._is_recognised(path)
        ]
        return hidden + [
            entry
            for child in self._tree.children(folder)
            for entry in self._account(
                child, real(child) if child.is_symlink() else key / child.name, here
            )
        ]

    def _folder(self, folder: Path, key: Path, here: _Above) -> list[EvidenceEntry]:
        if is_checkpoint_folder(folder) and key not in self._places:
            return [self._entry(Note(folder, "ignored", say("a checkpoint, tensor or data set")))]
        entries = self._below(folder, key, here)
        if not entries and key in self._places and not here.note and _holds_no_file(folder):
            return [self._entry(_empty(folder))]
        return self._as_one(folder, entries) if len(entries) > 1 else entries

    def _archive(self, archive: Path, here: _Above) -> list[EvidenceEntry]:
        unpacked = self._tree.unpacked(archive)
        self._seen.add(unpacked.folder)
        if self._tree.is_unpacked_beside(archive):
            return [self._entry(Note(archive, "ignored", say("its files lie unpacked beside it")))]
        inside = self._inherited(unpacked.folder, here)
        if inside.note and inside.note.use != "read":
            return [self._entry(inside.note._replace(path=archive))]
        entries = self._below(unpacked.folder, unpacked.folder, inside)
        if unpacked.problem:
            was_read = any(entry.use in ("read", "partly_read") for entry in entries)
            return [self._entry(Note.of(unpacked.problem, "partly_read" if was_read else "unread"))]
        return self._as_one(archive, entries) or [self._entry(_empty(archive))]

    def _file(self, path: Path, here: _Above) -> Note:
        if here.note or path.name in _OWN_FILES:
            return Note(path, "read")
        if here.holds_evidence and not path.stat().st_size:
            return _empty(path)
        if here.holds_evidence:
            return Note(path, "unread", say("lies among the evidence, but was not read."), _WAIVE)
        if self._is_recognised(path):
            return Note(path, "unread", say("looks like evidence, but was not read."), _WAIVE)
        return Note(path, "ignored", say("no evidence for this skill"))

    def _is_recognised(self, path: Path) -> bool:
        with suppress(InputError):
            return bool(self._recognises and self._recognises(path))
        return False

    def _as_one(self, folder: Path, entries: list[EvidenceEntry]) -> list[EvidenceEntry]:
        """A folder stands for files that fared alike. A few gaps are better named one by one."""
        uses = {(entry.use, entry.waived) for entry in entries}
        if len(uses) != 1 or entries[0].waived:
            return entries
        alike = all(entry.reason == entries[0].reason for entry in entries)
        if entries[0].is_gap and (len(entries) < 5 or not alike):
            return entries
        shown = {"path": self._tree.shown(folder), "line": None}
        other = {} if alike else {"reason": say("no evidence for this skill")}
        return [entries[0].model_copy(update=shown | other)]

    def _entry(self, note: Note) -> EvidenceEntry:
        return EvidenceEntry.model_validate(note._asdict() | {"path": self._tree.shown(note.path)})


def _empty(path: Path) -> Note:
    remedy = say("Copy the evidence again, or list the path under `waive` in case.yaml.")
    return Note(path, "unread", say("is empty."), remedy)


def _holds_no_file(folder: Path) -> bool:
    return not any(p.is_file() and not p.name.startswith(".") for p in folder.rglob("*"))
