"""The CSV files of msprobe's `monitor`, versions 1 and 2, as the records of a module-level dump."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..._files.tables import Row, Table, find_table, short_row
from ..._model.errors import InputError
from ..._model.text import say
from .records import Record, Tensor

_FOLDER = re.compile(r"(?:.*-)?rank_?(\d+)(?:-\w+)?")
_FILE = re.compile(r"(\w+?)_(?:step)?(\d+)-(\d+)\.(?i:csv)")
_ACTIVATION = re.compile(r"(.*)\.(?:grad_)?(input|output)(?:[._](\d+))?")
# Version 1 names the kind in the file's name, and version 2 in the column `scope`.
_KINDS = {
    **dict.fromkeys(("actv", "forward"), "forward"),
    **dict.fromkeys(("actv_grad", "backward"), "backward"),
    **dict.fromkeys(("grad_unreduced", "unreduced"), "unreduced"),
    **dict.fromkeys(("grad_reduced", "reduced"), "reduced"),
    "param_origin": "weights",
}
_WITH_SCOPES = ("module", "weight_grad", "param")
_STATISTICS = ("max", "min", "mean", "norm")


@dataclass(frozen=True)
class Monitored:
    """One rank's files of one start of the job."""

    rank: int
    folder: Path
    files: tuple[Path, ...]


@dataclass
class MonitorStep:
    step: int
    # Forward calls, backward calls, then the parameters' gradients.
    records: list[Record]
    # The file and line of each record, and of each `weights` or `reduced` parameter.
    places: dict[str, tuple[Path, int]]
    weights: dict[str, Tensor]
    reduced: dict[str, Tensor]


def is_monitor_file(path: Path) -> bool:
    return bool(_FILE.fullmatch(path.name) and _FOLDER.fullmatch(path.parent.name))


def is_analysed(path: Path) -> bool:
    """The others hold the optimizer's state, communication and such."""
    return _name_parts(path)[0] in (*_KINDS, *_WITH_SCOPES)


def by_rank(files: Iterable[Path]) -> list[Monitored]:
    folders = defaultdict(list)
    for file in files:
        folders[file.parent].append(file)
    ranks = ((_FOLDER.fullmatch(folder.name), folder) for folder in folders)
    found = (Monitored(int(rank[1]), path, tuple(folders[path])) for rank, path in ranks if rank)
    return sorted(found, key=lambda one: (one.rank, one.folder))


def read_monitor(source: Monitored, damage: list[InputError]) -> Iterator[MonitorStep]:
    """Step by step, since a long job's files do not fit in memory together."""
    ordered = sorted(source.files, key=lambda file: _name_parts(file)[1])
    for _, files in itertools.groupby(ordered, lambda file: _name_parts(file)[1]):
        steps: dict[int, _Builder] = defaultdict(_Builder)
        for file in files:
            try:
                _read_into(steps, file)
            except InputError as error:
                damage.append(error)
        yield from (steps[step].built(step) for step in sorted(steps))


def _name_parts(path: Path) -> tuple[str, int]:
    found = _FILE.fullmatch(path.name)
    return (found[1], int(found[2])) if found else ("", 0)


def _read_into(steps: dict[int, _Builder], path: Path) -> None:
    table = find_table(path, lambda cells: "step" in cells and "vpp_stage" in cells)
    if table is None or table.positions.keys().isdisjoint(("norm", "max")):
        problem = say("is not a table of msprobe's `monitor` with a column `norm` or `max`.")
        raise InputError(path, problem, say("Copy it again, or add `norm` to the monitor's `ops`."))
    columns, named, line = list(table.positions), _name_parts(path)[0], table.header_line
    for line, cells in table.rows():
        if len(cells) < table.width:
            raise short_row(path, line)
        row = dict(zip(columns, cells, strict=False))
        step = _number(table, line, row, "step")
        kind, tensor = _KINDS.get(row.get("scope", named)), _tensor(table, line, row)
        if kind and tensor and step is not None and math.isfinite(step):
            stage = _number(table, line, row, "vpp_stage") or 0
            chunk = f"{stage:.0f}." if stage > 0 else ""
            name = chunk + row.get("name", row.get("module_name", ""))
            steps[int(step)].add(kind, name, tensor, (path, line))
    if table.last_row_is_cut or line == table.header_line:
        raise short_row(path, line + 1)


def _number(table: Table, line: int, row: dict[str, str], column: str) -> float | None:
    if column not in row:
        return None
    try:
        return float(row[column])
    except ValueError:
        return Row(table, line, row).number(column)


def _tensor(table: Table, line: int, row: dict[str, str]) -> Tensor | None:
    """None for a mask, and for an absent gradient, which has `nan` even for its shape."""
    dtype = (row.get("dtype") or "float").rpartition(".")[2].lower()
    if "nan" in (dtype, row.get("shape"), row.get("nans")):
        return None
    if any(row.get(name) in ("True", "False") for name in _STATISTICS):
        return None
    shape = tuple(map(int, re.findall(r"\d{1,18}", row.get("shape", ""))))
    high, low, mean, norm = (_number(table, line, row, name) for name in _STATISTICS)
    return Tensor(dtype, shape, high, low, mean, norm)


class _Builder:
    def __init__(self) -> None:
        self.calls: dict[str, tuple[dict[str, Tensor], dict[str, Tensor]]] = {}
        self.places: dict[str, tuple[Path, int]] = {}
        self.parameters: dict[str, dict[str, Tensor]] = {"weights": {}, "reduced": {}}
        self.seen: Counter[tuple[str, str]] = Counter()

    def add(self, kind: str, name: str, tensor: Tensor, place: tuple[Path, int]) -> None:
        # A name comes again for each micro-batch.
        call = self.seen[kind, name]
        self.seen[kind, name] += 1
        if kind in self.parameters:
            self.parameters[kind][name], self.places[f"{kind} {name}"] = tensor, place
        if kind in ("reduced", "unreduced"):
            module, _, slot = name.rpartition(".")
            key, is_result = f"Module.{module or name}.{kind}.parameters_grad.{call}", True
        elif parts := kind != "weights" and _ACTIVATION.fullmatch(name):
            key = f"Module.{parts[1] or 'model'}.Module.{kind}.{call}"
            # A backward call takes the output's gradient, and gives the input's.
            is_result = (parts[2] == "output") == (kind == "forward")
            slot = f"{'output' if is_result else 'input'}.{parts[3] or 0}"
        else:
            return
        # To the end, so that calls stand in the order in which they completed.
        sides = self.calls[key] = self.calls.pop(key, ({}, {}))
        sides[is_result][slot] = tensor
        if is_result:
            self.places[key] = place

    def built(self, step: int) -> MonitorStep:
        records = [Record(key, *sides) for key, sides in self.calls.items()]
        records.sort(key=lambda r: ("forward", "backward", "parameters_grad").index(r.kind))
        return MonitorStep(step, records, self.places, **self.parameters)
