"""A run's configuration as flat keys: YAML, JSON, TOML, or the text of a launch script."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._files.structured import read_json, read_toml, read_yaml
from ..._files.text import read_lines
from ..._model.errors import InputError
from ..._model.text import say

_MOST_KEYS = 100_000
# `key = value`, `export KEY=value`, `key: value`, and Megatron's `key ....... value`.
_ASSIGNMENT = re.compile(
    r"\s*(?:export\s+|declare -x\s+)?([A-Za-z_][\w.-]*?)\s*(?:=|: |\s\.{3,}\s)\s*(.*)"
)
_VALUE = r"""(?:"[^"]*"|'[^']*'|(?!--|\d>)[^\s\\"'|>&;#]+)"""
_FLAG = re.compile(rf"(?<![\w-])--([a-zA-Z][\w-]*)((?:[= ]+{_VALUE})*)")
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
# It ends the launcher's flags.
_SCRIPT = re.compile(r"(?<!\S)(?:[^\s=]+\.(?:py|sh)|-m)(?!\S)")
# The end of a key's base64 text looks like an assignment of nothing.
_BASE64_END = re.compile(r"[A-Z0-9+/]*[a-z][A-Za-z0-9+/]*={1,2}")


def read_config(path: Path) -> dict[str, str]:
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        content = read_yaml(path, foreign=True)
    elif suffix == ".json":
        content = read_json(path)
    elif suffix == ".toml":
        content = read_toml(path)
    else:
        content = read_assignments(path) | _flags(path)
    if not isinstance(content, dict) or not content:
        remedy = say("Save the run's settings as YAML, JSON, TOML or `key=value` lines.")
        raise InputError(path, say("holds no keys."), remedy, line=1)
    # YAML aliases can make a small file endless.
    with contextlib.suppress(RecursionError):
        flat = list(itertools.islice(_flattened(content, ""), _MOST_KEYS + 1))
        if len(flat) <= _MOST_KEYS:
            return dict(flat)
    problem = say("expands to more than {count} keys.", count=_MOST_KEYS)
    raise InputError(path, problem, say("Keep only the run's settings in it."))


def read_assignments(path: Path) -> dict[str, str]:
    lines = (part for _, line in read_lines(path) for part in line.split("\0"))
    found = filter(
        None, (_ASSIGNMENT.fullmatch(line) for line in lines if not _BASE64_END.fullmatch(line))
    )
    return {match[1]: _unquoted(match[2].strip()) for match in found}


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def _flags(path: Path) -> dict[str, str]:
    lines = (line for _, line in read_lines(path) if not line.lstrip().startswith("#"))
    flags = (flag for line in lines for flag in _FLAG.findall(line))
    return {name.replace("-", "_"): _unquoted(value.strip("= ")) or "true" for name, value in flags}


def command_flags(command: str) -> dict[str, str]:
    """By the name as written. A switch is `true`."""
    command = _COMMENT_LINE.sub("", command).replace("\\\n", " ")
    flags = _FLAG.findall(_SCRIPT.sub(";", command))
    return {f"--{name}": _unquoted(value.strip("= ")) or "true" for name, value in flags}


def _flattened(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value.keys() == {"name", "value"}:
        # Kubernetes lists variables so. Under its own name, a secret is known as one.
        yield from _flattened(value["value"], f"{key.rpartition('.')[0]}.{value['name']}")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _flattened(item, f"{key}.{name}" if key else str(name))
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from _flattened(item, f"{key}.{index}")
    else:
        yield key, value if isinstance(value, str) else json.dumps(value, default=str)
