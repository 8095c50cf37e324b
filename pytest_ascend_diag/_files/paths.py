"""Paths as users write them into the files of a case."""

from __future__ import annotations

import os
from pathlib import Path

from .._model.errors import InputError
from .._model.text import say
from .structured import yaml_line


def existing(folder: Path, given: str, key: str, file: str = "case.yaml") -> Path:
    """What `key` in the case's `file` points to. It may have been written on Windows."""
    for spelling in (given, given.replace("\\", "/")):
        # Path's own methods raise for an unknown user and for an overlong name.
        path = folder / os.path.expanduser(spelling)  # noqa: PTH111
        if os.path.exists(path):  # noqa: PTH110
            return path
    problem = say("`{path}` does not exist.", path=given)
    remedy = say("Correct the path. A relative one starts at the case folder.")
    line = yaml_line(folder / file, tuple(key.split(".")))
    raise InputError(folder / file, problem, remedy, line, key)
