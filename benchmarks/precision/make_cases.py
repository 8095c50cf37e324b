"""Seeded pairs of `transformers` jobs: python -m benchmarks.precision.make_cases OUT 0 100"""

from __future__ import annotations

import argparse
import dataclasses
import json
import shutil
from pathlib import Path

from tools.trainerlab.cases import make_case
from tools.trainerlab.draw import draw, label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    args = parser.parse_args()
    truths = {}
    for seed in range(args.first_seed, args.first_seed + args.count):
        recipe, case = draw(seed), args.out.absolute() / f"seed{seed}"
        try:
            truth = label(recipe, make_case(recipe, case), case)
        except (RuntimeError, KeyError) as error:
            logs = "".join(log.read_text()[-600:] for log in case.glob("*/dump.log"))
            print(f"seed {seed} is left out: {error!r}\n{recipe}\n{logs}", flush=True)
            shutil.rmtree(case, ignore_errors=True)
            continue
        truths[case.name] = truth | {"recipe": dataclasses.asdict(recipe)}
        (args.out / "truth.json").write_text(json.dumps(truths, indent=1))


if __name__ == "__main__":
    main()
