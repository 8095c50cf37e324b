"""From each rank's record of its collectives to the one in which the job hung."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .._readers.flight_recorder import Call, Recording

# The ranks of any other collective may give inputs of different sizes.
_SAME_SIZES = ("all_reduce", "broadcast", "reduce", "reduce_scatter", "all_gather")
_COLLECTIVES = (*_SAME_SIZES, "all_to_all", "barrier", "gather", "scatter")
# `in_flight`: every rank with a dump issued the same call, and it did not complete.
Kind = Literal["missing", "mismatch", "deadlock", "in_flight"]


@dataclass(eq=False)
class Hang:
    kind: Kind
    group: str
    sequence: int
    # By rank, of those that issued it.
    calls: dict[int, Call]
    missing_ranks: list[int]
    ranks_without_dump: list[int]
    # The collectives of other groups that wait because of this one.
    held_up: list[Hang] = field(default_factory=list)

    @property
    def variants(self) -> list[list[int]]:
        """The ranks that issued the same call, the largest party first."""
        parties = defaultdict(list)
        for rank, call in sorted(self.calls.items()):
            # Without a name of its own, a call is named for a frame, which may be any function.
            if call.operation in _COLLECTIVES:
                inputs = (call.sizes, call.dtypes) if call.operation in _SAME_SIZES else ()
                parties[call.operation, inputs].append(rank)
        return sorted(parties.values(), key=len, reverse=True) or [sorted(self.calls)]

    @property
    def call(self) -> Call:
        return self.calls[self.variants[0][0]]


def find_hang(
    recordings: Sequence[Recording], logged_ranks: Collection[int], stopped: bool
) -> Hang | None:
    """`stopped` says that the job timed out or hung; a job at work has calls in flight too."""
    # A dump says more than a status file, and a later file more than an earlier one.
    by_rank = {r.rank: r for r in sorted(recordings, key=lambda r: (len(r.calls), r.file))}
    stalls = [s for s in _stalls(by_rank, logged_ranks) if stopped or s.kind != "in_flight"]
    stalls.sort(key=lambda stall: min(call.time_ns for call in stall.calls.values()))
    certain = [stall for stall in stalls if stall.kind != "in_flight"]
    # On gloo, the last call of a group looks the same whether it completed or not.
    waits = [s for s in stalls if s in certain or s.call.completed is False or not s.call.retired]

    def is_a_victim(stall: Hang) -> bool:
        elsewhere = {rank for other in waits if other is not stall for rank in other.calls}
        return stall.kind != "mismatch" and bool(elsewhere.intersection(stall.missing_ranks))

    roots = [stall for stall in [*certain, *waits, *stalls[-1:]] if not is_a_victim(stall)]
    roots = [stall for stall in roots if stall in waits or not certain]
    if not (hang := next(iter(roots or certain), None)):
        return None
    if not roots:
        hang.kind = "deadlock"
    hang.held_up = [stall for stall in certain if stall is not hang and is_a_victim(stall)]
    return hang


def _stalls(recordings: dict[int, Recording], logged_ranks: Collection[int]) -> Iterator[Hang]:
    groups: dict[str, dict[int, dict[int, Call]]] = defaultdict(lambda: defaultdict(dict))
    members: dict[str, set[int]] = defaultdict(set)
    for rank, recording in recordings.items():
        for call in recording.calls:
            if not call.is_p2p:
                groups[call.group][rank][call.sequence] = call
        for group, ranks in recording.members.items():
            members[group] |= ranks
    for group in {recording.default_group or "" for recording in recordings.values()}:
        members[group] |= {*range(max(recordings) + 1), *logged_ranks}
    for group, issued in groups.items():
        highest = {rank: max(calls) for rank, calls in issued.items()}
        # The ring drops old calls, so only a whole record shows that a member issued none.
        idle = members[group].intersection(recordings) - highest.keys()
        highest |= {rank: 0 for rank in idle if recordings[rank].is_whole}
        unknown = sorted(members[group] - highest.keys())
        every = (call for calls in issued.values() for call in calls.values())
        for sequence in sorted({call.sequence for call in every if not call.completed}):
            calls = {rank: calls[sequence] for rank, calls in issued.items() if sequence in calls}
            missing = sorted(rank for rank, last in highest.items() if last < sequence)
            stall = Hang("in_flight", group, sequence, calls, missing, unknown)
            if len(stall.variants) > 1 or missing:
                stall.kind = "mismatch" if len(stall.variants) > 1 else "missing"
            is_newest = sequence == max(highest.values())
            is_open = all(_is_open(calls[r], recordings[r], is_newest) for r in calls)
            if stall.kind != "in_flight" or is_open:
                yield stall
                break


def _is_open(call: Call, recording: Recording, is_newest: bool) -> bool:
    if call.completed is None:
        return not call.retired or (is_newest and call is recording.calls[-1])
    return not call.completed
