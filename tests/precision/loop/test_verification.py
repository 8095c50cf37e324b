"""What the reviewer grants, judged from the files that real launches left."""

import json
import shutil
from unittest import mock

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag.precision._experiments import judging

from ...cases import megatron, off_from
from ..experiments import (
    QUEUE,
    approve_and_run,
    diag,
    launches,
    launching,
    matrix,
    mismatch_case,
    nan_case,
    outcome,
    states,
    tried,
)

ROW = "task-queue-off"


def attempt(case, trial, row=ROW):
    return next((case.path / "experiments" / row).glob(f"*-{trial}-*"))


def test_a_preflight_difference_is_verified_without_a_dump(case):
    mismatch_case(case, "eps == '1e-6'", "--eps 1e-6")
    case.config("target", eps="1e-6").config("golden", eps="1e-5")
    assert case.verdict()["failed_gates"] == ["dump_intact"]
    assert approve_and_run(case, "match-eps", ROW) == 0
    verdict = case.verdict()
    assert (verdict["conclusion"], verdict["failed_gates"]) == ("verified_root_cause", [])
    assert (verdict["granularity"], verdict["candidates"]) == ("configuration", [])
    cause = {"row": "match-eps", "kind": "flag", "key": "--eps", "before": "1e-6", "after": "1e-5"}
    assert verdict["root_cause"] == cause
    # The second row was not needed.
    assert len(launches(case)) == 3


def test_reverting_sets_the_value_that_the_target_recorded(case):
    mismatch_case(case, "env.get('HCCL_ALGO') == 'a;b $(touch x)'").node("golden", "env.txt", "A=1")
    case.node("target", "env.txt", "A=1\nHCCL_ALGO=a;b $(touch x)")
    assert states(tried(case, "match-hccl-algo"))["match-hccl-algo"] == "verified"
    assert not (case.path / "x").exists()


def test_repeats_are_judged_against_each_other(case):
    case.logs("target").logs("repeat", off_from(1, 1.001))
    approve_and_run(launching(case, more="--factor 1+n/1000"), ROW)
    assert (case.verdict()["conclusion"], len(launches(case))) == ("verified_root_cause", 6)


def test_a_run_analyses_each_attempt_once(case):
    with mock.patch(f"{judging.__package__}.matrix.observe", wraps=judging.observe) as observe:
        assert approve_and_run(nan_case(case), ROW) == 0
    assert observe.call_count == len(launches(case)) == 3


def test_a_wrong_hypothesis_stays_unverified(case):
    assert approve_and_run(nan_case(case, "True"), ROW) == 0
    assert (states(case)[ROW], len(launches(case))) == ("refuted", 1)
    assert case.verdict()["conclusion"] == "insufficient_evidence"


@pytest.mark.parametrize("trials", [["change"], ["change", "revert"], ["change", "fix"]])
def test_all_three_trials_are_needed(case, trials):
    tried(nan_case(case), trials=trials)
    assert (states(case)[ROW], case.verdict()["root_cause"]) == ("unconfirmed", None)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [("False", "Undoing the change does not bring"), ("n > 1", "back in the rerun")],
)
def test_a_trial_that_disagrees_verifies_nothing(case, bad, reason):
    state, detail = outcome(tried(nan_case(case, bad)), ROW)
    assert state == "inconclusive"
    assert reason in detail


def test_a_later_run_with_the_symptom_takes_the_verdict_back(case):
    tried(nan_case(case, f"{QUEUE} or n > 3"))
    assert states(case)[ROW] == "verified"
    assert states(tried(case, trials=["change"]))[ROW] == "refuted"


def test_a_symptom_that_comes_and_goes_needs_more_clean_runs(case):
    approve_and_run(nan_case(case, f"{QUEUE} and n == 5").set(reproducibility="sometimes"), ROW)
    assert (states(case)[ROW], len(launches(case))) == ("verified", 3 + 2 + 3)


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("--after 'sys.exit(3)'", "failed with status 3"),
        ("--train-iters 1", "do not reach step 1"),
        ("--before 'sys.exit()'", "do not reach step 1"),
        ("--helper --after 'sys.stdout.flush(); os._exit(0)'", "did not run to its end"),
        ('--helper --before \'env["TASK_QUEUE_ENABLE"] = "2"\'', "undid the experiment's value"),
    ],
)
def test_a_doubtful_job_never_shows_that_the_symptom_is_gone(case, more, reason):
    assert approve_and_run(nan_case(case, "False", more), ROW) == 1
    state, detail = outcome(case, ROW)
    assert (state, len(launches(case))) == ("unclear", 1)
    assert reason in detail


def test_a_job_that_stops_on_its_nan_shows_the_symptom(case):
    tried(nan_case(case, more=f'--after "sys.exit({QUEUE})"'))
    assert states(case)[ROW] == "verified"


def test_a_script_without_the_helper_cannot_be_seeded(case):
    tried(nan_case(case).set(capture={"seed": 1}), trials=["change"])
    assert "The script must call it" in outcome(case, ROW)[1]


@pytest.mark.parametrize(
    ("factor", "reason"), [("nan", "A different problem"), ("1.013", "is left")]
)
def test_a_mismatch_that_only_changes_is_not_gone(case, factor, reason):
    case.logs("target", off_from(1, 1.02)).logs("golden", megatron())
    case.config("target", dtype="fp32").set(tolerance={"first_loss": 0.014, "loss": 0.014})
    tried(launching(case, "True", f"--factor {factor}"), trials=["change"])
    assert reason in outcome(case, ROW)[1]


def test_runs_that_differ_in_something_else_fail_the_check(case):
    drift = "--before 'env[\"HCCL_ALGO\"] = str(n)'"
    tried(nan_case(case, more=f"--helper {drift}"))
    assert "HCCL_ALGO" in str(case.result("scope::single_variable").message)
    assert case.verdict()["root_cause"] is None


def test_code_that_changes_between_runs_fails_the_check(case):
    nan_case(case, more="--helper").set(capture={"hash": "model.py"}).file("model.py", "a")
    tried(case, trials=["change", "revert"]).file("model.py", "b")
    assert "model.py" in outcome(tried(case, trials=["fix"]), ROW)[1]


def test_a_smaller_job_that_is_clean_is_no_root_cause(case):
    approve_and_run(nan_case(case, "num_layers > 2", "--num-layers 4"), "fewer-layers-2")
    assert (states(case)["fewer-layers-2"], case.verdict()["root_cause"]) == (
        "not_reproduced",
        None,
    )


def test_a_reduction_becomes_the_baseline_and_the_fix_runs_on_the_whole_job(case):
    approve_and_run(nan_case(case, more="--num-layers 4 --helper"), "fewer-layers-2")
    assert (case.verdict()["scope"], states(case)["fewer-layers-1"]) == (
        "SCOPE_REDUCED",
        "proposed",
    )
    approve_and_run(case, ROW)
    assert states(case)[ROW] == "verified"
    for trial, layers in (("change", 2), ("revert", 2), ("fix", 4)):
        assert f"--num-layers {layers}" in (attempt(case, trial) / "attempt.json").read_text()


def test_rows_approved_together_run_as_approved(case):
    approve_and_run(nan_case(case, more="--num-layers 4"), "fewer-layers-2", ROW)
    entry = matrix(case).entries[ROW]
    assert (entry.outcome.state, entry.row.baseline_name) == ("verified", "original")


def edit_log(case):
    (attempt(case, "revert") / "target/train.log").write_text(megatron())


def add_file(case):
    (attempt(case, "fix") / "target/dump.log").write_text(megatron())


def lose_file(case):
    (attempt(case, "fix") / "target/logs/job.log").unlink()


def copy_attempt(case):
    shutil.copytree(attempt(case, "fix"), case.path / "experiments" / ROW / "04-fix-copy")


def newer_format(case):
    path = attempt(case, "fix") / "manifest.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"schema": "ascend_diag.manifest.v2"})
    )


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (edit_log, "does not have its hash"),
        (add_file, "is not in the manifest"),
        (lose_file, "but missing"),
        (copy_attempt, "another attempt"),
        (newer_format, "unknown to this release"),
    ],
)
def test_spoilt_files_verify_nothing(case, spoil, reason):
    spoil(tried(nan_case(case)))
    assert reason in str(case.result("experiment::artifacts_intact").message)
    assert case.verdict()["conclusion"] == "insufficient_evidence"


def test_attempts_of_another_command_do_not_count(case):
    nan_case(tried(nan_case(case)), more="--eps 1")
    assert states(case)[ROW] == "proposed"
    assert case.result("experiment::artifacts_intact").findings[0].id == "attempt_outdated"


def test_a_verified_case_stays_so_when_it_is_moved(case, tmp_path):
    tried(nan_case(case, more="--helper"))
    case.path = case.path.rename(tmp_path / "别处 elsewhere")
    assert case.verdict()["conclusion"] == "verified_root_cause"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_records_tell_of_the_experiments(case, language, capsys):
    tried(tried(nan_case(case), "blocking-launch", ["change"]))
    assert main(["run", str(case.path), f"--diag-lang={language}", "-p", "no:cacheprovider"]) == 1
    assert "TASK_QUEUE_ENABLE=0" in capsys.readouterr().out
    final, rows = (
        (case.path / f"{n}.md").read_text() for n in ("final_report", "experiment_matrix")
    )
    assert ("experiments have verified the cause" in final) == (language == "en")
    assert f"experiments/{ROW}/03-fix-" in final
    assert "experiments/blocking-launch/01-change-" in rows
    assert diag(case, "matrix") == 0
