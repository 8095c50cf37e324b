"""Edits that a command makes: `sed -i`, and Python that replaces text in a file."""

from __future__ import annotations

import ast
import re

import regex

from .._readers.events import Substitution
from .calls import syntax_tree

_COMMAND = re.compile(r"(?:/([^/]{1,200})/ ?|(\d{1,6}))?s(?=[/|#,@])")
_OPERANDS = re.compile(r"([/|#,@])((?:\\.|(?!\1)[^\\]){0,500})\1((?:\\.|(?!\1)[^\\]){0,500})\1(g?)")
_SWAPPED = re.compile(r"\[\^?\]?[^]]*\]|\\?[(){}+?|]|\\.")
_SECONDS = 0.1


def substitutions(script: str, extended: bool) -> list[tuple[str, str, Substitution]]:
    """Each `s` command of a sed script: its old and new text, roughly, and its exact form."""
    found, at = [], 0
    while command := _COMMAND.search(script, at):
        at = command.end()
        if parts := _OPERANDS.match(script, at):
            at = parts.end()
            old, new = (text.replace(f"\\{parts[1]}", parts[1]) for text in parts.group(2, 3))
            exact = Substitution(
                _pattern(old, extended),
                re.sub(r"&|\\.", _in_replacement, new),
                bool(parts[4]),
                int(command[2]) if command[2] else _pattern(command[1] or "", extended),
            )
            found.append((old.replace("\\", ""), new.replace("\\", ""), exact))
    return found


def substituted(text: str, change: Substitution) -> str | None:
    """None if Python cannot follow the pattern."""
    lines, where = text.split("\n"), change.address
    try:
        pattern = regex.compile(change.pattern, regex.M)
        for at, line in enumerate(lines):
            if where == at + 1 or (
                isinstance(where, str) and regex.search(where, line, timeout=_SECONDS)
            ):
                count = int(not change.everywhere)
                lines[at] = pattern.sub(change.replacement, line, count, timeout=_SECONDS)
    except (regex.error, IndexError, TimeoutError):
        return None
    return "\n".join(lines)


def replacements(code: str) -> list[tuple[str, str, str]]:
    """The file, old and new text of each `replace`, if `code` rewrites the one file it names."""
    if ".replace(" not in code or ".write" not in code or (tree := syntax_tree(code)) is None:
        return []
    nodes = list(ast.walk(tree))
    texts = {n: n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    files = {text for text in texts.values() if re.fullmatch(r"\S+\.py", text)}
    if len(files) != 1:
        return []
    named = {
        ast.unparse(node.targets[0]): texts[node.value]
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        if node.value in texts
    }
    calls = [
        node
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "replace"
    ]
    found = []
    for call in sorted(calls, key=lambda call: (call.end_lineno, call.end_col_offset)):
        given = [
            texts.get(a) if isinstance(a, ast.Constant) else named.get(getattr(a, "id", ""))
            for a in call.args[:2]
        ]
        if len(given) == 2 and given[0] and given[1] is not None:
            found.append((min(files), given[0], given[1]))
    return found


def _pattern(written: str, extended: bool) -> str:
    """In a basic expression, a backslash gives brackets the meaning that they have without it."""

    def swapped(found: re.Match[str]) -> str:
        sign = found[0]
        return sign if sign[-1] not in "(){}+?|" else sign[1:] or f"\\{sign}"

    return written if extended else _SWAPPED.sub(swapped, written)


def _in_replacement(found: re.Match[str]) -> str:
    sign = found[0]
    if sign == "&" or sign[1].isdigit():
        return rf"\g<{sign[1:] or 0}>"
    return sign if sign[1] in "nt\\" else sign[1]
