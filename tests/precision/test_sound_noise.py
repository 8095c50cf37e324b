"""Differences that sound runs show, each beside the fault that looks most like it."""

import pytest

from pytest_ascend_diag.precision import diagnose

from ..dumps import LINEAR, SILU, SILU_GRADIENT, Step, call, gradient, mask, network, tensor
from .test_causes import ATTENTION, CLEAN, place, preceded

LAYER = "Module.dense.Linear"
WEIGHT_GRADIENT = f"{LAYER}.parameters_grad.0"


def half(size=1.0, shape=(64, 64), **changes):
    return tensor(size, shape, "bfloat16", **changes)


def attending():
    return {ATTENTION: call(half(3), out=half(2), attn_mask=mask())}


@pytest.mark.parametrize(
    ("before", "top", "route"),
    [(attending(), 1, "none"), (attending(), 1.03, "E01"), ({}, 1, "E01")],
)
def test_rows_of_padding_may_cross_the_floor_in_a_later_call(case, before, top, route):
    def run(wrong):
        step = network(dtype="bfloat16")
        made = next(step.tensors(LINEAR, "output"))
        if wrong:
            made.update(Norm=made["Norm"] * 1.04, Max=made["Max"] * top)
        return preceded(before, step)

    assert place(case, run)[0] == route


def test_the_mask_may_show_in_the_golden_run_alone(case):
    target = network(dtype="bfloat16").apis_only()
    next(target.tensors(LINEAR, "output"))["Norm"] *= 1.04
    golden = preceded(attending(), network(dtype="bfloat16").apis_only())
    assert case.dump("target", target).dump("golden", golden).place() == CLEAN


def test_a_pipeline_stage_may_receive_other_rows_of_padding(case):
    def run(wrong):
        received = call(out=half(5, Norm=320 * (1.08 if wrong else 1)))
        records = {"Distributed.recv.0.forward": received} | attending()
        return preceded(records, network(dtype="bfloat16"))

    assert place(case, run) == CLEAN


def test_the_gradients_noise_after_a_harmless_difference_excuses_the_update(case):
    for role, wrong in (("target", True), ("golden", False)):
        first, second = (network(dtype="bfloat16") for _ in range(2))
        for step in (first, second):
            # As under autocast.
            for one in (t for key in step.records for t in step.tensors(key)):
                one["dtype"] = "torch.float32" if one.get("weight") else one["dtype"]
        next(first.tensors(SILU_GRADIENT, "output"))["Max"] *= 1 + wrong / 100
        attention = call(half(3), out=half(2, Norm=128 * (1 + wrong / 10)), attn_mask=mask())
        second.scale_weights(1 + wrong / 5000, LINEAR, "Module.layers.1.Block.forward.0")
        case.dump(role, preceded({ATTENTION: attention}, first)).dump(role, second, step=1)
    assert case.place() == CLEAN


def layer(dtype="bfloat16", passed_on=None, **gradients):
    """A linear layer on 256 rows. Unless its terms cancel, its weight's gradient has Norm 1024."""
    step, rows = network(dtype=dtype), tensor(1, (256, 64), dtype)
    step.add(f"{LAYER}.forward.0", call(rows, out=tensor(2, (256, 64), dtype)))
    step.add(WEIGHT_GRADIENT, {name: [value] for name, value in gradients.items()})
    step.add(f"{LAYER}.backward.0", gradient(rows, passed_on or tensor(3, (256, 64), dtype)))
    return step


@pytest.mark.parametrize(("norm", "key"), [(20, None), (1000, WEIGHT_GRADIENT)])
def test_a_weights_gradient_keeps_the_noise_of_terms_that_cancel(case, norm, key):
    def run(wrong):
        return layer(weight=half(norm / 64, Norm=norm * (1.05 if wrong else 1)))

    assert place(case, run)[1] == key


@pytest.mark.parametrize(("norm", "key"), [(7, None), (400, WEIGHT_GRADIENT)])
def test_a_bias_whose_gradient_is_zero_but_for_rounding_may_differ_wholly(case, norm, key):
    def run(wrong):
        return layer(weight=half(16), bias=half((norm if wrong else 0.3) / 8, (64,)))

    assert place(case, run)[1] == key


@pytest.mark.parametrize(("size", "route"), [(1e-7, "none"), (1e-3, "E02")])
def test_a_gradient_that_underflowed_in_float16_stays_coarse_in_float32(case, size, route):
    def run(wrong):
        made = tensor(size, (256, 64), Norm=128 * size * (1.1 if wrong else 1))
        return layer("float16", made, weight=tensor(16))

    assert place(case, run)[0] == route


@pytest.mark.parametrize(("reaches", "key"), [(False, None), (True, SILU)])
def test_a_digest_is_not_believed_if_every_reader_agrees(case, reaches, key):
    """An unrecorded `/=` overwrote the tensor while msprobe was hashing it."""
    for role, digest in (("target", "aaaaaaaa"), ("repeat", "bbbbbbbb")):
        value = tensor(2, md5=digest)
        records = {
            SILU: call(tensor(), out=value),
            "Tensor.sum.0.forward": call(value, out=tensor(3, md5="cccccccc")),
            LINEAR: call(value, out=tensor(4, md5=digest if reaches else "dddddddd")),
        }
        case.dump(role, Step(records))
    assert case.place()[1] == key


@pytest.mark.parametrize(("in_weight", "key"), [(1, None), (1.04, WEIGHT_GRADIENT)])
def test_a_bias_gradient_alone_may_be_rescaled_by_chance(case, in_weight, key):
    def run(wrong):
        weight, bias = (in_weight, 1.04) if wrong else (1, 1)
        return layer(weight=half(16 * weight), bias=half(99 * bias, (64,)))

    assert place(case, run)[1] == key


@pytest.mark.parametrize(("in_gradient", "key"), [(1, None), (1.04, SILU)])
def test_a_rescaled_tensor_behind_rows_of_padding_counts_once_it_is_felt(case, in_gradient, key):
    def run(wrong):
        step = network(dtype="bfloat16")
        attention = call(half(3), out=half(2, Norm=128 * (1 + wrong / 10)), attn_mask=mask())
        if wrong:
            made = next(step.tensors(SILU, "output"))
            made.update(Max=made["Max"] * 1.07, Min=made["Min"] * 1.07)
            next(step.tensors(SILU_GRADIENT, "output"))["Max"] *= in_gradient
        return preceded({ATTENTION: attention}, step)

    assert place(case, run)[1] == key


@pytest.mark.parametrize(("dtype", "cause"), [("bfloat16", None), ("float32", "update")])
def test_in_half_precision_a_fresh_weight_may_take_one_shorter_step(case, dtype, cause):
    """Adam's step is not a sign where the gradient is as small as its noise."""
    for role, wrong in (("target", True), ("golden", False)):
        for step in (0, 1):
            records = network(layers=3, dtype=dtype)
            fresh = tensor(1e-4 * step, (32, 8), Max=1e-4 * step, Min=-1e-4 * step)
            fresh["Norm"] *= 1 - wrong / 500
            lora = call(tensor(dtype=dtype), out=tensor(dtype=dtype))
            records.add("Module.lora.Linear.forward.0", lora | {"parameters": {"weight": fresh}})
            next(records.tensors(SILU_GRADIENT, "output"))["Max"] *= 1 + wrong * 1e-5
            case.dump(role, records, step=step)
    symptom = diagnose(case.path)._found.symptom
    assert (symptom.origin and symptom.origin.cause) == cause
