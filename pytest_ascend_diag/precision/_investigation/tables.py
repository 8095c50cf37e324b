"""The evidence as pandas tables. Importing pandas takes half a second, so import this late."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import pandas as pd

from .._analysis.structure import Trace
from .._readers.records import Dump
from . import Investigation

_METRICS = ("loss", "grad_norm", "loss_scale")
_STATISTICS = ("max", "min", "mean", "norm")
_CURVES = ("run", "log", "step", "iteration", *_METRICS, "skipped", "line")
_PLACE = ("step", "rank", "position", "key", "name", "kind", "phase", "module")
_RECORDS = (*_PLACE, "side", "slot", "dtype", "shape", *_STATISTICS, "digest")


def curves(case: Investigation) -> pd.DataFrame:
    first = case.evidence.first_iteration
    rows = [
        (role, kind, i - first, i, p.loss, p.grad_norm, p.loss_scale, p.skipped, p.line)
        for role, run in case.evidence.runs.items()
        for kind, log in run.logs_by_kind.items()
        for i, p in log.points.items()
    ]
    return pd.DataFrame(rows, columns=_CURVES).astype(dict.fromkeys(_METRICS, float))


def records(dumps: Iterable[tuple[int, int, Dump]]) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = []
    for step, rank, dump in dumps:
        trace = Trace(dump)
        for position, r in enumerate(dump.records):
            place = step, rank, position, r.key, r.name, r.kind, trace.phase(r), trace.module(r)
            for side, tensors in (("input", r.inputs), ("output", r.outputs)):
                rows += [(*place, side, slot, *tensor[:7]) for slot, tensor in tensors.items()]
    return pd.DataFrame(rows, columns=_RECORDS).astype(dict.fromkeys(_STATISTICS, float))
