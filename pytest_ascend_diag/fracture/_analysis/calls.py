"""The calls of a framework in a piece of code, which need not be whole or even valid Python."""

from __future__ import annotations

import ast
import functools
import re
import warnings
from collections import Counter
from typing import NamedTuple

from .framework import Framework
from .topics import dtypes

_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|[][(){},]""")
_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|#.*""")
_KEYWORD = re.compile(r"(\w+) ?=(?!=) ?(.*)")
_TARGET = re.compile(r"(\w+) ?[:=] ?$")
_ASSIGNED = re.compile(r"^[ \t]*(\w+) ?= ?([^#\n]*)", re.M)
_SHAPE = re.compile(r"[\[(]([^][()]*)[\])]")
_LONGEST_CALL, _LONGEST_PREFIX, _DEEPEST = 4000, 500, 20


class Argument(NamedTuple):
    # Empty for a positional one.
    keyword: str
    text: str


class Call(NamedTuple):
    api: str
    line: int
    last_line: int
    arguments: tuple[Argument, ...]
    # The name that it is assigned to, or annotates.
    target: str
    # Its place in the code.
    span: tuple[int, int]

    @property
    def form(self) -> tuple[str, ...]:
        """What a signature accepts or refuses, whatever the values."""
        return tuple(argument.keyword for argument in self.arguments)

    @property
    def text(self) -> str:
        shown = (f"{keyword}={text}" if keyword else text for keyword, text in self.arguments)
        return f"{self.api}({', '.join(shown)})"


class Operand(NamedTuple):
    dtype: str
    # As the code spells them; empty if it does not.
    sizes: tuple[str, ...]

    @property
    def rank(self) -> int | None:
        return len(self.sizes) or None


@functools.lru_cache(maxsize=256)
def calls_in(code: str, framework: Framework) -> tuple[Call, ...]:
    found, line, counted = [], 1, 0
    for api, start, end in sorted(framework.places(code), key=lambda place: place[1]):
        line, counted = line + code.count("\n", counted, start), start
        before = code[max(0, start - _LONGEST_PREFIX) : start].rpartition("\n")[2]
        if code[end : end + 1] == "(" and "#" not in before and (read := arguments_at(code, end)):
            target = _TARGET.search(before[-80:])
            last = line + code.count("\n", start, read[1])
            found.append(
                Call(api, line, last, read[0], target[1] if target else "", (start, read[1]))
            )
    return tuple(found)


def is_misordered(arguments: tuple[Argument, ...]) -> bool:
    """A plain argument follows a keyword, which Python refuses."""
    form = [keyword for keyword, text in arguments if not text.startswith(("*", "..."))]
    return any(form[at] and not form[at + 1] for at in range(len(form) - 1))


def assignments(code: str) -> dict[str, str]:
    """The value of each name that is assigned once."""
    found = _ASSIGNED.findall(code)
    counts = Counter(name for name, _ in found)
    return {name: value.strip() for name, value in found if counts[name] == 1}


def operands(code: str, framework: Framework) -> dict[str, Operand]:
    """The tensors whose declarations state their dtype."""
    assigned = Counter(name for name, _ in _ASSIGNED.findall(code))
    declared: dict[str, set[Operand]] = {}
    for call in calls_in(code, framework):
        if call.target and framework.is_helper(call.api) and len(kinds := dtypes(call.text)) == 1:
            shape = _SHAPE.fullmatch(call.arguments[0].text)
            sizes = tuple(filter(None, map(str.strip, shape[1].split(",")))) if shape else ()
            declared.setdefault(call.target, set()).add(Operand(min(kinds), sizes))
    values = assignments(code)
    return {
        name: min(found)
        for name, found in declared.items()
        if len({(one.dtype, one.rank) for one in found}) == 1
        and (not assigned[name] or dtypes(values.get(name, "")))
    }


def arguments_at(code: str, opening: int) -> tuple[tuple[Argument, ...], int] | None:
    """The arguments, and the place of the closing bracket. None if there is none."""
    pieces, depth, start = [], 0, opening + 1
    for token in _TOKEN.finditer(code, opening, opening + _LONGEST_CALL):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth > _DEEPEST:
            break
        if depth == 0 or (depth == 1 and token[0] == ","):
            pieces.append(" ".join(_COMMENT.sub(r"\1", code[start : token.start()]).split()))
            start = token.end()
        if depth == 0:
            return tuple(map(_argument, filter(None, pieces))), token.start()
    return None


def syntax_tree(code: str | bytes) -> ast.Module | None:
    """None unless it is valid Python."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _argument(text: str) -> Argument:
    named = _KEYWORD.fullmatch(text)
    return Argument(*named.groups()) if named else Argument("", text)
