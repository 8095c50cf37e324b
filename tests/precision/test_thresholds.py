"""Where each verdict turns, and that every threshold is needed to put it there."""

import sys
from pathlib import Path

import pytest

from pytest_ascend_diag.precision import Dump, Record, Tensor
from pytest_ascend_diag.precision._analysis import noise, thresholds
from pytest_ascend_diag.precision._analysis.mismatch import History, compare_with_golden
from pytest_ascend_diag.precision._analysis.structure import Trace
from pytest_ascend_diag.precision._settings import PrecisionSettings

F32, BF16 = "float32", "bfloat16"
SETTINGS = PrecisionSettings(skill="precision")


def tensor(dtype, size=1.0, top=0.0, low=0.0, norm=0.0, shift=0.0, peak=4.0, shape=(1024, 1024)):
    """`top`, `low` and `norm` shrink Max, Min and Norm by that share; `shift` moves the Mean."""
    root = (shape[0] * shape[-1] if shape[1:] else shape[0]) ** 0.5
    figures = peak * (1 - top), -3 * (1 - low), shift, root * (1 - norm)
    return Tensor(dtype, shape, *(size * figure for figure in figures), requires_grad=True)


def call(name="Torch.tanh", kind="forward", given=None, weight=None, value=None, **made):
    return name, kind, given or {}, weight, value, made


def trace(dtype, calls, is_target):
    def own(changes):
        return {k: v for k, v in changes.items() if is_target or k in ("size", "peak", "shape")}

    records = []
    for index, (name, kind, given, weight, value, made) in enumerate([call(), *calls]):
        inputs = {"input.0": tensor(dtype, 1 + index / 7, **own(given))}
        inputs |= {"input.1": tensor(dtype, **own(weight))} if weight else {}
        scalars = {"kwargs.p": 1.0 - value * is_target} if value else {}
        outputs = {"output.0": tensor(dtype, 90 + index, **own(made))}
        counter = index - (kind == "backward")
        records.append(Record(f"{name}.{counter}.{kind}", inputs, outputs, scalars))
    return Trace(Dump(Path("dump.json"), records))


def cause(dtype, *calls, step=0, history=None, perturbed=None):
    runs = [trace(dtype, calls, is_target) for is_target in (True, False)]
    measured = perturbed and trace(dtype, perturbed, True)
    found = compare_with_golden(*runs, step, history or History(), SETTINGS, perturbed=measured)
    return found.suspect and found.suspect.cause


def backward(name="Torch.tanh", **changes):
    return call(name), call(name, "backward", **changes)


def at_a_kink(**changes):
    return cause(F32, call(top=1e-6), *backward("Functional.relu", **changes))


def after_rerouting(share, **changes):
    moved = {"top": share, "low": share, "norm": share} | changes
    return cause(BF16, call(**moved), history=History(rerouted=True))


def after_a_swing(norm):
    return cause(BF16, *[call()] * 9, *backward(norm=0.012), *backward("Torch.sin", norm=norm))


def linear(made=0.0, **weight):
    return call("Functional.linear", weight={"size": 0.01} | weight, norm=made)


def updated(parted):
    """Every matrix's Max moves by a tenth, and by `parted` of that less in the target."""
    history = History()
    for step, (peak, top) in enumerate([(4.0, 0.0), (4.4, parted / 11)]):
        calls = [linear(size=1 + n / 9, peak=peak, top=top) for n in range(5)]
        runs = [trace(BF16, calls, is_target) for is_target in (True, False)]
        for record in (r for run in runs for r in run.records[1:]):
            record.inputs["input.1"] = record.inputs["input.1"]._replace(
                min=-record.inputs["input.1"].max
            )
        found = compare_with_golden(*runs, step, history, SETTINGS).suspect
    return found


# The value at which each scenario turns from false to true.
TURNS = {
    "float32": (6e-5, lambda x: cause(F32, call(top=x))),
    "norm": (0.0127, lambda x: cause(BF16, call(norm=x))),
    "mean": (0.00245, lambda x: cause(BF16, call(shift=x))),
    "noisy_input": (3e-4, lambda x: cause(F32, call(given={"top": 1e-4}, top=x))),
    "noise_forgotten": (
        32,
        lambda x: cause(F32, *[call(top=5e-5)] * 40, *[call()] * round(x), call(top=2e-4)),
    ),
    "received": (0.012, lambda x: cause(F32, call("Distributed.recv", top=x))),
    "received_bf16": (
        0.18,
        lambda x: cause(BF16, call("Distributed.recv", top=0.5), *[call()] * 9, call(top=x)),
    ),
    "routed": (0.0334, lambda x: cause(BF16, call(top=1e-3), call("Torch.topk"), call(shift=x))),
    "kink": (0.0021, lambda x: at_a_kink(norm=x)),
    "many_kinks": (0.0187, lambda x: at_a_kink(given={"top": 0.1}, norm=x)),
    "rerouted": (0.071, lambda x: cause(F32, call(shift=x), history=History(rerouted=True))),
    "rerouted_norm": (0.0625, lambda x: cause(F32, call(norm=x), history=History(rerouted=True))),
    "rescaled": (0.0278, after_rerouting),
    "rescaled_alike": (0.042, lambda x: after_rerouting(0.06, top=x, norm=0.05)),
    "rescaled_few": (16, lambda x: after_rerouting(0.1, shape=(2, round(x / 2)))),
    "swing": (0.021, after_a_swing),
    "gradient_extreme": (0.7, lambda x: cause(BF16, *backward(top=x, peak=5.0))),
    "huge": (63, lambda x: not cause(BF16, call(peak=x), call(shift=0.0036))),
    "after_huge": (0.0049, lambda x: cause(BF16, call(peak=200), call(shift=x))),
    "fresh": (
        0.1,
        lambda x: cause(BF16, linear(size=1), linear(size=1.01), linear(0.05, size=x), step=1),
    ),
    "drift": (
        1.2e-3,
        lambda x: cause(F32, linear(), linear(size=1e-9, top=0.2, shape=(9,)), call(top=x), step=1),
    ),
    "apart": (1e-3, lambda x: cause(F32, linear(top=x), step=5)),
    "update": (0.3, updated),
    "explained": (3.5e-4, lambda x: cause(F32, call(given={"top": x}, top=1e-3)) == "input"),
    "plainly_bad": (6e-4, lambda x: cause(F32, call(given={"top": x}, top=0.1)) == "input"),
    "argument": (0.05, lambda x: cause(F32, call(value=x, top=1e-6))),
    "fades": (2e-5, lambda x: cause(F32, call(top=2e-3), *backward(top=x))),
    "measured": (0.06, lambda x: cause(F32, call(top=x), perturbed=[call(top=0.01)])),
    "measured_bf16": (
        0.0078,
        lambda x: cause(BF16, call(top=x), perturbed=[call(top=1e-4)]),
    ),
}


def holds(name):
    turn, scenario = TURNS[name]
    return not scenario(turn * 0.88) and bool(scenario(turn * 1.12))


@pytest.mark.parametrize("name", TURNS)
def test_the_verdict_turns_where_it_should(name):
    assert holds(name)


def changed_values():
    for name, value in vars(thresholds).items():
        for factor in (0.5, 2) if name.isupper() else ():
            if not isinstance(value, tuple):
                yield name, type(value)(value * factor) if value > 3 else value * factor
                continue
            for index in range(len(value)):
                yield name, tuple(v * factor if i == index else v for i, v in enumerate(value))


@pytest.fixture
def uncached():
    caches = noise._size, noise._resolution
    yield [cache.cache_clear() for cache in caches]
    for cache in caches:
        cache.cache_clear()


@pytest.mark.parametrize(("name", "value"), list(changed_values()), ids=str)
def test_no_threshold_can_be_doubled_or_halved(name, value, monkeypatch, uncached):
    for module in list(sys.modules.values()):
        if module.__name__.startswith(thresholds.__package__) and hasattr(module, name):
            monkeypatch.setattr(module, name, value)
    assert not all(map(holds, TURNS))


@pytest.mark.parametrize(
    ("change", "expected"), [({"shift": 2 / 256}, None), ({"top": 0.2, "norm": 0.2}, "update")]
)
def test_a_fresh_matrix_may_flip_a_sign_but_not_take_a_shorter_step(change, expected):
    history, others = History(), [linear(size=1), linear(size=1.01)]
    for step, fresh in enumerate([{"size": 0.0}, {"size": 1e-4} | change]):
        found = cause(F32, *others, linear(shape=(32, 8), **fresh), step=step, history=history)
    assert found == expected
