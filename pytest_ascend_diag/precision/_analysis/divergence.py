"""Goes through the paired records for the first that differs beyond noise, and matters."""

from __future__ import annotations

import bisect
import contextlib
import dataclasses
import math
from typing import NamedTuple

from ..._model.errors import InputError
from . import noise, operators, parameters, thresholds
from .alignment import Pair
from .explanation import Explainer, differing_argument, differing_indices, takes_other_rows
from .floor import Floor
from .levels import Levels
from .padding import PaddedForward, growth, is_rescaled
from .passes import weight_of
from .reach import Reach
from .series import Point, Series, stretch
from .structure import Trace
from .suspects import Cause, Suspect

# Keeps an infinite level on the chart.
_HIGHEST_EXCESS = 1e12
_SAMPLES_PER_POINT = 2


class WrongParameter(NamedTuple):
    parameter: parameters.Parameter
    cause: Cause


def _reads_the_same_gradients(pair: Pair) -> bool:
    """Clipping's lists are known by their shapes, also where a wrong gradient sets them apart."""
    if not operators.takes_norm(pair.ours):
        return False
    ours, theirs = ([t.numel for t in record.inputs.values()] for record in pair[:2])
    return len(ours) > 1 and ours == theirs


class Walk:
    def __init__(
        self,
        target: Trace,
        golden: Trace,
        levels: Levels,
        floor: Floor,
        step: int,
        wanted: list[int],
    ) -> None:
        self.target, self.levels, self.floor, self.step = target, levels, floor, step
        self.pairs = list(levels.pairs.values())
        self.explainer = Explainer(target, golden, levels, floor)
        self.reach = Reach(target, self.pairs, levels, floor)
        self.harmless: str | None = None
        self._wanted = wanted
        self._reached, self._stretch = 0, stretch(len(target.records))
        self._peaks: dict[int, Point] = {}

    def first_divergence(self, wrong: WrongParameter | None) -> Suspect | None:
        found = self._scan(0, wrong)
        if found is None:
            return self._hidden_by_padding(0) if self.levels.grain.padding else None
        if isinstance(found, Suspect):
            return found
        suspect = self.explainer.explain(self.pairs[found])
        expected = self._is_expected(found, suspect)
        is_proven = suspect.cause in ("data", "labels") or self._is_rescaled(suspect)
        if not is_proven and self.reach.fades(found, expected):
            self.harmless = suspect.key
            # The next step's parameters are held against it.
            worst = self.floor.worst
            worst["backward"] = max(worst["backward"], self.reach.gradient_noise(found))
            return self._hidden_by_padding(found + 1) if expected else None
        if division := self._misnormalised(found, suspect):
            return self.explainer.explain_output(division, "output.0", [])
        if self.levels.grain.padding:
            return self._in_padded_forward(0, found, suspect) or suspect
        # A softmax of the same scores has no rows of padding to excuse it.
        op = operators.operator(self.pairs[found].ours)
        is_own = suspect.cause == "kernel" and op == "softmax"
        if (expected and not is_own) or self._is_dead_end(found):
            return self._look_further(found, expected) or suspect
        return suspect

    def series(self) -> Series:
        """Call last. Past a fault, a sample shows whether the error lasts."""
        # The diagnosis did not read this far, and so does not rest on it.
        with contextlib.suppress(InputError):
            for pair in self.pairs[self._reached :: math.ceil(self._stretch / _SAMPLES_PER_POINT)]:
                if self.target.phase(pair.ours) != "update":
                    self.floor.approach(pair)
                    self._plot(pair, self.levels.of_outputs(pair))
        return Series(self._peaks.values())

    def _scan(
        self, start: int, wrong: WrongParameter | None = None, gradients_only: bool = False
    ) -> Suspect | int | None:
        """What is wrong as it was loaded, or else the index of the first pair above the floor."""
        for index in self._wanted[bisect.bisect_left(self._wanted, start) :]:
            pair, self._reached = self.pairs[index], index
            if gradients_only and pair.ours.kind == "forward":
                continue
            if wrong and wrong.parameter.pair is pair:
                return self.explainer.blame_input(pair, wrong.parameter.slot, wrong.cause)
            phase = self.target.phase(pair.ours)
            if phase == "update":
                # Its results are judged in the next step, as parameters.
                if pair.firm and differing_argument(pair, thresholds.ARGUMENT_TOLERANCE):
                    return self.explainer.explain(pair)
                continue
            if found := self._wrong_as_given(pair, index, phase):
                return found
            self.floor.approach(pair)
            gap = self.levels.of_outputs(pair)
            self._plot(pair, gap)
            if self._diverges(pair, gap):
                if self._stands(index):
                    return index
            elif self.levels.is_compared(pair.ours) and not self._may_turn(pair):
                self.floor.note(pair, gap)
        self._reached = len(self.pairs)
        return None

    def _is_expected(self, index: int, suspect: Suspect) -> bool:
        """Attention may put anything in padded rows. A loss may be a sum, a mean or a part."""
        record = self.target.dump.by_key[suspect.key]
        if operators.is_loss_or_its_mean(record):
            is_division = not operators.is_loss(record)
            is_part = self.levels.grain.is_exact and takes_other_rows(self.pairs[index])
            is_share = is_division and self.levels.grain.pooled
            return suspect.cause == "argument" or is_share or is_part
        if suspect.phase != "forward" or self._is_rescaled(suspect):
            return False
        around = self.target.dump.by_key.get(record.parent or "", record)
        if suspect.cause not in ("mask", "unverified", "input", "kernel", "communication"):
            return False
        if any(map(self.explainer.has_mask, (record, around))):
            return True
        # Those rows go on, and may cross the floor only later. The real rows hold the extremes.
        moved = growth(suspect.wrong_slot.tensor, suspect.wrong_slot.other)
        kept_extremes = moved is not None and max(map(abs, moved)) <= self.floor.step
        return kept_extremes and self.explainer.follows_a_mask(record)

    def _misnormalised(self, index: int, suspect: Suspect) -> Pair | None:
        """Losses that are summed instead of averaged scale every gradient from the first on."""
        moved = growth(suspect.wrong_slot.tensor, suspect.wrong_slot.other)
        if not (self.levels.grain.pooled and moved and suspect.phase == "backward"):
            return None
        return self.levels.misnormalised(self.pairs[:index], 1 + moved[1])

    def _is_dead_end(self, index: int) -> bool:
        """Grossly wrong, as stale memory is, while all that follows agrees."""
        pair, floor = self.pairs[index], self.floor
        following = self._following(index)
        if pair.ours.is_module or self.levels.of_outputs(pair).level < thresholds.AFTER_A_FLIP[0]:
            return False
        return all(floor.excess(later, self.levels.of_outputs(later)) < 1 for later in following)

    def _following(self, index: int) -> list[Pair]:
        return self.pairs[index + 1 : index + 1 + thresholds.PAIRS_THAT_CONFIRM]

    def _look_further(self, index: int, expected: bool) -> Suspect | None:
        """For a fault that the first difference does not explain."""
        if expected and (found := self._loaded_after(index) or self._in_padded_forward(index + 1)):
            return found
        later = self._scan(index + 1, gradients_only=expected)
        if not isinstance(later, int):
            return later
        found = self.explainer.explain(self.pairs[later])
        # A forward fault makes gradients differ too, but not by one factor from sound inputs.
        # A weight's gradient follows the saved activation, so the one passed on must show it too.
        call = self.levels.pairs.get(self.target.reader(self.pairs[later].ours).key)
        passed_on = call and self.levels.of_outputs(call).scale
        is_own = found.cause == "kernel" and self._is_rescaled(found) and passed_on
        if is_own or not expected:
            self.harmless = self.pairs[index].ours.key
            return found
        return None

    def _hidden_by_padding(self, start: int) -> Suspect | None:
        """Gradients that part little by little pass for noise, unless a tensor was rescaled."""
        is_felt = self.floor.worst["backward"] > self.floor.modest
        return self._in_padded_forward(start) if is_felt else None

    def _loaded_after(self, index: int) -> Suspect | None:
        """A wrong weight or buffer shows whatever the rows of padding hold."""
        later = (i for i in self._wanted if i > index)
        forward = (i for i in later if self.target.phase(self.pairs[i].ours) == "forward")
        wrong = (self._wrong_as_given(self.pairs[i], i, "forward") for i in forward)
        return next(filter(None, wrong), None)

    def _in_padded_forward(
        self, start: int, seen_at: int | None = None, seen: Suspect | None = None
    ) -> Suspect | None:
        forward = PaddedForward(self.pairs[start:seen_at], self.levels, self._extreme_noise)
        place = forward.first_rescaled()
        # A difference in the loss or in the very first gradient comes from the forward pass.
        gradients = (p for p in self.pairs[:seen_at] if p.ours.kind != "forward")
        is_first = not any(map(self._is_sizeable, gradients))
        from_forward = seen and (is_first or self.floor.worst["backward"] > self.floor.step)
        is_explained = seen and seen.cause in ("argument", "data", "labels")
        if place is None and from_forward and not (self.floor.coarse or is_explained):
            place = forward.first_after_agreement()
        if place is None:
            return None
        pair, slot = place
        found = self.explainer.explain_output(pair, slot, forward.rescaled_inputs(pair))
        if found.cause == "kernel":
            inputs = tuple(self.levels.inputs(pair))[:1]
            return dataclasses.replace(found, cause="unverified", unverified=inputs)
        return found

    def _is_rescaled(self, found: Suspect) -> bool:
        return is_rescaled(found.wrong_slot.tensor, found.wrong_slot.other, self._extreme_noise)

    def _stands(self, index: int) -> bool:
        pair = self.pairs[index]
        if self.levels.grain.padding and pair.ours.kind == "backward" and not pair.ours.is_module:
            # Padding on the left shifts the positions, which turns the gradients inside attention.
            rescaled = self.levels.of_outputs(pair).scale and not self._may_turn(pair)
            return bool(rescaled) or (pair.firm and self._reaches_a_weight(index))
        return pair.firm or self._persists(index)

    def _may_turn(self, pair: Pair) -> bool:
        """Turning keeps a gradient's Norm, except in its products with the sines and cosines."""
        is_product = pair.ours.kind == "backward" and operators.operator(pair.ours) == "mul"
        return is_product and bool(self.levels.grain.padding)

    def _reaches_a_weight(self, index: int) -> bool:
        """Gradients that were only turned have been turned back by the next call with a weight."""
        later = (pair for pair in self.pairs[index:] if pair.ours.kind == "backward")
        pair = next((pair for pair in later if weight_of(self.target.twin(pair.ours))), None)
        if pair is None:
            return False
        return self.floor.excess(pair, self.levels.of_inputs(pair), excusing=False) > 1

    def _is_sizeable(self, pair: Pair) -> bool:
        sized = any(tensor.numel > 1 for tensor in pair.ours.outputs.values())
        return sized and self.levels.is_compared(pair.ours)

    @property
    def _extreme_noise(self) -> float:
        return max(self.floor.modest, thresholds.MODEST_GAIN * self.floor.inherited)

    def _plot(self, pair: Pair, found: noise.Gap) -> None:
        record, base = pair.ours, self.floor.base
        position = self.target.position(record)
        peak = self._peaks.get(position // self._stretch)
        # The floor is seldom below its base, so most records need not be held against it.
        if peak and found.level <= peak.value * base:
            return
        excess = min(self.floor.excess(pair, found, excusing=found.level > base), _HIGHEST_EXCESS)
        if (peak is None or excess > peak.value) and self.levels.is_compared(record):
            point = Point(position, record.key, self.target.phase(record), excess, excess > 1)
            self._peaks[position // self._stretch] = point

    def _wrong_as_given(self, pair: Pair, index: int, phase: str) -> Suspect | None:
        """Weights, buffers and the batch are loaded, not computed, and so have no noise."""
        record, blame = pair.ours, self.explainer.blame_input
        if record.kind != "forward" or not (pair.firm or _reads_the_same_gradients(pair)):
            return None
        if phase != "forward":
            slot = self.levels.unreduced(pair) or self._wrong_gradient(pair)
            return self.explainer.explain_reduction(pair, slot) if slot else None
        if index == 0 and self._other_batch(pair):
            return blame(pair, "input.0", "data")
        if not (record.is_module or record.name == pair.theirs.name):
            return None
        for slot, ours in record.inputs.items():
            theirs = pair.theirs.inputs.get(slot)
            if not theirs or ours == theirs:
                continue
            if self.step == 0 and self.target.is_parameter(record, slot):
                if parameters.differs_as_loaded(ours, theirs):
                    return blame(pair, slot, "weights")
            elif parameters.buffers_differ(ours, theirs) and self._is_applied_buffer(pair, slot):
                return blame(pair, slot, "buffer")
        return None

    def _wrong_gradient(self, pair: Pair) -> str | None:
        """Clipping reads the reduced gradients. Those of vectors may be nothing but noise.

        So may one below a rounding step of the largest, being what is left of terms that cancel.
        """
        if not operators.takes_norm(pair.ours):
            return None
        gaps = self.levels.by_input(pair)
        given = self.levels.inputs(pair).items()
        norms = {slot: max(t.norm or 0 for t in both if t) for slot, both in given}
        least = max(norms.values(), default=0) * self.floor.step
        sizeable = (slot for slot in gaps if norms[slot] > least or gaps[slot].scale)
        matrices = [slot for slot in sizeable if len(pair.ours.inputs[slot].shape) > 1]
        wrong = (s for s in matrices if self.floor.excess(pair, gaps[s], excusing=False) > 1)
        return next(wrong, None)

    def _is_applied_buffer(self, pair: Pair, slot: str) -> bool:
        """It meets only what no weight has touched, as `inv_freq` meets the positions."""
        others = [t for s, t in pair.ours.inputs.items() if s != slot]
        counts = others and all(
            float(t.max or 0).is_integer() and not t.requires_grad for t in others
        )
        return bool(counts) and not pair.ours.is_module and self.target.is_buffer(pair.ours, slot)

    def _other_batch(self, pair: Pair) -> bool:
        ours = operators.read_inputs(pair.ours).get("input.0")
        theirs = pair.theirs.inputs.get("input.0")
        if ours is None or theirs is None or self.target.position(pair.ours) > 0:
            return False
        if self.levels.grain.other_samples:
            return True
        return not ours.requires_grad and parameters.differs_as_loaded(ours, theirs)

    def _diverges(self, pair: Pair, found: noise.Gap) -> bool:
        if self.floor.may_exceed(found) and self.floor.excess(pair, found) > 1:
            return True
        takes_batch = self.levels.grain.is_exact and operators.takes_the_batch(pair.ours)
        if takes_batch and pair.firm and differing_indices(pair):
            return True
        # Below the floor, an output that follows a different setting is still no noise.
        if not pair.firm or pair.ours.scalars == pair.theirs.scalars:
            return False
        padded = self.levels.outputs(pair).values() if self.levels.grain.padding else ()
        if not (found.level or any(a.requires_grad and any(growth(a, b) or ()) for a, b in padded)):
            return False
        # Token counts are arguments too, and a dropout that is switched off ignores its rate.
        if self.floor.rerouted or operators.operator(pair.ours) in operators.RANDOM:
            return False
        return bool(differing_argument(pair, max(thresholds.ARGUMENT_TOLERANCE, self.floor.base)))

    def _persists(self, index: int) -> bool:
        """Two implementations of one formula differ on the way, and agree again at its end."""
        record = self.pairs[index].ours
        enclosing = self.levels.pairs.get(record.parent or "") if record.kind == "forward" else None
        witnesses = [enclosing] if enclosing else self._following(index)
        modest = self.floor.modest / self.floor.base
        apart = [self.floor.excess(w, self.levels.of_outputs(w)) > modest for w in witnesses]
        return bool(apart or not self.levels.grain.pooled) and sum(apart) >= len(apart) / 2
