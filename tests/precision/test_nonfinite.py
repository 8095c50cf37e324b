import pytest

from ..cases import megatron, off_from
from ..dumps import (
    INF,
    NAN,
    SILU,
    SILU_GRADIENT,
    Step,
    broken,
    call,
    gradient,
    mask,
    network,
    scalar,
    tensor,
)

CLEAN = ("none", None, None)
MASKED = tensor(2, Min=-INF, Mean=-INF, Norm=INF)
SOFTMAX = "Functional.softmax.0.forward"


def attention(weights):
    return {
        "Tensor.masked_fill.0.forward": call(tensor(0), scalar(-INF), out=mask()),
        "Torch.baddbmm.0.forward": call(broken(), tensor(), out=tensor(2), beta=scalar(0.0)),
        "Tensor.__add__.0.forward": call(tensor(2), mask(), out=MASKED),
        SOFTMAX: call(MASKED, out=weights),
    }


def test_masks_and_stale_buffers_are_harmless(case):
    records = attention(tensor(0.1)) | {
        "Tensor.fill_.0.forward": call(broken(), scalar(0.0), out=tensor(0)),
        "Distributed.recv.0.forward": call(broken(INF), scalar(0), out=tensor()),
        "Torch.empty_like.0.forward": call(tensor(), out=broken()),
        "NPU.npu_fusion_attention.0.forward": call(tensor(), out=[tensor(), broken()]),
    }
    assert case.dump("target", Step(records)).place() == CLEAN


@pytest.mark.parametrize("value", [NAN, INF])
def test_a_mask_never_excuses_nan_or_positive_infinity(case, value):
    assert case.dump("target", Step(attention(broken(value)))).place() == ("E04", SOFTMAX, "kernel")


def test_overflowed_norm_of_finite_elements_is_harmless(case):
    wide = tensor(100, dtype="float16", Norm=INF)
    assert case.dump("target", Step({SILU: call(wide, out=wide)})).place() == CLEAN


def test_lone_negative_infinity_is_the_birthplace_of_the_nan_it_causes(case):
    overflowed = tensor(3, Min=-INF, Mean=-INF, Norm=INF)
    records = attention(tensor(0.1)) | {
        "Functional.linear.0.forward": call(tensor(), out=overflowed),
        SILU: call(overflowed, out=broken()),
    }
    assert case.dump("target", Step(records)).place() == (
        "E04",
        "Functional.linear.0.forward",
        "kernel",
    )


def test_masked_output_of_a_module_is_not_blamed_for_a_later_nan(case):
    records = {"Module.router.Router.forward.0": call(tensor(), out=MASKED)}
    assert case.dump("target", Step(records)).place() == CLEAN
    records[SILU] = call(tensor(), out=broken())
    assert case.dump("target", Step(records)).place() == ("E04", SILU, "kernel")


def test_nan_from_an_unrecorded_operation_gives_an_interval(case):
    step = network().spoil(SILU, NAN).only(lambda key: key != SILU)
    assert case.dump("target", step).place() == ("E04", "Tensor.__mul__.1.forward", "input")


def test_weights_that_are_already_nan_close_the_window_gate(case):
    step = network().scale_weights(NAN).spoil("Functional.embedding.0.forward", NAN)
    assert case.dump("target", step, step=3).verdict()["failed_gates"] == ["window_covers_onset"]
    assert case.dump("target", step=2).place() == (
        "E04",
        "Functional.embedding.0.forward",
        "update",
    )


def test_infinity_that_every_healthy_step_makes_is_set_aside(case):
    def step(records):
        return Step(
            {"Torch.reciprocal.0.forward": call(tensor(), out=broken(INF)), **records.records}
        )

    case.logs("target").dump("target", step(network()))
    assert case.place() == CLEAN
    case.logs("target", off_from(1, NAN)).dump("target", step(network().spoil(SILU, NAN)), step=1)
    assert case.place() == ("E04", SILU, "kernel")


def test_saturated_value_counts_as_overflow_in_saturation_mode(case):
    case.dump("target", Step({SILU: call(tensor(), out=tensor(dtype="float16", Max=65504.0))}))
    assert case.place() == CLEAN
    assert case.node("target", "env.txt", "INF_NAN_MODE_ENABLE=0").place() == (
        "E04",
        SILU,
        "kernel",
    )


def test_overflow_that_the_loss_scaler_skips_is_routine(case):
    case.dump("target", network().spoil(SILU_GRADIENT, NAN)).config("target", fp16=True)
    assert case.logs("target", megatron(norms=[NAN, 1, 1, 1])).place() == CLEAN
    never_recovers = megatron(norms=[NAN] * 4)
    assert case.logs("target", never_recovers).place() == ("E04", SILU_GRADIENT, "kernel")


def test_job_that_aborts_on_nan_is_not_refused_for_its_short_dump(case):
    log = megatron([2.5]) + "AssertionError: Rank 0: found NaN in local forward loss calculation\n"
    forward = network().spoil(SILU, NAN).only(lambda key: ".forward" in key)
    case.logs("target", log).dump("target").dump("target", forward, step=1)
    assert case.place() == ("E04", SILU, "kernel")


def test_nan_in_reduced_gradients_counts_before_the_log_shows_it(case):
    step, key = network(), "Distributed.all_reduce.0.forward"
    step.add(key, call(tensor(), out=broken()))
    step.add("Distributed.all_reduce.1.forward", call(tensor(2), out=tensor(3)))
    case.dump("target", step).logs("target", off_from(1, NAN))
    assert case.place() == ("E04", key, "communication")


def test_a_log_may_end_on_one_overflow_that_the_scaler_skips(case):
    case.config("target", fp16=True)
    assert case.logs("target", megatron(norms=[1, 1, 1, NAN])).place() == CLEAN
    assert case.logs("target", megatron(norms=[1, 1, NAN, NAN])).place()[0] == "E04"


def test_nan_in_the_batch_is_the_datas(case):
    key, images = "Functional.conv2d.0.forward", broken() | {"requires_grad": False}
    assert case.dump("target", Step({key: call(images, out=broken())})).place() == (
        "E04",
        key,
        "data",
    )


def test_negative_infinity_may_break_only_the_gradient_of_its_call(case):
    records = {SILU: call(tensor(), out=MASKED), SILU_GRADIENT: gradient(tensor(), broken())}
    assert case.dump("target", Step(records)).place() == ("E04", SILU, "kernel")
