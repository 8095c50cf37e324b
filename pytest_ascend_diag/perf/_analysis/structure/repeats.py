"""The repeats of a capture that holds several tokens or iterations in one step."""

from __future__ import annotations

import bisect
import itertools
from collections import Counter

from ..._readers.kernels import Kernel, Step
from .model import Component, jaccard

_ALIKE = 0.9
# Where layers were found they vouch for the repeats, and a prefill may take the rest.
_COVERED_WITH_LAYERS, _COVERED_WITHOUT = 0.5, 0.9
_MOST_CANDIDATES = 5


def find_repeats(step: Step, components: list[Component]) -> list[list[Kernel]]:
    """Like runs of kernels that make up the step, in order. Empty unless there are two."""
    kernels = step.by_time
    places: dict[str, list[int]] = {}
    for position, kernel in enumerate(kernels):
        places.setdefault(kernel.operator, []).append(position)
    # A kernel that runs once in each repeat is among the rarest.
    by_count = {len(found): found for found in reversed(places.values()) if len(found) > 1}
    for count in sorted(by_count)[:_MOST_CANDIDATES]:
        marks = by_count[count]
        offset = marks[0] % (marks[1] - marks[0])
        cuts = [*(mark - offset for mark in marks if mark >= offset), len(kernels)]
        runs = [kernels[low:high] for low, high in itertools.pairwise(cuts)]
        repeats = _alike(runs)
        least = _COVERED_WITH_LAYERS if components else _COVERED_WITHOUT
        covers = sum(map(len, repeats)) >= least * len(kernels)
        if len(repeats) > 1 and covers and not _cuts_a_pass(runs, components):
            return repeats
    return []


def _alike(runs: list[list[Kernel]]) -> list[list[Kernel]]:
    usual = Counter(map(len, runs)).most_common(1)[0][0]
    names = Counter(kernel.operator for kernel in next(run for run in runs if len(run) == usual))
    return [run for run in runs if jaccard((k.operator for k in run), names.elements()) >= _ALIKE]


def _cuts_a_pass(runs: list[list[Kernel]], components: list[Component]) -> bool:
    """Layers repeat too."""
    starts = [run[0].start for run in runs]
    homes = {(c.phase, bisect.bisect_right(starts, c.timed[0].start)) for c in components}
    return len(homes) > len({component.phase for component in components})
