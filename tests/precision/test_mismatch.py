import random

import pytest

from ..dumps import (
    LINEAR,
    SILU,
    SILU_GRADIENT,
    STATISTICS,
    Step,
    call,
    gradient,
    mask,
    network,
    scalar,
    tensor,
)

CLEAN = ("none", None, None)


def against_golden(case, target, golden=None):
    return case.dump("target", target).dump("golden", golden)


def with_noise(step, share):
    noise = random.Random(1)
    for key in step.records:
        for value in step.tensors(key):
            if not value.get("weight") and "float" in value["dtype"]:
                for name in STATISTICS:
                    value[name] *= 1 + noise.uniform(-share, share)
    return step


def test_candidate_names_the_whole_place(case):
    assert case.mismatch().verdict()["candidates"] == [
        {
            "step": 0,
            "node": "node0",
            "rank": 0,
            "phase": "forward",
            "module": "layers.1",
            "api": SILU,
            "tensor": "output.0",
            "cause": "kernel",
        }
    ]


def test_backward_fault_takes_its_module_from_the_forward_call(case):
    verdict = case.mismatch(SILU_GRADIENT).verdict()
    assert (verdict["route"], verdict["candidates"][0]["module"]) == ("E02", "layers.1")


@pytest.mark.parametrize(
    ("dtype", "noise", "fault"),
    [("float32", 2e-6, 1.001), ("float16", 9e-4, 1.01), ("bfloat16", 7e-3, 1.03)],
)
def test_floor_follows_the_dtype(case, dtype, noise, fault):
    noisy = with_noise(network(dtype=dtype), noise)
    assert against_golden(case, noisy, network(dtype=dtype)).place() == CLEAN
    assert case.dump("target", noisy.spoil(SILU, fault)).place() == ("E01", SILU, "kernel")


def test_one_coarse_tensor_does_not_raise_the_floor(case):
    target = network().spoil(SILU, 1.004)
    target.records[SILU]["output"][0]["dtype"] = "torch.bfloat16"
    for value in target.tensors("Tensor.__mul__.1.forward", "input_args"):
        value["dtype"] = "torch.bfloat16"
    assert against_golden(case, target).place() == ("E01", SILU, "kernel")


def test_user_may_raise_the_floor(case):
    against_golden(case, network().spoil(SILU, 1.001))
    assert case.set(tolerance={"noise": "5%"}).place() == CLEAN


def test_differing_argument_is_told_from_a_bad_kernel(case):
    key = "Tensor.__mul__.0.forward"
    target = network().spoil(key, 1.2)
    target.records[key]["input_args"][1] = scalar(0.6)
    assert against_golden(case, target).place() == ("E01", key, "argument")


@pytest.mark.parametrize("level", [lambda step: step, Step.apis_only], ids=["mix", "L1"])
def test_differing_weight_is_told_from_a_bad_kernel(case, level):
    target = network().scale_weights(-1, LINEAR, "Module.layers.1.Block.forward.0")
    against_golden(case, level(target.spoil(LINEAR, 1.1)), level(network()))
    assert case.place() == ("E01", LINEAR, "weights")
    assert case.verdict()["granularity"] == "tensor"


def test_other_tokens_are_blamed_although_their_statistics_agree(case):
    key = "Functional.embedding.0.forward"
    assert against_golden(case, network().spoil(key, 1.02)).place() == ("E01", key, "data")


def test_token_digests_show_other_data_below_the_floor(case):
    key, runs = "Functional.embedding.0.forward", [network(), network()]
    for run, digest in zip(runs, ("aaaaaaaa", "bbbbbbbb"), strict=True):
        run.records[key]["input_args"][0]["md5"] = digest
    assert against_golden(case, *runs).place() == ("E01", key, "data")


def test_unrecorded_operation_gives_only_an_interval(case):
    runs = [
        run.only(lambda key: "silu" not in key) for run in (network().spoil(SILU, 1.1), network())
    ]
    assert against_golden(case, *runs).place() == ("E01", "Tensor.__mul__.1.forward", "input")
    assert case.verdict()["granularity"] == "interval"


def test_module_dump_grants_only_the_module(case):
    block = "Module.layers.1.Block.forward.0"
    target = network().spoil(SILU, 1.1).modules_only()
    target.records[block]["input_args"] = network().records[block]["input_args"]
    assert against_golden(case, target, network().modules_only()).place() == (
        "E01",
        block,
        "kernel",
    )
    assert case.verdict()["granularity"] == "module"


def test_fused_call_without_a_counterpart_is_blamed(case):
    target = network(activation="npu_swiglu").spoil("Functional.npu_swiglu.1.forward", 1.1)
    assert against_golden(case, target).place() == (
        "E01",
        "Functional.npu_swiglu.1.forward",
        "kernel",
    )


def test_fault_just_under_the_floor_is_traced_back(case):
    target = network(dtype="bfloat16").spoil(SILU, 1.015).spoil("Tensor.__mul__.1.forward", 1.008)
    against_golden(case, target, network(dtype="bfloat16"))
    assert case.place() == ("E01", SILU, "kernel")
    assert "near_the_floor" in [f.id for f in case.result("review::open_risks").findings]


def test_two_ways_to_write_one_formula_agree(case):
    module = "Module.attn.Attention.forward.0"
    q, k, result = tensor(1), tensor(2), tensor(4)
    scaled_first, scaled_last = Step(), Step()
    scaled_first.add("Torch.mul.0.forward", call(q, scalar(0.5), out=tensor(0.5)), module)
    scaled_first.add("Torch.matmul.0.forward", call(tensor(0.5), k, out=result), module)
    scaled_last.add("Torch.matmul.0.forward", call(q, k, out=tensor(8)), module)
    scaled_last.add("Torch.mul.0.forward", call(tensor(8), scalar(0.5), out=result), module)
    for step in (scaled_first, scaled_last):
        step.add(module, call(q, out=result))
    assert against_golden(case, scaled_first, scaled_last).place() == CLEAN


def test_masks_may_use_other_fill_values(case):
    def masking(fill):
        filled = mask() | {"Min": fill}
        return Step({"Tensor.masked_fill.0.forward": call(tensor(), scalar(fill), out=filled)})

    assert against_golden(case, masking(-float("inf")), masking(-3.4e38)).place() == CLEAN


def test_gradient_that_is_only_rounding_noise_is_ignored(case):
    def bias_gradient(size):
        return Step({"Functional.linear.0.backward": gradient(tensor(), tensor(size, shape=(64,)))})

    assert against_golden(case, bias_gradient(1e-8), bias_gradient(3e-8)).place() == CLEAN
    assert against_golden(case, bias_gradient(1), bias_gradient(3)).place()[0] == "E02"


def test_one_gradient_element_may_flip_at_a_relu(case):
    key = "Functional.relu.1.backward"
    target = with_noise(network(activation="relu"), 1e-7)
    target.records[key]["output"][0]["Max"] *= 1.2
    assert against_golden(case, target, network(activation="relu")).place() == CLEAN
    assert case.dump("target", target.spoil(key, 1.1)).place() == ("E02", key, "kernel")


def test_a_token_may_go_to_another_expert(case):
    def routed(rows, noise):
        step = network(dtype="bfloat16", layers=1).only(lambda key: ".forward" in key)
        tokens = tensor(shape=(rows, 64), dtype="bfloat16")
        step.add("Module.experts.0.MLP.forward.0", call(tokens, out=tokens))
        return with_noise(step, noise)

    assert against_golden(case, routed(41, 4e-3), routed(40, 0)).place() == CLEAN
    assert "experts" in str(case.result("review::open_risks").findings)


def test_parameters_that_part_after_a_sound_step_are_unsupported(case):
    against_golden(case, network()).dump("golden", step=1)
    verdict = case.dump("target", network().scale_weights(1.01), step=1).verdict()
    assert (verdict["route"], verdict["conclusion"]) == ("unsupported", "insufficient_evidence")


def test_parameters_that_differ_when_the_dump_begins_close_the_window_gate(case):
    case.dump("golden", step=5).dump("target", network().scale_weights(1.01), step=5)
    verdict = case.verdict()
    assert (verdict["failed_gates"], verdict["onset_step"]) == (["window_covers_onset"], None)


def test_user_mapping_pairs_other_module_names(case):
    target = network().spoil(SILU, 1.1)
    renamed = Step()
    for key, record in target.records.items():
        parent = target.parents[key]
        renamed.add(
            key.replace("layers", "decoder.blocks"),
            record,
            parent and parent.replace("layers", "decoder.blocks"),
        )
    assert against_golden(case, renamed).verdict()["failed_gates"] == ["runs_comparable"]
    case.set(mapping={"modules": {"decoder.blocks": "layers"}})
    assert case.place() == ("E01", SILU, "kernel")


def test_missing_repeat_still_routes_and_says_so(case):
    against_golden(case, network().spoil(SILU, 1.1))
    assert case.verdict()["conclusion"] == "strong_candidate"
    assert "stability_unverified" in [f.id for f in case.result("review::open_risks").findings]


def test_a_fault_before_the_first_differing_parameter_comes_first(case):
    key = "Functional.silu.0.forward"
    target = (
        network().spoil(key, 1.01).scale_weights(1.01, LINEAR, "Module.layers.1.Block.forward.0")
    )
    against_golden(case, network()).dump("golden", step=1).dump("target", target, step=1)
    assert case.place() == ("E01", key, "kernel")


def loss(value, **kwargs):
    labels = tensor(dtype="int64", shape=(512,), Max=9, Min=0, Mean=None, Norm=None)
    result = tensor(shape=(), Max=value, Min=value, Mean=value, Norm=value)
    step = network(dtype="bfloat16").only(lambda key: ".forward" in key)
    step.add(
        "Functional.cross_entropy.0.forward",
        call(tensor(shape=(512, 10)), labels, out=result, **kwargs),
    )
    return step


def test_a_loss_averages_its_noise_out(case):
    assert against_golden(case, loss(2.004), loss(2.0)).place() == CLEAN
    assert case.dump("target", loss(2.04)).place()[:2] == (
        "E01",
        "Functional.cross_entropy.0.forward",
    )
    assert "labels" in str(case.result("review::open_risks").findings)


def test_a_differing_setting_counts_below_the_floor(case):
    against_golden(
        case, loss(2.002, label_smoothing=scalar(0.1)), loss(2.0, label_smoothing=scalar(0.0))
    )
    assert case.place() == ("E01", "Functional.cross_entropy.0.forward", "argument")


def test_huge_activations_and_gradient_extremes_are_noisier_in_half_precision(case):
    def run(error):
        huge = tensor(dtype="bfloat16", Max=60 * error, Norm=80 * error)
        wild = tensor(dtype="bfloat16", Max=4 * error**4)
        plain = tensor(dtype="bfloat16")
        return Step({SILU: call(plain, out=huge), SILU_GRADIENT: gradient(plain, wild)})

    assert against_golden(case, run(1.1), run(1.0)).place() == CLEAN
    assert case.dump("target", run(2.0)).place() == ("E01", SILU, "kernel")


def test_other_images_are_blamed_although_their_statistics_are_close(case):
    def run(peak):
        images = tensor(dtype="bfloat16", Max=peak, requires_grad=False)
        return Step({"Functional.conv2d.0.forward": call(images, out=tensor(dtype="bfloat16"))})

    assert against_golden(case, run(4.2), run(4.0)).place() == (
        "E01",
        "Functional.conv2d.0.forward",
        "data",
    )


def test_a_perturbed_golden_run_sets_the_floor(case):
    assert against_golden(case, with_noise(network(), 1e-3)).place() != CLEAN
    network().spoil("Functional.embedding.0.forward", 1.0005).write(
        case.path / "golden/perturbed/step0/proc9"
    )
    assert case.place() == CLEAN
    assert case.dump("target", network().spoil(SILU, 1.05)).place() == ("E01", SILU, "kernel")


def test_a_weights_gradient_that_only_clipping_shows_is_found(case):
    """Without modules, a `linear` leaves no record of it. The golden run makes other calls."""

    def clipped(step, factor):
        gradients = [tensor(3.0), tensor(5 * factor), tensor(7.0)]
        norms = [tensor(shape=(), Max=g["Norm"], Min=g["Norm"], Norm=g["Norm"]) for g in gradients]
        step.add("Torch._foreach_norm.0.forward", call(gradients, out=norms))
        return step.apis_only()

    case.dump("golden", clipped(network(dtype="bfloat16", extra=["Torch.sqrt"]), 1))
    case.dump("target", clipped(network(dtype="bfloat16"), 1.1))
    assert case.place() == ("E02", "Torch._foreach_norm.0.forward", "input")


def test_a_wrong_gradient_is_followed_past_the_projections_beside_it(case):
    def attention(inner, factor):
        step, names = Step(), ["Functional.linear.0", "Functional.linear.1", f"Torch.{inner}.0"]
        for index, name in enumerate(names[:2]):
            step.add(f"{name}.forward", call(tensor(), tensor(0.1 + index), out=tensor(2 + index)))
        step.add(f"{names[2]}.forward", call(tensor(4), out=tensor(5)))
        for index, name in reversed(list(enumerate(names))):
            size = (7 + 2 * index) * (factor if index == 0 else 1)
            step.add(f"{name}.backward", gradient(tensor(size), tensor(size * 1.1)))
        return step

    case.dump("golden", attention("tanh", 1)).dump("target", attention("erf", 1.3))
    assert case.place() == ("E02", "Torch.erf.0.backward", "kernel")


@pytest.mark.parametrize(
    ("slot", "shape", "cause"), [("attn_mask", (64, 64), "mask"), ("table", (64,), "buffer")]
)
def test_an_input_that_no_call_made_is_named_for_what_it_is(case, slot, shape, cause):
    key = "Functional.attend.0.forward"

    def run(factor):
        given = {slot: tensor(3 * factor, shape, requires_grad=False)}
        return Step(
            {
                SILU: call(tensor(), out=tensor(2)),
                key: call(tensor(2), out=tensor(5 * factor), **given),
            }
        )

    assert against_golden(case, run(1.1), run(1)).place() == ("E01", key, cause)


def test_a_module_without_weights_that_makes_constants_has_a_wrong_buffer(case):
    key = "Module.rotary_emb.RotaryEmbedding.forward.0"
    runs = (Step({key: call(tensor(), out=tensor(size, requires_grad=False))}) for size in (2, 3))
    assert against_golden(case, *runs).place() == ("E01", key, "buffer")


def test_scores_that_only_one_run_masks_differ(case):
    key = "Tensor.masked_fill.0.forward"
    runs = (Step({key: call(tensor(), out=tensor(2, Min=low))}) for low in (-7.0, -1e4))
    assert against_golden(case, *runs).place()[:2] == ("E01", key)


def unpaired(*calls):
    """Between two calls that both runs make. Each has a name and its result."""
    step, given = Step({LINEAR: call(tensor(), out=tensor(2))}), tensor(2)
    for name, made in [*calls, ("Functional.silu", tensor(calls[-1][1]["Max"]))]:
        step.add(f"{name}.0.forward", call(given, out=made))
        given = made
    return step


@pytest.mark.parametrize(
    ("row_sum", "blamed"), [(1, "NPU.npu_swiglu.0.forward"), (1.01, "Functional.softmax.0.forward")]
)
def test_among_unpaired_calls_the_fused_one_is_blamed_if_the_softmax_sums_to_1(
    case, row_sum, blamed
):
    weights = "Functional.softmax", tensor(0.1, Mean=row_sum / 64)
    target = unpaired(weights, ("NPU.npu_swiglu", tensor(3.3)), ("Torch.erf", tensor(4.4)))
    golden = unpaired(("Torch.tanh", tensor(4)))
    assert against_golden(case, target, golden).place() == ("E01", blamed, "kernel")


def test_another_learning_rate_is_found_in_the_optimizers_call(case):
    key = "Tensor.addcdiv_.0.forward"
    for role, rate in (("target", -2e-4), ("golden", -1e-4)):
        step = network()
        step.add(key, call(tensor(), out=tensor(), value=scalar(rate)), "optimizer")
        case.dump(role, step)
    assert case.place()[0] == "unsupported"
