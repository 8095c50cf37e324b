import gzip
import json
import math

import pytest

from pytest_ascend_diag.api import InputError
from pytest_ascend_diag.precision import diagnose
from pytest_ascend_diag.precision._readers.log_formats import pattern_reader

from ..cases import megatron, off_from

LOGS = {
    "megatron": "7: [2026-01-05 10:00:01] iteration 1/ 9 |"
    " lm loss: 2.500000E+00 | grad norm: 1.500 |\n"
    " validation loss at iteration 1 | lm loss value: 9.0 |\n"
    "7: iteration 2/ 9 | load_balancing_loss: 1.0 | lm loss: 2.25E+00 | grad norm: nan |\n",
    "trainer": " 1%| | 1/9\r{'loss': 2.5, 'grad_norm': 1.5, 'epoch': 0.01}\n{'eval_loss': 9.0}\n"
    "{'loss': '2.25', 'grad_norm': 'nan', 'epoch': '0.02'}\n{'train_loss': 9.0}\n",
    "verl": "\x1b[36m(main pid=1)\x1b[0m step:1 - actor/pg_loss:2.5 - "
    "actor/grad_norm:np.float64(1.5)\n"
    "step:2 - actor/kl_loss:9.0 - actor/pg_loss:2.25 - actor/grad_norm:np.float64(nan)\n",
    "json_lines": '{"step": 1, "train/loss": 2.5}\n{"step": 1, "train/grad_norm": 1.5}\n'
    '{"step": 2, "train/loss": 2.25, "train/grad_norm": NaN}\n{"step": 3, "tr',
    "csv": "step,loss,grad_norm\n1,2.5,1.5\n2,2.25,nan\n",
    "spreadsheet": "Run 7\r\n\r\nStep;Loss;Grad Norm\r\n1;2,5;1,5\r\n;;\r\n2;2,25;NaN\r\n",
}


def read(case):
    return [(p.iteration, p.loss, repr(p.grad_norm)) for p in diagnose(case.path).log()]


EXPECTED = [(1, 2.5, "1.5"), (2, 2.25, "nan")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
@pytest.mark.parametrize("kind", LOGS)
def test_formats_in_any_encoding(case, kind, encoding):
    assert (
        read(case.file("target/train.log", f"训练日志\n{LOGS[kind]}".encode(encoding))) == EXPECTED
    )


def test_trainer_state_without_its_closing_summary(case):
    history = [
        {"step": 1, "loss": 2.5, "grad_norm": 1.5},
        {"step": 2, "loss": 2.25, "grad_norm": math.nan},
        {"step": 2, "train_loss": 9.0, "train_runtime": 3},
    ]
    assert (
        read(case.file("target/trainer_state.json", json.dumps({"log_history": history})))
        == EXPECTED
    )


def test_compressed_log_named_in_case_yaml(case):
    case.file("运行 1/out.gz", gzip.compress(LOGS["csv"].encode()))
    assert read(case.set(target={"log": "运行 1/out.gz"})) == EXPECTED


def test_users_own_pattern(case):
    case.file("target/train.log", "it=1 L=2.5 g=1.5\nit=2 L=2.25 g=nan\n")
    assert "log_pattern" in str(case.result("intake::evidence_found").findings[0].remedy)
    assert (
        read(case.set(log_pattern=r"it=(?P<step>\d+) L=(?P<loss>\S+) g=(?P<grad_norm>\S+)"))
        == EXPECTED
    )


def test_a_pattern_cannot_hang_the_run(case):
    case.file("slow.log", "a" * 60 + "!")
    with pytest.raises(InputError, match="takes too long"):
        pattern_reader(r"(?P<loss>(a|aa)+)$")(case.path / "slow.log")


def test_vanished_megatron_loss_is_nan(case):
    case.file("target/train.log", megatron([2.5, math.nan], norms=[1, 1]))
    assert math.isnan(diagnose(case.path).log()[1].loss)


def test_megatron_line_cut_short_is_not_nan(case):
    case.file("target/train.log", megatron([2.5]) + " iteration 2/ 9 | consumed samples: 8 |")
    assert diagnose(case.path).route == "none"


def test_trainer_lines_are_numbered_by_the_logging_interval(case):
    case.file("target/train.log", LOGS["trainer"]).config("target", logging_steps=10)
    assert [iteration for iteration, *_ in read(case)] == [10, 20]


def test_bad_cell_is_named(case):
    case.file("target/train.csv", "step,loss\n1,2.5\n2,oops\n")
    assert "target/train.csv:3, key loss" in str(case.result("intake::evidence_found").message)


def trainer(losses, every=None, norm=", 'grad_norm': 1.5"):
    bars = [f" 5%|#| {i * every}/900 [00:01]\r" if every else "" for i in range(len(losses) + 1)]
    return "".join(
        f"{bars[i]}{{'loss': {loss}{norm}}}\n{bars[i + 1]}" for i, loss in enumerate(losses)
    )


def test_trainer_lines_are_numbered_by_the_progress_bar(case):
    case.file("target/train.log", trainer([2.5, 2.4, 2.3], every=50))
    assert [iteration for iteration, *_ in read(case)] == [50, 100, 150]


@pytest.mark.parametrize(
    "log",
    [
        "step,loss\n1,2.5\n2,\n3,\n",
        '{"step": 1, "loss": 2.5}\n{"step": 2, "loss": null}\n{"step": 3, "loss": null}\n',
        trainer([2.5, 0.0, 0.0], norm=""),
        "rank,step,loss\n0,1,2.5\n1,1,2.4\n0,2,nan\n1,2,2.3\n",
        megatron([2.5, math.nan]) + megatron([2.4, 2.3], first=2),
    ],
    ids=["blank", "null", "filtered", "one_rank", "before_a_restart"],
)
def test_other_ways_in_which_a_log_shows_nan(case, log):
    verdict = case.file("target/train.log", log).verdict()
    assert (verdict["route"], verdict["onset_step"]) == ("E04", 1)


SKIPPING = " loss scale: 512.0 | number of skipped iterations: 3 |"


@pytest.mark.parametrize(
    ("target", "golden"),
    [
        ("step,loss\n0,2.5\n1,2.0\n2,1.5\n", megatron([2.5, 2.0, 1.5])),
        (trainer([2.5, 2.0, 1.5]), "step,loss\n10,2.5\n20,2.0\n30,1.5\n"),
        (trainer([2.0, 1.5]), trainer([3.0, 2.5, 2.0, 1.5])),
        ("rank,step,loss\n0,1,2.5\n1,1,2.1\n", "rank,step,loss\n1,1,2.1\n0,1,2.5\n"),
        (megatron([2.5]) + " iteration 2/ 9 | lm loss: 1", megatron([2.5, 1.9])),
        ("step,loss,lr\n1,2.5,1\n2,1", megatron([2.5, 1.9])),
        ("step,loss,eval\n1,2.5,\n2,,3\n3,1.5,\n", megatron([2.5, 2.0, 1.5])),
        (megatron([2.5, 2.0], more=SKIPPING), megatron([2.5, 2.0])),
        (megatron([2.5, 2.0, 1.5], [math.inf, math.nan, 1.234]), megatron([2.5, 2.0, 1.5])),
        ("warning: NPU out of memory, retrying\n" + megatron(), megatron()),
    ],
    ids=[
        "from_0",
        "interval",
        "resumed",
        "rank_order",
        "cut",
        "cut_row",
        "sparse",
        "skips",
        "warm_up",
        "retried",
    ],
)
def test_logs_that_only_look_different(case, target, golden):
    case.file("target/train.log", target).file("golden/train.log", golden)
    found = diagnose(case.path)
    assert (found.route, found.runs["golden"].compared) == ("none", True)


def test_a_repeat_that_alone_goes_nan_differs(case):
    case.logs("target", megatron([2.5, 2.4])).logs("repeat", megatron([2.5, math.nan]))
    assert diagnose(case.path).route == "E08"


def test_a_log_under_another_name_is_taken_unless_there_are_several(case):
    assert read(case.file("target/npu.log", LOGS["csv"])) == EXPECTED
    case.file("target/other.log", "step,loss\n1,77\n")
    assert "npu.log, other.log" in str(case.result("intake::evidence_found").message)


@pytest.mark.parametrize("when", ["iteration 3", "iteration 3 on test set", "the end of training"])
def test_a_nan_in_validation_alone_is_found(case, when):
    lines = (
        " validation loss at iteration 2 | lm loss value: 2.1E+00 | lm loss PPL: INF |\n"
        f" validation loss at {when} | lm loss value: NAN | lm loss PPL: NAN |\n"
    )
    verdict = case.file("target/train.log", megatron([2.5, 2.4, 2.3]) + lines).verdict()
    assert (verdict["route"], verdict["onset_step"]) == ("E04", 2)
    assert case.result("route::nonfinite").findings[0].sources[0].line == 5


def epochs(*pairs):
    return "".join(f"{{'loss': {loss}, 'epoch': {epoch}}}\n" for loss, epoch in pairs)


@pytest.mark.parametrize(
    "log",
    [
        trainer([2.5, 2.4, 2.3]) + "{'train_runtime': 9.0}\n" + trainer([2.5, 2.4]),
        trainer([2.5, 2.4], every=1) + trainer([2.5, 2.4, 2.3], every=1),
        epochs((2.5, 0.1), (2.4, 0.2), (2.5, 0.1), (2.4, 0.2), (2.3, 0.3)),
        epochs((2.5, 0.1), (2.4, 0.2), (2.3, 0.3), (2.4, 0.2), (2.3, 0.3)),
        epochs((2.5, 0.1), (2.4, 0.2)) + "{'train_runtime': 9.0}\n" + epochs((2.3, 0.3)),
    ],
    ids=["finished", "killed", "restarted", "resumed", "continued"],
)
def test_trainer_runs_appended_to_one_log_keep_their_steps(case, log):
    points = read(case.file("target/train.log", log))
    assert [point[:2] for point in points] == [(1, 2.5), (2, 2.4), (3, 2.3)]


def test_appended_trainer_runs_that_disagree_are_pointed_out(case):
    case.file("target/train.log", epochs((2.5, 0.1), (2.4, 0.2), (2.7, 0.1)))
    assert "iterations_repeated" in [f.id for f in case.result("review::open_risks").findings]


def test_an_absurd_step_cannot_hang_the_run(case):
    case.file("target/train.csv", "step,loss\n1,2.5\n1e18,nan\n")
    assert f"0-{10**18 - 1}" in str(case.result("gate::dump_intact").findings[0].remedy)


def test_first_iteration_numbers_the_steps(case):
    case.logs("target", off_from(3, math.nan))
    assert [case.set(first_iteration=n).verdict()["onset_step"] for n in (1, 3)] == [3, 1]
