import json
import re
import shlex
import shutil
from importlib import metadata

import pytest

from pytest_ascend_diag.testing import SampleCase

from .bundled import FIXTURES, ROOT
from .cases import CaseFolder
from .dumps import SILU, network

PLUGIN = ROOT / "examples/plugin"
INDEX = json.dumps({"weight_map": {"a.weight": "one.safetensors", "b.weight": "two.safetensors"}})


@pytest.fixture
def run(pytester, monkeypatch):
    """With the example as it is installed, or else from its folder."""
    installed = metadata.entry_points(group="pytest11", name="diag_checkpoint")
    if not installed:
        monkeypatch.setenv("PYTHONPATH", str(PLUGIN))
        monkeypatch.setenv("PYTEST_PLUGINS", "diag_checkpoint")
    return pytester.runpytest_subprocess


def checkpoint(pytester, name):
    case = CaseFolder(pytester.path / "c" / name).set(skill="checkpoint")
    return case.file("model.safetensors.index.json", INDEX).file("one.safetensors", "123")


def test_the_plugin_passes_its_own_tests(run):
    result = run(PLUGIN / "tests", "-p", "no:cacheprovider", "--import-mode=importlib")
    result.assert_outcomes(passed=8)


def test_the_guides_conftest_judges_records_and_kernels(pytester):
    guide = (ROOT / "docs/plugins.md").read_text("utf-8")
    pytester.makeconftest(re.search(r"# conftest.py\n(.*?)```", guide, re.S)[1])
    CaseFolder(pytester.path / "c/small").healthy()
    CaseFolder(pytester.path / "c/large").dump("target", network().spoil(SILU, 1e4))
    for name, duration in {"quick": 99, "slow": 101}.items():
        table = f"Name,Start Time(us),Duration(us)\nMatMul_1,0,{duration}\n"
        SampleCase(pytester.path / "c" / name, "perf").write("kernel_details.csv", table)
    result = pytester.runpytest_subprocess("--case=c", "-m", "site")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines([f"{SILU} is too large.*", "Too slow: MatMul_1."])


def test_the_plugin_adds_a_check_to_precision(pytester, run):
    CaseFolder(pytester.path / "c/clips").healthy().config("target", clip_grad=1.0)
    CaseFolder(pytester.path / "c/does_not").healthy().config("target", lr=0.1)
    CaseFolder(pytester.path / "c/unknown").healthy()
    result = run("--case=c", "-k", "clips_gradients")
    result.assert_outcomes(passed=2, skipped=1, warnings=1)
    result.stdout.fnmatch_lines(
        ["c/does_not::preflight::clips_gradients", "*clip_grad is not set*"]
    )


def test_the_plugin_adds_a_skill_with_a_section(pytester, run):
    whole = checkpoint(pytester, "whole").file("two.safetensors", "45")
    checkpoint(pytester, "torn")
    checkpoint(pytester, "unreadable").file("model.safetensors.index.json", "{")
    result = run("--case=c")
    result.assert_outcomes(passed=9, failed=2, skipped=1)
    result.stdout.fnmatch_lines(["c/torn", "  Missing or empty: two.safetensors."])
    report = (whole.path / "final_report.md").read_text("utf-8")
    assert re.search(r"## Shards\s+`one.safetensors`: 3 bytes", report)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/ci/*")), ids=lambda path: path.name)
def test_a_ci_example_is_green_until_a_verdict_moves(pytester, example):
    text = example.read_text("utf-8")
    command = re.search(r"pytest (--case[^'\n]+)", text)[1]
    arguments = shlex.split(command.replace("$GITHUB_STEP_SUMMARY", "summary.md"))
    case = shutil.copytree(FIXTURES / "triage/livelock", pytester.path / "fixtures/triage/job")
    assert pytester.runpytest_inprocess(*arguments, "-pno:hypothesispytest").ret == 0
    assert (pytester.path / "diagnosis/junit.xml").exists()
    pinned = case / "expected.yaml"
    pinned.write_text(pinned.read_text().replace("livelock: true", "livelock: false"))
    assert pytester.runpytest_inprocess(*arguments, "-pno:hypothesispytest").ret == 1
