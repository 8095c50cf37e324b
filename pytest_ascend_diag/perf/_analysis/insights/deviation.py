"""Where the measured time is furthest above the theoretical one."""

from __future__ import annotations

import dataclasses
import statistics
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...._model.text import say
from ..._wording.units import format_share, format_time, us
from ..sections import ComponentStats
from ..theory import Theory
from .model import Candidate, at_most_medium, by_share

_SMALLEST_GAP_NS = 1000
_FEWEST_SAMPLES = 3
_NOTABLE_RATIO = 1.5


def of_sub_items(section: ComponentStats, theory: Theory) -> Iterator[Candidate]:
    """Like against like: only the kernels that have a theory count as measured."""
    for series in (*section.clusters, section.total):
        pairs = [
            (one.measured, one.theoretical)
            for one in theory.of_series(section, series)
            if one.theoretical is not None
        ]
        if pairs:
            key, name = f"sub_dev:{section.type}:{series.name}", f"{section.type}/{series.name}"
            yield from _deviation(key, name, pairs, section, series.name, theory, {})


def of_kernels(section: ComponentStats, theory: Theory) -> Iterator[Candidate]:
    for slot in section.slots:
        kernels = slot.kernels.values()
        pairs = [(k.duration, time) for k in kernels if (time := theory.of_kernel(k)) is not None]
        if len(pairs) >= _FEWEST_SAMPLES:
            key = f"op_dev:{section.type}:{slot.cluster}:{slot.name}:{slot.occurrence}"
            facts = {"op_name": slot.name, "occurrence": slot.occurrence}
            for found in _deviation(key, slot.name, pairs, section, slot.cluster, theory, facts):
                # For a cluster of one kernel, the main table already has the same figures.
                alone = sum(other.cluster == slot.cluster for other in section.slots) == 1
                yield dataclasses.replace(found, target=None) if alone else found


def unsupported(sections: list[ComponentStats], theory: Theory) -> dict[str, int]:
    kernels = (kernel for section in sections for kernel in section.cluster_of)
    return dict(Counter(k.name for k in kernels if theory.of_kernel(k) is None).most_common())


def _deviation(
    key: str,
    name: str,
    pairs: list[tuple[int, float]],
    section: ComponentStats,
    sub_item: str,
    theory: Theory,
    facts: dict[str, Any],
) -> Iterator[Candidate]:
    measured, ideal = (statistics.median(values) for values in zip(*pairs, strict=True))
    gap = measured - ideal
    if abs(gap) < _SMALLEST_GAP_NS:
        return
    confidence = by_share(gap, section.total.median, high=0.15, medium=0.05)
    reason = say(
        "The difference is {share} of the component's usual time.",
        share=format_share(abs(gap), section.total.median),
    )
    if measured < _NOTABLE_RATIO * ideal:
        confidence = "low"
    if theory.is_estimate:
        confidence = at_most_medium(confidence)
        reason = say("{reason} The theory is only a roofline estimate.", reason=reason)
    yield Candidate(
        key=key,
        size=abs(gap),
        confidence=confidence,
        summary=say(
            "`{name}` computes for {time}, against {theory} in theory.",
            name=name,
            time=format_time(measured),
            theory=format_time(ideal),
        ),
        reason=reason,
        target=(section.type, sub_item),
        facts={"component_type": section.type, "sub_item": sub_item, **facts}
        | {"measured_us": us(measured), "theoretical_us": us(ideal), "gap_us": us(gap)},
    )
