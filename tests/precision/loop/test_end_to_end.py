"""Real training under torchrun and msprobe, from the symptom to its verified cause."""

import json
import os
import shlex
import shutil

import pytest

from tools.demo_loop.__main__ import JOB, TORCHRUN, environment

from ...bundled import ROOT
from ...cases import CaseFolder
from ..experiments import approve_and_run, diag, launching, matrix, states
from ..training import needs_torch, preloaded, python

pytestmark = needs_torch


@pytest.fixture(autouse=True)
def _quick_launches(monkeypatch):
    for name, value in preloaded().items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def job(tmp_path, state, monkeypatch):
    """A case whose path msprobe would refuse to dump to."""
    case = CaseFolder(tmp_path / "精度 case")
    shutil.copytree(JOB, case.path / "job")
    monkeypatch.chdir(case.path / "job")
    for name, value in environment(state).items():
        if os.environ.get(name) != value:
            monkeypatch.setenv(name, value)
    return case


def test_e01_the_demo_and_a_replay_that_does_not_reproduce(tmp_path):
    python("-m", "tools.demo_loop", tmp_path / "demo", cwd=ROOT)
    case = CaseFolder(tmp_path / "unused")
    case.path = tmp_path / "demo"
    verdict = json.loads((case.path / "result.json").read_text())["verdict"]
    assert (verdict["route"], verdict["conclusion"]) == ("E01", "verified_root_cause")
    assert (verdict["granularity"], verdict["root_cause"]["key"]) == ("api", "Functional.silu")
    assert verdict["candidates"][0]["api"] == "Functional.silu.0.forward"
    assert verdict["replay"] == {"reproduced": True, "wrong": ["target"]}
    assert states(case)["match-task-queue-enable"] == "refuted"
    assert states(case)["blocking-launch"] == "declined"
    assert len(list(case.path.glob("experiments/higher-precision/*/target/marks/*"))) == 6

    # Without the faulty library the call is sound, as if it failed only in the whole model.
    assert diag(case, "replay", "--run") == 0
    again = case.verdict()
    assert again["replay"] == {"reproduced": False, "wrong": ["target"]}
    assert again["candidates"] == verdict["candidates"]
    assert "stream-reuse-off" in states(case)


def test_e04_through_a_handoff_to_two_ranks(job, tmp_path):
    command = f"{TORCHRUN} train.py --num-layers 1 --train-iters 4 --use-fused-softmax"
    launching(job, command=command, directory="job", execution="handoff")
    job.set(capture={"seed": 7}, cluster={})
    assert diag(job, "capture", "target", "--", *shlex.split(command)) == 0
    assert job.place() == ("E04", "Tensor.exp.0.forward", "kernel")

    assert diag(job, "handoff", tmp_path / "out", "unfused-softmax") == 0
    for script in sorted(tmp_path.glob("out/*.sh")):
        assert os.system(shlex.join(["bash", str(script)])) == 0
    assert diag(job, "receive", tmp_path / "out") == 0
    verdict = job.verdict()
    assert verdict["conclusion"] == "verified_root_cause"
    assert verdict["root_cause"]["key"] == "--use-fused-softmax"


def test_e08_by_digests(job):
    command = "python train.py --num-layers 1 --train-iters 2 --kernels unordered_silu"
    launching(job, command=command, directory="job")
    job.set(capture={"seed": 7, "steps": 0, "summary": "md5"})
    for role in ("target", "repeat"):
        assert diag(job, "capture", role, "--only", "dump", "--", *command.split()) == 0
    assert job.place() == ("E08", "Functional.silu.0.forward", "kernel")

    assert approve_and_run(job, "deterministic-algorithms") == 0
    assert job.verdict()["conclusion"] == "verified_root_cause"
    observed = matrix(job).entries["deterministic-algorithms"].observed
    assert [seen.symptom for seen in observed] == ["absent", "present", "absent"]
