"""Codex's code mode, where the model calls its tools from JavaScript. No script is run."""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import unquote

from . import tools
from .events import Event
from .records import mapping, string

Call = tuple[str, dict[str, Any] | None]

# With the closing quote optional, a string that lacks it is scanned only once.
_STRING = r""""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\.)*`?"""
_TOKEN = re.compile(rf"{_STRING}|//[^\n]*|[\w.$]+|\S", re.S)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_MOST_ARGUMENT_TOKENS = 200


def recorded_call(item: dict[str, Any]) -> list[Event]:
    """The events of an inner call, from Codex's own record of it, still without their result."""
    if "command" in item:
        folder = unquote(string(item.get("cwd")).removeprefix("file://"))
        return tools.called("shell", {"command": item["command"], "workdir": folder})
    events = []
    for path, change in mapping(item.get("changes")).items():
        change = mapping(change)
        if "unified_diff" in change:
            hunks = string(change["unified_diff"]).partition("@@")[2]
            events += tools.diff_writes(path, f"\n@@{hunks}")
        else:
            content = "" if change.get("type") == "delete" else string(change.get("content"))
            events.append(Event("write", content, (path,)))
    return events


def written_calls(script: str) -> list[Call]:
    """Each tool that the script names, with its arguments; None where they are computed."""
    tokens = [token for token in _TOKEN.findall(script) if not token.startswith("//")]
    constants: dict[str, str] = {}
    calls: list[Call] = []
    for at, token in enumerate(tokens):
        if token == "=" and at and (value := _value(tokens, at + 1, constants)) is not None:
            constants[tokens[at - 1]] = value
        elif token.startswith("tools.") and tokens[at + 1 : at + 2] == ["("]:
            inner = tokens[at + 2 : at + _MOST_ARGUMENT_TOKENS]
            calls.append((token.removeprefix("tools."), _arguments(inner, constants)))
    return calls


def _arguments(tokens: list[str], constants: dict[str, str]) -> dict[str, Any] | None:
    if tokens[:1] != ["{"]:
        text = _value(tokens, 0, constants)
        return None if text is None else {"input": text}
    found: dict[str, Any] = {}
    for at, token in enumerate(tokens[: tokens.index("}") if "}" in tokens else 0]):
        if token == ":":
            found[tokens[at - 1].strip("'\"")] = _value(tokens, at + 1, constants)
        elif token in constants and tokens[at - 1] in "{,":
            found[token] = constants[token]
    return found


def _value(tokens: list[str], at: int, constants: dict[str, str]) -> str | None:
    """A string, a number or a constant that stands by itself, and is no part of an expression."""
    raw = tokens[at : at + 1] == ["String.raw"]
    token, following = [*tokens[at + raw : at + raw + 2], "", ""][:2]
    if following[:1] in ("+", ".", "[", "?"):
        return None
    if token[:1] not in ("'", '"', "`") or len(token) < 2:
        return token if token.isdigit() else constants.get(token)
    if token[0] == "`" and re.search(r"(?<!\\)\$\{", token):
        return None
    return token[1:-1] if raw else _ESCAPE.sub(_unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[1], escape[1]) if escape[1] else str(json.loads(f'"{escape[0]}"'))
