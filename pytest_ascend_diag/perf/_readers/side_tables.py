"""The tables that may accompany a profile: the vendor's step times and theoretical times."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, NamedTuple

from ..._files.tables import Row, find_table, read_table
from ..._model.errors import InputError
from ..._model.text import say
from .kernel_csv import letters
from .kernels import Step

_TIMES = ("computing", "communication(not overlapped)", "free")
THEORY = "theoretical_operator_time_us"
# By merged key: the other spellings of its header, as `letters` gives them.
_THEORY_NUMBERS = {
    THEORY: ("theoreticaltotaltimeus",),
    "theoretical_compute_time_us": (),
    "theoretical_memory_time_us": (),
    "fixed_overhead_us": ("头尾开销",),
    "duration_over_theoretical": ("durationtheoretical", "gapratio"),
}
_THEORY_TEXTS = {"bound_type": (), "duration_analysis": (), "supported": ("support",)}
_JOINS = {
    "org_index": ("sourceorgindex", "kerneldetailsorgindex", "csvorgindex"),
    "name": ("opname",),
}
_SPELLINGS = {
    spelling: key
    for key, others in (_THEORY_NUMBERS | _THEORY_TEXTS | _JOINS).items()
    for spelling in (letters(key), *others)
}


class StepTime(NamedTuple):
    """A row of step_trace_time.csv, in nanoseconds."""

    device: float | None
    step: float | None
    computing: float
    communicating: float
    idle: float
    line: int

    @property
    def busy(self) -> float:
        return self.computing + self.communicating


def read_step_times(path: Path) -> list[StepTime]:
    table = find_table(path, lambda header: set(_TIMES[:2]) <= set(header))
    remedy = say("Copy or export it again.")
    if table is None:
        raise InputError(path, say("has no column `{columns}`.", columns=["Computing"]), remedy, 1)
    found = []
    for row in table.named_rows():
        computing, waiting, idle = ((row.number(column) or 0) * 1000 for column in _TIMES)
        if math.isfinite(computing + waiting + idle):
            ids = row.number("device_id"), row.number("step")
            found.append(StepTime(*ids, computing, waiting, idle, row.line))
    if table.last_row_is_cut:
        raise InputError(path, say("ends in the middle of a row."), remedy)
    return found


def row_of(times: list[StepTime], step: int | None, device: int | None) -> StepTime | None:
    fitting = (row for row in times if device is None or row.device in (None, device))
    return next((row for row in fitting if row.step == step), None)


def read_operator_analysis(path: Path, step: Step, profile_rows: int) -> dict[int, dict[str, Any]]:
    """The theory columns, by kernel index."""
    kernels = {kernel.org_index: kernel for kernel in step.kernels}
    merged: dict[int, dict[str, Any]] = {}
    columns: dict[str, str] = {}
    position = -1
    for position, row in enumerate(read_table(path, lambda header: THEORY in _keys(header))):
        columns = columns or _keys(list(row.cells))
        org_index = row.number(columns["org_index"]) if "org_index" in columns else position
        if kernel := kernels.get(org_index):  # type: ignore[arg-type]
            name = row.cells.get(columns.get("name", ""))
            if name and name not in (kernel.original_name, kernel.name):
                problem = say(
                    "this row is `{name}`, but the profile's is `{kernel}`.",
                    name=name,
                    kernel=kernel.original_name,
                )
                raise InputError(path, problem, say("Make it again from this profile."), row.line)
            merged[kernel.index] = _theory(row, columns)
    if merged and "org_index" not in columns and position + 1 != profile_rows:
        problem = say(
            "has {count} rows and no `org_index`, but the profile has {rows}.",
            count=position + 1,
            rows=profile_rows,
        )
        raise InputError(path, problem, say("Make it again from this profile."))
    if not merged:
        problem = say("has no `Theoretical Operator Time(us)` for a kernel of this step.")
        raise InputError(path, problem, say("Make it again from this profile."), 1)
    return merged


def _keys(header: list[str]) -> dict[str, str]:
    found = {_SPELLINGS.get(letters(cell) or cell): cell for cell in reversed(header)}
    return {key: cell for key, cell in found.items() if key}


def _theory(row: Row, columns: dict[str, str]) -> dict[str, Any]:
    numbers = {key: row.number(columns[key]) for key in _THEORY_NUMBERS if key in columns}
    values: dict[str, Any] = {
        k: n for k, n in numbers.items() if n is not None and math.isfinite(n)
    }
    values |= {key: row.cells.get(columns[key], "") for key in _THEORY_TEXTS if key in columns}
    said = values.pop("supported", "") or "yes"
    supported = said.lower() in ("1", "1.0", "true", "yes", "y", "supported", "是")
    return values | {"theory_supported": supported and values.get(THEORY, -1) >= 0}
