import hashlib
import json
import os

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag._files.inventory import Inventory
from pytest_ascend_diag.precision._readers.nodes import read_nodes
from pytest_ascend_diag.precision.capture import _node

from .training import NPU_WHEEL, needs_npu_wheel, needs_torch

WORKING_NPU = """
from types import SimpleNamespace as S
__version__ = "2.7.1"
versions = {"CANN": "8.3.RC1", "DRIVER": ""}
npu = S(utils=S(get_cann_version=versions.get), get_device_name=lambda index: "Ascend910B3")
"""


@pytest.fixture
def machine(case, monkeypatch):
    """A folder that stands in for the node's packages, programs and Ascend installation."""
    case.file("site/torch.py", "__version__ = '2.7.1+cpu'").file("bin/.keep", "")
    monkeypatch.setenv("PYTHONPATH", str(case.path / "site"))
    monkeypatch.setenv("PATH", str(case.path / "bin"))
    monkeypatch.setattr(_node, "ASCEND_ROOT", case.path / "Ascend")
    for name in ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(case.path)
    return case


def snapshot(case, *options, role="target"):
    assert main(["snapshot", f"{role}/env/node0", *options]) == 0
    problems = []
    (node,) = read_nodes(Inventory(case.path), case.path / role / "env", problems)
    assert problems == []
    return node


def reasons(case):
    return json.loads((case.path / "target/env/node0/snapshot.json").read_text())["unknown"]


def test_it_records_what_an_ascend_node_offers(machine, monkeypatch):
    machine.file("site/torch_npu.py", WORKING_NPU).file("bin/npu-smi", "#!/bin/sh\necho 910B3 OK")
    (machine.path / "bin/npu-smi").chmod(0o755)
    machine.file("Ascend/driver/version.info", "Version=25.2.0\nascendhal_version=7")
    machine.file("Ascend/firmware/version.info", "Version=7.7.0.6.236\n")
    monkeypatch.syspath_prepend(machine.path / "real")
    (machine.file("v2/mindspeed/__init__.py", "raise SystemExit").path / "real").symlink_to("v2")
    node = snapshot(machine)
    versions = {"cann": "8.3.RC1", "driver": "25.2.0", "firmware": "7.7.0.6.236"}
    versions |= {"torch-npu": "2.7.1", "device": "Ascend910B3", "pytest": pytest.__version__}
    assert versions.items() <= node.software.values.items()
    assert node.load_paths.values["mindspeed"] == str(machine.path.resolve() / "v2/mindspeed")
    assert (machine.path / "target/env/node0/npu-smi.txt").read_text() == "910B3 OK\n"


@pytest.mark.parametrize(
    ("torch_npu", "key", "reason"),
    [
        ("raise ImportError('libhccl.so: not found')", "torch_npu", "libhccl.so"),
        ("import os; os._exit(139)", "probe", "status 139"),
    ],
)
def test_a_broken_torch_npu_leaves_the_rest_known(machine, monkeypatch, torch_npu, key, reason):
    machine.file("site/torch_npu.py", torch_npu)
    machine.file("cann/aarch64-linux/ascend_toolkit_install.info", "version=8.2.RC1\n")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(machine.path / "cann"))
    software = snapshot(machine).software.values
    assert (software["torch"], software["cann"]) == ("2.7.1+cpu", "8.2.RC1")
    assert software["driver"] == software["firmware"] == software["device"] == "unknown"
    assert reason in reasons(machine)[key]


@needs_torch
@needs_npu_wheel
def test_the_real_torch_npu_without_cann_does_not_break_it(machine, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(NPU_WHEEL))
    software = snapshot(machine).software.values
    assert software["torch"].startswith("2.13.0")
    assert software["cann"] == "unknown"
    assert "torch_npu" in reasons(machine)


def test_secrets_never_reach_the_disk(machine, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hunter2")
    monkeypatch.setenv("MIRROR", "https://me:hunter2@host/x\nHCCL_ALGO=ring")
    variables = snapshot(machine).variables.values
    assert (variables["HF_TOKEN"], "HCCL_ALGO" in variables) == ("***", False)
    assert not any("hunter2" in p.read_text() for p in machine.path.glob("target/env/node0/*"))


def test_two_snapshots_give_preflight_their_differences_only(machine):
    machine.logs("target").logs("golden").file("src/model.py", "a").file("src/.git/x", "")
    machine.file("ckpt/w.pt", "same").file("site/torch_npu.py", WORKING_NPU)
    hashes = snapshot(machine, "--hash", "src", "ckpt/w.pt").hashes.values
    assert hashes.keys() == {"src/model.py", "ckpt/w.pt"}
    assert hashes["src/model.py"] == hashlib.sha256(b"a").hexdigest()
    machine.file("src/model.py", "b").file("site/torch_npu.py", "__version__ = '2.7.1'")
    snapshot(machine, "--hash", "src", "--hash", "ckpt", role="golden")
    # The golden run's CANN is unknown, which is no difference.
    assert [found["key"] for found in machine.verdict()["hypotheses"]] == ["src/model.py"]


def test_it_overwrites_nothing_and_names_a_missing_path(machine, capsys):
    assert main(["snapshot", "site"]) == main(["snapshot", "new", "--hash", "gone"]) == 4
    assert "gone does not exist" in capsys.readouterr().err
    assert (os.listdir("site"), os.path.exists("new")) == (["torch.py"], False)  # noqa: PTH110, PTH208


def test_a_newer_snapshot_is_refused(case):
    case.logs("target").node("target", "snapshot.json", '{"schema": "ascend_diag.snapshot.v2"}')
    assert "unknown to this release" in str(case.result("intake::files_readable").message)
