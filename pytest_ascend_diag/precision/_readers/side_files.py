"""The files of a run's folder that lie under no conventional name."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable
from pathlib import Path

from ..._files.inventory import Inventory
from ..._files.kinds import plainly_other
from ..._files.logs import is_text, looks_like_log
from ..._files.text import read_blocks
from ..._model.errors import InputError
from ..._model.text import say
from .logs import Log
from .monitor import is_monitor_file

_LOG_SUFFIXES = (".log", ".out", ".err", ".txt", "")
_DUMP_FILES = ("dump.json", "construct.json", "stack.json")
# Two records of one training may round differently, as a console and trainer_state.json do: to
# four significant digits, or to four decimals.
_SAME_VALUE, _LAST_DECIMAL = 2e-3, 1e-4


def is_evidence(path: Path) -> bool:
    """For a file outside the runs' folders."""
    is_recorded = path.name == "dump.json" or is_monitor_file(path)
    return is_recorded or (may_be_log(path) and b"loss" in _start(path))


def may_be_log(path: Path) -> bool:
    if plainly_other(path) or path.name in _DUMP_FILES or not is_text(path):
        return False
    tabular = path.suffix in (".csv", ".tsv", ".json", ".jsonl") and b"loss" in _start(path)
    return tabular or path.suffix in _LOG_SUFFIXES or looks_like_log(path)


def _start(path: Path) -> bytes:
    with contextlib.suppress(InputError):
        return next(iter(read_blocks(path)), b"").lower()
    return b""


def other_logs(
    inventory: Inventory, files: Iterable[Path], read: Callable[[Path], Log]
) -> list[Log]:
    """Those with a loss or a gradient norm first, the fullest first. The rest is accounted for."""
    logs = []
    for path in files:
        if may_be_log(path):
            try:
                log = read(path)
            except InputError as error:
                inventory.unread(error)
                continue
            if _is_summary(log):
                inventory.ignore(path, say("a summary of the whole run"))
            else:
                logs.append(log)
        elif path.name not in _DUMP_FILES and not plainly_other(path):
            inventory.ignore(path, say("neither a log nor a dump"))
    return sorted(logs, key=lambda log: (-log.has_metrics, -_count_values(log), log.counted))


def _is_summary(log: Log) -> bool:
    """Such as the Trainer's all_results.json, whose one loss is the mean of all steps."""
    losses = [point.loss for point in log.points.values()]
    return log.path.suffix == ".json" and len(losses) == 1 and math.isfinite(losses[0] or 0)


def _count_values(log: Log) -> int:
    return sum((p.loss is not None) + (p.grad_norm is not None) for p in log.points.values())


def adds_nothing(log: Log, known: Iterable[Log]) -> bool:
    """It has no metrics, or only repeats what one of the `known` logs says."""
    return not log.has_metrics or any(_repeats(log, other) for other in known)


def _repeats(log: Log, other: Log) -> bool:
    ours, theirs = list(log.points.values()), list(other.points.values())
    by_number = [other.points.get(iteration) for iteration in log.points]
    return any(
        len(twins) >= len(ours)
        and all(
            twin and _same(point.loss, twin.loss) and _same(point.grad_norm, twin.grad_norm)
            for point, twin in zip(ours, twins, strict=False)
        )
        for twins in (by_number, theirs)
    )


def _same(ours: float | None, theirs: float | None) -> bool:
    if ours is None or theirs is None:
        return ours is None or math.isfinite(ours)
    close = math.isclose(ours, theirs, rel_tol=_SAME_VALUE, abs_tol=_LAST_DECIMAL)
    return close or not (math.isfinite(ours) or math.isfinite(theirs))
