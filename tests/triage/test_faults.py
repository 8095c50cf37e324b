"""What is stored stays whole after a kill, a full disk and runs at the same time."""

import copy
import errno
import itertools
import os
import shutil
import signal
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag.triage import diagnose
from pytest_ascend_diag.triage._state import learning

from .jobs import OOM, UNKNOWN, Job

COMMANDS = [
    ["feedback", "resolved"],
    ["attribute", "case_error", "--reason", "Too wide."],
    ["propose", "Ask less."],
    ["postmortem", "--cause", "Why.", "--fix", "How."],
]
SPAWN = get_context("spawn")


def stored(job):
    """By path, all but the lock and the scratch files, which nothing reads."""
    files = (path for name in ("traces", "postmortems") for path in (job.path / name).rglob("*"))
    return {path: path.read_bytes() for path in files if path.is_file() and path.name[0] != "."}


def failing_write(number, fail):
    """A `Path.write_bytes` whose call of that number gets half way."""
    write, calls = Path.write_bytes, itertools.count(1)

    def write_bytes(path, content):
        if next(calls) != number:
            return write(path, content)
        write(path, content[: len(content) // 2])
        return fail()

    return write_bytes


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def killed_in_feedback(state, session):
    Path.write_bytes = failing_write(1, lambda: os.kill(os.getpid(), signal.SIGKILL))
    learning.give_feedback(state, session, "resolved", None)


@pytest.fixture(scope="module")
def tried_once(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("tried") / "c1").fails(OOM)
    job.run()
    learning.give_feedback(job.path, job.session, "not_resolved", None)
    learning.propose(job.path, job.session, "Ask sooner.")
    return job, shutil.copytree(job.path, job.path.with_name("saved"))


@pytest.fixture
def tried(tried_once):
    """Restored in its place, as the id of a diagnosis depends on its folder."""
    job, saved = tried_once
    shutil.rmtree(job.path)
    shutil.copytree(saved, job.path)
    return copy.deepcopy(job)


def test_a_kill_in_a_write_keeps_the_trace_and_frees_the_lock(tried):
    before = stored(tried)
    process = SPAWN.Process(target=killed_in_feedback, args=(tried.path, tried.session))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert stored(tried) == before
    assert tried.command("feedback", "partial") == 0
    assert tried.trace()["fixes"][0]["outcome"] == "partial"


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_a_command_on_a_full_disk_says_so_and_changes_nothing(tried, monkeypatch, capsys, words):
    before = stored(tried)
    monkeypatch.setattr(Path, "write_bytes", failing_write(1, disk_full))
    assert tried.command(*words) == 4
    assert os.strerror(errno.ENOSPC) in capsys.readouterr().err
    assert stored(tried) == before


@pytest.mark.parametrize("write", [2, 3])
def test_a_postmortem_that_was_cut_short_can_be_written_again(tried, monkeypatch, write):
    monkeypatch.setattr(Path, "write_bytes", failing_write(write, disk_full))
    assert [tried.command(*COMMANDS[-1]) for _ in range(2)] == [4, 0]
    assert len(list(tried.path.glob("postmortems/inbox/*"))) == 2
    assert tried.trace()["sedimented"]["state"] == "submitted"


@pytest.mark.parametrize("write", [1, 2, 3])
def test_a_round_is_recorded_whole_or_not_at_all(tried, monkeypatch, write):
    before = stored(tried.fails(UNKNOWN))
    monkeypatch.setattr(Path, "write_bytes", failing_write(write, disk_full))
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        tried.run()
    assert stored(tried).items() >= before.items()
    tried.run()
    trace = tried.trace()
    assert (trace["rounds"], trace["fixes"][0]["outcome"]) == (2, "not_resolved")
    evidence = [event["evidence"] for event in trace["trace"] if event["role"] == "user"][-1]
    assert all(UNKNOWN in (tried.path / name).read_text() for name in evidence["files"])


def test_runs_and_commands_at_the_same_time_lose_nothing(job, tmp_path):
    job.fails(OOM).run()
    others = [Job(tmp_path / f"o{n}").fails(f"{OOM} {n}").set(resume=job.session) for n in (1, 2)]
    calls = [["run", str(other.path), f"--diag-state={job.path}"] for other in others]
    commands = [COMMANDS[0], *(["propose", f"Idea {n}."] for n in range(6))]
    calls += [["triage", v, job.session, *rest, f"--state={job.path}"] for v, *rest in commands]
    with ProcessPoolExecutor(2, mp_context=SPAWN) as pool:
        assert list(pool.map(main, calls)) == [1, 1] + [0] * len(commands)
    trace = job.trace()
    assert (trace["rounds"], [fix["outcome"] for fix in trace["fixes"]]) == (3, ["resolved"])
    assert [event["step"] for event in trace["trace"]] == list(range(1, len(trace["trace"]) + 1))
    assert next(job.path.rglob("*_evnote.md")).read_text().count("Idea") == 6
    assert diagnose(job.path)["hit"]["confidence"] == 0.84


@pytest.mark.parametrize(
    ("pattern", "name"), [("traces/*.yaml", "trace"), ("traces/*/*/*_evnote.md", "proposals")]
)
def test_a_newer_format_is_refused_and_kept(tried, capsys, pattern, name):
    (path,) = tried.path.glob(pattern)
    path.write_text(path.read_text().replace(f"ascend_diag.{name}.v1", f"ascend_diag.{name}.v2"))
    before = stored(tried)
    assert tried.command("propose", "Ask less.") == 4
    assert "v2 is unknown to this release. Upgrade" in capsys.readouterr().err
    assert stored(tried) == before


def test_the_tally_names_a_trace_that_it_could_not_count(tried, capsys):
    tried.write("traces/later.yaml", "schema: ascend_diag.trace.v2\n")
    main(["triage", "tally", f"--state={tried.path}"])
    assert "later.yaml:1, key schema: format ascend_diag.trace.v2" in capsys.readouterr().out


def test_a_postmortem_and_its_draft_name_their_formats(tried):
    tried.command(*COMMANDS[-1])
    postmortem, draft = (path.read_text() for path in sorted(tried.path.glob("postmortems/*/*")))
    assert "schema: ascend_diag.postmortem.v1" in postmortem
    assert "schema: ascend_diag.knowledge.v1" in draft
