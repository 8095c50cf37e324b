"""Who waits for whom, and what to try."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..._model.ranges import format_ranges
from ..._model.text import Text, say
from .units import format_time

if TYPE_CHECKING:
    from .._analysis.ranks import Imbalance, RankComparison

_MOST_RANGES = 8


def ranks_named(ranks: list[int]) -> Text:
    if len(ranks) == 1:
        return say("rank {rank}", rank=ranks[0])
    return say("ranks {ranks}", ranks=format_ranges(ranks, _MOST_RANGES))


def described(found: Imbalance, comparison: RankComparison) -> Text:
    values = {
        "slow": ranks_named(found.slow),
        "time": format_time(found.value),
        "usual": format_time(found.usual),
    }
    if found.cause == "unbalanced_stages":
        stage = say("stage {stages}", stages=format_ranges(found.stages, _MOST_RANGES))
        if found.stages == (max(stage or 0 for stage in comparison.stages),):
            stage = say("last stage, with head and loss")
        text = say(
            "The pipeline stages are unbalanced: computing takes {time} on {slow} ({stage}) "
            "against {usual}.",
            stage=stage,
            **values,
        )
    elif found.cause == "slow_card":
        text = say(
            "A card is slow: computing takes {time} on {slow}, against {usual} on ranks with the "
            "same work.",
            **values,
        )
    elif found.cause == "uneven_work":
        text = say(
            "Computing takes {time} on {slow} against {usual} elsewhere, from slow cards or a "
            "heavier pipeline stage.",
            **values,
        )
    elif found.cause == "slow_host":
        text = say(
            "A host is slow: the device idles for {time} on {slow}, against {usual} on ranks with "
            "the same work.",
            **values,
        )
    else:
        text = say(
            "A link is slow: {transport} carries {rate} GB/s at {slow}, against {usual} GB/s on "
            "similar links.",
            transport=found.transport,
            rate=round(found.value, 1),
            slow=values["slow"],
            usual=round(found.usual, 1),
        )
    if not found.waiting:
        return text
    return say("{text} That keeps {ranks} waiting.", text=text, ranks=ranks_named(found.waiting))


TITLES = {
    "unbalanced_stages": say("The pipeline stages are unbalanced."),
    "slow_card": say("The other ranks wait for a slow card."),
    "uneven_work": say("Some ranks compute for longer than the others."),
    "slow_host": say("The other ranks wait for a slow host."),
    "slow_link": say("The other ranks wait for a slow link."),
}
REMEDIES = {
    "unbalanced_stages": say(
        "Give the heavy stage fewer layers, as with `--num-layer-list` or "
        "`--decoder-last-pipeline-num-layers`."
    ),
    "slow_card": say(
        "Compare its kernels' shapes with another rank's. If they differ, it gets more tokens. If "
        "not, check its clock and temperature with `npu-smi`, or swap the card."
    ),
    "uneven_work": say(
        "The profile does not say which rank is in which stage. Profile again with "
        "`parallel_group_info` or `distributed_args` in the metadata."
    ),
    "slow_host": say(
        "Look on that node for data loading, garbage collection, CPU binding and other processes."
    ),
    "slow_link": say("Test that link with `hccl_test`, and check its port with `hccn_tool`."),
}
ACTIONS = {
    "unbalanced_stages": say("give the heavy pipeline stage fewer layers"),
    "slow_card": say(
        "check whether the slow card gets more tokens, and check its clock with `npu-smi`"
    ),
    "uneven_work": say("even out the ranks' work, or replace the slow cards"),
    "slow_host": say(
        "look on the slow host for data loading, garbage collection and other processes"
    ),
    "slow_link": say("test the slow link with `hccl_test`"),
}
