"""A home for the kernels around the forward layers: embedding, head, loss, backward, optimizer."""

from __future__ import annotations

import itertools
import math
import re

from ..._readers.kernels import Kernel, Step, tensor_shapes
from ..._readers.roles import PROJECTIONS, Role, differentiated, is_loss
from .backward import LAYER_WORK, BackwardBlock, after_accumulation, backward_blocks
from .model import BACKWARD, PIPELINE, RECOMPUTE, Component, Part, Stretch
from .segments import ATTENTION

_NAMED_LOSS = re.compile("loss|entropy", re.IGNORECASE)
_NAMED_EMBEDDING = re.compile(r"(?<!position)embedding", re.IGNORECASE)


def find_parts(step: Step, components: list[Component], stretches: list[Stretch]) -> list[Part]:
    """In time order. A kernel that fits no part is in none, so that missed layers show."""
    finder = _Finder(components, stretches)
    owners = {kernel: component for component in components for kernel in component.timed}
    displaced = {kernel for c in components for kernel in c.untimed}
    before, run = None, list[Kernel]()
    for kernel in step.by_time:
        if owner := owners.get(kernel):
            if run:
                finder.between(before, run, owner)
            before, run = owner, []
        elif kernel not in displaced:
            run.append(kernel)
    finder.between(before, run, None)
    for stretch in stretches:
        finder.add(stretch.kind, stretch.kind, stretch.kernels)
    return sorted(finder.parts, key=lambda part: part.kernels[0].start)


class _Finder:
    def __init__(self, components: list[Component], stretches: list[Stretch]) -> None:
        self.parts: list[Part] = []
        self._taken: set[Kernel] = set()
        self._trains = bool(stretches)
        self._optimizer = {k for s in stretches if s.kind == "optimizer" for k in s.kernels}
        phases: dict[str, list[Component]] = {}
        for component in components:
            phases.setdefault(component.phase, []).append(component)
        # A schedule runs the backward passes in the order of the forward ones.
        self._awaiting = (own for phase, own in phases.items() if not phase.endswith("mtp"))

    def add(self, kind: str, phase: str, kernels: list[Kernel], layer: int | None = None) -> None:
        if free := [kernel for kernel in kernels if kernel not in self._taken]:
            self._taken.update(free)
            self.parts.append(Part(kind, phase, layer, free))

    def between(self, before: Component | None, run: list[Kernel], after: Component | None) -> None:
        amid = before and after and before.phase == after.phase and not after.phase.endswith("mtp")
        if amid and not any(kernel.is_backward for kernel in run):
            return
        groups = itertools.groupby(run, lambda kernel: kernel.role is Role.HANDOVER)
        pieces = [list(piece) for _, piece in groups]
        for piece in pieces:
            if piece[0].role is Role.HANDOVER:
                self.add(PIPELINE, PIPELINE, piece)
            elif before or after:
                follows = before if piece is pieces[0] else None
                self._piece(follows, piece, after if piece is pieces[-1] else None)

    def _piece(self, follows: Component | None, run: list[Kernel], opens: Component | None) -> None:
        blocks = backward_blocks(run)
        phase = self._backward_layers(run, blocks) if blocks else None
        end = len(run)
        if opens and (start := _embedding(run, opens, follows is not None)) is not None:
            self._plain("embedding", opens.phase, run[(end := start) :])
        ending = run[: blocks[0].recomputed if blocks else end]
        if not blocks:
            ending = [kernel for kernel in ending if kernel not in self._optimizer]
        self._head_and_loss(follows, ending, phase)
        if phase:
            rest = run[blocks[-1].end : end]
            if marks := [i for i, kernel in enumerate(rest) if _is_embedding_gradient(kernel)]:
                self.add("embedding", phase, rest[: after_accumulation(rest, marks[-1], len(rest))])

    def _backward_layers(self, run: list[Kernel], blocks: list[BackwardBlock]) -> str:
        """Returns the name of their phase."""
        forward = next(self._awaiting, [])
        batch = forward[0].phase.removeprefix("forward_") if forward else "main"
        phase = BACKWARD if batch == "main" else f"{BACKWARD}_{batch}"
        places: list[tuple[str, int]] = [(c.type, c.layer) for c in forward]
        if len(places) != len(blocks):
            opened = itertools.accumulate(block.kind == ATTENTION for block in reversed(blocks))
            places = [(b.kind, max(0, n - 1)) for b, n in zip(blocks[::-1], opened, strict=True)]
        for block, (kind, layer) in zip(blocks, reversed(places), strict=True):
            self.add(RECOMPUTE, phase, run[block.recomputed : block.start], layer)
            self.add(kind, phase, run[block.start : block.end], layer)
        return phase

    def _head_and_loss(
        self, follows: Component | None, run: list[Kernel], backward: str | None
    ) -> None:
        products = [i for i, kernel in enumerate(run) if kernel.role in PROJECTIONS]
        start, end = 0, len(run)
        if follows and products:
            start = products.pop(0) + 1
            self._plain("head", follows.phase, run[:start])
        elif not (backward and (products or any(is_loss(kernel.name) for kernel in run))):
            return
        if backward and products:
            self._plain("head", backward, run[(end := products[0]) :])
        rest, phase = run[start:end], follows.phase if follows else str(backward)
        if self._trains or any(_NAMED_LOSS.search(kernel.name) for kernel in rest):
            self._plain("loss", phase, rest)
        elif picks := [i for i, kernel in enumerate(rest) if kernel.role is Role.SELECTION]:
            self._plain("sampling", phase, rest[: picks[-1] + 1])

    def _plain(self, kind: str, phase: str, kernels: list[Kernel]) -> None:
        if not any(kernel.role in LAYER_WORK for kernel in kernels):
            self.add(kind, phase, kernels)


def _embedding(run: list[Kernel], first: Component, follows_a_pass: bool) -> int | None:
    """Where the tokens are looked up: in the largest table that is as wide as the model."""
    ends_earlier_work = (Role.SELECTION, Role.BACKWARD, Role.OPTIMIZER)
    low = max((i for i, kernel in enumerate(run) if kernel.role in ends_earlier_work), default=0)
    if follows_a_pass and not low:
        low = next((i for i, kernel in enumerate(run) if kernel.role in PROJECTIONS), 0)
    width = tensor_shapes(first.timed[0].input_shapes)[0][-1:]
    tables = {
        position: tensor_shapes(run[position].input_shapes)[0]
        for position in range(low, len(run))
        if run[position].role is Role.GATHER
    }
    ranked = [
        (bool(_NAMED_EMBEDDING.search(run[position].original_name)), math.prod(shape), -position)
        for position, shape in tables.items()
        if not (width and shape) or shape[-1:] == width
    ]
    return -max(ranked)[-1] if ranked else None


def _is_embedding_gradient(kernel: Kernel) -> bool:
    is_named = kernel.is_backward and bool(_NAMED_EMBEDDING.search(kernel.original_name))
    return is_named or differentiated(kernel.operator) is Role.GATHER
