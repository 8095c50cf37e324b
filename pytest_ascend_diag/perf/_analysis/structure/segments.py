"""Cuts a run of kernels at its norms, and tells what each piece computes."""

from __future__ import annotations

import functools
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..._readers.kernels import Kernel
from ..._readers.roles import PROJECTIONS, Role, family_of
from .norms import Norm, find_norms

ATTENTION, MIXER, DENSE, MOE, UNKNOWN = "attn", "mixer", "mlp", "moe", "block"
FEED_FORWARD_KINDS = (DENSE, MOE)
_EXPERT_ROLES = (Role.EXPERTS, Role.ROUTING)
_FEED_FORWARD_ROLES = (Role.ACTIVATION, Role.FEED_FORWARD, *_EXPERT_ROLES)
# Room for casts, dropout and transposes between eager attention's softmax and its next product.
_SOFTMAX_TO_MATMUL = 10
# What carries a state along the sequence, as linear attention and Mamba do.
_RECURRENCE = re.compile("conv(?!ert)|scan|recurrent|delta|cumsum|softplus|wkv", re.IGNORECASE)
# Room for a collective, a bias, dropout and the residual addition after a last projection.
_PROJECTION_TO_NORM = 8
OPENS_A_PASS = (Role.GATHER, Role.HANDOVER)
# What may end an embedding. Any other kernel there could be a norm whose name we do not know.
_ENDS_AN_EMBEDDING = re.compile(
    "gather|embedding|hcom|add|mul|cast|dropout|sin|cos|transpose", re.IGNORECASE
)


@dataclass
class Segment:
    """The kernels from one norm up to the next."""

    norm: Norm
    end: int
    projections: int
    # None for what computes no component: a query's norm, the head of the model.
    kind: str | None = None
    # The last kernel that shows the kind.
    core: int = 0


def segments_of(runs: list[list[Kernel]]) -> list[list[Segment]]:
    """Norms of another width than the residual stream's lie inside a component, and cut nothing."""
    norms = [find_norms(run) for run in runs]
    hidden = {
        norm.width
        for run, found in zip(runs, norms, strict=True)
        for norm, end in _with_ends(found, run)
        if norm.after_residual
        and any(k.role in _FEED_FORWARD_ROLES for k in run[norm.position : end])
    }
    kept = [
        [n for n in found if n.width is None or n.width in hidden or not any(hidden)]
        for found in norms
    ]
    cut = []
    for run, found in zip(runs, _without_mixers_norms(runs, kept), strict=True):
        segments = _cut(run, found)
        openings = _post_norm_openings(run, segments) if segments else []
        cut.append(_cut(run, openings) if openings else segments)
    return cut


def _without_mixers_norms(runs: list[list[Kernel]], norms: list[list[Norm]]) -> list[list[Norm]]:
    """A mixer has no kernel that names it, and its inner norms can look like pre-norms.

    It is known by repeating: the same pieces, from one residual addition to the next.
    """
    if not any(map(_is_recurrence, {kernel.operator for run in runs for kernel in run})):
        return norms
    groups = [
        [(group, [_makeup(run, segment) for segment in group]) for group in _unnamed(run, found)]
        for run, found in zip(runs, norms, strict=True)
    ]
    seen = Counter(tuple(makeup) for found in groups for _, makeup in found)
    kept = []
    for run, found, unnamed in zip(runs, norms, groups, strict=True):
        inner: set[Norm] = set()
        for group, makeup in unnamed:
            # A pass's first mixer follows the head and the embedding, so only its end repeats.
            for i in reversed(range(len(group))):
                repeats = seen[tuple(makeup[i:])] > 1
                if repeats and _segment(run, group[i].norm, group[-1].end).kind == MIXER:
                    inner.update(segment.norm for segment in group[i + 1 :])
                    break
        kept.append([norm for norm in found if norm not in inner])
    return kept


def _unnamed(run: list[Kernel], norms: list[Norm]) -> Iterator[list[Segment]]:
    """The runs of segments without attention or experts that end in a projection and a residual."""
    group: list[Segment] = []
    for (norm, end), following in zip(_with_ends(norms, run), [*norms[1:], None], strict=False):
        group.append(segment := _segment(run, norm, end))
        ending = run[max(norm.position, end - _PROJECTION_TO_NORM) : end]
        if segment.kind in (ATTENTION, MOE, UNKNOWN):
            group = []
        elif following is None or (
            following.after_residual and any(kernel.role in PROJECTIONS for kernel in ending)
        ):
            yield group
            group = []


@functools.lru_cache(maxsize=1 << 14)
def _is_recurrence(operator: str) -> bool:
    return bool(_RECURRENCE.search(operator))


def _makeup(run: list[Kernel], segment: Segment) -> frozenset[str]:
    return frozenset(family_of(k.operator) for k in run[segment.norm.position : segment.end])


def _cut(run: list[Kernel], norms: list[Norm]) -> list[Segment]:
    segments = [_segment(run, norm, end) for norm, end in _with_ends(norms, run)]
    _infer_from_neighbours(run, [segment for segment in segments if segment.projections])
    return segments


def _post_norm_openings(run: list[Kernel], segments: list[Segment]) -> list[Norm]:
    """Where no norm parts the embedding from attention, norms close components.

    Each then opens with its first projection, which stands in for a pre-norm from here on.
    """
    first_norm = segments[0].norm
    if not any(kernel.role in PROJECTIONS for kernel in run[: first_norm.position]):
        return []
    working = [
        s for s in (_segment(run, Norm(0, None, False), first_norm.position), *segments) if s.kind
    ]
    attentions = [i for i, segment in enumerate(working) if segment.kind == ATTENTION]
    if len(attentions) < 2 or attentions[0] != 0:
        return []
    starts = [0, *(segment.end for segment in working)]
    cores = [*(segment.core for segment in working), len(run)]
    leading = [
        [position for position in range(start, core) if run[position].role in PROJECTIONS]
        for start, core in zip(starts, cores, strict=True)
    ]
    # A pass's first attention comes after a head or a rotary table, which also multiply.
    usual = statistics.median_low(len(leading[i]) for i in attentions[1:])
    passes = {
        i: leading[i][-usual]
        for i in attentions
        if 0 < usual <= len(leading[i])
        and any(k.role in OPENS_A_PASS for k in run[starts[i] : leading[i][-usual]])
    }
    if not 0 < passes.get(0, 0) < first_norm.position or not _ENDS_AN_EMBEDDING.search(
        run[passes[0] - 1].name
    ):
        return []
    positions = {*passes.values(), *(found[0] for found in leading[1:] if found)}
    # The head's own norm follows the last closing one at once.
    positions |= {
        following.norm.position
        for closing, following in itertools.pairwise(segments)
        if closing.norm.position in starts and not closing.projections
    }
    return [Norm(position, first_norm.width, True) for position in sorted(positions)]


def _with_ends(norms: list[Norm], run: list[Kernel]) -> list[tuple[Norm, int]]:
    ends = [*(norm.position for norm in norms[1:]), len(run)]
    return list(zip(norms, ends, strict=False))


def _segment(run: list[Kernel], norm: Norm, end: int) -> Segment:
    roles = [kernel.role for kernel in run[norm.position : end]]
    products = [i for i, role in enumerate(roles) if role in PROJECTIONS]
    # The last projection may be fused into the next norm.
    if end < len(run) and run[end].role is Role.NORM and "matmul" in run[end].name.lower():
        products.append(len(roles))
    kind, core = _kind(tuple(roles), tuple(products))
    if kind in (None, DENSE) and products:
        body = run[norm.position + products[0] : norm.position + products[-1]]
        if any(_is_recurrence(kernel.operator) for kernel in body):
            kind, core = MIXER, products[-1]
    return Segment(norm, end, len(products), kind, norm.position + core)


@functools.lru_cache(maxsize=1 << 8)
def _kind(roles: tuple[Role, ...], products: tuple[int, ...]) -> tuple[str | None, int]:
    def where(*wanted: Role) -> list[int]:
        return [i for i, role in enumerate(roles) if role in wanted]

    def between_products(role: Role) -> list[int]:
        return [i for i in where(role) if products and products[0] < i < products[-1]]

    attention, experts = where(Role.ATTENTION), where(*_EXPERT_ROLES)
    if attention and Role.EXPERTS in roles:
        return UNKNOWN, max(attention + experts)
    if attention:
        return ATTENTION, attention[-1]
    if experts and products:
        return MOE, experts[-1]
    activations = between_products(Role.ACTIVATION) or where(Role.FEED_FORWARD)
    if activations and any(i < activations[-1] for i in between_products(Role.SELECTION)):
        return MOE, activations[-1]
    for softmax in reversed(between_products(Role.SOFTMAX)):
        following = roles[softmax : next(i for i in products if i > softmax)]
        # The head's softmax leads to sampling and to the next pass's embedding.
        if len(following) <= _SOFTMAX_TO_MATMUL and not {Role.SELECTION, Role.GATHER} & {
            *following
        }:
            return ATTENTION, softmax
    return (DENSE, activations[-1]) if activations else (None, 0)


def _infer_from_neighbours(run: list[Kernel], segments: list[Segment]) -> None:
    """A custom kernel's name tells nothing, but attention and feed-forward come in turns."""
    kinds = [None, *(segment.kind for segment in segments), None]
    residuals = [*(segment.norm.after_residual for segment in segments[1:]), True]
    for segment, before, after, adds in zip(segments, kinds, kinds[2:], residuals, strict=False):
        if segment.kind:
            continue
        # An MLP lies between two residual additions. A cross-attention's projections do not.
        may_be_dense = segment.norm.after_residual and adds
        if before in (ATTENTION, MIXER) and segment.projections > 1 and may_be_dense:
            segment.kind = DENSE
        elif before != ATTENTION and after in FEED_FORWARD_KINDS and segment.projections > 1:
            segment.kind = UNKNOWN
        positions = range(segment.norm.position, segment.end)
        segment.core = next((p for p in positions if run[p].role in PROJECTIONS), positions[0])
