"""What the reports and result.json show of a perf case."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from .._case import OpenCase
from .._model.errors import InputError
from .._model.results import CheckRecord
from .._workers import without_collection
from ._analysis import intervals
from ._analysis.advice import on_ranks
from ._analysis.budget import growth, noise_percent
from ._analysis.history import METRICS
from ._analysis.ranks import RankComparison
from ._analysis.structure.model import Component, Part
from ._analysis.structure.proposal import PROPOSED, as_json
from ._investigation import Diagnosis, diagnose
from ._outputs import page
from ._outputs.draft import structure_draft
from ._outputs.metrics import with_op_records
from ._wording import headline
from ._wording.units import us

_MOST_ADVICE = 3


def view(case: OpenCase, checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    found = diagnose(case)
    if not found.profile.captures:
        return _of_ranks_alone(found)
    with without_collection():
        return _of_step(found)


def _of_ranks_alone(found: Diagnosis) -> dict[str, Any]:
    ranks = found.rank_comparison
    if not ranks.times:
        return {}
    return {
        "verdict": _rank_verdict(ranks),
        "label": found.settings.label or "ranks",
        "headline": list(headline.of_ranks(ranks)),
        "advice": [vars(advice) for advice in on_ranks(ranks)][:_MOST_ADVICE],
        "ranks": page.ranks(ranks),
    }


def _of_step(found: Diagnosis) -> dict[str, Any]:
    structure, ranks, capture = found.structure, found.rank_comparison, found.profile.capture
    lines = [headline.of_step(found.time, capture.rank if len(ranks.times) > 1 else None)]
    lines += headline.of_ranks(ranks)
    repeats = structure.repeats
    spans = found.step_times if found.step.id is None else list(map(intervals.span, repeats))
    proposed = [*structure.proposed, found._clustering.rules] if structure.proposed else []
    return {
        "verdict": _verdict(found) | _rank_verdict(ranks),
        "has_splits": found.splits.are_written,
        "is_dry_run": found.settings.splits == "dry_run",
        "label": found.label,
        "source": {"path": found.source(capture.path).file, "rank": capture.rank},
        "headline": lines,
        "repeats": headline.of_repeats(len(repeats), spans) if repeats else None,
        "advice": [vars(advice) for advice in found.advice[:_MOST_ADVICE]],
        "layers": {
            "headline": headline.of_layers(found.sections, found.time),
            "description": structure.description,
            "samples": structure.used[1].components if structure.used else {},
        },
        "ranks": page.ranks(ranks),
        "metrics": _shown_metrics(found._metrics),
        "page": page.page(found),
        "insights": [vars(file) for file in found.insights.files.values()],
        "users_insights": found.insights.users,
        "proposal": {f"{PROPOSED}/{model.NAME}": as_json(model) for model in proposed},
        "history": _history(found),
        # Last, since it may wait for another process.
        "attachments": _staged(found),
    }


def _verdict(found: Diagnosis) -> dict[str, Any]:
    step, structure, change = found.step, found.structure, found.past.change
    slow = [(section, position) for section in found.sections for position in section.slow]
    slow.sort(key=lambda pair: pair[0].total.median - pair[0].total.values[pair[1]])
    times = found.step_times
    return {
        "label": found.label,
        "step": step.id,
        "op_count": len(step.kernels),
        "busy_us": us(found._timeline.busy),
        "span_us": us(found.time.time),
        "step_time_us": us(statistics.median(times)),
        "step_noise_percent": round(noise_percent(times), 2) if len(times) > 1 else None,
        "bound": found.time.bound,
        "confirmed": structure.confirmed,
        "components": [_piece(one) for one in structure.components],
        "parts": [_piece(part) for part in structure.parts],
        "repeats": [
            {"rows": [run[0].org_index, run[-1].org_index], "span_us": us(intervals.span(run))}
            for run in structure.repeats
        ],
        "slow_layers": [_place(section.instances[position]) for section, position in slow],
        "change": change and change.tier,
    }


def _rank_verdict(comparison: RankComparison) -> dict[str, Any]:
    return {
        "ranks": [
            {"rank": one.rank, "compute_us": us(one.computing)}
            | {"communication_us": us(one.communicating), "idle_us": us(one.idle)}
            for one in comparison.times
        ],
        "slow_ranks": comparison.slow,
        "imbalances": [
            {"cause": one.cause, "ranks": one.slow, "saving_us": us(one.saving)}
            for one in comparison.imbalances
        ],
    }


def _place(one: Component | Part) -> dict[str, Any]:
    return {"type": one.type, "phase": one.phase, "layer": one.layer}


def _piece(one: Component | Part) -> dict[str, Any]:
    return _place(one) | {
        "rows": sorted([kernel.org_index for kernel in one.kernels]),
        "total_us": us(one.total),
        "bubble_us": us(one.bubble),
    }


def _staged(found: Diagnosis) -> Path:
    folder, structure, metrics = found._staging.folder, found.structure, found._metrics
    # A check has already reported a trace that cannot be cut.
    with suppress(InputError):
        found.splits.write()
    files = {f"runs/{found.label}/{METRICS}": with_op_records(metrics, found.sections)}
    if structure.used:
        files["structure_draft.json"] = structure_draft(found.step, structure, *structure.used)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = msgspec.json.format(msgspec.json.encode(content), indent=1)
        (folder / name).write_bytes(text + b"\n")
    found._staging.finish_raw_ops(found.step, found.theory)
    return folder


def _shown_metrics(metrics: dict[str, Any]) -> dict[str, Any]:
    """Without the lists that only other tools read."""

    def brief(series: dict[str, Any]) -> dict[str, Any]:
        theory = series["theoretical"] and series["theoretical"] | {"per_instance": []}
        kept = {key: value for key, value in series.items() if not key.startswith("kernel_")}
        return kept | {"theoretical": theory}

    sections = [
        one | {"sub_items": list(map(brief, one["sub_items"])), "total": brief(one["total"])}
        for one in metrics["sections"]
    ]
    keys = "label", "model_name", "generated_at", "confirmed", "theory_is_estimate"
    return {key: metrics[key] for key in (*keys, "between_components")} | {"sections": sections}


def _history(found: Diagnosis) -> dict[str, Any]:
    past, shown = found.past, dict[str, Any](folder=found._history_dir)
    if past.change and past.previous:
        earlier = past.previous.set_up
        shown["rebuilt"] = [
            name for name, own in past.run.set_up.items() if earlier.get(name) != own
        ]
    # Their checks say what is wrong with a baseline.
    with suppress(InputError):
        shown["comparison"] = past.comparison
    with suppress(InputError):
        if past.baseline and (step := past.step_against_baseline(0)):
            shown["baseline"] = {
                "label": past.baseline.label,
                "growth": growth(past.baseline, past.run),
                "kernel_growth": sum(past.run.operators_ms.values())
                - sum(past.baseline.operators_ms.values()),
            }
            shown["baseline"] |= {"before": step.before, "now": step.now, "percent": step.percent}
    return shown
