"""Seeded cases of our own models: python -m benchmarks.precision.make_tiny_cases OUT 0 100"""

from __future__ import annotations

import argparse
import dataclasses
import json
from pathlib import Path

from tools.faultlab.cases import make_case
from tools.faultlab.draw import draw, label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--most-ranks", type=int, choices=range(1, 5), default=4)
    args = parser.parse_args()
    truths = {}
    for seed in range(args.first_seed, args.first_seed + args.count):
        recipe, route = draw(seed, args.most_ranks)
        case = args.out.absolute() / f"seed{seed}"
        struck = make_case(recipe, case)
        truth = label(recipe, route, struck, case)
        truths[case.name] = truth | {"recipe": dataclasses.asdict(recipe)}
        (args.out / "truth.json").write_text(json.dumps(truths, indent=1))


if __name__ == "__main__":
    main()
