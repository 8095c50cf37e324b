from pathlib import Path

import pytest

from ..cases import CaseFolder

HEADER = """
import pytest
from pytest_ascend_diag.api import *
from pytest_ascend_diag.precision import *

hook = pytest.hookimpl(optionalhook=True)

@hook
def pytest_ascend_diag_checks(skill):
    return [__name__]
"""


@pytest.fixture
def with_plugin(pytester, run):
    def run_with(source, *args):
        pytester.makepyfile(extra=HEADER + source)
        pytester.syspathinsert()
        return run("-p", "extra", *args)

    return run_with


def test_a_new_skill_gets_settings_verdict_report_and_pinning(with_plugin, pytester, result_of):
    source = """
class Limits(Settings):
    most: int = 1

@hook
def pytest_ascend_diag_skills():
    return [Skill(name="count", settings=Limits)]

@check("There are few lines.", stage="size")
def few_lines(case):
    lines = len((case.folder / "data.txt").read_text().splitlines())
    if lines <= case.settings.most:
        return Result.passed(verdict={"lines": lines})
    finding = Finding(id="too_long", text=say("{n} lines", n=lines), remedy=say("Trim it."))
    return Result.failed(finding, verdict={"lines": lines})
"""
    case = (
        CaseFolder(pytester.path / "c" / "a").set(skill="count", most=2).file("data.txt", "1\n2\n3")
    )
    CaseFolder(pytester.path / "c" / "b").set(skill="count").file("data.txt", "1")
    result = with_plugin(source, "--case=c")
    result.assert_outcomes(passed=5, failed=1)
    result.stdout.fnmatch_lines(["  3 lines", "  Next step: Trim it."])
    assert result_of(case.path)["verdict"] == {"lines": 3}
    assert "Trim it." in (case.path / "final_report.md").read_text()
    with_plugin(source, "--case=c", "--diag-accept")
    assert with_plugin(source, "--case=c").ret == 0


def test_a_check_added_to_precision_can_assert_and_reaches_the_report(with_plugin, cases):
    source = """
@check("The run is long enough.", stage="preflight")
def long_enough(case):
    assert len(diagnose(case).log()) > 100, "too few steps"
"""
    result = with_plugin(source, "--case=group/good")
    result.stdout.fnmatch_lines(["FAILED group/good::preflight::long_enough*", "  *too few steps*"])
    assert "too few steps" in (cases[0].path / "final_report.md").read_text()


def test_an_added_gate_withholds_the_candidate(with_plugin, cases, result_of):
    source = """
@check("Approved.", gate=True)
def approved(case):
    return Result.failed("No.")
"""
    with_plugin(source, "--case=group/bad")
    verdict = result_of(cases[1].path)["verdict"]
    assert (verdict["failed_gates"], verdict["candidates"]) == (["approved"], [])


def test_readers_are_added(with_plugin, pytester, result_of):
    source = """
def read_log(path):
    return [LogPoint(i, float(loss)) for i, loss in enumerate(path.read_text().split(), 1)]

def read_dump(folder):
    peak = float((folder / "peak").read_text())
    outputs = {"output.0": Tensor("float32", (1,), peak, peak)}
    return Dump(folder / "peak", [Record("Torch.exp.0.forward", outputs=outputs)])

@hook
def pytest_ascend_diag_log_readers():
    return [read_log]

@hook
def pytest_ascend_diag_dump_readers():
    return [read_dump]
"""
    case = CaseFolder(pytester.path / "c").file("target/train.log", "2.5 inf")
    case.file("target/dump/step1/rank0/peak", "inf")
    with_plugin(source, "--case=c")
    verdict = result_of(case.path)["verdict"]
    assert (verdict["onset_step"], verdict["candidates"][0]["api"]) == (1, "Torch.exp.0.forward")


def test_a_report_section_is_added_as_text(with_plugin, cases):
    source = """
@hook
def pytest_ascend_diag_report_sections(report):
    return [Section("Owner", [f"<b>{report.verdict['route']}</b>"])]
"""
    with_plugin(source, "--case=group/bad")
    assert "## Owner\n\n\\<b\\>E01\\</b\\>" in (cases[1].path / "final_report.md").read_text()


def test_state_folder_reaches_the_checks(with_plugin, cases, pytester):
    source = """
@check("Shows the state folder.")
def state(case):
    return Result.skipped(str(case.state_dir))
"""
    result = with_plugin(
        source, "--case=group/good", "--diag-state=kept", "-k", "state and extra", "-rs"
    )
    result.stdout.fnmatch_lines([f"*{pytester.path / 'kept'}"])


@pytest.mark.parametrize(
    ("returned", "error"), [("1 / 0", "ZeroDivisionError"), ("False", "TypeError")]
)
def test_a_crashing_check_is_red_and_cannot_be_pinned(
    with_plugin, cases, result_of, returned, error
):
    source = f"""
@check("Breaks.")
def crashes(case):
    return {returned}
"""
    result = with_plugin(source, "--case=group/good", "--diag-accept", "--diag-out=out")
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"*{error}*", "  Not pinned*"])
    assert result_of(Path("out/good"))["complete"]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ('@check("x", needs=["dump_intakt"])\ndef a(case): pass', "needs dump_intakt"),
        ('@check("x", stage="gate")\ndef dump_intact(case): pass', "More than one"),
        ('@check("x", gate=True, needs=["a"])\ndef a(case): pass', "Gates need each other"),
    ],
)
def test_mistakes_in_a_plugin_are_usage_errors(with_plugin, cases, source, says):
    result = with_plugin(source, "--case=group")
    assert result.ret == 4
    assert says in result.stderr.str()
