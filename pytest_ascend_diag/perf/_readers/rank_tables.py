"""One rank's communication tables and parallel groups, boiled down to a few numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from ..._files.text import read_text
from ..._model.errors import InputError
from ..._model.text import say

_Content = TypeVar("_Content")
# Below this a transfer's time is latency, and says nothing of the link.
_LEAST_MB = 1.0
_SLOWEST_KEPT = 4


class _Group(msgspec.Struct):
    group_name: str = ""
    global_ranks: list[int] = []


class _Arguments(msgspec.Struct):
    world_size: int | None = None
    pipeline_model_parallel_size: int | None = None


class Metadata(msgspec.Struct):
    """profiler_metadata.json."""

    parallel_group_info: dict[str, _Group] = {}
    distributed_args: _Arguments = msgspec.field(default_factory=_Arguments)

    @property
    def world_size(self) -> int:
        groups = self.parallel_group_info.values()
        highest = max((max(group.global_ranks, default=-1) for group in groups), default=-1)
        return self.distributed_args.world_size or highest + 1

    def stage_of(self, rank: int) -> int | None:
        """Its place in the pipeline; 0 where the groups show that there is none."""
        for group in self.parallel_group_info.values():
            if group.group_name == "pp" and rank in group.global_ranks:
                return group.global_ranks.index(rank)
        sizes = self.distributed_args
        if sizes.world_size and sizes.pipeline_model_parallel_size:
            return rank * sizes.pipeline_model_parallel_size // sizes.world_size
        names = {group.group_name for group in self.parallel_group_info.values()}
        return 0 if names & {"dp", "dp_cp", "tp"} else None

    def by_hash(self) -> dict[str, _Group]:
        return {group_hash(name): group for name, group in self.parallel_group_info.items()}


class _Times(msgspec.Struct):
    elapsed_ms: float = msgspec.field(name="Elapse Time(ms)", default=0.0)


class _Transfer(msgspec.Struct):
    transport: str = msgspec.field(name="Transport Type", default="")
    mb: float = msgspec.field(name="Transit Size(MB)", default=0.0)
    ms: float = msgspec.field(name="Transit Time(ms)", default=0.0)


class _Operation(msgspec.Struct):
    times: _Times = msgspec.field(name="Communication Time Info", default_factory=_Times)
    transfers: dict[str, _Transfer] = msgspec.field(
        name="Communication Bandwidth Info", default_factory=dict
    )


class Link(NamedTuple):
    # Only like links are compared: the transport, the collective and the kind of group.
    kind: tuple[str, str, str]
    # One rank, where the other end is not known.
    ends: tuple[int, ...]
    mb: float
    ms: float

    @property
    def gb_per_s(self) -> float:
        return self.mb / self.ms


@dataclass
class Traffic:
    # By group hash: the group's name, and the nanoseconds in its operations.
    groups: dict[str, tuple[str, float]] = field(default_factory=dict)
    has_handovers: bool = False
    # Of each kind, the median link and the slowest few.
    typical_links: list[Link] = field(default_factory=list)
    slowest_links: list[Link] = field(default_factory=list)

    def keep(self, links: Iterable[Link]) -> None:
        kinds: dict[tuple[str, str, str], list[Link]] = {}
        for link in links:
            if link.mb >= _LEAST_MB and link.ms > 0:
                kinds.setdefault(link.kind, []).append(link)
        ranked = [sorted(alike, key=lambda link: link.gb_per_s) for alike in kinds.values()]
        if ranked:
            self.typical_links = [alike[len(alike) // 2] for alike in ranked]
            self.slowest_links = [link for alike in ranked for link in alike[:_SLOWEST_KEPT]]


def group_hash(name: str) -> str:
    """What the communication tables call a communicator.

    >>> group_hash("group_name_0")
    '5862276093215481612'
    """
    high = low = 0
    for character in name:
        high, low = (high * 29 + ord(character)) % 2**32, (low * 131 + ord(character)) % 2**32
    return str(high << 32 | low)


def read_metadata(path: Path) -> Metadata:
    return _decoded(path, Metadata)


def read_communication(path: Path, step: int | None, rank: int, metadata: Metadata) -> Traffic:
    steps = _decoded(path, dict[str, dict[str, dict[str, _Operation]]])
    kinds, groups, traffic = steps.get(_step_key(step), {}), metadata.by_hash(), Traffic()
    sums: dict[tuple[str, str, str], tuple[float, float]] = {}
    for kind, operations in kinds.items():
        for key, operation in operations.items():
            name, _, group = key.partition("@")
            if name.startswith("Total") or not group:
                continue
            label = groups[group].group_name if group in groups else ""
            time = traffic.groups.get(group, (label, 0.0))[1] + operation.times.elapsed_ms * 1e6
            traffic.groups[group] = label, time
            traffic.has_handovers |= kind == "p2p"
            # SDMA repeats the links inside a node.
            for transport, sent in operation.transfers.items():
                if transport != "SDMA" and sent.mb >= _LEAST_MB:
                    link = transport, name.removeprefix("hcom_").partition("_")[0], label
                    mb, ms = sums.get(link, (0.0, 0.0))
                    sums[link] = mb + sent.mb, ms + sent.ms
    traffic.keep(Link(kind, (rank,), *sent) for kind, sent in sums.items())
    return traffic


def read_links(
    path: Path, step: int | None, rank: int, metadata: Metadata
) -> tuple[list[Link], int]:
    """From communication_matrix.json, and the size of the largest group that it shows."""
    steps = _decoded(path, dict[str, dict[str, dict[str, dict[str, _Transfer]]]])
    groups, links, largest = metadata.by_hash(), [], 0
    for operations in steps.get(_step_key(step), {}).values():
        for key, transfers in operations.items():
            name, is_total, hashed = key.partition("-total@")
            group = groups.get(hashed, _Group())
            members = dict(enumerate(group.global_ranks))
            for pair, sent in transfers.items() if is_total else ():
                # These count within the group. An unknown end is written as 2 ** 32 - 1.
                places = [int(end) for end in re.findall(r"\b\d{1,6}\b", pair)]
                largest = max([largest, *(place + 1 for place in places)])
                if sent.transport != "LOCAL":
                    ends = tuple(sorted({members.get(place, rank) for place in places} or {rank}))
                    kind = sent.transport, name, group.group_name
                    links.append(Link(kind, ends, sent.mb, sent.ms))
    return links, largest


def _step_key(step: int | None) -> str:
    return "step" if step is None else f"step{step}"


def _decoded(path: Path, shape: type[_Content]) -> _Content:
    try:
        return msgspec.json.decode(read_text(path), type=shape, strict=False)
    except (msgspec.MsgspecError, RecursionError) as error:
        problem = say("is not as the profiler writes it ({reason}).", reason=error)
        raise InputError(path, problem, say("Copy or export it again.")) from None
