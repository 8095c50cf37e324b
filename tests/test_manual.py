"""Runs the `sh` blocks of the README and the docs, each among the files that it speaks of."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
import yaml

from benchmarks.speed.__main__ import BENCHMARKS
from tools.demo_loop.__main__ import JOB, environment

from .bundled import FIXTURES, PAGES, ROOT
from .cases import CaseFolder, off_from
from .dumps import NAN
from .plugin import test_workers
from .precision import experiments
from .precision.test_replay import with_tensors
from .precision.training import needs_torch

BLOCKS = {
    f"{page.name}-{number}": block
    for page in PAGES
    for number, block in enumerate(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
}
SCENES = {}


class Shell(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.env = folder, environment(folder / "state") | {"EDITOR": "true"}
        self.env["PATH"] = f"{folder / 'bin'}{os.pathsep}{self.env['PATH']}"
        # What the docs say, and what stands in for it here.
        self.instead = {"/runs/": "runs/", ".venv/bin/python": shlex.quote(sys.executable)}

    def copy(self, fixture, name):
        source, copy = FIXTURES / fixture, self.folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)

    def case(self, name="my_case"):
        return CaseFolder(self.folder / name)

    def program(self, name, script):
        (self.folder / "bin").mkdir(exist_ok=True)
        (self.folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def run(self, line):
        for written, stand_in in self.instead.items():
            line = line.replace(written, stand_in)
        command = ["bash", "-c", line]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, input="y\n", capture_output=True, text=True
        )
        said = self.said = f"$ {line}\n{done.stdout}{done.stderr}"
        if re.match("ascend-diag run|pytest", line):
            status = {"red": [1], "green": [0]}.get("".join(re.findall("# (red|green)", line)))
            assert done.returncode in (status or [0, 1]), said
            assert re.search("Report: |报告：", said), said
        else:
            assert done.returncode == 0, said

    def verdict(self, case="my_case"):
        return json.loads((self.folder / case / "result.json").read_bytes())["verdict"]


def scene(words, *marks):
    """For the blocks that hold `words`. What follows its `yield` judges their outcome."""

    def register(function):
        SCENES[words] = function, marks
        return function

    return register


@scene("ascend-diag new precision")
def two_runs(shell):
    shell.copy("precision_diagnosis/forward_kernel/target", "runs/npu")
    shell.copy("precision_diagnosis/forward_kernel/golden", "runs/gpu")
    yield
    readme = ROOT / ("README.zh.md" if "--diag-lang=zh" in shell.said else "README.md")
    shown = re.search(r"```text\n(.*?)```", readme.read_text("utf-8"), re.S)[1].splitlines()
    assert [line for line in shown if line.removesuffix("...") not in shell.said] == []


@scene("ascend-diag new triage")
def failed_job(shell):
    shell.copy("triage/oom_on_one_rank/logs", "runs/job-17/logs")
    yield
    assert shell.verdict("my_failure")["status"] == "hit"


@scene("ascend-diag new perf")
def profile(shell):
    shell.copy("perf/pipeline_training/prof", "runs/prof")
    yield
    assert shell.verdict("my_profile")["confirmed"]


@scene("ascend-diag new fracture")
def transcript(shell):
    shell.copy("fracture/broken_promise", "fixtures/fracture/broken_promise")
    yield
    assert shell.verdict("my_session")["fractures"]


@scene("ascend-diag new checkpoint")
def checkpoint(shell):
    # What installing it would leave.
    site = shutil.copytree(ROOT / "examples/plugin", shell.folder / "site")
    (record := site / "diag_checkpoint-1.0.dist-info").mkdir()
    (record / "entry_points.txt").write_text("[pytest11]\ndiag_checkpoint = diag_checkpoint")
    (record / "METADATA").write_text("Name: diag-checkpoint")
    shell.env["PYTHONPATH"] = str(site)
    index = '{"weight_map": {"w": "shard"}}'
    shell.case("runs/ckpt").file("model.safetensors.index.json", index).file("shard", "1")
    yield
    assert shell.verdict("my_checkpoint") == {"sizes": {"shard": 1}}


@scene("--case=fixtures")
def known_cases(shell):
    shell.copy("precision_diagnosis/nan_on_one_rank", "fixtures/precision_diagnosis/nan")
    shell.copy("triage/livelock", "fixtures/triage/livelock")
    yield
    assert 'failures="0"' in (shell.folder / "diagnosis/junit.xml").read_text("utf-8")
    assert (shell.folder / "diagnosis/index.html").exists()


@scene("ascend-diag schema")
def schema(shell):
    yield
    assert json.loads((shell.folder / "case.schema.json").read_bytes())["title"] == "case.yaml"


# Dask leaves sockets and event loops to the garbage collector.
@scene("--diag-scheduler", pytest.mark.filterwarnings("default"))
def cluster(shell):
    shell.case().mismatch()
    address, _ = shell.enter_context(test_workers.cluster(shell.folder))
    shell.instead["tcp://head:8786"] = address
    yield
    assert shell.verdict()["conclusion"] == "strong_candidate"


@scene("precision capture", needs_torch)
def training(shell):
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
    case = with_tensors(shell.case())
    shell.instead["mindspeed.megatron_adaptor"] = "json"
    yield
    assert case.verdict()["replay"] == {"reproduced": False, "wrong": ["target"]}


@scene("triage postmortem")
def miss(shell):
    shell.copy("triage/not_covered", "job-17")
    shell.run("ascend-diag run job-17 --diag-state=.")
    shell.instead["job-17-3fa2c1"] = shell.verdict("job-17")["session"]
    (shell.folder / "our-knowledge").mkdir()
    yield
    assert list(shell.folder.glob("our-knowledge/*.yaml"))


@scene("triage fetch")
def upstream_history(shell):
    shell.copy("triage/not_covered", "my_failure")
    shell.run("git init -q mirror")
    shell.instead["fetch vllm-ascend"] = "fetch vllm-ascend --url mirror"
    yield
    assert (shell.folder / "my_failure/src-code/vllm-ascend/.history/HEAD").exists()


@scene("triage show")
def knowledge(shell):
    page = (ROOT / "docs/triage-knowledge.md").read_text("utf-8")
    (shell.folder / "our-knowledge").mkdir()
    (shell.folder / "our-knowledge/ours.yaml").write_text(
        re.search(r"```yaml\n(.*?)```", page, re.S)[1], "utf-8"
    )
    yield


@scene("benchmarks.precision", needs_torch)
def accuracy(shell):
    shell.env["PYTHONPATH"] = str(ROOT)
    # One seed of however many the page asks for.
    for command in re.findall(r"cases build/\w+ \d+ \d+", "".join(BLOCKS.values())):
        shell.instead[command] = f"{command.rpartition(' ')[0]} 1"
    yield
    assert len(list(shell.folder.glob("build/*/*/case.yaml"))) == 1


@scene("benchmarks.speed")
def speed(shell):
    shell.env["PYTHONPATH"] = str(ROOT)
    shell.instead["--repeats 3"] = "--scale 0.04 --repeats 1"
    yield
    assert shell.said.count(" MB |") == 2 * len(BENCHMARKS)


@scene("make ")
def checkout(shell):
    yield


def staged(name, block):
    function, marks = next((s for words, s in SCENES.items() if words in block), (None, ()))
    return pytest.param(block, function, id=name, marks=marks)


@pytest.mark.parametrize(("block", "scene"), [staged(*item) for item in BLOCKS.items()])
def test_the_commands_run(block, scene, tmp_path):
    assert scene, "these commands need a scene"
    with Shell(tmp_path) as shell:
        # .ci/run does these for real. Here they only have to name something that exists.
        shell.program("make", f'exec {shutil.which("make")} -C {shlex.quote(str(ROOT))} -n "$@"')
        shell.program("pip", f'test -e {shlex.quote(str(ROOT))}/"${{2%\\[*}}"/pyproject.toml')
        steps = scene(shell)
        next(steps)
        for line in block.splitlines():
            shell.run(line)
        next(steps, None)
