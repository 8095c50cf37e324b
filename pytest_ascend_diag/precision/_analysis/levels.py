"""The gaps between the tensors of two paired records."""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Iterable, Mapping, Sequence

from .._readers.records import Record, Tensor
from . import operators
from .alignment import Pair
from .noise import NO_GAP, Gap, gap, gap_of_average, statistics_gap
from .structure import Trace


class Levels:
    def __init__(self, target: Trace, pairs: Sequence[Pair]) -> None:
        self._target = target
        self.pairs = {pair.ours.key: pair for pair in pairs}

    def of_outputs(self, pair: Pair) -> Gap:
        ours, theirs = pair.ours.outputs, pair.theirs.outputs
        if (
            len(ours) == 1 == len(theirs)
            and operators.operator(pair.ours) not in operators.PARTLY_MEANINGFUL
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
            for slot, (ours, theirs) in outputs(pair).items()
        }

    def by_input(self, pair: Pair) -> dict[str, Gap]:
        return {slot: _gap(pair, a, b) for slot, (a, b) in self.inputs(pair).items() if b}

    def inputs(self, pair: Pair) -> dict[str, tuple[Tensor, Tensor | None]]:
        """What the call read, by the target's slot, each with the golden run's counterpart."""
        pair = self.pairs.get(self._target.reader(pair.ours).key, pair)
        ours = operators.read_inputs(pair.ours)
        swappable = pair.ours.kind == "forward" and _commutes(pair)
        theirs = _best_order(ours, pair.theirs.inputs, "input") if swappable else pair.theirs.inputs
        return {slot: (tensor, theirs.get(slot)) for slot, tensor in ours.items()}

    def _output_gap(self, pair: Pair, ours: Tensor, theirs: Tensor) -> Gap:
        """The plain gap, corrected for what the operator does to the errors that reach it."""
        found, record = _gap(pair, ours, theirs), pair.ours
        if not found.level:
            return found
        op = operators.operator(record)
        if record.kind == "forward" and ours.numel == 1 and operators.is_loss(record):
            terms = min((tensor.numel for tensor in record.inputs.values()), default=1)
            return max(found, gap_of_average(ours, theirs, terms))
        if record.kind == "backward" and op in operators.REDUCING:
            # It copies a few numbers to many places, so their errors do not average out.
            return found._replace(level=min(found.level, found.relative), bulk=0.0)
        share = 0.5 if op == "square" else 1.0
        if scale := self._scale(record, op, ours):
            own = max(ours.norm or 0, theirs.norm or 0)
            share *= own / scale if 0 < own < scale else 1.0
        if share == 1:
            return found
        return Gap(found.level * share, found.statistic, found.relative, found.bulk * share)

    def _scale(self, record: Record, op: str, result: Tensor) -> float:
        """A sum keeps its terms' error however small it turns out, so they set its scale."""
        if record.kind != "forward":
            # The gradient of a bias, or of anything else that was broadcast.
            broadcast = len(result.shape) < 2 or 1 in result.shape
            if not broadcast or self._keeps_its_shape(record, result):
                return 0.0
        elif self._target.phase(record) == "backward":
            return self._typical_gradient if len(result.shape) < 2 else 0.0
        elif op != "mean" and op not in operators.SUMMING:
            return 0.0
        terms = [t for t in self._target.inputs(record).values() if 0 < (t.norm or 0) < math.inf]
        largest = max((t.norm or 0.0 for t in terms), default=0.0)
        size = max((t.numel for t in terms), default=1)
        if record.kind != "forward":
            return largest if result.numel < size / 2 else 0.0
        return largest * result.numel / size if op == "mean" else largest

    def _keeps_its_shape(self, record: Record, result: Tensor) -> bool:
        given = record.inputs.get("input.0") if len(record.inputs) == 1 else None
        return record.kind == "backward" and given is not None and given.shape == result.shape

    @functools.cached_property
    def _typical_gradient(self) -> float:
        records = (record for record in self._target.dump._sample if record.kind == "backward")
        norms = [t.norm for r in records for t in r.inputs.values() if t.norm and t.norm < math.inf]
        return statistics.median(norms) if norms else 0.0


def outputs(pair: Pair) -> dict[str, tuple[Tensor, Tensor | None]]:
    ours = operators.results(pair.ours)
    swappable = pair.ours.kind == "backward" and _commutes(pair)
    theirs = _best_order(ours, pair.theirs.outputs, "output") if swappable else pair.theirs.outputs
    return {slot: (tensor, theirs.get(slot)) for slot, tensor in ours.items()}


def is_comparable(pair: Pair) -> bool:
    """Both runs recorded values for an output; digests say nothing between two devices."""
    return any(
        theirs
        and ((ours.max is not None and theirs.max is not None) or (ours.file and theirs.file))
        for slot, ours in pair.ours.outputs.items()
        for theirs in [pair.theirs.outputs.get(slot)]
    )


def _worst(gaps: Iterable[Gap]) -> Gap:
    ranked = sorted(gaps) or [NO_GAP]
    if len(ranked) == 1:
        return ranked[0]
    return ranked[-1]._replace(bulk=max(found.bulk for found in ranked))


def _gap(pair: Pair, ours: Tensor, theirs: Tensor) -> Gap:
    if ours.shape == theirs.shape or ours.numel == theirs.numel:
        return gap(ours, theirs)
    # Fused kernels have extra outputs, and a backward record may cover another autograd node.
    if pair.ours.name != pair.theirs.name or pair.ours.kind == "backward" or not ours.is_float:
        return NO_GAP
    return Gap(1.0, "shape", abs(ours.numel - theirs.numel) / max(ours.numel, theirs.numel))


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
    return swapped if misfit(swapped) < misfit(theirs) / 10 else theirs
