"""A job's own lines, from a log that a collector or a launcher has wrapped."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .._model.errors import InputError
from .._model.text import say
from .kinds import plainly_other
from .text import LONGEST_LINE, colourless, line_too_long, read_blocks

_UTC = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)"
_POD = rb"\[pod/[^\]\s]{1,400}\] "
# CRI tags a line F when it is full, and P when the next one continues it.
_CRI = re.compile(rb"(?:%s)?%s (std(?:out|err)) ([FP]) ?" % (_POD, _UTC))
_KUBECTL = re.compile(rb"(?m)^(?:%s(?:%s ?)?|%s ?)" % (_POD, _UTC, _UTC))
_DOCKER = re.compile(rb'\{(?:"(?:attrs|stream|time)":[^\n]{0,500}?)?"log":')
# Up to the level, as Python's logging and its like print it.
_FAILURE = (
    rb"Traceback \(most recent call last\)|[\w.]{0,200}(?:Error|Exception): |Killed\b"
    rb"|Segmentation fault|Bus error|Aborted\b|terminate called|Fatal Python error|E[A-Z0-9]\d{4}: "
)
_RELAYED = re.compile(
    rb"(.{0,100}?\b(?:INFO|DEBUG)\b.{0,120}?)(?<![\w.])(?:\[rank\d+\]: ?)?(?:%s)" % _FAILURE
)
_TRACEBACK = b"Traceback (most recent call last):"
# Not NUL, nor what a terminal obeys.
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_LOG_LINE = re.compile(
    rb"\d\d:\d\d:\d\d|\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG|FATAL|CRITICAL)\b|\[rank ?\d+\]"
    rb"|(?i:\b(?:loss|grad[_ ]norm)\b\W{1,3}(?:[-\d.]|nan|inf)|\b(?:iteration|step|epoch)\W+\d)"
    rb"|\d%\|"
)
_FAILURE_LINE = re.compile(
    rb"(?m)^(?:%s)|Traceback \(most recent call last\)|core dumped|\bERR\d{5}\b" % _FAILURE
)
_SETTINGS = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".conf", ".env")
_SAMPLE_BYTES = 1 << 16


def is_text(path: Path) -> bool:
    return begins_as_text(beginning(path))


def begins_as_text(block: bytes) -> bool:
    start = block[:8192]
    return len(_CONTROL.findall(start)) <= len(start) / 50


def looks_like_log(path: Path) -> bool:
    """By its content. A script or a document that quotes a log is none."""
    if plainly_other(path) or not is_text(path):
        return False
    start = beginning(path)
    lines = [line[:500] for line in start.splitlines() if line.strip()]
    marked = sum(bool(_LOG_LINE.search(line)) for line in lines)
    if path.suffix.lower() in _SETTINGS:
        # A few settings read like a log line, as `level: INFO` does.
        return marked > max(len(lines) * 0.8, 2) or tells_of_failure(start)
    return tells_of_failure(start) or marked > len(lines) / 4 or marked >= 20


def tells_of_failure(text: bytes) -> bool:
    return bool(_FAILURE_LINE.search(text))


def read_log_blocks(path: Path) -> Iterator[bytes]:
    """As `read_blocks`, without wrappers and NUL bytes. Every line keeps its number."""
    unwrapper, size, lost = _Unwrapper(), 0, 0
    for block in read_blocks(path):
        text = block.replace(b"\0", b"") if b"\0" in block else block
        size, lost = size + len(block), lost + len(block) - len(text)
        yield unwrapper.unwrapped(text)
    if 0 < size == lost:
        problem = say("holds nothing but NUL bytes.")
        raise InputError(
            path, problem, say("Copy it again, or list it under `waive` in case.yaml.")
        )
    if rest := b"".join(unwrapper.unfinished.values()):
        yield rest


def read_log_lines(path: Path) -> Iterator[tuple[int, str]]:
    """As `read_lines`, for the same text. A progress bar's redraws share one number."""
    number, rest = 1, list[bytes]()
    for block in read_log_blocks(path):
        *lines, last = block.split(b"\n")
        if lines:
            lines[0], rest = b"".join([*rest, lines[0]]), []
        for line in lines:
            yield from _redraws(number, line)
            number += 1
        rest.append(last)
        if b"\r" in last:
            drawn, _, last = b"".join(rest).rpartition(b"\r")
            yield from _redraws(number, drawn)
            rest = [last]
        if sum(map(len, rest)) >= LONGEST_LINE:
            raise line_too_long(path, number)
    if any(rest):
        yield from _redraws(number, b"".join(rest))


def _redraws(number: int, line: bytes) -> list[tuple[int, str]]:
    return [(number, part) for part in line.decode(errors="replace").rstrip("\r").split("\r")]


def beginning(path: Path) -> bytes:
    sample = b""
    # Whoever reads the file will meet the damage again.
    with suppress(InputError):
        for number, block in enumerate(read_log_blocks(path)):
            sample += block
            if len(sample) >= _SAMPLE_BYTES or number > 64:
                break
    return sample[:_SAMPLE_BYTES]


def ending(path: Path) -> bytes:
    last = b""
    with suppress(InputError):
        for block in read_log_blocks(path):
            last = (last + block[-_SAMPLE_BYTES:])[-_SAMPLE_BYTES:]
    return last


class _Unwrapper:
    def __init__(self) -> None:
        # By stream, the start of a line that a collector split.
        self.unfinished: dict[bytes, bytes] = {}
        self._relay: re.Pattern[bytes] | None = None

    def unwrapped(self, block: bytes) -> bytes:
        # A collector wraps every line, so a few tell, and other logs cost nothing.
        first = block[:4096].splitlines()[:5] + block[-4096:].splitlines()[-2:]
        if any(_DOCKER.match(line) or _CRI.match(line) for line in first):
            block = b"\n".join(map(self._line, block.split(b"\n")))
        elif any(map(_KUBECTL.match, first)):
            block = _KUBECTL.sub(b"", block)
        return self._unrelayed(block)

    def _line(self, line: bytes) -> bytes:
        if cri := _CRI.match(line):
            return self._joined(cri[1], line[cri.end() :], is_whole=cri[2] == b"F")
        if _DOCKER.match(line):
            with suppress(ValueError, KeyError, AttributeError, RecursionError):
                record = json.loads(line)
                text = colourless(record["log"].encode(errors="replace"))
                stream, own = str(record.get("stream")).encode(), text.rstrip(b"\r\n")
                return self._joined(stream, own.replace(b"\n", b"\r"), text.endswith(b"\n"))
        return line

    def _joined(self, stream: bytes, text: bytes, is_whole: bool) -> bytes:
        text = self.unfinished.pop(stream, b"") + text
        if is_whole or len(text) > _SAMPLE_BYTES:
            return text
        self.unfinished[stream] = text
        return b""

    def _unrelayed(self, block: bytes) -> bytes:
        """A launcher that logs its child's output gives even a traceback the level INFO."""
        self._relay = self._relay or _traceback_prefix(block) or _last_words_prefix(block)
        return self._relay.sub(b"", block) if self._relay else block


def _traceback_prefix(block: bytes) -> re.Pattern[bytes] | None:
    position = 0
    while (found := block.find(_TRACEBACK, position)) >= 0:
        window = max(found - 300, 0)
        start = block.rfind(b"\n", window, found) + 1 or window
        position = block.find(b"\n", found) + 1 or len(block)
        # The frames carry the prefix too, unless the job itself logged an exception.
        if (prefix := _prefix_of(block[start:position])) and prefix.match(block, position):
            return prefix
    return None


def _last_words_prefix(block: bytes) -> re.Pattern[bytes] | None:
    """For a crash with no traceback. Only a prefix that every line has is a launcher's."""
    lines = block[-2048:].splitlines()[len(block) > 2048 :]
    prefixes = filter(None, map(_prefix_of, lines[-3:] if len(lines) > 1 else ()))
    return next((prefix for prefix in prefixes if all(map(prefix.match, lines))), None)


def _prefix_of(line: bytes) -> re.Pattern[bytes] | None:
    if not (relayed := _RELAYED.match(line)):
        return None
    return re.compile(rb"(?m)^%s ?" % re.sub(rb"\d+", rb"\\d+", re.escape(relayed[1].rstrip())))
