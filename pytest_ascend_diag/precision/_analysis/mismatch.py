"""E01 and E02: the first record that differs from the golden run by more than noise."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._model.errors import InputError
from .._settings import PrecisionSettings
from . import noise, operators, parameters
from .alignment import Pair, align
from .explanation import Explainer, differing_argument, differing_indices
from .floor import Floor, working_dtype
from .levels import Levels, is_comparable
from .series import Point, Series, stretch
from .structure import Trace
from .suspects import Cause, Suspect

# A scalar computed from the data carries noise too; a setting differs by more than this.
_ARGUMENT_TOLERANCE = 0.05
_PAIRS_THAT_CONFIRM = 12
_HIGHEST_EXCESS = 1e12


@dataclass
class Comparison:
    """One step of one rank against the golden run."""

    suspect: Suspect | None
    records: int
    # Pairs in which at least one output had statistics or a tensor file on both sides.
    compared: int
    dtype: str
    floor: float
    rerouted: bool
    # The error in units of the noise floor: the highest of each stretch of records.
    series: Series


@dataclass
class History:
    """What the previous dumped step of this rank hands to the next."""

    step: int | None = None
    parameters: parameters.Parameters = field(default_factory=dict)
    gradient_noise: float = 0.0
    rerouted: bool = False
    # Whether the next step was dumped, and so will ask for the parameters.
    goes_on: bool = True


def compare_with_golden(
    target: Trace, golden: Trace, step: int, history: History, settings: PrecisionSettings
) -> Comparison:
    """Steps must come in order: this updates `history`."""
    dtype = working_dtype(target, golden)
    base = settings.tolerance.noise or noise.rounding_floor(noise.epsilon(dtype))
    pairs = align(target, golden, settings.mapping, closeness=max(base, 0.02))
    weights = parameters.paired_parameters(target, pairs) if step or history.goes_on else {}
    levels = Levels(target, pairs)
    floor = Floor(target, levels, base, parameters.drift(weights) if step else {}, history.rerouted)
    walk = _Walk(target, golden, levels, floor, step)
    found = walk.first_divergence(_parameter_fault(weights, step, history, base))
    history.step, history.parameters = step, weights
    history.gradient_noise, history.rerouted = floor.worst["backward"], floor.rerouted
    sampled = [levels.pairs[r.key] for r in target.dump._sample if r.key in levels.pairs]
    compared = len(pairs) * sum(map(is_comparable, sampled)) // (len(sampled) or 1)
    series = walk.series()
    return Comparison(found, len(target.records), compared, dtype, base, history.rerouted, series)


class _WrongParameter(NamedTuple):
    parameter: parameters.Parameter
    cause: Cause


def _parameter_fault(
    weights: parameters.Parameters, step: int, history: History, floor: float
) -> _WrongParameter | None:
    if step == 0 or history.rerouted:
        return None
    if history.step == step - 1:
        wrong = parameters.badly_updated(weights, history.parameters, history.gradient_noise)
        return wrong and _WrongParameter(wrong, "update")
    wrong = parameters.already_apart(weights, floor)
    return wrong and _WrongParameter(wrong, "weights")


class _Walk:
    def __init__(
        self, target: Trace, golden: Trace, levels: Levels, floor: Floor, step: int
    ) -> None:
        self.target, self.levels, self.floor, self.step = target, levels, floor, step
        self.pairs = list(levels.pairs.values())
        self.explainer = Explainer(target, golden, self.levels, floor)
        self._reached, self._stretch = 0, stretch(len(target.records))
        self._peaks: dict[int, Point] = {}

    def first_divergence(self, wrong: _WrongParameter | None) -> Suspect | None:
        for index, pair in enumerate(self.pairs):
            self._reached = index
            if wrong and wrong.parameter.pair is pair:
                return self.explainer.blame_input(pair, wrong.parameter.slot, wrong.cause)
            phase = self.target.phase(pair.ours)
            if phase == "update":
                # Its results are judged in the next step, as parameters.
                if pair.firm and differing_argument(pair, _ARGUMENT_TOLERANCE):
                    return self.explainer.explain(pair)
                continue
            if phase == "forward" and (slot := self._wrong_as_loaded(pair)):
                return self.explainer.blame_input(pair, slot, "weights")
            if index == 0 and self._other_batch(pair):
                return self.explainer.blame_input(pair, "input.0", "data")
            self.floor.approach(pair)
            found = self.levels.of_outputs(pair)
            self._plot(pair, found)
            if self._diverges(pair, found):
                if pair.firm or self._persists(index):
                    return self.explainer.explain(pair)
            elif pair.ours.outputs:
                self.floor.note(pair, found)
        self._reached = len(self.pairs)
        return None

    def series(self) -> Series:
        """Call last. Past a fault, a sample shows whether the error lasts."""
        # The diagnosis did not read this far, and so does not rest on it.
        with contextlib.suppress(InputError):
            for pair in self.pairs[self._reached :: (self._stretch + 1) // 2]:
                if self.target.phase(pair.ours) != "update":
                    self.floor.approach(pair)
                    self._plot(pair, self.levels.of_outputs(pair))
        return Series(self._peaks.values())

    def _plot(self, pair: Pair, found: noise.Gap) -> None:
        record, base = pair.ours, self.floor.base
        position = self.target.position(record)
        peak = self._peaks.get(position // self._stretch)
        # The floor is never below its base, so most records need not be held against it.
        if peak and found.level <= peak.value * base:
            return
        excess = min(self.floor.excess(pair, found, excusing=found.level > base), _HIGHEST_EXCESS)
        if (peak is None or excess > peak.value) and is_comparable(pair):
            point = Point(position, record.key, self.target.phase(record), excess, excess > 1)
            self._peaks[position // self._stretch] = point

    def _wrong_as_loaded(self, pair: Pair) -> str | None:
        same_slots = pair.ours.is_module or pair.ours.name == pair.theirs.name
        if self.step > 0 or not (pair.firm and same_slots):
            return None
        for slot, ours in pair.ours.inputs.items():
            theirs = pair.theirs.inputs.get(slot)
            if not theirs or ours == theirs or not self.target.is_parameter(pair.ours, slot):
                continue
            if parameters.differs_as_loaded(ours, theirs):
                return slot
        return None

    def _other_batch(self, pair: Pair) -> bool:
        """Like a weight, an image or a feature is loaded, not computed, and so has no noise."""
        ours = operators.read_inputs(pair.ours).get("input.0")
        theirs = pair.theirs.inputs.get("input.0")
        if ours is None or theirs is None or self.target.position(pair.ours) > 0:
            return False
        is_batch = pair.firm and pair.ours.kind == "forward" and not ours.requires_grad
        return is_batch and parameters.differs_as_loaded(ours, theirs)

    def _diverges(self, pair: Pair, found: noise.Gap) -> bool:
        if found.level > self.floor.base and self.floor.excess(pair, found) > 1:
            return True
        if operators.takes_the_batch(pair.ours) and pair.firm and differing_indices(pair):
            return True
        # Below the floor, an output that follows a different setting is still no noise.
        if not (found.level and pair.firm) or pair.ours.scalars == pair.theirs.scalars:
            return False
        # Token counts are arguments too, and a dropout that is switched off ignores its rate.
        if self.floor.rerouted or operators.operator(pair.ours) in operators.RANDOM:
            return False
        return bool(differing_argument(pair, max(_ARGUMENT_TOLERANCE, self.floor.base)))

    def _persists(self, index: int) -> bool:
        """Two implementations of one formula differ on the way, and agree again at its end."""
        record = self.pairs[index].ours
        enclosing = self.levels.pairs.get(record.parent or "") if record.kind == "forward" else None
        witnesses = [enclosing] if enclosing else self.pairs[index + 1 :][:_PAIRS_THAT_CONFIRM]
        apart = [self.floor.excess(w, self.levels.of_outputs(w)) > 0.5 for w in witnesses]
        return sum(apart) >= len(apart) / 3
