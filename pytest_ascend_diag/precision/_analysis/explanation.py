"""Why a record differs from the golden run. The kernel is blamed only when all else agrees."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from .._readers.records import Record, Tensor
from . import operators, thresholds
from .alignment import Pair
from .floor import Floor
from .levels import Levels
from .noise import MASK_FILL, NO_GAP, digests_differ, files_differ
from .passes import weight_of
from .structure import Trace, fingerprint
from .suspects import Cause, Deviation, Slot, Suspect, suspect
from .unpaired import Unpaired


def differing_argument(pair: Pair, beyond: float) -> tuple[str, Any, Any] | None:
    """A real-valued argument that differs by more than the share `beyond`."""
    if pair.ours.name != pair.theirs.name:
        return None
    for slot, ours in pair.ours.scalars.items():
        theirs = pair.theirs.scalars.get(slot)
        if type(ours) is float and type(theirs) is float and math.isfinite(ours + theirs):
            both_masks = max(ours, theirs) <= MASK_FILL
            if not both_masks and not math.isclose(ours, theirs, rel_tol=beyond):
                return slot, ours, theirs
    return None


def takes_other_rows(pair: Pair) -> bool:
    """A loss may be taken in chunks, or without the rows that have no label."""
    ours, theirs = (record.inputs.get("input.0") for record in pair[:2])
    return bool(operators.is_loss(pair.ours) and ours and theirs and ours.numel != theirs.numel)


def differing_indices(pair: Pair) -> str | None:
    """The slot of integers, such as tokens or labels, that provably differ."""
    if takes_other_rows(pair):
        return None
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
        self._pairs, self._unpaired = levels.pairs, Unpaired(target, levels)

    def blame_input(self, pair: Pair, slot: str, cause: Cause) -> Suspect:
        return self._suspect(pair, cause, slot, {slot})

    def explain(self, pair: Pair) -> Suspect:
        if parted := self._where_copies_parted(pair):
            return self.explain_output(*parted, [])
        pair = self._where_it_began(pair)
        gaps = self._levels.by_output(pair)
        output = max(gaps, key=gaps.__getitem__, default="output.0")
        return self.explain_output(pair, output, self._bad_inputs(pair))

    def explain_output(self, pair: Pair, output: str, bad: Sequence[str]) -> Suspect:
        """`bad` are the inputs that differ, the worst first."""
        if not bad and (argument := _any_differing_argument(pair, self._floor.base)):
            return self._suspect(pair, "argument", output, set(), argument=argument)
        if slot := self._differing_data(pair, bad):
            cause: Cause = "labels" if operators.is_loss(pair.ours) else "data"
            return self._suspect(pair, cause, slot, {slot})
        if bad:
            return self._explain_input(pair, bad)
        found = self._suspect(pair, "kernel", output, set())
        if self._is_untied(pair):
            return dataclasses.replace(found, cause="untied")
        if pair.ours.is_module and self._is_table(pair.ours):
            return dataclasses.replace(found, cause="buffer")
        inner = self._blame_unpaired(found, pair.ours, output) if pair.ours.is_module else None
        return self._qualified(inner or found)

    def explain_reduction(self, pair: Pair, slot: str) -> Suspect:
        """A gradient that is wrong as clipping reads it, although its own record was not."""
        tensor, found = pair.ours.inputs[slot], self._suspect(pair, "input", slot, {slot})
        owners = (
            (record, name)
            for record in self._target.records
            if record.kind == "parameters_grad"
            for name, own in record.outputs.items()
            if fingerprint(own)[:3] == fingerprint(tensor)[:3]
        )
        for owner, name in owners:
            slots = [Slot(name, tensor, pair.theirs.inputs.get(slot), bad=True)]
            return self._elsewhere(found, owner, "unreduced", name, slots)
        return found

    def has_mask(self, record: Record) -> bool:
        return any(self._masks(record))

    def follows_a_mask(self, record: Record) -> bool:
        """Without modules, only a fused attention shows its mask, and one run may have none."""
        # What a pipeline stage receives has been through layers like its own.
        before = self._target.records[: self._target.position(record)] or self._target.records
        fused = (r for r in self._golden.records if operators.operator(r) == operators.ATTENTION)
        return any(map(self.has_mask, before)) or any(map(_masks_of, fused))

    def _explain_input(self, pair: Pair, bad: Sequence[str]) -> Suspect:
        record, slot = pair.ours, bad[0]
        if self._target.is_parameter(record, slot):
            return self._suspect(pair, "weights", slot, set(bad))
        if operators.takes_norm(record) and self._target.phase(record) == "backward":
            return self.explain_reduction(pair, slot)
        found = self._suspect(pair, "input", slot, set(bad))
        if found.position == 0 and not self._target.inputs(record)[slot].requires_grad:
            return dataclasses.replace(found, cause="data")
        if "mask" in slot:
            return dataclasses.replace(found, cause="mask")
        if self._target.is_buffer(record, slot):
            return dataclasses.replace(found, cause="buffer")
        inner = self._blame_unpaired(found, record, slot)
        return self._qualified(inner) if inner else found

    def _bad_inputs(self, pair: Pair) -> list[str]:
        """Worst first."""
        excess = functools.partial(self._floor.excess, pair, excusing=False)
        needed = thresholds.EXPLAINING_SHARE * excess(self._levels.of_outputs(pair))
        needed = min(needed, thresholds.PLAINLY_BAD)
        inputs = self._levels.by_input(pair)
        bad = [
            slot
            for slot, found in inputs.items()
            if excess(found) > needed
            and (excess(found) > 1 or found.level > thresholds.MODEST_GAIN * self._floor.ambient)
            # After an update, a small parameter's drift is already part of the ambient noise.
            and not (self._floor.inherited and self._target.is_parameter(pair.ours, slot))
        ]
        return sorted(bad, key=inputs.__getitem__, reverse=True)

    def _where_it_began(self, pair: Pair) -> Pair:
        """A fault just under the floor crosses it a few records later; follow the data back."""
        for slot in self._bad_inputs(pair):
            producer = self._target.producer(self._target.inputs(pair.ours)[slot], pair.ours)
            if not (producer and self._levels.is_compared(producer)):
                continue
            earlier = self._pairs[producer.key]
            # The golden run may have changed its tensor on the way, and the target not.
            needed = thresholds.EXPLAINING_SHARE * self._levels.by_input(pair)[slot].level
            if self._levels.of_outputs(earlier).level > needed:
                return self._where_it_began(earlier)
        return pair

    def _where_copies_parted(self, pair: Pair) -> tuple[Pair, str] | None:
        """Copies on several ranks count once while they agree, so a larger pool has a wrong one."""
        grain = self._levels.grain
        if pair.ours.kind != "forward" or not grain.pooled or grain.padding or grain.other_samples:
            return None
        if not _larger_slot(self._levels.inputs(pair)):
            return None
        first = None
        for record in reversed(self._target.records[: self._target.position(pair.ours)]):
            if earlier := self._pairs.get(record.key):
                if not (slot := _larger_slot(self._levels.outputs(earlier))):
                    break
                first = earlier, slot
        return first

    def _differing_data(self, pair: Pair, bad: Sequence[str]) -> str | None:
        if self._levels.grain.is_exact and (slot := differing_indices(pair)):
            return slot
        # A lookup only copies. With the same table its indices differ, however alike they look.
        if operators.is_lookup(pair.ours) and not bad:
            return next(iter(self._unverified_integers(pair)), None)
        return None

    def _unverified_integers(self, pair: Pair) -> list[str]:
        inputs = self._levels.inputs(pair).items()
        return [slot for slot, (a, b) in inputs if not a.is_float and not _is_verified(a, b)]

    def _is_table(self, module: Record) -> bool:
        """It has no weight and passes no gradient on, so it works from a buffer of its own."""
        if module.kind != "forward" or weight_of(module):
            return False
        is_constant = not any(t.requires_grad for t in module.outputs.values() if t.is_float)
        named = any(word in module.name.lower() for word in ("rotary", "rope", "posit"))
        return is_constant and (named or any(t.requires_grad for t in module.inputs.values()))

    def _is_untied(self, pair: Pair) -> bool:
        """Only one run gives this gradient to a second module too."""

        def is_shared(trace: Trace, record: Record) -> bool:
            made = {fingerprint(t) for t in record.outputs.values() if t.norm}
            others = (r for r in trace.records if r.kind == record.kind and r.name != record.name)
            return any(made & set(map(fingerprint, other.outputs.values())) for other in others)

        if pair.ours.kind != "parameters_grad":
            return False
        return is_shared(self._target, pair.ours) != is_shared(self._golden, pair.theirs)

    def _qualified(self, found: Suspect) -> Suspect:
        """Statistics cannot show that two masks, or two batches of labels, are the same."""
        record = self._target.dump.by_key[found.key]
        if found.cause != "kernel" or record.kind != "forward":
            return found
        pair = self._pairs.get(record.key)
        ours, theirs = self._masks(record)
        causal = any("causal" in slot and value is True for slot, value in record.scalars.items())
        if bool(ours) != bool(theirs) and not causal and (ours or not record.is_module):
            return dataclasses.replace(found, cause="mask")
        alike = pair and all(_is_verified(t, pair.theirs.inputs.get(s)) for s, t in ours.items())
        unverified = [] if alike and bool(ours) == bool(theirs) else [*(ours or theirs)]
        if pair and operators.is_loss_or_its_mean(record) and not operators.is_loss(record):
            # The first is the loss itself; the rest is what it is divided by.
            blanks = [s for s, (a, _) in self._levels.inputs(pair).items() if a.max is None]
            unverified += blanks[1:]
        elif pair and operators.is_loss(record):
            unverified += self._unverified_integers(pair)
        elif pair and record.is_module:
            unverified += [s for s, (a, b) in self._levels.inputs(pair).items() if _is_blank(a, b)]
        cause: Cause = "unverified" if unverified else "kernel"
        return dataclasses.replace(found, cause=cause, unverified=tuple(unverified))

    def _masks(self, record: Record) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Those of an attention call, or of its module, in the target and in the golden run."""
        is_attention = operators.operator(record) == operators.ATTENTION
        if not (is_attention or record.is_module) or record.kind != "forward":
            return {}, {}
        pair = self._pairs.get(record.key) or self._pairs.get(record.parent or "")
        return _masks_of(record), _masks_of(pair.theirs) if pair else _masks_of(record)

    def _blame_unpaired(self, found: Suspect, record: Record, slot: str) -> Suspect | None:
        """Calls that have no counterpart are the cause if they alone led to the bad tensor."""
        bad = next(one for one in found.slots if one.name == slot)
        reader = self._target.reader(record)
        calls = self._unpaired.behind(bad.tensor, reader)
        if slot in record.outputs:
            calls = [call for call in calls if self._target.module(call) == record.path]
        call = self._unpaired.first_moved(calls, self._floor.modest)
        call = call or self._unpaired.most_likely(calls, bad.tensor, bad.other)
        if call is None and slot not in record.outputs:
            call = self._enclosing(calls)
        if call is None:
            return None
        results = self._target.results(call)
        same = (s for s, t in results.items() if fingerprint(t) == fingerprint(bad.tensor))
        # If the call did not make it, the report shows the tensor in which the difference was seen.
        output = next(same, f"{record.key}.{slot}")
        slots = [Slot(name, t) for name, t in operators.read_inputs(call).items()]
        slots.append(Slot(output, bad.tensor, bad.other, bad=True))
        return self._elsewhere(found, call, "kernel", output, slots)

    def _enclosing(self, calls: Sequence[Record]) -> Record | None:
        """The record of the one module that makes them all."""
        parents = {self._target.twin(call).parent for call in calls}
        module = Record(parents.pop() or "") if len(parents) == 1 else Record("")
        if not module.is_module:
            return None
        return self._target.dump.by_key.get(f"{module.name}.{calls[0].kind}.{module.call}")

    def _elsewhere(
        self, found: Suspect, record: Record, cause: Cause, tensor: str, slots: list[Slot]
    ) -> Suspect:
        shown = {"other_file": found.other_file, "other_key": found.other_key}
        return suspect(
            self._target, record, cause, tensor, slots, deviation=found.deviation, **shown
        )

    def _suspect(
        self, pair: Pair, cause: Cause, tensor: str, bad: set[str], **more: Any
    ) -> Suspect:
        gaps = self._levels.by_output(pair)
        slots = [Slot(s, *tensors, s in bad) for s, tensors in self._levels.inputs(pair).items()]
        slots += [
            Slot(s, *tensors, s == tensor or self._floor.excess(pair, gaps[s]) > 1)
            for s, tensors in self._levels.outputs(pair).items()
        ]
        worst = gaps.get(tensor) or self._levels.by_input(pair).get(tensor, NO_GAP)
        if worst.level:
            excess = self._floor.excess(pair, worst)
            more["deviation"] = Deviation(worst.statistic, worst.relative, excess)
        if self._levels.is_recomputed(pair.ours):
            more["phase"] = "backward"
        other = {"other_file": self._golden.dump.file, "other_key": pair.theirs.key}
        return suspect(self._target, pair.ours, cause, tensor, slots, **other, **more)


def _larger_slot(slots: Mapping[str, tuple[Tensor, Tensor | None]]) -> str | None:
    """Not a scalar, such as a loss: each piece has its own."""
    larger = (s for s, (a, b) in slots.items() if b and a.requires_grad and a.numel > b.numel > 1)
    return next(larger, None)


def _is_verified(ours: Tensor, theirs: Tensor | None) -> bool:
    if theirs is None or not ((ours.digest and theirs.digest) or (ours.file and theirs.file)):
        return False
    return not (digests_differ(ours, theirs) or files_differ(ours, theirs))


def _is_blank(ours: Tensor, theirs: Tensor | None) -> bool:
    return bool(theirs and ours.is_float and ours.max is not None and theirs.max is None)


def _masks_of(record: Record) -> dict[str, Tensor]:
    """A mask that is the same everywhere hides nothing."""
    masks = {slot: tensor for slot, tensor in record.inputs.items() if "mask" in slot}
    return {slot: mask for slot, mask in masks.items() if mask.max is None or mask.max != mask.min}
