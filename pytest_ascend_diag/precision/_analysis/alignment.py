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
import typing
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from .._readers.records import MODULES, Record, Tensor
from .._settings import Mapping
from . import operators
from .noise import statistics_gap
from .passes import Passes, weight_of
from .pooling import blank, pooled
from .structure import Trace, fingerprint
from .thresholds import ACTIVATION_SHARE, INPUTS_BESIDE_A_WEIGHT, SAME_INPUTS

# These bound the search: how far apart in its module a call and its counterpart may stand, and
# how many calls between two anchors are lined up by their order.
_FURTHEST_APART = 150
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


def align(target: Trace, golden: Trace, mapping: Mapping, floor: float = 0.0) -> list[Pair]:
    """In the target's order. Inputs that differ by less than `floor` are the same tensors."""
    if mapping == Mapping() and _same_calls(target.records, golden.records):
        known = target.dump.by_key
        sure = [
            r.is_module or r.kind != "backward" or r.forward_key in known for r in target.records
        ]
        return list(map(Pair._make, zip(target.records, golden.records, sure, strict=True)))
    ours, theirs = _Index(target, mapping), _Index(golden, Mapping())
    pairs: dict[str, Pair] = {}
    for our_calls, their_calls, firm in _forward_calls(ours, theirs, max(floor, SAME_INPUTS)):
        pairs[our_calls[0].key] = Pair(_as_one(our_calls), _as_one(their_calls), firm)
        back, other = ours.backward_of(our_calls), theirs.backward_of(their_calls)
        if back and other:
            pairs[back[0].key] = Pair(_as_one(back), _as_one(other), firm)
    for name, record in ours.loose.items():
        if name in theirs.loose:
            pairs[record.key] = Pair(record, theirs.loose[name], record.is_module)
    for again, first in ours.recomputed.items():
        if first in pairs and pairs[first].ours is target.dump.by_key[first]:
            pairs[again] = pairs[first]._replace(ours=target.dump.by_key[again])
    _unfold_norms(pairs)
    return [pairs[record.key] for record in target.records if record.key in pairs]


def align_pieces(first: Trace, other: Trace) -> Iterator[tuple[Record, Record]]:
    """Two micro-batches or ranks of one run, which make nearly the same calls on other data."""
    ours, theirs = ([r for r in t.records if r.kind != "parameters_grad"] for t in (first, other))
    signs = [
        [(r.name, r.kind, trace.module(r)) for r in records]
        for trace, records in ((first, ours), (other, theirs))
    ]
    if all(a == b for a, b in zip(*signs, strict=False)):
        yield from zip(ours, theirs, strict=False)
        return
    for a, b, size in difflib.SequenceMatcher(
        None, signs[0], signs[1], False
    ).get_matching_blocks():
        yield from zip(ours[a : a + size], theirs[b : b + size], strict=True)


def _forward_calls(
    ours: _Index, theirs: _Index, closeness: float
) -> Iterator[tuple[list[Record], list[Record], bool]]:
    """Lists of calls that compute the same, and whether that is firm."""
    scopes = [(ours.scopes[None], theirs.scopes[None])]
    for name, calls in ours.modules.items():
        others = theirs.modules.get(name, [])
        if len(calls) != len(others) and others and _size(calls) == _size(others):
            # A loop over experts against one grouped call.
            yield calls, others, True
            yield from _repeated(ours.inside(calls), theirs.inside(others), ours, theirs)
            continue
        for call, other in zip(calls, others, strict=False):
            yield [call], [other], True
            scopes.append((ours.scopes[call.key], theirs.scopes[other.key]))
        if len(calls) > len(others) == 1:
            # Each stage of a pipeline has its own part of a module that spans them.
            scopes[-1] = [r for inner in ours.inside(calls) for r in inner], scopes[-1][1]
    for calls, others in scopes:
        for pair in _Matcher(calls, ours, others, theirs, closeness).pairs():
            yield [pair.ours], [pair.theirs], pair.firm


def _repeated(
    ours: list[list[Record]], theirs: list[list[Record]], our_index: _Index, their_index: _Index
) -> Iterator[tuple[list[Record], list[Record], bool]]:
    sequences = {tuple(map(our_index.operator, calls)) for calls in ours}
    if len(sequences | {tuple(map(their_index.operator, calls)) for calls in theirs}) == 1:
        for index in range(len(ours[0])):
            yield [calls[index] for calls in ours], [calls[index] for calls in theirs], True


def _size(calls: Sequence[Record]) -> int:
    return sum(t.numel for call in calls for t in itertools.islice(call.outputs.values(), 1))


def _as_one(calls: Sequence[Record]) -> Record:
    return pooled(calls) if calls[1:] else calls[0]


def _is_identity(record: Record) -> bool:
    return record.is_module and record.name.endswith((".Identity", ".IdentityOp"))


def _unfold_norms(pairs: dict[str, Pair]) -> None:
    """Where one run folds a norm into the next linear, it has no normalised tensor to compare.

    Nor has it the gradient of that tensor.
    """
    folded = [p for p in pairs.values() if _is_identity(p.ours) != _is_identity(p.theirs)]
    normalised = {
        (_is_identity(pair.ours), fingerprint(tensor))
        for pair in folded
        if pair.ours.kind == "forward"
        for tensor in (pair.theirs if _is_identity(pair.ours) else pair.ours).outputs.values()
    }
    takers = {
        key
        for key, pair in pairs.items()
        if normalised and pair.ours.is_module and pair.ours.kind == "forward"
        for side, record in ((False, pair.ours), (True, pair.theirs))
        if any((side, fingerprint(tensor)) in normalised for tensor in record.inputs.values())
    }
    norms = {pair.ours.forward_key for pair in folded}
    for key, pair in pairs.items():
        if (call := pair.ours.forward_key) in norms or call in takers:
            before = (call in norms) != (pair.ours.kind == "forward")
            pairs[key] = pair._replace(theirs=_blanked(pair.theirs, inputs=before))


def _blanked(record: Record, inputs: bool) -> Record:
    def blanks(tensors: typing.Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {s: t if s.startswith("parameters.") else blank(t) for s, t in tensors.items()}

    given = blanks(record.inputs) if inputs else record.inputs
    made = record.outputs if inputs else blanks(record.outputs)
    return Record(record.key, given, made, record.scalars, record.parent)


def _same_calls(ours: Sequence[Record], theirs: Sequence[Record]) -> bool:
    both = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(
        a.key == b.key and a.parent == b.parent for a, b in both
    )


class _Index:
    """One run's calls, by names that both runs share."""

    def __init__(self, trace: Trace, mapping: Mapping) -> None:
        self._apis = {name: operators.canonical(to) for name, to in mapping.apis.items()}
        self._renames = sorted(mapping.modules.items(), key=lambda item: -len(item[0]))
        # Given a list of one model, msprobe puts its index before every module's name.
        heads = {name.split(".")[1] for name in trace.names if name.startswith(MODULES)}
        self._one_chunk = len(heads) == 1
        passes, known = Passes(trace), trace.dump.by_key
        self.recomputed, self.tokens = passes.recomputed, passes.tokens or 1
        self._trace, self.starts = trace, passes.starts
        # Forward calls: of modules, by path and micro-batch; of APIs, by their module's key.
        self.modules: dict[Hashable, list[Record]] = defaultdict(list)
        self.scopes: dict[str | None, list[Record]] = defaultdict(list)
        self._backward: dict[str, Record] = {}
        # Gradients that have no forward call to follow.
        self.loose: dict[Hashable, Record] = {}
        gradients: dict[str, Iterator[int]] = defaultdict(itertools.count)
        for record in trace.records:
            if record.kind == "parameters_grad":
                # Its counter means something else in each msprobe release.
                path = self._path(record)
                self.loose[path, record.kind, next(gradients[path])] = record
            elif record.kind == "backward" and record.forward_key in known:
                self._backward[self.recomputed.get(record.forward_key, record.forward_key)] = record
            elif record.kind == "backward":
                name = self._path(record) if record.is_module else record.name
                self.loose[name, record.kind, record.call] = record
            elif record.key in self.recomputed:
                continue
            elif record.is_module:
                self.modules[self._path(record), self.batch(record)].append(record)
            else:
                inside = Record(record.parent or "")
                is_inside = inside.is_module and inside.kind == "forward" and inside.key in known
                self.scopes[inside.key if is_inside else None].append(record)
        for calls in self.modules.values():
            # A stage keeps a placeholder for what another stage computes.
            calls[:] = [call for call in calls if not _is_identity(call)] or calls

    def batch(self, record: Record) -> int:
        return bisect.bisect(self.starts, self._trace.position(record))

    def backward_of(self, calls: Sequence[Record]) -> list[Record]:
        found = [self._backward[call.key] for call in calls if call.key in self._backward]
        return found if len(found) == len(calls) else []

    def inside(self, modules: Sequence[Record]) -> list[list[Record]]:
        return [self.scopes[module.key] for module in modules]

    def operator(self, record: Record) -> str:
        return self._apis.get(record.name) or operators.operator(record)

    def signature(self, record: Record) -> Hashable:
        """Sizes, not shapes: fused kernels often want another layout."""
        # The weight's size if there is one, since an expert's number of tokens may differ.
        if weight := weight_of(record):
            return self.operator(record), weight.numel
        size = next((tensor.numel for tensor in operators.results(record).values()), 0)
        # Activations grow with the padding.
        is_activation = size >= ACTIVATION_SHARE * self.tokens
        return self.operator(record), size / self.tokens if is_activation else size

    def _path(self, record: Record) -> str:
        path = f".{record.path}."
        path = re.sub(r"^\.\d+(?=\.)", "", path) if self._one_chunk else path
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
        losses = [
            [place for place, call in enumerate(calls) if operators.is_loss(call)]
            for calls in (self.ours, self.theirs)
        ]
        if len(losses[0]) == len(losses[1]):
            # A pooled loss has one number for each piece, so its size says nothing.
            for ours, theirs in zip(*losses, strict=True):
                our_signs[ours] = their_signs[theirs] = "loss"
        if len(self.our_index.starts) == len(self.their_index.starts):
            # A norm's results look alike in every micro-batch, and the weights are the same.
            our_signs = list(zip(our_signs, map(self.our_index.batch, self.ours), strict=True))
            their_signs = list(
                zip(their_signs, map(self.their_index.batch, self.theirs), strict=True)
            )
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
            first, last = (bisect.bisect(places, cursor + n * _FURTHEST_APART) for n in (-1, 1))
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


def _nearer_extreme(ours: Tensor, theirs: Tensor) -> float:
    """Of tensors that may be padded differently."""
    if ours.shape[-1:] != theirs.shape[-1:] and len(ours.shape) != len(theirs.shape):
        return math.inf
    both = zip(ours[2:4], theirs[2:4], strict=True)
    return min((abs(a / b - 1) for a, b in both if a and b), default=math.inf)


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
    orders = [second, second[::-1]] if commutes else [second]
    # One extreme can agree by chance, so it decides only where no order of the sizes fits.
    fitting = [o for o in orders if [t.numel for t in o] == [t.numel for t in first]]
    levels = [
        [
            statistics_gap(a, b).level if a.numel == b.numel else _nearer_extreme(a, b)
            for a, b in zip(first, order, strict=False)
        ]
        for order in fitting or orders
    ]
    distance = min(max(order, default=0.0) for order in levels)
    # The same weight identifies a call, whatever it is applied to.
    weight, other = weight_of(ours), weight_of(theirs)
    if weight and other and len(weight.shape) > 1:
        return statistics_gap(weight, other).level + INPUTS_BESIDE_A_WEIGHT * min(distance, 1.0)
    return distance
