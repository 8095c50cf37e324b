"""Unpacks tar and zip archives into scratch folders, within limits."""

from __future__ import annotations

import os
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._model.errors import ARCHIVE_NAME_FILE, UNPACKED_PREFIX, InputError
from .._model.text import one_line, say
from .._progress import tracked
from .kinds import plainly_other
from .text import DECOMPRESSION_ERRORS, refuse_a_bomb

_ENDING = re.compile(r"(?<=.)\.(zip|tar|tgz|txz|tbz2|tar\.(gz|xz|bz2))$", re.IGNORECASE)
_MOST_MEMBERS, _MOST_GIB, _MOST_NESTED = 500_000, 64, 3
# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, OSError, RuntimeError, ValueError)


def is_archive(path: Path) -> bool:
    is_named_so = bool(_ENDING.search(path.name)) and not plainly_other(path)
    return is_named_so and os.path.isfile(path)  # noqa: PTH113 - Path's can raise


def archive_stem(archive: Path) -> str:
    """`dump` for `dump.tar.gz`."""
    return _ENDING.sub("", archive.name).strip(".") or "archive"


@dataclass
class _Allowance:
    """An archive shares its limits with those inside it."""

    packed_bytes: int
    unpacked_bytes: int = 0
    members: int = 0

    def take(self, archive: Path, size: int, free_bytes: int) -> None:
        self.unpacked_bytes += size
        self.members += 1
        refuse_a_bomb(archive, self.packed_bytes, self.unpacked_bytes)
        if self.members > _MOST_MEMBERS or self.unpacked_bytes > _MOST_GIB << 30:
            problem = say(
                "holds more than {files} files or {size} GiB.", files=_MOST_MEMBERS, size=_MOST_GIB
            )
            raise InputError(archive, problem, say("If you trust the archive, unpack it first."))
        if size > free_bytes:
            problem = say("does not fit into the temporary folder.")
            raise InputError(archive, problem, say("Unpack it, or set `TMPDIR` to a larger disk."))


class Unpacked:
    """`folder` holds what could be unpacked, and `problem` says why that is not everything."""

    def __init__(self, archive: Path, shown: str, within: Unpacked | None = None) -> None:
        self.archive = archive
        scratch = Path(tempfile.mkdtemp(prefix=UNPACKED_PREFIX)).resolve()
        self.remove = weakref.finalize(self, _remove, scratch, os.getpid())
        (scratch / ARCHIVE_NAME_FILE).write_bytes(os.fsencode(shown))
        self.folder = scratch / archive_stem(archive)
        self.folder.mkdir()
        self.problem: InputError | None = None
        self._depth: int = within._depth + 1 if within else 1
        self._allowance: _Allowance = (
            within._allowance if within else _Allowance(archive.stat().st_size)
        )
        try:
            self._unpack()
        except InputError as refusal:
            self.problem = refusal
        except (*_DAMAGE, *DECOMPRESSION_ERRORS) as error:
            problem = say("cannot be unpacked to its end ({reason}).", reason=error)
            self.problem = InputError(archive, problem, say("Copy or pack it again."))

    def _unpack(self) -> None:
        if self._depth > _MOST_NESTED:
            problem = say("lies inside {count} other archives.", count=_MOST_NESTED)
            raise InputError(self.archive, problem, say("Unpack it."))
        is_zip = self.archive.suffix.lower() == ".zip"
        # Each member is extracted only once its size has been allowed.
        for size in self._zip_members() if is_zip else self._tar_members():
            self._allowance.take(self.archive, size, shutil.disk_usage(self.folder).free)

    def _zip_members(self) -> Iterator[int]:
        with zipfile.ZipFile(self.archive) as archive:
            members = archive.infolist()
            yield from (member.file_size for member in members)
            for member in tracked(members, one_line(self.archive.name), len(members)):
                archive.extract(member, self.folder)

    def _tar_members(self) -> Iterator[int]:
        if not hasattr(tarfile, "data_filter"):
            problem = say("cannot be unpacked safely by this Python.")
            raise InputError(self.archive, problem, say("Unpack it, or upgrade Python."))
        with tarfile.open(self.archive) as archive:
            for member in tracked(archive, one_line(self.archive.name), None):
                yield member.size
                try:
                    archive.extract(member, self.folder, filter="data")
                except (tarfile.FilterError, KeyError):
                    problem = say(
                        "`{name}` leads outside the archive, or is no file.", name=member.name
                    )
                    remedy = say("Pack the files themselves, as `tar --dereference` does.")
                    self.problem = InputError(self.archive, problem, remedy)
            # tarfile takes a cut or garbled header for the end, and never reaches gzip's checksum.
            archive.fileobj.seek(archive.offset)
            rest = archive.fileobj.read(1 << 20)
            if len(rest) < tarfile.BLOCKSIZE or any(rest):
                raise tarfile.ReadError("the end mark is missing")


def _remove(scratch: Path, owner: int) -> None:
    # A forked worker must not take the files from under its parent.
    if os.getpid() == owner:
        shutil.rmtree(scratch, ignore_errors=True)
