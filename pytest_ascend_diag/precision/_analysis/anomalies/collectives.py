"""Collectives that must leave every member with the same result, and did not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..._readers.records import Tensor
from .. import operators
from ..structure import Trace
from .replicas import agree
from .sign import Place, Sign

_SAME_FOR_ALL = (
    "all_reduce",
    "broadcast",
    "all_gather",
    "all_gather_into_tensor",
    "all_gather_base",
)


class Result(NamedTuple):
    tensors: tuple[Tensor, ...]
    place: Place
    module: str | None
    progress: float


# In order, by operator and group. The default group has no ranks.
Results = Mapping[tuple[str, tuple[int, ...]], list[Result]]


def collective_results(trace: Trace) -> Results:
    found = defaultdict(list)
    for position, record in enumerate(trace.records):
        operator = operators.operator(record) if record.name.startswith("Distributed.") else ""
        if operator not in _SAME_FOR_ALL or record.kind != "forward":
            continue
        scalars = record.scalars
        # An asynchronous call may be recorded before it ends, and a group without its ranks.
        unsure = any(value is True or value == "torch.ProcessGroup" for value in scalars.values())
        filled = (t for slot, t in record.outputs.items() if f"{slot}.".startswith("output.0."))
        place, progress = (trace.dump.file, record.key), position / len(trace.records)
        result = Result(() if unsure else tuple(filled), place, trace.module(record), progress)
        found[operator, tuple(scalars.get("group", ()))].append(result)
    return dict(found)


def comparable(ranks: Mapping[int, Results]) -> Iterator[dict[int, Result]]:
    """Each call's result by rank, where the members made the same calls."""
    channels: dict[object, dict[int, list[Result]]] = defaultdict(dict)
    for rank, results in sorted(ranks.items()):
        for channel, calls in results.items():
            channels[channel][rank] = calls
    for members in channels.values():
        # With a call missing on one rank, the later ones cannot be lined up.
        if len(members) > 1 and len(set(map(len, members.values()))) == 1:
            for call in zip(*members.values(), strict=True):
                kinds = {tuple(tensor[:2] for tensor in result.tensors) for result in call}
                if len(kinds) == 1 and call[0].tensors:
                    yield dict(zip(members, call, strict=True))


def disagreeing_collective(step: int, ranks: Mapping[int, Results]) -> Sign | None:
    """The first of the step. The rank in the minority is named; of two, the higher."""
    signs = []
    for call in comparable(ranks):
        sides: list[list[int]] = []
        for rank, result in call.items():
            side = next((s for s in sides if _same(call[s[0]], result)), None)
            if side is None:
                sides.append(side := [])
            side.append(rank)
        if sides[1:]:
            most, *_, fewest = sorted(sides, key=len, reverse=True)
            odd = call[fewest[0]]
            where = step, fewest[0], odd.place, odd.module, "output.0"
            signs.append(Sign("collective_disagrees", *where, progress=odd.progress, peer=most[0]))
    return min(signs, key=lambda sign: sign.progress, default=None)


def _same(ours: Result, theirs: Result) -> bool:
    pairs = zip(ours.tensors, theirs.tensors, strict=True)
    return all(a.digest == b.digest and agree(a, b) for a, b in pairs)
