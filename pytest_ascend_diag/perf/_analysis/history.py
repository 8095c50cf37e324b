"""Earlier runs, as their metrics.json files tell of them, and how this one compares."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ..._files.structured import read_json
from ..._files.validation import validated
from ..._model.errors import InputError
from .._settings import Metric
from .change import Fingerprint
from .sections import TOTAL
from .structure.samples import Patterns

METRICS = "metrics.json"
STEP = "step"
# What a single value also is.
_SINGLE = ("median_ms", "mean_ms", "p95_ms", "max_ms")
_MOST_COLUMNS = 12
# With fewer instances, the median of a phase is too noisy to hold to a budget.
_FEWEST_IN_A_PHASE = 3


class Basis(BaseModel):
    """The profile on which a sample_ack.json was first used, which its indices refer to."""

    ack: str
    fingerprint: Fingerprint
    patterns: Patterns


class _Place(BaseModel):
    phase: str
    layer_idx: int


class _Series(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    name: str = TOTAL
    metric: dict[str, float | None]
    outliers: list[_Place] = []
    per_instance_ms: list[float] = []


class _Section(BaseModel):
    component_type: str
    sub_items: list[_Series] = []
    total: _Series
    instances_meta: list[_Place] = []

    def phase_medians(self) -> dict[str, float]:
        phases: dict[str, list[float]] = {}
        for place, value in zip(self.instances_meta, self.total.per_instance_ms, strict=False):
            phases.setdefault(place.phase, []).append(value)
        enough = {
            phase: found for phase, found in phases.items() if len(found) >= _FEWEST_IN_A_PHASE
        }
        return {p: statistics.median(found) for p, found in enough.items() if len(phases) > 1}


class Run(BaseModel):
    """Only `sections` is required, so that the original scripts' files serve too."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
    format: Literal["ascend_diag.perf_metrics.v1"] = Field(
        "ascend_diag.perf_metrics.v1", alias="schema"
    )
    label: str = ""
    generated_at: float = 0
    sections: list[_Section]
    # The step's span, and its parts outside the components.
    step_ms: dict[str, float] = {}
    # Of each step or repeat that stands for the run.
    step_times_ms: list[float] = []
    # Sums over one step or repeat.
    parts_ms: dict[str, float] = {}
    layers_ms: dict[str, float] = {}
    operators_ms: dict[str, float] = {}
    fingerprint: Fingerprint | None = None
    acknowledged: Basis | None = None
    # Digests of what the numbers depend on, besides the profile.
    set_up: dict[str, str] = {}

    @property
    def series(self) -> dict[tuple[str, str], _Series]:
        whole = {
            (STEP, TOTAL if name == STEP else name): _Series(metric=dict.fromkeys(_SINGLE, value))
            for name, value in self.step_ms.items()
        }
        return whole | {
            (section.component_type, series.name): series
            for section in self.sections
            for series in (*section.sub_items, section.total)
        }

    def totals(self) -> dict[str, float]:
        """The median TOTAL of each component, in milliseconds."""
        return {s.component_type: s.total.metric.get("median_ms") or 0.0 for s in self.sections}

    def phase_medians(self, component: str) -> dict[str, float]:
        found = (s.phase_medians() for s in self.sections if s.component_type == component)
        return next(found, {})


def read_run(path: Path) -> Run:
    return validated(Run, read_json(path), path)


@dataclass(frozen=True)
class History:
    # Oldest first.
    runs: list[Run]
    problems: list[InputError]


def read_history(folder: Path) -> History:
    runs, problems = [], []
    for path in sorted(folder.glob(f"runs/*/{METRICS}")):
        try:
            runs.append(read_run(path).model_copy(update={"label": path.parent.name}))
        except InputError as problem:
            problems.append(problem)
    return History(sorted(runs, key=lambda run: run.generated_at), problems)


def comparison(runs: list[Run], baseline: Run, metric: Metric) -> dict[str, Any]:
    """The baseline and the latest runs, side by side."""
    shown = [baseline, *[run for run in runs if run is not baseline][-_MOST_COLUMNS:]]
    columns = [run.series for run in shown]
    sections: dict[str, list[dict[str, Any]]] = {}
    keys = dict.fromkeys(key for column in reversed(columns) for key in column)
    for key in sorted(keys, key=lambda key: key[1] == TOTAL):
        cells = [_cell(column.get(key), columns[0].get(key), metric) for column in columns]
        sections.setdefault(key[0], []).append({"name": key[1], "cells": cells})
    labels = [run.label for run in shown]
    return {
        "metric": metric,
        "labels": labels,
        "hidden": len(runs) - len(shown),
        "sections": sections,
    }


def _cell(series: _Series | None, base: _Series | None, metric: Metric) -> dict[str, Any] | None:
    def places(found: _Series | None) -> list[str]:
        return [f"{o.phase}.L{o.layer_idx}" for o in found.outliers] if found else []

    if series is None or (value := series.metric.get(metric)) is None:
        return None
    was = base.metric.get(metric) if base else None
    return {
        "ms": value,
        "delta": 100 * (value - was) / was if was else None,
        "new": [place for place in places(series) if place not in places(base)],
        "gone": [place for place in places(base) if place not in places(series)],
    }
