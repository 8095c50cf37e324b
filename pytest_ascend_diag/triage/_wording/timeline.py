"""Who failed when: the lanes of the page's time line, and the rows of the report's."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from ..._model.ranges import ranges
from ..._model.results import Source
from ..._model.text import Text, say
from .._analysis.failures import Failure
from .._investigation import Investigation
from .._readers.lines import Line
from .failure import shortened
from .ranks import named

# `awaited` has no error, and the others wait for it. `quiet` has no error, and is not blamed.
State = Literal["first", "own", "waiting", "consequence", "awaited", "quiet"]
# Above this, processes that report the same thing share a lane.
_MOST_LANES = 16
_MOST_ROWS, _ROW_CHARACTERS = 12, 200


class Lane(BaseModel):
    name: Text
    state: State
    ranks: list[int]
    # When each of its processes failed or last printed, in seconds after the earliest of all.
    seconds: list[float]
    clock: str
    line: str
    source: Source | None


class TimelineRow(BaseModel):
    clock: str
    ranks: str
    line: str
    source: Source


@dataclass
class _Process:
    rank: int | None
    name: Text
    state: State
    # The line that says what became of it, and the line that says when.
    said: Line | None
    timed: Line | None

    @property
    def time(self) -> float | None:
        return self.timed.time if self.timed else None


def lanes(found: Investigation) -> list[Lane]:
    """The process to look at comes first, and the others follow in the order of time."""
    if not found.reading:
        return []
    processes = [*_failed(found), *_without_error(found)]
    start = min((p.time for p in processes if p.time is not None), default=0)
    processes.sort(key=lambda p: (p.state not in ("first", "awaited"), p.time is None, p.time or 0))
    groups: dict[object, list[_Process]] = defaultdict(list)
    for index, process in enumerate(processes):
        has_error = process.said and process.state not in ("awaited", "quiet")
        words = _without_numbers(process.said) if process.said and has_error else ""
        alike = process.state, process.rank is None, words
        groups[alike if len(processes) > _MOST_LANES else index].append(process)
    return [_lane(group, start) for group in groups.values()]


def rows(found: Investigation) -> list[TimelineRow]:
    """Only where the order of events decided, or the case has taken several rounds."""
    culprit, own = found.observed.culprit, found.history.own
    timed = [f for f in culprit.failures if f.time is not None]
    decides = len({f.rank for f in timed}) > 1 and len({(f.time, f.role) for f in timed}) > 1
    if not (decides or found.settings.explain or (own and own.failed_fixes)):
        return []
    # Ranks that report the same thing one after the other share a row.
    runs = itertools.groupby(timed, lambda failure: _without_numbers(failure.headline))
    return [_row(list(run)) for _, run in itertools.islice(runs, _MOST_ROWS)]


def _failed(found: Investigation) -> Iterator[_Process]:
    """Each process with its weightiest failure."""
    culprit = found.observed.culprit
    first, *same_process = culprit.scope
    others = set(culprit.failures) - set(same_process)
    fatal = [f for f in culprit.failures if f in others and not f.survived]
    fatal.sort(key=lambda f: (not (f.role == "own" and f.is_strong), f.role != "waiting"))
    by_process: dict[object, Failure] = {}
    for failure in [first, *fatal]:
        place = failure.pid or failure.headline.file
        by_process.setdefault((place,) if failure.rank is None else failure.rank, failure)
    for failure in by_process.values():
        is_first = failure is first and first.role == "own" and culprit.basis != "tie"
        timed = next((line for line in failure.lines if line.time is not None), None)
        state: State = "first" if is_first else failure.role
        yield _Process(failure.rank, _name(failure), state, failure.headline, timed)


def _without_error(found: Investigation) -> Iterator[_Process]:
    culprit = found.observed.culprit
    awaited = {found.first_rank, *(found.hang.missing_ranks if found.hang else culprit.suspects)}
    last: dict[int | None, Line] = {}
    for scan in found.observed.scans:
        last |= {scan.rank if line.rank is None else line.rank: line for line in scan.lines}
    failed = {f.rank for f in culprit.failures if not f.survived or f is culprit.first_failure}
    for rank in sorted({*culprit.ranks, *(r for r in awaited if r is not None)} - failed):
        state: State = "awaited" if rank in awaited else "quiet"
        yield _Process(rank, named([rank], capital=True), state, last.get(rank), last.get(rank))


def _name(failure: Failure) -> Text:
    if failure.rank is not None:
        return named([failure.rank], capital=True)
    if failure.pid is not None:
        return say("Process {pid}", pid=failure.pid)
    return say("`{value}`", value=failure.headline.file.rpartition("/")[2])


def _lane(group: list[_Process], start: float) -> Lane:
    first, ranks = group[0], [process.rank for process in group if process.rank is not None]
    many = named(ranks, capital=True) if ranks else say("{count} processes", count=len(group))
    return Lane(
        name=many if len(group) > 1 else first.name,
        state=first.state,
        ranks=ranks,
        seconds=sorted({round(p.time - start, 3) for p in group if p.time is not None}),
        clock=first.timed.clock if first.timed else "",
        line=shortened(first.said.shown, _ROW_CHARACTERS) if first.said else "",
        source=first.said.source if first.said else None,
    )


def _row(failures: list[Failure]) -> TimelineRow:
    first = failures[0]
    return TimelineRow(
        clock=next(line.clock for line in first.lines if line.time is not None),
        ranks=", ".join(ranges(f.rank for f in failures if f.rank is not None)),
        line=shortened(first.headline.shown, _ROW_CHARACTERS),
        source=first.headline.source,
    )


def _without_numbers(line: Line) -> str:
    return re.sub(r"\d+", "", line.message)
