"""Runs that cut the same step differently."""

import numpy as np
import pytest

from pytest_ascend_diag.precision import diagnose

from ..cases import megatron
from ..dumps import call
from .jobs import MISCOUNTS, TABLE, TOKENS, UP, Rank, chunked, job, summary

LAYOUTS = [
    {"micro_batches": 2},
    {"data": 2},
    {"tensor": 2},
    {"stages": 2},
    {"padding": 3},
    {"data": 2, "tensor": 2, "stages": 2, "micro_batches": 2},
    {"data": 4, "padding": 2},
]
each_layout = pytest.mark.parametrize("layout", LAYOUTS, ids="+".join)


def pair(case, target, golden):
    for role, steps in (("target", target), ("golden", golden)):
        for rank, step in enumerate(steps):
            case.dump(role, step, rank=rank)
    return case


@each_layout
def test_a_sound_run_agrees_in_any_layout(case, layout):
    assert pair(case, job(**layout), job()).place() == ("none", None, None)
    found = diagnose(case.path)
    assert found.runs["golden"].coverage.pooled == (list(layout) != ["padding"])
    assert ("other_padding" in [risk.id for risk in found.risks]) == ("padding" in layout)


@each_layout
@pytest.mark.parametrize(("phase", "route"), [("forward", "E01"), ("backward", "E02")])
def test_a_fault_is_placed_in_the_targets_own_dump(case, layout, phase, route):
    found = diagnose(pair(case, job(**layout, fault=(1, phase, None)), job()).path)
    first, staged = found.candidates[0], "stages" in layout
    assert (found.route, first.api) == (route, f"Functional.tanh.{int(not staged)}.{phase}")
    assert first.module == f"layers.{int(not staged)}.act"
    assert (first.rank >= found.runs["target"].world_size / 2) == staged


def test_first_gradients_that_are_alike_on_all_ranks_keep_their_scale(case):
    """A classifier's are: -1/n for each sample, so that only n tells them apart."""
    target, golden = job(data=2), job()
    for steps, rows in ((target, 4), (golden, 8)):
        first = summary([[-1 / rows, 0.0]] * rows)
        for step in steps:
            forward = {key: one for key, one in step.records.items() if "forward" in key}
            loss = {"Functional.cross_entropy.0.backward": {"input": [first], "output": [first]}}
            step.records = forward | loss | step.records
    assert pair(case, target, golden).place() == ("none", None, None)


@pytest.mark.parametrize("layout", [{"micro_batches": 2}, {"data": 2}], ids="+".join)
def test_two_batches_with_the_very_same_loss_are_no_copies(case, layout):
    target, golden = job(**layout), job()
    for steps, value in ((target, 3.0), (golden, 6.0)):
        for key, record in (item for step in steps for item in step.records.items()):
            if "cross_entropy" in key or "truediv" in key:
                record["output"] = [summary(value if "entropy" in key else value / TOKENS.size)]
    assert pair(case, target, golden).place() == ("none", None, None)


def test_a_pooled_loss_is_paired_although_the_calls_around_it_differ(case):
    loss, target, (golden,) = "Functional.cross_entropy.0.forward", job(data=2), job()
    for step in target:
        step.records[loss]["output"] = [summary(1.3 * step.records[loss]["output"][0]["Max"])]
        step.spoil(next(key for key in step.records if "backward" in key), 1.2)
    forward = {key: one for key, one in golden.records.items() if "forward" in key}
    extra = {"Tensor.all.0.forward": call(summary(1.0), out=summary(1.0))}
    golden.records = forward | extra | golden.records
    assert pair(case, target, [golden]).place() == ("E01", loss, "unverified")


def test_a_backward_pass_in_python_has_each_ranks_own_scale(case):
    """Its calls are recorded as forward ones, as those of BLOOM's GELU are."""
    target, golden = job(), job(data=2)
    for step in (*target, *golden):
        records = list(step.records.items())
        place = next(i for i, (key, _) in enumerate(records) if key.endswith("tanh.1.backward"))
        (arriving,) = records[place][1]["input"]
        records.insert(place, ("Tensor.__mul__.9.forward", call(arriving, out=arriving)))
        step.records = dict(records)
    assert pair(case, target, golden).place() == ("none", None, None)


def test_as_many_ranks_may_still_be_another_layout(case):
    assert pair(case, job(tensor=2), job(data=2)).place() == ("none", None, None)


@pytest.mark.parametrize("rank", [0, 1])
def test_the_rank_that_exceeds_the_golden_run_is_named(case, rank):
    found = diagnose(pair(case, job(tensor=2, fault=(0, "forward", rank)), job()).path)
    assert [candidate.rank for candidate in found.candidates] == [rank]


def test_a_fault_in_one_ranks_copy_is_not_put_down_to_the_shard_that_takes_it(case):
    def run(gain, columns):
        own, x = Rank(), TABLE[TOKENS]
        own.forward("embed", "embedding", TOKENS, x, TABLE)
        own.forward("act", "tanh", x, active := np.tanh(x) * gain)
        own.forward("up", "linear", active, active @ UP[0][:, columns], UP[0][:, columns])
        return own.step

    target = [run(1, slice(8)), run(1.05, slice(8, 16))]
    first = diagnose(pair(case, target, [run(1, slice(16))]).path).candidates[0]
    assert (first.api, first.rank) == ("Functional.tanh.0.forward", 1)


def test_copies_may_part_in_a_modules_second_result(case):
    def run(gain, columns):
        own, x = Rank(), TABLE[TOKENS]
        own.forward("embed", "embedding", TOKENS, x, TABLE)
        keys = own.forward("act", "tanh", x, active := np.tanh(x) * gain)
        own.forward("up", "linear", active, active @ UP[0][:, columns], UP[0][:, columns])
        own.step.records[keys[1]]["output"].insert(0, None)
        return own.step.modules_only()

    target = [run(1, slice(8)), run(1.05, slice(8, 16))]
    first = diagnose(pair(case, target, [run(1, slice(16))]).path).candidates[0]
    assert (first.module, first.tensor, first.rank) == ("act", "output.1", 1)


def test_a_rank_that_exceeds_the_max_is_not_cleared_by_holding_the_min(case):
    def run(rows, gain=1):
        own, x = Rank(), TABLE[TOKENS[rows]]
        own.forward("embed", "embedding", TOKENS[rows], x, TABLE)
        own.forward("act", "tanh", x, np.where(x > 0, x * gain, x))
        return own.step

    halves = sorted([slice(4), slice(4, 8)], key=lambda rows: -TABLE[TOKENS[rows]].min())
    target = [run(halves[0]), run(halves[1], gain=2)]
    found = diagnose(pair(case, target, [run(slice(8))]).path)
    assert [candidate.rank for candidate in found.candidates] == [1]


def test_chunks_are_put_end_to_end(case):
    assert pair(case, chunked(), job()).place() == ("none", None, None)
    pair(case, chunked(fault=(1, "backward", None)), job())
    assert case.verdict()["candidates"][0]["module"] == "1.module.layers.0.act"


@pytest.mark.parametrize("fault", MISCOUNTS)
def test_a_loss_over_the_wrong_number_of_tokens_is_a_forward_fault(case, fault):
    found = pair(case, job(micro_batches=2, fault=fault), job()).place()
    assert found[:2] == ("E01", "Tensor.__truediv__.0.forward")


def test_other_samples_are_not_taken_for_padding(case):
    assert pair(case, job(data=2, tokens=TOKENS[:4]), job()).place()[::2] == ("E01", "data")


def test_a_lost_micro_batch_is_no_fault_where_the_logs_agree(case):
    pair(case, job(tokens=TOKENS[:4]), job()).logs("target", megatron()).logs("golden", megatron())
    verdict = case.verdict()
    assert (verdict["route"], verdict["failed_gates"]) == (None, ["runs_comparable"])


def test_pooling_needs_every_rank(case):
    pair(case, job(data=2)[:1], job()).config("target", world_size=2).set(ranks=[0])
    assert case.verdict()["failed_gates"] == ["runs_comparable"]


def test_the_map_misses_no_rank_of_a_golden_run_that_has_fewer(case):
    view = pair(case, job(data=2, fault=(1, "forward", 1)), job()).view()
    assert "missing" not in [state for state, *_ in view["map"]["rows"][0]["cells"]]


def test_a_rank_may_make_a_call_that_the_others_do_not(case):
    target = job(data=2, fault=(1, "forward", None))
    logging = {"Tensor.max.0.forward": {"input_args": [summary([1.0])], "output": [summary(1.0)]}}
    target[1].records = logging | target[1].records
    assert pair(case, target, job()).place()[:2] == ("E01", "Functional.tanh.1.forward")
