import argparse
import json
import shutil
import sys

import pytest

from pytest_ascend_diag._cli import _parser, console

from ..bundled import FIXTURES
from ..cases import registry


@pytest.fixture
def program(pytester):
    """`ascend-diag`, in a process of its own."""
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
    [
        (["fixtures/group/bad"], "exists"),
        (["fresh", "--target=nowhere"], "nowhere: does not exist"),
    ],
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
    result.stdout.fnmatch_lines(
        ["precision_diagnosis/nan_on_one_rank (precision): known*", "*rank 1*"]
    )
    assert (pytester.path / "out/precision_diagnosis/forward_kernel/final_report.md").exists()
    assert "nan_on_one_rank" in (pytester.path / "out/index.html").read_text("utf-8")


def test_run_is_quiet_until_asked(program, cases):
    quiet = program("run", "fixtures/group/bad").outlines
    assert quiet[0] == "group/bad (precision): needs attention"
    assert len(quiet) <= 12
    assert "2 failed" in quiet[-1]


def test_v_gives_pytests_own_output(cli, cases):
    cli("run", "fixtures/group/bad", "-v").stdout.fnmatch_lines(["*first_divergence FAILED*"])
    cli("run", "fixtures/group/bad", "--collect-only").stdout.fnmatch_lines(["*first_divergence*"])


def test_a_quiet_run_shows_how_a_verdict_moved(cli, cases):
    cli("accept", "fixtures/group/good")
    cases[0].mismatch()
    cli("run", "fixtures/group/good").stdout.fnmatch_lines(
        ["*: verdict moved", '  route: expected "none", actual "E01"', "*ascend-diag accept*"]
    )


@pytest.mark.parametrize("case", ["perf/pipeline_training", "triage/livelock", "fracture/given_up"])
def test_accept_leaves_only_the_pin(cli, pytester, case):
    (shutil.copytree(FIXTURES / case, pytester.path / "cases/c") / "expected.yaml").unlink()
    before = set(pytester.path.rglob("*"))
    assert cli("accept", "cases").ret == 0
    assert set(pytester.path.rglob("*")) - before == {pytester.path / "cases/c/expected.yaml"}


def test_accept_writes_reports_where_it_is_told_to(cli, cases, pytester):
    cli("accept", "fixtures/group/bad", "--diag-out=out")
    assert (pytester.path / "out/bad/report.html").exists()


@pytest.mark.parametrize(
    ("variables", "options", "is_chinese"),
    [
        ({"LANG": "zh_CN.UTF-8"}, [], True),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, [], False),
        ({"LANG": "zh_CN.UTF-8"}, ["--diag-lang=en"], False),
        ({}, ["--diag-lang", "zh"], True),
    ],
)
def test_the_language_follows_the_locale(
    cli, run, cases, monkeypatch, variables, options, is_chinese
):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert ("用法" in cli("--help", *options).stdout.str()) == is_chinese
    assert ("报告" in run("--case=group/good", *options).stdout.str()) == is_chinese


def test_every_help_text_has_its_chinese():
    def texts(parser):
        yield from (parser.description, parser.epilog)
        for action in parser._actions:
            yield action.help
            for command in getattr(action, "_choices_actions", ()):
                yield command.help
        for command in console.commands_of(parser).values():
            yield from texts(command)

    with console.speaking(["--diag-lang=zh"]):
        found = set(filter(None, texts(_parser(with_skills=True)))) - {argparse.SUPPRESS}
    assert len(found) > 50
    assert [text for text in found if text.isascii()] == []
