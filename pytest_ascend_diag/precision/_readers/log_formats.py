"""The built-in log readers. Each returns nothing for a file that is not in its format."""

from __future__ import annotations

import json
import math
import re
from pathlib import Path
from typing import Any

from ..._files.logs import read_log_lines
from ..._files.structured import read_json
from ..._files.tables import read_table
from ..._model.errors import InputError
from ..._model.text import say
from ..capture._plan import STEP_LINE
from .log_points import (
    ALIASES,
    METRIC_NAMES,
    VALUE,
    Entry,
    LogPoint,
    LogReader,
    normal_name,
    to_points,
)
from .megatron import read_megatron
from .tensorboard import read_events
from .trainer_output import read_trainer_output, with_filtered_nan

_VERL_FIELD = re.compile(rf"(?:^|\s)([\w/@.]+):{VALUE}", re.IGNORECASE)
_VERL_LINE = re.compile(r"(?:^|\s)step:\d+ - ")
_STEP_LINE = re.compile(r"(?<!validate )\bstep: *\d+,? +(?:loss|grad_norm): ")
_STEP_FIELD = re.compile(rf"\b(step|loss|grad_norm):{VALUE}", re.IGNORECASE)
_PATTERN_SECONDS = 1.0


def read_verl(path: Path) -> list[LogPoint]:
    lines = (
        (n, line) for n, line in read_log_lines(path) if "step:" in line and _VERL_LINE.search(line)
    )
    return to_points((n, dict(_VERL_FIELD.findall(line))) for n, line in lines)


def read_captured(path: Path) -> list[LogPoint]:
    """The capture helper's own lines, which are exact where the trainer's are rounded."""
    return read_step_lines(path, STEP_LINE)


def read_step_lines(path: Path, sign: str = "step:") -> list[LogPoint]:
    """torchtitan and LlamaFactory v1: `step: 7  loss: 8.1  grad_norm: 1.2`."""
    entries: list[Entry] = []
    for number, line in read_log_lines(path):
        if found := sign in line and _STEP_LINE.search(line):
            fields = dict(_STEP_FIELD.findall(line, found.start()))
            # torchtitan's pipeline stages without the loss print a negative placeholder.
            if " tps: " in line and -math.inf < float(fields.get("loss", 0)) < 0:
                del fields["loss"]
            entries.append((number, fields))
    return to_points(entries)


def read_trainer_state(path: Path) -> list[LogPoint]:
    """trainer_state.json, a JSON list of steps, or a MindSpeed-LLM baseline."""
    if path.suffix.lower() != ".json":
        return []
    try:
        content = read_json(path)
    except InputError:
        if points := read_json_lines(path):
            return points
        raise
    if isinstance(content, dict) and isinstance(content.get("lm loss"), list):
        return _baseline(content)
    history = content.get("log_history") if isinstance(content, dict) else content
    entries = [e for e in history if isinstance(e, dict)] if isinstance(history, list) else []
    # The closing summary repeats the last step with the mean loss of the whole run.
    return to_points((None, entry) for entry in entries if "train_runtime" not in entry)


def _baseline(columns: dict[str, Any]) -> list[LogPoint]:
    """One item for each printed line. A list of another length cannot be lined up with the loss."""
    count = len(columns["lm loss"])
    whole = {k: v for k, v in columns.items() if isinstance(v, list) and len(v) == count}
    return to_points((None, {k: v[index] for k, v in whole.items()}) for index in range(count))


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
    from_llamafactory = any("current_steps" in entry for _, entry in entries[:1])
    return with_filtered_nan(to_points(entries)) if from_llamafactory else to_points(entries)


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
    import regex  # Slow to load, and few cases have a pattern.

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
    read_events,
    read_trainer_state,
    read_captured,
    read_megatron,
    read_verl,
    read_trainer_output,
    read_json_lines,
    read_step_lines,
    read_csv,
)
