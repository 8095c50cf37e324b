"""The iteration lines of Megatron and MindSpeed."""

from __future__ import annotations

import dataclasses
import math
import re
from pathlib import Path

from ..._files.logs import read_log_lines
from .log_points import VALUE, LogPoint, normal_name, pick

_LINE = re.compile(r"\biteration\s+(\d+)\s*/\s*\d+\s*\|(.*)")
_FIELD = re.compile(rf"(?<![^|:])([^|:]+):{VALUE}\s*\|", re.IGNORECASE)
_STARTS = re.compile(r"before the start of training step|loaded checkpoint from")
# Core 0.16 brought these, and with them a first line that does not reset its sums.
_MICROSECONDS = re.compile(r"\d\d:\d\d:\d\d\.\d{6}\] +iteration")
_SKIPPED, _NANS = "number_of_skipped_iterations", "number_of_nan_iterations"


@dataclasses.dataclass
class _Line:
    number: int
    iteration: int
    fields: dict[str, float]
    keeps_sums: bool
    # None for the first line of a log that may be an excerpt.
    opens_training: bool | None


def read_megatron(path: Path) -> list[LogPoint]:
    lines, points = _lines(path), list[LogPoint]()
    for index, line in enumerate(lines):
        seen_loss = any(point.loss is not None for point in points[-1:])
        first = lines[index - 1]
        # At a longer interval, every release prints the mean since the start.
        every_step = all(
            later.iteration == first.iteration + gap or later.opens_training
            for gap, later in enumerate(lines[index : index + 2], 1)
        )
        follows = index and first.keeps_sums and not line.opens_training and every_step
        if follows and first.opens_training is not False:
            points.append(_without_first(line, first, points[-1]))
        else:
            points.append(_point(line, line.fields, seen_loss))
    return points


def _lines(path: Path) -> list[_Line]:
    lines: list[_Line] = []
    started = False
    for number, text in read_log_lines(path):
        if found := "iteration" in text and _LINE.search(text):
            iteration = int(found[1])
            fields = {normal_name(name): float(value) for name, value in _FIELD.findall(found[2])}
            went_back = iteration < lines[-1].iteration if lines else None
            opens = started or iteration == 1 or went_back
            lines.append(_Line(number, iteration, fields, bool(_MICROSECONDS.search(text)), opens))
            started = False
        elif _STARTS.search(text):
            started = True
    return lines


def _point(line: _Line, fields: dict[str, float], seen_loss: bool) -> LogPoint:
    skipped, loss = fields.get(_SKIPPED, 0) > 0, pick(fields, "loss")
    # The fields that follow the loss tell a missing one from a line that was cut short.
    whole = not fields.keys().isdisjoint(("grad_norm", _NANS))
    if skipped:
        # From core 0.17, a skipped step prints a loss of zero.
        loss = loss or None
    elif (loss is None and seen_loss and whole) or fields.get(_NANS, 0) > 0:
        # Megatron prints a loss only when it is at least zero, which NaN is not.
        loss = math.nan
    norm, scale = pick(fields, "grad_norm"), pick(fields, "loss_scale")
    return LogPoint(line.iteration, loss, norm, scale, skipped, line.number)


def _without_first(line: _Line, first: _Line, before: LogPoint) -> LogPoint:
    """The second line of a training still holds the first one's loss and counts."""
    counts = line.fields.keys() & {_SKIPPED, _NANS}
    own = {name: line.fields[name] - first.fields.get(name, 0) for name in counts}
    point = _point(line, line.fields | own, before.loss is not None)
    if point.loss is None or before.loss is None or not math.isfinite(point.loss + before.loss):
        return point
    known = first.opens_training and not point.skipped
    loss = float(f"{2 * point.loss - before.loss:.6e}") if known else None
    return dataclasses.replace(point, loss=loss)
