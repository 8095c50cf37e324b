"""A log against another run's, and a run against its own earlier steps and its replicas."""

import math
from pathlib import Path
from types import SimpleNamespace

from pytest_ascend_diag.precision import Dump, Record, Tensor
from pytest_ascend_diag.precision._analysis import drift, trends
from pytest_ascend_diag.precision._analysis.anomalies import replicas, spikes
from pytest_ascend_diag.precision._analysis.curves import Curve, Sample, pairing
from pytest_ascend_diag.precision._analysis.finiteness import finiteness
from pytest_ascend_diag.precision._analysis.structure import Trace
from pytest_ascend_diag.precision._settings import Tolerance

F32, BF16 = 2**-23, 2**-7


def curve(values, metric="loss", first=0):
    blank = {"loss": None, "grad_norm": None, "line": 1, "loss_scale": None, "skipped": False}
    points = {i: SimpleNamespace(**blank | {metric: v}) for i, v in enumerate(values, first)}
    file = {"path": Path("train.log"), "events": {}, "bad_validation": None}
    return Curve(SimpleNamespace(points=points, interval=1, counted=False, **file), first)


def trouble(values, *stated, metric="grad_norm"):
    return trends.first_trouble(curve(values, metric), stated)


def parted(*errors, metric="loss", epsilon=F32, value=2.123456789):
    ours, theirs = (
        curve([value * (1 + e) for e in errors], metric),
        curve([value] * len(errors), metric),
    )
    loose = Tolerance(first_loss=0.5, loss=0.5, grad_norm=0.5)
    return drift.drift(ours, theirs.log, loose, epsilon)


def printed_apart(units):
    """Gradient norms with three decimals."""
    ours, theirs = (curve([round(1.231 + n / 1000, 3)], "grad_norm") for n in (round(units), 0))
    return drift.drift(ours, theirs.log, Tolerance(), F32).onset


def loss_error(ours, theirs, earlier=()):
    samples = [Sample(i, "loss", value, value) for i, value in enumerate(earlier)]
    samples.append(Sample(len(samples), "loss", ours, theirs))
    return drift.relative_errors(samples)[samples[-1]]


def keeps_its_numbering(apart):
    """One log counts from 0 and the other from 1. The loss falls by 1 in each step."""
    losses = [9, 8, 7, 6]
    return pairing(curve(losses).log, curve([v + apart for v in losses], first=1).log)[1] == 1


def overflows(count):
    norms = curve([1.0, *[math.inf] * round(count), 1.0], "grad_norm")
    return finiteness(norms, scales_loss=True).onset


def spike(sizes, logged=(), last_of_head=1):
    """In `fc`, whose sizes are given, or in `head`, which follows it."""
    finder = spikes.SpikeFinder(0, logged, described=False)
    for step, size in enumerate(sizes):
        modules = {"fc": size, "head": last_of_head if step == len(sizes) - 1 else 1}
        records = [
            Record(
                f"Module.{name}.Linear.forward.0",
                {},
                {"output.0": Tensor("float32", (64,), s, -s, 0.0, s)},
            )
            for name, s in modules.items()
        ]
        trace = Trace(Dump(Path("dump.json"), records))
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
    "LOSS_NOISE: float32": (2e-5, lambda x: parted(x).onset),
    "LOSS_NOISE: bf16": (BF16 / 4, lambda x: parted(x, epsilon=BF16).onset),
    "GRAD_NORM_NOISE: float32": (1e-4, lambda x: parted(x, metric="grad_norm").onset),
    "GRAD_NORM_NOISE: bf16": (BF16, lambda x: parted(x, metric="grad_norm", epsilon=BF16).onset),
    "ONE_STEP: the last printed digit": (1.5, printed_apart),
    "NOISE_GROWTH: a second step": (5e-5, lambda x: parted(1e-5, x).onset),
    "CLEAR_MOVE: float32": (6e-5, lambda x: parted(x).clear_onset),
    "SUDDEN_MOVE: float32": (6e-4, lambda x: parted(x).leap),
    "NEAR_ZERO: one small loss": (0.19, lambda x: loss_error(1.1 * x, x, [2, 2]) > 0.095),
    "FLOAT32_RESIDUE: centred advantages": (1e-6, lambda x: loss_error(x, x / 2) > 0.5),
    "LEAST_SIGNED_LOSS: a policy loss": (0.01, lambda x: loss_error(-1.1 * x, -x) > 0.095),
    "CLOSER_PAIRING: from 0 or from 1": (0.5, keeps_its_numbering),
    "WINDOW: an early peak in a log": (20, lambda x: trouble([9, *[1] * round(x), 5])),
    "WINDOW: a witness": (20, lambda x: spikes.logged_leaps(curve([9, *[1] * round(x), 5]))),
    "LEAST_HISTORY: a witness": (2.5, lambda x: spikes.logged_leaps(curve([*[1] * round(x), 9]))),
    "LEAST_HISTORY: a short log": (2.5, lambda x: trouble([*[1] * round(x), 9])),
    "RISE: a steady norm": (0.25, lambda x: trouble([1, 1, 1, 1 + x])),
    "DEVIATIONS: a norm that scatters": (0.8, lambda x: trouble([1, 0.9, 1.1, 1 + x])),
    "STRETCHES: a loss that climbs": (
        7.5,
        lambda x: trouble(range(2, 2 + round(x)), metric="loss"),
    ),
    "LEAST_FALL: a stall": (0.01, lambda x: not trouble([1, 1, 1, 1 - x], "stall", metric="loss")),
    "MOST_SKIPS_IN_A_ROW: a loss scaler": (32.5, overflows),
    "SCATTER_POWER: a size that doubled before": (40, lambda x: spike([1, 2, 1, x])),
    "LEAP: the log leaps too": (3, lambda x: spike([1, 1, 1, x], logged=[3])),
    "PLAIN_LEAP: no log": (10, lambda x: spike([1, 1, 1, x])),
    "GRADIENT_LEAP: logged": (2, lambda x: spikes.logged_leaps(curve([1, 1, 1, x], "grad_norm"))),
    "LOSS_LEAP: logged": (1.25, lambda x: spikes.logged_leaps(curve([1, 1, 1, x]))),
    "COMPOUNDING: before a far larger leap": (
        10,
        lambda x: spike([1, 1, 1, x], last_of_head=1000).module == "fc",
    ),
    "SAME: Norm": (1e-6, lambda x: not replicas.agree(weight(), weight(norm=64 * (1 + x)))),
    "NEAR: Norm": (0.1, lambda x: not replicas._is_near(weight(), weight(norm=64 + x))),
    "EXTREMES_BY_CHANCE: Max": (0.033, lambda x: not replicas._is_near(weight(), weight(4 + x))),
    "MOSTLY: copies beside shards": (30, lambda x: replica_differs(round(x))),
    "DISTINCT_VALUES: a bf16 norm": (
        0.125,
        lambda x: replicas._is_distinctive(weight(1.0, 1 - x, "bfloat16")),
    ),
}
