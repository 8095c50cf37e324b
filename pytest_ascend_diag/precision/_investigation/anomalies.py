"""What the target shows with no other run to compare."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._model.results import Finding
from .._analysis.anomalies.collectives import comparable, disagreeing_collective
from .._analysis.anomalies.ranks import RankHistory, RankTask, rank_history
from .._analysis.anomalies.replicas import differing_replica
from .._analysis.anomalies.sign import Sign
from .._analysis.anomalies.spikes import logged_leaps
from .._wording import anomalies as wording
from .observations import Observations

_MOST_SIGNS = 8


@dataclass(frozen=True)
class Anomaly:
    """`kind` is spike, replicas_differ, collective_disagrees or nonfinite."""

    kind: str
    step: int
    rank: int
    module: str | None
    # The record's key in the target's dump; None for the monitor's output.
    api: str | None
    finding: Finding


class SelfComparison:
    """`with_dumps` is false where they have been held against another run, which says more."""

    def __init__(self, seen: Observations, with_dumps: bool) -> None:
        self._seen, target = seen, seen.target
        wanted = seen.settings.ranks
        folders = target.dump.folders if with_dumps else {}
        dumped = {
            rank: {step: ranks[rank] for step, ranks in folders.items() if rank in ranks}
            for rank in target.dump.ranks
            if folders and (not wanted or rank in wanted)
        }
        self._dumped: list[RankHistory] = []
        if len(dumped) > 1 or len(folders) > 1:
            kept = (folder for steps in dumped.values() for folder in steps.values())
            files = [file for folder in kept for file in folder.glob("*.json")]
            self._dumped = self._read(list(dumped.items()), files)
        monitored = [(source.rank, source) for source in target.monitor]
        self._monitored = self._read(monitored, [f for _, s in monitored for f in s.files])
        for source, history in zip(target.monitor, self._monitored, strict=True):
            seen.evidence.inventory.read(source.folder)
            for error in history.damage:
                seen.evidence.inventory.partly_read(error)
        for error in (error for history in self._dumped for error in history.damage):
            seen.evidence.inventory.unread(error)

    @functools.cached_property
    def signs(self) -> list[Sign]:
        """Best first: one for each spike, and the first of each other kind."""
        found = [sign for history in (*self._dumped, *self._monitored) for sign in history.signs]
        found += self._first("collectives", disagreeing_collective)
        found += self._first("weights", functools.partial(differing_replica, phase="forward"))
        found += self._first("gradients", functools.partial(differing_replica, phase="backward"))
        # A spike that the golden run has too comes from the data.
        shared = {s for log in self._seen.golden.logs for s in logged_leaps(self._seen.curve(log))}
        best: dict[object, Sign] = {}
        for sign in sorted(found, key=lambda sign: sign.precedence):
            if sign.kind != "spike":
                best.setdefault(sign.kind, sign)
            elif sign.step not in shared:
                best.setdefault(sign.step, sign)
        return list(best.values())[:_MOST_SIGNS]

    @property
    def anomalies(self) -> list[Anomaly]:
        return [
            Anomaly(s.kind, s.step, s.rank, s.module, s.api, self._finding(s)) for s in self.signs
        ]

    def _finding(self, sign: Sign) -> Finding:
        file, within = sign.place
        line = within if isinstance(within, int) else None
        return Finding(
            id=sign.kind,
            text=wording.explanation(sign),
            sources=[self._seen.evidence.source(file, line, sign.api)],
            remedy=wording.next_step(sign),
        )

    def steps_compared(self, kind: str) -> int:
        if kind == "spike":
            return max((h.steps_judged for h in (*self._dumped, *self._monitored)), default=0)
        if kind == "collective_disagrees":
            return sum(any(comparable(ranks)) for _, ranks in self._by_step("collectives"))
        both = (*self._by_step("weights"), *self._by_step("gradients"))
        return len(
            {step for step, ranks in both if len(set(map(tuple, ranks.values()))) < len(ranks)}
        )

    def _read(self, sources: list[tuple[int, Any]], files: list[Path]) -> list[RankHistory]:
        if not sources:
            return []
        seen, ranks = self._seen, [rank for rank, _ in sources]
        leaps = frozenset(s for log in seen.target.logs[-1:] for s in logged_leaps(seen.curve(log)))
        # After a restart the monitor counts from 0 again, and ranks cannot be lined up.
        has_peers = 1 < len(ranks) == len(set(ranks))
        facts = seen.dump_readers, leaps, bool(seen.settings.symptom), has_peers
        tasks = [RankTask(rank, source, *facts) for rank, source in sources]
        return list(seen.workers.map(rank_history, tasks, files))

    def _by_step(self, part: str) -> Iterator[tuple[int, dict[int, Any]]]:
        for histories in (self._dumped, self._monitored):
            held = {history.rank: getattr(history, part) for history in histories}
            for step in sorted({step for steps in held.values() for step in steps}):
                yield step, {rank: steps[step] for rank, steps in held.items() if steps.get(step)}

    def _first(
        self, part: str, find: Callable[[int, Mapping[int, Any]], Sign | None]
    ) -> list[Sign]:
        signs = (find(step, ranks) for step, ranks in self._by_step(part))
        return [first] if (first := next(filter(None, signs), None)) else []
