"""Where norms start, whether one fused kernel or a run of elementary ones."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from ..._readers.kernels import Kernel, tensor_shapes
from ..._readers.roles import PROJECTIONS, Role

_ROOT = re.compile("r?sqrt|pow", re.IGNORECASE)
# It holds a norm of its own, which serves as the pre-norm where none precedes it.
_PROLOG = re.compile("mla_?preprocess", re.IGNORECASE)
_MEAN = re.compile("(reduce)?mean|reduce_?sum|square_?sum|lpnorm|variance", re.IGNORECASE)
_BEFORE_MEAN = re.compile(r"pow|square|mul(?!ti)|sub|memset|(reduce)?mean", re.IGNORECASE)
# A mean reaches its root through the addition of epsilon, and perhaps a division or a cast.
_MEAN_TO_ROOT = 6
_START_TO_MEAN = 4


class Norm(NamedTuple):
    position: int
    # The size of the normalised dimension, where the profile has shapes.
    width: int | None
    after_residual: bool


def find_norms(lane: list[Kernel]) -> list[Norm]:
    starts: dict[int, Kernel] = {}
    earlier: defaultdict[str, list[int]] = defaultdict(list)
    norm = Role.NORM
    names = {kernel.name for kernel in lane}
    prologs, roots = set(filter(_PROLOG.search, names)), set(filter(_ROOT.match, names))
    for position, kernel in enumerate(lane):
        if kernel.role is norm:
            starts[position] = kernel
        elif kernel.name in prologs:
            since = lane[next(reversed(starts), 0) : position]
            if not starts or any(other.role in PROJECTIONS for other in since):
                starts[position] = kernel
        elif kernel.name in roots:
            on_stream = earlier[kernel.stream]
            starts |= _eager_start(lane, on_stream[-_MEAN_TO_ROOT - _START_TO_MEAN - 1 :])
        if roots:
            earlier[kernel.stream].append(position)
    return [
        Norm(position, _width(sized), _after_residual(lane, position, starts))
        for position, sized in sorted(starts.items())
    ]


def _eager_start(lane: list[Kernel], before_root: list[int]) -> dict[int, Kernel]:
    """The run `Cast, Pows, ReduceMean, Add` before a root: its first position and its mean."""
    names = [lane[position].name for position in before_root]
    means = [i for i in range(len(names))[-_MEAN_TO_ROOT:] if _MEAN.match(names[i])]
    if not means:
        return {}
    start = means[-1]
    while start and _BEFORE_MEAN.match(names[start - 1]):
        start -= 1
    if start and names[start - 1].lower().startswith("cast"):
        start -= 1
    return {before_root[start]: lane[before_root[means[-1]]]}


def _width(kernel: Kernel) -> int | None:
    projects_first = "matmul" in kernel.name.lower()
    first = tensor_shapes(kernel.output_shapes if projects_first else kernel.input_shapes)[0]
    # FRACTAL_NZ stores [M, N] as [N / 16, M / 16, 16, 16].
    if len(first) >= 4 and "NZ" in kernel.input_formats.partition(";")[0] and not projects_first:
        return first[-4] * first[-1]
    return first[-1] if first else None


def _after_residual(lane: list[Kernel], position: int, norms: dict[int, Kernel]) -> bool:
    if "add" in lane[position].name.lower():
        return True
    for earlier in range(position - 1, -1, -1):
        if lane[earlier].role is Role.ADD:
            return True
        if lane[earlier].role in PROJECTIONS or earlier in norms:
            break
    return False
