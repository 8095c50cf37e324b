"""Why a record differs from the golden run: its kernel, an argument, a weight or an input."""

from __future__ import annotations

import dataclasses
import functools
import math
from typing import Any

from .._readers.records import Record
from . import operators
from .alignment import Pair
from .floor import Floor
from .levels import Levels, outputs
from .noise import NO_GAP, digests_differ, files_differ
from .structure import Trace, fingerprint
from .suspects import Cause, Deviation, Slot, Suspect, suspect

# An input explains an output when its error is at least this share of the output's.
_EXPLAINS = 0.35
# An input this many times the floor is bad, however much worse the output is.
_PLAIN = 10
_MASK_FILL = -9e3


def differing_argument(pair: Pair, beyond: float) -> tuple[str, Any, Any] | None:
    """A real-valued argument that differs by more than the share `beyond`."""
    if pair.ours.name != pair.theirs.name:
        return None
    for slot, ours in pair.ours.scalars.items():
        theirs = pair.theirs.scalars.get(slot)
        if type(ours) is float and type(theirs) is float and math.isfinite(ours + theirs):
            both_masks = max(ours, theirs) <= _MASK_FILL
            if not both_masks and not math.isclose(ours, theirs, rel_tol=beyond):
                return slot, ours, theirs
    return None


def differing_indices(pair: Pair) -> str | None:
    """The slot of integers, such as tokens or labels, that provably differ."""
    for slot, ours in operators.read_inputs(pair.ours).items():
        theirs = pair.theirs.inputs.get(slot)
        if ours.is_float or theirs is None or ours.dtype != theirs.dtype:
            continue
        extremes = ours.max is not None and theirs.max is not None and ours[2:4] != theirs[2:4]
        if (
            extremes
            or ours.numel != theirs.numel
            or digests_differ(ours, theirs)
            or files_differ(ours, theirs)
        ):
            return slot
    return None


def _any_differing_argument(pair: Pair, beyond: float) -> tuple[str, Any, Any] | None:
    """Counts, flags and names often differ harmlessly, so they explain but never accuse."""
    if found := differing_argument(pair, beyond):
        return found
    if pair.ours.name != pair.theirs.name or operators.communicates(pair.ours):
        return None
    for slot in {**pair.ours.scalars, **pair.theirs.scalars}:
        ours, theirs = pair.ours.scalars.get(slot), pair.theirs.scalars.get(slot)
        both_real = type(ours) is float and type(theirs) is float
        if ours != theirs and not both_real and slot not in ("kwargs.device", "kwargs.inplace"):
            return slot, ours, theirs
    return None


class Explainer:
    def __init__(self, target: Trace, golden: Trace, levels: Levels, floor: Floor) -> None:
        self._target, self._golden, self._levels, self._floor = target, golden, levels, floor
        self._pairs = levels.pairs

    def blame_input(self, pair: Pair, slot: str, cause: Cause) -> Suspect:
        return self._suspect(pair, cause, slot, {slot})

    def explain(self, pair: Pair) -> Suspect:
        pair = self._where_it_began(pair)
        gaps = self._levels.by_output(pair)
        output = max(gaps, key=gaps.__getitem__, default="output.0")
        bad = self._bad_inputs(pair)
        if not bad and (argument := _any_differing_argument(pair, self._floor.base)):
            return self._suspect(pair, "argument", output, set(), argument=argument)
        if slot := self._differing_data(pair):
            return self._suspect(pair, "data", slot, {slot})
        if not bad:
            found = self._suspect(pair, "kernel", output, set())
            return self._blame_fused(found, pair.ours, output)
        slot = bad[0]
        if self._target.is_parameter(pair.ours, slot):
            return self._suspect(pair, "weights", slot, set(bad))
        found = self._suspect(pair, "input", slot, set(bad))
        if found.position == 0 and not self._target.inputs(pair.ours)[slot].requires_grad:
            return dataclasses.replace(found, cause="data")
        return self._blame_fused(found, pair.ours, slot)

    def _bad_inputs(self, pair: Pair) -> list[str]:
        """Worst first."""
        excess = functools.partial(self._floor.excess, pair, excusing=False)
        needed = min(_EXPLAINS * excess(self._levels.of_outputs(pair)), _PLAIN)
        inputs = self._levels.by_input(pair)
        bad = [
            slot
            for slot, found in inputs.items()
            if excess(found) > needed
            and (excess(found) > 1 or found.level > 2 * self._floor.ambient)
        ]
        # After an update, a small parameter's drift is already part of the ambient noise.
        bad = [
            s
            for s in bad
            if not (self._floor.inherited and self._target.is_parameter(pair.ours, s))
        ]
        return sorted(bad, key=inputs.__getitem__, reverse=True)

    def _where_it_began(self, pair: Pair) -> Pair:
        """A fault just under the floor crosses it a few records later; follow the data back."""
        for slot in self._bad_inputs(pair):
            producer = self._target.producer(self._target.inputs(pair.ours)[slot], pair.ours)
            if producer and producer.key in self._pairs:
                return self._where_it_began(self._pairs[producer.key])
        return pair

    def _differing_data(self, pair: Pair) -> str | None:
        if slot := differing_indices(pair):
            return slot
        # A lookup only copies. With the same table its indices differ, however alike they look.
        if operators.is_lookup(pair.ours) and not self._bad_inputs(pair):
            for slot, (ours, theirs) in self._levels.inputs(pair).items():
                verified = theirs and (
                    (ours.digest and theirs.digest) or (ours.file and theirs.file)
                )
                if not ours.is_float and not verified:
                    return slot
        return None

    def _blame_fused(self, found: Suspect, record: Record, slot: str) -> Suspect:
        """A fused call has no counterpart, but is the cause if it alone led to the bad tensor."""
        tensor = self._target.inputs(record).get(slot) or record.outputs.get(slot)
        producer = tensor and self._target.producer(tensor, record)
        if not tensor or not producer or producer.key in self._pairs:
            return found
        feeders = (
            self._target.producer(t, producer) for t in operators.read_inputs(producer).values()
        )
        if any(feeder and feeder.key not in self._pairs for feeder in feeders):
            return found
        output = next(
            s for s, t in producer.outputs.items() if fingerprint(t) == fingerprint(tensor)
        )
        other = next(s.other for s in found.slots if s.name == slot)
        slots = [Slot(name, t) for name, t in operators.read_inputs(producer).items()]
        slots.append(Slot(output, tensor, other, bad=True))
        shown = {"other_file": found.other_file, "other_key": found.other_key}
        return suspect(
            self._target, producer, "kernel", output, slots, deviation=found.deviation, **shown
        )

    def _suspect(
        self, pair: Pair, cause: Cause, tensor: str, bad: set[str], **more: Any
    ) -> Suspect:
        gaps = self._levels.by_output(pair)
        slots = [Slot(s, *tensors, s in bad) for s, tensors in self._levels.inputs(pair).items()]
        slots += [
            Slot(s, *tensors, s == tensor or self._floor.excess(pair, gaps[s]) > 1)
            for s, tensors in outputs(pair).items()
        ]
        worst = gaps.get(tensor) or self._levels.by_input(pair).get(tensor, NO_GAP)
        if worst.level:
            excess = self._floor.excess(pair, worst)
            more["deviation"] = Deviation(worst.statistic, worst.relative, excess)
        if self._is_recomputed(pair):
            more["phase"] = "backward"
        other = {"other_file": self._golden.dump.file, "other_key": pair.theirs.key}
        return suspect(self._target, pair.ours, cause, tensor, slots, **other, **more)

    def _is_recomputed(self, pair: Pair) -> bool:
        """The golden run made this very tensor before, and makes it again for a gradient."""
        earlier = self._golden.records[: self._golden.position(pair.theirs)]
        first_backward = next((i for i, r in enumerate(earlier) if r.kind == "backward"), 0)
        made = list(map(fingerprint, pair.theirs.outputs.values()))
        return pair.theirs.kind == "forward" and any(
            r.name == pair.theirs.name and list(map(fingerprint, r.outputs.values())) == made
            for r in earlier[:first_backward]
        )
