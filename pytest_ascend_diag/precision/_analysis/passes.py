"""A step's micro-batches, its recomputed calls, and its chunks of the model."""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from .._readers.records import Record, Tensor
from . import operators
from .structure import Trace, fingerprint
from .thresholds import MARKER_RESULTS, MARKER_WEIGHTS

# How many records are searched for a micro-batch's first weights.
_SEARCHED = 300
# Given a list of models, msprobe puts each one's index before its modules' names.
_CHUNK = re.compile(r"Module\.(\d+)\.module\.")


class Cut(NamedTuple):
    """How one rank's share of a step is cut. Ranks compare directly only if it is the same."""

    micro_batches: int
    chunks: int
    # The samples in a micro-batch, and 0 on a later stage of a pipeline.
    rows: int


class Passes:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._records = trace, trace.records

    @functools.cached_property
    def entry(self) -> Record | None:
        """The first call that uses a weight."""
        return next(self._weighted(0), None)

    @property
    def takes_data(self) -> bool:
        given = self.entry and self.entry.inputs.get("input.0")
        return not (given and given.requires_grad)

    @property
    def tokens(self) -> int:
        """A size that grows with the padding, as those of the activations do."""
        made = self.entry and self.entry.outputs.get("output.0")
        return made.numel if made else 0

    @property
    def rows(self) -> int:
        given = self.entry and self.entry.inputs.get("input.0")
        return given.shape[0] if given and given.shape else 0

    @property
    def cut(self) -> Cut:
        chunks = len(chunk_indices(self._records)) or 1
        return Cut(len(self.starts), chunks, self.rows if self.takes_data else 0)

    @functools.cached_property
    def starts(self) -> list[int]:
        """The position at which each micro-batch's forward pass begins."""
        if (entry := self.entry) is None:
            return [0]
        first, marker = self._trace.position(entry), self._marker(self._trace.position(entry))
        starts, seen = [0], {_results(marker)}
        for position, record in enumerate(self._records):
            if record.name != entry.name or position <= first or record.kind != "forward":
                continue
            if _weight_print(record) != _weight_print(entry):
                continue
            again = self._marker(position)
            # The same results again are a recomputation, which never includes the embedding.
            is_new = _results(again) not in seen or operators.is_lookup(entry)
            both = zip(again, marker, strict=False)
            if is_new and all(_weight_print(a) == _weight_print(b) for a, b in both):
                seen.add(_results(again))
                starts.append(position - self._lead_in(first, position))
        return starts

    @functools.cached_property
    def recomputed(self) -> dict[str, str]:
        """The keys of calls that were made again for a gradient, to those of the first calls."""
        starts, late, in_backward = set(self.starts), [], False
        for position, record in enumerate(self._records):
            in_backward = record.kind != "forward" or (in_backward and position not in starts)
            if in_backward and record.kind == "forward" and not operators.communicates(record):
                late.append(record)
        late = [record for record in late if self._may_be_recomputed(record)]
        names, keys = {record.name for record in late}, {record.key for record in late}
        firsts = defaultdict(list)
        for record in self._records:
            if record.name in names and record.kind == "forward" and record.key not in keys:
                firsts[self._identity(record)].append(record.key)
        return {r.key: found.pop(0) for r in late if (found := firsts.get(self._identity(r)))}

    def split(self) -> tuple[list[list[Record]], list[Record]]:
        """Each micro-batch's records, and those after the last gradient."""
        numbers = {start: number for number, start in enumerate(self.starts)}
        gradients = (i for i, record in enumerate(self._records) if record.kind != "forward")
        end = max(gradients, default=len(self._records) - 1) + 1
        pieces: list[list[Record]] = [[] for _ in numbers]
        owners: dict[str, int] = {}
        current = 0
        for position, record in enumerate(self._records[:end]):
            twin = self.recomputed.get(record.key, record.forward_key)
            current = owners[record.key] = owners.get(twin, numbers.get(position, current))
            pieces[current].append(record)
        return pieces, list(self._records[end:])

    def _identity(self, record: Record) -> Hashable:
        """By what it was given, so that a recomputation that goes wrong is still known as one."""
        given = tuple(map(fingerprint, record.inputs.values()))
        sizes = tuple(t.shape for t in record.outputs.values())
        return record.name, self._trace.module(record), given, sizes

    def _may_be_recomputed(self, record: Record) -> bool:
        return record.is_module or self._trace.position(record) < self._last_gradient

    @functools.cached_property
    def _last_gradient(self) -> int:
        last = next((r for r in reversed(self._records) if r.kind != "forward"), None)
        return self._trace.position(last) if last else 0

    def _weighted(self, start: int) -> Iterator[Record]:
        return filter(weight_of, self._records[start : start + _SEARCHED])

    def _marker(self, start: int) -> list[Record]:
        return list(itertools.islice(self._weighted(start), MARKER_WEIGHTS))

    def _lead_in(self, first: int, later: int) -> int:
        """How many of the calls before the first weight a later micro-batch repeats."""
        earlier = zip(range(first - 1, -1, -1), range(later - 1, -1, -1), strict=False)
        names = ((self._records[a].name, self._records[b].name) for a, b in earlier)
        return len(list(itertools.takewhile(lambda both: both[0] == both[1], names)))


def weight_of(record: Record) -> Tensor | None:
    if record.kind != "forward":
        return None
    if record.is_module:
        return next((t for s, t in record.inputs.items() if s.startswith("parameters.")), None)
    slots = operators.PARAMETER_SLOTS.get(operators.operator(record))
    return record.inputs.get(slots[0]) if slots else None


def chunk_indices(records: Sequence[Record]) -> set[int]:
    names = {record.name for record in records if record.is_module}
    return {int(found[1]) for found in map(_CHUNK.match, names) if found}


def by_chunk(records: Sequence[Record]) -> dict[int, list[Record]]:
    """A call outside every module goes with the chunk before it."""
    chunks, current = defaultdict(list), 0
    parents = {record.key: record.parent for record in records}
    for record in records:
        owner = record.key if record.is_module else parents.get(record.forward_key)
        if found := _CHUNK.match(owner or ""):
            current = int(found[1])
        chunks[current].append(record)
    return chunks


def _weight_print(record: Record) -> Hashable:
    weight = weight_of(record)
    return record.name, weight and fingerprint(weight)


def _results(records: Sequence[Record]) -> Hashable:
    return tuple(
        fingerprint(t) for record in records[:MARKER_RESULTS] for t in record.outputs.values()
    )
