from xml.etree import ElementTree

import pytest

from ..cases import CaseFolder, off_from
from ..dumps import NAN, SILU

RECORDS = {
    "intake_record.md",
    "preflight_record.md",
    "scope_record.md",
    "experiment_matrix.md",
    "evidence_index.md",
    "final_report.md",
}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_finding_fails_without_a_traceback_and_ends_with_the_diagnosis(run, cases):
    result = run("--case=group")
    assert result.ret == 1
    assert ".py:" not in result.stdout.str().replace("/job/model.py:", "")
    result.stdout.fnmatch_lines(
        [
            "*short test summary*",
            "group/bad",
            "  The forward pass differs from the golden*",
            f"  This first happens in step 0, on rank 0.*{SILU}.",
            "  Next step: *",
            "  Report: fixtures/group/bad/final_report.md",
            "group/good",
            "  No precision problem was found.",
        ]
    )


def test_result_json_follows_the_contract(run, cases, result_of):
    run("--case=group")
    result = result_of(cases[1].path)
    assert (result["schema"], result["case"], result["skill"]) == (
        "ascend_diag.result.v1",
        "bad",
        "precision",
    )
    outcomes = {check["id"]: check["outcome"] for check in result["checks"]}
    assert outcomes["analysis::first_divergence"] == "failed"
    assert result["verdict"]["readiness"] == "OFFLINE_ONLY"
    assert {path.name for path in cases[1].path.glob("*.md")} == RECORDS


def test_hypotheses_warn_but_never_fail(run, cases):
    cases[0].config("target", lr=1).config("golden", lr=2)
    result = run("--case=group/good", "-W", "error")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*lr is 1 in the target run, but 2*"])


def test_a_check_behind_a_closed_gate_is_skipped_and_the_run_is_red(run, cases):
    cases[1].file("target/dump/step0/proc77/dump.json", "{")
    result = run("--case=group/bad", "-k", "first_divergence", "-rs")
    result.assert_outcomes(skipped=1)
    result.stdout.fnmatch_lines(["*The gate dump_intact is closed*"])
    assert result.ret == 1


def test_diag_out_leaves_the_case_untouched(run, cases, pytester, monkeypatch, tmp_path):
    before = snapshot(pytester.path / "fixtures")
    monkeypatch.chdir(tmp_path)
    run("--case", str(cases[1].path), "--diag-out=out")
    assert snapshot(pytester.path / "fixtures") == before
    assert (tmp_path / "out/bad/final_report.md").exists()


def test_cases_that_share_a_name_get_their_parents(run, cases, pytester):
    CaseFolder(pytester.path / "fixtures/other/good").healthy()
    run("--case=fixtures", "--diag-out=out")
    written = {
        path.parent.relative_to(pytester.path / "out").as_posix()
        for path in pytester.path.glob("out/**/result.json")
    }
    assert written == {"bad", "group/good", "other/good"}


def test_a_second_run_does_not_take_the_output_for_evidence(run, cases):
    run("--case=group")
    first = snapshot(cases[1].path)
    run("--case=group")
    assert snapshot(cases[1].path) == first


def test_a_config_that_is_no_longer_needed_is_removed(run, cases):
    run("--case=group/bad")
    assert (cases[1].path / "msprobe_config.json").exists()
    cases[1].healthy()
    run("--case=group/bad")
    assert not (cases[1].path / "msprobe_config.json").exists()


@pytest.mark.parametrize("selection", [["-k", "preflight"], ["-m", "review"], ["-x"], ["--lf"]])
def test_a_partial_run_never_overwrites_a_full_report(run, cases, result_of, selection):
    folder = cases[1].path
    run("--case=group/bad")
    full = snapshot(folder)
    run("--case=group/bad", *selection).stdout.fnmatch_lines(
        ["  Partial run*", "*partial/final_report.md"]
    )
    assert full.items() <= snapshot(folder).items()
    assert result_of(folder / "partial")["complete"] is False


def test_a_stage_that_did_not_run_says_so(run, cases):
    run("--case=group/bad", "-m", "route")
    assert "This stage did not run." in (cases[1].path / "preflight_record.md").read_text()


def test_junit_has_a_class_per_case_and_stage(run, cases, pytester):
    run("--case=group", "--junitxml=junit.xml")
    tests = ElementTree.parse(pytester.path / "junit.xml").iter("testcase")
    failed = [(t.get("classname"), t.get("name")) for t in tests if t.find("failure") is not None]
    assert failed == [
        ("group.bad", "diagnosis"),
        ("group.bad.route", "forward_mismatch"),
        ("group.bad.analysis", "first_divergence"),
    ]


def test_xdist_gives_the_same_reports_with_one_worker_per_case(run, cases, pytester):
    run("--case=group", "--diag-out=alone")
    result = pytester.runpytest_subprocess("--case=group", "--diag-out=spread", "-n", "2", "-v")
    assert result.ret == 1
    for name in ("good/result.json", "bad/result.json", "bad/final_report.md"):
        assert (pytester.path / "spread" / name).read_text() == (
            pytester.path / "alone" / name
        ).read_text()
    assert (
        len(
            {line[:5] for line in result.outlines if line.startswith("[gw") and "group/bad" in line}
        )
        == 1
    )


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (
            "skill: precision\ngoldn: x\n",
            "case.yaml:2, key goldn: unknown key.*Did you mean golden?",
        ),
        (
            "skill: precision\ntarget:\n  dumps: x\n",
            "case.yaml:3, key target.dumps*Did you mean dump?",
        ),
        ("skill: precison\n", "case.yaml:1*Did you mean precision?"),
        ("skill: precision\nskill: precision\n", "case.yaml:2*appears twice"),
        ("skill: [\n", "case.yaml:2: not valid YAML"),
        ("skill: precision\nworld_size: 8\n", "Did you mean cluster.world_size?"),
        ("skill: precision\ntolerance: 1\n", "write 1% for a percentage"),
        ("", "holds no keys"),
        ("skill: precision\ntolerance: {loss: much}\n", "key tolerance.loss"),
        ("skill: precision\nschema: ascend_diag.case.v9\n", "Upgrade pytest-ascend-diag"),
        ("skill: precision\nlog_pattern: '('\n", "not a regular expression"),
        ("skill: precision\ngolden: nowhere\n", "key golden: nowhere does not exist"),
    ],
)
def test_a_bad_case_file_is_explained_and_other_cases_still_run(
    run, cases, result_of, content, says
):
    cases[1].healthy().file("case.yaml", content)
    result = run("--case=group")
    assert result.ret == 1
    pytest.LineMatcher([" ".join(result.outlines)]).fnmatch_lines([f"*{says}*"])
    assert result_of(cases[0].path)["verdict"]["conclusion"] == "no_anomaly"
    assert "failed" in [check["outcome"] for check in result_of(cases[1].path)["checks"]]


def test_output_that_cannot_be_written_is_explained(run, cases, pytester):
    pytester.makefile("", taken="a file")
    result = run("--case=group/good", "--diag-out=taken")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*Cannot write the output*--diag-out*"])


def test_non_finite_numbers_keep_result_json_strict(run, cases, result_of):
    cases[1].nan().logs("target", off_from(0, NAN))
    run("--case=group/bad")
    assert result_of(cases[1].path)["verdict"]["route"] == "E04"
