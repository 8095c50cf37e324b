"""msprobe's dump.json and construct.json, releases 1.x to 26.x."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..._files.structured import read_json
from ..._files.text import read_blocks, read_lines
from ..._model.errors import InputError
from ..._model.text import say
from .figures import figures
from .msprobe_bodies import COLLECT_AGAIN, LazyRecord, malformed
from .nan_check import read_flags
from .records import Dump, Record

# A NaN or an infinity, once quoted.
_NONFINITE = re.compile(rb'M(?:ax|in)":\s*"')
# What a sample must not miss, however few records have it: a coarse float, a tensor file.
_RARE = (re.compile(rb"loat(?:16|8)"), re.compile(rb'_name":\s*"[^-]'))
_RECORDS_OF_EACH_RARITY = 50
_LARGE_TEXT = 4 << 20
# The slower reader then takes over, which knows other encodings and explains damage.
_UNREADABLE = (OSError, ValueError, RecursionError, msgspec.DecodeError)


class _Content(msgspec.Struct):
    data: dict[str, msgspec.Raw]
    framework: Any = None
    task: Any = None


def read_msprobe(folder: Path) -> Dump | None:
    path = folder / "dump.json"
    if not path.exists():
        return None
    _refuse_failed_collection(folder / "dump_error_info.log")
    parents = _parents(folder / "construct.json")
    quick = _split(path)
    text, content = quick or (b"", _decoded_whole(path))
    records = [LazyRecord(key, body, parents.get(key), path) for key, body in content.data.items()]
    dump = Dump(path, records, str(content.framework or "pytorch"))
    if content.task == "nan_check":
        dump._overflows = read_flags(path, content.data)

    def holding(pattern: re.Pattern[bytes]) -> Iterator[Record]:
        anywhere = _occurs(pattern.pattern, text)
        bodies = map(pattern.search, content.data.values()) if anywhere else ()
        return itertools.compress(records, bodies)

    if quick:
        dump._figures = functools.partial(figures, list(content.data.values()))
        dump._nonfinite = list(holding(_NONFINITE))
        dump._unusual = [
            r for p in _RARE for r in itertools.islice(holding(p), _RECORDS_OF_EACH_RARITY)
        ]
    return dump


def read_figures(folder: Path) -> tuple[Any, Any] | None:
    """The dump's `_figures` alone, for another process to work out while this one reads it."""
    quick = _split(folder / "dump.json")
    return figures(quick[1].data.values()) if quick else None


def _occurs(pattern: bytes, text: bytes) -> bool:
    """RE2 is several times quicker, which pays for its import only in a large text."""
    if len(text) < _LARGE_TEXT:
        return re.search(pattern, text) is not None
    import re2  # type: ignore[import-untyped]

    return re2.search(pattern, text) is not None


def _split(path: Path) -> tuple[bytes, _Content] | None:
    """Into each record's bytes. None for a file that is damaged, or was saved in another way."""
    try:
        text = path.read_bytes() if path.is_file() else b""
        try:
            return text, msgspec.json.decode(text, type=_Content)
        except msgspec.DecodeError:
            # msprobe writes these bare, which is not JSON.
            for word in (b"NaN", b"Infinity", b"-Infinity"):
                if _occurs(word.lstrip(b"-"), text):
                    text = text.replace(b": " + word, b': "' + word + b'"')
        return text, msgspec.json.decode(text, type=_Content)
    except _UNREADABLE:
        return None


def _decoded_whole(path: Path) -> _Content:
    content = read_json(path, remedy=COLLECT_AGAIN)
    try:
        return _Content(dict(content["data"].items()), *map(content.get, ("framework", "task")))
    except (AttributeError, KeyError, TypeError) as error:
        raise malformed(path, error) from error


def _refuse_failed_collection(log: Path) -> None:
    for number, line in read_lines(log) if log.exists() else ():
        if line.strip():
            problem = say("msprobe failed while collecting: `{line}`", line=line[:200])
            raise InputError(log, problem, say("Mend that error and collect again."), number)


def _parents(path: Path) -> Mapping[str, str | None]:
    if not path.exists():
        return {}
    with contextlib.suppress(*_UNREADABLE):
        text = path.read_bytes() if path.is_file() else b""
        return msgspec.json.decode(text, type=dict[str, str | None])
    content = read_json(path, remedy=COLLECT_AGAIN)
    if not isinstance(content, dict):
        raise InputError(path, say("does not map records to their modules."), COLLECT_AGAIN)
    # Under Megatron a value is [parent, micro step].
    parents = ((k, v[0] if type(v) is list and v else v) for k, v in content.items())
    return {key: parent for key, parent in parents if type(parent) is str}


def line_of(path: Path, key: str) -> int | None:
    """Where a record starts, for a reader who opens the file."""
    if path.name != "dump.json":
        return None
    spellings = {
        json.dumps(key, ensure_ascii=plain).encode(errors="replace") for plain in (True, False)
    }
    line, carried = 1, b""
    for block in read_blocks(path):
        # A file on one line comes in pieces, and a key may lie across two.
        text = carried + block
        for spelling in spellings:
            if (at := text.find(spelling)) >= 0:
                return line + text.count(b"\n", 0, at)
        line += block.count(b"\n")
        carried = block[-max(map(len, spellings)) :].rpartition(b"\n")[2]
    return None
