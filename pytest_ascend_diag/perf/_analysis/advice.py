"""What is most worth fixing in the whole step, and the most time that each fix could save."""

from __future__ import annotations

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..._model.text import Text, say
from .._readers.kernels import Kernel, Step
from .._readers.roles import PROJECTIONS, Role, is_fused_exchange
from .._wording.ranks import ACTIONS, REMEDIES, TITLES
from .._wording.units import format_share, format_time
from .clusters import default_cluster
from .overview import OUTSIDE, Calls, Timeline, TimeShare, by_operator, summed
from .pipes import PipeUse
from .ranks import RankComparison, Wait
from .sections import ComponentStats
from .structure.model import RECOMPUTE

if TYPE_CHECKING:
    from .._investigation import Diagnosis

# Of the step.
_LEAST_SAVING = 0.01
# A launch takes tens of microseconds. A gap of this length is the host doing something else.
_LONG_GAP_NS = 1_000_000
# Tuned kernels keep their busiest pipe at work for 80% of their time or more.
_WELL_USED, _POORLY_USED = 0.8, 0.6
# A first exchange that is this many times as long as the later ones is waiting.
_FIRST_EXCHANGE_FACTOR = 10


@dataclass(frozen=True)
class Advice:
    id: str
    # In nanoseconds. An upper bound, and two fixes may save the same time.
    saving: float
    text: Text
    remedy: Text
    # Both in a few words, to follow "To save up to 3 ms,".
    action: Text


def ranked_advice(found: Diagnosis) -> list[Advice]:
    ranks, step, timeline = found.rank_comparison, found.step, found._timeline
    waits_for = {one.cause for one in ranks.imbalances if found.profile.capture.rank in one.waiting}
    everything = [
        *on_ranks(ranks),
        *_on_idling(timeline, step, found.shares),
        *_on_communication(found, "unbalanced_stages" in waits_for),
        *_on_pipes(found._operators, found.pipes),
        *_on_kernels(step, found._operators, found._vector_runs),
        *_on_layers(found.sections, found.shares),
    ]
    worth_it = (one for one in everything if one.saving > _LEAST_SAVING * found.time.time)
    # A rank that waits for others gains nothing from being faster itself.
    return sorted(worth_it, key=lambda one: (one.id not in waits_for, -one.saving))


def on_ranks(comparison: RankComparison) -> Iterator[Advice]:
    for found in comparison.imbalances:
        cause = found.cause
        yield Advice(cause, found.saving, TITLES[cause], REMEDIES[cause], ACTIONS[cause])


def _on_idling(timeline: Timeline, step: Step, shares: list[TimeShare]) -> Iterator[Advice]:
    gaps = timeline.gaps()
    long = gaps[gaps[:, 1] - gaps[:, 0] >= _LONG_GAP_NS].tolist()
    stalled = sum(end - start for start, end in long)
    if long:
        start, end = max(long, key=lambda gap: gap[1] - gap[0])
        following = next((k for k in step.by_time if k.start >= end), step.by_time[-1])
        text = say(
            "The device stands still for 1 ms or more ({count} in all). The longest stop, {time}, "
            "comes before `{name}` in CSV row {row}.",
            count=len(long),
            time=format_time(end - start),
            name=following.operator,
            row=following.org_index + 2,
        )
        remedy = say(
            "Look in the trace at what the host does then. Usual causes are `.item()` and other "
            "synchronisation, data loading and garbage collection."
        )
        action = say(
            "find what holds the host up before `{name}`, such as `.item()` or data loading",
            name=following.operator,
        )
        yield Advice("host_stalls", stalled, text, remedy, action)
    if short := len(gaps) - len(long):
        text = say(
            "The device waits for the host to launch the next kernel, in short gaps ({count} in "
            "all).",
            count=short,
        )
        if (most := max(shares, key=lambda share: share.idle).name) != OUTSIDE:
            text = say("{text} It idles most in `{part}`.", text=text, part=most)
        remedy = say(
            "Launch fewer kernels or launch them sooner: try graph mode, fused operators, "
            "`TASK_QUEUE_ENABLE=2` or `CPU_AFFINITY_CONF`. Profiling at a high level itself widens "
            "the gaps."
        )
        action = say(
            "shorten the waits for the host between kernels, with graph mode, fused operators or "
            "`TASK_QUEUE_ENABLE=2`"
        )
        yield Advice("launch_gaps", timeline.whole.idle - stalled, text, remedy, action)


def _on_communication(found: Diagnosis, stages_explain: bool) -> Iterator[Advice]:
    """`stages_explain` that a pipeline's hand-overs are waiting, which has its own advice."""
    timeline, step, rank = found._timeline, found.step, found.profile.capture.rank
    exchanges = [kernel for kernel in step.by_time if kernel.is_exchange]
    for name, (kernels, _) in by_operator(exchanges).items():
        if kernels[0].role is Role.HANDOVER and stages_explain:
            continue
        if late := _late_start(timeline, step, kernels):
            yield late
            kernels = kernels[1:]
        longest = max(kernels, key=lambda kernel: kernel.duration)
        text = say(
            "Nothing computes while `{name}` runs. Its longest call takes {time}, in CSV row "
            "{row}.",
            name=name,
            time=format_time(longest.duration),
            row=longest.org_index + 2,
        )
        exposed = timeline.exposed(kernels)
        wait = found.rank_comparison._wait_in(rank, longest.original_name)
        if wait and wait.time >= exposed / 2 and longest.role is not Role.HANDOVER:
            yield Advice("exposed_communication", exposed, text, *_awaiting(wait, name))
        else:
            yield Advice("exposed_communication", exposed, text, *_hiding(longest))


def _awaiting(wait: Wait, name: str) -> tuple[Text, Text]:
    """The remedy and the action."""
    remedy = say(
        "Its group waits {time} for rank {rank}, so sending less would not help much. See what "
        "that rank does before it.",
        time=format_time(wait.time),
        rank=wait.for_rank,
    )
    return remedy, say("find why rank {rank} comes late to `{name}`", rank=wait.for_rank, name=name)


def _late_start(timeline: Timeline, step: Step, kernels: list[Kernel]) -> Advice | None:
    """A collective amid the work may be long for its size, which the table does not give."""
    first, *later = kernels
    work = next((kernel for kernel in step.by_time if kernel.role in PROJECTIONS), first)
    is_early = first.start < work.start or is_fused_exchange(first.operator)
    if not (later and is_early) or first.role is Role.HANDOVER:
        return None
    usual = statistics.median(kernel.duration for kernel in later)
    if first.duration < _FIRST_EXCHANGE_FACTOR * usual:
        return None
    text = say(
        "The first `{name}` takes {time} against {usual} for the others: it probably waits for a "
        "rank that starts late.",
        name=first.operator,
        time=format_time(first.duration),
        usual=format_time(usual),
    )
    remedy = say("Profile all ranks, and see what the last one does before it.")
    action = say(
        "profile all ranks, and find the one that comes late to the first `{name}`",
        name=first.operator,
    )
    return Advice("late_rank", timeline.exposed([first]) - usual, text, remedy, action)


def _hiding(exchange: Kernel) -> tuple[Text, Text]:
    """The remedy and the action."""
    name = exchange.operator
    if exchange.role is Role.HANDOVER:
        remedy = say(
            "Most of this is waiting for other pipeline stages. Use more micro-batches or virtual "
            "stages, and give the profiles of all ranks to see which stage is slow."
        )
        action = say(
            "wait less for other pipeline stages in `{name}`, with more micro-batches or virtual "
            "stages",
            name=name,
        )
    elif is_fused_exchange(name):
        remedy = say("Balance the experts' load, or overlap the exchange with another batch.")
        action = say("balance the experts' load, or overlap `{name}` with another batch", name=name)
    else:
        remedy = say(
            "Overlap it with computing, as Megatron's `--overlap-grad-reduce` does, or send less. "
            "Some of it may be waiting for another rank."
        )
        action = say("overlap `{name}` with computing, or send less", name=name)
    return remedy, action


def _on_pipes(operators: dict[str, Calls], pipes: dict[str, PipeUse]) -> Iterator[Advice]:
    for name, use in pipes.items():
        kernels, time = operators[name]
        if use.working < _POORLY_USED and not kernels[0].is_exchange:
            text = say(
                "`{name}` takes {time}, and keeps the AI Core's computing and copying pipes busy "
                "for at most {share} of that.",
                name=name,
                share=format_share(use.working, 1),
                time=format_time(time),
            )
            remedy = say("Give each call more work, or fuse it with its neighbours.")
            if use.pipe == "scalar":
                remedy = say(
                    "The scalar unit is the busiest: try aligned, static or larger shapes."
                )
            action = say(
                "give `{name}` larger shapes or fuse it, as it keeps the AI Core only {share} busy",
                name=name,
                share=format_share(use.working, 1),
            )
            yield Advice("idle_pipes", time * (1 - use.working / _WELL_USED), text, remedy, action)


def _on_kernels(
    step: Step, operators: dict[str, Calls], vector_runs: list[list[Kernel]]
) -> Iterator[Advice]:
    if step.ai_cpu:
        names = list(by_operator(step.ai_cpu))[:3]
        remedy = say("Use a data type or an operator that the AI Core supports.")
        text = say("Some kernels run on the AI CPU: `{names}`.", names=names)
        action = say(
            "move `{names}` from the AI CPU to the AI Core, with another data type or operator",
            names=names,
        )
        yield Advice("ai_cpu", summed(step.ai_cpu), text, remedy, action)
    if moves := [name for name in operators if default_cluster(name) == "movement"]:
        text = say("Some kernels only move or convert data, above all `{names}`.", names=moves[:3])
        remedy = say("Keep one layout and data type from kernel to kernel.")
        action = say("avoid the kernels that only move data, above all `{names}`", names=moves[:3])
        saving = sum(operators[name].time for name in moves)
        yield Advice("data_movement", saving, text, remedy, action)
    if vector_runs:
        fusable = [kernel for run in vector_runs for kernel in run]
        names = list(by_operator(fusable))[:3]
        text = say(
            "Five or more small vector kernels run in a row, above all `{names}`.", names=names
        )
        # Fused, a run still takes about as long as its longest kernel.
        saving = summed(fusable) - sum(max(k.duration for k in run) for run in vector_runs)
        remedy = say("Use a fused operator there, or compile that code.")
        action = say("fuse the vector kernels that run in a row, above all `{names}`", names=names)
        yield Advice("vector_fusion", saving, text, remedy, action)


def _on_layers(sections: list[ComponentStats], shares: list[TimeShare]) -> Iterator[Advice]:
    for section in (section for section in sections if section.slow):
        total = section.total
        slow = sorted(section.slow, key=lambda i: -total.values[i])
        layers = [section.instances[i].place for i in slow[:3]] + ["…"] * (len(slow) > 3)
        values = {"type": section.type, "layers": layers}
        text = say("`{type}` is slower in {layers} than in the other layers.", **values)
        remedy = say("Open that layer's timeline on the page, and compare it with another layer's.")
        action = say("find why `{type}` is slower in {layers} than in the other layers", **values)
        saving = sum(total.values[i] - total.median for i in slow)
        yield Advice("slow_layers", saving, text, remedy, action)
    for share in (share for share in shares if share.name == RECOMPUTE):
        text = say("The backward pass computes the forward layers again.")
        remedy = say("Recompute fewer layers, if memory allows.")
        yield Advice(
            RECOMPUTE, share.time, text, remedy, say("recompute fewer layers, if memory allows")
        )
