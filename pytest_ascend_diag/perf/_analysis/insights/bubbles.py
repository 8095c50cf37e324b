"""Time in which a component runs no kernel: in every layer, or in one."""

from __future__ import annotations

from collections.abc import Iterator

from ...._model.text import say
from ..._wording.units import format_share, format_time, ms, percent
from ..outliers import percentile
from ..sections import BUBBLE, ComponentStats
from .model import Candidate, at_most_medium, by_share

_NOTABLE = 0.05
_FEWEST_FOR_HIGH = 4


def persistent(section: ComponentStats) -> Iterator[Candidate]:
    bubble, total = section.bubble, section.total
    if not bubble.median:
        return
    notable = sum(b > _NOTABLE * t for b, t in zip(bubble.values, total.values, strict=True))
    confidence = by_share(bubble.median, total.median, high=0.2, medium=_NOTABLE)
    reason = say(
        "It idles for over 5% of its time in {count} of {all} layers. Look at how fast the host "
        "launches kernels (graph mode, task queue, fewer small kernels), and at waits for other "
        "streams.",
        count=notable,
        all=len(bubble.values),
    )
    yield Candidate(
        key=f"persistent:{section.type}",
        size=bubble.median,
        confidence=confidence if notable >= _FEWEST_FOR_HIGH else at_most_medium(confidence),
        summary=say(
            "In `{type}` the device idles for {time} a layer, which is {share} of its time.",
            type=section.type,
            time=format_time(bubble.median),
            share=format_share(bubble.median, total.median),
        ),
        reason=reason if notable else say("It idles for at most 5% of its time in every layer."),
        target=(section.type, BUBBLE),
        facts={
            "component_type": section.type,
            "median_bubble_ms": ms(bubble.median),
            "p90_bubble_ms": ms(percentile(bubble.values, 90)),
            "max_bubble_ms": ms(max(bubble.values)),
            "median_pct_of_total": percent(bubble.median, total.median),
            "instances_above_5pct_share": notable / len(bubble.values),
        },
    )


def outlying(section: ComponentStats) -> Iterator[Candidate]:
    bubble = section.bubble
    for position in bubble.outliers:
        instance, excess = section.instances[position], bubble.values[position] - bubble.median
        if excess > 0:
            yield Candidate(
                key=f"instance_bubble:{instance.phase}:{instance.global_layer}:{section.type}",
                size=excess,
                confidence=by_share(excess, section.total.median, high=0.5, medium=0.2),
                summary=say(
                    "`{type}` idles {time} longer than usual in {layer}.",
                    type=section.type,
                    time=format_time(excess),
                    layer=instance.place,
                ),
                reason=say(
                    "That is {share} of the component's usual time. Profile another step to see "
                    "whether this layer idles there too.",
                    share=format_share(excess, section.total.median),
                ),
                target=(section.type, BUBBLE),
                facts={"component_type": section.type, **instance.position}
                | {"bubble_ms": ms(bubble.values[position]), "excess_ms": ms(excess)},
            )
