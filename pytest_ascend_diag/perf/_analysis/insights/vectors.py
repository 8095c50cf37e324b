"""Runs of vector kernels on one stream, which one fused kernel could replace."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Iterator

from ...._model.text import say
from ..._readers.kernels import Kernel, Step
from ..._readers.roles import PROJECTIONS, Role
from ..._wording.units import format_share, format_time, us
from ..overview import summed
from ..sections import ComponentStats
from .model import Candidate, by_share

_SHORTEST_RUN, _LEAST_TOTAL_NS = 5, 20_000
_LONGEST_SHOWN = 6


def labels_cores(step: Step) -> bool:
    return any(kernel.core == "AI_VECTOR_CORE" for kernel in step.kernels)


def vector_runs(step: Step) -> Iterator[list[Kernel]]:
    is_vector = _is_on_vector_core if labels_cores(step) else _is_named_like_one
    for kernels in step.by_stream.values():
        yield from (run for are_vectors, run in _long_runs(kernels, is_vector) if are_vectors)


def _long_runs(
    kernels: list[Kernel], test: Callable[[Kernel], bool]
) -> Iterator[tuple[bool, list[Kernel]]]:
    for outcome, found in itertools.groupby(kernels, test):
        if len(run := list(found)) >= _SHORTEST_RUN:
            yield outcome, run


def patterns(
    step: Step, whole_runs: list[list[Kernel]], sections: list[ComponentStats]
) -> Iterator[Candidate]:
    owners = {kernel: section for section in sections for kernel in section.cluster_of}
    runs: dict[str, list[list[Kernel]]] = {}
    for whole in whole_runs:
        # A run is cut where it enters or leaves the components.
        for _, run in _long_runs(whole, owners.__contains__):
            runs.setdefault(" -> ".join(_terms(run)), []).append(run)
    for signature, alike in runs.items():
        if (time := sum(map(summed, alike))) >= _LEAST_TOTAL_NS:
            homes = {owners.get(run[0]) for run in alike}
            section = None if None in homes else owners[alike[0][0]]
            yield _pattern(signature, alike, time, section, step)


def _is_on_vector_core(kernel: Kernel) -> bool:
    return kernel.core == "AI_VECTOR_CORE" and not kernel.is_exchange


def _is_named_like_one(kernel: Kernel) -> bool:
    on_cube = kernel.role in (*PROJECTIONS, Role.ATTENTION) or "conv" in kernel.name.lower()
    return not on_cube and not kernel.is_exchange


def _terms(run: list[Kernel]) -> list[str]:
    counted = ((name, len(list(same))) for name, same in itertools.groupby(k.name for k in run))
    return [name if count == 1 else f"{name} x{count}" for name, count in counted]


def _pattern(
    signature: str, alike: list[list[Kernel]], time: int, section: ComponentStats | None, step: Step
) -> Candidate:
    whole = sum(section.total.values) if section else step.summed
    confidence = by_share(time, whole, high=0.1, medium=0.03) if len(alike) > 1 else "low"
    walls: Counter[str] = Counter()
    for kernel in alike[0]:
        if section and (cluster := section.cluster_of.get(kernel)):
            walls[cluster] += kernel.duration
    terms = _terms(alike[0])
    short = (
        terms if len(terms) <= _LONGEST_SHOWN else [*terms[: _LONGEST_SHOWN - 2], "…", terms[-1]]
    )
    return Candidate(
        key=f"vec:{signature}",
        size=time,
        confidence=confidence,
        summary=say(
            "{count} vector kernels in a row take {time} each time: `{run}`.",
            count=len(alike[0]),
            time=format_time(time / len(alike)),
            run=" → ".join(short),
        ),
        reason=say(
            "Its {count} occurrences take {share} of `{whole}`. Fusing them would also save the "
            "launches between them.",
            count=len(alike),
            share=format_share(time, whole),
            whole=section.type if section else "step",
        ),
        target=(section.type, walls.most_common(1)[0][0]) if section and walls else None,
        mapping_note=say("These kernels are in several rows; this one has most of their time.")
        if len(walls) > 1
        else None,
        facts={"signature": signature, "length": len(alike[0]), "occurrences": len(alike)}
        | {"total_us": us(time), "first_op_indices": [run[0].index for run in alike]},
        advice={"fusion_candidate": True if confidence == "high" else "uncertain"},
    )
