"""The line of the user's code that made a call, from msprobe's stack.json."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..._files.structured import read_json
from ..._model.errors import InputError

_FRAME = re.compile(r"File (.+?), line (\d+), in (\S+?),\s*(.*)", re.DOTALL)
_MACHINERY = re.compile(r"(^|[/\\])(torch|torch_npu|msprobe)[/\\]")


@dataclass(frozen=True)
class SourceLine:
    file: str
    line: int
    function: str
    code: str


def source_line(folder: Path, key: str) -> SourceLine | None:
    for frame in filter(None, map(_FRAME.match, _frames(_stacks(folder), key))):
        if not _MACHINERY.search(frame[1].rpartition("-packages")[2]):
            return SourceLine(frame[1], int(frame[2]), frame[3], frame[4].strip())
    return None


def entry_script(folder: Path) -> str | None:
    """The file of the outermost frame, if that frame is a script's top level."""
    first = next(iter(_stacks(folder).values()), None)
    frames = (
        first[-1] if isinstance(first, list) and first and isinstance(first[-1], list) else first
    )
    outermost = _FRAME.match(str(frames[-1])) if isinstance(frames, list) and frames else None
    return outermost[1] if outermost and outermost[3] == "<module>" else None


def _stacks(folder: Path) -> dict[str, object]:
    """Empty when they are absent or unreadable: the diagnosis does not rest on them."""
    try:
        stacks = read_json(folder / "stack.json")
    except InputError:
        return {}
    return stacks if isinstance(stacks, dict) else {}


def _frames(stacks: dict[str, object], key: str) -> list[str]:
    # 1.x maps a name to its frames; later releases group the names that share a stack.
    frames = stacks.get(key)
    for entry in stacks.values() if frames is None else ():
        match entry:
            case [list() as names, list() as shared] if key in names:
                frames = shared
                break
    return [frame for frame in frames if isinstance(frame, str)] if isinstance(frames, list) else []
