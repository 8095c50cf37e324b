"""raw_ops.json and raw_ops_details.json: the step's kernels, one to a line."""

from __future__ import annotations

import functools
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from .._analysis.steps import is_summary
from .._readers.kernels import Kernel, Step, microseconds
from .._readers.source import bare
from .._wording.units import us

_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")
_TEXT_COLUMN = re.compile("shapes|name|type|stream_id|formats")


def write_raw_ops(
    step: Step, theory: dict[int, dict[str, Any]], folder: Path, *, with_details: bool
) -> None:
    types = Counter(kernel.name for kernel in step.kernels)
    head = {
        "schema": "ascend_diag.raw_ops.v1",
        "step_id": None if step.id is None else str(step.id),
        "total_duration_us": us(sum(kernel.duration for kernel in step.kernels)),
        "kernel_count": len(step.kernels),
        "kernel_types_count": len(types),
        "kernel_types": dict(types.most_common()),
        "communication_filter": {
            "mode": "drop_covered_fragments",
            "task_fragments_dropped": len(step.covered_fragments),
            "summary_rows_kept": sum(map(is_summary, step.kernels)),
        },
    }
    _write(folder / "raw_ops.json", head, map(_operator, step.kernels))
    if with_details:
        details = _details(step, theory)
        _write(folder / "raw_ops_details.json", head | {"csv_columns": step.header}, details)


def _write(path: Path, head: dict[str, Any], operators: Iterable[dict[str, Any]]) -> None:
    opening = json.dumps(head, indent=1, ensure_ascii=False)[:-2] + ',\n "operators": ['
    with path.open("wb") as file:
        file.write(opening.encode())
        lines, joint = map(msgspec.json.Encoder().encode, operators), b"\n  "
        while batch := list(itertools.islice(lines, 1000)):
            file.write(joint + b",\n  ".join(batch))
            joint = b",\n  "
        file.write(b"\n ]\n}\n")


def _operator(kernel: Kernel) -> dict[str, Any]:
    return {
        "index": kernel.index,
        "org_index": kernel.org_index,
        "original_name": kernel.original_name,
        "normalized_name": kernel.name,
        "duration_us": (kernel.end - kernel.start) / 1000,
        "start_time_us": kernel.start / 1000,
        "start_time_ns": kernel.start,
        "stream_id": kernel.stream,
        "task_type": kernel.type or "N/A",
        "accelerator_core": kernel.core or "N/A",
        "input_shapes": kernel.input_shapes,
        "output_shapes": kernel.output_shapes,
    }


def _details(step: Step, theory: dict[int, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    keys = [
        header.lower().replace("(us)", "_us").replace("(%)", "_pct").replace(" ", "_")
        for header in step.header
    ]
    is_text = [bool(_TEXT_COLUMN.search(key)) for key in keys]
    for kernel in step.kernels:
        cells = zip(keys, kernel.cells, is_text, strict=False)
        yield {
            "index": kernel.index,
            "org_index": kernel.org_index,
            **{key: _value(cell, text) for key, cell, text in cells if cell and key != "step_id"},
            "start_time_us_raw": microseconds(kernel.start),
            "duration_us_raw": microseconds(kernel.duration),
            **theory.get(kernel.index, {}),
        }


@functools.lru_cache(maxsize=1 << 12)
def _value(cell: str, is_text: bool) -> str | float | None:
    if not is_text and (number := _NUMBER.fullmatch(cell)):
        return float(cell) if number[1] else int(cell)
    return bare(cell) or None
