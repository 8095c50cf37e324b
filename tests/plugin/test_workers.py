"""The work for each rank gives one result, wherever it runs."""

import io
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest

from pytest_ascend_diag import _progress, _workers
from pytest_ascend_diag._runner.case import Case
from pytest_ascend_diag._workers import Workers
from pytest_ascend_diag.api import InputError

from ..bundled import ROOT
from ..cases import registry
from ..dumps import SILU, network


@pytest.fixture
def four_ranks(case):
    for rank in range(4):
        case.dump("golden", rank=rank)
        case.dump("target", network().spoil(SILU, 1.05) if rank == 2 else None, rank=rank)
    return case


def records(case, workers):
    opened = Case(case.path, registry(), case.path)
    opened._workers = workers
    return [opened.record(check) for check in opened._checks]


def test_a_pool_gives_the_result_of_one_process(four_ranks, monkeypatch):
    monkeypatch.setattr(_workers, "_WORTH_A_POOL_BYTES", 0)
    assert os.getpid() not in Workers(2).map(pid_of, [1, 2], [])
    assert records(four_ranks, Workers(2)) == records(four_ranks, Workers())


def pid_of(_):
    return os.getpid()


def dies_unless_in(pid):
    if os.getpid() != pid:
        os._exit(9)
    return "done"


def test_work_whose_process_dies_is_done_here(monkeypatch):
    monkeypatch.setattr(_workers, "_WORTH_A_POOL_BYTES", 0)
    assert Workers(2).map(dies_unless_in, [os.getpid()] * 3, []) == ["done"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="threads are counted in /proc")
@pytest.mark.parametrize(("threads", "forked"), [(0, True), (1, False)])
def test_only_a_process_without_threads_is_forked(threads, forked):
    program = f"""
import sys, threading
from pytest_ascend_diag import _workers
_workers._WORTH_A_POOL_BYTES, sys.inherited = 0, True
for _ in range({threads}):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(_workers.Workers(2).map(eval, ["hasattr(__import__('sys'), 'inherited')"] * 2, []))
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert said.stdout.strip() == str([forked] * 2), said.stderr


def test_work_that_is_small_or_cannot_travel_stays_here(monkeypatch):
    assert set(Workers(2).map(pid_of, [1, 2], [])) == {os.getpid()}
    monkeypatch.setattr(_workers, "_WORTH_A_POOL_BYTES", 0)
    assert set(Workers(2).map(pid_of, [lambda: 1] * 2, [])) == {os.getpid()}


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def cluster(folder):
    """A scheduler and two workers that start in `folder`: its address, and their processes."""
    distributed = pytest.importorskip("distributed")
    address = free_address()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", *local, "--port", address.rpartition(":")[2]]]
    commands += [["worker", address, *local, "--no-nanny", "--nthreads", "1"]] * 2
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with ExitStack() as stack:
        started = []
        for command in commands:
            dask = [sys.executable, "-m", "dask", *command]
            process = subprocess.Popen(dask, cwd=folder, env=env, stderr=subprocess.DEVNULL)
            started.append(stack.enter_context(process))
            stack.callback(process.kill)
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, started[1:]


def slow_pid(job):
    (job[0] / str(os.getpid())).touch()
    time.sleep(0.3)
    return job[1], os.getpid()


# Dask leaves sockets and event loops to the garbage collector.
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_cluster_gives_the_local_result_also_when_a_worker_is_killed(
    four_ranks, tmp_path, monkeypatch
):
    with cluster(tmp_path) as (address, (victim, last)):
        remote, local = Workers(scheduler=address), records(four_ranks, Workers())
        assert records(four_ranks, remote) == local

        def kill_at_work():
            while not (tmp_path / str(victim.pid)).exists() and victim.poll() is None:
                time.sleep(0.01)
            victim.send_signal(signal.SIGKILL)

        threading.Thread(target=kill_at_work, daemon=True).start()
        results = remote.map(slow_pid, [(tmp_path, n) for n in range(6)], [])
        assert [number for number, _ in results] == list(range(6))
        assert victim.wait(10) == -signal.SIGKILL
        assert os.getpid() not in {pid for _, pid in results}
        assert records(four_ranks, remote) == local

        # A relative path leads elsewhere for the workers, as a local disk would.
        monkeypatch.chdir(four_ranks.path)
        with pytest.raises(InputError, match=r"does not see case\.yaml"):
            remote.map(pid_of, [1], [(four_ranks.path / "case.yaml").relative_to(four_ranks.path)])

        monkeypatch.setattr(_workers, "_WITHOUT_WORKERS_SECONDS", 0.5)
        with pytest.raises(InputError, match="lost its last worker"):
            Workers(scheduler=address).map(dies_unless_in, [os.getpid()], [])
        assert last.wait(10) == 9


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_scheduler_that_does_not_answer_is_named(four_ranks, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(_workers, "_CONNECT_SECONDS", 0.2)
    failed = [
        r for r in records(four_ranks, Workers(scheduler=free_address())) if r.result.findings
    ]
    assert "no scheduler answers at tcp://127.0.0.1" in str(failed[0].result.message)
    assert not any(record.traceback for record in failed)


def test_progress_shows_only_on_a_terminal_that_was_named(monkeypatch, capfd):
    monkeypatch.setattr(_progress, "_AFTER_SECONDS", 0)
    assert Workers().map(str, [1, 2], []) == ["1", "2"]
    assert capfd.readouterr() == ("", "")
    monkeypatch.setattr(_progress, "_terminal", terminal := io.StringIO())
    Workers().map(str, [1, 2], [])
    assert "ranks" in terminal.getvalue()
