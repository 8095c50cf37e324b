"""What the page draws, as plain data that is small however large the evidence."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from ..._model.ranges import spans
from .._analysis import curves
from .._analysis.drift import relative_errors
from .._analysis.series import Series, stretch
from .._analysis.summaries import StepSummary
from .._investigation import Investigation
from .._readers.logs import Log

# A curve is cut into this many parts, each of which keeps only a few points.
_STRETCHES = 150
_MOST_MAP_ROWS = 24
# A step and its value, which is None for NaN and Inf.
_Points = list[tuple[int, float | None]]


def log_curves(case: Investigation) -> dict[str, Any] | None:
    """For each metric, the runs' values and the target's distance from the run it is held to."""
    if not case.target.logs:
        return None
    first, main = case.evidence.first_iteration, case.target.logs[0]
    logs = {role: run.logs[0] for role, run in case.evidence.runs.items() if run.logs}
    only_dumped = case.symptom.instrumented and not case.symptom.plain
    dumped = case.target.dump_log
    if dumped and dumped is not main and (only_dumped or _visibly_apart(dumped, main)):
        logs["instrumented"] = dumped
    other = case.repeat if case.symptom.route == "E08" or not case.golden.logs else case.golden
    pairs = {"target": other.logs[:1], "instrumented": other.logs[-1:]}
    samples = {
        name: curves.shared_samples(logs[name], theirs[0])
        for name, theirs in pairs.items()
        if name in logs and theirs
    }
    steps = {name: _steps(log, main, first) for name, log in logs.items()}
    metrics = {}
    for metric in curves.METRICS:
        values = {name: _values(log, steps[name], metric) for name, log in logs.items()}
        gaps = {name: _gaps(shared, metric, first) for name, shared in samples.items()}
        limit = getattr(case.settings.tolerance, metric) if other is case.golden else None
        if any(values.values()):
            metrics[metric] = {
                "runs": _thinned(values, lows=True),
                "gaps": _thinned(gaps, lows=False),
                "limit": limit,
            }
    dumped_steps = spans(case.target.dump.steps)[:_STRETCHES]
    return {"metrics": metrics, "dumped": dumped_steps, "first": first}


def _visibly_apart(log: Log, main: Log) -> bool:
    """msprobe's hooks always move the last digits, which is not worth a second curve."""
    return any(
        not math.isclose(s.ours, s.theirs, rel_tol=1e-3) and repr(s.ours) != repr(s.theirs)
        for s in curves.shared_samples(log, main)
    )


def _steps(log: Log, main: Log, first: int) -> dict[int, int]:
    """By the log's own iterations, paired with the target's as the analysis pairs them."""
    pairing = {} if log is main else curves.pairing(main, log)
    if all(ours == theirs for ours, theirs in pairing.items()):
        return {iteration: iteration - first for iteration in log.points}
    return {theirs: ours - first for ours, theirs in pairing.items()}


def _values(log: Log, steps: dict[int, int], metric: str) -> _Points:
    values = ((steps[i], getattr(point, metric)) for i, point in log.points.items() if i in steps)
    return [(step, v if math.isfinite(v) else None) for step, v in values if v is not None]


def _gaps(samples: list[curves.Sample], metric: str, first: int) -> _Points:
    finite = [s for s in samples if s.metric == metric and math.isfinite(s.ours - s.theirs)]
    return [(s.iteration - first, error) for s, error in relative_errors(finite).items()]


def _thinned(series: dict[str, _Points], lows: bool) -> dict[str, _Points]:
    """Of each stretch, the highest, the first non-finite and with `lows` the lowest point."""
    thinned = {}
    for name, points in series.items():
        size, kept = math.ceil(len(points) / _STRETCHES), {*points[:1], *points[-1:]}
        for start in range(0, len(points), size or 1):
            stretch = points[start : start + size]
            finite = sorted((value, step) for step, value in stretch if value is not None)
            kept.update((step, value) for value, step in finite[:lows] + finite[-1:])
            kept.update([point for point in stretch if point[1] is None][:1])
        if kept:
            thinned[name] = sorted(kept, key=lambda point: point[0])
    return thinned


def record_series(case: Investigation) -> dict[str, Any] | None:
    """Of the origin's step and rank; without an origin, of the one nearest to the noise floor."""
    origin, route = case.symptom.origin, case.symptom.route
    found = [
        (series, summary)
        for summary in case.summaries
        if (series := _series(summary, route))
        and (
            (summary.step, summary.rank) == (origin.step, origin.rank)
            if origin
            else route not in ("E04", "E08") and _judged(summary, route) == "sound"
        )
    ]
    if not found:
        return None
    series, summary = max(found, key=lambda one: one[0].peak)
    comparison, records = summary.comparison, summary.outlines["target"].records
    if comparison and route not in ("E04", "E08"):
        records = comparison.records
    return {
        "measure": {"E04": "magnitude", "E08": "inequality"}.get(route, "error"),
        "step": summary.step,
        "rank": summary.rank,
        "records": records,
        "points": series.points,
        # The number of records that one point stands for.
        "stretch": 1 if route in ("E04", "E08") else stretch(records),
        "origin": origin and {"position": origin.position, "key": origin.key},
        "floor": comparison
        and {"level": comparison.floor, "dtype": comparison.dtype, "measured": comparison.measured},
    }


def _series(summary: StepSummary, route: str) -> Series | None:
    result = {"E04": summary.scan, "E08": summary.repetition}.get(route, summary.comparison)
    return result.series if result else None


def rank_map(case: Investigation, trusted: bool) -> dict[str, Any] | None:
    """Rows of `(state, first rank, last rank)`. Evidence that is not `trusted` is not judged."""
    if not case.summaries:
        return None
    found = {(summary.step, summary.rank): summary for summary in case.summaries}
    world_size = case.topology("target").world_size
    size = max(world_size or 1, *(rank + 1 for _, rank in found))
    expected = set(case.settings.ranks or range(size))
    origins = {(origin.step, origin.rank) for origin in case.symptom.origins if trusted}
    if trusted and case.symptom.reason == "anomaly":
        origins = {(sign.step, sign.rank) for sign in case.self_comparison.signs}
    roles = [role for role in case.roles_relied_on if case.evidence.runs[role].dump.folders]
    damaged = {path for r in roles for e in case.damage(r) for path in (e.file, *e.file.parents)}
    # A run with another number of ranks has no dump that belongs to one of the target's.
    roles = [role for role in roles if case.topology(role).world_size == world_size]

    def state(step: int, rank: int) -> str:
        dumps = [case.evidence.runs[role].dump.folders.get(step) for role in roles]
        folders = [ranks.get(rank) for ranks in dumps if ranks]
        if rank not in expected or step not in case.target.dump.folders:
            return "undumped"
        if None in folders or (step, rank) not in found:
            return "missing"
        if not damaged.isdisjoint(folders):
            return "damaged"
        if (step, rank) in origins:
            return "origin"
        return _judged(found[step, rank], case.symptom.route) if trusted else "unjudged"

    onset = case.symptom.onset_step
    steps = sorted({*case.target.dump.steps, *([] if onset is None else [onset])})
    rows: list[dict[str, Any]] = []
    for step in steps:
        cells = list(_cells([state(step, rank) for rank in range(size)]))
        last = rows[-1] if rows else {}
        alike = (last.get("cells"), last.get("last")) == (cells, step - 1)
        if alike and onset not in (step, step - 1):
            last["last"] = step
        else:
            rows.append({"first": step, "last": step, "cells": cells})
    centre = next((i for i, row in enumerate(rows) if row["first"] == onset), 0)
    start = max(min(centre - _MOST_MAP_ROWS // 2, len(rows) - _MOST_MAP_ROWS), 0)
    shown = rows[start : start + _MOST_MAP_ROWS]
    return {"ranks": size, "rows": shown, "cut": len(shown) < len(rows)} if shown else None


def _judged(summary: StepSummary, route: str) -> str:
    scan = summary.scan
    if route == "E04":
        return "affected" if scan and scan.suspect and not scan.transient else "sound"
    result = summary.repetition if route == "E08" else summary.comparison
    if result is None and route == "none":
        return "sound" if summary.repetition or (scan and not scan.suspect) else "unjudged"
    if result is None or not result.compared:
        return "unjudged"
    return "affected" if result.suspect else "sound"


def _cells(states: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Neighbouring ranks in the same state share a cell."""
    for state, group in itertools.groupby(range(len(states)), states.__getitem__):
        ranks = list(group)
        yield state, ranks[0], ranks[-1]
