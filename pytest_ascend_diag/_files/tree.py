"""A case's files as one tree, in which archives read like folders."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from .._model.errors import InputError, shown_path
from .archives import Unpacked, is_archive
from .kinds import is_checkpoint_folder, is_hidden, stand_in
from .outputs import earlier_outputs

_LITTER = re.compile(r"^\.(ascend-diag|_|nfs)|\.(sw[a-p]|lock|[0-9a-f]{32})$")


class Tree:
    """Lists without hidden files, earlier runs' outputs and the folders in `leave_out`."""

    def __init__(self, folder: Path, waived: Sequence[str], leave_out: Sequence[Path]) -> None:
        self.folder = folder
        self._waived = [glob.replace("\\", "/").removeprefix("./").rstrip("/") for glob in waived]
        self._ours = {real(path) for path in leave_out} - {real(folder)}
        self._children: dict[Path, list[Path]] = {}
        self._stand_ins: dict[Path, InputError | None] = {}
        self._beside: dict[Path, bool] = {}
        # By the archive, and by the folder that it was unpacked to.
        self._unpacked: dict[Path, Unpacked] = {}

    def shown(self, path: Path) -> str:
        return shown_path(path, self.folder)

    def children(self, folder: Path) -> list[Path]:
        if folder not in self._children:
            found: list[Path] = []
            with suppress(OSError):
                found = sorted(path for path in folder.iterdir() if not is_hidden(path))
            here = real(folder)
            self._ours.update(here / name for name in earlier_outputs(folder))
            self._children[folder] = [path for path in found if here / path.name not in self._ours]
        return self._children[folder]

    def hidden_files(self, folder: Path) -> list[Path]:
        """Apart from ours, and the copies that editors, macOS and NFS leave."""
        hidden = (path for path in sorted(folder.glob(".*")) if not _LITTER.search(path.name))
        return [path for path in hidden if path.is_file() and not self.is_waived(path)]

    def is_waived(self, path: Path) -> bool:
        if not self._waived:
            return False
        shown = Path(self.shown(path))
        names = [name.as_posix() for name in (shown, *shown.parents[:-1])]
        return any(g == name or fnmatchcase(name, g) for g in self._waived for name in names)

    def stand_in(self, path: Path) -> InputError | None:
        if path not in self._stand_ins:
            self._stand_ins[path] = stand_in(path)
        return self._stand_ins[path]

    def unpacked(self, archive: Path) -> Unpacked:
        key = real(archive)
        if key not in self._unpacked:
            unpacked = Unpacked(archive, self.shown(archive), self._holder(key))
            self._unpacked |= {key: unpacked, unpacked.folder: unpacked}
        return self._unpacked[key]

    def content(self, archive: Path) -> Path:
        """The archive as a folder: `dump/` for `dump.zip`, whether or not it was packed too."""
        folder = self.unpacked(archive).folder
        return next((p for p in self._lone_entries(folder) if p.name == folder.name), folder)

    def is_unpacked_beside(self, archive: Path) -> bool:
        """People leave the archive where they unpacked it."""
        if archive not in self._beside:
            self._beside[archive] = self._has_its_files_beside(archive)
        return self._beside[archive]

    def matches(self, folder: Path, pattern: str) -> list[Path]:
        """What `folder` holds under a name that matches, were its archives unpacked in place."""
        usable = self._usable(folder)
        found = [p for p in usable if fnmatchcase(p.name, pattern) and not is_archive(p)]
        for archive in filter(is_archive, usable):
            content = self.content(archive)
            fits = fnmatchcase(content.name, pattern)
            found += [content] if fits else self.matches(self.unpacked(archive).folder, pattern)
        # Archives are often packed with the folders above what matters.
        if not found and len(usable) == 1 and self._is_wrapper(folder) and usable[0].is_dir():
            return self.matches(usable[0], pattern)
        return sorted(found, key=lambda path: path.name)

    def files(self, path: Path, seen: set[Path]) -> Iterator[Path]:
        if is_archive(path):
            path = self.unpacked(path).folder
        if not path.is_dir():
            yield path
        elif real(path) not in seen:
            seen.add(real(path))
            for child in self._usable(path):
                if not is_checkpoint_folder(child):
                    yield from self.files(child, seen)

    def remove_unpacked(self) -> None:
        for unpacked in self._unpacked.values():
            unpacked.remove()

    def _usable(self, folder: Path) -> list[Path]:
        return [
            path
            for path in self.children(folder)
            if not (self.is_waived(path) or self.stand_in(path))
            and not (is_archive(path) and self.is_unpacked_beside(path))
        ]

    def _has_its_files_beside(self, archive: Path) -> bool:
        unpacked = self.unpacked(archive)
        files = [
            path.relative_to(unpacked.folder)
            for path in unpacked.folder.rglob("*")
            if path.is_file() and not is_hidden(path)
        ]
        homes = (archive.parent, archive.with_name(unpacked.folder.name))
        return bool(files and not unpacked.problem) and any(
            all(_same_file(unpacked.folder / file, home / file) for file in files) for home in homes
        )

    def _holder(self, path: Path) -> Unpacked | None:
        return next(filter(None, map(self._unpacked.get, (path, *path.parents))), None)

    def _is_wrapper(self, folder: Path) -> bool:
        holder = self._holder(folder)
        return bool(holder and folder in (holder.folder, *self._lone_entries(holder.folder)))

    def _lone_entries(self, folder: Path) -> Iterator[Path]:
        while len(entries := self.children(folder)) == 1 and not entries[0].is_symlink():
            folder = entries[0]
            yield folder


def real(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))


def _same_file(one: Path, other: Path) -> bool:
    return other.is_file() and filecmp.cmp(one, other, shallow=False)
