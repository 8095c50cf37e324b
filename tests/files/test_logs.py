"""A log gives the job's own lines, however it was saved or collected."""

import bz2
import json
import lzma
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ascend_diag._files import text
from pytest_ascend_diag._files.logs import looks_like_log, read_log_lines
from pytest_ascend_diag._files.text import read_lines
from pytest_ascend_diag.api import InputError

from ..bundled import FIXTURES

LINES = [
    "step 1 loss: 2.5",
    "[rank3]: Traceback (most recent call last):",
    '[rank3]:   File "/job/train.py", line 7, in step',
    "[rank3]: RuntimeError: 显存不足",
]
WHEN = "2026-01-05T09:00:01.123456789Z"
WRAPPERS = {
    "none": lambda line: line,
    "cri": lambda line: f"{WHEN} stderr F {line}",
    "cri in a time zone": lambda line: f"2026-01-05T17:00:01.5+08:00 stdout F {line}",
    "docker": lambda line: json.dumps({"log": f"\x1b[31m{line}\n", "stream": "stderr"}),
    "docker, keys sorted": lambda line: json.dumps({"attrs": {}, "log": f"{line}\n", "stream": ""}),
    "kubectl": lambda line: f"[pod/job-0/main] {line}",
    "kubectl with times": lambda line: f"[pod/job-0/main] {WHEN} {line}",
    "times": lambda line: f"{WHEN} {line}",
    "logging": lambda line: f"2026-01-05 09:00:01,120 - INFO - {line}",
    "root logger": lambda line: f"INFO:launcher:{line}",
    "airflow": lambda line: f"[2026-01-05, 09:00:01 UTC] {{subprocess.py:93}} INFO - {line}",
    "launcher in a pod": lambda line: f"{WHEN} stdout F [INFO] [worker-12] {line}",
}


def lines_of(tmp_path, content, name="job.log"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_log_lines(tmp_path / name))


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_wrapper_changes_no_line_and_no_number(tmp_path, wrapper, ending):
    wrapped = "".join(WRAPPERS[wrapper](line) + ending for line in LINES)
    assert lines_of(tmp_path, wrapped) == list(enumerate(LINES, 1))


def test_a_line_that_a_collector_split_is_whole_again(tmp_path):
    cri = f"{WHEN} stderr P Runtime\n{WHEN} stdout F other\n{WHEN} stderr F Error: x\n"
    assert lines_of(tmp_path, cri) == [(1, ""), (2, "other"), (3, "RuntimeError: x")]
    docker = '{"log":"Runtime","stream":"stderr"}\n{"log":"Error: x\\n","stream":"stderr"}\n'
    assert lines_of(tmp_path, docker)[-1] == (2, "RuntimeError: x")
    assert lines_of(tmp_path, f"{WHEN} stderr P Killed\n")[-1][1] == "Killed"


@pytest.mark.parametrize(
    "crash", ["Killed", "Bus error (core dumped)", "torch.OutOfMemoryError: x"]
)
@pytest.mark.parametrize("wrapper", ["logging", "root logger", "airflow"])
def test_a_relayed_crash_needs_no_traceback(tmp_path, wrapper, crash):
    wrapped = "".join(f"{WRAPPERS[wrapper](line)}\n" for line in ["step 1"] * 99 + [crash])
    assert lines_of(tmp_path, wrapped)[-1] == (100, crash)


def test_an_error_that_the_job_mentions_keeps_its_level(tmp_path):
    logged = "INFO step 1\nINFO going on after ValueError: x\n"
    assert lines_of(tmp_path, logged)[-1] == (2, "INFO going on after ValueError: x")


def test_a_log_of_nothing_but_nul_bytes_is_lost(tmp_path):
    with pytest.raises(InputError, match="nothing but NUL"):
        lines_of(tmp_path, b"\0" * 4096)


def test_an_exception_that_the_job_logged_keeps_its_level(tmp_path):
    logged = 'INFO retrying: Traceback (most recent call last):\n  File "a.py", line 1\n'
    assert lines_of(tmp_path, logged)[0][1].startswith("INFO retrying")


@pytest.mark.parametrize("count", [1, 2, 3, 4097, 3 << 20])
def test_nul_bytes_hide_nothing(tmp_path, count):
    content = b"start\n" + b"\0" * count + b"RuntimeError: x\n"
    assert lines_of(tmp_path, content) == [(1, "start"), (2, "RuntimeError: x")]


@pytest.mark.parametrize("log", sorted(FIXTURES.glob("triage/*/logs/*.log")), ids=lambda p: p.name)
def test_a_stray_byte_does_not_make_a_log_utf16(tmp_path, log):
    for stray in (b"\xff", b"\xff\n", b"\0\xff", b"\0\xff\n"):
        first = lines_of(tmp_path, log.read_bytes() + stray)[0]
        assert first == (1, log.read_text("utf-8").splitlines()[0])


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("sniffed", [200, 201, 202, 203])
def test_the_encoding_is_told_wherever_the_sample_ends(tmp_path, monkeypatch, encoding, sniffed):
    monkeypatch.setattr(text, "_SNIFFED_BYTES", sniffed)
    line = "错误：显存不足，请检查 batch size"
    assert lines_of(tmp_path, (f"{line}\n" * 40).encode(encoding))[-1] == (40, line)


@pytest.mark.parametrize(("name", "packed"), [("a.xz", lzma.compress), ("a.bz2", bz2.compress)])
def test_a_rotated_log_may_be_compressed(tmp_path, name, packed):
    assert lines_of(tmp_path, packed(b"one\ntwo\n"), name) == [(1, "one"), (2, "two")]


@given(st.lists(st.sampled_from(["ab", "c\n", "d\r\n", "e\r"]), max_size=30))
def test_a_plain_log_has_the_lines_of_any_text(tmp_path_factory, pieces):
    folder = tmp_path_factory.getbasetemp()
    assert lines_of(folder, "".join(pieces)) == list(read_lines(folder / "job.log"))


def test_a_long_line_takes_no_longer_than_many_short_ones(tmp_path):
    def seconds(content):
        start = time.process_time()
        lines_of(tmp_path, content)
        return time.process_time() - start

    piece = "INFO Traceback (most recent call last): 1,"
    assert seconds(piece * 100_000) < 5 * seconds(f"{piece}\n" * 100_000)


@pytest.mark.parametrize(
    ("name", "content", "is_log"),
    [
        ("nohup.out", "{'loss': 2.1, 'epoch': 0.1}\n", True),
        ("slurm-17", "loading\n" * 50 + "ValueError: bad shape\n", True),
        ("stdout", f"{WHEN} stdout F 09:00:01 started\n", True),
        ("hostfile", "node1 slots=8\nnode2 slots=8\n", False),
        ("config.yaml", "lr: 0.1\nlog_level: INFO\n", False),
        ("ds.json", '{"log_level": "INFO", "loss": 1}', False),
        ("train.py", 'print("Traceback (most recent call last)")\n', False),
        ("weights", "\x01\x02 ERROR \x03" * 99, False),
    ],
)
def test_a_log_is_known_by_its_content(tmp_path, name, content, is_log):
    (tmp_path / name).write_text(content)
    assert looks_like_log(tmp_path / name) is is_log
