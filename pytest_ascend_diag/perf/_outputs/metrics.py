"""metrics.json: a run's numbers, for the next run and for other tools."""

from __future__ import annotations

import statistics
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from .._analysis import intervals, overview
from .._analysis.change import fingerprint
from .._analysis.history import STEP
from .._analysis.outliers import percentile
from .._analysis.sections import ComponentStats, Series
from .._analysis.structure.samples import digest
from .._analysis.theory import InstanceTheory, Theory
from .._readers.user_files import Decisions, TableInsights
from .._wording.units import ms, percent, us

if TYPE_CHECKING:
    from .._investigation import Diagnosis

_MOST_PAIRS = 8


class _OpRecord(msgspec.Struct, gc=False):
    inst_idx: int
    op_idx: int
    phase: str
    layer_idx: int
    layer: int
    op_name: str
    occurrence: int


def metrics(found: Diagnosis) -> dict[str, Any]:
    structure, theory, rules = found.structure, found.theory, found._clustering.rules
    spec, ack = structure.used or (None, None)
    described = {"structure": spec and spec.phases, "samples": ack and ack.components}
    windows = [("", component.window) for component in structure.components]
    windows += [(one.kind, intervals.envelope(one.kernels)) for one in structure.stretches]
    stretches = found._timeline.shares(windows)
    repeats = len(structure.repeats) if found.step.id is None else 0
    layers: Counter[str] = Counter()
    for kind, layer, total in found._layers():
        layers[f"{kind} L{layer}"] += total

    def each(times: Mapping[str, int]) -> dict[str, float]:
        return {name: ms(time / (repeats or 1)) for name, time in times.items()}

    return {
        "schema": "ascend_diag.perf_metrics.v1",
        "label": found.label,
        "model_name": rules.model_name,
        "generated_at": time.time(),
        "confirmed": structure.confirmed,
        "outlier": rules.outlier.model_dump() | found.settings.outlier.model_dump(),
        "theoretical_perf_source": theory and theory.source,
        "theory_is_estimate": theory and theory.is_estimate,
        "theory_decisions": found.set_up.usable(Decisions) and Decisions.NAME,
        "insight_annotations": f"insights/{TableInsights.NAME}",
        "sections": [_section(section, theory) for section in found.sections],
        "between_components": [
            {"after": after, "before": before, "metric": summary(gaps), "sum_ms": ms(sum(gaps))}
            for (after, before), gaps in overview.gaps_between(structure.components).items()
        ],
        "step_ms": {STEP: ms(found.time.time)} | {s.name: ms(s.time) for s in stretches if s.name},
        "step_times_ms": list(map(ms, found.step_times)),
        "parts_ms": each({share.name: share.time for share in found.shares}),
        "layers_ms": each(layers),
        "operators_ms": each({name: calls.time for name, calls in found._operators.items()}),
        "fingerprint": fingerprint(found.step, structure.components).model_dump(),
        "acknowledged": structure.basis and structure.basis.model_dump(),
        "set_up": {k: digest(repr(v)) for k, v in (described | {"rules": rules}).items()},
    }


def with_op_records(content: dict[str, Any], sections: list[ComponentStats]) -> dict[str, Any]:
    """`metrics`, with a record for each kernel of each cluster."""

    def completed(item: dict[str, Any], section: ComponentStats) -> dict[str, Any]:
        places = [(one.phase, one.global_layer, one.layer) for one in section.instances]
        records = [
            _OpRecord(i, kernel.index, *places[i], slot.name, slot.occurrence)
            for slot in section.slots
            if slot.cluster == item["name"]
            for i, kernel in slot.kernels.items()
        ]
        return item | {"op_records": records} if item["kind"] == "cluster" else item

    return content | {
        "sections": [
            own | {"sub_items": [completed(item, section) for item in own["sub_items"]]}
            for own, section in zip(content["sections"], sections, strict=True)
        ]
    }


def summary(values: Sequence[float]) -> dict[str, float]:
    array = np.array(values)
    figures: dict[str, Any] = {
        "median": statistics.median(values),
        "mean": array.mean(),
        "std": array.std(),
        "p95": percentile(values, 95),
        "min": array.min(),
        "max": array.max(),
    }
    return {"count": len(values)} | {f"{k}_ms": ms(float(value)) for k, value in figures.items()}


def _section(section: ComponentStats, theory: Theory | None) -> dict[str, Any]:
    whole, gap = section.total.median, statistics.median(section.overlap_gaps)
    clusters = [
        {"name": series.name, "kind": "cluster"}
        | _series(section, series, theory)
        | _kernels(section, series)
        for series in section.clusters
    ]
    bubble = {"name": section.bubble.name, "kind": "bubble"} | _series(
        section, section.bubble, None
    )
    return {
        "component_type": section.type,
        "instance_count": len(section.instances),
        "instances_meta": [instance.position for instance in section.instances],
        "sub_items": [*clusters, bubble],
        "total": _series(section, section.total, theory),
        "unmatched": dict(section.unclustered),
        "overlap": {
            "median_gap_ms": ms(gap),
            "median_gap_pct": percent(gap, whole),
            "max_gap_ms": ms(max(section.overlap_gaps)),
            "top_pairs": [
                {
                    "cluster_a": pair.first,
                    "cluster_b": pair.second,
                    "median_overlap_ms": ms(pair.median),
                    "median_overlap_pct": percent(pair.median, whole),
                    "max_overlap_ms": ms(pair.most),
                }
                for pair in section.overlaps[:_MOST_PAIRS]
            ],
        },
        "cluster_sum_pct_of_total": percent(section.clustered, whole),
        "displaced": [
            {"stream_id": stream, "op_count": count}
            | {"median_wall_ms": ms(wall), "pct_of_total": percent(wall, whole)}
            for stream, (count, wall) in section.displaced.items()
        ],
    }


def _series(section: ComponentStats, series: Series, theory: Theory | None) -> dict[str, Any]:
    return {
        "description": series.description,
        "metric": summary(series.values),
        "per_instance_ms": list(map(ms, series.values)),
        "outlier_idx": series.outliers,
        "outliers": [
            section.instances[i].position | {"value_ms": ms(series.values[i])}
            for i in series.outliers
        ],
        "theoretical": theory and _theoretical(theory.of_series(section, series)),
    }


def _theoretical(instances: list[InstanceTheory]) -> dict[str, Any] | None:
    values = [one.theoretical for one in instances if one.theoretical is not None]
    if not values:
        return None
    return {
        "median_theoretical_ms": ms(statistics.median(values)),
        "theoretical_metric": summary(values),
        "supported_instance_count": len(values),
        "instance_count": len(instances),
        "needs_agent_review_count": sum(one.needs_review for one in instances),
        "multi_stream_count": sum(len(one.candidates) > 1 for one in instances),
        "missing_semantic_note_count": sum(one.lacks_note for one in instances),
        "semantic_notes": list(dict.fromkeys(one.note for one in instances if one.note)),
        "missing_theory_count": sum(one.without_theory for one in instances),
        "per_instance": [
            one.instance.position
            | {
                "selected_stream": one.stream,
                "effective_theoretical_us": one.theoretical and us(one.theoretical),
                "stream_candidates": [
                    {"stream_id": stream, "busy_us": us(t)} for stream, t in one.candidates.items()
                ],
            }
            for one in instances
        ],
    }


def _kernels(section: ComponentStats, series: Series) -> dict[str, Any]:
    slots = [slot for slot in section.slots if slot.cluster == series.name]
    # A slot that every instance has is the same in all, and most are.
    uneven = {slot.name for slot in slots if len(slot.kernels) < len(section.instances)}
    counts = [Counter(k.name for k in kernels) for kernels in series.kernels] if uneven else []
    usual = {name: statistics.mode(count[name] for count in counts) for name in sorted(uneven)}
    places = [instance.position for instance in section.instances]
    return {
        "kernel_outliers": [
            {"op_name": slot.name, "occurrence": slot.occurrence, "instance_idx": i, **places[i]}
            | {"duration_us": us(slot.kernels[i].duration), "baseline_median_us": us(slot.median)}
            for slot in slots
            for i in slot.outliers
        ],
        "kernel_count_anomalies": [
            {"op_name": name, "instance_idx": i, **places[i]}
            | {"count": count[name], "modal_count": modal}
            for name, modal in usual.items()
            for i, count in enumerate(counts)
            if count[name] != modal
        ],
    }
