"""Layers and phases from the kernels alone."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from ..._readers.kernels import Kernel, Step
from ..._readers.roles import PROJECTIONS, Role, is_loss
from .blocks import Block, find_blocks
from .lanes import lanes_of
from .model import Component
from .norms import find_norms
from .segments import FEED_FORWARD_KINDS

_ENDS_A_PASS = PROJECTIONS | {Role.HANDOVER, Role.GATHER}
_MOST_MTP_LAYERS = 3


@dataclass
class _Pass:
    # What ran since the last block.
    before: list[Kernel]
    layers: list[list[Block]]


def discover(step: Step) -> list[Component]:
    """Lane by lane, in time order. Empty if no block repeats."""
    runs: list[list[Kernel]] = []
    # For each run: whether it opens its lane, and whether gradients follow it.
    places: list[tuple[bool, bool]] = []
    for lane in lanes_of(step):
        in_turns = itertools.groupby(lane, attrgetter("is_backward"))
        groups = [(backward, list(run)) for backward, run in in_turns]
        for number, (backward, run) in enumerate(groups):
            if not backward:
                runs.append(run)
                places.append((number == 0, number + 1 < len(groups)))
    forward = []
    for blocks, (opens, meets_gradients) in zip(find_blocks(runs), places, strict=True):
        found = _passes(blocks)
        is_only_forward = opens and len(found) == 1
        if found and meets_gradients and not is_only_forward and _is_recomputed(found[-1]):
            found.pop()
        forward += found
    trains = any(late for _, late in places) or any(k.role is Role.HANDOVER for k in step.kernels)
    return list(_components(_phases(_repeating(forward), "forward_mb" if trains else "pass")))


def _passes(blocks: list[Block]) -> list[_Pass]:
    passes: list[_Pass] = []
    for previous, block in zip([None, *blocks], blocks, strict=False):
        between = block.run[previous.end if previous else 0 : block.start]
        other_model = previous is None or previous.width != block.width
        if other_model or any(kernel.role in _ENDS_A_PASS for kernel in between):
            passes.append(_Pass(between, []))
        layers = passes[-1].layers
        if not layers or any(
            b.kind in FEED_FORWARD_KINDS or b.type == block.type for b in layers[-1]
        ):
            layers.append([])
        layers[-1].append(block)
    return passes


def _is_recomputed(one: _Pass) -> bool:
    """A micro-batch starts at an embedding, or ends in a hand-over or a loss."""
    last = one.layers[-1][-1]
    ends = any(k.role is Role.HANDOVER or is_loss(k.name) for k in last.run[last.end :])
    return not ends and not any("embedding_gather" in k.original_name.lower() for k in one.before)


def _repeating(passes: list[_Pass]) -> list[_Pass]:
    """A block that is like no other counts only amid layers: a head can look like an MLP."""
    seen = Counter(block.type for one in passes for layer in one.layers for block in layer)
    for one in passes:
        if all(
            seen[block.type] == 1 and block.kind in FEED_FORWARD_KINDS for block in one.layers[-1]
        ):
            one.layers.pop()
    return [one for one in passes if any(seen[b.type] > 1 for layer in one.layers for b in layer)]


def _is_mtp(one: _Pass, trunk: _Pass) -> bool:
    """A short pass whose input joins the normalised hidden state to a normalised embedding."""
    short = len(one.layers) <= _MOST_MTP_LAYERS and len(one.layers) < len(trunk.layers)
    joins = any("concat" in kernel.name.lower() for kernel in one.before)
    return short and (len(one.layers) == 1 or joins) and len(find_norms(one.before)) >= 2


def _phases(passes: list[_Pass], prefix: str) -> dict[str, list[list[Block]]]:
    trunks: list[tuple[_Pass, list[list[Block]]]] = []
    for one in passes:
        if trunks and _is_mtp(one, trunks[-1][0]):
            trunks[-1][1].extend(one.layers)
        else:
            trunks.append((one, []))
    phases = {}
    for number, (trunk, mtp) in enumerate(trunks):
        name = f"{prefix}{number}" if len(trunks) > 1 else "main"
        phases[name] = trunk.layers
        if mtp:
            phases[f"{name}_mtp".removeprefix("main_")] = mtp
    return phases


def _components(phases: dict[str, list[list[Block]]]) -> Iterator[Component]:
    numbers = itertools.count()
    for phase, layers in phases.items():
        for (layer, blocks), overall in zip(enumerate(layers), numbers, strict=False):
            for block in blocks:
                kernels = block.kernels
                yield Component(block.type, phase, layer, overall, 0, kernels, kernels[0].stream)
