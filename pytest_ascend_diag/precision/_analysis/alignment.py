"""Pairs the records of two runs although fused operators shift the counters.

Modules pair by path. APIs pair within their module: in order when both runs make the same
calls, and otherwise by what they were given. Backward records follow their forward twins.
"""

from __future__ import annotations

import bisect
import difflib
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from .._readers.records import Record, Tensor
from .._settings import Mapping
from . import operators
from .noise import statistics_gap
from .structure import Trace

# How far apart in its module a call and its counterpart may stand.
_WINDOW = 150
_LONGEST_STRETCH = 600
# Wrappers such as DDP and FSDP add these to every path below them.
_WRAPPERS = re.compile(
    r"(?<![^.])(module|_orig_mod|_fsdp_wrapped_module|_checkpoint_wrapped_module)\."
)


class Pair(NamedTuple):
    ours: Record
    theirs: Record
    # False when only order and shape suggest the pairing, between two different implementations.
    firm: bool = True


def align(target: Trace, golden: Trace, mapping: Mapping, closeness: float) -> list[Pair]:
    """In the target's order. Inputs count as the same tensors up to the level `closeness`."""
    if mapping == Mapping() and _same_calls(target.records, golden.records):
        known = target.dump.by_key
        both = zip(target.records, golden.records, strict=True)
        return [Pair(a, b, a.is_module or a.forward_key in known) for a, b in both]
    ours, theirs = _Index(target, mapping), _Index(golden, Mapping())
    pairs = {
        r.key: Pair(r, theirs.modules[name])
        for name, r in ours.modules.items()
        if name in theirs.modules
    }
    for scope, calls in ours.scopes.items():
        matcher = _Matcher(calls, ours, theirs.scopes.get(scope, []), theirs, closeness)
        pairs.update((pair.ours.key, pair) for pair in matcher.pairs())
    backward = {
        r.forward_key: r for r in golden.records if r.kind == "backward" and not r.is_module
    }
    for record in target.records:
        if record.kind != "backward" or record.is_module:
            continue
        forward = pairs.get(record.forward_key)
        if forward and forward.theirs.key in backward:
            pairs[record.key] = Pair(record, backward[forward.theirs.key], forward.firm)
        elif record.forward_key not in target.dump.by_key and record.forward_key in backward:
            # A dump of the backward pass alone has no twins to follow.
            pairs[record.key] = Pair(record, backward[record.forward_key], firm=False)
    return [pairs[record.key] for record in target.records if record.key in pairs]


def _same_calls(ours: Sequence[Record], theirs: Sequence[Record]) -> bool:
    both = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(
        a.key == b.key and a.parent == b.parent for a, b in both
    )


class _Index:
    """One run's modules by a name that both runs share, and its forward APIs by module."""

    def __init__(self, trace: Trace, mapping: Mapping) -> None:
        self._apis = {name: operators.canonical(to) for name, to in mapping.apis.items()}
        self._renames = sorted(mapping.modules.items(), key=lambda item: -len(item[0]))
        self.modules: dict[Hashable, Record] = {}
        self.scopes: dict[Hashable, list[Record]] = defaultdict(list)
        gradients: dict[str, Iterator[int]] = defaultdict(itertools.count)
        for record in trace.records:
            if record.kind == "parameters_grad":
                # Its counter means something else in each msprobe release.
                path = self._path(record)
                self.modules[path, record.kind, next(gradients[path])] = record
            elif record.is_module:
                self.modules[self._path(record), record.kind, record.call] = record
            elif record.kind == "forward":
                parent = Record(record.parent or "")
                inside = parent.is_module and parent.kind == "forward"
                self.scopes[(self._path(parent), parent.call) if inside else None].append(record)

    def operator(self, record: Record) -> str:
        return self._apis.get(record.name) or operators.operator(record)

    def signature(self, record: Record) -> Hashable:
        """Sizes, not shapes: fused kernels often want another layout."""
        # The weight's size if there is one, since an expert's number of tokens may differ.
        sized = _weight(record) or next(iter(operators.results(record).values()), None)
        return self.operator(record), sized and sized.numel

    def _path(self, record: Record) -> str:
        path = f".{record.path}."
        for old, new in self._renames:
            path = path.replace(f".{old}.", f".\0{new}\0." if new else ".")
        return _WRAPPERS.sub("", path.replace("\0", "")[1:]).rstrip(".")


class _Matcher:
    """Pairs the calls that two runs make inside one module."""

    def __init__(
        self,
        ours: Sequence[Record],
        our_index: _Index,
        theirs: Sequence[Record],
        their_index: _Index,
        closeness: float,
    ) -> None:
        self.ours, self.theirs, self.closeness = ours, theirs, closeness
        self.our_index, self.their_index = our_index, their_index

    def pairs(self) -> Iterator[Pair]:
        our_calls = list(map(self.our_index.operator, self.ours))
        if our_calls == list(map(self.their_index.operator, self.theirs)):
            yield from map(Pair, self.ours, self.theirs)
            return
        our_signs = list(map(self.our_index.signature, self.ours))
        their_signs = list(map(self.their_index.signature, self.theirs))
        anchors = self._anchors(our_signs, their_signs)
        for i, j in anchors:
            # `q * scale` and `q * sqrt(scale)` may both be steps towards the same result.
            yield Pair(self.ours[i], self.theirs[j], _reals(self.ours[i]) == _reals(self.theirs[j]))
        taken = {j for _, j in anchors}
        bounds = [(-1, -1), *anchors, (len(self.ours), len(self.theirs))]
        for (i, j), (next_i, next_j) in itertools.pairwise(bounds):
            left = range(i + 1, next_i)[:_LONGEST_STRETCH]
            right = [k for k in range(j + 1, next_j)[:_LONGEST_STRETCH] if k not in taken]
            stretches = [our_signs[k] for k in left], [their_signs[k] for k in right]
            for a, b, size in difflib.SequenceMatcher(
                None, *stretches, False
            ).get_matching_blocks():
                for ours, theirs in zip(left[a : a + size], right[b : b + size], strict=True):
                    taken.add(theirs)
                    yield Pair(self.ours[ours], self.theirs[theirs], firm=False)

    def _anchors(
        self, our_signs: list[Hashable], their_signs: list[Hashable]
    ) -> list[tuple[int, int]]:
        """Calls of one operator on the same values. Up to the first fault, that is nearly all."""
        free = defaultdict(list)
        for index, sign in enumerate(their_signs):
            free[sign].append(index)
        anchors, cursor = [], 0
        for index, sign in enumerate(our_signs):
            places = free[sign]
            first, last = (bisect.bisect(places, cursor + reach) for reach in (-_WINDOW, _WINDOW))
            nearest_first = sorted(places[first:last], key=lambda j: (j < cursor, abs(j - cursor)))
            ranked = ((_distance(self.ours[index], self.theirs[j]), j) for j in nearest_first)
            distance, place = min(ranked, key=lambda found: found[0], default=(math.inf, 0))
            if distance <= self.closeness:
                anchors.append((index, place))
                places.remove(place)
                cursor = place + 1
        return anchors


def _reals(record: Record) -> list[object]:
    scales = operators.operator(record) in ("mul", "div")
    return [value for value in record.scalars.values() if scales and type(value) is float]


def _weight(record: Record) -> Tensor | None:
    slots = operators.PARAMETER_SLOTS.get(operators.operator(record))
    return record.inputs.get(slots[0]) if slots else None


def _distance(ours: Record, theirs: Record) -> float:
    """The level at which two calls' inputs differ."""
    first, second = (
        [t for t in operators.read_inputs(record).values() if t.is_float]
        for record in (ours, theirs)
    )
    commutes = operators.operator(ours) in operators.COMMUTING
    # A fused kernel may take extra tensors, but `x * 2` is not `x * y`.
    if len(first) != len(second) and (commutes or not first or not second):
        return math.inf
    levels = [
        [
            statistics_gap(a, b).level if a.numel == b.numel else math.inf
            for a, b in zip(first, order, strict=False)
        ]
        for order in ([second, second[::-1]] if commutes else [second])
    ]
    distance = min(max(order, default=0.0) for order in levels)
    # The same weight identifies a call, whatever it is applied to.
    weight, other = _weight(ours), _weight(theirs)
    if weight and other and len(weight.shape) > 1:
        return 2 * statistics_gap(weight, other).level + min(distance, 1.0) / 100
    return distance
