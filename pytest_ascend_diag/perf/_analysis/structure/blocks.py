"""The repeated blocks of a forward pass: each from its pre-norm up to the next one."""

from __future__ import annotations

import statistics
from collections import Counter
from dataclasses import dataclass

from ..._readers.kernels import Kernel
from ..._readers.roles import Role, family_of
from .segments import OPENS_A_PASS, Segment, segments_of

_SAME_TYPE = 0.5
# Of its usual kernels, those that a block must still have when it also does shared work.
_KEPT_WITH_SHARED_WORK = 0.8
# Kernels that are foreign to a block's usual ending, in a row, after which it has surely ended.
_FOREIGN_RUN = 6
_BETWEEN_PASSES = (Role.HANDOVER, Role.GATHER, Role.NORM)
# A block's kind, and the family of the kernel that shows it.
_Key = tuple[str | None, str]


@dataclass(eq=False)
class Block:
    """A component as discovery finds it. `core` is the last kernel that shows its kind."""

    kind: str
    run: list[Kernel]
    start: int
    core: int
    end: int
    width: int | None
    opens_pass: bool
    # The kind, numbered if the model has several unlike blocks of it.
    type: str = ""

    @property
    def kernels(self) -> list[Kernel]:
        return self.run[self.start : self.end]


def find_blocks(runs: list[list[Kernel]]) -> list[list[Block]]:
    """For each run. They are looked at together, since blocks are known by their likeness."""
    groups = [_groups(segments) for segments in segments_of(runs)]
    usual = _usual_lengths(runs, groups)
    blocks = [_blocks(run, found, usual) for run, found in zip(runs, groups, strict=True)]
    for alike in _name_types([block for found in blocks for block in found]):
        _trim(alike)
    return blocks


def _groups(segments: list[Segment]) -> list[list[Segment]]:
    """Each segment that has a kind, after those without one. The last list is what is left."""
    groups: list[list[Segment]] = [[]]
    for segment in segments:
        groups[-1].append(segment)
        if segment.kind:
            groups.append([])
    return groups


def _key(run: list[Kernel], segment: Segment) -> _Key:
    return segment.kind, family_of(run[segment.core].operator)


def _reach(group: list[Segment]) -> int:
    """The segments from a group's first residual addition on, or else from its first work."""
    residual = [i for i, segment in enumerate(group) if segment.norm.after_residual]
    working = [i for i, segment in enumerate(group) if segment.projections or segment.kind]
    return len(group) - (residual or working)[0]


def _usual_lengths(runs: list[list[Kernel]], groups: list[list[list[Segment]]]) -> dict[_Key, int]:
    """Of how many segments a block consists. After a head or an embedding, the group is longer."""
    lengths: dict[_Key, Counter[int]] = {}
    for run, found in zip(runs, groups, strict=True):
        for group in found[:-1]:
            lengths.setdefault(_key(run, group[-1]), Counter())[_reach(group)] += 1
    return {
        key: min([n for n, seen in counts.items() if seen >= max(2, counts.total() / 4)] or counts)
        for key, counts in lengths.items()
    }


def _lengths(run: list[Kernel], groups: list[list[Segment]], usual: dict[_Key, int]) -> list[int]:
    """Two towers may share an attention kernel while only one normalises its queries and keys.

    So a block is longer than usual where the one before it reaches as far, and no pass opens
    within the added segments of either.
    """
    keys = [_key(run, group[-1]) for group in groups]
    lengths = [usual[key] for key in keys]
    latest: dict[_Key, int] = {}
    for number, (key, group) in enumerate(zip(keys, groups, strict=True)):
        before, latest[key], reach = latest.get(key), number, _reach(group)
        if before is None or not usual[key] < reach <= _reach(groups[before]):
            continue
        spans = (
            run[g[-reach].norm.position : g[-usual[key]].norm.position]
            for g in (groups[before], group)
        )
        if not any(kernel.role in OPENS_A_PASS for span in spans for kernel in span):
            lengths[before] = lengths[number] = reach
    return lengths


def _blocks(run: list[Kernel], groups: list[list[Segment]], usual: dict[_Key, int]) -> list[Block]:
    blocks: list[Block] = []
    for group, length in zip(groups, [*_lengths(run, groups[:-1], usual), 0], strict=True):
        own = group[-length:] if length else []
        if blocks:
            closing = (s for s in group if s.norm.after_residual or (own and s is own[0]))
            blocks[-1].end = next((segment.norm.position for segment in closing), len(run))
        if own:
            first, last = own[0].norm, own[-1]
            opens = not blocks or blocks[-1].end < first.position
            blocks.append(
                Block(str(last.kind), run, first.position, last.core, 0, first.width, opens)
            )
    return blocks


def _name_types(blocks: list[Block]) -> list[list[Block]]:
    def opening(block: Block) -> set[str]:
        return {family_of(kernel.operator) for kernel in block.run[block.start : block.core + 1]}

    def comparable(block: Block, known: set[str], alike: list[Block]) -> bool:
        same = (alike[0].kind, alike[0].width) == (block.kind, block.width)
        return same and family_of(block.run[block.core].operator) in known

    groups: list[tuple[set[str], list[Block]]] = []
    # A pass's first block comes last: it may also compute what all layers share.
    for block in sorted(blocks, key=lambda block: block.opens_pass):
        names = opening(block)
        for known, alike in groups:
            shares = block.opens_pass and len(known & names) >= _KEPT_WITH_SHARED_WORK * len(known)
            is_like = shares or len(known & names) >= _SAME_TYPE * len(known | names)
            if is_like and comparable(block, known, alike):
                alike.append(block)
                break
        else:
            groups.append((names, [block]))
    order = {block: position for position, block in enumerate(blocks)}
    types = sorted(
        (alike for _, alike in groups), key=lambda alike: min(map(order.__getitem__, alike))
    )
    numbers: Counter[str] = Counter()
    for alike in types:
        numbers[kind := alike[0].kind] += 1
        for block in alike:
            block.type = kind if numbers[kind] == 1 else f"{kind}_{numbers[kind]}"
    return types


def _trim(alike: list[Block]) -> None:
    """No norm need follow a pass's last block, so it ends where the blocks like it do."""
    tails = [tuple([family_of(k.operator) for k in b.run[b.core + 1 : b.end]]) for b in alike]
    counts = {tail: Counter(tail) for tail in tails}
    each = [counts[tail] for tail in tails]
    usual = Counter(
        {name: statistics.median_low(c[name] for c in each) for name in set().union(*counts)}
    )
    lengths = {tail: _usual_part(tail, usual.copy()) for tail in counts}
    for block, tail in zip(alike, tails, strict=True):
        end = block.core + 1 + lengths[tail]
        rest = block.run[end : block.end]
        if (
            block.end == len(block.run)
            or len(rest) > end - block.start
            or any(kernel.role in _BETWEEN_PASSES for kernel in rest)
        ):
            block.end = end


def _usual_part(tail: tuple[str, ...], wanted: Counter[str]) -> int:
    length = 0
    for position, name in enumerate(tail):
        if position - length >= _FOREIGN_RUN:
            break
        if wanted[name] > 0:
            wanted[name] -= 1
            length = position + 1
    return length
