"""A training log, with its iterations numbered as the dump numbers its steps."""

from __future__ import annotations

import bisect
import itertools
import math
import re
import statistics
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..._files.logs import read_log_lines
from ..._model.errors import InputError
from .log_points import BrokenOffError, LogPoint, LogReader
from .tensorboard import read_events

_DUMP_STARTS = re.compile(r"Dump switch is turned on at step (\d+)")
_NONFINITE_VALIDATION = re.compile(
    r"validation loss at (?:iteration (\d+))?.*loss value: *([-+]?(?:nan|inf))\b", re.IGNORECASE
)
_EVENTS = {
    "out_of_memory": re.compile(r"OutOfMemoryError|Error\b.*out of memory"),
    # Frameworks that stop at a NaN never print its iteration.
    "nan_abort": re.compile(
        r"(?:Error|Exception)\b.*(?:found (?:NaN|Inf) in|returned nan values|is non-finite"
        r"|Unexpected result (?:nan|inf)|[Ll]oss is (?:NaN|nan|inf))"
    ),
    "crash": re.compile(
        r"Traceback \(most recent call last\)|^(?:\[\w+\]: ?)?[\w.]*(?:Error|Exception): "
        r"|\bKilled\b|Segmentation fault|Bus error|core dumped|Fatal Python error"
        r"|terminate called|ChildFailedError|\bSIG(?:KILL|SEGV|ABRT|TERM|BUS)\b|oom[-_]kill"
        r"|\bexitcode ?: ?-?[1-9]|exited with (?:exit )?code [1-9]|\*\*\* .{0,80} CANCELLED"
        r"|\bE[A-Z]\d{4}: |\bERR\d{5}\b"
    ),
}
# After these, an error is no longer the training's. Old msprobe releases end the job by raising.
_ENDED = re.compile(
    r"train_runtime|after training is done|exiting program|Training completed|exit after iteration"
)
_PLANNED = re.compile(r"\biteration\s+\d+\s*/\s*(\d{1,12})\s*\|")
# Events are named early in their line, and the patterns are not linear in its length.
_LOOKED_AT = 2000


@dataclass(frozen=True)
class Log:
    path: Path
    # By iteration, in order.
    points: dict[int, LogPoint]
    # The line of each kind of event after which training did not go on.
    events: dict[str, int]
    # The iteration of dump step 0, where msprobe's own lines in the log reveal it.
    first_iteration: int | None
    # No line has a number, so they were counted.
    counted: bool = False
    # The first iteration that is logged with several values: by several ranks, or after a restart.
    ambiguous: int | None = None
    # Megatron's first validation loss that is not finite, at the iteration that it follows.
    bad_validation: LogPoint | None = None
    # The iteration that it was to reach, if it says so and stops short of it without a word.
    planned: int | None = None
    # The last line, if that breaks off among its metrics.
    cut_at: int | None = None
    # Of event files that could be read only in part.
    damage: tuple[InputError, ...] = ()

    @property
    def has_metrics(self) -> bool:
        points = self.points.values()
        return any(p.loss is not None or p.grad_norm is not None or p.skipped for p in points)

    @property
    def interval(self) -> int:
        """The usual one: many trainers also log their first and their last step."""
        return statistics.median_high([b - a for a, b in itertools.pairwise(self.points)] or [1])


def read_event_log(files: Sequence[Path], readers: Sequence[LogReader]) -> Log:
    """Each restart opens a new event file, whose steps replace those of the earlier ones."""
    points: dict[int, LogPoint] = {}
    damage: list[InputError] = []
    for path in sorted(files):
        try:
            # The readers of text would only object to it.
            printed = _printed(path, readers[: readers.index(read_events) + 1])
        except BrokenOffError as error:
            printed = list(error.points)
            damage.append(error)
        lines = _by_iteration(printed, 1)
        points |= {iteration: _merged(iteration, lines[iteration]) for iteration in lines}
    path = files[0].parent if files[1:] else files[0]
    return Log(path, dict(sorted(points.items())), {}, None, damage=tuple(damage))


def _printed(path: Path, readers: Sequence[LogReader]) -> list[LogPoint]:
    return next(filter(None, (list(read(path) or ()) for read in readers)), [])


def _by_iteration(printed: list[LogPoint], interval: int) -> dict[int, list[LogPoint]]:
    lines: dict[int, list[LogPoint]] = defaultdict(list)
    for index, point in enumerate(printed, 1):
        counted = (point.ordinal or index) * interval
        lines[counted if point.iteration is None else point.iteration].append(point)
    return lines


def read_log(path: Path, readers: Sequence[LogReader], interval: int = 1) -> Log:
    """`interval` numbers the lines of a log that prints no iteration."""
    printed = _printed(path, readers)
    lines = _by_iteration(printed, interval)
    points = {iteration: _merged(iteration, lines[iteration]) for iteration in sorted(lines)}
    last_line = max((point.line or 0 for point in printed), default=0)
    events: dict[str, int] = {}
    dump_starts, validations = [], []
    ended, planned, ending = False, 0, deque[tuple[int, str]](maxlen=2)
    for number, whole in read_log_lines(path):
        line = whole[:_LOOKED_AT]
        ending.append((number, line))
        if started := _DUMP_STARTS.search(line):
            dump_starts.append((number, int(started[1])))
        elif "validation loss" in line and (bad := _NONFINITE_VALIDATION.search(line)):
            iteration = int(bad[1]) if bad[1] else max(points, default=0)
            validations.append(LogPoint(iteration, float(bad[2]), line=number))
        elif number == last_line and (plan := _PLANNED.search(line)):
            planned = int(plan[1])
        if number >= last_line:
            ended = ended or bool(_ENDED.search(line))
            events = {e: number for e, sign in _EVENTS.items() if sign.search(line)} | events
    if ended or 0 < planned <= max(points, default=0):
        events.pop("crash", None)
        planned = 0
    return Log(
        path,
        points,
        events,
        _first_iteration(points, dump_starts),
        counted=any(point.iteration is None for point in printed),
        ambiguous=next((i for i in points if len(_values(lines[i], "loss")) > 1), None),
        bad_validation=next(iter(validations), None),
        planned=planned or None,
        cut_at=_cut_at(list(ending), last_line),
    )


def _cut_at(ending: list[tuple[int, str]], last_line: int) -> int | None:
    """The last line is only the beginning of one like the line of metrics before it."""
    if len(ending) < 2 or not last_line or ending[0][0] > last_line:
        return None
    whole, last = (re.sub(r"[\s\d.+-]|(?<=\d)[eE]|nan|inf", "", line) for _, line in ending)
    is_metrics = "loss" in whole.lower() and last != whole
    return ending[1][0] if last and is_metrics and whole.startswith(last) else None


def _values(lines: list[LogPoint], metric: str) -> set[float]:
    values = (getattr(point, metric) for point in lines)
    return {math.nan if math.isnan(value) else value for value in values if value is not None}


def _merged(iteration: int, lines: list[LogPoint]) -> LogPoint:
    """The mean of the distinct values: it keeps a NaN, and does not depend on the lines' order."""
    loss, norm, scale = (
        sum(sorted(values)) / len(values) if (values := _values(lines, metric)) else None
        for metric in ("loss", "grad_norm", "loss_scale")
    )
    return LogPoint(iteration, loss, norm, scale, any(p.skipped for p in lines), lines[0].line)


def _first_iteration(points: dict[int, LogPoint], dump_starts: list[tuple[int, int]]) -> int | None:
    if any(b - a != 1 for a, b in itertools.pairwise(points)):
        return None
    lines = sorted((point.line, iteration) for iteration, point in points.items() if point.line)
    offsets = set()
    for line, step in dump_starts:
        following = bisect.bisect(lines, (line, 0))
        if following < len(lines):
            offsets.add(lines[following][1] - step)
    # Buffered output and other ranks' lines can come out of order; then we know nothing.
    return offsets.pop() if len(offsets) == 1 else None
