"""Among many processes: which failed first, and which only waited for it."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .._readers.facts import JOINED
from .._readers.lines import Line
from .._readers.scan import Scan
from .failures import Failure, LineClasses, find_failures

_REMOTE_RANK = r"(?i)remote ?rank ?(?:id)?:? ?\[(\d{1,6})\]"
_ACCUSED = r"Cluster Exception Location\[IP/ID\]: ?\[[^\]]+\]"
PATTERNS = (_REMOTE_RANK, _ACCUSED)
# Below one node's folder, these hold the logs of the same processes.
_LOG_FOLDER = re.compile(r"(^|/)(ascend|log|debug|run|plog|device-\d+)(?=/|$)")


@dataclass
class Culprit:
    """`basis` says how `rank` was found; without a rank, `suspects` may narrow it down."""

    # Every failure, the earliest first.
    failures: list[Failure] = field(default_factory=list)
    # The failures that a hit must explain, the first failure first.
    scope: list[Failure] = field(default_factory=list)
    rank: int | None = None
    basis: Literal["error", "tie", "silence", "chain", "cycle"] | None = None
    suspects: list[int] = field(default_factory=list)
    waiting_ranks: list[int] = field(default_factory=list)
    # All that the logs name, if any failed.
    ranks: set[int] = field(default_factory=set)
    # HCCL's own word on who is at fault.
    accusation: Line | None = None

    @property
    def first_failure(self) -> Failure | None:
        return next(iter(self.scope), None)


def find_culprit(scans: Sequence[Scan], classes: LineClasses) -> Culprit:
    ranks = _ranks_by_pid(scans)
    timed: list[tuple[float, Failure]] = []
    for scan in scans:
        failures, time = find_failures(scan.lines, classes), math.inf
        for failure in failures:
            failure.pid = scan.pid if failure.pid is None else failure.pid
            if failure.rank is None:
                failure.rank = _rank_of(scan, failure.pid, ranks)
        # One with no time of its own came no later than the next one in its file.
        times = [time := f.time or time for f in reversed(failures)]
        timed += zip(reversed(times), failures, strict=True)
    culprit = Culprit(failures=[failure for _, failure in sorted(timed, key=lambda pair: pair[0])])
    fatal = [f for f in culprit.failures if not f.survived]
    pool = fatal or [f for f in culprit.failures if f.is_strong]
    culprit.scope = _scope(pool)
    lines = (line for scan in scans for line in scan.lines)
    culprit.accusation = next((line for line in lines if _ACCUSED in line.matches), None)
    if first := culprit.first_failure:
        known = {_rank_of(scan, scan.pid, ranks) for scan in scans}
        known |= {line.rank for scan in scans for line in scan.lines}
        culprit.ranks = {rank for rank in known if rank is not None}
        _name_rank(culprit, first, pool)
    return culprit


def _scope(pool: list[Failure]) -> list[Failure]:
    waiting = [f for f in pool if f.role == "waiting"]
    own = [f for f in pool if f.role == "own"]
    before = set(pool[: pool.index(waiting[0])] if waiting else pool)
    # A stray error line outweighs timeouts only if it came first, and from a known rank.
    stray = [f for f in own if f in before and (f.rank is not None or not waiting)]
    earliest = [f for f in own if f.is_strong] or stray or waiting or pool
    if not earliest:
        return []
    named = next((f for f in earliest if _process(f)), earliest[0])
    alike = [f for f in pool if f.role == earliest[0].role]
    # A plog that names no rank may belong to the first traceback that names no pid.
    is_unowned_plog = named.rank is None and named.headline.from_plog
    adopters = [f for f in alike if is_unowned_plog and f.has_traceback and f.pid is None][:1]
    same_process = [f for f in alike if _may_be_same(f, named) or f in adopters]
    return [earliest[0], *(f for f in same_process if f is not earliest[0])]


def _process(failure: Failure) -> str:
    return failure.process if failure.rank is None else f"rank {failure.rank}"


def _may_be_same(one: Failure, other: Failure) -> bool:
    if one.pid is not None and one.pid == other.pid and None in (one.rank, other.rank):
        return True
    return _process(one) in ("", _process(other))


def _name_rank(culprit: Culprit, first: Failure, pool: list[Failure]) -> None:
    waiting = [f for f in pool if f.role == "waiting"]
    own = [f for f in pool if f.role == "own" and f.is_strong]
    culprit.waiting_ranks = sorted(_ranks(waiting) - _ranks(own))
    if first.role != "waiting":
        culprit.rank, culprit.basis = first.rank, "error"
        # Between files, only a clock can tell who was first.
        rivals = [f for f in own if f.lines[0].file != first.lines[0].file]
        tied = _ranks(f for f in rivals if None in (f.time, first.time) or f.time == first.time)
        if first.rank is not None and tied - {first.rank}:
            culprit.basis, culprit.suspects = "tie", sorted(tied | {first.rank})
            culprit.rank = None
        return
    silent = sorted(culprit.ranks - _ranks(waiting)) if _ranks(waiting) else []
    awaited = {f.rank: peer for f in reversed(waiting) if (peer := _awaited(f)) is not None}
    ends = set(awaited.values()) - _ranks(waiting)
    if len(silent) == 1:
        culprit.rank, culprit.basis = silent[0], "silence"
    elif len(ends) == 1 and len(awaited) > 1:
        culprit.rank, culprit.basis = ends.pop(), "chain"
    elif silent or ends:
        culprit.suspects, culprit.basis = sorted(ends) or silent, "chain" if ends else "silence"
    elif cycle := _cycle(awaited):
        culprit.suspects, culprit.basis = cycle, "cycle"


def _ranks(failures: Iterable[Failure]) -> set[int]:
    return {failure.rank for failure in failures if failure.rank is not None}


def _awaited(failure: Failure) -> int | None:
    found = (re.search(_REMOTE_RANK, line.message) for line in failure.errors)
    return next((int(match[1]) for match in found if match), None)


def _cycle(awaited: dict[int | None, int]) -> list[int]:
    path = list(awaited.values())[:1]
    while path and (peer := awaited.get(path[-1])) is not None:
        if peer in path:
            return path[path.index(peer) :]
        path.append(peer)
    return []


def _node(scan: Scan) -> str:
    return _LOG_FOLDER.sub("", scan.name.rpartition("/")[0])


def _ranks_by_pid(scans: Sequence[Scan]) -> dict[int, dict[str, int]]:
    """By node too, as containers reuse pids. The widest communicator has the global ranks."""
    claims: list[tuple[float, int | None, str, int]] = []
    for scan in scans:
        for line in scan.lines:
            if JOINED in line.matches and (joined := re.search(JOINED, line.text)):
                claims.append((int(joined[1]), line.pid, _node(scan), int(joined[2])))
            elif line.rank is not None:
                width = math.inf if "RankID" in line.message else 0
                claims.append((width, line.pid, _node(scan), line.rank))
    ranks: dict[int, dict[str, int]] = defaultdict(dict)
    for _, pid, node, rank in sorted(claims, key=lambda claim: claim[0]):
        if pid is not None:
            ranks[pid][node] = rank
    return ranks


def _rank_of(scan: Scan, pid: int | None, ranks: dict[int, dict[str, int]]) -> int | None:
    by_node = ranks.get(-1 if pid is None else pid, {})
    if len(by_node) == 1:
        return next(iter(by_node.values()))
    return by_node.get(_node(scan), scan.rank)
