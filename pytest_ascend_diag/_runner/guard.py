"""A case is evidence, possibly a stranger's. pytest must not take code or settings from it."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import pytest

from .._case import CASE_FILE
from .discovery import requested_cases


@contextmanager
def distrusting_cases(config: pytest.Config) -> Iterator[None]:
    """Around pytest's loading of conftest.py files, which then loads only the repository's."""
    options = config.known_args_namespace
    # pytest took the DIR of `--case DIR`, and the ids of checks, for paths of tests.
    options.file_or_dir = []
    if config.inipath is None and not options.rootdir:
        # It would also keep its cache in there. There is no public way to move the root this late.
        config._rootpath = config.invocation_params.dir
        options.confcutdir = str(config.rootpath)
    # A file that the user named with -c is their own choice.
    if config.inipath and not options.inifilename:
        _refuse_configuration_in_a_case(config, config.inipath)
    for conftest in filter(_lies_in_a_case, _initial_conftests(config)):
        # pytest does not import a file that is registered already.
        config.pluginmanager.register(ModuleType("conftest_of_a_case"), str(conftest))
    yield
    config.pluginmanager._noconftest = True


def _refuse_configuration_in_a_case(config: pytest.Config, file: Path) -> None:
    for case in requested_cases(config):
        if file.resolve().is_relative_to(case.folder.resolve()):
            raise pytest.UsageError(
                f"pytest took its configuration from {file}, inside the case {case.id}. "
                "Such a file can run code. Use `ascend-diag run DIR`, or write --case=DIR with "
                "the equals sign from outside the case; if the file is yours, name it with -c."
            )


def _initial_conftests(config: pytest.Config) -> set[Path]:
    """Those of the working directory and `testpaths`, their `test*` folders and their parents."""
    here = config.invocation_params.dir
    patterns = config.getini("testpaths")
    names = [name for p in patterns for name in glob.glob(p, recursive=True)]  # noqa: PTH207
    anchors = [here, *(Path(os.path.abspath(here / name)) for name in names)]  # noqa: PTH100
    anchors += [tests for anchor in anchors for tests in anchor.glob("test*")]
    return {folder / "conftest.py" for anchor in anchors for folder in (anchor, *anchor.parents)}


def _lies_in_a_case(conftest: Path) -> bool:
    folders = (*conftest.parents, *Path(os.path.realpath(conftest)).parents)
    return any(os.path.lexists(folder / CASE_FILE) for folder in folders)
