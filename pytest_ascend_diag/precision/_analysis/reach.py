"""Whether a difference reaches the loss or a gradient, and so matters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from . import operators, thresholds
from .alignment import Pair
from .floor import Floor
from .levels import Levels
from .structure import Trace


class Reach:
    def __init__(self, target: Trace, pairs: Sequence[Pair], levels: Levels, floor: Floor) -> None:
        self._target, self._pairs, self._levels, self._floor = target, pairs, levels, floor

    def fades(self, index: int, expected: bool) -> bool:
        """The dump shows the gradients that follow, and they agree.

        A difference that is not `expected` must be far larger than any in them, or it could be a
        small fault that their noise hides.
        """
        pair, floor = self._pairs[index], self._floor
        own = self._levels.of_outputs(pair).level
        # In half precision that leaves only what is as wrong as stale memory is.
        too_small = floor.coarse and own < thresholds.AFTER_A_FLIP[0]
        if not expected and (too_small or self._is_result(pair)):
            return False
        shown, probe = False, floor.copy()
        for later in self._witnesses(index):
            probe.approach(later)
            found = self._levels.of_outputs(later)
            shows = (
                found.bulk > floor.base if floor.coarse else found.level > own / thresholds.FADED
            )
            if probe.excess(later, found) > 1 or (shows and not expected):
                return False
            is_gradient = later.ours.kind != "forward"
            shown |= is_gradient if pair.ours.kind == "forward" else self._is_result(later)
        # Once tokens have gone to other experts, the floor is too high to clear anything.
        return shown and (expected or not probe.rerouted)

    def gradient_noise(self, index: int) -> float:
        """In the gradients after a difference that fades, which the walk does not go through."""
        gradients = (pair for pair in self._witnesses(index) if pair.ours.kind != "forward")
        return max((self._levels.of_outputs(pair).level for pair in gradients), default=0.0)

    def _witnesses(self, index: int) -> Iterator[Pair]:
        """Not the scalars between the loss and the first gradient: each run has its own."""
        for position in range(index + 1, len(self._pairs)):
            pair = self._pairs[position]
            record = pair.ours
            if record.kind != "forward":
                counts = any(tensor.numel > 1 for tensor in record.outputs.values())
            else:
                counts = self._is_result(pair) and record.name != self._pairs[index].ours.name
            if counts and pair.firm and self._levels.is_compared(record):
                yield pair

    def _is_result(self, pair: Pair) -> bool:
        """The loss, or a gradient as the optimizer gets it."""
        record = pair.ours
        if record.kind == "parameters_grad" or operators.is_loss(record):
            return True
        reduces = operators.takes_norm(record) or operators.communicates(record)
        return reduces and self._target.phase(record) == "backward"
