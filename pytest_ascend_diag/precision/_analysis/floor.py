"""How far rounding alone can take two healthy runs apart, at each point of a step."""

from __future__ import annotations

import copy
import math
from collections import Counter, deque
from collections.abc import Mapping

from .._readers.records import Record, Tensor
from . import operators
from .alignment import Pair
from .levels import Levels
from .noise import NO_GAP, Gap, epsilon, hidden_noise, outlier_factor, rounding_floor
from .parameters import Parameters, drift, fresh
from .passes import weight_of
from .structure import Trace
from .thresholds import (
    AFTER_A_FLIP,
    AFTER_REROUTING,
    COMMON_DTYPE,
    EXTREMES_OF_GRADIENTS,
    GAIN,
    HUGE,
    LEAST_EXPECTED_TOKENS,
    MODEST_GAIN,
    MOST_FLIP_NOISE,
    MOST_RECEIVED,
    NEAR_TIES,
    NOISIEST,
    RECENT_RECORDS,
    RESCALED,
    SINGLE_ELEMENTS,
    STRAY_TOKENS,
)


def working_dtype(target: Trace, golden: Trace) -> str:
    """The coarsest dtype that both runs compute in, or that one of them mostly does.

    A few coarse tensors in one run only are a finding, and must not raise the floor.
    """
    counts = [
        Counter(t.dtype for r in trace.dump._sample for t in r.outputs.values() if t.is_float)
        for trace in (target, golden)
    ]
    shared = counts[0].keys() & counts[1].keys()
    common = {
        dtype for count in counts for dtype, n in count.items() if n >= COMMON_DTYPE * count.total()
    }
    return max(shared | common, key=epsilon, default="float32")


def _has_kinks(trace: Trace) -> bool:
    if trace.operator_names - {""}:
        return bool(trace.operator_names & operators.KINKED)
    # With modules only, a ReLU shows by its class or by the exact zeros it leaves.
    return any(
        any(kind in record.name for kind in ("ReLU", "MaxPool"))
        or any(t.requires_grad and t.min == 0 and (t.max or 0) > 1 for t in record.inputs.values())
        for record in trace.records
    )


class _Recent:
    def __init__(self) -> None:
        self.levels: deque[float] = deque(maxlen=RECENT_RECORDS)
        self.least = 0.0

    @property
    def typical(self) -> float:
        """High among the recent levels, but not the highest."""
        ranked = sorted(self.levels)
        return max(ranked[-math.ceil(NOISIEST * len(ranked))] if ranked else 0.0, self.least)


class Floor:
    """Starts at `base`, from the dtype, and follows the noise seen so far in the step.

    `updated` are the parameters, if an update has left its noise in them.
    """

    def __init__(
        self, target: Trace, levels: Levels, base: float, updated: Parameters, rerouted: bool
    ) -> None:
        self.base, self.rerouted = base, rerouted
        # One rounding step, and the lower floor that serves where several signs agree.
        self.step, self.modest = base / GAIN, base * (MODEST_GAIN / GAIN)
        self._drift, self.inherited = drift(updated), 0.0
        # Whether a float32 call in a half-precision run may have a floor of its own.
        self.by_dtype = True
        # By the golden run's key, each record's response to one rounding step in the inputs.
        self.measured: Mapping[str, float] = {}
        # Fresh weights and what was made of them: their norms, by size.
        self._fresh: dict[int, list[float]] = {}
        for parameter in fresh(updated):
            self._fresh.setdefault(parameter.ours.numel, []).append(parameter.ours.norm or 0.0)
        self._from_fresh: set[str] = set()
        self.worst = {"forward": 0.0, "backward": 0.0}
        self._target, self._gaps = target, levels
        self._levels, self._bulks = _Recent(), _Recent()
        self._swings: deque[float] = deque(maxlen=RECENT_RECORDS)
        self._kinked = _has_kinks(target)
        # In half precision a flip hides in the noise; in float32 it shows as soon as it happens.
        self.coarse = base >= rounding_floor(epsilon("float16"))
        self._routed = self._flipped = self._outliers = False

    @property
    def ambient(self) -> float:
        return self._levels.typical

    @property
    def gradient_noise(self) -> float:
        """In half precision, elements that differ at all do so by a step, which statistics hide."""
        seen = self.worst["backward"]
        return max(seen, self.step) if seen and self.coarse else seen

    def copy(self) -> Floor:
        """To look ahead with."""
        other = copy.copy(self)
        for name in ("_levels", "_bulks", "_swings", "worst", "_fresh"):
            setattr(other, name, copy.deepcopy(getattr(self, name)))
        return other

    def may_exceed(self, found: Gap) -> bool:
        """Whether `excess`, which is slower, is worth asking."""
        is_tighter = self.coarse or bool(self.measured)
        return found.level > (rounding_floor(0) if is_tighter else self.base)

    def approach(self, pair: Pair) -> None:
        """Call on each pair before judging it."""
        received, drift = self._received_noise(pair), self._drift.get(pair.ours.key, 0.0)
        if received or drift:
            self.inherited = max(self.inherited, min(received, MOST_RECEIVED[self.coarse]), drift)
            self._levels.least = self._bulks.least = self.inherited
        self._follow_routing(pair.ours, pair.theirs)
        if self._fresh:
            self._follow_fresh(pair.ours)
        if self.coarse and not self._outliers and self._target.phase(pair.ours) == "forward":
            self._outliers = any(outlier_factor(t) > HUGE for t in pair.theirs.outputs.values())
        if self._kinked and not self._flipped and self._target.phase(pair.ours) != "forward":
            self._flipped = self.coarse or self._gaps.of_inputs(pair).level > self.base

    def note(self, pair: Pair, noise: Gap) -> None:
        """Call on each pair that was judged to be noise."""
        if pair.ours.key in self._from_fresh:
            return
        phase = self._target.phase(pair.ours)
        if noise.level > self.worst[phase]:
            self.worst[phase] = noise.level
        self._levels.levels.append(noise.level)
        self._bulks.levels.append(noise.bulk)
        self._swings.append(noise.swing)

    def excess(self, pair: Pair, found: Gap, *, excusing: bool = True) -> float:
        """How many times the floor a difference is; above 1, it is no noise.

        With `excusing`, the noise in the record's own inputs raises the floor.
        """
        if (response := self.measured.get(pair.theirs.key)) is not None:
            # The statistics themselves are rounded to the dtype.
            step = max((epsilon(t.dtype) for t in pair.ours.outputs.values()), default=0.0)
            return found.level / max(GAIN * response, step, rounding_floor(0))
        incoming = self._gaps.of_inputs(pair).level if excusing else 0.0
        base = self.base * (SINGLE_ELEMENTS if self._outliers else 1)
        # Capped, so that a fault in an unrecorded operation cannot excuse its own effect.
        level = max(GAIN * self._levels.typical, min(MODEST_GAIN * incoming, GAIN * base))
        bulk = GAIN * self._bulks.typical
        if self.rerouted:
            level, bulk = map(max, (level, bulk), AFTER_REROUTING)
        elif self._may_have_flipped(pair.ours):
            level, bulk = map(max, (level, bulk), AFTER_A_FLIP)
            # Many flips together do move Norm.
            bulk = max(bulk, self.ambient, GAIN * min(incoming, MOST_FLIP_NOISE) * self._kinked)
        else:
            bulk = max(bulk, MODEST_GAIN * self._levels.typical)
        forward, swing = self._target.phase(pair.ours) == "forward", max(self._swings, default=0.0)
        if self.coarse and not forward:
            # Where a gradient cancels, its noise grows from call to call. A fault leaps.
            level, bulk = (max(floor, MODEST_GAIN * swing) for floor in (level, bulk))
        scale = max(RESCALED, MODEST_GAIN * swing)
        if self.coarse and _is_unsteady(pair.ours, found.statistic):
            level = max(level, SINGLE_ELEMENTS * base if forward else EXTREMES_OF_GRADIENTS)
        if pair.ours.key in self._from_fresh:
            # With noise e in the gradients, a share e of the signs flips, each by its full size.
            base = max(base, GAIN * math.sqrt(base))
        level, bulk, scale = (max(base, floor) for floor in (level, bulk, scale))
        excess = max(found.level / level, found.bulk / bulk, found.scale / scale)
        if self.coarse and self.by_dtype and found.level:
            # One flipped element of an input, which its statistics hide, can move an extreme.
            spread = found.bulk if found.statistic in ("Max", "Min") else found.level
            return max(excess, spread / self._float32_floor(pair))
        return excess

    def _float32_floor(self, pair: Pair) -> float:
        """A call in float32 has only the noise of its inputs, which earlier records show too."""
        ours, theirs = pair.ours, pair.theirs
        tensors = (t for r in (ours, theirs) for t in (*r.inputs.values(), *r.outputs.values()))
        if ours.is_module or ours.kind != "forward" or not pair.firm:
            return math.inf
        if any(t.dtype != "float32" for t in tensors) or operators.communicates(ours):
            return math.inf
        inputs = self._gaps.inputs(pair).values()
        arriving = [
            hidden_noise(a, b) if b and a.numel == b.numel > 1 else math.inf for a, b in inputs
        ]
        return max(rounding_floor(0), GAIN * max([*(arriving or [math.inf]), *self._levels.levels]))

    def _follow_fresh(self, record: Record) -> None:
        """Their noise goes with their results, until those are added to something larger."""
        twin = self._target.twin(self._target.reader(record))
        given = [*self._target.inputs(record).values(), *twin.inputs.values()]
        # Through a cast, a norm stays the same to a rounding step.
        if operators.operator(twin) in operators.SUMMING or not any(
            math.isclose(tensor.norm or 0, norm, rel_tol=epsilon("bfloat16"))
            for tensor in given
            for norm in self._fresh.get(tensor.numel, ())
        ):
            return
        self._from_fresh.add(record.key)
        arriving = [tensor.norm for tensor in record.inputs.values()]
        for tensor in record.outputs.values():
            if tensor.norm and tensor.norm not in arriving:
                self._fresh.setdefault(tensor.numel, []).append(tensor.norm)

    def _follow_routing(self, ours: Record, theirs: Record) -> None:
        if self.rerouted or not (self.worst["forward"] or self.inherited):
            return
        if self.coarse and not self._routed:
            selects = operators.operator(ours) in operators.SELECTING
            self._routed = selects or "expert" in ours.name.lower()
        if not self._gaps.grain.is_exact:
            return
        for own, other in ((ours.inputs, theirs.inputs), (ours.outputs, theirs.outputs)):
            for slot, tensor in own.items():
                if slot in other and tensor.shape != other[slot].shape:
                    noise = max(self.worst["forward"], self.inherited)
                    self.rerouted |= _few_rows_apart(tensor, other[slot], noise)

    def _received_noise(self, pair: Pair) -> float:
        """A pipeline stage takes in the noise of all before it, and they judge their own faults."""
        if operators.operator(pair.ours) in operators.RECEIVES:
            return self._gaps.of_outputs(pair).level
        first = pair.ours.inputs.get("input.0") if pair.ours is self._target.records[0] else None
        if first and first.requires_grad and not self._target.is_parameter(pair.ours, "input.0"):
            return self._gaps.by_input(pair).get("input.0", NO_GAP).level
        return 0.0

    def _may_have_flipped(self, record: Record) -> bool:
        if self._routed or (self.coarse and operators.communicates(record)):
            return True
        if not (self._kinked and self.worst["forward"]) or self._target.phase(record) == "forward":
            return False
        if record.kind == "backward" and record.is_module:
            # A module with parameters of its own is a plain layer; any other may hide a kink.
            return self._flipped or not weight_of(self._target.twin(record))
        return (
            self._flipped
            or operators.communicates(record)
            or operators.operator(record) in operators.KINKED
        )


def _is_unsteady(record: Record, statistic: str) -> bool:
    """Extremes are single elements, and the gradient of a vector is only a few long sums."""
    if statistic in ("Max", "Min"):
        return True
    return record.kind != "forward" and any(len(t.shape) == 1 for t in record.outputs.values())


def _few_rows_apart(ours: Tensor, theirs: Tensor, noise: float) -> bool:
    if not (ours.shape and theirs.shape):
        return False
    expected = NEAR_TIES * noise * max(ours.shape[0], theirs.shape[0])
    near = abs(ours.shape[0] - theirs.shape[0]) <= STRAY_TOKENS + expected
    return ours.shape[1:] == theirs.shape[1:] and expected > LEAST_EXPECTED_TOKENS and near
