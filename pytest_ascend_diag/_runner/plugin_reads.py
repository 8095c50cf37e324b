"""A plugin's check may open a file of the case by itself. The inventory then counts it as read."""

from __future__ import annotations

import functools
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._case import OpenCase
from .._model.checks import Check

_PACKAGE = __name__.partition(".")[0]
_CALLERS = (f"{_PACKAGE}._case", f"{_PACKAGE}._runner.outcomes")
# For each plugin's check that is running, the files that it has opened.
_opened: list[set[str]] = []


@contextmanager
def noting_reads(check: Check, case: OpenCase) -> Iterator[None]:
    if _is_ours(check.function.__module__):
        yield
        return
    _listen()
    _opened.append(set())
    try:
        yield
    finally:
        for path in map(Path, _opened.pop()):
            if path.is_relative_to(case.folder) and path.is_file():
                case.evidence.read(path)


@functools.cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _opened or isinstance(arguments[0], int):
        return
    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1))
    )
    # Our own readers say for themselves what they read, and what they only glanced at.
    if next(filter(_is_ours, modules), None) in _CALLERS and not arguments[2] & os.O_WRONLY:
        _opened[-1].add(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == _PACKAGE
