"""Files that would exhaust the memory are refused, by a process that has little of it."""

import gzip
import os
import subprocess
import sys

import pytest

pytest.importorskip("resource")
_CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1536 << 20,) * 2)
from pytest_ascend_diag._cli import main
sys.exit(main(sys.argv[1:]))
"""
ALIASES = "skill: perf\na0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


def sparse(path, start, mib):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(start)
    os.truncate(path, mib << 20)


def bomb(path, start):
    path.parent.mkdir(parents=True, exist_ok=True)
    piece = gzip.compress((b" " * 65535 + b"\n") * 256)
    path.write_bytes(gzip.compress(start.encode()) + piece * 256)


def test_each_limit_is_named_and_other_cases_still_run(tmp_path):
    def case(name, content):
        (tmp_path / name).mkdir()
        (tmp_path / name / "case.yaml").write_text(content)
        return tmp_path / name

    case("aliases", ALIASES)
    case("nesting", "skill: perf\nnotes:\n" + "- " * 5000)
    sparse(case("size", "") / "case.yaml", "skill: perf\n#" + "x" * (2 << 20), 4000)
    sparse(case("line", "skill: perf") / "kernel_details.csv", "x" * (2 << 20), 4000)
    table = "Name,Start Time(us),Duration(us)\n"
    bomb(case("table", "skill: perf") / "kernel_details.csv.gz", table)
    bomb(case("log", "skill: precision") / "target/train.log.gz", "")
    deep = case("json", "skill: perf")
    (deep / "inputs.json").write_text("[" * 100_000)
    sparse(case("large_json", "skill: perf") / "inputs.json", "[" + "1," * (1 << 20), 5000)
    command = [sys.executable, "-c", _CAPPED, "run", ".", "-qq", "--tb=no"]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=False)
    expected = {
        "aliases": "aliases expand to more than",
        "nesting": "not valid YAML",
        "size": "larger than 16 MiB",
        "line": "longer than 128 MiB",
        "table": "more than 500 times its size",
        "log": "more than 500 times its size",
        "json": "not valid JSON",
        "large_json": "larger than 4096 MiB",
    }
    for name, words in expected.items():
        assert words in (tmp_path / name / "result.json").read_text(), name
