"""The backward passes and the optimizer, among the kernels that no component holds."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from ..._readers.kernels import Kernel, Step
from ..._readers.roles import PROJECTIONS, Role, family_of, is_loss
from .model import Component, Stretch

_NAMED_OPTIMIZER = re.compile("adam|lamb|sgd|momentum", re.IGNORECASE)
# Plain SGD has no kernel of its own, so this many after the last gradient stand for it.
_FEWEST_UNNAMED = 8


def find_stretches(step: Step, components: list[Component]) -> list[Stretch]:
    held = {kernel for component in components for kernel in component.timed}
    displaced = {kernel for component in components for kernel in component.untimed}
    rest = itertools.filterfalse(displaced.__contains__, step.by_time)
    groups = [(taken, list(run)) for taken, run in itertools.groupby(rest, held.__contains__)]
    stretches = []
    for taken, run in groups:
        if not taken:
            backward = list(_backward(run))
            stretches += [Stretch("backward", run[start:end]) for start, end in backward]
            after = run[backward[-1][1] :] if backward else _after_loss(run)
            if update := _optimizer(after, bool(backward), ends_step=run is groups[-1][1]):
                stretches.append(Stretch("optimizer", update))
    return stretches


def _backward(run: list[Kernel]) -> Iterator[tuple[int, int]]:
    """A pipeline's hand-over parts one micro-batch's backward pass from the next."""
    cuts = [-1, *(i for i, kernel in enumerate(run) if kernel.role is Role.HANDOVER), len(run)]
    for low, high in itertools.pairwise(cuts):
        if marks := [i for i in range(low + 1, high) if run[i].is_backward]:
            # A matmul's gradient is a plain matmul, so the pass reaches past its named kernels:
            # as far as they usually lie apart, over kernels that it also has inside.
            gaps = sorted(b - a - 1 for a, b in itertools.pairwise(marks)) or [0]
            reach = gaps[len(gaps) * 9 // 10]
            inside = {
                family_of(k.name) for k in run[marks[0] : marks[-1]] if not k.is_communication
            }
            before = run[max(low + 1, marks[0] - reach) : marks[0]][::-1]
            after = run[marks[-1] + 1 : min(high, marks[-1] + 1 + reach)]
            yield marks[0] - _leading(before, inside), marks[-1] + 1 + _leading(after, inside)


def _leading(kernels: list[Kernel], families: set[str]) -> int:
    return len(list(itertools.takewhile(lambda k: family_of(k.name) in families, kernels)))


def _after_loss(run: list[Kernel]) -> list[Kernel]:
    first = next((i for i, kernel in enumerate(run) if kernel.role is Role.OPTIMIZER), 0)
    head = [i for i in range(first) if run[i].role in PROJECTIONS or is_loss(run[i].name)]
    return run[head[-1] + 1 :] if head else run


def _optimizer(after: list[Kernel], follows_backward: bool, ends_step: bool) -> list[Kernel]:
    marks = [
        i
        for i, kernel in enumerate(after)
        if kernel.role is Role.OPTIMIZER
        and (follows_backward or _NAMED_OPTIMIZER.search(kernel.name))
    ]
    if not ends_step:
        return after[: marks[-1] + 1] if marks else []
    return after if marks or (follows_backward and len(after) >= _FEWEST_UNNAMED) else []
