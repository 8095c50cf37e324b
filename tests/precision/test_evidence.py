"""A clean verdict needs all the evidence to have been read, and to speak for it."""

import json
import shutil
import time

import pytest

from pytest_ascend_diag.precision import diagnose

from ..cases import megatron, off_from
from ..dumps import NAN, SILU

FALLING = [2.0 - step / 100 for step in range(60)]
TRACEBACK = 'Traceback (most recent call last):\n  File "t.py", line 1\nRuntimeError: ACL 507015\n'


def gaps(case):
    return [entry.path for entry in case.evidence() if entry.is_gap]


def pack(folder, kind):
    shutil.make_archive(str(folder), kind, folder.parent, folder.name)
    shutil.rmtree(folder)


@pytest.mark.parametrize("kind", ["gztar", "zip"])
@pytest.mark.parametrize("part", ["target", "target/dump", "golden/dump/step0"])
def test_a_packed_part_is_diagnosed(case, part, kind):
    pack(case.mismatch().path / part, kind)
    assert case.place() == ("E01", SILU, "kernel")
    assert gaps(case) == []


@pytest.mark.parametrize("part", ["golden", "target/dump", "golden/dump/step0/proc77"])
@pytest.mark.parametrize("dangling", [True, False], ids=["dangling", "empty"])
def test_a_part_that_is_not_there_clears_nothing(case, part, dangling):
    path = case.mismatch().path / part
    shutil.rmtree(case.path / "repeat")
    shutil.rmtree(path)
    path.symlink_to("unmounted") if dangling else path.mkdir()
    assert case.place() == (None, None, None)
    assert any(gap.startswith(part) for gap in gaps(case))


def test_a_golden_run_of_settings_alone_clears_nothing(case):
    case.logs("target").config("golden", lr=1)
    assert (case.verdict()["route"], gaps(case)) == (None, ["golden"])


@pytest.mark.parametrize("name", ["nohup.out", "slurm-7.out", "logs/node1/stdout", "run.txt"])
def test_a_log_is_known_by_its_content(case, name):
    case.dump("target").file(f"target/{name}", off_from(2, NAN))
    assert case.verdict()["route"] == "E04"


def test_a_second_log_must_agree_with_the_first(case):
    assert gaps(case.healthy().file("target/nohup.out", megatron())) == []
    case.file("target/nohup.out", off_from(2, NAN))
    assert (case.verdict()["route"], gaps(case)) == (None, ["target/nohup.out"])


def test_ordinary_side_files_leave_a_run_clean(case):
    case.healthy().file("target/all_results.json", json.dumps({"train_loss": 2.3}, indent=1))
    case.file("target/checkpoint-4/model.safetensors", b"\0\1").file("target/args.json", "{}")
    case.file("target/worker1.log", "12:00:01 INFO ready\n").file("target/empty.err", "")
    case.node("target", "npu-smi.txt", "| 0 910B |").file("notes.md", "loss: 3")
    assert (case.verdict()["route"], gaps(case)) == ("none", [])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda line: f"2026-03-09T14:02:05.123456789Z stdout F {line}",
        lambda line: json.dumps({"log": line, "stream": "stdout"}) + "\n",
        lambda line: f"[pod/a/b] 2026-03-09T14:02:05Z {line}",
    ],
    ids=["cri", "docker", "kubectl"],
)
def test_a_wrapped_log_reads_like_a_plain_one(case, wrap):
    lines = [json.dumps({"step": n, "loss": loss}) + "\n" for n, loss in enumerate([2, NAN], 1)]
    assert case.file("target/train.log", "".join(map(wrap, lines))).verdict()["onset_step"] == 1


@pytest.mark.parametrize(
    "ending", [TRACEBACK, "run.sh: line 3: 77 Killed python t.py\n", "Segmentation fault\n", ""]
)
def test_a_target_that_stopped_clears_nothing(case, ending):
    case.file("target/train.log", megatron(FALLING[:20]) + ending)
    assert case.file("golden/train.log", megatron(FALLING)).verdict()["route"] == "unsupported"
    (finding,) = case.result("route::unsupported").findings
    assert finding.id == ("unsupported_crash" if ending else "unsupported_stopped")


def test_a_crash_of_another_process_counts(case):
    assert case.healthy().file("target/rank3.err", TRACEBACK).verdict()["route"] == "unsupported"


def test_an_error_after_the_end_is_not_the_trainings(case):
    log = megatron() + "[after training is done]\n" + TRACEBACK
    assert case.file("target/train.log", log).verdict()["route"] == "none"


def test_a_log_that_breaks_off_is_read_in_part(case):
    case.file("target/train.log", megatron()[:-30])
    assert (case.verdict()["route"], gaps(case)) == (None, ["target/train.log"])


@pytest.mark.parametrize(
    ("symptom", "losses", "norms"),
    [
        ("the loss spikes", [*FALLING[:39], 9.8, *FALLING[40:]], None),
        ("梯度范数突增", FALLING, [1.0] * 30 + [50.0] + [1.0] * 29),
        ("it goes wrong halfway", [*FALLING[:30], *(1.7 + n / 20 for n in range(30))], None),
        ("the loss does not fall", [2.0] * 60, None),
    ],
)
def test_a_stated_symptom_counts_where_the_log_shows_it(case, symptom, losses, norms):
    case.set(symptom=symptom)
    assert case.file("target/train.log", megatron(FALLING)).verdict()["route"] == "none"
    assert case.file("target/train.log", megatron(losses, norms)).verdict()["route"] != "none"


@pytest.mark.parametrize("filler", [" 151643,", "7", "Error ", " a:"])
def test_time_is_linear_in_the_length_of_a_line(case, filler):
    case.file("target/train.log", megatron().rstrip("\n") + filler * 100_000 + "x\n")
    start = time.process_time()
    assert len(diagnose(case.path).log()) == 4
    assert time.process_time() - start < 3


def test_the_evidence_comes_as_tables(case):
    found = diagnose(case.mismatch().path)
    curves = found.curves().query("run == 'golden' and log == 'plain'")
    assert list(curves.step) == [0, 1, 2, 3]
    ours, theirs = (
        found.records(role, step=0).query("key == @SILU and side == 'output'").iloc[0]
        for role in ("target", "golden")
    )
    assert (ours.module, ours["norm"] / theirs["norm"]) == ("layers.1", pytest.approx(1.05))
    assert found.records(step=7).empty
