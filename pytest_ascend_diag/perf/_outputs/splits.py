"""Writes splits/: each part's rows and trace, and the manifest."""

from __future__ import annotations

import csv
import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._readers.kernels import Kernel, Step, streams_of
from .._wording.units import us
from .draft import indices
from .split_plan import Split

TABLE, TRACE, MANIFEST = "kernels.csv", "trace_view.json", "manifest.json"
_FORMULA = re.compile(r"[=@]|[+-](?![\d.]*$)")
_LONG_NUMBER = re.compile(r"\d{12,}([.,]\d+)?")


def write_tables(step: Step, splits: list[Split], folder: Path) -> None:
    for split in splits:
        (folder / split.name).mkdir(parents=True)
        with (folder / split.name / TABLE).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["org_index", *map(_as_text, step.header)])
            for kernel in sorted(split.kernels, key=lambda kernel: kernel.index):
                writer.writerow([kernel.org_index, *map(_as_text, kernel.cells)])


@functools.lru_cache(maxsize=1 << 12)
def _as_text(cell: str) -> str:
    """A spreadsheet must neither run a name nor round a time; the profiler too adds the tab."""
    if len(cell) > 11 and _LONG_NUMBER.fullmatch(cell):
        return f"{cell}\t"
    return f"'{cell}" if cell[:1] in "=@+-" and _FORMULA.match(cell) else cell


def write_own_traces(step: Step, splits: list[Split], folder: Path) -> None:
    for split in splits:
        events = json.dumps(list(_events(split.kernels, origin=step.by_time[0].start)))
        (folder / split.name / TRACE).write_text(events, "utf-8")


def _events(kernels: list[Kernel], origin: int) -> Iterator[dict[str, Any]]:
    """Times count from the step's start: as numbers, those since the epoch would be rounded."""
    yield {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "Ascend Hardware"}}
    for lane, (stream, found) in enumerate(streams_of(kernels).items(), 2):
        where = {"pid": 1, "tid": lane}
        yield {"ph": "M", "name": "thread_name", **where, "args": {"name": f"Stream {stream}"}}
        for kernel in found:
            times = {"ts": us(kernel.start - origin), "dur": us(kernel.duration)}
            facts = {"org_index": kernel.org_index, "input_shapes": kernel.input_shapes}
            yield {"ph": "X", "name": kernel.name, **where, **times, "args": facts}


def write_manifest(splits: list[Split], folder: Path, *, sliced: bool) -> None:
    scope = "time_envelope_context" if sliced else "op_membership_exact"
    entries = {}
    for split in splits:
        own = indices(split.kernels)
        scattered = {"op_indices": own} if own[-1] - own[0] + 1 != len(own) else {}
        files = {"kernels": TABLE, "trace": TRACE, "trace_scope": scope}
        entries[split.name] = {
            "kind": split.kind,
            "op_range": [own[0], own[-1]],
            **scattered,
            "ops_count": len(own),
            "files": files,
        }
    content = {"schema": "ascend_diag.splits.v1", "folders": entries}
    (folder / MANIFEST).write_text(json.dumps(content, indent=1, ensure_ascii=False), "utf-8")
