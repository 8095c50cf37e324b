import re
from urllib.parse import unquote, urlparse

import pytest

from ..browser import opened
from ..cases import CaseFolder


def links(page):
    return re.findall(r'<a href="([^"]+)"', page.read_text("utf-8"))


@pytest.mark.parametrize("scripts", [True, False])
def test_the_index_leads_to_each_report_with_the_failures_first(cases, pytester, run, scripts):
    odd = CaseFolder(pytester.path / "fixtures/group/a <b> 中 #1?").healthy()
    run("--case=group", "--diag-out=out").stdout.fnmatch_lines(["  Page: out/index.html"])
    with opened(pytester.path / "out/index.html", java_script_enabled=scripts) as page:
        assert page.locator("tbody b").all_inner_texts() == ["bad", odd.path.name, "good"]
        assert page.locator(".tally .badge").all_inner_texts() == [
            "needs attention: 1",
            "passed: 2",
        ]
        assert "Functional.silu.1.forward" in page.locator("tbody tr").first.inner_text()
        addresses = [link.evaluate("a => a.href") for link in page.locator("a").all()]
    reached = {unquote(urlparse(address).path) for address in addresses}
    assert {str(file) for file in pytester.path.glob("out/*/final_report.md")} <= reached


def test_a_moved_verdict_stands_above_one_that_holds(cases, pytester, run):
    run("--case=group", "--diag-accept")
    cases[0].mismatch()
    run("--case=group", "--diag-out=out")
    page = (pytester.path / "out/index.html").read_text("utf-8")
    assert re.findall(r'<td><span class="badge \w+">(.*?)<', page) == [
        "verdict moved",
        "known, holds",
    ]
    assert "<code>route</code>: expected <code>&#34;none&#34;</code>" in page


def test_without_an_output_folder_it_goes_into_the_folder_of_cases(cases, pytester, run):
    run("--case=group")
    assert "bad/final_report.md" in links(pytester.path / "fixtures/group/index.html")


@pytest.mark.parametrize(
    "args",
    [["--case=group/good", "--case=group/bad"], ["--case=group/*"], ["--case=group/bad"]],
    ids=" ".join,
)
def test_nothing_is_written_above_the_folders_that_were_named(cases, pytester, run, args):
    run(*args)
    assert list(pytester.path.rglob("index.html")) == []


def test_a_page_of_the_users_is_kept(cases, pytester, run):
    own = pytester.path / "fixtures/group/index.html"
    own.write_text("mine")
    run("--case=group")
    assert own.read_text() == "mine"
    assert links(own.with_name("ascend-diag-index.html"))


@pytest.mark.parametrize("selection", [["-k", "good"], ["-m", "gate"]])
def test_a_partial_run_leaves_the_full_index(cases, pytester, run, selection):
    run("--case=group", "--diag-out=out")
    full = (pytester.path / "out/index.html").read_bytes()
    run("--case=group", "--diag-out=out", *selection)
    assert (pytester.path / "out/index.html").read_bytes() == full
    assert "partial run" in (pytester.path / "out/index-partial.html").read_text("utf-8")


def test_an_earlier_index_does_not_outlast_a_single_new_result(cases, pytester, run):
    out = pytester.mkdir("out")
    run("--case=group", "--diag-out=out")
    (out / "fracture-ranking.md").write_text("as a release without a ledger left it")
    (out / "index.html").touch()
    cases[0].mismatch()
    run("--case=group/good", "--diag-out=out")
    assert "passed" not in (out / "index.html").read_text("utf-8")
    assert not (out / "fracture-ranking.md").exists()
