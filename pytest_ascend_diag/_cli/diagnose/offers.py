"""One of the paths that `ascend-diag PATH…` was given."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from ..._files.archives import Unpacked, archive_stem, is_archive
from ..._files.inventory import Inventory
from ..._files.kinds import is_hidden, stand_in
from ..._model.errors import InputError
from ..._model.text import say
from .sorting import Files

# These names say what a folder holds, so they are never taken for an archive's wrapper.
_EVIDENCE_FOLDERS = ("target", "logs")


class Offer:
    """`path` is as it was given. `root` is the same, or what an archive holds."""

    def __init__(self, given: Path, leave_out: Sequence[Path] = ()) -> None:
        self.given, self.path = given, Path(os.path.abspath(given))  # noqa: PTH100 - keeps links
        if not os.path.lexists(given):
            remedy = say("Check the path. `ascend-diag --help` lists the commands.")
            raise InputError(given, say("does not exist."), remedy)
        if problem := stand_in(given):
            raise problem
        self.root, self.unpacked = self.path, None
        if is_archive(self.path):
            self.unpacked = Unpacked(self.path, given.as_posix())
            if self.unpacked.problem:
                raise self.unpacked.problem
            self.root = _inside_wrappers(self.unpacked.folder)
        self._inventory = Inventory(self.root, (), leave_out)

    @property
    def name(self) -> str:
        if self.unpacked:
            return archive_stem(self.path)
        stem = (
            self.path.name if self.path.is_dir() else Path(self.path.name.removesuffix(".gz")).stem
        )
        return stem or "evidence"

    @functools.cached_property
    def files(self) -> Files:
        return Files(self.below(self.root))

    def below(self, path: Path) -> list[Path]:
        return self._inventory.files(path)

    def child(self, name: str) -> Path | None:
        """Where it lies, or the archive of that name."""
        if not (self.root.is_dir() and (found := self._inventory.find(self.root, name))):
            return None
        packed = (p for p in sorted(self.root.glob(f"{name}.*")) if is_archive(p))
        return found[0] if found[0].is_relative_to(self.root) else next(packed, found[0])


def _inside_wrappers(folder: Path) -> Path:
    entries = [path for path in folder.iterdir() if not is_hidden(path)]
    is_wrapper = len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink()
    if is_wrapper and entries[0].name not in _EVIDENCE_FOLDERS:
        return _inside_wrappers(entries[0])
    return folder
