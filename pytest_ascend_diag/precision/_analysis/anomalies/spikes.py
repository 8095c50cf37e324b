"""The first record of a step whose result is far larger than in the steps before."""

from __future__ import annotations

import math
import statistics
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from ..._readers.records import Record, Tensor
from .. import operators
from ..curves import Curve
from ..noise import LARGEST, is_masked, peak_of
from ..structure import Trace
from ..thresholds import (
    COMPOUNDING,
    GRADIENT_LEAP,
    LEAP,
    LEAST_HISTORY,
    LOSS_LEAP,
    PLAIN_LEAP,
    SCATTER_POWER,
    WINDOW,
)
from .sign import Kind, Place, Sign

# A tensor's place in every step: the call, the pass, the side and the slot.
_Signal = tuple[str, str, bool, str]
# Norm and root mean square. A longer batch changes one of them, and a spike both.
_Size = tuple[float, float]
_ALL_GRADIENTS: _Signal = ("", "", True, "")


class _Leap(NamedTuple):
    position: int
    record: Record
    slot: str
    excess: float
    times: float


def excess(value: float, before: Collection[float]) -> float:
    """How many times the usual size, over a power of the most that it rose to before."""
    usual = statistics.median(before)
    return value / usual / (max(before) / usual) ** SCATTER_POWER


def logged_leaps(curve: Curve) -> frozenset[int]:
    """The steps that a leap of the logged loss or gradient norm may stem from."""
    steps: set[int] = set()
    for metric, bar in (("loss", LOSS_LEAP), ("grad_norm", GRADIENT_LEAP)):
        before: deque[float] = deque(maxlen=WINDOW)
        for iteration, point in curve.log.points.items():
            value = getattr(point, metric)
            if value is None or not 0 < value < math.inf:
                continue
            if len(before) >= LEAST_HISTORY and excess(value, before) > bar:
                step = iteration - curve.first_iteration
                # A bad gradient shows in the loss only after the update.
                steps.update(range(step - curve.log.interval + (metric != "loss"), step + 1))
            else:
                before.append(value)
    return frozenset(steps)


class SpikeFinder:
    """Takes one rank's steps in order. `described` is whether case.yaml reports a symptom."""

    def __init__(self, rank: int, logged: Collection[int], described: bool) -> None:
        self._rank, self._logged, self._described = rank, logged, described
        self._history: dict[_Signal, deque[_Size]] = {}
        self._steps = 0
        # How many steps had enough before them.
        self.judged = 0

    def step(self, step: int, trace: Trace, place: Callable[[Record], Place]) -> Sign | None:
        sizes, holders = _measure(trace)
        in_log = step in self._logged
        least = 1 if in_log else LEAST_HISTORY
        self.judged += self._steps >= least
        leaps = {
            signal: found
            for signal, size in sizes.items()
            if len(before := self._history.get(signal, ())) >= least
            and (found := _leap(size, before))
        }
        total = leaps.pop(_ALL_GRADIENTS, (0.0,))[0] if _ALL_GRADIENTS in sizes else None
        leapt = [_Leap(*holders[s], s[3], *found) for s, found in leaps.items() if found[0] > LEAP]
        given = [leap for leap in leapt if leap.slot.startswith("input")]
        origin = _origin([leap for leap in leapt if leap not in given], trace, total, in_log)
        sign = None
        if origin:
            first, is_plain = origin
            handed_in = any(
                g.record is first.record and g.times * LEAP > first.times for g in given
            )
            witnessed = self._steps >= LEAST_HISTORY and (self._described or not handed_in)
            if is_plain or witnessed:
                where = trace, first.record, first.slot, place
                sign = sign_at("spike", step, self._rank, *where, first.times, handed_in)
        self._remember(sizes, anew=sign is not None)
        return sign

    def _remember(self, sizes: dict[_Signal, _Size], anew: bool) -> None:
        """After a spike the history starts anew, so that a lasting change is reported once."""
        if anew:
            self._history, self._steps = {}, 0
            return
        self._steps += 1
        for signal, size in sizes.items():
            self._history.setdefault(signal, deque(maxlen=WINDOW)).append(size)


def sign_at(
    kind: Kind,
    step: int,
    rank: int,
    trace: Trace,
    record: Record,
    slot: str,
    place: Callable[[Record], Place],
    times: float = 0.0,
    handed_in: bool = False,
) -> Sign:
    progress = trace.position(record) / len(trace.records)
    module = trace.module(record)
    return Sign(
        kind, step, rank, place(record), module, slot, record.kind, times, handed_in, progress
    )


def _leap(size: _Size, before: Collection[_Size]) -> tuple[float, float] | None:
    """Its excess, and how many times the usual size it is."""
    if size[0] <= next(iter(before))[0] * GRADIENT_LEAP:
        return None
    norms, levels = zip(*before, strict=True)
    least = min(excess(size[0], norms), excess(size[1], levels))
    return least, size[1] / statistics.median(levels)


def _origin(
    leaps: list[_Leap], trace: Trace, total: float | None, in_log: bool
) -> tuple[_Leap, bool] | None:
    """The first leap of the first pass that has one, and whether it needs no witness."""
    has_modules = any(record.is_module for record in trace.records)
    # One expert's gradient leaps with its share of the tokens, which the sum does not.
    reaches_total = total is None or total > GRADIENT_LEAP
    for kind in ("forward", "backward", "parameters_grad"):
        own = sorted((leap for leap in leaps if leap.record.kind == kind), key=lambda leap: leap[0])
        outer = [leap for leap in own if leap.record.is_module == has_modules]
        peak = max((leap.excess for leap in outer), default=0.0)
        plain = peak > PLAIN_LEAP and (kind == "forward" or reaches_total)
        if outer and (plain or in_log):
            marked = [leap for leap in own if leap.excess**COMPOUNDING >= peak]
            first = next(leap for leap in marked if leap.record.is_module == has_modules)
            return _innermost(first, marked, trace.records), plain
    return None


def _innermost(module: _Leap, leaps: list[_Leap], records: Sequence[Record]) -> _Leap:
    """The first call that leapt since the module before this one ended."""
    start = module.position
    while start and not (
        records[start - 1].is_module and records[start - 1].kind == module.record.kind
    ):
        start -= 1
    return next(leap for leap in leaps if leap.position >= start)


def _measure(trace: Trace) -> tuple[dict[_Signal, _Size], dict[_Signal, tuple[int, Record]]]:
    """Each signal's largest size in the step, whose micro-batches may vary in number."""
    sizes: dict[_Signal, _Size] = {}
    holders: dict[_Signal, tuple[int, Record]] = {}
    for position, record in enumerate(trace.records):
        name = record.name if record.is_module else _api_name(trace, record)
        for is_result, slot, tensor in _tensors(record):
            signal = name, record.kind, is_result, slot
            if (size := _size(tensor)) and size > sizes.get(signal, (0.0, 0.0)):
                sizes[signal], holders[signal] = size, (position, record)
    if norms := [size[0] for signal, size in sizes.items() if signal[1] == "parameters_grad"]:
        total = math.hypot(*norms)
        sizes[_ALL_GRADIENTS] = total, total
    return sizes, holders


def _api_name(trace: Trace, record: Record) -> str:
    """Counters shift when an expert gets no token, so the module tells calls apart if it can."""
    widths = [tensor.shape[-1:] for tensor in record.outputs.values()][:1]
    module = trace.module(record)
    return f"{record.name} {module}" if module else f"{record.key} {widths}"


def _tensors(record: Record) -> Iterator[tuple[bool, str, Tensor]]:
    for slot, tensor in operators.read_inputs(record).items():
        if slot.startswith(("input.", "kwargs.")):
            yield False, f"input {slot}", tensor
    for slot, tensor in operators.results(record).items():
        # An API's other results are masks, statistics and buffers, whose sizes mean little.
        in_graph = record.kind != "forward" or tensor.requires_grad
        if record.is_module or (in_graph and tensor.numel > 1):
            yield True, slot, tensor


def _size(tensor: Tensor) -> _Size | None:
    if not tensor.is_float or is_masked(tensor):
        return None
    peak = peak_of(tensor)
    if tensor.norm is None:
        return (peak, peak) if 0 < peak < math.inf else None
    # A half-precision Norm can overflow although every element is finite.
    overflowed = tensor.norm == math.inf and 0 < peak < math.inf
    norm = max(peak, LARGEST["float16"]) if overflowed else tensor.norm
    return (norm, norm / math.sqrt(tensor.numel or 1)) if 0 < norm < math.inf else None
