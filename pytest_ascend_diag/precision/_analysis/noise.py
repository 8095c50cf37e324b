"""How far two tensors differ.

Every difference is expressed as a *level*: the relative error per element that would explain
it. Independent errors average out in Norm and Mean, so a small change in those has a high level,
above all in a large tensor. One floor then serves every statistic and size.
"""

from __future__ import annotations

import functools
import math
from pathlib import Path
from typing import NamedTuple

from .._readers.records import Tensor
from .._readers.tensors import load_tensor
from .thresholds import (
    ALIKE,
    FEWEST_RESCALED,
    FILL_OVER_SCORES,
    GAIN,
    MODEST_GAIN,
    ORDINARY_TAILS,
    SHARED_IN_MEAN,
    SHARED_IN_NORM,
    STANDARD_ERRORS,
    SUMMATION_ERROR,
)

_EPSILONS = {"float64": 2.0**-52, "float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}
_EPSILON_OF_FP8 = 2.0**-3
# Small float16 numbers are subnormal, and move in steps of this size whatever their own.
_FLOAT16_QUANTUM = 2.0**-24
LARGEST = {"float16": 65504.0, "bfloat16": 3.38e38, "float32": 3.4e38}
# The mildest stand-in for -inf is BERT's -10000, which bfloat16 rounds to -9984.
MASK_FILL = -9e3
_CHUNK = 1 << 22
_SHAPES_CACHED = 1 << 12


class Gap(NamedTuple):
    """`relative` is the plain relative error of `statistic`, the one with the highest level."""

    level: float
    statistic: str = ""
    relative: float = 0.0
    # The level of what a few wholly changed elements could not explain: a change in Norm.
    bulk: float = 0.0
    # The level of a factor by which Max, Min and Norm all differ, as neither noise nor flips do.
    scale: float = 0.0
    # The level of a matrix's change in Norm, if that were all an error common to its elements.
    swing: float = 0.0


NO_GAP = Gap(0.0)


@functools.cache
def epsilon(dtype: str) -> float:
    return _EPSILONS.get(dtype, _EPSILON_OF_FP8 if dtype.startswith("float8") else 0.0)


def rounding_step(machine_epsilon: float) -> float:
    return max(machine_epsilon, SUMMATION_ERROR)


def rounding_floor(machine_epsilon: float) -> float:
    return GAIN * rounding_step(machine_epsilon)


def rounding_slack(tensor: Tensor) -> float:
    """How far rounding can move a statistic that an operator should keep exactly."""
    return MODEST_GAIN * rounding_step(epsilon(tensor.dtype))


def peak_of(tensor: Tensor) -> float:
    return max(abs(tensor.max or 0.0), abs(tensor.min or 0.0))


def is_masked(tensor: Tensor) -> bool:
    """Holds -inf, or the huge negative number that some models use in its place."""
    low, high = tensor.min, tensor.max
    if low is None or high is None:
        return False
    return low == -math.inf or (low <= MASK_FILL and -low > FILL_OVER_SCORES * abs(high))


def gap(ours: Tensor, theirs: Tensor) -> Gap:
    """From the statistics, and from the elements too where both runs kept them."""
    found = statistics_gap(ours, theirs)
    if ours.file and theirs.file and ours.shape == theirs.shape and ours.is_float:
        quantum, _ = _resolution(ours.dtype, theirs.dtype)
        distance = _distance(ours.file, theirs.file, quantum)
        return max(found, found._replace(level=distance, statistic="elements", relative=distance))
    return found


def statistics_gap(ours: Tensor, theirs: Tensor) -> Gap:
    """Most of a large comparison is spent here, hence the few calls and the plain tuples."""
    dtype, shape, our_max, our_min, our_mean, our_norm, _, _, _ = ours
    other_dtype, _, their_max, their_min, their_mean, their_norm, _, _, _ = theirs
    if our_max is None or our_min is None or their_max is None or their_min is None:
        return NO_GAP
    quantum, step = _resolution(dtype, other_dtype)
    # NaN and +Inf are the other analysis's business.
    if not (step and our_max < math.inf and their_max < math.inf) or ours[2:6] == theirs[2:6]:
        return NO_GAP
    if (our_min <= MASK_FILL and is_masked(ours)) or (their_min <= MASK_FILL and is_masked(theirs)):
        return _masked_gap(our_max, their_max, max(our_min, their_min))
    peak = max(abs(our_max), abs(our_min), abs(their_max), abs(their_min))
    if not 0 < peak < math.inf:
        return NO_GAP
    high, low = abs(our_max - their_max) / peak, abs(our_min - their_min) / peak
    slack = GAIN * quantum / peak
    gaps = [(0.0, "", 0.0), (high - slack, "Max", high), (low - slack, "Min", low)]
    bulk = scale = swing = in_norm = 0.0
    if our_norm is not None and their_norm is not None and 0 < our_norm + their_norm < math.inf:
        norm, root = our_norm if our_norm > their_norm else their_norm, _size(shape)[0]
        underflow = quantum * root / norm
        in_norm, largest_share = abs(our_norm - their_norm) / norm, peak / norm
        unexplained, spread = in_norm - step - underflow, SHARED_IN_NORM + largest_share
        if unexplained > 0:
            bulk = max(unexplained - largest_share**2, 0) / spread
            scale = max(_common_factor(ours, theirs) - step - underflow, 0) / SHARED_IN_NORM
            swing = unexplained / SHARED_IN_NORM if shape[1:] and shape[-1] > 1 else 0.0
        gaps.append((unexplained / spread if unexplained > 0 else 0.0, "Norm", in_norm))
        if our_mean is not None and their_mean is not None and math.isfinite(our_mean + their_mean):
            gaps.append(_mean_gap(our_mean, their_mean, norm, root, step, underflow))
    level, statistic, relative = max(gaps)
    if (factor := outlier_factor(ours)) > 1:
        level /= min(factor, outlier_factor(theirs))
    if bulk > level:
        level, statistic, relative = bulk, "Norm", in_norm
    return tuple.__new__(Gap, (level, statistic, relative, bulk, scale, swing))


def _common_factor(ours: Tensor, theirs: Tensor) -> float:
    """The share by which Max, Min and Norm all moved, if they did and are three witnesses."""
    both = (ours.max, theirs.max), (ours.min, theirs.min), (ours.norm, theirs.norm)
    moves = [(a - b) / max(a, b, key=abs) for a, b in both if a and b]
    if len(moves) < len(both) or ours.numel < FEWEST_RESCALED:
        return 0.0
    return min(map(abs, moves)) if are_alike(*moves) else 0.0


def are_alike(*moves: float) -> bool:
    """They go the same way, and about as far."""
    return min(moves) * max(moves) > 0 and min(map(abs, moves)) > ALIKE * max(map(abs, moves))


def hidden_noise(ours: Tensor, theirs: Tensor) -> float:
    """The most noise per element that these statistics leave room for, if it is independent."""
    if ours.mean is None or theirs.mean is None or not (ours.norm and theirs.norm):
        return 0.0 if ours == theirs else math.inf
    if math.inf in (ours.norm, theirs.norm):
        # Masked scores show nothing; the records before them do.
        return 0.0
    in_norm, in_mean = abs(ours.norm - theirs.norm), abs(ours.mean - theirs.mean)
    root = _size(ours.shape)[0]
    # A smallest element is what a reciprocal makes the largest.
    extremes = (abs(a / b - 1) for a, b in zip(ours[2:4], theirs[2:4], strict=True) if a and b)
    return max([max(in_norm, in_mean * root) * root / ours.norm, *extremes])


def _mean_gap(
    ours: float, theirs: float, norm: float, root: float, step: float, underflow: float
) -> tuple[float, str, float]:
    """Mean is usually near zero, so it is measured against the typical element."""
    error = abs(ours - theirs) * root / norm
    offset = abs(ours if abs(ours) > abs(theirs) else theirs) * root / norm
    unexplained = error - step * offset - underflow
    spread = STANDARD_ERRORS / root + SHARED_IN_MEAN + SHARED_IN_NORM * offset
    return 0.0 if unexplained < 0 else unexplained / spread, "Mean", error


def outlier_factor(tensor: Tensor) -> float:
    """How far the peak stands out beyond an ordinary tensor's; at least 1.

    Trained models have a few huge activations, which rounding moves far more than the rest.
    """
    _, shape, high, low, _, norm, _, _, _ = tensor
    root, ordinary = _size(shape)
    if not norm or norm == math.inf or not ordinary:
        return 1.0
    high, low = abs(high or 0), abs(low or 0)
    factor = (low if low > high else high) * root / norm / ordinary
    return 1.0 if factor < 1 else factor


@functools.lru_cache(maxsize=_SHAPES_CACHED)
def _size(shape: tuple[int, ...]) -> tuple[float, float]:
    """The root of the elements' number, and their ordinary peak over their root mean square."""
    size = math.prod(shape) or 1
    return math.sqrt(size), ORDINARY_TAILS * math.sqrt(2 * math.log(size))


@functools.cache
def _resolution(ours: str, theirs: str) -> tuple[float, float]:
    """The absolute and the relative step in which statistics of these dtypes move; 0 for integers.

    Statistics are stored in the tensor's own dtype.
    """
    quantum = _FLOAT16_QUANTUM if "float16" in (ours, theirs) else 0.0
    step = max(epsilon(ours), epsilon(theirs), SUMMATION_ERROR)
    return quantum, step if "float" in ours and "float" in theirs else 0.0


def gap_of_average(ours: Tensor, theirs: Tensor, terms: int) -> Gap:
    """For one number, such as a loss, in which the errors of `terms` terms average out."""
    plain = statistics_gap(ours, theirs)
    unexplained = max(plain.relative - max(epsilon(ours.dtype), epsilon(theirs.dtype)), 0)
    level = unexplained / (SHARED_IN_NORM + STANDARD_ERRORS / math.sqrt(max(terms, 1)))
    return Gap(level, "Mean", plain.relative, level)


def _masked_gap(ours: float, theirs: float, higher_minimum: float) -> Gap:
    if higher_minimum > MASK_FILL:
        return Gap(1.0, "Min", 1.0, 1.0)
    # The largest score alone gives no scale, as it may lie near zero.
    error = abs(ours - theirs) / max(abs(ours), abs(theirs), 1.0)
    return Gap(error, "Max", error) if math.isfinite(error) else NO_GAP


def _distance(ours: Path, theirs: Path, quantum: float) -> float:
    """Relative L2 distance over the elements that are ordinary numbers in both."""
    import numpy as np

    first, second = load_tensor(ours).reshape(-1), load_tensor(theirs).reshape(-1)
    if first.size != second.size:
        return math.inf
    apart = size = 0.0
    with np.errstate(all="ignore"):
        for start in range(0, first.size, _CHUNK):
            a, b = (x[start : start + _CHUNK].real.astype(np.float64) for x in (first, second))
            usable = np.isfinite(a) & np.isfinite(b) & ((a > MASK_FILL) | (b > MASK_FILL))
            a, b = a[usable], b[usable]
            apart += float(np.square(np.maximum(abs(a - b) - 2 * quantum, 0)).sum())
            size += float(np.maximum(a * a, b * b).sum())
    return math.sqrt(apart / size) if 0 < size < math.inf else 0.0


def digests_differ(ours: Tensor, theirs: Tensor) -> bool:
    """False unless both runs kept the same kind of digest."""
    first, second = ours.digest or "", theirs.digest or ""
    return len(first) == len(second) and first != second


def files_differ(ours: Tensor, theirs: Tensor) -> bool:
    """In any element. False where either run kept no file."""
    if not (ours.file and theirs.file):
        return False
    first, second = load_tensor(ours.file), load_tensor(theirs.file)
    if first.dtype == second.dtype:
        return first.tobytes() != second.tobytes()
    return first.size != second.size or bool((first.reshape(-1) != second.reshape(-1)).any())
