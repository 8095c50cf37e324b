"""Times each whole command beside its baseline: python -m benchmarks.speed [NAME...]

It needs pandas for one baseline, Linux, and 3 GB of temporary disk.
"""

from __future__ import annotations

import argparse
import concurrent.futures
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import evidence, transcript

_RUN = "from pytest_ascend_diag._cli import main; raise SystemExit(main())"
# A benchmark writes its case. It returns the baseline's arguments to Python, and a fact that the
# verdict must hold, so that a quick failure cannot pass for speed.
Prepared = tuple[list[str], str, Any]


def _case(folder: Path, skill: str) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / "case.yaml").write_text(f"skill: {skill}\n")
    return folder


def _dumps(
    case: Path, ranks: int, records: int, fault_at: float | None, factor: float = 1.05
) -> list[str]:
    _case(case, "precision")
    for role, noise, fault in (("target", 1e-6, fault_at), ("golden", 0, None)):
        first = case / role / "dump/step0/rank0"
        evidence.write_dump(first, records, noise, fault, factor)
        for rank in range(1, ranks):
            first.with_name(f"rank{rank}").symlink_to(first)
    load = "import json, sys; dumps = [json.load(open(path)) for path in sys.argv[1:]]"
    return ["-c", load, *map(str, case.glob("*/dump/step0/rank0/dump.json"))]


def small_case(case: Path, scale: float) -> Prepared:
    """Of the four skills' small cases, perf's takes longest."""
    shutil.copytree(Path(__file__).parents[2] / "fixtures/perf/decode_with_slow_layer", case)
    (empty := case.with_name("test_empty.py")).write_text("def test_nothing(): pass\n")
    return ["-m", "pytest", "-q", str(empty)], "bound", "compute"


def faulty_pair(case: Path, scale: float) -> Prepared:
    return _dumps(case, 1, int(100_000 * scale), 0.75), "route", "E01"


def clean_pair(case: Path, scale: float) -> Prepared:
    return _dumps(case, 1, int(100_000 * scale), None), "route", "none"


def nan_pair(case: Path, scale: float) -> Prepared:
    return _dumps(case, 1, int(100_000 * scale), 0.75, float("nan")), "route", "E04"


def many_ranks(case: Path, scale: float) -> Prepared:
    _dumps(case, int(64 * scale), 10_000, 0.75)
    _dumps(single := case.with_name("single"), 1, 10_000, 0.75)
    return ["-c", _RUN, "run", str(single)], "route", "E01"


def table(case: Path, scale: float) -> Prepared:
    evidence.write_table(path := _case(case, "perf") / "kernel_details.csv", int(1e6 * scale))
    return (
        ["-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", str(path)],
        "failed_gates",
        ["acknowledged"],
    )


def large_step(case: Path, scale: float) -> Prepared:
    evidence.write_step(path := _case(case, "perf") / "kernel_details.csv", int(1e5 * scale))
    return ["-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", str(path)], "bound", "compute"


def cluster(case: Path, scale: float) -> Prepared:
    slow = evidence.write_ranks(_case(case, "perf"), max(8, int(128 * scale) * 8))
    load = "import glob, json, sys\nfor path in glob.glob(sys.argv[1]): json.load(open(path))"
    return ["-c", load, f"{case}/*/*/*.json"], "slow_ranks", [slow]


def trace(case: Path, scale: float) -> Prepared:
    path = evidence.write_trace(_case(case, "perf"), int(1e9 * scale))
    read = "import sys\nfile = open(sys.argv[1])\nwhile file.read(1 << 20): pass"
    return ["-c", read, str(path)], "step", 1


def logs(case: Path, scale: float) -> Prepared:
    evidence.write_logs(_case(case, "triage") / "logs", 64, int(1e9 * scale))
    loop = "import sys\nfor path in sys.argv[1:]:\n    for line in open(path): pass"
    return ["-c", loop, *map(str, case.glob("logs/*"))], "first_rank", 32


def _session(case: Path, scale: float, form: str, records: str) -> Prepared:
    path = transcript.write_transcript(_case(case, "fracture"), int(20_000 * scale), form)
    decode = f"import json, sqlite3, sys; [json.loads(record) for record in {records}]"
    return ["-c", decode, str(path)], "failed_gates", []


def session(case: Path, scale: float) -> Prepared:
    return _session(case, scale, "claude", "open(sys.argv[1], encoding='utf-8')")


def session_codex(case: Path, scale: float) -> Prepared:
    return _session(case, scale, "codex", "open(sys.argv[1], encoding='utf-8')")


def session_opencode(case: Path, scale: float) -> Prepared:
    query = "SELECT data FROM message UNION ALL SELECT data FROM part"
    rows = f"(row[0] for row in sqlite3.connect(sys.argv[1]).execute({query!r}))"
    return _session(case, scale, "opencode-1", rows)


BENCHMARKS: dict[str, Callable[[Path, float], Prepared]] = {
    make.__name__: make
    for make in (
        small_case,
        faulty_pair,
        clean_pair,
        nan_pair,
        many_ranks,
        table,
        large_step,
        cluster,
        trace,
        logs,
        session,
    )
}
BENCHMARKS |= {make.__name__: make for make in (session_codex, session_opencode)}


def measured(arguments: list[str], scratch: Path, repeats: int) -> tuple[float, float, float]:
    """Of the quickest run: seconds, busy cores, and MB of the largest process."""
    # An installed package has its bytecode.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, cwd=scratch, env=env, stdout=subprocess.PIPE)
        said = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode and not (b"Report:" in said or b"Page:" in said):
            raise SystemExit(f"failed: {arguments[:2]}")
        wall = time.perf_counter() - start
        runs.append((wall, (usage.ru_utime + usage.ru_stime) / wall, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the evidence's size")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    print("| Benchmark | Baseline | Whole command | Ratio | Busy cores |\n|---|---|---|---|---|")
    for name in args.names or BENCHMARKS:
        # Written elsewhere, since a child's peak memory starts at its parent's.
        with (
            tempfile.TemporaryDirectory() as folder,
            concurrent.futures.ProcessPoolExecutor(1) as pool,
        ):
            scratch, case = Path(folder), Path(folder, "case")
            baseline, field, expected = pool.submit(BENCHMARKS[name], case, args.scale).result()
            theirs = measured(baseline, scratch, args.repeats)
            ours = measured(["-c", _RUN, "run", "case", "--diag-out=out"], scratch, args.repeats)
            verdict = json.loads((scratch / "out/case/result.json").read_text())["verdict"]
        if verdict[field] != expected:
            raise SystemExit(f"{name}: {field} is {verdict[field]}, not {expected}")
        cells = (f"{seconds:.1f} s, {memory:.0f} MB" for seconds, _, memory in (theirs, ours))
        print(
            f"| {name} | {' | '.join(cells)} | {ours[0] / theirs[0]:.2f} | {ours[1]:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
