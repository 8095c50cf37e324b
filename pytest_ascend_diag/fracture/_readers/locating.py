"""Finds a case's transcript and documentation."""

from __future__ import annotations

import os
from pathlib import Path

from ..._files.paths import existing
from ..._model.errors import InputError
from ..._model.text import say
from .._settings import FractureSettings
from .opencode_db import local_database

_BY_CONVENTION = ("opencode.db", "transcript.jsonl", "transcript.json")


def transcript_path(folder: Path, settings: FractureSettings) -> Path:
    if settings.local_opencode:
        return local_database()
    if settings.transcript:
        given = existing(folder, settings.transcript, "transcript")
        if not given.is_dir():
            return given
        folder = given
    found = [name for name in _BY_CONVENTION if os.path.lexists(folder / name)]
    if len(found) > 1:
        problem = say("holds more than one transcript: `{names}`.", names=found)
        raise InputError(folder, problem, say("Name one with `transcript` in case.yaml."))
    if not found:
        raise InputError(
            folder,
            say("holds none of `{names}`.", names=_BY_CONVENTION),
            say("Add one, or set `transcript` or `local_opencode: true` in case.yaml."),
        )
    return folder / found[0]


def documents_folder(folder: Path, key: str, given: str | None) -> Path | None:
    """By convention, the folder has the key's name."""
    if given is None:
        return folder / key if (folder / key).is_dir() else None
    path = existing(folder, given, key)
    if not path.is_dir():
        raise InputError(
            path, say("not a folder."), say("Point to the documentation's own folder.")
        )
    return path
