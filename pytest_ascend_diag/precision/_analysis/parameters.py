"""Whether two runs enter a step with the same parameters, and if not, whose doing that is."""

from __future__ import annotations

import math
import statistics
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .._readers.records import Tensor
from . import thresholds
from .alignment import Pair
from .noise import epsilon, peak_of, rounding_floor, statistics_gap
from .structure import Trace, fingerprint


class Parameter(NamedTuple):
    """A parameter of both runs, at the first record that uses it."""

    pair: Pair
    slot: str
    ours: Tensor
    theirs: Tensor

    @property
    def level(self) -> float:
        return statistics_gap(self.ours, self.theirs).level

    @property
    def is_matrix(self) -> bool:
        return len(self.ours.shape) > 1


Parameters = dict[Hashable, Parameter]


def paired_parameters(target: Trace, pairs: Sequence[Pair]) -> Parameters:
    found: Parameters = {}
    seen = set()
    for pair in pairs:
        if pair.ours.kind != "forward" or target.phase(pair.ours) != "forward":
            continue
        for slot, ours in pair.ours.inputs.items():
            theirs = pair.theirs.inputs.get(slot)
            if theirs and theirs.numel == ours.numel and target.is_parameter(pair.ours, slot):
                identity = fingerprint(ours), fingerprint(theirs)
                if identity not in seen:
                    seen.add(identity)
                    found[pair.ours.key, slot] = Parameter(pair, slot, ours, theirs)
    return found


def differs_as_loaded(ours: Tensor, theirs: Tensor) -> bool:
    """Before any update, only the storage format may tell two copies of a weight apart."""
    coarser = max(epsilon(ours.dtype), epsilon(theirs.dtype))
    limit = max(thresholds.ONE_STEP * coarser, rounding_floor(0))
    return ours.numel == theirs.numel and statistics_gap(ours, theirs).level > limit


def buffers_differ(ours: Tensor, theirs: Tensor) -> bool:
    """Each extreme by its own size: the smallest of a rotation's frequencies matters too."""
    if ours.shape != theirs.shape or None in (*ours[2:4], *theirs[2:4]) or not ours.is_float:
        return False
    limit = rounding_floor(0)
    return any(
        abs(a - b) > limit * abs(b)
        for a, b in zip(ours[2:4], theirs[2:4], strict=True)
        if a is not None and b is not None
    )


def fresh(parameters: Parameters) -> list[Parameter]:
    """Matrices that consist of updates alone. Adam's are signs, which noise can flip."""
    limit = _typical_peak(parameters) / thresholds.FRESH
    return [p for p in parameters.values() if p.is_matrix and peak_of(p.ours) < limit]


def drift(parameters: Parameters) -> dict[str, float]:
    """The noise that earlier updates left in the parameters, by the record that takes it in.

    Adam turns a gradient that is only rounding noise, such as a key bias's, into full-sized
    steps. Such a parameter differs wholly but is tiny, so all are measured against a typical one.
    """
    typical = _typical_peak(parameters)
    levels: dict[str, float] = {}
    for parameter in parameters.values():
        share = min(1.0, peak_of(parameter.ours) / typical) if typical else 1.0
        key = parameter.pair.ours.key
        level = max(parameter.level * share, min(parameter.level, thresholds.LEAST_DRIFT))
        levels[key] = max(levels.get(key, 0.0), level)
    return levels


def _typical_peak(parameters: Parameters) -> float:
    return statistics.median([peak_of(p.ours) for p in parameters.values() if p.is_matrix] or [0.0])


def already_apart(parameters: Parameters, floor: float) -> Parameter | None:
    """For a step whose predecessor was not dumped: most matrices differ beyond healthy drift."""
    matrices = [p for p in parameters.values() if p.is_matrix]
    apart = [p for p in matrices if p.level > max(floor, thresholds.TIGHT_GRADIENTS)]
    return apart[0] if len(apart) > len(matrices) / 2 else None


def badly_updated(now: Parameters, before: Parameters, gradient_noise: float) -> Parameter | None:
    """The first matrix that the update took somewhere else than in the other run."""
    noisy = [parameter.ours for parameter in fresh(now)]
    matrices = [(now[name], before[name]) for name in now if name in before and now[name].is_matrix]
    if gradient_noise < thresholds.TIGHT_GRADIENTS:
        for parameter, earlier in matrices:
            floor = rounding_floor(epsilon(parameter.ours.dtype))
            if parameter.ours in noisy:
                # A single flipped sign moves the Mean by a whole update.
                theirs = parameter.theirs._replace(mean=parameter.ours.mean)
                parameter, floor = parameter._replace(theirs=theirs), math.sqrt(floor)
            inherited = max(gradient_noise, earlier.level)
            if parameter.level > max(floor, thresholds.PLAINLY_BAD * inherited):
                return parameter
    # In half precision one wrong update is no larger than rounding, but it moves every matrix.
    moves = [
        (p, off)
        for p, earlier in matrices
        if p.ours not in noisy
        for off in _extremes_off(p, earlier)
    ]
    parted = [parameter for parameter, off in moves if off]
    return parted[0] if len(parted) > max(len(moves) / 2, thresholds.STRAY_EXTREMES) else None


def _extremes_off(now: Parameter, before: Parameter) -> list[bool]:
    off = []
    for name in ("max", "min"):
        ours, theirs, our_last, their_last = values = [
            getattr(tensor, name) for tensor in (now.ours, now.theirs, before.ours, before.theirs)
        ]
        if None not in values and now.ours.dtype == now.theirs.dtype:
            moved = max(abs(ours - our_last), abs(theirs - their_last))
            parted = abs(ours - theirs) - abs(our_last - their_last)
            off.append(
                parted
                > max(thresholds.SHARE_OF_MOVE * moved, rounding_floor(0) * peak_of(now.ours))
            )
    return off
