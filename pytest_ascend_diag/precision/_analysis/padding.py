"""Finds a forward fault in tensors that also hold rows of padding.

Those rows may differ freely between two sound runs. They spoil Mean and Norm, but a Max or a Min
that lies in a real row is still the same in both.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._readers.records import Record, Tensor
from . import operators
from .alignment import Pair
from .levels import Levels
from .noise import are_alike, is_masked, rounding_slack
from .thresholds import BEYOND_CHANCE


def growth(ours: Tensor, theirs: Tensor | None) -> tuple[float, float] | None:
    """How much larger the Max and the Min are, as shares."""
    if not (theirs and ours.is_float and ours.max and ours.min and theirs.max and theirs.min):
        return None
    if is_masked(ours) or is_masked(theirs) or ours.numel == 1:
        return None
    return ours.max / theirs.max - 1, ours.min / theirs.min - 1


def is_rescaled(ours: Tensor, theirs: Tensor | None, noise: float) -> bool:
    """Both extremes moved by one factor, which neither padding nor rounding does."""
    high, low = growth(ours, theirs) or (0.0, 0.0)
    # Rounding may move each of the two, in opposite directions.
    alike = are_alike(high, low) and abs(high - low) <= 2 * noise
    return alike and min(abs(high), abs(low)) > noise and ours.max != -(ours.min or 0)


def is_unnormalised(call: Record) -> bool:
    """The rows of a softmax sum to 1, which needs no other run to check."""
    made = call.outputs.get("output.0")
    if operators.operator(call) != "softmax" or call.kind != "forward" or not (made and made.mean):
        return False
    return not any(
        math.isclose(made.mean * size, 1, rel_tol=rounding_slack(made)) for size in made.shape
    )


class PaddedForward:
    """`noise` is how far rounding moves an extreme."""

    def __init__(self, pairs: Sequence[Pair], levels: Levels, noise: float) -> None:
        # The extremes of a pooled loss are only those of its pieces.
        forward = (pair for pair in pairs if pair.firm and pair.ours.kind == "forward")
        self._pairs = [pair for pair in forward if not operators.is_loss_or_its_mean(pair.ours)]
        self._levels, self._noise = levels, noise

    def first_rescaled(self) -> tuple[Pair, str] | None:
        doubted = False
        for pair in self._pairs:
            for slot, (ours, theirs) in self._levels.outputs(pair).items():
                if self._breaks_softmax(pair, ours, theirs):
                    return pair, slot
                if not is_rescaled(ours, theirs, self._noise) or self._is_inner(pair):
                    continue
                if self._may_be_chance(pair, growth(ours, theirs) or (0.0, 0.0)):
                    doubted = True
                elif not (doubted and self.rescaled_inputs(pair)):
                    return pair, slot
        return None

    def first_after_agreement(self) -> tuple[Pair, str] | None:
        """The first result that differs once no new extreme agrees any more."""
        seen: set[float | None] = set()
        first = None
        for pair in self._pairs:
            for slot, (ours, theirs) in self._levels.outputs(pair).items():
                if (moved := growth(ours, theirs)) is None or not ours.requires_grad:
                    continue
                extremes = zip((ours.max, ours.min), moved, strict=True)
                agreeing = {value for value, share in extremes if abs(share) <= self._noise}
                if agreeing - seen and not self._is_inner(pair):
                    first = None
                elif not agreeing:
                    first = first or (pair, slot)
                seen |= agreeing
        return first

    def rescaled_inputs(self, pair: Pair) -> list[str]:
        inputs = self._levels.inputs(pair).items()
        return [slot for slot, both in inputs if is_rescaled(*both, self._noise)]

    def _breaks_softmax(self, pair: Pair, ours: Tensor, theirs: Tensor | None) -> bool:
        """Its Min is zero, so the sum of its rows is the second witness."""
        if not (is_unnormalised(pair.ours) and ours.max and theirs and theirs.max):
            return False
        return abs(ours.max / theirs.max - 1) > self._noise and not is_unnormalised(pair.theirs)

    def _may_be_chance(self, pair: Pair, moved: tuple[float, float]) -> bool:
        """Where an input's extremes had moved already, those of the result often go one way."""
        uneven = (b for b in self._levels.inputs(pair).values() if not is_rescaled(*b, self._noise))
        disturbed = any(abs(share) > self._noise for b in uneven for share in growth(*b) or ())
        return disturbed and not math.isclose(*moved, rel_tol=BEYOND_CHANCE)

    def _is_inner(self, pair: Pair) -> bool:
        """Saturating results, and one number for each row, have their extremes in the padding.

        So may the products with a rotation's tables, which depend on the positions.
        """
        op, made = operators.operator(pair.ours), next(iter(pair.ours.outputs.values()))
        if op == "mul" and any(map(_is_table_for_all_heads, pair.ours.inputs.values())):
            return True
        return op in operators.SATURATING or (made.shape[-1:] == (1,) and op != "rsqrt")


def _is_table_for_all_heads(tensor: Tensor) -> bool:
    return len(tensor.shape) == 4 and 1 in tensor.shape[1:3] and not tensor.requires_grad
