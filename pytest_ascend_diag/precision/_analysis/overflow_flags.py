"""E04 in a `nan_check` dump, which has one flag for each call and no values.

An overflow inside a kernel whose results are sound sets the flag too. So a flag is believed when
the calls that take its result are flagged as well, and the flags last to the end of the step.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from .._readers.records import Record
from . import operators
from .nonfinite import Scan
from .structure import Trace
from .suspects import Slot, suspect


def scan_flags(trace: Trace, flags: Mapping[str, bool], habitual: Collection[str]) -> Scan:
    # The register is unreliable in calls on integers.
    calls = [r for r in trace.records if r.key in flags and _float_results(r)]
    raised = [i for i, r in enumerate(calls) if flags[r.key] and r.key not in habitual]
    scan = Scan(producers=frozenset(r.key for r in calls if flags[r.key]))
    if not raised:
        return scan
    lasting = (
        index
        for count, index in enumerate(raised)
        if _most_follow(len(raised) - count, len(calls) - index)
        and flags[(_consumer(calls, index) or calls[index]).key]
    )
    origin = next(lasting, None)
    scan.harmful = scan.lasting = origin is not None
    scan.only_flagged = origin is None
    first = calls[raised[0] if origin is None else origin]
    results = _float_results(first)
    slots = [Slot(name, tensor) for name, tensor in trace.inputs(first).items()]
    scan.suspect = suspect(trace, first, "kernel", results[0].name, slots + results)
    return scan


def _most_follow(flagged: int, remaining: int) -> bool:
    return flagged > 1 and flagged > remaining / 2


def _float_results(record: Record) -> list[Slot]:
    results = operators.results(record).items()
    return [Slot(name, tensor, bad=True) for name, tensor in results if tensor.is_float]


def _consumer(calls: Sequence[Record], index: int) -> Record | None:
    """By size alone. Sibling projections take the same input, and not each other's result."""
    source = calls[index]
    sizes = {slot.tensor.numel for slot in _float_results(source)}
    for later in range(index + 1, len(calls)):
        call = calls[later]
        sibling = call.name == source.name and _first_shape(call) == _first_shape(source)
        if not sibling and any(tensor.numel in sizes for tensor in call.inputs.values()):
            return call
    return None


def _first_shape(record: Record) -> tuple[int, ...] | None:
    return next((tensor.shape for tensor in record.inputs.values()), None)
