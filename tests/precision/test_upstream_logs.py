"""Logs in the forms that training frameworks write."""

import json
import math
import sys

import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

from pytest_ascend_diag.precision import diagnose

from ..cases import LOSSES, megatron

EVENTS = "events.out.tfevents.{}.host.1.0"


def read(case):
    return [(p.iteration, p.loss, p.grad_norm) for p in diagnose(case.path).log()]


def json_lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def swift(step, loss, key="global_step/max_steps"):
    return {"loss": loss, "grad_norm": 1.5, "epoch": step / 94, key: f"{step}/94"}


def titan(step, loss):
    return (
        f"[titan] 2026-01-05 10:00:01,4 - root - INFO - \x1b[31mstep: {step:2}  \x1b[32mloss: "
        f"{loss:8.5f}  \x1b[38;2;180;60;0mgrad_norm:  1.5000  memory: 4.20GiB(6.58%)  tps: 5,401\n"
    )


FORMS = {
    "swift.log": "".join(f"Train: 1%| | 1/94\r{swift(*p)}\n" for p in ((1, 2.5), (5, 2.25))),
    "logging.jsonl": json_lines(
        swift(1, 2.5), swift(5, 2.25), {"train_runtime": 1, "train_loss": 9}, {"log_history": []}
    ),
    "megatron_swift.jsonl": json_lines(swift(1, 2.5, "iteration"), swift(5, 2.25, "iteration")),
    "titan.log": f"{titan(1, -1)}{titan(1, 2.5)}validate step:  1  loss:  9.0\n{titan(5, 2.25)}",
    "factory.log": "".join(
        f"[INFO] callback:68 >> epoch: 0, step: {step}, loss: {loss}, grad_norm: 1.5, lr: 1e-05\n"
        for step, loss in ((1, 2.5), (5, 2.25))
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_stated_step_is_taken(case, name):
    assert read(case.file(f"target/{name}", FORMS[name])) == [(1, 2.5, 1.5), (5, 2.25, 1.5)]


def test_a_first_step_that_is_always_logged_is_not_the_interval(case):
    lines = "".join(f"{swift(step, 2.5)}\n" for step in (1, 5, 10, 15))
    case.file("target/train.log", lines + "ValueError: loss is NaN\n")
    assert case.verdict()["onset_step"] == 19


def test_llamafactorys_file_yields_to_a_fuller_log_and_shows_a_filtered_nan(case):
    steps = list(enumerate([2.5, 0.0, 0.0], 1))
    entries = ({"current_steps": step, "total_steps": 3, "loss": loss} for step, loss in steps)
    assert case.file("target/trainer_log.jsonl", json_lines(*entries)).verdict()["route"] == "E04"
    case.file("target/trainer_log.jsonl", json_lines({"current_steps": 1, "loss": 2.5}))
    case.file("target/out.log", "{'loss': 2.5, 'grad_norm': 1.5}\n")
    assert read(case) == [(1, 2.5, 1.5)]


def test_mindspeed_baseline(case):
    columns = {"lm loss": [*LOSSES[:2], 3.0, 3.0], "grad norm": [1.234] * 4, "memo info": [{}]}
    case.file("golden/tp2.json", json.dumps(columns, indent=1)).file("target/train.log", megatron())
    assert (case.verdict()["route"], case.verdict()["onset_step"]) == ("E01", 2)


def core(*lines, clock="10:00:01.484450"):
    return "".join(
        f" [2026-01-05 {clock}] iteration {i}/ 99 | lm loss: {loss:.6E} | grad norm: 1.5 |"
        f" number of skipped iterations: {sum(skips)} | number of nan iterations: 0 |\n"
        for i, loss, *skips in lines
    )


START = "[before the start of training step] datetime: 2026-01-05\n"


@pytest.mark.parametrize(
    ("log", "losses"),
    [
        (core((1, 4), (2, 3), (3, 1)), [4, 2, 1]),
        (core((1, 4), (2, 3), (3, 1), clock="10:00:01"), [4, 3, 1]),
        (core((1, 4), (2, 3), (4, 1)), [4, 3, 1]),
        (START + core((51, 4), (52, 3), (53, 1)), [4, 2, 1]),
        (core((1, 4), (2, 4)) + START + core((3, 4), (4, 3)), [4, 4, 4, 2]),
        (core((51, 4), (52, 3), (53, 1)), [4, None, 1]),
        (core((1, 0, 1), (2, 3, 1), (3, 1)), [None, 3, 1]),
    ],
    ids=["new", "old", "interval", "resumed", "appended", "excerpt", "first skipped"],
)
def test_megatrons_second_line(case, log, losses):
    points = diagnose(case.file("target/train.log", log).path).log()
    assert [point.loss for point in points] == losses
    assert not points[1].skipped


@pytest.mark.parametrize(
    ("ours", "theirs", "route"),
    [
        ([1e-7, -2e-8, 9e-8], [-9e-8, 5e-9, -4e-8], "none"),
        ([2e-8, 1e-8], [1e-9, 4e-8], "none"),
        ([1e-8, -1e-8, 4e-4], [-1e-8, 1e-8, 1e-8], "E01"),
        ([1.1e-5, 1.1e-5], [1e-5, 1e-5], "E01"),
    ],
)
def test_a_loss_that_cancels_is_not_judged_by_its_own_size(case, ours, theirs, route):
    for role, losses in (("target", ours), ("golden", theirs)):
        lines = (f"step:{i} - actor/pg_loss:{loss}\n" for i, loss in enumerate(losses, 1))
        case.file(f"{role}/train.log", "".join(lines))
    assert case.verdict()["route"] == route


def events(path, tags, losses, first=1, as_tensor=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for step, loss in enumerate(losses, first):
            for tag, number in zip((*tags, "lm loss vs samples"), (loss, 1.5, 9), strict=True):
                event = Event(step=step)
                value = {"tensor": make_tensor_proto(number)} if as_tensor else {}
                event.summary.value.add(tag=tag, **value or {"simple_value": number})
                RecordWriter(file).write(event.SerializeToString())
    return path


MEGATRON_TAGS = ("lm loss", "grad-norm")


@pytest.mark.parametrize("as_tensor", [False, True])
@pytest.mark.parametrize(
    "tags",
    [
        MEGATRON_TAGS,
        ("train/loss", "train/grad_norm"),
        ("loss_metrics/global_avg_loss", "grad_norm"),
    ],
)
def test_events_of_a_restarted_run(case, tags, as_tensor):
    events(case.path / "target/tb" / EVENTS.format(100), tags, [2.5, 7.0], as_tensor=as_tensor)
    events(case.path / "target/tb" / EVENTS.format(200), tags, [2.25], first=2)
    assert read(case) == [(1, 2.5, 1.5), (2, 2.25, 1.5)]
    assert case.verdict()["route"] == "none"


@pytest.mark.parametrize(("first", "route"), [(2.5, None), (math.nan, "E04")])
def test_cut_events_clear_nothing_and_still_show_a_fault(case, first, route):
    path = events(case.path / "target" / EVENTS.format(1), MEGATRON_TAGS, [first, 2.0])
    path.write_bytes(path.read_bytes()[:-5])
    assert case.verdict()["route"] == route


def test_without_the_extra(case, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard.compat.proto.event_pb2", None)
    events(case.path / "target" / EVENTS.format(1), MEGATRON_TAGS, [2.5])
    assert "[tensorboard]" in str(diagnose(case.path).unreadable[0].remedy)
    assert case.file("target/train.log", megatron()).verdict()["route"] == "none"
