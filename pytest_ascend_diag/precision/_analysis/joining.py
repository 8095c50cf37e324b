"""One step of a whole job, as if a single process had run it on one batch.

Micro-batches and the ranks of a pipeline stage are pooled, and the stages are put end to end.
Ranks are read one at a time, and each leaves only eight bytes for each tensor.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .._readers.records import Dump, Record
from . import operators
from .alignment import align_pieces
from .passes import Passes, by_chunk, chunk_indices
from .pooling import Pool, PooledCall, blank
from .structure import Trace

_LAYER = re.compile(r"(.*?\.)(\d+)(\..*)")
_CHUNK = re.compile(r"^Module\.\d+\.(?=module\.)")
# Keeps apart the counters of the stages.
_CALLS_PER_PART = 10**8


class Origin(NamedTuple):
    """Where a joined record comes from. `ranks` has each one's dump.json."""

    call: PooledCall
    ranks: Mapping[int, Path]
    module: str | None


@dataclass
class Joined:
    trace: Trace
    origins: dict[str, Origin]
    # The samples in the step, and how many ranks share a stage.
    rows: int
    stage_size: int


@dataclass
class _Part:
    """One chunk of the model on one stage."""

    template: Trace | None = None
    calls: dict[str, PooledCall] = field(default_factory=dict)
    # A module's accumulated gradients, and the norms that clipping takes of the reduced ones.
    gradients: dict[str, PooledCall] = field(default_factory=dict)
    norms: list[PooledCall] = field(default_factory=list)
    ranks: dict[int, Path] = field(default_factory=dict)
    pieces: int = 0
    rows: dict[int, int] = field(default_factory=dict)

    def add(self, trace: Trace, rank: int) -> None:
        passes = Passes(trace)
        pieces, tail = passes.split()
        self.ranks[rank] = trace.dump.file
        for records in pieces:
            self._add_piece(Trace(Dump(trace.dump.file, records)), rank)
        last = {r.name: r for r in trace.records if r.kind == "parameters_grad"}
        for name, record in last.items():
            _pool(self.gradients, name, record, rank)
        norms = dict(enumerate(self.norms))
        for index, record in enumerate(filter(operators.takes_norm, tail)):
            _pool(norms, index, record, rank)
        self.norms = list(norms.values())

    def _add_piece(self, piece: Trace, rank: int) -> None:
        self.pieces += 1
        self.template = self.template or piece
        batch = 0
        if (entry := Passes(piece).entry) and (made := entry.outputs.get("output.0")):
            self.rows[batch := hash(made[1:6])] = made.shape[0] if made.shape else 1
        for ours, theirs in align_pieces(self.template, piece):
            if ours.kind != "parameters_grad":
                # In half precision, two batches often have the very same loss.
                is_loss = ours.kind == "forward" and operators.is_loss_or_its_mean(ours)
                _pool(self.calls, ours.key, theirs, rank, batch if is_loss else 0)

    def containers(self) -> set[str]:
        modules = (call.first for call in self.calls.values() if call.first.is_module)
        return {Record(module.parent).name for module in modules if module.parent}

    def records(self) -> Iterator[tuple[PooledCall, Record]]:
        gradients = dict(self.gradients)
        for record in self.template.records if self.template else ():
            if record.kind == "parameters_grad" and (call := gradients.pop(record.name, None)):
                yield call, self._gradient(call)
            elif (call := self.calls.get(record.key)) and call.calls == self.pieces:
                yield call, self._call(call)
        yield from ((call, self._gradient(call)) for call in gradients.values())

    def _call(self, call: PooledCall) -> Record:
        """A scalar is a piece's own, such as its share of the loss, and so is a partial sum."""
        record, twin = call.record(), self.calls.get(call.first.forward_key)
        given = list(twin.inputs.values()) if twin and record.kind == "backward" else []
        record.inputs = {
            slot: blank(tensor) if call.inputs[slot].first.numel == 1 else tensor
            for slot, tensor in record.inputs.items()
        }
        outputs = dict(record.outputs)
        for slot, pool in call.outputs.items():
            is_own = pool.first.numel == 1 and not operators.is_loss_or_its_mean(call.first)
            if is_own or _is_partial(pool, given):
                outputs[slot] = blank(outputs[slot])
        record.outputs = outputs
        return record

    def _gradient(self, call: PooledCall) -> Record:
        record = call.record()
        forward = self.calls.get(f"{record.name}.forward.0")
        weights = list(forward.inputs.values()) if forward else []
        record.outputs = {
            slot: blank(tensor) if _is_partial(call.outputs[slot], weights) else tensor
            for slot, tensor in record.outputs.items()
        }
        return record


def _pool(
    calls: dict[Any, PooledCall], key: object, record: Record, rank: int, batch: int = 0
) -> None:
    if key in calls:
        calls[key].add(record, rank, batch)
    else:
        calls[key] = PooledCall(record, rank, batch)


def _is_partial(gradient: Pool, given: Sequence[Pool]) -> bool:
    """Where pieces share a tensor, each has only its own term of that tensor's gradient."""
    alike = [pool.pieces for pool in given if pool.first.shape == gradient.first.shape]
    return bool(alike) and max(alike) < gradient.pieces


def join(folders: Mapping[int, Path], read: Callable[[Path], Dump]) -> Joined:
    """`folders` has every rank. Stages hold consecutive ranks, as in Megatron and DeepSpeed."""
    parts: dict[tuple[int, int], _Part] = {}
    stage_size = 0
    for index, (rank, folder) in enumerate(sorted(folders.items())):
        trace = Trace(dump := read(folder))
        if index == stage_size and (index == 0 or Passes(trace).takes_data):
            stage_size += 1
        chunks = by_chunk(dump.records) if len(chunk_indices(dump.records)) > 1 else {}
        traces = {c: Trace(Dump(dump.file, records)) for c, records in chunks.items()}
        for chunk, own in (traces or {0: trace}).items():
            parts.setdefault((chunk, index // stage_size), _Part()).add(own, rank)
    ordered = [parts[place] for place in sorted(parts)]
    records, origins = _end_to_end(ordered)
    file = next(iter(ordered[0].ranks.values()))
    rows = sum(ordered[0].rows.values())
    return Joined(Trace(Dump(file, records)), origins, rows, stage_size)


def _end_to_end(parts: Sequence[_Part]) -> tuple[list[Record], dict[str, Origin]]:
    forward: list[Record] = []
    backward: list[Record] = []
    origins: dict[str, Origin] = {}
    layers: dict[str, int] = {}
    for number, part in enumerate(parts):
        own = list(part.records())
        # Each stage has the norms of its own gradients only.
        own += [(call, _norms(call)) for call in part.norms if len(parts) == 1]
        rename = _renaming([record for _, record in own], layers, number)
        renamed = [
            Record(rename(r.key), r.inputs, r.outputs, r.scalars, r.parent and rename(r.parent))
            for _, r in own
        ]
        for (call, _), record in zip(own, renamed, strict=True):
            module = part.template.module(call.first) if part.template else None
            origins[record.key] = Origin(call, part.ranks, module)
        turn = next((i for i, r in enumerate(renamed) if r.kind != "forward"), len(renamed))
        forward += renamed[:turn]
        backward = renamed[turn:] + backward
    # A module that spans the stages is only a piece of itself on each.
    names = Counter(name for part in parts for name in part.containers())
    spanning = {name for name, count in names.items() if count > 1 and not _LAYER.fullmatch(name)}
    for record in (*forward, *backward):
        if origins[record.key].call.first.name in spanning:
            record.outputs = {slot: blank(tensor) for slot, tensor in record.outputs.items()}
    return forward + backward, origins


def _norms(call: PooledCall) -> Record:
    """The norm of a shard is not that of the whole."""
    record = call.record()
    record.outputs = {
        slot: tensor if call.outputs[slot].pieces == 1 else blank(tensor)
        for slot, tensor in record.outputs.items()
    }
    return record


def _renaming(records: Sequence[Record], layers: dict[str, int], part: int) -> Callable[[str], str]:
    """A stage may number its layers from 0. `layers` counts those of the stages before it."""
    own: dict[str, set[int]] = {}
    for record in records:
        if record.is_module and (layer := _LAYER.fullmatch(_unchunked(record.name))):
            own.setdefault(layer[1], set()).add(int(layer[2]))
    offsets = {name: max(layers.get(name, 0) - min(numbers), 0) for name, numbers in own.items()}
    layers |= {name: max(numbers) + offsets[name] + 1 for name, numbers in own.items()}

    def rename(key: str) -> str:
        record = Record(key)
        name, call = _unchunked(record.name), record.call + part * _CALLS_PER_PART
        if name == key:
            return key
        if not record.is_module:
            return f"{name}.{call}.{record.kind}"
        if layer := _LAYER.fullmatch(name):
            name = f"{layer[1]}{int(layer[2]) + offsets.get(layer[1], 0)}{layer[3]}"
        return f"{name}.{record.kind}.{call}"

    return rename


def _unchunked(name: str) -> str:
    return _CHUNK.sub("Module.", name)
