"""Which rows are proposed."""

import pytest

from pytest_ascend_diag.precision._experiments import wording

from ...cases import megatron, off_from
from ...dumps import NAN
from ..experiments import (
    command,
    launching,
    matrix,
    mismatch_case,
    nan_case,
    outcome,
    replayed,
    states,
    tried,
)

SIZES = "--nproc-per-node 4 --num-layers 4 --train-iters 100"


def changes(case):
    return {name: str(wording.change(entry)) for name, entry in matrix(case).entries.items()}


def test_rows_come_in_order_and_each_has_one_change(case):
    launching(case.nan(), more=f"{SIZES} --use-fused-norm", nodes=["a", "b"], template="x {script}")
    case.set(ranks=[0]).logs("golden").node("golden", "env.txt", "A=1")
    case.node("target", "env.txt", "A=1\nHCCL_ALGO=ring")
    assert changes(case) == {
        "match-hccl-algo": "remove HCCL_ALGO",
        "baseline": "change nothing",
        "nodes-0-0": "run on a",
        "nodes-1-1": "run on b",
        "fewer-ranks-2": "set --nproc-per-node 2",
        "fewer-layers-2": "set --num-layers 2",
        "shorter-run-2": "set --train-iters 2",
        "blocking-launch": "set ASCEND_LAUNCH_BLOCKING=1",
        "task-queue-off": "set TASK_QUEUE_ENABLE=0",
        "deterministic-hccl": "set HCCL_DETERMINISTIC=true",
        "unfused-norm": "remove --use-fused-norm",
        "higher-precision": "compute Functional.silu in higher precision",
        "tensor-dump": "dump tensor of step 0 at level mix",
    }
    assert list(changes(case))[:3] == ["match-hccl-algo", "baseline", "nodes-0-0"]
    for row in case.view()["rows"]:
        assert all(row[key] for key in ("baseline", "change", "expected", "cost", "rollback"))


def test_a_config_difference_sets_its_flag_or_is_blocked(case):
    mismatch_case(case, more="--eps 1e-6")
    case.config("target", eps=1e-6, lr=1).config("golden", eps=1e-5, lr=2)
    assert changes(case)["match-eps"] == "set --eps 1e-05"
    assert states(case)["match-lr"] == "blocked"
    case.set(experiments={"rows": {"match-lr": {"env": {"LR": 2}}}})
    assert (states(case)["match-lr"], changes(case)["match-lr"]) == ("proposed", "set LR=2")


@pytest.mark.parametrize("value", ["$(touch x)", "1; touch x", "--other"])
def test_a_flag_takes_no_shell_text_from_evidence(case, value):
    mismatch_case(case, more="--eps 1").config("target", eps=1).config("golden", eps=value)
    assert states(case)["match-eps"] == "blocked"


def test_a_secret_is_never_copied_or_shown(case):
    mismatch_case(case).set(experiments={"rows": {"own": {"env": {"HF_TOKEN": "hunter2"}}}})
    case.node("target", "env.txt", "HCCL_PASSWORD=a").node("golden", "env.txt", "HCCL_PASSWORD=b")
    assert states(case)["match-hccl-password"] == "blocked"
    assert "hunter2" not in str(case.view())


def test_what_is_already_minimal_is_recorded(case):
    nan_case(case, more="--num-layers 1 --train-iters 3", env={"ASCEND_LAUNCH_BLOCKING": 1})
    minimal = [name for name, state in states(case).items() if state == "minimal"]
    assert minimal == [
        "fewer-nodes",
        "fewer-ranks",
        "fewer-layers",
        "shorter-run",
        "blocking-launch",
    ]
    assert case.verdict()["scope"] == "SCOPE_SKIPPED"


def test_ranks_and_layers_keep_the_parallel_layout(case):
    split = "--tensor-model-parallel-size 2 --pipeline-model-parallel-size 2"
    nan_case(case, more=f"--nproc_per_node=4 --num-layers 6 {split}")
    case.set(cluster=case.settings["cluster"] | {"world_size": 4})
    assert outcome(case, "fewer-ranks") == ("minimal", "One copy of the model needs 4 ranks.")
    assert "fewer-layers-2" in states(case)


def test_a_size_may_be_a_variable_of_the_launch(case):
    assert changes(nan_case(case, env={"NUM_LAYERS": 8}))["fewer-layers-4"] == "set NUM_LAYERS=4"


def test_a_smaller_mismatch_needs_a_smaller_golden_run(case):
    mismatch_case(case, more="--num-layers 4")
    assert "launch.golden_command" in outcome(case, "fewer-layers-2")[1]
    mismatch_case(case, more="--num-layers 4", golden_command=command("False"))
    assert "--num-layers" in outcome(case, "fewer-layers-2")[1]


@pytest.mark.parametrize(("bad", "state"), [("True", "reproduced"), ("False", "not_reproduced")])
def test_a_smaller_mismatch_is_judged_against_its_own_golden_run(case, bad, state):
    mismatch_case(case, bad, "--num-layers 4", golden_command=command("False", "--num-layers 4"))
    assert states(tried(case, "fewer-layers-2", ["change"]))["fewer-layers-2"] == state


def test_declined_and_blocked_rows_keep_their_reason(case):
    refusals = {"declined": {"fewer-layers-2": "too slow"}, "blocked": ["task-queue-off"]}
    nan_case(case, more="--num-layers 4").set(experiments=refusals)
    assert outcome(case, "fewer-layers-2") == ("declined", "too slow")
    assert states(case)["task-queue-off"] == "blocked"
    assert case.verdict()["scope"] == "SCOPE_DECLINED"


def test_a_blocked_case_blocks_every_row_and_verifies_nothing(case):
    tried(nan_case(case))
    nan_case(case, execution="blocked")
    assert not matrix(case).runnable()
    assert case.verdict()["conclusion"] == "insufficient_evidence"


@pytest.mark.parametrize(
    "row", [{"env": {"A": 1, "B": 2}}, {"env": {"A": 1}, "flags": {"--x": True}}, {}]
)
def test_a_row_with_two_changes_or_none_cannot_run(case, row):
    nan_case(case).set(experiments={"rows": {"own": row}})
    assert case.result("scope::single_variable").status == "failed"
    assert "own" not in [entry.row.id for entry in matrix(case).runnable()]


def test_a_symptom_that_vanishes_under_a_dump_leads_to_the_race_rows(case):
    launching(case.dump("target").logs("target", off_from(0, NAN), megatron()))
    found = matrix(case)
    light = found.entries["lighter-capture"].row.setup("change").dump
    assert (light["level"], light["async_dump"]) == ("L0", True)
    assert found.entries["stream-reuse-off"].row.setup("change").dump is None
    assert "blocking-launch" in str(wording.next_experiment(found))


def test_a_replay_that_does_not_reproduce_keeps_the_candidate(case):
    launching(case.mismatch())
    assert "higher-precision" in str(wording.next_experiment(matrix(case)))
    before = case.verdict()["candidates"]
    verdict = replayed(case, 1e-7).verdict()
    assert (verdict["conclusion"], verdict["candidates"]) == ("strong_candidate", before)
    assert verdict["replay"] == {"reproduced": False, "wrong": ["target"]}
    assert "blocking-launch" in str(wording.next_experiment(matrix(case)))


def test_a_replay_can_blame_the_golden_run(case):
    replayed(case.mismatch(), 1e-7, target=1e-7, other=0.05)
    assert case.result("experiment::replay").findings[0].id == "golden_wrong"
    assert not matrix(case).suspects_race


def test_a_replay_of_another_call_does_not_count(case):
    replayed(case.mismatch(), 1e-7).mismatch("Functional.silu.0.forward")
    assert case.result("experiment::replay").status == "skipped"


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"experiments": {"rows": {"../out": {}}}}, "experiments.rows"),
        ({"launch": {"env": {"A;B": 1}}}, "launch.env"),
        ({"launch": {"nodes": ["-oProxyCommand=x"]}}, "launch.nodes"),
        ({"launch": {"template": "ssh host"}}, "launch.template"),
        ({"launch": {"time_limit": "soon"}}, "launch.time_limit"),
    ],
)
def test_bad_settings_name_their_key(case, settings, key):
    assert key in str(case.set(**settings).result("case::case_file").message)


def test_a_fused_attention_is_made_eager(case):
    entries = matrix(nan_case(case, more="--attn_implementation sdpa")).entries
    command = entries["unfused-attn-implementation"].row.setup("change").target.command
    assert command.endswith("--attn_implementation eager")
