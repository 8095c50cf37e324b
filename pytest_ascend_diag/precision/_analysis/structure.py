"""What a dump does not state but implies: phases, modules, parameters and data flow."""

from __future__ import annotations

import bisect
import functools
import math
from collections import defaultdict
from typing import Any

from .._readers.records import MODULES, Dump, Record, Tensor
from . import operators
from .operators import operator
from .thresholds import FINGERPRINT_DIGITS

Fingerprint = tuple[Any, ...]
# In a dump of more records than this, a tensor's producer is sought only so far back.
_MANY, _LOOKED_BACK, _SPARE = 10_000, 2000, 1000
_PHASE_OF_PSEUDO_PARENT = {"optimizer": "update", "clip_grad": "backward"}


def fingerprint(tensor: Tensor) -> Fingerprint:
    """Equal for one tensor seen twice in a run, also through a view or a transpose."""
    if tensor.max is None:
        return (tensor.numel, tensor.digest)
    # NaN must equal NaN.
    high, low = (None if math.isnan(value) else value for value in (tensor.max, tensor.min or 0.0))
    return (tensor.numel, high, low, f"{tensor.norm or 0:.{FINGERPRINT_DIGITS}g}")


def _quick_key(tensor: Tensor) -> object:
    """Equal wherever the fingerprint is."""
    return tensor.digest if tensor.max is None else tensor.max if tensor.max == tensor.max else None


class Trace:
    """A dump with its implied structure, each part worked out when first needed."""

    def __init__(self, dump: Dump) -> None:
        self.dump, self.records = dump, dump.records
        self._producers: dict[Fingerprint, list[int]] = defaultdict(list)
        self._indexed = range(0)

    def position(self, record: Record) -> int:
        return self.dump.positions[record.key]

    def twin(self, record: Record) -> Record:
        """The forward record of the same call, or the record itself."""
        return self.dump.by_key.get(record.forward_key, record)

    def module(self, record: Record) -> str | None:
        if record.is_module:
            return record.path
        # A backward record's own parent is unreliable.
        parent = Record(self.twin(record).parent or "")
        return parent.path if parent.is_module else None

    def phase(self, record: Record) -> str:
        """forward, backward (gradient reduction and clipping included) or update."""
        return self._phases[self.dump.positions[record.key]]

    def producer(self, tensor: Tensor, consumer: Record) -> Record | None:
        """The innermost record that last made `tensor` before `consumer` took it."""
        made = self._producers_near(self.position(consumer)).get(fingerprint(tensor), [])
        earlier = [
            self.records[i] for i in made[: bisect.bisect_left(made, self.position(consumer))]
        ]
        while len(earlier) > 1 and _hands_on(earlier[-1], tensor):
            earlier.pop()
        return earlier[-1] if earlier else None

    def is_parameter(self, record: Record, slot: str) -> bool:
        if slot.startswith("parameters."):
            return True
        tensor = record.inputs.get(slot)
        if record.kind != "forward" or tensor is None or not tensor.is_float:
            return False
        owner = record if record.is_module else self.dump.by_key.get(record.parent or "")
        if len(self.records) > _MANY and owner:
            # Asking all modules would decode them all.
            own = (t for name, t in owner.inputs.items() if name.startswith("parameters."))
            return fingerprint(tensor) in map(fingerprint, own)
        if self._parameters:
            # Most tensors are told apart by their Max, without the cost of a fingerprint.
            alike = self._parameters.get(_quick_key(tensor), ())
            return bool(alike) and fingerprint(tensor) in map(fingerprint, alike)
        op = operator(record)
        if slot in (*operators.PARAMETER_SLOTS.get(op, ()), "kwargs.weight", "kwargs.bias"):
            return True
        is_scale = op in ("mul", "add") and len(tensor.shape) == 1
        is_matrix = op == "matmul" and len(tensor.shape) == 2 and slot == "input.1"
        if not (tensor.requires_grad and (is_scale or is_matrix)):
            return False
        return self.producer(tensor, record) is None

    def is_buffer(self, record: Record, slot: str) -> bool:
        """A vector such as `inv_freq`, which takes no gradient and which no call has made."""
        tensor = record.inputs.get(slot)
        if record.kind != "forward" or tensor is None or tensor.requires_grad:
            return False
        is_vector = tensor.is_float and sum(size > 1 for size in tensor.shape) == 1
        return (
            is_vector and not self.is_parameter(record, slot) and not self.producer(tensor, record)
        )

    def results(self, record: Record) -> dict[str, Tensor]:
        """The outputs that mean something.

        With `gemm_fusion`, MindSpeed adds a weight's gradient to `main_grad` and returns a dummy.
        """
        results = operators.results(record)
        twin = self.twin(record) if record.kind == "backward" and "gmm" in record.name else record
        if twin is record or twin.scalars.get("kwargs.gemm_fusion") is not True:
            return results
        weight = twin.inputs.get("input.1")
        dummies = [slot for slot, t in results.items() if weight and t.shape == weight.shape]
        return {slot: tensor for slot, tensor in results.items() if slot not in dummies[-1:]}

    def reader(self, record: Record) -> Record:
        """A parameter's gradient lists no inputs; it comes from its module's backward call."""
        calls = (
            self._module_backwards.get(record.name) if record.kind == "parameters_grad" else None
        )
        here = self.position(record)
        return min(calls or [record], key=lambda call: abs(self.position(call) - here))

    def inputs(self, record: Record) -> dict[str, Tensor]:
        return operators.read_inputs(self.reader(record))

    @functools.cached_property
    def names(self) -> frozenset[str]:
        return frozenset([record.name for record in self.records])

    @functools.cached_property
    def operator_names(self) -> frozenset[str]:
        """A module's is empty."""
        return frozenset(
            "" if n.startswith(MODULES) else operators.canonical(n) for n in self.names
        )

    @functools.cached_property
    def communications(self) -> list[Record]:
        names = set(filter(operators.is_collective, self.names))
        return [r for r in self.records if r.name in names and not r.is_module] if names else []

    @functools.cached_property
    def _module_backwards(self) -> dict[str, list[Record]]:
        calls = defaultdict(list)
        for record in self.records:
            if record.is_module and record.kind == "backward":
                calls[record.name].append(record)
        return calls

    @functools.cached_property
    def _parameters(self) -> dict[object, set[Tensor]]:
        found = defaultdict(set)
        for record in self.records:
            if record.is_module and record.kind == "forward":
                for slot, tensor in record.inputs.items():
                    if slot.startswith("parameters."):
                        found[_quick_key(tensor)].add(tensor)
        return found

    def _producers_near(self, end: int) -> dict[Fingerprint, list[int]]:
        """Of all records before `end`; in a large dump, of enough to span several layers."""
        start = max(end - _LOOKED_BACK, 0) if len(self.records) > _MANY else 0
        if not self._indexed.start <= start <= self._indexed.stop:
            # With room to spare, as an error is followed backwards.
            start = max(start - _SPARE, 0)
            self._producers, self._indexed = defaultdict(list), range(start, start)
        for position in range(self._indexed.stop, end):
            record = self.records[position]
            made = operators.results(record) if operators.is_triton(record) else record.outputs
            for tensor in made.values():
                self._producers[fingerprint(tensor)].append(position)
        self._indexed = range(self._indexed.start, max(self._indexed.stop, end))
        return self._producers

    def _received_gradients(self) -> list[int]:
        if self.operator_names.isdisjoint(operators.RECEIVES):
            return []
        receives = [i for i, r in enumerate(self.records) if operator(r) in operators.RECEIVES]
        backward = (r for r in self.records if r.kind == "backward")
        gradients = {fingerprint(t) for record in backward for t in record.inputs.values()}
        return [
            i
            for i in receives
            if gradients & set(map(fingerprint, self.records[i].outputs.values()))
        ]

    @functools.cached_property
    def _phases(self) -> list[str]:
        """By position: collectives and the optimizer's calls are all named `.forward`."""
        differentiated = {r.forward_key for r in self.records if r.kind == "backward"}
        stated = [_stated_phase(record, differentiated) for record in self.records]
        if any(name.startswith("Triton.") for name in self.names):
            for index, record in enumerate(self.records):
                # A launch for a gradient may name a forward call that is long over as its parent.
                over = self.dump.positions.get(record.parent or "", index) < index
                if over and operators.is_triton(record):
                    stated[index] = "backward"
        for index in self._received_gradients():
            stated[index] = "backward"
        following: list[str | None] = [None] * len(stated)
        for index in range(len(stated) - 2, -1, -1):
            following[index] = stated[index + 1] or following[index + 1]
        phases, previous, opening = [], "forward", True
        for record, phase, after in zip(self.records, stated, following, strict=True):
            opening = opening and phase != "backward"
            if phase is None and opening:
                phase = "forward"
            elif phase is None and after in ("forward", "backward"):
                receives = operator(record) in operators.RECEIVES
                ends_a_pass = operators.communicates(record) and not receives
                phase = previous if ends_a_pass else after
            elif phase is None:
                updates = previous == "backward" and operators.UPDATING.fullmatch(operator(record))
                phase = "update" if updates else previous
            phases.append(previous := phase)
        return phases


def _stated_phase(record: Record, differentiated: set[str]) -> str | None:
    if record.kind != "forward":
        return "backward"
    if record.is_module or record.key in differentiated:
        return "forward"
    if record.parent and ".forward" in record.parent:
        return "forward"
    return _PHASE_OF_PSEUDO_PARENT.get(record.parent or "")


def _hands_on(record: Record, tensor: Tensor) -> bool:
    given = operators.read_inputs(record) if operators.is_triton(record) else record.inputs
    return record.is_module or fingerprint(tensor) in map(fingerprint, given.values())
