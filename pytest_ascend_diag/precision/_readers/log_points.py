"""One logged iteration, from the many names that frameworks give its metrics."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._model.errors import InputError


@dataclass(frozen=True)
class LogPoint:
    """One logged iteration. `iteration` is as printed, and None in logs that print none."""

    iteration: int | None
    loss: float | None = None
    grad_norm: float | None = None
    loss_scale: float | None = None
    skipped: bool = False
    line: int | None = None
    # Without an iteration: the line's place in its training, from 1, if the log holds several.
    ordinal: int | None = None


class BrokenOffError(InputError):
    """A log is damaged, and `points` is what came before the damage."""

    points: Sequence[LogPoint] = ()


LogReader = Callable[[Path], Sequence[LogPoint] | None]
# A line number and the names and values on it.
Entry = tuple[int | None, dict[str, Any]]

_NUMBER = r"[-+]?(?:(?:\d{1,320}(?:\.\d{0,60})?|\.\d{1,60})(?:e[-+]?\d{1,4})?|nan|inf(?:inity)?)"
# A number as programs print it. Match it without regard to case.
VALUE = rf"""\s*['"]?(?:np\.float\d+\(|tensor\()?({_NUMBER})(?![\w])"""
_PROGRESS = re.compile(r"(\d+)/\d+")
# In order of preference, after `normal_name`.
ALIASES = {
    "iteration": (
        "step global_step iteration iter steps train_step train_global_step current_steps "
        "global_step_max_steps"
    ),
    "loss": (
        "loss lm_loss train_loss training_loss actor_pg_loss actor_loss critic_vf_loss "
        "loss_metrics_global_avg_loss"
    ),
    "grad_norm": (
        "grad_norm gradient_norm gradnorm train_grad_norm actor_grad_norm critic_grad_norm"
    ),
    "loss_scale": "loss_scale",
}
METRIC_NAMES = (*ALIASES["loss"].split(), *ALIASES["grad_norm"].split())


def to_points(entries: Iterable[Entry]) -> list[LogPoint]:
    rows = [
        (line, {normal_name(name): value for name, value in entry.items()})
        for line, entry in entries
    ]
    _restore_blanked_nan([fields for _, fields in rows])
    points = []
    for line, entry in rows:
        fields = {name: number for name, v in entry.items() if (number := _float(v)) is not None}
        loss, norm, step = (pick(fields, name) for name in ("loss", "grad_norm", "iteration"))
        if loss is not None or norm is not None:
            iteration = int(step) if step is not None and math.isfinite(step) else None
            points.append(LogPoint(iteration, loss, norm, pick(fields, "loss_scale"), line=line))
    return points


def _restore_blanked_nan(rows: list[dict[str, Any]]) -> None:
    """pandas and strict JSON write NaN as nothing: a full column that falls empty for good."""
    for name in METRIC_NAMES:
        holders = [row for row in rows if name in row]
        filled = next((i for i, row in enumerate(holders) if row[name] is None), 0)
        blanks = holders[filled:]
        if filled and len(blanks) > 1 and all(row[name] is None for row in blanks):
            for row in blanks:
                row[name] = math.nan


def _float(value: Any) -> float | None:
    # ms-swift writes a step as `5/94`.
    if isinstance(value, str) and (progress := _PROGRESS.fullmatch(value)):
        value = progress[1]
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def normal_name(name: str) -> str:
    # Weights & Biases puts the run's name before the metric's.
    return "_".join(re.findall(r"[a-z0-9]+", name.rpartition(" - ")[2].lower()))


def pick(fields: Mapping[str, float], metric: str) -> float | None:
    return next((fields[name] for name in ALIASES[metric].split() if name in fields), None)
