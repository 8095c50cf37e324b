"""The blocks of a backward pass: each ends with the gradient of its pre-norm."""

from __future__ import annotations

from typing import NamedTuple

from ..._readers.kernels import Kernel
from ..._readers.roles import PROJECTIONS, Role, differentiated
from .segments import ATTENTION, DENSE, MOE

# The first that a block has a gradient of gives its kind: a router has a softmax too.
_KINDS = {
    Role.ATTENTION: ATTENTION,
    Role.EXPERTS: MOE,
    Role.ROUTING: MOE,
    Role.ACTIVATION: DENSE,
    Role.FEED_FORWARD: DENSE,
    Role.SOFTMAX: ATTENTION,
}
LAYER_WORK = (Role.ATTENTION, Role.EXPERTS, Role.ACTIVATION, Role.FEED_FORWARD)


class BackwardBlock(NamedTuple):
    kind: str
    # From here to `start`, the forward pass runs again.
    recomputed: int
    start: int
    end: int


def backward_blocks(run: list[Kernel]) -> list[BackwardBlock]:
    """`run` holds at most one backward pass."""
    gradients = [differentiated(kernel.operator) for kernel in run]
    cores = _cores(run, gradients)
    blocks: list[BackwardBlock] = []
    for number, own in enumerate(cores):
        shown = [gradients[position] for position in own]
        kind = next(kind for role, kind in _KINDS.items() if role in shown)
        low = blocks[-1].end if blocks else _closing(run, gradients, 0, own[0])
        start = _opening(run, gradients, low or 0, own[0])
        if low is None:
            last_gradient = max((i for i in range(start) if gradients[i]), default=0)
            norms = (i for i in range(last_gradient, start) if run[i].role is Role.NORM)
            low = next(norms, start)
            low = low if _recomputes(run[low:start]) else start
        following = cores[number + 1][0] if number + 1 < len(cores) else len(run)
        end = _closing(run, gradients, own[-1] + 1, following)
        if end is None and following < len(run):
            end = _opening(run, gradients, own[-1] + 1, following)
        elif end is None:
            products = (i for i in range(own[-1], following) if run[i].role in PROJECTIONS)
            end = after_accumulation(run, max(products, default=own[-1]), following)
        start = start if start > low and _recomputes(run[low:start]) else low
        blocks.append(BackwardBlock(kind, low, start, end))
    return blocks


def after_accumulation(run: list[Kernel], position: int, limit: int) -> int:
    """Past the casts and additions that put a kernel's result into the gradients."""
    position += 1
    while position < limit and (run[position].role is Role.ADD or run[position].name == "Cast"):
        position += 1
    return position


def _cores(run: list[Kernel], gradients: list[Role | None]) -> list[list[int]]:
    """The gradient kernels that show a kind, block by block."""
    # An eager norm's gradient is plain arithmetic. Then only the kinds' taking turns tells.
    has_norms = Role.NORM in gradients
    attention = Role.ATTENTION if Role.ATTENTION in gradients else Role.SOFTMAX
    groups: list[list[int]] = []
    for position in (i for i, role in enumerate(gradients) if role in _KINDS):
        if not groups:
            is_new = True
        elif has_norms:
            is_new = _closing(run, gradients, groups[-1][-1] + 1, position) is not None
        else:
            is_new = attention in (gradients[position], gradients[groups[-1][-1]])
        if is_new:
            groups.append([])
        groups[-1].append(position)
    return groups


def _closing(run: list[Kernel], gradients: list[Role | None], low: int, high: int) -> int | None:
    """After the last norm's gradient that follows a projection's. A query's norm follows none."""
    norm, last, projected = Role.NORM, None, False
    if norm not in gradients[low:high]:
        return None
    for position in range(low, high):
        if gradients[position] is norm:
            # A layer norm's gradient is two kernels.
            last = position if projected or last == position - 1 else last
            projected = False
        projected = projected or run[position].role in PROJECTIONS
    return None if last is None else after_accumulation(run, last, high)


def _opening(run: list[Kernel], gradients: list[Role | None], low: int, core: int) -> int:
    """A block opens with the two products that are the gradient of its last projection."""
    if gradients[core] is Role.ROUTING:
        return core
    products = [
        position
        for position in range(low, core)
        if run[position].role in PROJECTIONS and not run[position].name.startswith("Batch")
    ]
    return products[-2:][0] if products else core


def _recomputes(kernels: list[Kernel]) -> bool:
    return any(kernel.role in LAYER_WORK for kernel in kernels)
