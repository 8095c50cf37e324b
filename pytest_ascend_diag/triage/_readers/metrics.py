"""The numbers that precision and performance entries put thresholds on."""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..._files.inventory import Inventory
from ..._files.tables import Row, not_a_number, read_table
from ..._model.errors import InputError, shown_path
from ..._model.results import Source
from ..._model.text import say
from .lines import Line

NAMES = (
    "nonfinite_losses",
    "nonfinite_grad_norms",
    "finite_steps_before",
    "overflow_streak",
    "grad_norm_spikes",
    "loss_over_best",
    "sequence_length",
    "step_time_jitter",
    "kv_cache_percent",
    "reserved_over_allocated",
    "held_elsewhere_share",
    "livelock_repeats",
    "unpaired_torch",
    "compile_calls",
    "idle_share",
    "communication_share",
)
PROFILE_FILES = ("api_statistic.csv", "step_trace_time.csv")
_STEP_COLUMNS = ("computing", "communication(not overlapped)", "free")

_IS = r"""['"]?\s?[:=]\s*['"]?"""
_NUMBER = r"([-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|(?i:nan|inf)\b))"
_LOSS, _NORM = rf"\bloss{_IS}", rf"grad[_ ]norm{_IS}"
_STEP = f"(?:{_LOSS}|{_NORM})" + r"\d"
_NONFINITE = rf"(?:{_LOSS}|{_NORM})-?(?i:nan|inf)\b"
_OVERFLOW = r"Gradient overflow|OVERFLOW!"
_KV_CACHE = r"KV cache usage: (\d+\.?\d*)%"
_SEQUENCE = r"\b(?:seq[_-]length|cutoff_len)['\"]?[ .:=]+(\d{1,9})\b"
_STEP_TIME = r"time per iteration \(ms\): (\d+\.?\d*)"
FINISHED = r"Training completed|Training Progress: 100%|'train_runtime'"
_MILESTONE = rf"Application startup complete|server is fired up|Daemon start success|{FINISHED}"
# Ranks train in step, and a server waits for all its workers: none had died before such a line.
ALL_ALIVE = f"{_STEP}|{_MILESTONE}"
# After such a line the job was alive, whatever went wrong before it.
PROGRESS = (
    rf'{_STEP}|{_MILESTONE}|"POST [^"]*" 200|generation throughput: (?:[1-9]|0\.[1-9])'
    r"|Decode batch"
)
PATTERNS = (PROGRESS, FINISHED, _MILESTONE, _NONFINITE, _OVERFLOW, _KV_CACHE, _SEQUENCE)
_UNITS = {"bytes": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
_MEMORY = re.compile(r"(\d+\.?\d*) (bytes|[KMG]iB) (total|already|free|reserved)")


@dataclass(frozen=True)
class Measure:
    value: float
    source: Source


Measures = dict[str, Measure]


class Profile(NamedTuple):
    measures: Measures
    problems: list[InputError]


def log_metrics(lines: Sequence[Line]) -> Measures:
    """Of one file."""
    found = dict(_training(lines))
    for name, pattern in (("kv_cache_percent", _KV_CACHE), ("sequence_length", _SEQUENCE)):
        if values := _series(pattern, [line for line in lines if pattern in line.matches]):
            value, line = max(values, key=lambda pair: pair[0])
            found[name] = Measure(value, line.source)
    return found


def memory_metrics(errors: Sequence[Line]) -> Measures:
    """From the allocator's account in the first out-of-memory message."""
    for line in errors:
        sizes = {kind: float(n) * _UNITS[unit] for n, unit, kind in _MEMORY.findall(line.message)}
        if len(sizes) == 4 and sizes["total"] and sizes["already"]:
            elsewhere = 1 - (sizes["reserved"] + sizes["free"]) / sizes["total"]
            unused = sizes["reserved"] / sizes["already"]
            return {
                "held_elsewhere_share": Measure(round(elsewhere, 3), line.source),
                "reserved_over_allocated": Measure(round(unused, 3), line.source),
            }
    return {}


def read_profile(evidence: Inventory, tables: Sequence[Path], base: Path) -> Profile:
    measures: Measures = {}
    problems = []
    for table in tables:
        try:
            with evidence.reading(table):
                measures |= _table_metrics(table, base)
        except InputError as error:
            problems.append(error)
    return Profile(measures, problems)


def _table_metrics(path: Path, base: Path) -> Measures:
    source = Source(file=shown_path(path, base))
    if path.name.startswith("api_statistic"):
        calls = [
            r for r in _rows(path, "api name", "count") if "aclopCompile" in r.cells["api name"]
        ]
        return {"compile_calls": Measure(_total(calls, "count"), source)}
    steps = _rows(path, *_STEP_COLUMNS)
    computing, waiting, idle = (_total(steps, column) for column in _STEP_COLUMNS)
    if not (whole := computing + waiting + idle):
        return {}
    return {
        "idle_share": Measure(round(idle / whole, 3), source),
        "communication_share": Measure(round(waiting / whole, 3), source),
    }


def _rows(path: Path, *columns: str) -> list[Row]:
    if rows := list(read_table(path, lambda header: set(columns) <= set(header))):
        return rows
    problem = say("has no rows under the columns `{columns}`.", columns=columns)
    raise InputError(path, problem, say("Give the file as the profiler wrote it."))


def _total(rows: list[Row], column: str) -> float:
    total = 0.0
    for row in rows:
        if (number := row.number(column)) is None or not math.isfinite(number):
            raise not_a_number(row.table.path, row.cells[column], row.line, column)
        total += number
    return total


def _series(pattern: str, lines: Sequence[Line]) -> list[tuple[float, Line]]:
    found = ((re.search(pattern, line.message), line) for line in lines)
    return [(float(match[1]), line) for match, line in found if match]


def _training(lines: Sequence[Line]) -> Iterator[tuple[str, Measure]]:
    steps = [line for line in lines if line.matches & {PROGRESS, _NONFINITE, _OVERFLOW}]
    losses, norms = _series(_LOSS + _NUMBER, steps), _series(_NORM + _NUMBER, steps)
    overflows = [line for line in steps if _OVERFLOW in line.matches]
    if overflows:
        # The overflows since the last step that had a finite gradient.
        good = max((line.number for value, line in norms if 0 < value < math.inf), default=0)
        if not norms and losses:
            good = losses[-2][1].number if len(losses) > 1 else 0
        streak = sum(line.number > good for line in overflows)
        yield "overflow_streak", Measure(streak, overflows[-1].source)
    for name, series in (("nonfinite_losses", losses), ("nonfinite_grad_norms", norms)):
        # Those that the run recovered from are loss scaling at work.
        lasting = next((i for i, (v, _) in enumerate(reversed(series)) if math.isfinite(v)), None)
        count = len(series) if lasting is None else lasting
        if series:
            yield name, Measure(count, series[-count or -1][1].source)
        if count:
            yield "finite_steps_before", Measure(len(series) - count, series[-count][1].source)
    yield from _trends(losses, norms, _series(_STEP_TIME, steps)[2:])


def _trends(*series: list[tuple[float, Line]]) -> Iterator[tuple[str, Measure]]:
    losses, norms, times = ([p for p in s if 0 < p[0] < math.inf] for s in series)
    if len(losses) >= 10:
        values = [value for value, _ in losses]
        medians = [statistics.median(values[i : i + 5]) for i in range(len(values) - 4)]
        yield "loss_over_best", Measure(round(medians[-1] / min(medians), 3), losses[-1][1].source)
    if len(norms) >= 10:
        usual = statistics.median(value for value, _ in norms)
        spikes = [line for value, line in norms[5:] if value > 10 * usual]
        yield "grad_norm_spikes", Measure(len(spikes), (spikes or [norms[-1][1]])[0].source)
    if len(times) >= 10:
        deciles = statistics.quantiles((value for value, _ in times), n=10)
        yield "step_time_jitter", Measure(round(deciles[8] / deciles[4], 3), times[0][1].source)
