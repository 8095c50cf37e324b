"""After a full disk, a kill or two runs at once, every file is whole."""

import json
import os
import signal
import subprocess
import sys

import pytest

from pytest_ascend_diag._files.writing import STAGING_PREFIX, new_staging_folder

from ..perf.cases import PerfCase, decoder

pytest.importorskip("resource")
_MAIN = "import sys; from pytest_ascend_diag._cli import main; {}; sys.exit(main(sys.argv[1:]))"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
KILLED = "import os, pathlib; pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)"


def start(case, trouble="pass"):
    command = [sys.executable, "-B", "-c", _MAIN.format(trouble), "run", str(case.path), "-qq"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([*command, "-p", "no:cacheprovider"], cwd=case.path.parent, **quiet)


def visible_files(case):
    paths = (
        path for path in case.path.rglob("*") if "/." not in str(path.relative_to(case.path.parent))
    )
    return {path: path.read_bytes() for path in paths if path.is_file()}


def test_a_full_disk_gives_a_red_result_and_keeps_the_history(tmp_path):
    case = PerfCase(tmp_path / "c").described().set(label="a")
    case.run()
    metrics = (case.path / "runs/a/metrics.json").read_bytes()
    assert start(case.profile(decoder(slowdown=2)), FULL_DISK).wait() == 1
    assert "File too large" in (case.path / "result.json").read_text()
    assert all(json.loads(path.read_bytes()) for path in case.path.rglob("*.json"))
    assert (case.path / "runs/a/metrics.json").read_bytes() == metrics
    assert case.run() == 0


def test_a_run_that_is_killed_leaves_the_last_one_whole(tmp_path):
    case = PerfCase(tmp_path / "c").described().set(label="a")
    case.run()
    before = visible_files(case.profile(decoder(slowdown=2)))
    assert start(case, KILLED).wait() == -signal.SIGKILL
    after = visible_files(case)
    assert after.pop(log := case.path / "HISTORY.md").startswith(before.pop(log))
    assert after == before
    assert case.run() == 0


def test_two_runs_at_once(tmp_path):
    case = PerfCase(tmp_path / "c").described()
    assert [run.wait() for run in [start(case), start(case)]] == [0, 0]
    assert all(json.loads(path.read_bytes()) for path in case.path.rglob("*.json"))
    assert (case.path / "HISTORY.md").read_text().count("\n## ") == 2


def test_what_a_kill_left_is_cleared_a_day_later(tmp_path):
    old, recent = new_staging_folder(tmp_path), new_staging_folder(tmp_path)
    os.utime(old, (0, 0))
    assert {new_staging_folder(tmp_path), recent} == set(tmp_path.glob(f"{STAGING_PREFIX}*"))
