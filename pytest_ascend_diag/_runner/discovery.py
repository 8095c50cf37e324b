"""From the values of `--case` to case folders."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

from .._case import CASE_FILE
from .._files.archives import Unpacked, archive_stem, is_archive
from .._files.kinds import is_hidden
from .._model.text import say

_REQUESTED = pytest.StashKey[list["Location"]]()


@dataclass(frozen=True)
class Location:
    folder: Path
    # Set for a case that came in an archive.
    unpacked: Unpacked | None = None
    # Where the case's output goes below --diag-out.
    output_name: str = ""
    # Set for a case that the command line describes, in place of a case.yaml or over one.
    keys: Mapping[str, Any] | None = None

    @property
    def path(self) -> Path:
        """Where the case is, or would be if its archive were unpacked in place."""
        if not self.unpacked:
            return self.folder
        archive, inside = self.unpacked.archive, self.folder.relative_to(self.unpacked.folder)
        return archive.parent / (inside if inside.parts else archive_stem(archive))

    @property
    def id(self) -> str:
        in_its_folder = f"{self.path.parent.name}/{self.path.name}".lstrip("/")
        # pytest splits node ids at "::".
        return (in_its_folder if self.keys is None else self.output_name).replace("::", "__")

    @property
    def own_output(self) -> Path:
        if not self.unpacked:
            return self.folder
        return self.unpacked.archive.with_name(f"{self.path.name}-diagnosis")


def request_cases(config: pytest.Config, cases: Sequence[Location]) -> None:
    """In place of those that `--case` would find."""
    config.stash[_REQUESTED] = list(cases)


def requested_cases(config: pytest.Config) -> list[Location]:
    if _REQUESTED not in config.stash:
        patterns = config.known_args_namespace.diag_cases or config.option.diag_cases
        language = config.known_args_namespace.diag_lang
        config.stash[_REQUESTED] = cases = find_cases(patterns, _roots(config), language)
        for case in cases:
            if case.unpacked:
                config.add_cleanup(case.unpacked.remove)
    return config.stash[_REQUESTED]


def run_folder(config: pytest.Config) -> Path | None:
    """For files about all cases: `--diag-out`, or else the one folder that `--case` names."""
    if requested_cases(config)[0].keys is not None:
        return None
    if given := config.option.diag_out or config.option.diag_run_folder:
        return config.invocation_params.dir / Path(given).expanduser()
    pattern, *others = config.option.diag_cases
    folders = (_absolute(root / os.path.expanduser(pattern)) for root in _roots(config))  # noqa: PTH111
    first = requested_cases(config)[0].path
    holding = (f for f in folders if os.path.isdir(f) and first.is_relative_to(f))  # noqa: PTH112
    return None if others else next(holding, None)


def _roots(config: pytest.Config) -> list[Path]:
    here = config.invocation_params.dir
    roots = [base / r for r in config.getini("diag_case_roots") for base in (here, config.rootpath)]
    return list(dict.fromkeys([here, *roots]))


def find_cases(patterns: Sequence[str], roots: Sequence[Path], language: str) -> list[Location]:
    by_path: dict[Path, Location] = {}
    for case in (case for pattern in patterns for case in _matches(pattern, roots, language)):
        # A case that was unpacked beside its archive is run once, from its folder.
        if not case.unpacked or case.path not in by_path:
            by_path[case.path] = case
    cases = by_path.values()
    ids = Counter(case.id for case in cases)
    if clashing := [str(case.path) for case in cases if ids[case.id] > 1]:
        text = say(
            "These cases would share an id: `{cases}`. Rename one, or run them apart.",
            cases=clashing,
        )
        raise pytest.UsageError(text.render(language))
    names = Counter(case.path.name for case in cases)
    return [
        replace(case, output_name=case.path.name if names[case.path.name] == 1 else case.id)
        for case in cases
    ]


def _absolute(path: Path) -> Path:
    # Not `resolve`: a linked case keeps the name it was asked for by.
    return Path(os.path.abspath(path))  # noqa: PTH100


def _matches(pattern: str, roots: Sequence[Path], language: str) -> list[Location]:
    wanted = os.path.expanduser(pattern)  # noqa: PTH111 - Path's version raises for unknown users
    for root in roots if pattern else ():
        names = [wanted]
        if not (root / wanted).exists():
            names = sorted(glob.glob(wanted, root_dir=root, recursive=True))  # noqa: PTH207
        if found := [case for name in names for case in _cases_in(_absolute(root / name), set())]:
            return found
    text = say(
        "`--case {pattern}`: no folder with a case.yaml there. Looked in `{roots}`. To diagnose "
        "files as they are, use `ascend-diag PATH`. To create a case, use `ascend-diag new SKILL "
        "DIR`.",
        pattern=pattern,
        roots=list(roots),
    )
    raise pytest.UsageError(text.render(language))


def _cases_in(path: Path, visited: set[Path]) -> Iterator[Location]:
    if path.name == CASE_FILE and path.is_file():
        yield Location(path.parent)
    elif os.path.lexists(path / CASE_FILE):
        yield Location(path)
    elif is_archive(path):
        yield from _packed_cases(path)
    elif path.is_dir() and os.access(path, os.R_OK) and path.resolve() not in visited:
        visited.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not is_hidden(child) and (child.is_dir() or is_archive(child)):
                yield from _cases_in(child, visited)


def _packed_cases(archive: Path) -> Iterator[Location]:
    unpacked = Unpacked(archive, archive.name)
    folders = {file.parent for file in unpacked.folder.rglob(CASE_FILE)}
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    if not outermost and unpacked.problem:
        # It may be a case, so it is reported as one that cannot be read.
        outermost = [unpacked.folder]
    yield from (Location(folder, unpacked) for folder in outermost)
