"""Signals, dead workers and a lack of memory end in a red run that has lost nothing."""

import gc
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from pytest_ascend_diag.testing import SampleCase

PLUGIN = """
import gc, os, signal, time
from pathlib import Path
from pytest_ascend_diag.api import Skill, check

def pytest_ascend_diag_skills():
    return [Skill(name="site")]

def pytest_ascend_diag_checks(skill):
    return [__name__]

@check("Does what the notes say.", stage="site")
def acts(case):
    exec(case.settings.notes or "")
"""


@pytest.fixture
def acting(pytester):
    def make(**actions):
        pytester.makeconftest(PLUGIN)
        for name, action in actions.items():
            SampleCase(pytester.path / "c" / name, "site", notes=action)

    return make


def failures(folder):
    checks = json.loads((folder / "result.json").read_bytes())["checks"]
    return [f["id"] for c in checks if c["outcome"] == "failed" for f in c["findings"]]


def test_sigterm_keeps_the_finished_cases_and_marks_the_one_in_hand(acting, pytester):
    acting(a="", b="os.kill(os.getpid(), signal.SIGTERM); time.sleep(60)", c="")
    result = pytester.runpytest_subprocess("--case=c", timeout=50)
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert [failures(pytester.path / "c" / name) for name in "ab"] == [[], ["run_stopped"]]
    assert "partial run" in (pytester.path / "c/index.html").read_text("utf-8")


def test_a_run_leaves_the_process_as_it_found_it(acting, run):
    acting(a="")
    before = signal.getsignal(signal.SIGTERM)
    assert run("--case=c").ret == 0
    assert (signal.getsignal(signal.SIGTERM), gc.get_freeze_count()) == (before, 0)


def test_a_dead_xdist_worker_costs_one_case_and_its_earlier_result(acting, pytester, run):
    acting(a="", b="", c="")
    run("--case=c/b")
    acting(b="os._exit(1)")
    result = pytester.runpytest_subprocess("--case=c", "-n", "1", timeout=300)
    assert [failures(pytester.path / "c" / name) for name in "abc"] == [[], ["worker_died"], []]
    assert result.stdout.str().count("replacing crashed worker") == 1


SLOW_CONTROLLER = """
def pytest_configure_node(node):
    send, sent = node.send_runtest_some, []

    def send_late(indices):
        sent.append(indices)
        if len(sent) == 3:
            time.sleep(1)
        send(indices)

    node.send_runtest_some = send_late
"""


def test_a_case_that_was_sent_to_a_dead_worker_goes_to_the_next(acting, pytester):
    acting(a="", b="os._exit(1)", c="")
    pytester.makeconftest(PLUGIN + SLOW_CONTROLLER)
    pytester.runpytest_subprocess("--case=c", "-n", "1", timeout=300)
    assert [failures(pytester.path / "c" / name) for name in "abc"] == [[], ["worker_died"], []]


def test_a_lack_of_memory_is_explained_and_cannot_be_pinned(acting, run, pytester):
    acting(a="raise MemoryError", b="")
    result = run("--case=c", "--diag-accept")
    result.stdout.fnmatch_lines(["  The memory ran out.", "  Next step: *memory*", "  Not pinned*"])
    assert "Traceback" not in result.stdout.str()
    assert (pytester.path / "c/b/expected.yaml").exists()


def test_the_collector_sees_only_the_case_in_hand(acting, run, pytester):
    count = "Path(case.folder.name).write_text(str(len(gc.get_objects())))"
    acting(**{f"n{number:02}": count for number in range(20)})
    assert run("--case=c").ret == 0
    first, last = (int((pytester.path / name).read_text()) for name in ("n01", "n19"))
    assert last < 1.2 * first < 20_000


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_workers_end_with_the_run(tmp_path, stop):
    program = """
import signal, time
from pytest_ascend_diag import _workers
signal.signal(signal.SIGTERM, signal.default_int_handler)
_workers._WORTH_A_POOL_BYTES = 0
_workers.Workers(2).map(exec, ["import os, time; print(os.getpid()); time.sleep(99)"] * 2, [])
"""
    command = [sys.executable, "-u", "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while len(workers := psutil.Process(process.pid).children()) < 2:
            time.sleep(0.05)
        process.stdout.readline()
        os.kill(process.pid, stop)
        start = time.monotonic()
        # The pipe closes when the last of them has gone.
        process.stdout.read()
    assert time.monotonic() - start < 30, workers
