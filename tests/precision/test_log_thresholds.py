"""Where the verdicts on logs and on a lone run turn, and that their thresholds put them there."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_ascend_diag.precision import Dump, Record, Tensor
from pytest_ascend_diag.precision._analysis import drift, trends
from pytest_ascend_diag.precision._analysis.anomalies import replicas, spikes
from pytest_ascend_diag.precision._analysis.curves import Curve, Sample
from pytest_ascend_diag.precision._analysis.structure import Trace
from pytest_ascend_diag.precision._settings import Tolerance

F32, BF16 = 2**-23, 2**-7


def curve(values, metric="loss"):
    blank = {"loss": None, "grad_norm": None, "line": 1}
    points = {i: SimpleNamespace(**blank | {metric: v}) for i, v in enumerate(values)}
    return Curve(
        SimpleNamespace(points=points, interval=1, counted=False, path=Path("train.log")), 0
    )


def trouble(values, *stated, metric="grad_norm"):
    return trends.first_trouble(curve(values, metric), stated)


def parted(error, metric="loss", epsilon=F32):
    ours, theirs = (curve([2.123456789 * factor], metric) for factor in (1 + error, 1))
    loose = Tolerance(first_loss=0.5, loss=0.5, grad_norm=0.5)
    return drift.drift(ours, theirs.log, loose, epsilon)


def loss_error(ours, theirs):
    return drift.relative_errors([sample := Sample(0, "loss", ours, theirs)])[sample]


def spike(sizes, logged=()):
    finder = spikes.SpikeFinder(0, logged, described=False)
    for step, size in enumerate(sizes):
        made = {"output.0": Tensor("float32", (64,), size, -size, 0.0, size)}
        trace = Trace(Dump(Path("dump.json"), [Record("Module.fc.Linear.forward.0", {}, made)]))
        sign = finder.step(step, trace, lambda record: (Path("dump.json"), record.key))
    return sign


def weight(high=4.0, low=-3.0, dtype="float32", norm=64.0):
    return Tensor(dtype, (64, 64), high, low, 0.0, norm)


def replica_differs(equal):
    """Of 40 matrices, the others are wholly different, as shards are."""

    def rank(number):
        tensors = (weight(4.0 + number * (index >= equal)) for index in range(40))
        place = Path("dump.json"), ""
        return {f"m{i}.weight": replicas.Parameter(t, place, False) for i, t in enumerate(tensors)}

    return replicas.differing_replica(0, {0: rank(0), 1: rank(1)}, "forward")


TURNS = {
    "rise": (0.25, lambda x: trouble([1, 1, 1, 1 + x])),
    "deviations": (0.8, lambda x: trouble([1, 0.9, 1.1, 1 + x])),
    "forgotten": (20, lambda x: trouble([9, *[1] * round(x), 5])),
    "stall": (0.01, lambda x: not trouble([1, 1, 1, 1 - x], "stall", metric="loss")),
    "loss_float32": (2e-5, lambda x: parted(x).onset),
    "loss_bf16": (BF16 / 4, lambda x: parted(x, epsilon=BF16).onset),
    "norm_float32": (1e-4, lambda x: parted(x, "grad_norm").onset),
    "norm_bf16": (BF16, lambda x: parted(x, "grad_norm", BF16).onset),
    "leap": (6e-4, lambda x: parted(x).leap),
    "residue": (1e-6, lambda x: loss_error(x, x / 2) > 0.5),
    "signed": (0.01, lambda x: loss_error(-1.1 * x, -x) > 0.095),
    "logged_loss": (1.25, lambda x: spikes.logged_leaps(curve([1, 1, 1, x]))),
    "logged_norm": (2, lambda x: spikes.logged_leaps(curve([1, 1, 1, x], "grad_norm"))),
    "history": (2.5, lambda x: spikes.logged_leaps(curve([*[1] * round(x), 9]))),
    "window": (20, lambda x: spikes.logged_leaps(curve([9, *[1] * round(x), 5]))),
    "witnessed_spike": (3, lambda x: spike([1, 1, 1, x], logged=[3])),
    "plain_spike": (10, lambda x: spike([1, 1, 1, x])),
    "same": (1e-6, lambda x: not replicas.agree(weight(), weight(norm=64 * (1 + x)))),
    "near": (0.1, lambda x: not replicas._is_near(weight(), weight(norm=64 + x))),
    "mostly": (30, lambda x: replica_differs(round(x))),
    "distinct": (0.125, lambda x: replicas._is_distinctive(weight(1.0, 1 - x, "bfloat16"))),
}
THRESHOLDS = {
    trends: "_WINDOW _RISE _DEVIATIONS _LEAST_FALL",
    drift: "_LEAP _FLOAT32_RESIDUE _LEAST_SIGNED_LOSS",
    spikes: "WINDOW LEAST_HISTORY LEAP PLAIN_LEAP GRADIENT_LEAP LOSS_LEAP",
    replicas: "SAME NEAR MOSTLY _DISTINCT_VALUES",
}
NAMED = {
    f"{m.__name__}.{n}": getattr(m, n) for m, names in THRESHOLDS.items() for n in names.split()
}
halved_and_doubled = pytest.mark.parametrize("factor", [0.5, 2])


def holds(name):
    turn, scenario = TURNS[name]
    return not scenario(turn * 0.9) and bool(scenario(turn * 1.1))


@pytest.mark.parametrize("name", TURNS)
def test_the_verdict_turns_where_it_should(name):
    assert holds(name)


@halved_and_doubled
@pytest.mark.parametrize("name", NAMED)
def test_no_threshold_can_be_changed(name, factor, monkeypatch):
    monkeypatch.setattr(name, type(NAMED[name])(NAMED[name] * factor))
    assert not all(map(holds, TURNS))


@halved_and_doubled
@pytest.mark.parametrize("index", [0, 1])
@pytest.mark.parametrize("metric", drift._NOISE)
def test_nor_can_a_logs_noise(metric, index, factor, monkeypatch):
    changed = [v * factor if i == index else v for i, v in enumerate(drift._NOISE[metric])]
    monkeypatch.setitem(drift._NOISE, metric, changed)
    assert not all(map(holds, TURNS))
