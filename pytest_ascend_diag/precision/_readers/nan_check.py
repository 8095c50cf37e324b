"""The flags of msprobe's task `nan_check`, which records no statistics."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..._model.errors import InputError
from ..._model.text import say
from .msprobe_bodies import malformed


class _Flag(msgspec.Struct):
    is_nan: bool | float | None = None


def read_flags(path: Path, bodies: Mapping[str, Any]) -> dict[str, bool]:
    """Whether each call set the chip's overflow register. Calls that are unknown are left out."""
    try:
        flags = {key: _flag(body).is_nan for key, body in bodies.items()}
    except msgspec.DecodeError as error:
        raise malformed(path, error) from error
    known = {key: bool(flag) for key, flag in flags.items() if flag is not None}
    if flags and not known:
        problem = say("is a `nan_check` dump in which no call has a flag.")
        remedy = say("msprobe could not read the overflow register. Use the task `statistics`.")
        raise InputError(path, problem, remedy)
    return known


def _flag(body: Any) -> _Flag:
    if isinstance(body, msgspec.Raw):
        return msgspec.json.decode(body, type=_Flag)
    return msgspec.convert(body, _Flag)
