import pytest
import yaml

from ..bundled import FIXTURES
from ..dumps import LINEAR, SILU


@pytest.fixture
def pinned(run, cases):
    assert run("--case=group", "--diag-accept").ret == 0
    return cases


def test_accept_pins_facts_and_no_wording(pinned):
    expected = yaml.safe_load((pinned[1].path / "expected.yaml").read_text())
    assert expected["verdict"]["first_candidate"]["api"] == SILU
    assert list(expected["verdict"]) == ["route", "conclusion", "failed_gates", "first_candidate"]


def test_green_while_the_verdicts_hold(run, pinned):
    result = run("--case=fixtures")
    assert (result.ret, result.parseoutcomes()["xfailed"]) == (0, 2)


def test_a_pinned_closed_gate_is_green_too(run, cases):
    cases[1].file("target/dump/step0/proc77/dump.json", "{")
    run("--case=group", "--diag-accept")
    assert run("--case=group").ret == 0
    assert run("--case=group", "-k", "first_divergence").ret == 0


def test_a_moved_verdict_shows_expected_and_actual(run, pinned):
    pinned[1].mismatch(LINEAR)
    result = run("--case=fixtures")
    assert result.ret == 1
    result.stdout.fnmatch_lines([f'first_candidate.api: expected "{SILU}", actual "{LINEAR}"'])


def test_a_finding_that_vanished_or_appeared_is_red(run, pinned):
    pinned[0].mismatch()
    pinned[1].healthy()
    result = run("--case=fixtures")
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["*expected a finding, but it now has none", "*expected no finding, but it now has one"]
    )


def test_a_user_may_pin_less(run, cases):
    cases[1].mismatch(LINEAR).file("expected.yaml", "verdict: {route: E01}")
    assert run("--case=group").ret == 0


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("verdict: {rout: E01}", "Did you mean route?"),
        ("verdict: {}\nschema: ascend_diag.expected.v2", "Upgrade"),
    ],
)
def test_a_bad_expected_file_is_red(run, cases, content, says):
    cases[0].file("expected.yaml", content)
    result = run("--case=group/good")
    assert result.ret == 1
    assert says in result.stdout.str()


@pytest.mark.parametrize("spoil", [["-k", "route"], []])
def test_accept_refuses_a_partial_run_and_a_broken_case(run, cases, spoil):
    if not spoil:
        cases[1].set(golden="nowhere")
    assert run("--case=group/bad", "--diag-accept", *spoil).ret == 1
    assert not (cases[1].path / "expected.yaml").exists()


def test_the_bundled_cases_hold(run):
    result = run(f"--case={FIXTURES}", "--diag-out=out", "-k", "verdict_holds")
    result.assert_outcomes(passed=len(list(FIXTURES.glob("*/*/case.yaml"))))
