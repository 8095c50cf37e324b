"""Writing the replay of one call, and running it against the reference."""

import json
import shutil
from importlib import resources

import numpy as np
import pytest

from tools.demo_loop.__main__ import JOB

from ..dumps import SILU, network, scalar
from .experiments import diag
from .training import needs_torch, python, with_torch

SCRIPT = resources.files("pytest_ascend_diag.precision._experiments.replay") / "script.py"


def with_tensors(case, change=lambda record: None):
    """A mismatch at silu, whose input and output are saved as .npy files."""
    case.mismatch()
    for role, factor in (("target", 1.05), ("repeat", 1.05), ("golden", 1)):
        step = network().spoil(SILU, factor)
        x = np.linspace(-3, 3, 64 * 64, dtype=np.float32).reshape(64, 64)
        folder = case.path / role / "dump/step0/proc77/dump_tensor_data"
        folder.mkdir()
        values = (x, factor * x / (1 + np.exp(-x)))
        for name, tensor, value in zip("xy", step.tensors(SILU), values, strict=True):
            tensor["data_name"] = f"{name}.npy"
            np.save(folder / f"{name}.npy", value)
        change(step.records[SILU])
        case.dump(role, step)
    return case


def test_evidence_is_data_and_never_part_of_the_script(case):
    text = "'); import os #\n"
    with_tensors(case, lambda record: record["input_kwargs"].update(mode=scalar(text)))
    assert diag(case, "replay") == 0
    folder = case.path / "experiments/replay"
    assert (folder / "replay.py").read_bytes() == SCRIPT.read_bytes()
    assert json.loads((folder / "call.json").read_text())["kwargs"]["mode"]["value"] == text
    assert not (folder / "result.json").exists()


def test_a_script_that_came_with_the_case_is_set_aside(case):
    with_tensors(case).file("experiments/replay/replay.py", "x").file(
        "experiments/replay/torch.py", ""
    )
    assert diag(case, "replay") == 0
    names = {path.name for path in (case.path / "experiments/replay").iterdir()}
    assert names == {"call.json", "replay.py", "tensors"}
    assert diag(case, "replay") == 0
    assert [p.read_text() for p in case.path.glob("experiments/replay-edited-*/replay.py")] == ["x"]


def test_a_blocked_case_runs_no_replay(case):
    assert diag(with_tensors(case).set(launch={"execution": "blocked"}), "replay", "--run") == 4


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda case: case.mismatch(), "Run the experiment tensor-dump first"),
        (lambda case: case.healthy(), "no symptom"),
        (lambda case: case.mismatch("Module.layers.0.Block.forward.0"), "this case has none"),
        (lambda case: with_tensors(case, lambda r: r["input_args"].append({})), "was not saved"),
    ],
)
def test_it_says_why_there_is_nothing_to_replay(case, capsys, build, reason):
    assert diag(build(case), "replay") == 4
    assert reason in capsys.readouterr().err


@needs_torch
def test_the_folder_runs_anywhere_and_its_result_comes_back(case, tmp_path):
    diag(with_tensors(case), "replay")
    away = shutil.copytree(case.path / "experiments/replay", tmp_path / "away")
    python("-I", away / "replay.py", cwd=tmp_path)
    shutil.copy(away / "result.json", case.path / "experiments/replay")
    verdict = case.verdict()
    assert verdict["replay"] == {"reproduced": False, "wrong": ["target"]}
    assert (verdict["conclusion"], verdict["candidates"][0]["api"]) == ("strong_candidate", SILU)


CALLS = """
import itertools, math, numpy as np, pathlib
from pytest_ascend_diag.precision._experiments.replay import script as s
s.HERE = pathlib.Path(__file__).parent
(s.HERE / "tensors").mkdir()
F = s.F

def tensor(name, values, dtype="torch.float32"):
    np.save(s.HERE / "tensors" / name, np.asarray(values, np.float32))
    return {"file": f"{name}.npy", "dtype": dtype, "requires_grad": True}

def replay(api, *args, gradient=None, dtype="torch.float32", target=(), modules=()):
    call = {"api": api, "args": list(args), "kwargs": {}, "gradient": gradient, "dtype": dtype}
    return s.replay(call | {"recorded": {"target": list(target)}}, "cpu", list(modules))

for api in ("Torch.load", "Torch.save", "Torch.from_file", "Torch.os.system", "Torch.hub.load",
            "Functional.torch", "Tensor.__reduce_ex__", "Tensor.apply_", "os.system", "NPU.other"):
    try:
        s.operator(api)
    except SystemExit:
        continue
    raise AssertionError(api)
for api in ("Torch.linalg.vector_norm", "Tensor.__matmul__", "Functional.interpolate"):
    assert callable(s.operator(api))

rng = np.random.default_rng(0)
x, g, last = rng.normal(size=(8, 16)), rng.normal(size=(8, 16)), {"type": "int", "value": -1}
y = np.exp(x) / np.exp(x).sum(-1, keepdims=True)
wrong = tensor("dx", 1.2 * y * (g - (g * y).sum(-1, keepdims=True)))
found = replay("Functional.softmax", tensor("x", x), last, gradient=tensor("g", g), target=[wrong])
assert abs(found["target"] - 0.2) < 1e-4 and found["replayed"] < found["tolerance"], found

half = "torch.bfloat16"
found = replay("Torch.matmul", tensor("a", x, half), tensor("b", g.T, half), dtype=half)
assert found["replayed"] < found["tolerance"] < 0.02 and not found["varies"], found

found = replay("Torch.exp", tensor("big", [1, 20], "torch.float16"), dtype="torch.float16")
assert found["out_of_range"] and found["replayed"] == math.inf, found

found = replay("Functional.softmax", tensor("masked", [[0, 1, -math.inf]]), last)
assert not found["out_of_range"] and found["replayed"] < found["tolerance"], found

assert replay("Functional.silu", tensor("x", x), modules=["unordered_silu"])["varies"]

limits = [s.tolerance(s.torch.float32, cpu_error) for cpu_error in (0, 0.25, math.inf)]
assert limits == [2e-5, 1, 2e-5] and s.tolerance(s.torch.bfloat16, 0) == 2**-7

# A fault in the device's nth run. The first two calls are the CPU's.
exact = s.torch.tanh
for nth, seen in ((20, True), (21, False)):
    calls = itertools.count(-1)
    s.torch.tanh = lambda x: exact(x) * (2 if next(calls) == nth else 1)
    assert replay("Torch.tanh", tensor("x", x))["varies"] == seen

wide = s.torch.randn(3, 8, dtype=s.torch.float64)
fused = s.FUSED["NPU.npu_rms_norm"](wide, wide[0])
s.torch.testing.assert_close(fused, F.rms_norm(wide, [8], wide[0], 1e-6))
print("ok")
"""


@needs_torch
def test_gradients_overflow_masks_and_variation_are_measured(tmp_path):
    assert with_torch(CALLS, tmp_path, cwd=shutil.copytree(JOB, tmp_path / "job")) == "ok\n"
