"""Parts the step into one named folder for each component, stretch and gap."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from dataclasses import dataclass

from .._analysis.structure.model import Component, Stretch
from .._readers.kernels import Kernel, Step

_LONGEST_NAME = 40


@dataclass(eq=False)
class Split:
    name: str
    kind: str
    kernels: list[Kernel]


def plan_splits(
    step: Step, components: list[Component], stretches: list[Stretch], suspected: list[Component]
) -> list[Split]:
    """In time order. A kernel that nothing holds joins the gap after the last thing that began."""
    held = [Split(_name(component), "component", component.kernels) for component in components]
    held += [Split(stretch.kind, stretch.kind, stretch.kernels) for stretch in stretches]
    starts = [c.timed[0] for c in components] + [stretch.kernels[0] for stretch in stretches]
    opens = dict(zip(starts, held, strict=True))
    owned = {kernel for split in held for kernel in split.kernels}
    ordered: list[Split | None] = [None]
    gaps: list[list[Kernel]] = [[]]
    for kernel in step.by_time:
        if kernel in opens:
            ordered.append(opens[kernel])
            gaps.append([])
        elif kernel not in owned:
            gaps[-1].append(kernel)
    doubtful = {kernel for component in suspected for kernel in component.kernels}
    splits = []
    for (before, after), gap in zip(itertools.pairwise([*ordered, None]), gaps, strict=True):
        splits += [before] if before else []
        if gap:
            splits.append(_gap(before, after, gap, suspect=not doubtful.isdisjoint(gap)))
    return _numbered(splits)


def _name(component: Component) -> str:
    return f"L{component.global_layer:03}_{_plain(component.phase)}_{_plain(component.type)}"


@functools.lru_cache(maxsize=1 << 8)
def _plain(name: str) -> str:
    return re.sub(r"\W", "_", name)[:_LONGEST_NAME]


def _gap(before: Split | None, after: Split | None, kernels: list[Kernel], suspect: bool) -> Split:
    if before is None or after is None:
        name = kind = "pre" if before is None else "post"
    elif before.kind == after.kind == "component":
        name, kind = f"gap_{before.name}_to_{after.name}", "gap"
    elif after.kind == "component":
        name, kind = f"gap_before_{after.name}", "gap"
    else:
        name, kind = f"gap_after_{before.name}", "gap"
    if suspect:
        name, kind = f"suspected_{name.removeprefix('gap_')}", "suspected"
    return Split(name, kind, kernels)


def _numbered(splits: list[Split]) -> list[Split]:
    # Some file systems ignore letter case.
    seen: Counter[str] = Counter()
    for split in splits:
        seen[split.name.lower()] += 1
        if (number := seen[split.name.lower()]) > 1:
            split.name = f"{split.name}-{number}"
    return splits
