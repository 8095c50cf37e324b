import json
import sys

import pytest

from ..cases import registry


@pytest.fixture
def cli(pytester):
    main = "import sys; from pytest_ascend_diag._cli import main; sys.exit(main())"
    return lambda *args: pytester.run(sys.executable, "-c", main, *args)


def test_new_then_run_then_accept(cli, cases, pytester, result_of):
    evidence = "fixtures/group/bad"
    created = cli(
        "new",
        "precision",
        "mine/c",
        f"--target={evidence}/target",
        f"--golden-dump={evidence}/golden/dump",
        "--symptom=loss: 偏高",
    )
    assert created.ret == 0
    assert cli("run", "mine/c", "--diag-out=out").ret == 1
    assert result_of(pytester.path / "out/c")["verdict"]["conclusion"] == "strong_candidate"
    assert cli("accept", "mine/c").ret == 0
    assert cli("run", "mine/c").ret == 0


@pytest.mark.parametrize(
    ("args", "says"),
    [(["fixtures/group/bad"], "exists"), (["fresh", "--target=nowhere"], "nowhere does not exist")],
)
def test_new_refuses_and_changes_nothing(cli, cases, pytester, args, says):
    before = {path: path.read_text() for path in pytester.path.rglob("case.yaml")}
    result = cli("new", "precision", *args)
    assert result.ret == 4
    assert says in result.stderr.str()
    assert {path: path.read_text() for path in pytester.path.rglob("case.yaml")} == before


def test_checks_lists_each_with_its_purpose(cli):
    listed = cli("checks").outlines
    assert len(listed) == 3 + sum(len(registry().checks(skill)) for skill in registry().skills)
    one = cli("checks", "triage", "--diag-lang=zh")
    one.stdout.fnmatch_lines(["* case::case_file (gate) *", "triage * intake::* *日志*"])
    one.stdout.no_fnmatch_line("precision *")


def test_schema_prints_json(cli):
    schema = json.loads(cli("schema", "case").stdout.str())
    assert set(schema["properties"]["skill"]["enum"]) == set(registry().skills)


def test_run_obeys_nothing_inside_a_case(cli, cases, monkeypatch):
    case = cases[0].file("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p planted")
    case.file("planted.py", "raise SystemExit(9)").file("conftest.py", "raise SystemExit(9)")
    assert cli("run", str(case.path)).ret == 0
    monkeypatch.chdir(case.path)
    assert cli("run", ".").ret == 0


def test_demo_copies_diagnoses_and_succeeds(cli, pytester):
    result = cli("demo", "out")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["precision_diagnosis/nan_on_one_rank", "  Place: step 1, rank 1*"])
    assert (pytester.path / "out/precision_diagnosis/forward_kernel/final_report.md").exists()
    assert "nan_on_one_rank" in (pytester.path / "out/index.html").read_text("utf-8")
