"""msprobe's own analysis of the same dumps: python -m benchmarks.precision.rival CASES

It is told the route and, for a fault, the step, which its user would have to find out.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from msprobe.core.compare.find_first.analyzer import DiffAnalyzer
from msprobe.overflow_check.analyzer import OverFlowCheck

_SECONDS = 300


def places(case: Path, truth: dict[str, Any]) -> list[dict[str, Any]] | None:
    """What it names in the first step in which it names anything; None if it fails."""
    steps = truth["recipe"]["steps"] if truth["step"] is None else [truth["step"]]
    for step in steps:
        with tempfile.TemporaryDirectory() as scratch:
            # A process of its own, because it keeps files in a cache by path.
            analysis = multiprocessing.get_context("fork").Process(
                target=_analyse, args=(case, truth["route"], step, Path(scratch))
            )
            analysis.start()
            analysis.join(_SECONDS)
            analysis.kill()
            if analysis.exitcode != 0:
                return None
            for result in Path(scratch, "out").glob("*_analyze_*.json"):
                return [
                    {"step": step, "rank": int(rank.removeprefix("rank_")), "api": node["op_name"]}
                    for rank, nodes in json.loads(result.read_text()).items()
                    for node in nodes
                ]
    return []


def _analyse(case: Path, route: str, step: int, scratch: Path) -> None:
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    out = scratch / "out"
    out.mkdir()
    target = _by_rank(case, "target", step, scratch)
    if route == "E04":
        OverFlowCheck(target, str(out)).analyze()
    else:
        other = _by_rank(case, "repeat" if route == "E08" else "golden", step, scratch)
        DiffAnalyzer(target, other, str(out)).analyze()


def _by_rank(case: Path, role: str, step: int, scratch: Path) -> str:
    """Given the `proc<pid>` folder of a single process, it would compare nothing."""
    for folder in (case / role / "dump" / f"step{step}").iterdir():
        name = "rank0" if folder.name.startswith("proc") else folder.name
        shutil.copytree(folder, scratch / role / name)
    return str(scratch / role)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = parser.parse_args().cases.absolute()
    path = cases / "msprobe.json"
    found = json.loads(path.read_text()) if path.exists() else {}
    for name, truth in json.loads((cases / "truth.json").read_text()).items():
        if name not in found:
            found[name] = places(cases / name, truth)
            path.write_text(json.dumps(found, indent=1))


if __name__ == "__main__":
    main()
