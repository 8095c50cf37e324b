"""E04: where NaN or Inf first arises, as opposed to masks, stale buffers and its spread."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass

from .._readers.records import Record, Tensor
from . import operators
from .noise import LARGEST, MASK_FILL, is_masked
from .series import Series, around
from .structure import Fingerprint, Trace, fingerprint
from .suspects import Cause, Slot, Suspect, suspect

# Past this many non-finite records, all that is left to learn is whether they last.
_PLENTY = 2000


@dataclass
class Scan:
    """One step of one rank."""

    suspect: Suspect | None = None
    # False when the suspect is a lone -inf that nothing on this rank turned into NaN or +Inf.
    harmful: bool = False
    # It reached a gradient, or was still there when the dump ended.
    lasting: bool = False
    # The step ended finite, and nothing suggests that the value was unintended.
    transient: bool = False
    # The chip flagged the suspect, and nothing shows that its result was affected.
    only_flagged: bool = False
    # Every record with a non-finite result.
    producers: frozenset[str] = frozenset()
    masks: int = 0
    stale_buffers: int = 0
    # The size of the results around the suspect.
    series: Series | None = None


class Scanner:
    """`habitual` names records that are non-finite in healthy steps too."""

    def __init__(
        self, trace: Trace, first_step: bool, saturating: bool, habitual: Collection[str] = ()
    ) -> None:
        self._trace, self._first_step = trace, first_step
        self._saturating, self._habitual = saturating, habitual
        self._masks: set[Fingerprint] = set()
        self._overflow: Record | None = None
        self._scan = Scan()

    def scan(self) -> Scan:
        broken: list[Record] = []
        known = self._trace.dump._nonfinite
        for record in self._trace.records if known is None or self._saturating else known:
            if len(broken) > _PLENTY and not self._habitual and not self._ends_step(record):
                continue
            inputs = operators.read_inputs(record)
            self._scan.stale_buffers += any(
                slot not in inputs and self._is_broken(t) for slot, t in record.inputs.items()
            )
            if any(self._is_bad(record, t) for t in self._trace.results(record).values()):
                broken.append(record)
            elif not broken:
                self._follow_negative_infinity(record)
        self._scan.producers = frozenset(r.key for r in [*broken, *filter(None, [self._overflow])])
        broken = [record for record in broken if record.key not in self._habitual]
        first = self._overflow
        if broken and not (first and self._takes_overflow(broken[0])):
            first = broken[0]
        if first:
            self._scan.suspect = self._describe(first)
            self._scan.harmful = bool(broken)
            self._scan.lasting = any(map(self._ends_step, broken))
            self._scan.series = around(self._trace, self._trace.position(first), self._magnitude)
        return self._scan

    def _magnitude(self, record: Record) -> tuple[float, bool] | None:
        results = [t for t in self._trace.results(record).values() if t.is_float]
        extremes = [v for t in results for v in (t.max, None if is_masked(t) else t.min)]
        sizes = [abs(value) for value in extremes if value is not None and math.isfinite(value)]
        bad = record.key in self._scan.producers
        return (max(sizes, default=0.0), bad) if sizes or bad else None

    def _ends_step(self, record: Record) -> bool:
        """It holds gradients, or is the last."""
        reduces = operators.communicates(record) and self._trace.phase(record) == "backward"
        return reduces or record.kind == "parameters_grad" or record is self._trace.records[-1]

    def _is_broken(self, tensor: Tensor) -> bool:
        """By the extremes: a half-precision Norm overflows while every element is finite."""
        if tensor.max is None or not tensor.is_float:
            return False
        ceiling = LARGEST.get(tensor.dtype, math.inf) if self._saturating else math.inf
        return not tensor.max < ceiling or math.isnan(tensor.min or 0.0)

    def _is_bad(self, record: Record, tensor: Tensor) -> bool:
        # Gradients hold no masks.
        is_gradient = tensor.min == -math.inf and self._trace.phase(record) != "forward"
        return self._is_broken(tensor) or (is_gradient and fingerprint(tensor) not in self._masks)

    def _follow_negative_infinity(self, record: Record) -> None:
        outputs = [t for t in self._trace.results(record).values() if t.min == -math.inf]
        incoming = [t for t in operators.read_inputs(record).values() if t.min == -math.inf]
        if not outputs or self._is_overflow_in(incoming):
            return
        asked_for = any(type(v) is float and v <= MASK_FILL for v in record.scalars.values())
        handed_on = all(fingerprint(t) in self._masks for t in outputs)
        # A module takes a mask for its own use, and an overflow inside it is still one.
        ends_here = record.is_module or operators.operator(record) in operators.MASK_ENDING
        if (
            asked_for
            or (incoming and not ends_here)
            or handed_on
            or record.key in self._habitual
            or all(map(_is_pure_mask, outputs))
        ):
            self._masks.update(map(fingerprint, [*outputs, *incoming]))
            self._scan.masks += 1
        elif self._overflow is None:
            self._overflow = record

    def _is_overflow_in(self, tensors: Collection[Tensor]) -> bool:
        return self._overflow is not None and any(
            t.min == -math.inf and fingerprint(t) not in self._masks and not _is_pure_mask(t)
            for t in tensors
        )

    def _takes_overflow(self, record: Record) -> bool:
        """Whether the lone -inf seen earlier is what broke `record`."""
        if operators.communicates(record):
            return True
        seen = [*self._trace.inputs(record).values()]
        if (twin := self._trace.twin(record)) is not record:
            # A gradient also depends on what the forward call saved.
            seen += [*operators.read_inputs(twin).values(), *twin.outputs.values()]
        return self._is_overflow_in(seen) or any(map(self._is_broken, seen))

    def _describe(self, record: Record) -> Suspect:
        inputs = [
            Slot(s, t, bad=self._is_bad(record, t)) for s, t in self._trace.inputs(record).items()
        ]
        outputs = [
            Slot(
                s,
                t,
                bad=self._is_bad(record, t) or (record is self._overflow and t.min == -math.inf),
            )
            for s, t in self._trace.results(record).items()
        ]
        first = next(slot for slot in [*inputs, *outputs] if slot.bad)
        cause: Cause = "kernel"
        if first in inputs:
            cause = "input"
            if self._trace.is_parameter(record, first.name):
                cause = "weights" if self._first_step else "update"
            elif not self._trace.position(record) and not first.tensor.requires_grad:
                cause = "data"
        return suspect(self._trace, record, cause, first.name, [*inputs, *outputs])


def _is_pure_mask(tensor: Tensor) -> bool:
    return tensor.max in (0.0, -math.inf) and not tensor.requires_grad
