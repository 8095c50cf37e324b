"""The gaps between the tensors of two paired records."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .._readers.records import Record, Tensor
from . import operators
from .alignment import Pair
from .noise import NO_GAP, Gap, gap, gap_of_average, statistics_gap
from .passes import Passes
from .structure import Trace, fingerprint
from .sums import Sums
from .thresholds import BEYOND_CHANCE, PLAINLY_BAD


class Grain(NamedTuple):
    """What two runs' tensors have in common."""

    # They are pooled over micro-batches or ranks.
    pooled: bool = False
    # The target's number of tokens over the golden run's, where the two are padded differently.
    padding: float | None = None
    other_samples: bool = False

    @property
    def is_exact(self) -> bool:
        return not (self.pooled or self.padding)


def grain_of(target: Trace, golden: Trace, pooled_rows: tuple[int, int] | None) -> Grain:
    entries = [Passes(trace).entry for trace in (target, golden)]
    ours, theirs = (entry and entry.outputs.get("output.0") for entry in entries)
    pooled = pooled_rows is not None
    if not (ours and theirs and ours.numel and theirs.numel) or ours.numel == theirs.numel:
        return Grain(pooled)
    rows = pooled_rows or (ours.shape[0], theirs.shape[0])
    has_tokens = entries[0] and (operators.is_lookup(entries[0]) or not Passes(target).takes_data)
    # Megatron puts the sequence first.
    same_samples = rows[0] == rows[1] or (
        not pooled and ours.shape[1:] == theirs.shape[1:] and _is_sequence_first(ours, theirs)
    )
    if has_tokens and same_samples:
        return Grain(pooled, ours.numel / theirs.numel)
    return Grain(pooled, other_samples=pooled)


def _is_sequence_first(*tensors: Tensor) -> bool:
    return all(len(t.shape) == 3 and t.shape[0] > t.shape[1] for t in tensors)


class Levels:
    def __init__(self, target: Trace, pairs: Sequence[Pair], grain: Grain, dtype: str = "") -> None:
        """`dtype` is the one that the runs compute in."""
        self._target, self.grain, self._dtype = target, grain, dtype
        self._sums = Sums(target)
        self.pairs = {pair.ours.key: pair for pair in pairs}

    def is_recomputed(self, record: Record) -> bool:
        earlier = self._target.records[: self._target.position(record)]
        if record.kind != "forward" or all(other.kind == "forward" for other in earlier):
            return False
        return record.key in Passes(self._target).recomputed

    def is_compared(self, record: Record, in_full: bool = True) -> bool:
        """Both runs have values for an output of it; digests say nothing between two devices.

        Of a tensor with other padding, the extremes can still be compared.
        """
        if (pair := self.pairs.get(record.key)) is None:
            return False
        any_size = self.grain.is_exact or (
            not in_full and (self.grain.padding or self.grain.other_samples)
        )
        return any(
            theirs
            and ((ours.max is not None and theirs.max is not None) or (ours.file and theirs.file))
            and (any_size or self._fitted(pair, ours, theirs))
            for slot, ours in pair.ours.outputs.items()
            for theirs in [pair.theirs.outputs.get(slot)]
        )

    def outputs(self, pair: Pair) -> dict[str, tuple[Tensor, Tensor | None]]:
        ours, theirs = self._target.results(pair.ours), pair.theirs.outputs
        if pair.ours.kind == "backward" and _commutes(pair):
            theirs = _best_order(ours, theirs, "output")
        return {slot: (tensor, theirs.get(slot)) for slot, tensor in ours.items()}

    def misnormalised(self, before: Sequence[Pair], factor: float) -> Pair | None:
        """The loss's last division, if its pieces add up to `factor` times the golden run's."""
        divisions = [p for p in before if _is_pooled_loss(p.ours) and not operators.is_loss(p.ours)]
        for pair in divisions[-1:]:
            ours, theirs = (
                sum((t.mean or 0) * t.numel for t in record.outputs.values())
                for record in (pair.ours, pair.theirs)
            )
            if math.isclose(ours, factor * theirs, rel_tol=BEYOND_CHANCE * abs(factor - 1)):
                return pair
        return None

    def unreduced(self, pair: Pair) -> str | None:
        """Of the gradients that clipping reads, one that pooled ranks each have their own of."""
        if not (self.grain.pooled and operators.takes_norm(pair.ours)):
            return None
        inputs = {slot: both for slot, both in self.inputs(pair).items() if both[1]}
        apart = [s for s, (a, b) in inputs.items() if b and b.norm and a.numel > b.numel]
        return apart[0] if 0 < len(apart) < len(inputs) / 2 else None

    def of_outputs(self, pair: Pair) -> Gap:
        ours, theirs = pair.ours.outputs, pair.theirs.outputs
        if (
            len(ours) == 1 == len(theirs)
            and operators.operator(pair.ours) not in operators.PARTLY_MEANINGFUL
            and not operators.is_triton(pair.ours)
        ):
            # Most records: with one output, there is nothing to match up or to rank.
            for slot, tensor in ours.items():
                if slot in theirs:
                    return self._output_gap(pair, tensor, theirs[slot])
        return _worst(self.by_output(pair).values())

    def of_inputs(self, pair: Pair) -> Gap:
        return _worst(self.by_input(pair).values())

    def by_output(self, pair: Pair) -> dict[str, Gap]:
        return {
            slot: self._output_gap(pair, ours, theirs) if theirs else NO_GAP
            for slot, (ours, theirs) in self.outputs(pair).items()
        }

    def by_input(self, pair: Pair) -> dict[str, Gap]:
        return {slot: self._gap(pair, a, b) for slot, (a, b) in self.inputs(pair).items() if b}

    def inputs(self, pair: Pair) -> dict[str, tuple[Tensor, Tensor | None]]:
        """What the call read, by the target's slot, each with the golden run's counterpart."""
        pair = self.pairs.get(self._target.reader(pair.ours).key, pair)
        ours = operators.read_inputs(pair.ours)
        swappable = pair.ours.kind == "forward" and _commutes(pair)
        theirs = _best_order(ours, pair.theirs.inputs, "input") if swappable else pair.theirs.inputs
        return {slot: (tensor, theirs.get(slot)) for slot, tensor in ours.items()}

    def _output_gap(self, pair: Pair, ours: Tensor, theirs: Tensor) -> Gap:
        """The plain gap, corrected for what the operator does to the errors that reach it."""
        record = pair.ours
        if self.grain.pooled and ours.max is not None and _is_pooled_loss(record):
            return _pooled_loss_gap(record, ours, theirs)
        found = self._gap(pair, ours, theirs)
        if not found.level:
            return found
        if _covers_other_nodes(pair):
            return NO_GAP
        op = operators.operator(record)
        if record.kind == "forward" and ours.numel == 1 and operators.is_loss(record):
            terms = min((tensor.numel for tensor in record.inputs.values()), default=1)
            return max(found, gap_of_average(ours, theirs, terms))
        if self._dtype.endswith("float16") and _is_lesser_gradient(record, ours):
            # So few sums can all move one way by chance. A fault would move the others too.
            found = found._replace(bulk=0.0, scale=0.0)
        if record.kind == "backward" and op in operators.REDUCING:
            # It copies a few numbers to many places, so their errors do not average out.
            return found._replace(level=min(found.level, found.relative), bulk=0.0, scale=0.0)
        # Squaring doubles a relative error.
        share = 0.5 if op == "square" else 1.0
        if scale := self._sums.scale(record, op, ours):
            own = max(ours.norm or 0, theirs.norm or 0)
            share *= own / scale if 0 < own < scale else 1.0
        if share == 1:
            return found
        # What is left of terms that cancel may move by any factor.
        return Gap(found.level * share, found.statistic, found.relative, found.bulk * share)

    def _gap(self, pair: Pair, ours: Tensor, theirs: Tensor) -> Gap:
        if fitted := self._fitted(pair, ours, theirs):
            if self._dtype == "float16" and ours.is_float and self._is_gradient(pair.ours):
                # A cast to float32 does not bring back what underflowed on the way.
                ours = ours._replace(dtype="float16")
            return gap(ours, fitted)
        # Fused kernels have extra outputs, and a backward record may cover another autograd node.
        is_like = pair.ours.name == pair.theirs.name and pair.ours.kind != "backward"
        if not (is_like and ours.is_float and self.grain.is_exact):
            return NO_GAP
        return Gap(1.0, "shape", abs(ours.numel - theirs.numel) / max(ours.numel, theirs.numel))

    def _is_gradient(self, record: Record) -> bool:
        return record.kind != "forward" or operators.takes_norm(record)

    def _fitted(self, pair: Pair, ours: Tensor, theirs: Tensor) -> Tensor | None:
        """The golden run's tensor at the target's size. The gradient of padding is zero."""
        ratio = self.grain.padding
        if ratio and not ours.requires_grad and self._target.phase(pair.ours) == "forward":
            # Such as the experts' counts of tokens, which include the padding.
            return None
        if ours.shape == theirs.shape or ours.numel == theirs.numel:
            return theirs
        if self.grain.pooled and _is_pooled_loss(pair.ours) and not theirs.shape[1:]:
            return theirs
        if not (ratio and pair.ours.kind == "backward" and theirs.mean is not None):
            return None
        if not math.isclose(ours.numel, theirs.numel * ratio):
            return None
        return theirs._replace(shape=ours.shape, mean=theirs.mean / ratio)


def _is_lesser_gradient(record: Record, result: Tensor) -> bool:
    """A bias's beside its weight's, or any vector's beside a matrix."""
    if record.kind == "forward" or len(result.shape) != 1:
        return False
    is_bias = "weight" in record.outputs and result == record.outputs.get("bias")
    return is_bias or any(tensor.shape[1:] for tensor in record.outputs.values())


def _covers_other_nodes(pair: Pair) -> bool:
    """A backward record may cover only a view in one run, and the whole call in the other."""
    few, many = sorted(pair[:2], key=lambda record: len(record.outputs))
    if few.kind != "backward" or few.is_module or not 1 == len(few.outputs) < len(many.outputs):
        return False
    return set(map(fingerprint, few.outputs.values())) <= set(map(fingerprint, few.inputs.values()))


def _is_pooled_loss(record: Record) -> bool:
    """Joining leaves no values in the scalars that a division is given."""
    is_blank = operators.operator(record) == "div" and all(
        t.max is None for t in record.inputs.values()
    )
    return operators.is_loss(record) or (is_blank and operators.is_loss_or_its_mean(record))


def _pooled_loss_gap(record: Record, ours: Tensor, theirs: Tensor) -> Gap:
    """The pieces' losses may be summed over some of their micro-batches and ranks, or averaged."""
    terms = min((tensor.numel for tensor in record.inputs.values()), default=1)

    def wholes(tensor: Tensor) -> list[Tensor]:
        counts = (count for count in range(1, tensor.numel + 1) if tensor.numel % count == 0)
        values = ((tensor.mean or tensor.max or 0.0) * count for count in counts)
        return [Tensor(tensor.dtype, (), value, value, value, abs(value)) for value in values]

    if theirs.max is None:
        return NO_GAP
    return min(gap_of_average(a, b, terms) for a in wholes(ours) for b in wholes(theirs))


def _worst(gaps: Iterable[Gap]) -> Gap:
    ranked = sorted(gaps) or [NO_GAP]
    if len(ranked) == 1:
        return ranked[0]
    _, _, _, bulk, scale, swing = map(max, *ranked)
    return ranked[-1]._replace(bulk=bulk, scale=scale, swing=swing)


def _commutes(pair: Pair) -> bool:
    return operators.operator(pair.ours) in operators.COMMUTING


def _best_order(
    ours: Mapping[str, Tensor], theirs: Mapping[str, Tensor], kind: str
) -> Mapping[str, Tensor]:
    """`a * b` in one run may be `b * a` in the other, and its gradients then swap too."""

    def misfit(order: Mapping[str, Tensor]) -> float:
        fits = all(slot in order and order[slot].numel == t.numel for slot, t in ours.items())
        if not fits:
            return math.inf
        return max((statistics_gap(t, order[slot]).level for slot, t in ours.items()), default=0.0)

    first, second = f"{kind}.0", f"{kind}.1"
    swapped = {new: theirs[old] for old, new in ((first, second), (second, first)) if old in theirs}
    return swapped if PLAINLY_BAD * misfit(swapped) < misfit(theirs) else theirs
