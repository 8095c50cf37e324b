"""Finds and changes the `--flags` of a shell command, and leaves the rest as it was written."""

from __future__ import annotations

import itertools
import re
import shlex
from dataclasses import dataclass

# What stands inside quotes or a substitution is part of one word, so no flag is found there.
_TOKEN = re.compile(
    r"""(?P<gap> \s+ | \\\n | \#[^\n]* )
    | (?P<operator> \d?[<>]+&? | [;&|()]+ )
    | (?P<word> (?: \$\([^)]*\) | `[^`]*` | '[^']*' | "(?:[^"\\]|\\.)*" | \\[^\n]
                  | [^\s'"`\\;&|<>()] )+ )""",
    re.VERBOSE | re.DOTALL,
)
_FLAG = re.compile(r"(--\w[\w.-]*)(?:=(.*))?", re.DOTALL)
_SCRIPT = re.compile(r".*\.(py|sh)")


@dataclass(frozen=True)
class Flag:
    name: str
    # As written; True for a switch.
    value: str | bool
    span: tuple[int, int]
    separator: str = " "


def words(command: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(command) if token["word"]]


def normal(name: str) -> str:
    return name.lstrip("-").replace("-", "_").lower()


def listed(command: str) -> list[Flag]:
    found = []
    tokens = _tokens(command)
    for index, token in enumerate(tokens):
        if not (flag := _FLAG.fullmatch(token["word"] or "")):
            continue
        values = list(itertools.takewhile(_is_value, tokens[index + 1 :]))
        if flag[2] is not None:
            found.append(Flag(flag[1], flag[2], token.span(), "="))
        elif values:
            end = values[-1].end()
            found.append(Flag(flag[1], command[values[0].start() : end], (token.start(), end)))
        else:
            found.append(Flag(flag[1], True, token.span()))
    return found


def find(command: str, *names: str) -> Flag | None:
    """Dashes and underscores count alike. Of a repeated flag, programs take the last."""
    flags = {normal(flag.name): flag for flag in listed(command)}
    return next((flags[normal(name)] for name in names if normal(name) in flags), None)


def changed(command: str, name: str, value: str | bool) -> str:
    """True makes it a switch, and False removes it."""
    flag = find(command, name)
    if value is False:
        if flag is None:
            return command
        start, end = flag.span
        return changed(command[:start].rstrip(" ") + command[end:], name, False)
    written = flag.name if flag else name
    if value is not True:
        written += (flag.separator if flag else " ") + shlex.quote(value)
    if flag:
        return command[: flag.span[0]] + written + command[flag.span[1] :]
    end = _end_of_arguments(command)
    return f"{command[:end]} {written}{command[end:]}"


def _tokens(command: str) -> list[re.Match[str]]:
    """Words, operators, and the line ends that part commands."""
    tokens = _TOKEN.finditer(command.rstrip())
    return [t for t in tokens if not t["gap"] or (t[0].isspace() and "\n" in t[0])]


def _is_value(token: re.Match[str]) -> bool:
    word = token["word"]
    return bool(word) and not re.match(r"--?[A-Za-z]", word) and not _SCRIPT.fullmatch(word)


def _end_of_arguments(command: str) -> int:
    """Of the last command, before its redirections and pipes."""
    end, in_arguments = 0, True
    for token in _tokens(command):
        if not token["word"]:
            in_arguments = token[0].strip() in ("&&", ";", "")
        elif in_arguments:
            end = token.end()
    return end
