"""What was recorded about one machine, in `env/<node>/`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name
from pydantic import Field

from ..._files.inventory import Inventory
from ..._files.text import read_lines, read_text
from ..._model.errors import InputError
from ..._model.text import say
from ..capture._node import SCHEMA
from .configs import command_flags, read_assignments
from .stored import Stored, read_stored

# `pip freeze`, `pip list`, `conda list` and `conda list --export`.
_PACKAGE = re.compile(r"\s*([A-Za-z0-9][\w.-]*)(?:\s*={1,3}\s*|\s+@\s+|\s+(?=\d))([^\s=]+).*")
_EDITABLE = re.compile(r"\s*-e\s+(\S+)#egg=([\w.-]+).*")
_HASH = re.compile(r"\s*([0-9a-fA-F]{32,128}) [ *]?(.+)")


@dataclass(frozen=True)
class Facts:
    """Keys and values, and the file that each came from."""

    values: dict[str, str] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)

    def add(self, path: Path, values: dict[str, str]) -> None:
        self.values.update(values)
        self.files.update(dict.fromkeys(values, path))


@dataclass(frozen=True)
class Node:
    name: str
    variables: Facts = field(default_factory=Facts)
    software: Facts = field(default_factory=Facts)
    load_paths: Facts = field(default_factory=Facts)
    hashes: Facts = field(default_factory=Facts)
    # By file, the flags that the job was started with.
    commands: dict[Path, dict[str, str]] = field(default_factory=dict)


class _Snapshot(Stored):
    format: str = Field(default=SCHEMA, alias="schema")


def read_nodes(inventory: Inventory, folder: Path, problems: list[InputError]) -> list[Node]:
    """One node per subfolder; files directly in `folder` describe a single machine."""
    if folder.is_file():
        problems.append(
            InputError(
                folder, say("not a folder."), say("Point `env` at the folder that holds this file.")
            )
        )
        return []
    subfolders = [path for path in inventory.find(folder, "*") if path.is_dir()]
    nodes = []
    for path in sorted(subfolders, key=_natural_order) or [folder]:
        node = Node(path.name if subfolders else "node0")
        for file in inventory.find(path, "*"):
            try:
                if _read_into(node, file):
                    inventory.read(file)
                else:
                    inventory.ignore(file, say("not a file that describes a node"))
            except InputError as error:
                problems.append(error)
        nodes.append(node)
    return nodes


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def _read_into(node: Node, path: Path) -> bool:
    if path.name == "snapshot.json":
        read_stored(_Snapshot, path)
        return True
    if path.name == "command.txt":
        node.commands[path] = command_flags(read_text(path))
        return True
    for pattern, kind, read, example in _FILES:
        if re.fullmatch(pattern, path.name.lower()):
            values = read(path)
            # There may be nothing to hash, but an empty `env` is a command that failed.
            may_be_empty = kind in ("hashes", "load_paths")
            if not (values or (may_be_empty and not read_text(path).strip())):
                remedy = say("Write lines such as `{example}`.", example=example)
                raise InputError(path, say("no line is in the expected form."), remedy, line=1)
            getattr(node, kind).add(path, values)
            return True
    return False


def _packages(path: Path) -> dict[str, str]:
    packages: dict[str, str] = {}
    for _, line in read_lines(path):
        if editable := _EDITABLE.fullmatch(line):
            packages[canonicalize_name(editable[2])] = editable[1]
        elif package := _PACKAGE.fullmatch(line):
            packages[canonicalize_name(package[1])] = package[2]
    return packages


def _hashes(path: Path) -> dict[str, str]:
    found = filter(None, (_HASH.fullmatch(line) for _, line in read_lines(path)))
    return {match[2].strip().removeprefix("./"): match[1].lower() for match in found}


def _version_of(component: str) -> Callable[[Path], dict[str, str]]:
    def read(path: Path) -> dict[str, str]:
        version = _versions(path).get("version")
        return {component: version} if version else {}

    return read


def _versions(path: Path) -> dict[str, str]:
    return {canonicalize_name(name): value for name, value in read_assignments(path).items()}


_FILES: tuple[tuple[str, str, Callable[[Path], dict[str, str]], str], ...] = (
    (r"env\.txt", "variables", read_assignments, "NAME=value"),
    (r"(pip|conda)_(freeze|list)\.txt", "software", _packages, "torch==2.7.1"),
    (r"versions\.txt", "software", _versions, "cann=8.3.RC1"),
    (r"ascend_\w+_install\.info", "software", _version_of("cann"), "version=8.3.RC1"),
    (r"version\.info", "software", _version_of("driver"), "Version=25.2.0"),
    (r"load_paths\.txt", "load_paths", read_assignments, "torch=/opt/env/torch"),
    (r"hashes\.txt", "hashes", _hashes, "<sha256>  model.py"),
)
