"""Parameters that should be equal on two ranks, and are not.

No dump says which parameters are shards, so that is read off the pair of ranks itself.
"""

from __future__ import annotations

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..._readers.records import Dump, Tensor
from ..noise import epsilon, peak_of
from ..pooling import scaled
from ..thresholds import DISTINCT_VALUES, EXTREMES_BY_CHANCE, MOSTLY, NEAR, SAME
from .sign import Place, Sign

# Each rank is held against the most similar of this many others.
_MOST_PEERS = 64
_NORM = re.compile(r"norm|(?:^|\.)ln_?\w?\.", re.IGNORECASE)
# Each rank has its own, under the same name.
_LOCAL = re.compile(r"(?<!shared_)experts?\b|\.mixer\.")
_ENDS = re.compile(r"embed|wte|lm_head|output_layer")


class Parameter(NamedTuple):
    tensor: Tensor
    place: Place
    # A norm's weight or bias, at the full width of what it normalises.
    is_whole_norm: bool


Parameters = Mapping[str, Parameter]


def dumped_parameters(dump: Dump) -> Parameters:
    found: dict[str, Parameter] = {}
    for record in dump.records:
        if record.is_module and record.kind == "forward":
            widths = {tensor.shape[-1:] for tensor in record.outputs.values()}
            for slot, tensor in record.inputs.items():
                if slot.startswith("parameters.") and _has_statistics(tensor):
                    whole = tensor.shape in widths and bool(_NORM.search(record.name))
                    name = f"{record.path}.{slot.removeprefix('parameters.')}"
                    found.setdefault(name, Parameter(tensor, (dump.file, record.key), whole))
    return found


def monitored_parameters(
    tensors: Mapping[str, Tensor], places: Mapping[str, Place], kind: str
) -> Parameters:
    # A sharded optimizer leaves each rank its own part of every reduced gradient.
    widths = {t.shape[1:] for t in tensors.values() if t.shape[1:] and kind == "weights"}
    return {
        name: Parameter(t, places[f"{kind} {name}"], t.shape in widths and bool(_NORM.search(name)))
        for name, t in tensors.items()
        if _has_statistics(t)
    }


def differing_replica(step: int, ranks: Mapping[int, Parameters], phase: str) -> Sign | None:
    """The rank in the minority is named; of two, the higher."""
    alike: dict[frozenset[tuple[str, Tensor]], list[int]] = defaultdict(list)
    for rank, parameters in sorted(ranks.items()):
        alike[frozenset((name, p.tensor) for name, p in parameters.items())].append(rank)
    groups = sorted(alike, key=lambda group: -len(alike[group]))
    for index, group in enumerate(groups[1:], 1):
        rank = alike[group][0]
        earlier = groups[: min(index, _MOST_PEERS)]
        peers = [g for g in earlier if ranks[alike[g][0]].keys() == ranks[rank].keys()]
        if not peers:
            continue
        peer = alike[max(peers, key=lambda other: len(other & group))][0]
        if names := _wrongly_apart(ranks[rank], ranks[peer]):
            module, _, tensor = names[0].rpartition(".")
            place = ranks[rank][names[0]].place
            where = step, rank, place, module or tensor, tensor, phase
            return Sign("replicas_differ", *where, peer=peer, count=len(names))
    return None


def agree(ours: Tensor, theirs: Tensor) -> bool:
    peak = peak_of(ours)
    scales = peak, peak, peak, ours.norm or 0
    pairs = zip(ours[2:6], theirs[2:6], scales, strict=True)
    # A value that is not finite is another analysis's, and compares as equal here.
    return not any(math.inf > abs((a or 0) - (b or 0)) > SAME * scale for a, b, scale in pairs)


def _wrongly_apart(ours: Parameters, theirs: Parameters) -> list[str]:
    """The furthest apart first. One gradient that differs makes clipping rescale them all."""
    pairs = {
        name: (own.tensor, theirs[name].tensor)
        for name, own in ours.items()
        if own.tensor.shape == theirs[name].tensor.shape and not _LOCAL.search(name)
    }
    apart = [name for name, pair in pairs.items() if not agree(*pair)]
    differing = set(apart)
    equal = {name for name in pairs if name not in differing and _is_distinctive(pairs[name][0])}
    ratios = [a.norm / b.norm for a, b in pairs.values() if a.norm and b.norm]
    factor = statistics.median_low([*filter(math.isfinite, ratios)] or [1.0])
    fitted = {name: (pairs[name][0], scaled(pairs[name][1], factor)) for name in apart}
    apart.sort(key=lambda name: -_distance(*fitted[name]))
    alike = equal | {name for name in apart if _is_near(*fitted[name])}
    # Where no shape is recorded, any parameter may be a matrix.
    matrices = [name for name in (*equal, *apart) if len(pairs[name][0].shape) != 1]
    if matrices and len(alike.intersection(matrices)) >= MOSTLY * len(matrices):
        return apart
    # Pipeline stages number their layers alike, but only one of them has each end of the model.
    same_layers = bool(equal) or any(map(_ENDS.search, pairs))
    # By role, the layers in which it is equal or nearly so, less those in which it is not.
    votes: dict[str, int] = defaultdict(int)
    for name in (*equal, *apart):
        votes[_role(name)] += 1 if name in alike else -1
    replicated = {_role(name) for name in equal if votes[_role(name)] >= 0}
    replicated |= {role for role, count in votes.items() if count > 0}
    return [n for n in apart if _role(n) in replicated or (same_layers and ours[n].is_whole_norm)]


def _distance(ours: Tensor, theirs: Tensor) -> float:
    """For one element."""
    both = zip(ours[2:6], theirs[2:6], (1, 1, 1, math.sqrt(ours.numel or 1)), strict=True)
    gaps = (abs((a or 0) - (b or 0)) / root for a, b, root in both)
    return max(filter(math.isfinite, gaps), default=0.0)


def _role(name: str) -> str:
    return re.sub(r"(?<![^.])\d+(?![^.])", "", name)


def _has_statistics(tensor: Tensor) -> bool:
    return tensor.is_float and (tensor.max is not None or tensor.norm is not None)


def _is_distinctive(tensor: Tensor) -> bool:
    """Not constant, and not constant but for a few updates of equal size, as Adam's first are."""
    if tensor.max is None or tensor.min is None:
        return bool(tensor.norm) and len(tensor.shape) > 1
    spread, peak = tensor.max - tensor.min, peak_of(tensor)
    least = max(DISTINCT_VALUES * epsilon(tensor.dtype), NEAR) * peak
    return spread > least and abs(tensor.max + tensor.min) > SAME * peak / epsilon("float16")


def _is_near(ours: Tensor, theirs: Tensor) -> bool:
    """Far nearer than two independent samples of the same distribution would be."""
    if None in (*ours[2:6], *theirs[2:6]) or not ours.shape or not _is_distinctive(ours):
        return False
    (high, low, mean, norm), other = ([value or 0.0 for value in t[2:6]] for t in (ours, theirs))
    root = math.sqrt(ours.numel)
    deviation = math.sqrt(max((norm / root) ** 2 - mean**2, 0))
    in_extremes = EXTREMES_BY_CHANCE * deviation
    chance = in_extremes, in_extremes, deviation / root, deviation
    gaps = zip((high, low, mean, norm), other, chance, strict=True)
    return all(abs(a - b) <= NEAR * usual for a, b, usual in gaps)
