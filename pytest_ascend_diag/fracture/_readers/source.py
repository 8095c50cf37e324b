"""The Python files of a framework, from a checkout, an installed package or a wheel."""

from __future__ import annotations

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._model.errors import InputError
from ..._model.text import say

MOST_BYTES = 256 << 20
_WHEEL_VERSION = re.compile(r"-(\d[^-/]*)\.dist-info/")
_COMPILED = (".so", ".pyd", ".pyi")
# Its name and content. A compiled module has no content.
_File = tuple[str, bytes | None]


class Sources(NamedTuple):
    modules: dict[str, _File]
    version: str | None


def read_sources(path: Path, packages: list[str]) -> Sources:
    try:
        if path.is_dir():
            files = list(_in_folder(path, packages))
            names = [f"{p.name}/" for p in _home(path, packages[0]).glob(f"{packages[0]}-*")]
        else:
            files, names = _in_wheel(path, packages)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        problem = say("cannot be read as a folder or a wheel ({reason}).", reason=error)
        raise InputError(path, problem, say("Check the path, or copy it again.")) from error
    modules = {}
    # Where a module has both, its Python file comes last and counts.
    for name, content in sorted(files, key=lambda file: file[1] is not None):
        module = name.partition(".")[0].removesuffix("/__init__").replace("/", ".")
        modules[module] = name, content
    if packages[0] not in modules:
        problem = say("holds no package `{name}`.", name=packages[0])
        raise InputError(path, problem, say("Point `source` to the checkout or the wheel."))
    version = _WHEEL_VERSION.search("\n".join(names))
    return Sources(modules, version[1] if version else None)


def _in_folder(folder: Path, packages: list[str]) -> Iterator[_File]:
    size = 0
    for package in packages:
        homes = (folder, folder / "python", folder / "src", _home(folder, package))
        home = next((h for h in homes if (h / package / "__init__.py").is_file()), None)
        for parent, _, names in os.walk(home / package) if home else ():
            for file in filter(Path.is_file, (Path(parent, name) for name in names)):
                name = file.relative_to(home or folder).as_posix()
                if name.endswith(".py"):
                    size = _within_limit(size + file.stat().st_size, folder)
                    yield name, file.read_bytes()
                elif name.endswith(_COMPILED):
                    yield name, None


def _in_wheel(path: Path, packages: list[str]) -> tuple[list[_File], list[str]]:
    """The packages' files, and the names of all members."""
    with zipfile.ZipFile(path) as wheel:
        own = [m for m in wheel.infolist() if m.filename.partition("/")[0] in packages]
        written = [member for member in own if member.filename.endswith(".py")]
        _within_limit(sum(member.file_size for member in written), path)
        files: list[_File] = [(m.filename, wheel.read(m)) for m in written]
        files += [(m.filename, None) for m in own if m.filename.endswith(_COMPILED)]
        return files, wheel.namelist()


def _home(folder: Path, package: str) -> Path:
    """`source` may name the package's own folder."""
    return folder.parent if folder.name == package else folder


def _within_limit(size: int, path: Path) -> int:
    if size > MOST_BYTES:
        problem = say("holds more than {most} MiB of Python.", most=MOST_BYTES >> 20)
        raise InputError(path, problem, say("Point `source` to the checkout or the wheel."))
    return size
