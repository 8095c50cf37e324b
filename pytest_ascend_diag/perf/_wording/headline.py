"""The sentences that open the page and end the terminal's output."""

from __future__ import annotations

import statistics
from collections.abc import Iterator

from ..._model.text import Text, say
from .._analysis.overview import TimeShare
from .._analysis.ranks import RankComparison
from .._analysis.sections import ComponentStats
from .ranks import described, ranks_named
from .units import format_share, format_time

_LIMITS = {
    "compute": say("Computing"),
    "communication": say("Communication"),
    "host": say("The host"),
}


def of_step(whole: TimeShare, rank: int | None) -> Text:
    """`rank` is named only where there are several."""
    return say(
        "{limit} limits {step}: of its {time}, {computing} is computing, {communicating} is "
        "communication that no computing hides, and {idle} is idle.",
        limit=_LIMITS[whole.bound],
        step=say("the step") if rank is None else say("the step of rank {rank}", rank=rank),
        time=format_time(whole.time),
        computing=format_share(whole.computing, whole.time),
        communicating=format_share(whole.communicating, whole.time),
        idle=format_share(whole.idle, whole.time),
    )


def of_ranks(comparison: RankComparison) -> Iterator[Text]:
    yield from (described(found, comparison) for found in comparison.imbalances[:2])
    if len(comparison.times) > 1 and not comparison.imbalances and comparison.missing:
        yield say(
            "The {count} ranks in the profile are alike, but it lacks {missing}, where the slow "
            "one may be.",
            count=len(comparison.times),
            missing=ranks_named(comparison.missing),
        )
    elif len(comparison.times) > 1 and not comparison.imbalances:
        yield say("None of the {count} ranks holds the others up.", count=len(comparison.times))


def of_repeats(count: int, times: list[int]) -> Text:
    return say(
        "The profile holds {count} repeats of the same work, such as tokens or iterations, of "
        "about {time} each.",
        count=count,
        time=format_time(statistics.median(times)),
    )


def of_layers(sections: list[ComponentStats], whole: TimeShare) -> Text:
    if not sections:
        return say("No layer repeats in this step, so the page lists its time by operator type.")
    heaviest = max(sections, key=lambda section: sum(section.total.values))
    largest = max(heaviest.parts, key=lambda series: sum(series.values))
    layers = sum(sum(section.total.values) for section in sections)
    return say(
        "The forward layers are {share} of the step. Of them `{type}` takes the most, {time} a "
        "layer, and {part_share} of that is {part}.",
        share=format_share(min(layers, whole.time), whole.time),
        type=heaviest.type,
        time=format_time(heaviest.total.median),
        part=say("idle time")
        if largest is heaviest.bubble
        else say("`{cluster}` kernels", cluster=largest.name),
        part_share=format_share(sum(largest.values), sum(heaviest.total.values)),
    )
