"""raw_ops.json and raw_ops_details.json: the step's kernels, one to a line."""

from __future__ import annotations

import functools
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET

from .._analysis.steps import is_summary
from .._analysis.theory import Theory
from .._readers.kernels import Kernel, Step, bare, microseconds
from .._wording.units import us

_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")
_TEXT_COLUMN = re.compile("shapes|name|type|stream_id|formats")
_NUMBERS = msgspec.json.Decoder(list[int | float | None])
# Few enough kernels for their cells to stay in the processor's cache.
_BATCH = 400


class _Operator(msgspec.Struct, gc=False):
    index: int
    org_index: int
    original_name: str
    normalized_name: str
    duration_us: float
    start_time_us: float
    start_time_ns: int
    stream_id: str
    task_type: str
    accelerator_core: str
    input_shapes: str
    output_shapes: str


def write_raw_ops(step: Step, theory: Theory | None, folder: Path) -> None:
    types = Counter(kernel.name for kernel in step.kernels)
    head = {
        "schema": "ascend_diag.raw_ops.v1",
        "step_id": None if step.id is None else str(step.id),
        "total_duration_us": us(step.summed),
        "kernel_count": len(step.kernels),
        "kernel_types_count": len(types),
        "kernel_types": dict(types.most_common()),
        "communication_filter": {
            "mode": "drop_covered_fragments",
            "task_fragments_dropped": len(step.covered_fragments),
            "summary_rows_kept": sum(is_summary(k) for k in step.kernels if k.is_communication),
        },
    }
    batches = [step.kernels[at : at + _BATCH] for at in range(0, len(step.kernels), _BATCH)]
    _write(folder / "raw_ops.json", head, map(_operators, batches))
    details = _details(step.header, batches, theory.columns if theory else {})
    _write(folder / "raw_ops_details.json", head | {"csv_columns": step.header}, details)


def _write(path: Path, head: dict[str, Any], batches: Iterable[Iterable[object]]) -> None:
    opening = json.dumps(head, indent=1, ensure_ascii=False)[:-2] + ',\n "operators": ['
    encode = msgspec.json.Encoder().encode
    with path.open("wb") as file:
        file.write(opening.encode())
        for number, batch in enumerate(batches):
            file.write(b",\n  " if number else b"\n  ")
            file.write(b",\n  ".join(map(encode, batch)))
        file.write(b"\n ]\n}\n")


def _operators(kernels: list[Kernel]) -> list[_Operator]:
    return [
        _Operator(
            k.index,
            k.org_index,
            k.original_name,
            k.name,
            k.duration / 1000,
            k.start / 1000,
            k.start,
            k.stream,
            k.type or "N/A",
            k.core or "N/A",
            k.input_shapes,
            k.output_shapes,
        )
        for k in kernels
    ]


def _details(
    header: list[str], batches: list[list[Kernel]], theory: dict[int, dict[str, Any]]
) -> Iterator[Iterable[object]]:
    """Column by column, since a step has millions of cells."""
    keys = [
        name.lower().replace("(us)", "_us").replace("(%)", "_pct").replace(" ", "_")
        for name in header
    ]
    theory_keys = dict.fromkeys(key for own in theory.values() for key in own)
    for kernels in batches:
        cells = _cells(kernels, len(keys))
        columns = {
            "index": [kernel.index for kernel in kernels],
            "org_index": [kernel.org_index for kernel in kernels],
            **{
                key: _values(cells[position :: len(keys)], bool(_TEXT_COLUMN.search(key)))
                for position, key in enumerate(keys)
                if key != "step_id"
            },
            "start_time_us_raw": [microseconds(kernel.start) for kernel in kernels],
            "duration_us_raw": [microseconds(kernel.duration) for kernel in kernels],
        }
        for key in theory_keys:
            own = zip(kernels, columns.get(key, itertools.repeat(UNSET)), strict=False)
            columns[key] = [theory.get(kernel.index, {}).get(key, cell) for kernel, cell in own]
        yield map(_record(*columns), *columns.values())


def _cells(kernels: list[Kernel], width: int) -> list[str]:
    """Row after row, each as wide as the header."""
    rows = [kernel.packed_cells for kernel in kernels]
    if all(row.count("\n") == width - 1 for row in rows):
        return "\n".join(rows).split("\n")
    return [cell for kernel in kernels for cell in [*kernel.cells, ""][:width]]


def _values(cells: list[str], is_text: bool) -> list[Any]:
    if not is_text:
        with suppress(msgspec.DecodeError):
            numbers = _NUMBERS.decode(f"[{','.join(cells)}]".replace("N/A", "null"))
            if len(numbers) == len(cells):
                return numbers
    known = {cell: _value(cell.strip(), is_text) for cell in set(cells)}
    return list(map(known.__getitem__, cells))


@functools.lru_cache(maxsize=8)
def _record(*keys: str) -> type[msgspec.Struct]:
    # A header may hold anything, but msgspec takes no name that JSON would escape.
    names = {f"field{n}": re.sub(r'["\\\0-\x1f]', "_", key) for n, key in enumerate(keys)}
    return msgspec.defstruct("Record", list(names), rename=names, gc=False)


def _value(cell: str, is_text: bool) -> object:
    if not is_text and (number := _NUMBER.fullmatch(cell)):
        return float(cell) if number[1] else int(cell)
    # An empty cell is left out.
    return (bare(cell) or None) if cell else UNSET
