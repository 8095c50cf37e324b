"""Searching with patterns that strangers wrote. RE2 takes linear time, so none can hang a run."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import re2  # type: ignore[import-untyped]

from .._model.text import say

# Of a longer line, this much is kept on each side of the match.
_REACH_BYTES = 4000
_PATTERN_BYTES, _UNION_BYTES = 1 << 20, 48 << 20
# Compiling hundreds of patterns takes as long as passing over thousands of lines. So spent
# patterns are dropped only after so many of their lines, and more patiently each time.
_LINES_IN_VAIN = (4, 16, 64, 256, 1024, 4096)


def check_pattern(pattern: str) -> str:
    """Returns `pattern`, or raises ValueError with the reason why it cannot be used."""
    try:
        _compiled(pattern)
        # Among others, an open `\Q` would swallow its neighbours.
        _compiled(f"(?:{pattern})")
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if error.args else ""
        raise ValueError(say("not an RE2 pattern ({reason})", reason=reason[:200])) from None
    if search(pattern, "") is not None:
        raise ValueError(say("the pattern matches an empty line"))
    return pattern


def search(pattern: str, text: str) -> dict[str, str] | None:
    """The named groups of the first match, if there is one."""
    if match := _compiled(pattern).search(_encodable(text)):
        return {name: value for name, value in match.groupdict().items() if value}
    return None


def matching(patterns: tuple[str, ...], text: str) -> frozenset[str]:
    """Those of `patterns` that `text` matches, in one pass."""
    return frozenset(patterns[index] for index in _set(patterns).Match(_encodable(text)) or ())


class Sieve:
    """Picks the lines that match any pattern out of a large file.

    A pattern stops picking lines when its budget is spent, so a flood of one message costs no
    time and hides no other. All budgets are renewed for the file's end, which is kept as `end`.
    `context` gives some patterns a number of bytes after their lines, kept in `following`.
    """

    def __init__(
        self, budgets: Mapping[str, int], end_bytes: int, context: Mapping[str, int] | None = None
    ) -> None:
        self._context = context or {}
        self.following: dict[int, bytes] = {}
        self._budgets, self._end_bytes = budgets, end_bytes
        self._patterns = tuple(budgets)
        self._left = dict(budgets)
        self._sought, self._in_vain = _union(self._patterns), 0
        self._number = 1
        self._held: list[bytes] = []
        self.end, self.end_number = b"", 1

    def feed(self, block: bytes) -> Iterator[tuple[int, str]]:
        """Numbered lines. A progress bar's redraws share one number."""
        self._held.append(block)
        # Joining would copy the whole file, and most blocks end with a line.
        if len(block) >= self._end_bytes and len(self._held) > 1 and self._held[-2].endswith(b"\n"):
            text, self._held = b"".join(self._held[:-1]), [block]
            yield from self._pick(text, len(text), block)
        elif sum(map(len, self._held)) >= 8 * self._end_bytes:
            text = b"".join(self._held)
            cut = text.rfind(b"\n", 0, -self._end_bytes) + 1 or len(text) - self._end_bytes
            self._held = [text[cut:]]
            yield from self._pick(text, cut)

    def finish(self) -> Iterator[tuple[int, str]]:
        text = b"".join(self._held)
        cut = text.rfind(b"\n", 0, -self._end_bytes) + 1
        yield from self._pick(text, cut)
        self.end, self.end_number, self._left = text[cut:], self._number, dict(self._budgets)
        self._sought, self._in_vain = _union(self._patterns), 0
        yield from self._pick(self.end, len(self.end))

    def _pick(self, text: bytes, stop: int, then: bytes = b"") -> Iterator[tuple[int, str]]:
        position = counted = 0
        while (
            self._left and position < stop and (match := self._sought.search(text, position, stop))
        ):
            start, end = _line_around(text, match.start(), position, stop)
            self._number += _newlines(text, counted, start)
            line, counted, position = text[start:end].decode(errors="replace"), start, end + 1
            matched = matching(self._patterns, line)
            if self._spend(matched):
                if reach := max((n for p, n in self._context.items() if p in matched), default=0):
                    self.following[self._number] = (text[end : end + reach] + then[:reach])[:reach]
                yield self._number, line
                continue
            self._in_vain += 1
            if self._in_vain in _LINES_IN_VAIN or self._in_vain % _LINES_IN_VAIN[-1] == 0:
                self._sought = _union(tuple(self._left))
        self._number += _newlines(text, counted, stop)

    def _spend(self, matched: frozenset[str]) -> bool:
        """False if only patterns whose budget is spent match the line."""
        wanted = matched & self._left.keys()
        for pattern in wanted:
            self._left[pattern] -= 1
            if self._left[pattern] < 1:
                del self._left[pattern]
        return bool(wanted or not matched)


def _newlines(text: bytes, start: int, stop: int) -> int:
    """`replace` finds them with memchr, which is three times as fast as `count`."""
    return stop - start - len(text[start:stop].replace(b"\n", b""))


def _line_around(text: bytes, at: int, earliest: int, latest: int) -> tuple[int, int]:
    low, high = max(earliest, at - _REACH_BYTES), min(latest, at + _REACH_BYTES)
    start = max(low - 1, text.rfind(b"\n", low, at), text.rfind(b"\r", low, at)) + 1
    ends = (text.find(mark, at, high) for mark in (b"\n", b"\r"))
    return start, min((end for end in ends if end >= 0), default=high)


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


def _options(memory: int, *, groups: bool) -> Any:
    options = re2.Options()
    options.max_mem, options.never_capture = memory, not groups
    options.never_nl, options.log_errors = True, False
    return options


@functools.lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    return re2.compile(f"(?m){_encodable(pattern)}", _options(_PATTERN_BYTES, groups=True))


@functools.lru_cache(maxsize=8)
def _set(patterns: Iterable[str]) -> Any:
    found = re2.Set.SearchSet(_options(_UNION_BYTES, groups=False))
    for pattern in patterns:
        found.Add(_encodable(pattern))
    found.Compile()
    return found


@functools.lru_cache(maxsize=32)
def _union(patterns: Iterable[str]) -> Any:
    # RE2 captures named groups whatever the options say, and that is many times slower.
    plain = (re.sub(r"\(\?P?<\w+>", "(?:", p) if "<" in p else p for p in patterns)
    either = "(?m)" + "|".join(f"(?:{_encodable(pattern)})" for pattern in plain)
    return re2.compile(either.encode(), _options(_UNION_BYTES, groups=False))
