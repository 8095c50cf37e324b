"""The files that the precision pages' commands need."""

import re
import shlex
import shutil
import sys

import yaml

from tools.demo_loop.__main__ import JOB

from ..bundled import ROOT
from ..cases import off_from
from ..dumps import NAN
from ..manual import BLOCKS, scene, walkthrough
from . import experiments
from .test_replay import with_tensors
from .training import needs_torch, preloaded


@walkthrough("precision")
def story(shell):
    for role, host in (("target", "npu"), ("golden", "gpu"), ("golden", "npu-fixed")):
        shell.copy(f"precision_diagnosis/forward_kernel/{role}", f"{host}-host/job")
    for name in ("train.log", "dump.log"):
        log = shell.folder / "npu-host/job" / name
        higher = re.sub(
            r"(?<=lm loss: )\S+", lambda loss: f"{float(loss[0]) * 1.02:E}", log.read_text()
        )
        log.write_text(higher)
    for run in ("npu", "gpu"):
        (shell.folder / run).mkdir()
        shutil.copy(shell.folder / f"{run}-host/job/train.log", shell.folder / run)
    shell.instead |= {"npu-host:rerun": "npu-fixed-host:job"}
    shell.program("scp", 'cp "${@/://}"')
    yield
    assert "no_anomaly" in (shell.folder / "cases/silu/expected.yaml").read_text()


@scene("precision capture", needs_torch)
def training(shell):
    shell.env |= preloaded()
    shell.case().set(capture={"seed": 1})
    shutil.copy(JOB / "train.py", shell.folder)
    shell.program("torchrun", f"exec {shlex.quote(sys.executable)} train.py --train-iters 2")
    yield
    assert shell.case().verdict()["conclusion"] == "no_anomaly"


@scene("ascend-diag snapshot")
def node(shell):
    for name in ("train.py", "configs/a", "data/index", "ckpt/a"):
        shell.case(".").file(name, name)
    yield
    assert "ckpt/a" in (shell.folder / "my_case/target/env/node0/hashes.txt").read_text()


def launching(shell):
    page = (ROOT / "docs/precision-experiments.md").read_text("utf-8")
    launch = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])["launch"]
    case = experiments.launching(shell.case().logs("target", off_from(1, NAN)))
    case.set(launch=launch | {"directory": "."})
    bad = '"$([[ "$*" = *--use-fused-rmsnorm* ]] && echo True || echo False)"'
    shell.program(
        "torchrun", f"exec {shlex.join([sys.executable, str(experiments.JOB)])} --bad {bad}"
    )
    return case


@scene("precision approve")
def experiment(shell):
    launching(shell)
    shell.instead["unfused-rmsnorm "] = "unfused-rmsnorm --yes "
    yield
    assert shell.verdict()["conclusion"] == "verified_root_cause"


@scene("precision handoff")
def handoff(shell):
    case = launching(shell)
    receive = "ascend-diag precision receive"
    shell.instead[receive] = f"for job in to_cluster/*.sh; do bash $job; done; {receive}"
    yield
    assert case.verdict()["conclusion"] == "verified_root_cause"


@scene("precision replay", needs_torch)
def replay(shell):
    shell.env |= preloaded()
    case = with_tensors(shell.case())
    shell.instead["mindspeed.megatron_adaptor"] = "json"
    yield
    assert case.verdict()["replay"] == {"reproduced": False, "wrong": ["target"]}


@scene("benchmarks.precision", needs_torch)
def accuracy(shell):
    shell.env["PYTHONPATH"] = str(ROOT)
    # One quick seed in place of however many the page asks for.
    for command in re.findall(r"cases build/\w+ \d+ \d+", "".join(BLOCKS.values())):
        shell.instead[command] = f"{command.rsplit(' ', 2)[0]} 24 1"
    yield
    assert len(list(shell.folder.glob("build/*/*/case.yaml"))) == 1
