"""A sum keeps its terms' error however small it turns out, so they set its scale."""

from __future__ import annotations

import functools
import math
import statistics

from .._readers.records import Record, Tensor
from . import operators
from .structure import Trace
from .thresholds import MODEST_GAIN, MOST_PIECES


class Sums:
    def __init__(self, target: Trace) -> None:
        self._target = target

    def scale(self, record: Record, op: str, result: Tensor) -> float:
        """The Norm that the result's errors are measured against; 0 if it is no sum."""
        if record.kind == "parameters_grad" and len(result.shape) == 2 and 1 not in result.shape:
            return self._scale_of_weight_gradient(record, result)
        if record.kind != "forward":
            # The gradient of a bias, or of anything else that was broadcast.
            broadcast = len(result.shape) < 2 or 1 in result.shape
            if not broadcast or _keeps_its_shape(record, result):
                return 0.0
        elif self._target.phase(record) == "backward":
            return self._typical_gradient if len(result.shape) < 2 else 0.0
        elif op != "mean" and op not in operators.SUMMING:
            return 0.0
        terms = [t for t in self._target.inputs(record).values() if 0 < (t.norm or 0) < math.inf]
        largest = max((t.norm or 0.0 for t in terms), default=0.0)
        size = max((t.numel for t in terms), default=1)
        if record.kind != "forward":
            return largest if MOST_PIECES * result.numel < size else 0.0
        return largest * result.numel / size if op == "mean" else largest

    def _scale_of_weight_gradient(self, record: Record, result: Tensor) -> float:
        """It sums one product for each row, of the gradient that arrives and the layer's input."""
        call = self._target.reader(record)
        arriving, given = (r.inputs.get("input.0") for r in (call, self._target.twin(call)))
        if not (arriving and arriving.norm and arriving.shape and given and given.norm):
            return 0.0
        rows = arriving.numel / arriving.shape[-1]
        is_linear = arriving.numel * given.numel == result.numel * rows**2
        # A sum of random terms comes out at this size. Only one far below it has cancelled.
        usual = arriving.norm * given.norm / math.sqrt(rows)
        return usual / MODEST_GAIN if is_linear and usual < math.inf else 0.0

    @functools.cached_property
    def _typical_gradient(self) -> float:
        records = (record for record in self._target.dump._sample if record.kind == "backward")
        norms = [t.norm for r in records for t in r.inputs.values() if t.norm and t.norm < math.inf]
        return statistics.median(norms) if norms else 0.0


def _keeps_its_shape(record: Record, result: Tensor) -> bool:
    given = record.inputs.get("input.0") if len(record.inputs) == 1 else None
    return record.kind == "backward" and given is not None and given.shape == result.shape
