"""Runs with no reference, healthy or with one kernel that leaps, and how they are diagnosed.

python -m benchmarks.precision.lone_runs OUT FIRST_SEED COUNT
"""

from __future__ import annotations

import dataclasses
import itertools
import json
import random
import sys
from collections import Counter
from pathlib import Path

from pytest_ascend_diag.precision import diagnose

_STEPS = 10


def make(seed: int, folder: Path) -> None:
    """Even seeds are healthy. The others have one call's result 8 to 400 times too large."""
    from tools.trainerlab import cases, draw, train

    rng, wanted = random.Random(seed), ("E01", "E02") if seed % 2 else ("none",)
    drawn = map(draw.draw, itertools.count(1000 * seed))
    recipe = next(r for r in drawn if r.route in wanted and not r.mistake)
    size, step = rng.choice([8, 30, 100, 400]), rng.randrange(4, _STEPS)
    fault = recipe.fault and dataclasses.replace(recipe.fault, size=size - 1, step=step)
    train.STEPS = _STEPS
    # On this route, no second run is made.
    recipe = dataclasses.replace(recipe, fault=fault, steps=tuple(range(_STEPS)), route="E04")
    struck = cases.make_case(recipe, folder)
    truth = {"step": step, "module": recipe.module, "size": size} if fault and struck else None
    (folder.parent / f"{folder.name}.json").write_text(json.dumps(truth))


def outcome(folder: Path) -> str:
    truth = json.loads((folder.parent / f"{folder.name}.json").read_text())
    first = next(iter(diagnose(folder).anomalies), None)
    if truth is None:
        return "healthy: false alarm" if first else "healthy: quiet"
    if first is None:
        return "spike: missed"
    # A dump of APIs alone names no module.
    placed = first.step == truth["step"] and truth["module"] in (first.module or truth["module"])
    return "spike: placed" if placed else "spike: misplaced"


def main(out: str, first: str, count: str) -> None:
    folders = {seed: Path(out, str(seed)) for seed in range(int(first), int(first) + int(count))}
    for seed, folder in folders.items():
        if not folder.exists():
            make(seed, folder)
    outcomes = {seed: outcome(folder) for seed, folder in folders.items()}
    for name, total in sorted(Counter(outcomes.values()).items()):
        print(f"{name}: {total}", [seed for seed in outcomes if outcomes[seed] == name])


if __name__ == "__main__":
    main(*sys.argv[1:])
