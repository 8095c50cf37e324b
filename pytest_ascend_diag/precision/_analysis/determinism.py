"""E08: the first record whose output differs between a run and its repeat."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from .._readers.records import Record, Tensor
from . import operators
from .noise import digests_differ, files_differ, statistics_gap
from .series import Series, around
from .structure import Trace, fingerprint
from .suspects import Cause, Deviation, Slot, Suspect, suspect


@dataclass
class Repetition:
    """One step of one rank against its repeat."""

    suspect: Suspect | None
    records: int
    compared: int
    # With statistics alone, a difference in the last bits can pass unseen for a while.
    bitwise: bool
    # How far the results around the suspect are apart.
    series: Series | None = None


def compare_with_repeat(target: Trace, repeat: Trace, first_step: bool) -> Repetition:
    pairs = [(r, repeat.dump.by_key[r.key]) for r in target.records if r.key in repeat.dump.by_key]
    tensors = [t for ours, _ in pairs for t in ours.outputs.values()]
    bitwise = any(t.digest or t.file for t in tensors)
    for ours, theirs in pairs:
        differing = _differing(target.results(ours), theirs.outputs)
        if any(not _digest_raced(target, repeat, ours, slot) for slot in differing):
            found = _describe(target, repeat, ours, theirs, differing, first_step)
            series = _series(target, repeat, found.position)
            return Repetition(found, len(target.records), len(pairs), bitwise, series)
    return Repetition(None, len(target.records), len(pairs), bitwise)


def _series(target: Trace, repeat: Trace, first: int) -> Series:
    def inequality(ours: Record) -> tuple[float, bool] | None:
        theirs = repeat.dump.by_key.get(ours.key)
        if theirs is None or not ours.outputs:
            return None
        # Before the first, all was found equal.
        results = target.results(ours) if target.position(ours) >= first else {}
        slots = _differing(results, theirs.outputs)
        gaps = (statistics_gap(results[slot], theirs.outputs[slot]).relative for slot in slots)
        return max(gaps, default=0.0), bool(slots)

    return around(target, first, inequality)


def _same_statistics(ours: Tensor, theirs: Tensor) -> bool:
    # Through repr, so that NaN equals NaN. One dump may have left a statistic out.
    values = zip(ours[2:6], theirs[2:6], strict=True)
    same = all(a is None or b is None or a == b or repr(a) == repr(b) for a, b in values)
    return same and ours.shape == theirs.shape


def _differ(ours: Tensor, theirs: Tensor) -> bool:
    same = _same_statistics(ours, theirs) and not digests_differ(ours, theirs)
    return not same or files_differ(ours, theirs)


def _differing(ours: Mapping[str, Tensor], theirs: Mapping[str, Tensor]) -> list[str]:
    return [slot for slot, t in ours.items() if slot in theirs and _differ(t, theirs[slot])]


def _digest_raced(target: Trace, repeat: Trace, record: Record, slot: str) -> bool:
    """msprobe hashes CPU tensors in the background, at times after a later call overwrote them.

    So a digest alone is not believed when the call that overwrites the tensor gives equal results,
    or, as `/=` leaves no record, when all the calls that read it do.
    """
    tensor, other = record.outputs[slot], repeat.dump.by_key[record.key].outputs[slot]
    if tensor.file or tensor.max is None or not _same_statistics(tensor, other):
        return False
    agreeing = []
    for later in target.records[target.position(record) + 1 :]:
        slots = [s for s, t in later.inputs.items() if fingerprint(t) == fingerprint(tensor)]
        if not slots or later.key not in repeat.dump.by_key:
            continue
        results = target.results(later)
        differing = _differing(results, repeat.dump.by_key[later.key].outputs)
        if "input.0" in slots and operators.writes_in_place(later):
            return all(_digest_raced(target, repeat, later, name) for name in differing)
        if later.kind == "forward" and any(t.digest and t.is_float for t in results.values()):
            agreeing.append(not differing)
    return bool(agreeing) and all(agreeing)


def _describe(
    target: Trace, repeat: Trace, ours: Record, theirs: Record, outputs: list[str], first_step: bool
) -> Suspect:
    read, their_inputs = target.inputs(ours), repeat.inputs(theirs)
    inputs = [
        slot
        for slot in _differing(read, their_inputs)
        if not _may_have_raced(target, ours, read[slot], their_inputs[slot])
    ]
    cause = _cause(target, ours, inputs, first_step)
    tensor = inputs[0] if inputs else outputs[0]
    slots = [Slot(s, t, their_inputs.get(s), s in inputs) for s, t in read.items()]
    slots += [
        Slot(s, t, theirs.outputs.get(s), s in outputs) for s, t in target.results(ours).items()
    ]
    shown = next(slot for slot in slots if slot.name == tensor)
    gap = statistics_gap(shown.tensor, shown.other or shown.tensor)
    return suspect(
        target,
        ours,
        cause,
        tensor,
        slots,
        other_file=repeat.dump.file,
        other_key=theirs.key,
        deviation=Deviation(gap.statistic, gap.relative, 0.0) if gap.relative else None,
    )


def _may_have_raced(target: Trace, record: Record, ours: Tensor, theirs: Tensor) -> bool:
    """An input whose digest alone differs, although it is overwritten or was just found equal."""
    if ours.file or ours.max is None or not ours.is_float or not _same_statistics(ours, theirs):
        return False
    overwrites = operators.writes_in_place(record) or operators.operator(record) == "batch_norm"
    return overwrites or target.producer(ours, record) is not None


def _cause(target: Trace, record: Record, inputs: list[str], first_step: bool) -> Cause:
    if not inputs:
        return "kernel"
    if any(target.is_parameter(record, slot) for slot in inputs):
        return "weights" if first_step else "update"
    tensor = target.inputs(record)[inputs[0]]
    from_outside = not tensor.is_float or (
        target.position(record) == 0 and not tensor.requires_grad
    )
    is_data = from_outside and record.kind == "forward" and not target.producer(tensor, record)
    return "data" if is_data else "input"
