"""Files that hold one JSON object on each line."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ..._files.text import read_lines
from ..._model.errors import InputError

_decode = msgspec.json.Decoder().decode


def decoded(text: Any) -> dict[str, Any] | None:
    """None for anything but one JSON object."""
    try:
        try:
            value = _decode(text)
        except (msgspec.DecodeError, ValueError):
            # JavaScript cuts long output inside a surrogate pair, which the quick decoder refuses.
            value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def records(path: Path, damaged: list[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Numbered records. The numbers of other lines are added to `damaged`."""
    for number, line in read_lines(path):
        if (record := decoded(line)) is not None:
            yield number, record
        elif line.strip():
            damaged.append(number)


def opening(path: Path, count: int) -> list[dict[str, Any]]:
    """The records among the first lines of a file that may be no transcript at all."""
    found = []
    with suppress(InputError):
        for _, line in itertools.islice(read_lines(path), count):
            if (record := decoded(line)) is not None:
                found.append(record)
    return found
