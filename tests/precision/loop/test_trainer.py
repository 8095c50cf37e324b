"""The real Hugging Face Trainer with the callback, under the real msprobe."""

import importlib.util
import shlex
import shutil
import sys

import pytest

from pytest_ascend_diag.precision import diagnose

from ..experiments import JOB, approve_and_run, diag, launching
from ..training import needs_torch, preloaded

needs_trainer = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("transformers", "accelerate"))),
    reason="needs transformers and accelerate: make training",
)
pytestmark = [needs_torch, needs_trainer]
SCRIPT = [sys.executable, "trainer_job.py"]
LLAMA = "transformers.models.llama.modeling_llama"


@pytest.fixture
def job(case, monkeypatch):
    (case.path / "job").mkdir()
    shutil.copy(JOB.parents[1] / "real_jobs/trainer_job.py", case.path / "job")
    monkeypatch.chdir(case.path / "job")
    for name, value in preloaded("transformers.trainer", LLAMA).items():
        monkeypatch.setenv(name, value)
    return case.set(capture={"steps": "0-1", "level": "L0"})


def test_from_the_symptom_to_a_verified_flag(job):
    faulty = [*SCRIPT, "--fast-silu"]
    launching(job, command=shlex.join(faulty), directory="job")
    job.set(symptom="The loss differs from the golden run's.")
    for role, command in (("target", faulty), ("golden", SCRIPT)):
        assert diag(job, "capture", role, "--only", "dump", "--", *command) == 0

    found = diagnose(job.path)
    assert [(p.iteration, p.grad_norm > 0) for p in found.log()] == [(i, True) for i in (1, 2, 3)]
    heads = [r.call for r in found.dump(step=1).records if r.key.startswith("Module.lm_head.L")]
    assert set(heads) == {0, 1}, "both micro-batches are in one step"
    assert job.place()[:2] == ("E01", "Module.model.layers.0.mlp.act_fn.Activation.forward.0")
    assert [h["key"] for h in job.verdict()["hypotheses"]] == ["fast_silu"]

    assert approve_and_run(job, "match-fast-silu") == 0
    verdict = job.verdict()
    assert verdict["conclusion"] == "verified_root_cause"
    assert verdict["root_cause"]["key"] == "--fast-silu"


def test_installed_for_every_trainer_it_keeps_the_step_that_raised(job):
    command = [*SCRIPT, "--install", "--raise-in-second-step"]
    assert diag(job, "capture", "target", "--only", "dump", "--", *command) == 1
    found = diagnose(job.path)
    assert len(found.log()) == 1
    assert found.dump(step=1).records[-1].key.endswith("forward.1")
