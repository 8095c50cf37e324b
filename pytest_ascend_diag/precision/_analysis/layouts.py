"""Compares two runs that cut a step differently, and finds the ranks behind a difference."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..._workers import without_collection
from .._readers.records import DumpReader, Record, Tensor
from .._readers.runs import PERTURBED
from .._settings import PrecisionSettings
from .alignment import align
from .joining import Joined, Origin, join
from .mismatch import Comparison, History, compare_with_golden
from .noise import are_alike, peak_of
from .operators import takes_norm
from .passes import Passes
from .pooling import blank, scaled
from .structure import Trace
from .summaries import read_dump
from .suspects import Suspect
from .thresholds import ALIKE


@dataclass(frozen=True)
class JoinJob:
    # By step, then by role and rank.
    folders: Mapping[int, Mapping[str, Mapping[int, Path]]]
    readers: Sequence[DumpReader]
    settings: PrecisionSettings


def compare_joined(job: JoinJob) -> dict[int, tuple[Comparison, list[Suspect]]]:
    """By step, up to the first that differs, with a suspect for each rank that may be at fault."""
    results, history = {}, History()
    read = functools.partial(read_dump, readers=job.readers)
    with without_collection():
        for step, runs in sorted(job.folders.items()):
            target, golden = join(runs["target"], read), join(runs["golden"], read)
            others = [golden, join(runs[PERTURBED], read)] if PERTURBED in runs else [golden]
            _match_gradient_scale(target, others, job.settings)
            history.goes_on = step + 1 in job.folders
            rows = target.rows, golden.rows
            found = compare_with_golden(
                target.trace,
                golden.trace,
                step,
                history,
                job.settings,
                rows,
                *(j.trace for j in others[1:]),
            )
            suspects = _on_ranks(found.suspect, target, golden, found.floor, step)
            if found.harmless:
                found.harmless = target.origins[found.harmless].call.first.key
            results[step] = found, suspects
            if suspects:
                break
    return results


def _match_gradient_scale(
    target: Joined, others: Sequence[Joined], settings: PrecisionSettings
) -> None:
    """Until data-parallel ranks average their gradients, each one's are that much larger."""
    golden = others[0]
    factors = {a / b for a in _divisors(target.stage_size) for b in _divisors(golden.stage_size)}
    # By the peaks, since pieces that happen to be alike count once in Norm.
    ratios = (
        peak_of(ours) / peak_of(theirs)
        for pair in align(target.trace, golden.trace, settings.mapping)
        if pair.ours.kind == "backward"
        for slot, ours in pair.ours.inputs.items()
        if (theirs := pair.theirs.inputs.get(slot)) and peak_of(theirs)
    )
    ratio = next((ratio for ratio in ratios if 0 < ratio < math.inf), 1.0)
    factor = min(factors, key=lambda factor: abs(math.log(ratio / factor)))
    if factor == 1 or not are_alike(ratio, factor):
        return
    for other in others:
        recomputed = Passes(other.trace).recomputed
        for record in itertools.dropwhile(lambda r: r.kind == "forward", other.trace.records):
            if record.kind == "backward":
                _change_tensors(record, functools.partial(scaled, factor=factor))
            elif record.kind == "forward" and not (record.key in recomputed or takes_norm(record)):
                # A backward pass written in Python. Nothing tells which tensors are gradients.
                _change_tensors(record, blank)
        # What a trace has worked out from the values no longer holds.
        other.trace = Trace(other.trace.dump)


def _change_tensors(record: Record, change: Callable[[Tensor], Tensor]) -> None:
    record.inputs, record.outputs = (
        {slot: change(tensor) for slot, tensor in tensors.items()}
        for tensors in (record.inputs, record.outputs)
    )


def _divisors(number: int) -> list[int]:
    return [divisor for divisor in range(1, number + 1) if number % divisor == 0]


def _on_ranks(
    found: Suspect | None, target: Joined, golden: Joined, floor: float, step: int
) -> list[Suspect]:
    if found is None:
        return []
    origin, other = target.origins[found.key], golden.origins.get(found.other_key or "")
    previous = target.origins.get(found.previous_key or "")
    theirs = next((slot.other for slot in found.slots if slot.name == found.tensor), None)
    found = dataclasses.replace(
        found,
        key=origin.call.first.key,
        forward_key=origin.call.first.forward_key,
        module=origin.module,
        previous_key=previous and previous.call.first.key,
        other_key=other and other.call.first.key,
        other_file=other and next(iter(other.ranks.values())),
        step=step,
    )
    ranks = _ranks_at_fault(origin, found.tensor, theirs, floor)
    return [dataclasses.replace(found, rank=rank, file=origin.ranks[rank]) for rank in ranks]


def _ranks_at_fault(origin: Origin, slot: str, theirs: Tensor | None, floor: float) -> list[int]:
    """A rank that holds the golden run's Max or Min is sound, and one that exceeds it is not."""
    pool = origin.call.outputs.get(slot) or origin.call.inputs.get(slot)
    if not (pool and theirs and theirs.max and theirs.min and theirs.norm and pool.pieces > 1):
        return list(origin.ranks)
    # One rank may hold both extremes.
    moves = (pool.high_rank, pool.high / theirs.max - 1), (pool.low_rank, pool.low / theirs.min - 1)
    in_norm = math.sqrt(pool.squares) / theirs.norm - 1
    # If every rank is wrong alike, Norm moves as far as the extremes do.
    if all(are_alike(moved, in_norm) for _, moved in moves):
        return list(origin.ranks)
    limit = min(floor, ALIKE * abs(in_norm))
    beyond = list(dict.fromkeys(rank for rank, moved in moves if moved > limit))
    sound = {rank for rank, moved in moves if abs(moved) <= limit}
    return beyond or [rank for rank in origin.ranks if rank not in sound] or list(origin.ranks)
