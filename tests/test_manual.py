"""Runs the `sh` blocks of the README and the docs, each among the files that it speaks of."""

import importlib
import json
import re
import shlex
import shutil

import pytest

from .bundled import PAGES, ROOT
from .manual import BLOCKS, SCENES, WALKTHROUGHS, Shell, scene
from .plugin import test_workers

for skill in ("precision", "triage", "perf", "fracture"):
    importlib.import_module(f".{skill}.scenes", __package__)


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


@scene("ascend-diag /runs/job-17/logs")
def files_as_they_are(shell):
    shell.copy("triage/oom_on_one_rank/logs", "runs/job-17/logs")
    shell.copy("precision_diagnosis/forward_kernel/target", "runs/npu")
    shell.copy("precision_diagnosis/forward_kernel/golden", "runs/gpu")
    yield
    is_kept = (shell.folder / "my_failure").exists()
    assert shell.verdict("my_failure" if is_kept else "ascend-diag-out/logs")["status"] == "hit"


@scene("ascend-diag /runs/npu")
def two_runs(shell):
    shell.copy("precision_diagnosis/forward_kernel/target", "runs/npu")
    shell.copy("precision_diagnosis/forward_kernel/golden", "runs/gpu")
    yield
    readme = ROOT / ("README.zh.md" if "--diag-lang=zh" in shell.said else "README.md")
    shown = re.search(r"```text\n(.*?)```", readme.read_text("utf-8"), re.S)[1].splitlines()
    assert [line for line in shown if line.strip().removesuffix("...") not in shell.said] == []


@scene("install-skills")
def agents(shell):
    yield
    assert (shell.folder / ".claude/skills/ascend-triage/SKILL.md").exists()


@scene("--diag-summary")
def job_summary(shell):
    shell.copy("triage/livelock", "fixtures/triage/livelock")
    shell.env["GITHUB_STEP_SUMMARY"] = "summary.md"
    yield
    assert "triage/livelock" in (shell.folder / "summary.md").read_text("utf-8")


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


@scene("benchmarks.speed")
def speed(shell):
    shell.env["PYTHONPATH"] = str(ROOT)
    # .ci/run tries them all.
    shell.instead["--repeats 3"] = "small_case --repeats 1"
    yield
    assert shell.said.count(" MB |") == 2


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


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "walkthrough" in p.name], ids=lambda p: p.name
)
def test_a_walkthrough_prints_what_it_shows(page, tmp_path):
    with Shell(tmp_path) as shell:
        shell.env["LC_ALL"] = "C.UTF-8"
        shell.env["LANGUAGE"] = "zh_CN" if ".zh" in page.name else "en"
        steps, said = WALKTHROUGHS[page.name.partition("-")[0]](shell), ""
        next(steps)
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S):
            if kind == "sh":
                said = "".join(shell.run(line) or shell.said for line in block.splitlines())
            elif kind == "text":
                shown = [line.strip().removesuffix("...") for line in block.splitlines()]
                assert [line for line in shown if line not in said] == [], said
        next(steps, None)
