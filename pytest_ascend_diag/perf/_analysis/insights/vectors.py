"""Runs of vector kernels on one stream, which one fused kernel could replace."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator

from ...._model.text import say
from ..._readers.kernels import Kernel, Step
from ..._readers.roles import PROJECTIONS, Role
from ..._wording.units import share, shown, us
from ..sections import Section
from .model import Candidate, by_share

_SHORTEST_RUN, _LEAST_TOTAL_NS = 5, 20_000
_LONGEST_SHOWN = 6


def labels_cores(step: Step) -> bool:
    return any(kernel.core == "AI_VECTOR_CORE" for kernel in step.kernels)


def patterns(step: Step, sections: list[Section]) -> Iterator[Candidate]:
    """In the components; or in the whole step, if it has none."""
    owners = {
        k: (s, instance) for s in sections for instance in s.instances for k in instance.timed
    }
    is_vector = _is_on_vector_core if labels_cores(step) else _is_named_like_one
    runs: dict[str, list[list[Kernel]]] = {}
    for kernels in step.by_stream.values():
        grouped = itertools.groupby(kernels, lambda k: is_vector(k) and (k in owners or not owners))
        for run in (list(run) for vector, run in grouped if vector):
            if len(run) >= _SHORTEST_RUN:
                runs.setdefault(" -> ".join(_terms(run)), []).append(run)
    for signature, alike in runs.items():
        time = sum(kernel.duration for run in alike for kernel in run)
        if time >= _LEAST_TOTAL_NS:
            section = owners[alike[0][0]][0] if owners else None
            yield _pattern(signature, alike, time, section, step)


def _is_on_vector_core(kernel: Kernel) -> bool:
    return kernel.core == "AI_VECTOR_CORE"


def _is_named_like_one(kernel: Kernel) -> bool:
    on_cube = kernel.role in (*PROJECTIONS, Role.ATTENTION) or "conv" in kernel.name.lower()
    return not on_cube and not kernel.is_communication


def _terms(run: list[Kernel]) -> list[str]:
    counted = ((name, len(list(same))) for name, same in itertools.groupby(k.name for k in run))
    return [name if count == 1 else f"{name} x{count}" for name, count in counted]


def _pattern(
    signature: str, alike: list[list[Kernel]], time: int, section: Section | None, step: Step
) -> Candidate:
    whole = sum(section.total.values) if section else sum(k.duration for k in step.kernels)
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
            time=shown(time / len(alike)),
            run=" → ".join(short),
        ),
        reason=say(
            "Its {count} occurrences take {share} of `{whole}`. Fusing them would also save the "
            "launches between them.",
            count=len(alike),
            share=share(time, whole),
            whole=section.type if section else "step",
        ),
        target=(section.type, walls.most_common(1)[0][0]) if section and walls else None,
        mapping_note=say("This cluster has the most time in the run.") if len(walls) > 1 else None,
        facts={"signature": signature, "length": len(alike[0]), "occurrences": len(alike)}
        | {"total_us": us(time), "first_op_indices": [run[0].index for run in alike]},
        advice={"fusion_candidate": True if confidence == "high" else "uncertain"},
    )
