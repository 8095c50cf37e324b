"""E01 and E02: compares one step with the golden run's."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from .._settings import PrecisionSettings
from . import noise, parameters
from .alignment import align
from .divergence import Walk, WrongParameter
from .floor import Floor, working_dtype
from .levels import Grain, Levels, grain_of
from .response import responses
from .series import Series
from .structure import Trace
from .suspects import Suspect

# With fewer pairs, decoding them all is quicker.
_WORTH_SCREENING = 4000


@dataclass
class Comparison:
    """One step of one rank, or of the joined ranks, against the golden run."""

    suspect: Suspect | None
    records: int
    # Pairs in which at least one output had statistics or a tensor file on both sides.
    compared: int
    dtype: str
    floor: float
    rerouted: bool
    # The error in units of the noise floor: the highest of each stretch of records.
    series: Series
    grain: Grain
    # The first record that differs, but whose difference reaches neither loss nor gradient.
    harmless: str | None = None
    # Whether the floor was measured on a perturbed golden run.
    measured: bool = False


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
    target: Trace,
    golden: Trace,
    step: int,
    history: History,
    settings: PrecisionSettings,
    pooled_rows: tuple[int, int] | None = None,
    perturbed: Trace | None = None,
) -> Comparison:
    """Steps must come in order: this updates `history`. Joined runs give their samples' numbers."""
    dtype = working_dtype(target, golden)
    base = settings.tolerance.noise or noise.rounding_floor(noise.epsilon(dtype))
    pairs = align(target, golden, settings.mapping, base)
    weights = parameters.paired_parameters(target, pairs) if step or history.goes_on else {}
    levels = Levels(target, pairs, grain_of(target, golden, pooled_rows), dtype)
    floor = Floor(target, levels, base, weights if step else {}, history.rerouted)
    floor.by_dtype = not settings.tolerance.noise
    floor.measured = responses(golden, perturbed) if perturbed else {}
    drifting = {parameter.pair.ours.key for parameter in weights.values() if step}
    wanted = list(range(len(pairs)))
    if len(pairs) > _WORTH_SCREENING and target.dump._figures and golden.dump._figures:
        # It needs NumPy, whose import is a tenth of a small case's time.
        from .screening import worth_a_look

        wanted = worth_a_look(target, golden, pairs, 0 if perturbed else base, drifting)
    walk = Walk(target, golden, levels, floor, step, wanted)
    found = walk.first_divergence(_parameter_fault(weights, step, history, base))
    history.step, history.parameters = step, weights
    history.gradient_noise, history.rerouted = floor.gradient_noise, floor.rerouted
    return Comparison(
        found,
        *_coverage(target, levels),
        dtype,
        base,
        history.rerouted,
        walk.series(),
        levels.grain,
        walk.harmless,
        bool(perturbed),
    )


def _coverage(target: Trace, levels: Levels) -> tuple[int, int]:
    """How many records count, and how many were compared; in a large dump, by a sample."""
    sampled = [r for r in target.dump._sample if r.key in levels.pairs]
    compared = sum(levels.is_compared(r, in_full=False) for r in sampled)
    # An optimizer makes several calls for each weight, and a dump may lack them all.
    updates = itertools.takewhile(lambda r: target.phase(r) == "update", reversed(target.records))
    records = len(target.records) - sum(r.key not in levels.pairs for r in updates)
    return records, len(levels.pairs) * compared // (len(sampled) or 1)


def _parameter_fault(
    weights: parameters.Parameters, step: int, history: History, floor: float
) -> WrongParameter | None:
    if step == 0 or history.rerouted:
        return None
    if history.step == step - 1:
        wrong = parameters.badly_updated(weights, history.parameters, history.gradient_noise)
        return wrong and WrongParameter(wrong, "update")
    wrong = parameters.already_apart(weights, floor)
    return wrong and WrongParameter(wrong, "weights")
