"""The public tables. This is the only module of the skill that imports pandas."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from .._analysis.structure.model import Component, Part

if TYPE_CHECKING:
    from .._investigation import Diagnosis


def kernels(found: Diagnosis) -> pd.DataFrame:
    structure, origin = found.structure, found.step.by_time[0].start
    pieces: list[Component | Part] = [*structure.components, *structure.parts]
    homes = {k: (one.type, one.phase, one.layer) for one in pieces for k in one.kernels}
    clusters = {k: name for section in found.sections for k, name in section.cluster_of.items()}
    rows = (
        (
            *(k.org_index, k.original_name, k.operator, k.core, k.stream, k.start),
            *((k.start - origin) / 1000, k.duration / 1000, k.is_exchange),
            *(k.input_shapes, k.output_shapes, *homes.get(k, (None,) * 3), clusters.get(k)),
        )
        for k in found.step.kernels
    )
    columns = "org_index name operator core stream start_ns start_us duration_us is_communication"
    return _frame(rows, f"{columns} input_shapes output_shapes part phase layer cluster")


def pieces(found: Sequence[Component | Part], origin: int) -> pd.DataFrame:
    rows = []
    for one in found:
        times = one.window[0] - origin, one.total, one.bubble
        rows.append((one.type, one.phase, one.layer, len(one.kernels), *(t / 1000 for t in times)))
    return _frame(rows, "type phase layer kernels start_us total_us bubble_us")


def ranks(found: Diagnosis) -> pd.DataFrame:
    slow = set(found.rank_comparison.slow)
    rows = (
        (r.rank, r.stage, r.computing / 1000, r.communicating / 1000, r.idle / 1000, r.rank in slow)
        for r in found.rank_comparison.times
    )
    return _frame(rows, "rank stage compute_us communication_us idle_us is_slow")


def _frame(rows: Iterable[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=columns.split())
    return frame.astype({name: "Int64" for name in ("layer", "stage") if name in frame})
