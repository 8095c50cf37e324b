import json

import pytest

from ..cases import LOSSES, megatron, off_from
from ..dumps import NAN, SILU, SILU_GRADIENT, Step, call, network, tensor

DUMP = "target/dump/step0/proc77"


def closed(case):
    return case.verdict()["failed_gates"]


def next_dump(case):
    return case.view()["msprobe_config"]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("dump.json", '{"data": {"a": {"output": [', "ends before its data does"),
        ("dump.json", "", "ends before its data does"),
        ("dump.json", '{"data": {}}', "no record"),
        ("dump.json", "[1, 2]", "not laid out as msprobe writes it"),
        ("construct.json", "{", "construct.json"),
        ("dump_error_info.log", "OSError: disk full", "disk full"),
    ],
)
def test_damaged_dump_is_refused_with_file_and_reason(case, name, content, says):
    message = str(case.nan().file(f"{DUMP}/{name}", content).result("gate::dump_intact").message)
    assert f"{DUMP}/{name}" in message
    assert says in message
    assert case.verdict()["route"] == "E04"


def test_valid_json_that_stops_early_is_refused(case):
    keys = list(network().records)
    cut = network().only(lambda key: keys.index(key) <= keys.index(SILU_GRADIENT))
    assert closed(case.healthy().dump("target", cut)) == ["dump_intact"]


def test_missing_tensor_file_is_refused(case):
    step = Step({SILU: call(tensor(), out=tensor(data_name="gone.pt"))})
    assert "gone.pt" in str(case.dump("target", step).result("gate::dump_intact").message)


def test_two_attempts_in_one_folder_are_refused(case):
    network().write(case.nan().path / "target/dump/step0/proc78")
    assert closed(case) == ["dump_intact"]


def test_side_process_is_not_taken_for_the_run(case):
    Step({SILU: call(tensor(), out=tensor())}).write(case.nan().path / "target/dump/step0/proc1")
    assert case.place() == ("E04", SILU, "kernel")


def test_damage_in_a_run_that_the_route_does_not_need_is_only_a_risk(case):
    case.nan().file("golden/dump/step0/rank/dump.json", "{")
    assert case.place() == ("E04", SILU, "kernel")


def test_refused_mismatch_takes_its_route_from_the_logs(case):
    case.mismatch().file(f"{DUMP}/dump.json", "{")
    for role in ("target", "repeat"):
        case.logs(role, megatron(LOSSES, [1.28] * 4))
    assert (case.verdict()["route"], closed(case)) == ("E02", ["dump_intact"])


def test_missing_last_rank_shows_in_a_process_group(case):
    group = {"type": "torch.ProcessGroup", "group_ranks": [0, 1]}
    step = Step({"Distributed.all_reduce.0.forward": call(tensor(), out=tensor(), group=group)})
    assert closed(case.dump("target", step, rank=0)) == ["ranks_complete"]
    assert closed(case.set(ranks=[0])) == []


def test_dumps_gathered_per_node_name_the_node(case):
    network().write(case.path / "target/dump/host-a/step0/rank0")
    network().spoil(SILU, NAN).write(case.path / "target/dump/host-b/step0/rank1")
    assert case.verdict()["candidates"][0]["node"] == "host-b"


def test_a_repeat_in_another_parallel_layout_is_refused(case):
    case.dump("target", rank=0).dump("target", rank=1)
    assert closed(case.dump("repeat", network().spoil(SILU, 1.1))) == ["runs_comparable"]


def test_mismatch_that_begins_after_the_window_is_refused(case):
    case.dump("target").dump("golden").logs("golden").logs("target", off_from(2))
    assert (closed(case), next_dump(case)["step"]) == (["window_covers_onset"], [1, 2])


def test_mismatch_that_vanishes_under_the_dump_is_refused(case):
    case.dump("target").dump("golden").logs("golden").logs("target", off_from(0), megatron())
    assert closed(case) == ["symptom_reproduced"]
    assert next_dump(case)["async_dump"] is True


def test_logs_alone_give_route_onset_and_a_config(case):
    verdict = case.logs("target", off_from(2, NAN)).verdict()
    assert (verdict["route"], verdict["onset_step"], verdict["candidates"]) == ("E04", 2, [])
    assert next_dump(case)["step"] == [1, 2]


def test_config_for_unrepeatable_runs_asks_for_digests(case):
    case.logs("target").logs("repeat", off_from(1, 1.0001))
    assert next_dump(case)["statistics"]["summary_mode"] == "md5"


def test_window_spans_the_log_interval(case):
    history = [{"step": 20, "loss": 2.0, "grad_norm": 1}, {"step": 40, "loss": 0, "grad_norm": NAN}]
    case.file("target/trainer_state.json", json.dumps({"log_history": history}))
    assert next_dump(case)["step"] == ["19-39"]


def test_resumed_run_counts_dump_steps_from_its_first_iteration(case):
    log = megatron([2.5, NAN], first=1001)
    case.logs("target", log).dump("target", network().spoil(SILU, NAN), step=1)
    assert (closed(case), case.verdict()["onset_step"]) == ([], 1)


def test_msprobe_lines_in_the_log_give_the_step_offset(case):
    log = (
        megatron([2.5, 2.4])
        + "[INFO] Dump switch is turned on at step 0.\n"
        + megatron([NAN], first=3)
    )
    assert closed(case.nan().logs("target", log)) == []


@pytest.mark.parametrize(
    ("launch", "state"),
    [
        ({}, "OFFLINE_ONLY"),
        ({"command": "sh run.sh"}, "HANDOFF_READY"),
        ({"command": "sh run.sh", "execution": "offline"}, "OFFLINE_ONLY"),
        ({"command": "sh run.sh", "execution": "direct"}, "OFFLINE_ONLY"),
        ({"command": "sh run.sh", "execution": "direct", "environment": "npu"}, "EXECUTION_READY"),
        ({"execution": "blocked"}, "EXECUTION_BLOCKED"),
    ],
)
def test_readiness_states(case, launch, state):
    verdict = case.nan().set(launch=launch).verdict()
    assert verdict["readiness"] == state
    assert bool(verdict["candidates"]) == (state != "EXECUTION_BLOCKED")


def test_golden_run_with_nothing_in_common_is_no_all_clear(case):
    case.logs("target").logs("golden", megatron(first=50))
    assert closed(case) == ["runs_comparable"]


def test_repeat_may_log_and_save_elsewhere(case):
    case.unrepeatable().config("target", checkpoint_dir="a", log_interval=1, note="x", lr=1)
    assert closed(case.config("repeat", checkpoint_dir="b", log_interval=5, note="y", lr=1)) == []
    assert closed(case.config("repeat", lr=2)) == ["repeat_controlled"]


def test_small_mismatch_that_the_dump_removes_is_refused(case):
    case.dump("target").dump("golden").logs("golden").logs(
        "target", off_from(0, 1.0002), megatron()
    )
    assert closed(case) == ["symptom_reproduced"]


def test_a_mark_that_a_faster_rank_printed_early_shifts_nothing(case):
    log = "[INFO] Dump switch is turned on at step 1.\n" + megatron([2.5, NAN])
    assert case.logs("target", log).verdict()["onset_step"] == 1


def test_a_golden_run_that_is_not_understood_does_not_pass_for_agreement(case):
    case.logs("target").file("golden/output.txt", "step 1: 2.5")
    assert case.verdict()["conclusion"] == "insufficient_evidence"
    assert "golden.log" in str(case.result("intake::files_readable").findings[0].remedy)


def test_a_run_may_be_one_step_of_a_dump(case):
    case.mismatch().set(target="target/dump/step0", golden="golden/dump/step0")
    assert case.place() == ("E01", SILU, "kernel")


@pytest.mark.parametrize("path", ["proc77", "proc77/dump.json"])
def test_a_path_that_goes_too_deep_into_a_dump_is_named(case, path):
    case.dump("target").set(target=f"target/dump/step0/{path}")
    assert "dump_path" in str(case.result("intake::evidence_found").findings[0].remedy)


def test_a_clean_log_that_ends_early_is_a_risk(case):
    case.logs("target", megatron(LOSSES[:1]).replace("/ 99", "/ 1")).logs("golden")
    assert "log_ends_early" in [f.id for f in case.result("review::open_risks").findings]


def test_runs_that_dumped_different_steps_cannot_be_compared(case):
    case.logs("target", off_from(0)).logs("golden").dump("target").dump("golden", step=1)
    assert "no dumped step in common" in str(case.result("gate::window_covers_onset").message)


def test_two_nodes_may_not_both_hold_a_rank(case):
    for node in "ab":
        network().write(case.path / "target/dump" / node / "step0/rank0")
    assert "holds the same step and rank" in str(case.result("gate::dump_intact").message)
