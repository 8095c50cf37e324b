"""The built-in log readers. Each returns nothing for a file that is not in its format."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path

import regex

from ..._files.logs import read_log_lines
from ..._files.structured import read_json
from ..._files.tables import read_table
from ..._model.errors import InputError
from ..._model.text import say
from .log_points import (
    ALIASES,
    METRIC_NAMES,
    VALUE,
    Entry,
    LogPoint,
    LogReader,
    normal_name,
    pick,
    to_points,
)
from .trainer_output import read_trainer_output

_MEGATRON_LINE = re.compile(r"\biteration\s+(\d+)\s*/\s*\d+\s*\|(.*)")
_MEGATRON_FIELD = re.compile(rf"(?<![^|:])([^|:]+):{VALUE}\s*\|", re.IGNORECASE)
_VERL_FIELD = re.compile(rf"(?:^|\s)([\w/@.]+):{VALUE}", re.IGNORECASE)
_VERL_LINE = re.compile(r"(?:^|\s)step:\d+ - ")
_PATTERN_SECONDS = 1.0


def read_megatron(path: Path) -> list[LogPoint]:
    points: list[LogPoint] = []
    for number, line in read_log_lines(path):
        if found := "iteration" in line and _MEGATRON_LINE.search(line):
            fields = {
                normal_name(name): float(value) for name, value in _MEGATRON_FIELD.findall(found[2])
            }
            skipped = fields.get("number_of_skipped_iterations", 0) > 0
            loss = pick(fields, "loss")
            # Megatron prints a loss only when it is above zero, which NaN is not.
            seen_before = any(point.loss is not None for point in points[-1:])
            # The fields that follow the loss tell a missing one from a line that was cut short.
            whole = not fields.keys().isdisjoint(("grad_norm", "number_of_nan_iterations"))
            vanished = loss is None and seen_before and whole and not skipped
            if vanished or (fields.get("number_of_nan_iterations", 0) > 0 and not skipped):
                loss = math.nan
            norm, scale = pick(fields, "grad_norm"), pick(fields, "loss_scale")
            points.append(LogPoint(int(found[1]), loss, norm, scale, skipped, number))
    return points


def read_verl(path: Path) -> list[LogPoint]:
    lines = (
        (n, line) for n, line in read_log_lines(path) if "step:" in line and _VERL_LINE.search(line)
    )
    return to_points((n, dict(_VERL_FIELD.findall(line))) for n, line in lines)


def read_trainer_state(path: Path) -> list[LogPoint]:
    """trainer_state.json, or a JSON list of steps."""
    if path.suffix.lower() != ".json":
        return []
    try:
        content = read_json(path)
    except InputError:
        if points := read_json_lines(path):
            return points
        raise
    history = content.get("log_history") if isinstance(content, dict) else content
    entries = [e for e in history if isinstance(e, dict)] if isinstance(history, list) else []
    # The closing summary repeats the last step with the mean loss of the whole run.
    return to_points((None, entry) for entry in entries if "train_runtime" not in entry)


def read_json_lines(path: Path) -> list[LogPoint]:
    entries: list[Entry] = []
    for number, line in read_log_lines(path):
        try:
            entry = json.loads(line) if line.lstrip().startswith("{") else {}
        except (ValueError, RecursionError) as error:
            # A console log holds other lines too, and any log may end in mid-line.
            if path.suffix == ".jsonl" and line.rstrip(" ,").endswith("}"):
                raise InputError(
                    path, say("not valid JSON."), say("Write one JSON object on each line."), number
                ) from error
            continue
        if entry and "train_runtime" not in entry:
            entries.append((number, entry))
    return to_points(entries)


def read_csv(path: Path) -> list[LogPoint]:
    wanted = {alias for aliases in ALIASES.values() for alias in aliases.split()}
    rows = read_table(
        path, lambda header: any(normal_name(cell) in METRIC_NAMES for cell in header)
    )
    return to_points(
        (row.line, {name: row.number(name) for name in row.cells if normal_name(name) in wanted})
        for row in rows
    )


def pattern_reader(pattern: str) -> LogReader:
    """For a user's own pattern, with groups named step, loss, grad_norm and loss_scale."""
    compiled = regex.compile(pattern)

    def read(path: Path) -> list[LogPoint]:
        matches: list[Entry] = []
        for number, line in read_log_lines(path):
            try:
                found = compiled.search(line, timeout=_PATTERN_SECONDS)
            except TimeoutError:
                problem = say("`log_pattern` takes too long on this line.")
                remedy = say("Remove nested repetition such as `(a+)+` from the pattern.")
                raise InputError(path, problem, remedy, number) from None
            if found:
                matches.append(
                    (number, {k: v.strip(",;|)") for k, v in found.groupdict().items() if v})
                )
        return to_points(matches)

    return read


LOG_READERS: tuple[LogReader, ...] = (
    read_trainer_state,
    read_megatron,
    read_verl,
    read_trainer_output,
    read_json_lines,
    read_csv,
)
