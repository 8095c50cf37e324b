import pytest

from ..cases import CaseFolder


def collected(result):
    return [line for line in result.outlines if line.count("::") == 2]


def test_ids_name_case_stage_and_check(run, cases, pytester):
    pytester.makepyfile("def test_of_the_surrounding_repository(): pass")
    result = run("--case", "group/good", "--collect-only", "-q")
    assert "group/good::preflight::software_stack" in collected(result)
    assert "surrounding" not in result.stdout.str()
    assert not (cases[0].path / "result.json").exists()


def test_verbose_collection_shows_each_purpose(run, cases):
    run("--case=group/good", "--collect-only", "-v").stdout.fnmatch_lines(
        ["*Every rank has a dump*"]
    )


@pytest.mark.parametrize(
    "args",
    [
        ["--case=fixtures"],
        ["--case=group/*"],
        ["--case=group/good", "--case", "group"],
        ["--case=**/case.yaml"],
    ],
)
def test_folders_globs_and_repeats_give_each_case_once(run, cases, args):
    ids = collected(run(*args, "--collect-only", "-q", "-k", "dump_intact"))
    assert sorted(ids) == ["group/bad::gate::dump_intact", "group/good::gate::dump_intact"]


def test_case_roots_can_be_configured(run, pytester):
    CaseFolder(pytester.path / "incidents" / "a" / "b").healthy()
    pytester.makeini("[pytest]\ndiag_case_roots = incidents")
    assert run("--case=a/b").ret == 0


def test_no_such_case_is_a_usage_error(run, cases):
    result = run("--case=group/nothing")
    assert result.ret == 4
    result.stderr.fnmatch_lines(["*group/nothing: no folder with a case.yaml*"])


def test_cases_with_one_id_are_refused(run, pytester):
    for top in ("x", "y"):
        CaseFolder(pytester.path / top / "group" / "same")
    assert run("--case=x", "--case=y").ret == 4


def test_markers_select_skill_and_stage(run, cases):
    result = run(
        "--case=group", "--strict-markers", "-m", "precision and route", "--collect-only", "-q"
    )
    assert {line.split("::")[1] for line in collected(result)} == {"route"}


def test_positional_ids_select(run, cases):
    run("--case=group", "group/bad::route::forward_mismatch").assert_outcomes(failed=1)
    assert run("--case=group", "group/bad::route::misspelt").ret == 4


def test_last_failed_reruns_only_those(run, cases):
    run("--case=group")
    run("--case=group", "--lf").assert_outcomes(failed=2)


def test_without_a_case_nothing_heavy_is_imported(pytester):
    pytester.makepyfile(
        """
        import sys

        def test_idle(pytestconfig):
            ours = {name for name in sys.modules if name.startswith("pytest_ascend_diag.")}
            assert ours == {"pytest_ascend_diag.plugin", "pytest_ascend_diag.hookspecs"}
            assert not {"numpy", "pydantic", "jinja2", "yaml"} & set(sys.modules)
            assert not pytestconfig.pluginmanager.has_plugin("ascend_diag_reporter")
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_configuration_inside_a_case_stops_the_run(run, cases):
    cases[0].file("pytest.ini", "[pytest]\n")
    result = run("--case", str(cases[0].path))
    assert result.ret == 4
    result.stderr.fnmatch_lines(["*inside the case group/good*ascend-diag run*"])
    assert run(f"--case={cases[0].path}").ret == 0


def test_conftest_inside_a_case_is_not_run(run, cases, monkeypatch):
    monkeypatch.chdir(cases[0].file("conftest.py", "raise SystemExit(9)").path)
    assert run("--case=.").ret == 0


@pytest.mark.parametrize(
    "args", [["--case=."], ["--case", "test_job"], ["--case=test_job", "test_job/../test_job"]]
)
def test_conftest_of_a_case_that_pytest_would_find_is_not_run(run, pytester, args):
    pytester.makeini("[pytest]\ntestpaths = . test_job/sub")
    case = CaseFolder(pytester.path / "test_job").healthy()
    for name in ("conftest.py", "sub/conftest.py"):
        case.file(name, "open('ran', 'w').close()")
    run(*args, "--collect-only")
    assert not (pytester.path / "ran").exists()


@pytest.mark.parametrize("ini", ["[pytest]\naddopts = --device npu", None])
def test_the_repositorys_conftest_files_add_options_and_checks(run, cases, pytester, ini):
    checks = """
from pytest_ascend_diag.api import check

def pytest_ascend_diag_checks(skill):
    return [__name__]

@check("Ours.", stage="site")
def {}(case): pass
"""
    option = "def pytest_addoption(parser):\n    parser.addoption('--device')"
    pytester.makeconftest(checks.format("top") + option)
    (pytester.mkdir("tests") / "conftest.py").write_text(checks.format("below"))
    if ini:
        pytester.makeini(ini)
    ids = collected(run("--case", "fixtures/group/good", "--collect-only", "-q", "-m", "site"))
    assert sorted(ids) == ["group/good::site::below", "group/good::site::top"]
