"""Diagnose the cases from make_cases, and count: python -m benchmarks.precision.measure CASES"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_FAULT_ROUTES = ("E01", "E02", "E04", "E08")
Facts = dict[str, Any]


def names_the_place(candidates: list[Facts], truth: Facts) -> bool:
    first = next(iter(candidates), {})
    on_its_rank = truth["rank"] in (None, first.get("rank"))
    is_misread = "not_cause" in truth and first.get("cause") == truth["not_cause"]
    found = first.get("api") in truth["accept"] and first.get("step") == truth["step"]
    return found and on_its_rank and not is_misread


def is_right(verdict: Facts, truth: Facts) -> bool:
    if verdict["route"] != truth["route"] or verdict["failed_gates"]:
        return False
    return not truth["accept"] or names_the_place(verdict["candidates"], truth)


def rival_is_right(places: list[Facts] | None, truth: Facts) -> bool:
    """It does not rank what it names, so any of its places counts."""
    if truth["route"] == "none":
        return places == []
    return any(names_the_place([place], truth) for place in places or ())


def diagnose(cases: Path, names: list[str]) -> dict[str, Facts]:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "pytest", f"--case={cases}", f"--diag-out={out}"]
        subprocess.run(command, cwd=out, capture_output=True, check=False)
        results = {name: Path(out, name, "result.json").read_text() for name in names}
    return {name: json.loads(result)["verdict"] for name, result in results.items()}


def table(truths: dict[str, Facts], verdicts: dict[str, Facts], rival: dict[str, Any]) -> str:
    groups = {route: [route] for route in _FAULT_ROUTES} | {
        "All located faults": _FAULT_ROUTES,
        "Clean pairs with no alarm": ["none"],
    }
    lines = ["| | Cases | Right | msprobe |", "|---|---|---|---|"]
    for label, routes in groups.items():
        names = [name for name, truth in truths.items() if truth["route"] in routes]
        ours = sum(is_right(verdicts[name], truths[name]) for name in names)
        theirs = "-"
        if names and all(name in rival for name in names):
            theirs = _share(sum(rival_is_right(rival[n], truths[n]) for n in names), len(names))
        lines.append(f"| {label} | {len(names)} | {_share(ours, len(names))} | {theirs} |")
    return "\n".join(lines)


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.1%})" if total else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = parser.parse_args().cases.absolute()
    truths = json.loads((cases / "truth.json").read_text())
    path = cases / "msprobe.json"
    rival = json.loads(path.read_text()) if path.exists() else {}
    verdicts = diagnose(cases, list(truths))
    print(table(truths, verdicts, rival), end="\n\n")
    both = {name: truth for name, truth in truths.items() if name in rival}
    if both and len(both) < len(truths):
        print("As far as msprobe has been run:\n")
        print(table(both, verdicts, rival), end="\n\n")
    print(f"msprobe failed on {list(rival.values()).count(None)} of {len(rival)} cases")
    for name, verdict in verdicts.items():
        if not is_right(verdict, truths[name]):
            got = verdict["route"], verdict["failed_gates"], verdict["candidates"][:1]
            print(f"{name}: is {truths[name]['route']}, got {got}")


if __name__ == "__main__":
    main()
