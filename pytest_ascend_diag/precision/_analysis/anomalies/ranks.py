"""Reads one rank's dumps or monitor files once, and keeps what is held against other ranks."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...._model.errors import InputError
from ...._workers import without_collection
from ..._readers.monitor import Monitored, MonitorStep, read_monitor
from ..._readers.records import Dump, DumpReader, Tensor
from ..structure import Trace
from ..summaries import read_dump
from .collectives import Results, collective_results
from .replicas import Parameters, dumped_parameters, monitored_parameters
from .sign import Sign
from .spikes import SpikeFinder, sign_at

# Replicas that part stay apart, so of a long job's steps this many are enough.
_MOST_STEPS_KEPT = 32


@dataclass(frozen=True)
class RankTask:
    rank: int
    # Its dumps by step, or its monitor files.
    source: Mapping[int, Path] | Monitored
    readers: Sequence[DumpReader]
    logged_leaps: frozenset[int]
    described: bool
    has_peers: bool


@dataclass
class RankHistory:
    rank: int
    signs: list[Sign] = field(default_factory=list)
    steps_judged: int = 0
    # All by step.
    weights: dict[int, Parameters] = field(default_factory=dict)
    gradients: dict[int, Parameters] = field(default_factory=dict)
    collectives: dict[int, Results] = field(default_factory=dict)
    damage: list[InputError] = field(default_factory=list)


def rank_history(task: RankTask) -> RankHistory:
    history = RankHistory(task.rank)
    spikes = SpikeFinder(task.rank, task.logged_leaps, task.described)
    if isinstance(task.source, Monitored):
        _from_monitor(task, task.source, spikes, history)
    else:
        for step, folder in sorted(task.source.items()):
            try:
                with without_collection():
                    _from_dump(task, step, read_dump(folder, task.readers), spikes, history)
            except InputError as error:
                history.damage.append(error)
    history.steps_judged = spikes.judged
    return history


def _from_dump(
    task: RankTask, step: int, dump: Dump, spikes: SpikeFinder, history: RankHistory
) -> None:
    trace = Trace(dump)
    has_history = not isinstance(task.source, Monitored) and len(task.source) > 1
    if sign := has_history and spikes.step(step, trace, lambda record: (dump.file, record.key)):
        history.signs.append(sign)
    if task.has_peers:
        history.weights[step] = dumped_parameters(dump)
        history.collectives[step] = collective_results(trace)


def _from_monitor(
    task: RankTask, source: Monitored, spikes: SpikeFinder, history: RankHistory
) -> None:
    nonfinite, stride, last = _Nonfinite(task.rank), 1, None
    for index, seen in enumerate(read_monitor(source, history.damage)):
        trace, last = Trace(Dump(source.folder, seen.records)), seen
        if sign := spikes.step(seen.step, trace, lambda r, at=seen.places: at[r.key]):  # type: ignore[misc]
            history.signs.append(sign)
        nonfinite.step(seen, trace)
        if task.has_peers and index % stride == 0:
            _keep(seen, history)
            if len(history.weights) > _MOST_STEPS_KEPT:
                stride *= 2
                for step in list(history.weights)[1::2]:
                    del history.weights[step], history.gradients[step]
    if last and task.has_peers:
        _keep(last, history)
    history.signs += filter(None, [nonfinite.sign])


def _keep(seen: MonitorStep, history: RankHistory) -> None:
    history.weights[seen.step] = monitored_parameters(seen.weights, seen.places, "weights")
    history.gradients[seen.step] = monitored_parameters(seen.reduced, seen.places, "reduced")


class _Nonfinite:
    """The first NaN or Inf that training did not recover from, as it does under a loss scaler."""

    def __init__(self, rank: int) -> None:
        self.sign: Sign | None = None
        self._rank = rank
        self._once_finite: set[tuple[str, str]] = set()

    def step(self, seen: MonitorStep, trace: Trace) -> None:
        if self.sign and self.sign.phase == "forward":
            return
        for record in seen.records:
            for slot, tensor in record.outputs.items():
                if not _is_broken(tensor):
                    self._once_finite.add((record.key, slot))
                # Without a shape, a gradient that does not exist reads NaN too.
                elif tensor.shape or (record.key, slot) in self._once_finite:
                    where = trace, record, slot, lambda r: seen.places[r.key]
                    self.sign = self.sign or sign_at("nonfinite", seen.step, self._rank, *where)
                    return
        self.sign = None


def _is_broken(tensor: Tensor) -> bool:
    size = tensor.norm if tensor.max is None else tensor.max
    return size is not None and not size < math.inf
