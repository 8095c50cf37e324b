"""From a log of any size to a small summary. Each file is scanned by itself, in any process."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..._files.inventory import Inventory
from ..._files.logs import begins_as_text, read_log_blocks
from ..._files.patterns import Sieve, matching
from ..._model.errors import InputError
from ..._model.text import say
from ..._workers import Workers
from . import facts, lines, metrics
from .lines import Line, parse_line, without_advice
from .livelock import Livelock, find_livelock

_END_BYTES = 1 << 18
# So many of a file's last lines are kept whatever they say.
_LAST_LINES = 30
_LINES_PER_PATTERN = 20
_BUDGETS = {
    lines.FRAME: 400,
    lines.EXCEPTION: 300,
    lines.ERROR_LEVEL: 400,
    lines.CANN_ERROR: 300,
    lines.CRASH: 100,
    **dict.fromkeys(metrics.PATTERNS, 40),
    **facts.BUDGETS,
}
# A frame's source line, and the rest of a message of several lines, match no pattern.
_CONTEXT_BYTES = {
    lines.FRAME: 600,
    **dict.fromkeys((lines.EXCEPTION, lines.CANN_ERROR, lines.CRASH, lines.ERROR_LEVEL), 2400),
}
_RANK_IN_NAME = re.compile(r"(?<!node_)(?:rank|workerlog)[_.-]?(\d{1,6})(?!\d)", re.IGNORECASE)
_PID_IN_NAME = re.compile(r"(?:plog|device)-(\d{1,9})_\d+\.log")


@dataclass(frozen=True)
class Scan:
    name: str
    lines: list[Line]
    # What the file's name says about its process.
    rank: int | None = None
    pid: int | None = None
    livelock: Livelock | None = None
    # Why the file could not be read to its end.
    problem: InputError | None = None


def budgets_for(patterns: Iterable[str]) -> dict[str, int]:
    return dict.fromkeys(patterns, _LINES_PER_PATTERN) | _BUDGETS


def scan_logs(
    evidence: Inventory, logs: Mapping[str, Path], budgets: Mapping[str, int], workers: Workers
) -> list[Scan]:
    jobs = [(path.absolute(), name, budgets) for name, path in logs.items()]
    scans = workers.map(_scan_file, jobs, [path for path, *_ in jobs])
    for scan in scans:
        evidence.read(logs[scan.name])
        if scan.problem:
            (evidence.partly_read if scan.lines else evidence.unread)(scan.problem)
    for name in _lost_logs(scans):
        problem = say("is empty, though the logs of most other ranks are not.")
        remedy = say("Copy the log again, or list it under `waive` in case.yaml.")
        evidence.unread(InputError(logs[name], problem, remedy))
    return scans


def _scan_file(job: tuple[Path, str, Mapping[str, int]]) -> Scan:
    path, name, budgets = job
    # Each job brings its own copies, which every look-up of the compiled set would compare in full.
    budgets = {sys.intern(pattern): count for pattern, count in budgets.items()}
    first: list[bytes] = []

    def blocks() -> Iterator[bytes]:
        for block in read_log_blocks(path):
            if block and not first:
                first.append(block)
            yield block

    # What is not text may be a log with a damaged start, so it is searched all the same.
    scan = scan_blocks(blocks(), name, budgets)
    if all(map(begins_as_text, first)):
        return scan
    remedy = say("Give the log as text, or copy it again.")
    return replace(scan, problem=InputError(path, say("is not text."), remedy))


def search_file(path: Path, name: str, pattern: str, most: int) -> list[Line]:
    sieve = Sieve({pattern: most}, _END_BYTES)
    picked = [line for block in read_log_blocks(path) for line in sieve.feed(block)]
    return [parse_line(name, *line) for line in [*picked, *sieve.finish()][:most]]


def scan_blocks(blocks: Iterable[bytes], name: str, budgets: Mapping[str, int]) -> Scan:
    sieve, problem = Sieve(budgets, _END_BYTES, _CONTEXT_BYTES), None
    picked: list[tuple[int, str]] = []
    try:
        for block in blocks:
            picked += sieve.feed(_with_plain_spaces(block))
    except InputError as error:
        problem = error
    picked += sieve.finish()
    end = list(enumerate(sieve.end.split(b"\n"), sieve.end_number))
    numbers = {number for number, _ in picked}
    picked += [
        (number, text.rstrip().rpartition(b"\r")[2][:4000].decode(errors="replace"))
        for number, text in end[-_LAST_LINES:]
        if number not in numbers and text.strip()
    ]
    patterns = tuple(budgets)
    picked.sort(key=lambda line: line[0])
    limits = [number for number, _ in picked[1:]] + [0]
    kept = [
        parse_line(
            name,
            number,
            text,
            matching(patterns, without_advice(text)),
            _between(sieve.following.get(number, b""), limit - number - 1),
        )
        for (number, text), limit in zip(picked, limits, strict=False)
    ]
    ranks, pid = _RANK_IN_NAME.findall(name), _PID_IN_NAME.search(name)
    return Scan(
        name=name,
        lines=kept,
        rank=int(ranks[-1]) if ranks and not pid else None,
        pid=int(pid[1]) if pid else None,
        livelock=find_livelock(name, sieve.end, sieve.end_number),
        problem=problem,
    )


def _lost_logs(scans: Sequence[Scan]) -> list[str]:
    """The empty logs whose like-named peers mostly are not. Often only rank 0 prints."""
    balance: Counter[str] = Counter()
    for scan in scans:
        balance[re.sub(r"\d+", "", scan.name)] += 1 if scan.lines else -1
    return [s.name for s in scans if not s.lines and balance[re.sub(r"\d+", "", s.name)] > 0]


def _between(following: bytes, count: int) -> tuple[str, ...]:
    whole = following.split(b"\n")[1:-1] if count > 0 else []
    return tuple(text.rstrip().decode(errors="replace") for text in whole[:count])


def _with_plain_spaces(block: bytes) -> bytes:
    """A log copied from a web page or a chat has no-break spaces."""
    return block.replace(b"\xc2\xa0", b" ") if b"\xa0" in block else block
