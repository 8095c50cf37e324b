"""Flight recorder dumps and status files."""

import json
import os
import pickle
from pathlib import Path

import pytest

from .jobs import STEP, TIMEOUT, crash

WORLD = "0"


def dump(*calls, ranks=None, first_record=0):
    """In torch_npu's form. A call is a group, a number, a state, and perhaps a name and a size."""
    entries = [
        {
            "record_id": first_record + index,
            "process_group": (group, "default_pg" if group == WORLD else "undefined"),
            "collective_seq_id": number,
            "profiling_name": "",
            "frames": [{"name": name, "filename": "/env/torch/c10d.py", "line": 1}],
            "input_sizes": [[size]],
            "state": state,
            "retired": state == "completed",
            "time_created_ns": index,
        }
        for index, (group, number, state, name, size) in enumerate(
            (*call, *("all_reduce", 8)[len(call) - 3 :]) for call in calls
        )
    ]
    config = {group: {"ranks": str(members)} for group, members in (ranks or {}).items()}
    return {"version": "2.4", "pg_config": config, "entries": entries}


def done(number, group=WORLD):
    return group, number, "completed"


def waits(number, group=WORLD, *call):
    return group, number, "started", *call


def hang(job, *dumps):
    for rank, content in enumerate(dumps):
        if content:
            job.log(pickle.dumps(content), f"hccl_trace_rank_{rank}")
    return job.verdict()["hang"]


def test_the_rank_that_never_issued_it(job):
    ahead = dump(done(5), waits(6), waits(7), first_record=4)
    found = hang(job, ahead, dump(done(4), done(5), first_record=3), ahead)
    assert (found["sequence"], found["collective"], found["missing_ranks"]) == (
        6,
        "all_reduce",
        [1],
    )
    assert (
        "**The job hangs because rank 1 never called `all_reduce` (call 6 of group `0`)"
        in job.run()
    )


def test_a_chain_of_waits_is_followed_to_its_end(job):
    world = dump(done(1), waits(2))
    pair = dump(done(1), waits(1, "3", "_all_gather_base"), ranks={"3": [1, 2]})
    found = hang(job, world, pair, dump(done(1), ranks={"3": [1, 2]}))
    assert (found["group"], found["collective"], found["missing_ranks"]) == ("3", "all_gather", [2])


def test_a_circle_of_waits_is_a_deadlock(job):
    one, other = dump(done(1), done(1, "3"), waits(2)), dump(done(1), done(1, "3"), waits(2, "3"))
    assert hang(job, one, other)["kind"] == "deadlock"
    assert job.verdict()["restart"] == "will_fail_again"


@pytest.mark.parametrize("odd", [("broadcast", 8), ("all_reduce", 9)])
def test_a_mismatch_names_the_minority(job, odd):
    found = hang(job, dump(waits(1, WORLD, *odd)), dump(waits(1)), dump(waits(1)))
    assert (found["kind"], found["collective"]) == ("mismatch", "all_reduce")
    assert (found["differing_ranks"], found["missing_ranks"]) == ([0], [])


def test_all_to_all_may_differ_in_size(job):
    dumps = [dump(waits(1, WORLD, "all_to_all_single", size)) for size in (8, 9)]
    assert hang(job, *dumps)["kind"] == "in_flight"


def test_a_rank_without_a_dump_is_only_a_suspect(job):
    found = hang(job, dump(waits(1)), None, dump(waits(1)))
    assert (found["missing_ranks"], found["ranks_without_dump"]) == ([], [1])


def test_calls_that_left_the_ring_are_not_missing(job):
    one = dump(done(1, "3"), done(9), ranks={"3": [0, 1]})
    assert hang(job.log(STEP), one, dump(done(9), first_record=50)) is None
    assert job.verdict()["status"] == "healthy"


def test_gloo_ranks_that_ran_a_whole_ring_ahead(job):
    dumps = [dump(done(7), done(8), first_record=6), dump(done(9), done(10), first_record=8)]
    for entry in (entry for content in dumps for entry in content["entries"]):
        entry["profiling_name"] = "gloo:all_reduce"
    found = hang(job.log(STEP), *dumps)
    assert (found["sequence"], found["missing_ranks"]) == (9, [0])


def test_a_call_in_flight_is_a_hang_only_if_the_job_stopped(job):
    assert hang(job.log(STEP), dump(waits(1)), dump(waits(1))) is None
    assert job.log(crash(TIMEOUT, 0)).verdict()["hang"]["kind"] == "in_flight"


def test_a_hang_alone_makes_the_run_red(job):
    hang(job.log(STEP), dump(done(1), waits(2)), dump(done(1)))
    assert job.result("logs::no_hang").status == "failed"
    assert job.verdict()["category"] == "interrupt"


def test_the_json_form_under_any_name(job):
    for rank, content in enumerate([dump(done(1)), dump(done(1), waits(2))]):
        job.write(f"dumps/rank{rank}/recorder.json", json.dumps(content))
    assert job.verdict()["hang"]["missing_ranks"] == [0]


def test_status_files(job):
    for rank, (number, state) in enumerate([(8, "start"), (7, "end"), (8, "start")]):
        last = {"seq": number, "op_type": "ALLREDUCE", "pg_id": "", "comm_ids": "all"}
        content = {"last_comm_op": [last | {"status": state}], "is_master": not rank}
        job.log(json.dumps(content), f"torch_hccl_status-{rank}_192.0.2.1_{rank}_3_90_17.log")
    found = job.verdict()["hang"]
    assert (found["sequence"], found["collective"], found["missing_ranks"]) == (
        8,
        "all_reduce",
        [1],
    )


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("damage", ["global", "cut", "empty", "other"])
def test_a_dump_that_is_not_plain_and_whole_is_refused(job, tmp_path, damage):
    content = {
        "global": pickle.dumps(dump(done(1)) | {"more": MakesAFolder(tmp_path / "ran")}),
        "cut": pickle.dumps(dump(done(1)))[:-20],
        "empty": b"",
        "other": pickle.dumps([1]),
    }
    result = job.log(STEP).log(content[damage], "hccl_trace_rank_0").result("evidence::all_read")
    assert (result.status, "hccl_trace_rank_0" in str(result.message)) == ("failed", True)
    assert not (tmp_path / "ran").exists()


def test_a_timeout_without_dumps_says_how_to_turn_them_on(job):
    assert "TORCH_HCCL_TRACE_BUFFER_SIZE" in job.log(crash(TIMEOUT, 0)).run()
    hang(job, dump(done(1), waits(2)), dump(done(1)))
    assert "TORCH_HCCL_TRACE_BUFFER_SIZE" not in job.run()


def test_dumps_that_gloo_wrote(job):
    """tools/record_hang.py made them: rank 2 leaves out the third call of its pair."""
    for path in (Path(__file__).parent / "gloo_hang").iterdir():
        job.log(path.read_bytes(), path.name)
    found = job.verdict()["hang"]
    assert (found["sequence"], found["collective"], found["missing_ranks"]) == (
        3,
        "all_gather",
        [2],
    )


def test_the_calls_are_a_table_and_a_dump_must_name_its_rank(job):
    job.log(pickle.dumps(dump(done(1))), "recorder")
    hang(job, dump(done(1), waits(2)))
    found = job.verdict()
    assert found.collectives[["sequence", "completed"]].to_numpy().tolist() == [
        [1, True],
        [2, False],
    ]
    assert "which rank wrote it" in str(found.passed_over[0].reason)
