"""The one door for evidence: readers take their files from it, and tell it how far they read."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .._model.errors import InputError
from .._model.results import EvidenceEntry, Use
from .._model.text import Text, as_text, say
from .accounting import Accounting, Note
from .archives import is_archive
from .paths import existing
from .tree import Tree, real

# Of several notes on one path, the later in this order stands.
_PRECEDENCE: tuple[Use, ...] = ("ignored", "read", "unread", "partly_read")


class Inventory:
    """What a case holds or points at. A check has it as `case.evidence`.

    Files inside tar and zip archives are handed out like any other. Dangling links, Git LFS
    pointers, error pages, waived files and our own outputs never are. A file that lies where a
    reader looked counts as unread until that reader says otherwise.
    """

    def __init__(
        self, folder: Path, waived: Sequence[str] = (), leave_out: Sequence[Path] = ()
    ) -> None:
        self._folder = folder
        self._tree = Tree(folder, waived, leave_out)
        # Both by real path.
        self._places: dict[Path, Path] = {}
        self._notes: dict[Path, Note] = {}

    def named(self, given: str, key: str, file: str = "case.yaml") -> Path:
        """What `key` in the case's `file` points at. An archive comes unpacked."""
        path = self._existing(given, key, file)
        self._places[real(path)] = path
        if problem := self._tree.stand_in(path):
            raise problem
        if not is_archive(path):
            return path
        content, problem = self._tree.content(path), self._tree.unpacked(path).problem
        entries = self._tree.children(content)
        if problem and content.is_dir() and not entries:
            raise problem
        return entries[0] if len(entries) == 1 and entries[0].is_file() else content

    def find(self, folder: Path, *patterns: str) -> list[Path]:
        """The files and folders that match globs such as `dump` or `*/step*`, glob by glob."""
        found: dict[Path, Path] = {}
        for pattern in patterns:
            level = [(Path(), folder)]
            for part in pattern.split("/"):
                level = [
                    (name / path.name, path)
                    for name, above in level
                    for path in self._tree.matches(above, part)
                ]
            for name, path in level:
                # Where archives hold one name again, the first stands and the others stay unread.
                found.setdefault(name, path)
                self._places[real(path)] = path
        return list(found.values())

    def files(self, path: Path) -> list[Path]:
        """Every file at or below `path`, in order."""
        if not os.path.lexists(path):
            return []
        self._places[real(path)] = path
        return [] if self._tree.stand_in(path) else list(self._tree.files(path, set()))

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Notes `path` as read, or as unread if the block raises an `InputError`."""
        try:
            yield
        except InputError as error:
            self.unread(error)
            raise
        self.read(path)

    def read(self, path: Path) -> None:
        """A note on a folder holds for each file in it that has none of its own."""
        self._note(Note(path, "read"))

    def partly_read(self, error: InputError) -> None:
        self._note(Note.of(error, "partly_read"))

    def unread(self, error: InputError) -> None:
        # A mistake in case.yaml is no gap in the evidence.
        if error.file.name != "case.yaml" and os.path.lexists(error.file):
            self._note(Note.of(error, "unread"))

    def ignore(self, path: Path, reason: Text | str) -> None:
        """For what lies among the evidence but is none."""
        self._note(Note(path, "ignored", as_text(reason)))

    def _entries(self, recognises: Callable[[Path], bool] | None) -> list[EvidenceEntry]:
        return Accounting(self._tree, self._places, self._notes, recognises).entries()

    def _release(self) -> None:
        self._tree.remove_unpacked()

    def _note(self, note: Note) -> None:
        earlier = self._notes.setdefault(real(note.path), note)
        if _PRECEDENCE.index(note.use) > _PRECEDENCE.index(earlier.use):
            self._notes[real(note.path)] = note

    def _existing(self, given: str, key: str, file: str) -> Path:
        try:
            return existing(self._folder, given, key, file)
        except InputError:
            in_an_archive = glob.escape(Path(given.replace("\\", "/")).as_posix())
            if packed := self.find(self._folder, in_an_archive):
                return packed[0]
            remedy = say("Correct the path. A relative one starts at the case folder.")
            self._note(Note(self._folder / given, "unread", say("does not exist."), remedy))
            raise
