"""Which of the calls that have no counterpart made a tensor go wrong."""

from __future__ import annotations

import math
from collections.abc import Iterator

from .._readers.records import Record, Tensor
from . import operators
from .levels import Levels
from .noise import rounding_slack
from .padding import growth, is_unnormalised
from .passes import weight_of
from .structure import Trace


class Unpaired:
    def __init__(self, target: Trace, levels: Levels) -> None:
        self._target, self._levels = target, levels

    def behind(self, tensor: Tensor, consumer: Record) -> list[Record]:
        """The calls that compute something between the last sound tensors and this one."""
        chain = self._chain(tensor, consumer)
        if chain is None or (consumer.kind != "forward" and chain):
            # The step from one record to the next was not recorded, so only their order tells.
            chain = [*(chain or ()), *self._just_before(consumer)]
        computing = [r for r in dict.fromkeys(chain) if not operators.only_moves_data(r)]
        # Tables such as a rotation's sines are no step of the way.
        on_the_way = [r for r in computing if any(t.requires_grad for t in r.outputs.values())]
        return on_the_way if on_the_way and consumer.kind == "forward" else computing

    def first_moved(self, calls: list[Record], noise: float) -> Record | None:
        """Of gradients with other padding, such as the scores', the extremes still compare."""
        for call in sorted(calls, key=self._target.position):
            pair = self._levels.pairs.get(call.key)
            if pair and pair.firm and call.kind == "backward":
                moves = (growth(*both) for both in self._levels.outputs(pair).values())
                if any(moved and min(map(abs, moved)) > noise for moved in moves):
                    return call
        return None

    def most_likely(
        self, calls: list[Record], tensor: Tensor, other: Tensor | None
    ) -> Record | None:
        calls = [call for call in calls if _stretches(call)] or calls
        if len(calls) == 1:
            return calls[0]
        if broken := [call for call in calls if is_unnormalised(call)]:
            return broken[0]
        fused = [call for call in calls if operators.is_fused(call)]
        wrong = {tensor.max, tensor.min} - ({other.max, other.min} if other else set())
        sharing = [
            call
            for call in fused
            if any(wrong & {t.max, t.min} for t in self._target.results(call).values())
        ]
        return next(iter(sharing or fused), None)

    def _chain(self, tensor: Tensor, consumer: Record) -> list[Record] | None:
        if (producer := self._target.producer(tensor, consumer)) is None:
            return None
        chain: list[Record] = []
        waiting = [producer]
        while waiting:
            call = waiting.pop()
            if call not in chain and not self._levels.is_compared(call):
                chain.append(call)
                feeders = (self._target.producer(t, call) for t in self._fed_to(call))
                waiting += filter(None, feeders)
        return chain

    def _fed_to(self, call: Record) -> list[Tensor]:
        return [t for t in operators.read_inputs(call).values() if t.is_float and t.max is not None]

    def _just_before(self, consumer: Record) -> Iterator[Record]:
        phase = self._target.phase(consumer)
        for position in range(self._target.position(consumer) - 1, -1, -1):
            record = self._target.records[position]
            if self._target.reader(record) is consumer or self._are_siblings(record, consumer):
                continue
            if self._levels.is_compared(record) or self._target.phase(record) != phase:
                return
            made = self._target.results(record).values()
            if not record.is_module and any(t.is_float and t.numel > 1 for t in made):
                yield record

    def _are_siblings(self, *records: Record) -> bool:
        """Gradients of two calls with a weight on one tensor, as attention's projections are."""
        first, second = (self._target.twin(self._target.reader(record)) for record in records)
        given = first.inputs.get("input.0")
        is_gradient = all(record.kind != "forward" for record in records)
        weights = weight_of(first), weight_of(second)
        apart = all(weights) and weights[0] != weights[1]
        return is_gradient and apart and given is not None and given == second.inputs.get("input.0")


def _stretches(call: Record) -> bool:
    """A rotation keeps the Norm of a tensor, and of its gradient."""
    given, made = call.inputs.get("input.0"), call.outputs.get("output.0")
    if "rotary" not in operators.operator(call) or not (given and made):
        return False
    return not math.isclose(given.norm or 0, made.norm or 0, rel_tol=rounding_slack(made))
