import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xmlschema

from ..cases import CaseFolder

HOSTILE = '<x a="1">&amp;]]>\x00\x1b[31m\ufffe'


@pytest.fixture
def junit(cases, pytester, run):
    cases[0].set(**{HOSTILE: 1})

    def written(*options):
        runner = pytester.runpytest_subprocess if "-n" in options else run
        runner("--case=group", "--junitxml=junit.xml", *options)
        return ElementTree.parse(pytester.path / "junit.xml")

    return written


def test_a_class_for_each_case_and_stage_and_no_properties(junit):
    tree = junit()
    names = {(test.get("classname"), test.get("name")) for test in tree.iter("testcase")}
    assert {("group.bad.analysis", "first_divergence"), ("group.good.case", "case_file")} <= names
    assert list(tree.iter("property")) == []
    assert '<x a="1">&amp;]]>' in tree.find(".//testcase[@name='case_file']/failure").text


@pytest.mark.parametrize("spread", [[], ["-n", "2"]])
def test_the_verdict_as_properties(junit, spread):
    found = junit("--diag-junit-properties", *spread).findall("testsuite/properties/property")
    properties = {item.get("name"): item.get("value") for item in found}
    assert properties["group/bad::route"] == "E01"
    assert properties["group/bad::first_candidate.api"] == "Functional.silu.1.forward"
    assert properties["group/good::failed_gates"] == '["case_file"]'


@pytest.mark.parametrize("options", [[], ["--diag-junit-properties", "--diag-lang=zh"]])
def test_it_is_valid_xunit2(junit, options):
    schema = Path(os.environ.get("XUNIT2_SCHEMA", Path(sys.prefix, "junit-10.xsd")))
    if "XUNIT2_SCHEMA" not in os.environ and not schema.exists():
        pytest.skip("needs the schema that `make test` fetches")
    assert list(xmlschema.XMLSchema(schema).iter_errors(junit(*options))) == []


def test_the_diagnoses_come_first_and_nothing_is_skipped(junit):
    suite = junit().find("testsuite")
    first, second, *checks = tests = suite.findall("testcase")
    assert (first.get("classname"), second.get("classname")) == ("group.bad", "group.good")
    assert first.get("name") == "diagnosis"
    assert "Functional.silu.1.forward" in first.find("failure").text
    assert "first_divergence" in {check.get("name") for check in checks}
    counted = [suite.get(name) for name in ("tests", "failures", "skipped")]
    assert counted == [str(len(tests)), str(len(suite.findall("*/failure"))), "0"]
    assert suite.findall("*/skipped") == []


def test_a_known_case_passes_with_its_diagnosis(cases, pytester, run):
    run("--case=group/bad", "--diag-accept")
    run("--case=group/bad", "--junitxml=junit.xml")
    suite = ElementTree.parse(pytester.path / "junit.xml").find("testsuite")
    assert suite.findall("*/failure") + suite.findall("*/skipped") == []
    for name in ("diagnosis", "first_divergence"):
        assert "silu" in suite.findtext(f"*[@name='{name}']/system-out")


def test_every_check_with_pytests_outcome_on_request(junit):
    tree = junit("--diag-junit=checks")
    assert tree.find(".//testcase[@name='diagnosis']") is None
    assert tree.findall(".//skipped")


def test_a_job_summary_is_appended_to_and_keeps_users_text_as_text(cases, pytester, run):
    CaseFolder(pytester.path / "fixtures/group/odd").healthy().set(**{"<b>[x](y)": 1})
    (summary := pytester.path / "summary.md").write_text("# Earlier step\n")
    run("--case=group", "--diag-summary=summary.md")
    lines = pytest.LineMatcher(summary.read_text("utf-8").splitlines())
    lines.fnmatch_lines(
        [
            "# Earlier step",
            "needs attention: 2 · passed: 1",
            "### `group/bad` · needs attention",
            "- *Functional.silu.1.forward*",
            "*`<b>[[]x](y)`*",
            "| `group/good` | passed | *",
        ]
    )


def test_a_summary_that_cannot_be_written_fails_the_run(cases, run):
    done = run("--case=group/good", "--diag-summary=fixtures")
    assert (done.ret, "Cannot write" in done.stdout.str()) == (1, True)
