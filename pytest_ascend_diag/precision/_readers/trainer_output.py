"""Hugging Face Trainer's printed dicts, which name no step unless ms-swift adds it."""

from __future__ import annotations

import dataclasses
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path

from ..._files.logs import read_log_lines
from .log_points import VALUE, LogPoint, to_points

# Bare `nan` rules out a real parser.
_FIELD = re.compile(rf"'([^']+)':{VALUE}", re.IGNORECASE)
_PROGRESS_BAR = re.compile(r"\s*\d+%\|[^|]*\|\s*(\d+)/(\d+) \[")


@dataclasses.dataclass
class _Printed:
    point: LogPoint
    epoch: float
    # The progress bar that is redrawn after it, as (done, total).
    bar: tuple[int, int] | None = None
    ends_training: bool = False


def read_trainer_output(path: Path) -> list[LogPoint]:
    """A training that was restarted or resumed into the same file goes back to its own step."""
    points: list[LogPoint] = []
    epochs: list[float] = []
    for training in _trainings(_printed(path)):
        epochs = [epoch for epoch in epochs if epoch < training[0].epoch]
        points += with_filtered_nan(_numbered(training, after=len(epochs)))
        epochs += [line.epoch for line in training]
    return points


def _printed(path: Path) -> list[_Printed]:
    found: list[_Printed] = []
    for number, line in read_log_lines(path):
        if "'loss':" in line:
            fields = dict(_FIELD.findall(line))
            epoch = float(fields.get("epoch", 0))
            found += [_Printed(point, epoch) for point in to_points([(number, fields)])]
        elif found and "'train_runtime':" in line:
            found[-1].ends_training = True
        elif found and found[-1].bar is None and (bar := _PROGRESS_BAR.match(line)):
            found[-1].bar = int(bar[1]), int(bar[2])
    return found


def _trainings(lines: list[_Printed]) -> Iterator[list[_Printed]]:
    start = 0
    for index, (last, line) in enumerate(itertools.pairwise(lines), 1):
        rewound = (
            last.bar and line.bar and line.bar[1] == last.bar[1] and 0 < line.bar[0] < last.bar[0]
        )
        if last.ends_training or line.epoch < last.epoch or rewound:
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _numbered(training: list[_Printed], after: int) -> list[LogPoint]:
    points, first = [line.point for line in training], training[0].bar
    steps = [line.bar[0] for line in training if line.bar and first and line.bar[1] == first[1]]
    # Buffered output puts the bars out of step with the dicts; even spacing shows that it did not.
    spacing = {b - a for a, b in itertools.pairwise(steps)}
    if len(steps) >= max(len(points) - 1, 2) and len(spacing) == 1 and min(spacing) > 0:
        return [
            dataclasses.replace(point, iteration=step) if point.iteration is None else point
            for point, step in zip(points, itertools.count(steps[0], min(spacing)))
        ]
    return [dataclasses.replace(point, ordinal=n) for n, point in enumerate(points, after + 1)]


def with_filtered_nan(points: list[LogPoint]) -> list[LogPoint]:
    """The Trainer prints a NaN loss as 0.0. Without a gradient norm, that is the only sign."""
    healthy = len(list(itertools.takewhile(lambda point: point.loss, points)))
    zeros = points[healthy:]
    if healthy and len(zeros) > 1 and all(p.loss == 0 and p.grad_norm is None for p in zeros):
        return points[:healthy] + [dataclasses.replace(point, loss=math.nan) for point in zeros]
    return points
