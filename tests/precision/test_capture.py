"""The helper in a training script, and `ascend-diag precision capture`."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from pytest_ascend_diag.precision.capture import _plan
from pytest_ascend_diag.precision.capture._marks import Mark
from tools.demo_loop import __main__ as demo_loop

from ..dumps import NAN, SILU, network
from .experiments import JOB, command, diag, launches
from .training import NPU_WHEEL, needs_npu_wheel, needs_torch, python, with_torch

STAND_INS = JOB.parent


def planned(out, **fields):
    return os.environ | {_plan.PLAN: _plan.Plan("a", **fields).encoded(), _plan.OUT: str(out)}


def test_it_imports_nothing_beyond_the_standard_library():
    script = (
        "import sys; before = set(sys.modules); import pytest_ascend_diag.precision.capture; "
        "print(*{n.split('.')[0] for n in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert python("-c", script).split() == ["pytest_ascend_diag"]


def test_without_a_case_it_writes_nothing(tmp_path):
    python(JOB, "--helper", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["launches.txt"]


@pytest.mark.parametrize(("after", "complete"), [("", True), ("1 / 0", False)])
def test_a_rank_is_complete_only_if_its_script_ends_well(tmp_path, after, complete):
    job = shlex.split(command(more=f"--helper --after '{after}'"))
    wrapper = f"import subprocess; subprocess.run({job!r})"
    python("-c", wrapper, cwd=tmp_path, env=planned(tmp_path))
    mark = json.loads((tmp_path / "marks/rank0.json").read_text())
    assert mark["complete"] is complete
    assert "env/node0/versions.txt" in mark["files"]


def test_the_seed_fixes_random_numbers(tmp_path):
    draw = "import random, numpy; print(random.random(), numpy.random.rand())"
    runs = [
        python(JOB, "--helper", "--after", draw, cwd=tmp_path, env=planned(tmp_path, seed=seed))
        for seed in (0, 0, 1)
    ]
    assert runs[0] == runs[1] != runs[2]


@needs_torch
@needs_npu_wheel
def test_it_drives_the_python_side_of_the_real_torch_npu(tmp_path):
    env = planned(tmp_path, seed=7, deterministic=True) | {"LOCAL_RANK": "0"}
    seen = json.loads(python(STAND_INS / "npu_wheel.py", NPU_WHEEL, env=env).splitlines()[-1])
    assert Path(seen.pop("module")).is_relative_to(NPU_WHEEL)
    assert seen == {"device": "npu:0", "seeds": [7] * 8, "hccl": "true", "algorithms": True}
    versions = (tmp_path / "env/node0/versions.txt").read_text().split()
    assert {"cann=8.3.RC1", "driver=25.2.0", "device=Ascend910B3"} <= set(versions)


WIDENING = """
import copy, torch
from torch import nn
from pytest_ascend_diag.precision.capture._widening import Widener

seen = []
class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc, self.bn = nn.Linear(4, 4), nn.BatchNorm1d(4)
    def forward(self, x):
        seen.append((x.dtype, self.fc.weight.dtype))
        return self.bn(self.fc(x))

for dtype, wide in ((torch.float32, torch.float64), (torch.bfloat16, torch.float32)):
    plain = nn.Sequential(Block()).to(dtype)
    model, x = copy.deepcopy(plain), torch.randn(8, 4, dtype=dtype)
    widener = Widener(torch, "Module.0")
    widener.attach(model)
    for net in (plain, model):
        out = net(x)
        (out * x).sum().backward()
    assert (out.dtype, seen[-1], widener.calls) == (dtype, (wide, wide), 1)
    assert model[0].fc.weight.dtype == dtype and model[0].bn.num_batches_tracked == 1
    close = {"rtol": 0.1, "atol": 0.3} if dtype == torch.bfloat16 else {"rtol": 1e-3, "atol": 1e-4}
    torch.testing.assert_close(model[0].fc.weight.grad, plain[0].fc.weight.grad, **close)
    torch.testing.assert_close(model[0].bn.running_var, plain[0].bn.running_var, **close)

Widener(torch, "Functional.relu")
leaf = torch.tensor([-1.0, 2.0], requires_grad=True)
inner = leaf * 1
nn.functional.relu(inner, inplace=True)
inner.sum().backward()
assert (inner.tolist(), leaf.grad.tolist()) == ([0, 2], [0, 1])

Widener(torch, "Functional.softmax")
assert nn.functional.softmax(torch.ones(2).half(), 0, dtype=torch.float32).dtype == torch.float32
Widener(torch, "Torch.max")
assert torch.max(torch.ones(2, 2), 0).values.dtype == torch.float32
Widener(torch, "Tensor.__mul__")
assert (torch.ones(2).half() * 2).dtype == torch.float16
assert (torch.ones(2).half() * torch.ones(2)).dtype == torch.float32
print("ok")
"""


@needs_torch
def test_higher_precision_changes_the_arithmetic_and_nothing_else(tmp_path):
    assert with_torch(WIDENING, tmp_path) == "ok\n"


@needs_torch
def test_msprobe_loads_and_dumps_after_an_operator_was_widened(tmp_path):
    """In a new interpreter, where the end-to-end tests' jobs find most imports done."""
    dump = {"task": "statistics", "level": "L1", "step": [0], "rank": [], "statistics": {}}
    env = planned(tmp_path, widen="Functional.silu", dump=dump) | {"OMP_NUM_THREADS": "1"}
    python(demo_loop.JOB / "train.py", "--num-layers", "1", "--train-iters", "1", env=env)
    assert json.loads((tmp_path / "marks/rank0.json").read_text())["widened_calls"] == 1
    (dumped,) = tmp_path.glob("dump/step0/*/dump.json")
    silu = json.loads(dumped.read_text())["data"]["Functional.silu.0.forward"]
    assert silu["output"][0]["dtype"] == "torch.float32"


def test_capture_adds_only_what_a_run_lacks(case, monkeypatch):
    monkeypatch.chdir(case.dump("target").path)
    job = shlex.split(command("True", "--helper"))
    assert diag(case, "capture", "target", "--", *job) == 0
    assert {path.name for path in case.path.glob("target/*")} == {"dump", "env", "train.log"}
    assert case.verdict()["route"] == "E04"
    assert diag(case, "capture", "target", "--", *job) == 4
    assert len(launches(case)) == 1


def test_capture_of_a_script_without_the_helper_leaves_no_evidence(case, monkeypatch, capsys):
    monkeypatch.chdir(case.path)
    assert diag(case, "capture", "golden", "--", *shlex.split(command())) == 4
    assert "capture.step(model)" in capsys.readouterr().err
    assert not (case.path / "golden").exists()


@pytest.mark.parametrize("role", ["target", "repeat"])
def test_only_the_golden_run_is_perturbed(case, capsys, role):
    assert diag(case, "capture", role, "--only", "perturbed", "--", "true") == 4
    assert "Only the golden run" in capsys.readouterr().err


def marked(case, attempts=("a", "a")):
    for rank, attempt in enumerate(attempts):
        case.dump("target", network(collective=True).spoil(SILU, NAN), rank=rank)
        mark = Mark(_plan.Plan(attempt, out=str(case.path / "target")), rank, 2, "node0", "cpu")
        mark.add(case.path.glob(f"target/dump/step0/rank{rank}/*"))
        mark.write()
    return case


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda case: marked(case, "ab"), "another attempt"),
        (lambda case: case.dump("target", rank=1), "does not have its hash"),
        (lambda case: (case.path / "target/marks/rank1.json").unlink(), "did not mark it complete"),
        (lambda case: shutil.rmtree(case.path / "target/dump/step0/rank1"), "but missing"),
    ],
)
def test_a_captured_dump_must_match_its_marks(case, spoil, reason):
    assert marked(case).result("gate::dump_intact").status == "passed"
    spoil(case)
    assert reason in str(case.result("gate::dump_intact").message)


@needs_torch
def test_perturbing_moves_the_first_activations_by_one_rounding_step(tmp_path):
    script = """
import torch
from pytest_ascend_diag.precision.capture._perturbing import Perturber
model = torch.nn.Sequential(torch.nn.Embedding(9, 99), torch.nn.Identity())
before, state = model(torch.arange(9)), torch.get_rng_state()
Perturber(torch, model)
moved = (model(torch.arange(9)).double() / before - 1).abs().max().item()
print(0.5 < moved / 2**-23 <= 2, torch.equal(state, torch.get_rng_state()))
"""
    assert with_torch(script, tmp_path).split() == ["True", "True"]
