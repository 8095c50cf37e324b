"""Whether two runs enter a step with the same parameters, and if not, whose doing that is."""

from __future__ import annotations

import statistics
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .._readers.records import Tensor
from .alignment import Pair
from .noise import epsilon, rounding_floor, statistics_gap
from .structure import Trace, fingerprint

# Gradients that agree this well leave no excuse for a parameter that does not.
_TIGHT_GRADIENTS = 1e-3
# An update is off when the runs part by this share of the distance that they moved.
_SHARE_OF_MOVE = 0.3
# However small, a bias that drifted shifts all that follows in one direction.
_LEAST_DRIFT = 2e-4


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
    limit = max(1.5 * coarser, rounding_floor(0))
    return ours.numel == theirs.numel and statistics_gap(ours, theirs).level > limit


def drift(parameters: Parameters) -> dict[str, float]:
    """The noise that earlier updates left in the parameters, by the record that takes it in.

    Adam turns a gradient that is only rounding noise, such as a key bias's, into full-sized
    steps. Such a parameter differs wholly but is tiny, so all are measured against a typical one.
    """
    peaks = [_peak(p.ours) for p in parameters.values() if p.is_matrix]
    typical = statistics.median(peaks) if peaks else 0.0
    levels: dict[str, float] = {}
    for parameter in parameters.values():
        share = min(1.0, _peak(parameter.ours) / typical) if typical else 1.0
        key = parameter.pair.ours.key
        level = max(parameter.level * share, min(parameter.level, _LEAST_DRIFT))
        levels[key] = max(levels.get(key, 0.0), level)
    return levels


def already_apart(parameters: Parameters, floor: float) -> Parameter | None:
    """For a step whose predecessor was not dumped: most matrices differ beyond healthy drift."""
    matrices = [p for p in parameters.values() if p.is_matrix]
    apart = [p for p in matrices if p.level > max(floor, _TIGHT_GRADIENTS)]
    return apart[0] if len(apart) > len(matrices) / 2 else None


def badly_updated(now: Parameters, before: Parameters, gradient_noise: float) -> Parameter | None:
    """The first matrix that the update took somewhere else than in the other run."""
    matrices = [(now[name], before[name]) for name in now if name in before and now[name].is_matrix]
    if gradient_noise < _TIGHT_GRADIENTS:
        for parameter, earlier in matrices:
            floor = rounding_floor(epsilon(parameter.ours.dtype))
            if parameter.level > max(floor, 10 * gradient_noise, 10 * earlier.level):
                return parameter
    # In half precision one wrong update is no larger than rounding, but it moves every matrix.
    moves = [(p, off) for p, earlier in matrices for off in _extremes_off(p, earlier)]
    parted = [parameter for parameter, off in moves if off]
    return parted[0] if len(parted) > max(len(moves) / 2, 3) else None


def _extremes_off(now: Parameter, before: Parameter) -> list[bool]:
    off = []
    for name in ("max", "min"):
        ours, theirs, our_last, their_last = values = [
            getattr(tensor, name) for tensor in (now.ours, now.theirs, before.ours, before.theirs)
        ]
        if None not in values and now.ours.dtype == now.theirs.dtype:
            moved = max(abs(ours - our_last), abs(theirs - their_last))
            parted = abs(ours - theirs) - abs(our_last - their_last)
            off.append(parted > max(_SHARE_OF_MOVE * moved, rounding_floor(0) * _peak(now.ours)))
    return off


def _peak(tensor: Tensor) -> float:
    return max(abs(tensor.max or 0), abs(tensor.min or 0))
