"""Evidence that was not read turns a run red, whoever wrote the skill."""

import pytest

from pytest_ascend_diag.testing import SampleCase

from ..files.packing import pack

PLUGIN = """
from pytest_ascend_diag.api import *

def view(case, checks):
    return {"verdict": {"state": "clean", "note": case.settings.notes}}

def pytest_ascend_diag_skills():
    return [Skill(name="counts", view=view, withdraw=lambda verdict: verdict | {"state": None})]

def pytest_ascend_diag_checks(skill):
    return [__name__]

@check("No count is zero.", stage="counts")
def positive(case):
    for folder in case.evidence.find(case.folder, "counts"):
        for file in case.evidence.find(folder, "*.txt"):
            with case.evidence.reading(file):
                assert file.read_text() != "0", f"zero, says {case.settings.notes}"

@check("Opens a file by itself.", stage="counts")
def own_file(case):
    if (case.folder / "counts/own.json").exists():
        (case.folder / "counts/own.json").read_bytes()
"""


@pytest.fixture
def case(pytester):
    pytester.makeconftest(PLUGIN)
    return SampleCase(pytester.path / "c/a", "counts").write("counts/a.txt", "1")


def test_an_unread_file_is_named_and_withdraws_a_clean_verdict(case, run, result_of):
    assert run("--case=c").ret == 0
    assert result_of(case.path)["verdict"]["state"] == "clean"
    result = run(f"--case={case.write('counts/b.dat', '0').path}")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["  counts/b.dat: *not read.", "  Next step: *waive*"])
    published = result_of(case.path)
    assert published["verdict"]["state"] is None
    assert [(entry["path"], entry["use"]) for entry in published["evidence"]] == [
        ("case.yaml", "read"),
        ("counts/a.txt", "read"),
        ("counts/b.dat", "unread"),
    ]


def test_a_waiver_makes_it_green_and_the_report_says_so(case, run):
    case.write("counts/b.dat", "0").set(waive="counts/*.dat")
    assert run("--case=c").ret == 0
    report = (case.path / "final_report.md").read_text("utf-8")
    assert "| `counts/b.dat` | ignored | waived in case.yaml |" in report


def test_a_file_that_a_plugin_opens_itself_counts_as_read(case, run):
    case.write("counts/own.json", "{}")
    assert run("--case=c").ret == 0


@pytest.mark.parametrize(("count", "status"), [("0", 0), ("1", 1)])
def test_a_gap_moves_a_clean_pin_but_not_a_pinned_finding(case, run, count, status):
    case.write("counts/a.txt", count)
    run("--case=c", "--diag-accept")
    case.write("counts/b.dat", "0")
    assert run("--case=c").ret == status


def test_a_pin_of_a_clean_verdict_beside_a_failed_check_still_holds(case, run):
    pinned = "verdict: {state: clean}\nfailed_checks: ['counts::positive']"
    case.write("counts/a.txt", "0").write("expected.yaml", pinned)
    assert run("--case=c").ret == 0


def test_no_secret_reaches_an_output_a_pin_or_the_terminal(case, run, pytester):
    case.write("counts/a.txt", "0").set(notes="see amqp://:hunter2x@queue/0")
    said = [run("--case=c", "--diag-out=out", *more) for more in (["--junitxml=out/j.xml"], [])]
    run("--case=c", "--diag-out=out", "--diag-accept")
    written = [case.path / "expected.yaml", *pytester.path.glob("out/**/*.*")]
    everything = "".join([*(r.stdout.str() for r in said), *(p.read_text() for p in written)])
    assert "amqp://***@queue" in everything
    assert "hunter2x" not in everything
    assert run("--case=c").ret == 0


@pytest.mark.parametrize("with_folder", [True, False])
@pytest.mark.parametrize("given", ["c", "c/a.zip"])
def test_a_whole_case_may_come_packed(case, run, result_of, with_folder, given):
    archive = pack(case.write("counts/a.txt", "0").path, "zip", with_folder=with_folder)
    run(f"--case={given}").stdout.fnmatch_lines(["FAILED *c/a::counts::positive*"])
    assert result_of(archive.with_name("a-diagnosis"))["case"] == "a"


def test_a_packed_case_that_is_cut_is_red(case, run):
    archive = pack(case.path, "zip")
    archive.write_bytes(archive.read_bytes()[:-30])
    result = run("--case=c")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*a.zip: cannot be unpacked to its end*"])


def test_a_report_that_breaks_leaves_no_earlier_result(case, run, pytester, result_of):
    run("--case=c")
    pytester.makeconftest(PLUGIN.replace("case.settings.notes}}", "1 / 0}}"))
    assert run("--case=c").ret == 1
    assert "ZeroDivisionError" in result_of(case.path)["checks"][-1]["message"]
