"""Who waits for whom, and what to try."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..._model.text import Text, say
from .units import format_ranks, format_time

if TYPE_CHECKING:
    from .._analysis.ranks import Imbalance, RankComparison


def ranks_named(ranks: list[int]) -> Text:
    if len(ranks) == 1:
        return say("rank {rank}", rank=ranks[0])
    return say("ranks {ranks}", ranks=format_ranks(ranks))


def described(found: Imbalance, comparison: RankComparison) -> Text:
    values = {
        "slow": ranks_named(found.slow),
        "time": format_time(found.value),
        "usual": format_time(found.usual),
    }
    if found.cause == "unbalanced_stages":
        stage = say("stage {stages}", stages=format_ranks(list(found.stages)))
        if found.stages == (max(stage or 0 for stage in comparison.stages),):
            stage = say("the last stage, which also has the head and the loss")
        text = say(
            "The pipeline stages are unbalanced: computing takes {time} on {slow} ({stage}) "
            "against {usual}.",
            stage=stage,
            **values,
        )
    elif found.cause == "slow_card":
        text = say("Slow card: computing takes {time} on {slow} against {usual}.", **values)
    elif found.cause == "uneven_work":
        text = say(
            "Computing takes {time} on {slow} against {usual}. With no parallel groups in the "
            "profile, a heavier stage cannot be told from slow cards.",
            **values,
        )
    elif found.cause == "slow_host":
        text = say("Slow host: the device idles for {time} on {slow} against {usual}.", **values)
    else:
        text = say(
            "Slow link: {transport} carries {rate} GB/s at {slow} against {usual} GB/s.",
            transport=found.transport,
            rate=round(found.value, 1),
            slow=values["slow"],
            usual=round(found.usual, 1),
        )
    if not found.waiting:
        return text
    return say("{text} That keeps {ranks} waiting.", text=text, ranks=ranks_named(found.waiting))


TITLES = {
    "unbalanced_stages": say("Unbalanced pipeline stages."),
    "slow_card": say("A slow card."),
    "uneven_work": say("Uneven computing across the ranks."),
    "slow_host": say("A slow host."),
    "slow_link": say("A slow link."),
}
REMEDIES = {
    "unbalanced_stages": say(
        "Give the heavy stage fewer layers, as with `--num-layer-list` or "
        "`--decoder-last-pipeline-num-layers`."
    ),
    "slow_card": say(
        "Compare its kernels' shapes with a peer's. If they agree, check its clock and temperature "
        "with `npu-smi`, or swap it; if not, it gets more tokens."
    ),
    "uneven_work": say("Profile with `parallel_group_info` or `distributed_args` in the metadata."),
    "slow_host": say(
        "Look on that node for data loading, garbage collection, CPU binding and other processes."
    ),
    "slow_link": say("Test that link with `hccl_test`, and check its port with `hccn_tool`."),
}
