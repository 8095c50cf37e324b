"""Logs are found wherever and however they lie, and nothing unread passes for healthy."""

import copy
import io
import json
import shutil
import tarfile

import pytest

from pytest_ascend_diag.api import Result, check
from pytest_ascend_diag.testing import SampleCase
from pytest_ascend_diag.triage import diagnose

from .jobs import OOM, STEP, TIMEOUT, crash, traceback

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 48213\n"
WHEN = "2026-01-05T10:00:00.123456789Z"


def failed(job):
    return [name for name, record in job.records().items() if record.result.status == "failed"]


def packed(name, text):
    with io.BytesIO() as content:
        with tarfile.open(fileobj=content, mode="w:xz") as archive:
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
        return content.getvalue()


@pytest.mark.parametrize(
    "name", ["nohup.out", "run/17/stdout", "notes/what happened.txt", "logs/a.bin", "traces/a.log"]
)
def test_a_log_of_any_name_anywhere(job, name):
    assert job.log(STEP).write(name, crash(OOM, 2)).hit() == "out-of-device-memory"


@pytest.mark.parametrize("name", ["logs.tar.xz", "logs/node1.tar.xz", "old/job.tar.xz"])
def test_a_log_in_an_archive(job, name):
    report = job.write(name, packed("job/logs/a.log", crash(OOM, 2))).run()
    assert f"{name}/job/logs/a.log:4" in report


@pytest.mark.parametrize(
    "wrap",
    [
        lambda line: f"{WHEN} stderr F {line}",
        lambda line: f"[pod/trainer-0/main] {WHEN} {line}",
        lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr", "time": WHEN}),
        lambda line: f"2026-01-05 10:00:00,120 - launcher - INFO - {line}",
        lambda line: "\0" * 500 + line,
    ],
    ids=["cri", "kubectl", "docker", "launcher", "nul"],
)
def test_a_wrapper_changes_neither_cause_nor_rank(job, wrap):
    lines = [
        "WARNING 01-05 10:00:00 [a.py:1] RuntimeError: x",
        *crash(OOM, 5).splitlines(),
    ]
    verdict = job.log("".join(f"{wrap(line)}\n" for line in lines)).verdict()
    assert (verdict["hit"]["id"], verdict["first_rank"]) == ("out-of-device-memory", 5)


@pytest.mark.parametrize(
    "ending", [OOM, "run.sh: line 3: 71 Segmentation fault", "[ERROR] the worker gave up", "Killed"]
)
def test_a_crash_with_no_stack_that_a_launcher_relayed(job, ending):
    relayed = [f"2026-01-05 10:00:00,120 - INFO - {line}" for line in (STEP, f"{ending}\n")]
    assert job.log("".join(relayed)).verdict()["category"] == "interrupt"
    assert job.log("".join(reversed(relayed))).verdict()["status"] == "healthy"


@pytest.mark.parametrize("content", [POINTER, "<html><h1>502</h1></html>", bytes(range(256))])
@pytest.mark.parametrize("beside", ["", STEP])
def test_what_stands_in_for_a_log_is_named_and_never_healthy(job, content, beside):
    report = job.log(beside, "a.log").log(content, "worker1").run()
    assert job.verdict()["status"] != "healthy"
    assert "logs/worker1" in report.split("## ")[1]
    assert "Healthy" not in report


def test_a_log_that_case_yaml_leaves_out_is_named(job):
    job.log(STEP).write("other.out", crash(OOM, 0)).set(logs="logs")
    assert failed(job) == ["evidence::all_read"]
    assert failed(job.set(waive=["other.out"])) == []


def test_an_empty_log_warns_and_among_full_peers_fails(job):
    job.log(STEP, "rank0.log").log("", "rank1.log").log("", "stderr.log")
    assert "logs/rank1.log" in str(job.result("intake::files_readable").message)
    assert failed(job) == []
    assert failed(job.log(STEP, "rank2.log")) == ["evidence::all_read"]


def test_side_files_leave_a_sound_job_green(job):
    job.log(STEP).log('echo "ERROR: no card"', "run.sh").log(b"\x01\x02" * 99, "model.pt")
    job.write("README.md", traceback(OOM)).write("conf.yaml", "level: ERROR\n")
    job.write("out/checkpoint-5/optimizer.dat", b"\x01" * 99).write("data.json", '{"a": 1}')
    (job.path / "empty").mkdir()
    assert failed(job) == []


@pytest.mark.parametrize("moved", ["traces", "logs/old/traces"])
def test_a_trace_holds_no_secret_and_is_no_evidence(job, moved):
    log = traceback(f"{OOM}, token: Zq7xKp29LmVb41Rt at redis://:Zq7xKp29LmVb41Rt@cache:1/0")
    job.log(log).set(symptom="It fails, password: Zq7xKp29LmVb41Rt").run()
    job.command("feedback", "resolved", "--note", "api_key = Zq7xKp29LmVb41Rt")
    stored = [path for path in (job.path / "traces").rglob("*") if path.is_file()]
    assert len(stored) > 2
    assert not [path for path in stored if b"Zq7x" in path.read_bytes()]
    shutil.move(job.path / "traces", job.path / moved)
    assert failed(job.log(STEP).set(symptom=None)) == []


def test_a_plugin_reaches_lines_and_failures_as_tables(tmp_path):
    @check("No rank mentions a widget.")
    def no_widget(case):
        found = diagnose(case)
        first = found.failures.query("is_first").iloc[0]
        seen = found.search("widget").iloc[0]
        return Result.failed(f"{first['rank']} {first.role} {seen.line} {seen['rank']}")

    log = "[rank3]: a widget\n" + STEP * 99 + crash(TIMEOUT, 0) + crash(OOM, 1, "10:31:00")
    case = SampleCase(tmp_path, "triage").write("logs/a.log", log)
    assert str(case.result(no_widget).message) == "1 own 1 3"
    assert (diagnose(tmp_path).lines.kind == "frame").sum() == 2


def test_a_diagnosis_is_still_a_plain_verdict(job):
    verdict = job.fails(OOM).verdict()
    assert json.loads(json.dumps(verdict)) == copy.deepcopy(verdict) == verdict
