"""Clusters and kernels that take longer in one layer than in the others of the step."""

from __future__ import annotations

import statistics
from collections.abc import Iterator

from ...._model.text import Text, say
from ..._readers.kernels import Kernel
from ..._readers.user_files import Confidence
from ..._wording.units import format_share, format_time, ms, us
from ..sections import ComponentStats
from .model import Candidate, by_share


def of_clusters(section: ComponentStats) -> Iterator[Candidate]:
    for series in (series for series in section.clusters if series.outliers):
        usual = statistics.mode(map(_work, series.kernels))
        for position in series.outliers:
            instance, value = section.instances[position], series.values[position]
            if value <= series.median:
                continue
            same_work = _work(series.kernels[position]) == usual
            confidence, reason = _judged(value - series.median, section, same_work)
            where = f"{instance.phase}:{instance.global_layer}"
            yield Candidate(
                key=f"cluster_jitter:{section.type}:{series.name}:{where}",
                size=value - series.median,
                confidence=confidence,
                summary=_summary(
                    f"{section.type}/{series.name}", section, position, value, series.median
                ),
                reason=reason,
                target=(section.type, series.name),
                facts={"component_type": section.type, "cluster": series.name, **instance.position}
                | {"value_ms": ms(value), "median_ms": ms(series.median)},
            )


def of_kernels(section: ComponentStats) -> Iterator[Candidate]:
    for slot in section.slots:
        if not slot.outliers:
            continue
        position = max(slot.outliers, key=lambda i: abs(slot.kernels[i].duration - slot.median))
        kernel = slot.kernels[position]
        usual = statistics.mode(other.input_shapes for other in slot.kernels.values())
        excess = kernel.duration - slot.median
        confidence, reason = _judged(excess, section, kernel.input_shapes == usual)
        yield Candidate(
            key=f"op_jitter:{section.type}:{slot.cluster}:{slot.name}:{slot.occurrence}",
            size=abs(excess),
            confidence=confidence,
            summary=_summary(slot.name, section, position, kernel.duration, slot.median),
            reason=reason,
            target=(section.type, slot.cluster),
            facts={"component_type": section.type, "cluster": slot.cluster, "op_name": slot.name}
            | {"occurrence": slot.occurrence, "op_idx": kernel.index}
            | section.instances[position].position
            | {"duration_us": us(kernel.duration), "baseline_median_us": us(slot.median)},
        )


def _work(kernels: list[Kernel]) -> tuple[str, ...]:
    return tuple(sorted(kernel.input_shapes for kernel in kernels))


def _summary(
    name: str, section: ComponentStats, position: int, value: float, median: float
) -> Text:
    return say(
        "`{name}` takes {time} in {layer}, against a median of {median}.",
        name=name,
        time=format_time(value),
        layer=section.instances[position].place,
        median=format_time(median),
    )


def _judged(excess: float, section: ComponentStats, same_work: bool) -> tuple[Confidence, Text]:
    if not same_work:
        return "low", say("That layer has other kernels or shapes, so it does other work.")
    reason = say(
        "The shapes are the same, and the difference is {share} of the component's usual time.",
        share=format_share(abs(excess), section.total.median),
    )
    return by_share(excess, section.total.median, high=0.2, medium=0.05), reason
