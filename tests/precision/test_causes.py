"""What is blamed for a difference, and which differences do not matter."""

import pytest

from ..dumps import (
    NAN,
    SILU,
    STATISTICS,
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
ATTENTION = "Functional.scaled_dot_product_attention.0.forward"


def place(case, build):
    """`build(True)` is the target, and `build(False)` the golden run."""
    return case.dump("target", build(True)).dump("golden", build(False)).place()


def preceded(records, step=None):
    """`records`, and then a whole network."""
    step = step or network()
    return Step(records | step.records, step.parents)


def constant(size=1.0, shape=(8,), **changes):
    return tensor(size, shape, requires_grad=False, **changes)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_rows_of_padding_may_differ_if_no_gradient_does(case, dtype):
    def run(wrong, step=None):
        out = tensor(dtype=dtype, Norm=64 * (1.1 if wrong else 1))
        attention = call(tensor(dtype=dtype), out=out, attn_mask=mask())
        return preceded({ATTENTION: attention}, step or network(dtype=dtype))

    assert place(case, run) == CLEAN
    assert "difference_set_aside" in [f.id for f in case.result("review::open_risks").findings]
    for key, route in ((SILU, "E01"), ("Functional.silu.1.backward", "E02")):
        case.dump("target", run(True, network(dtype=dtype).spoil(key, 1.1)))
        assert case.place()[:2] == (route, key)


def test_stale_memory_does_not_hide_a_later_fault(case):
    def run(wrong):
        stale = call(tensor(), out=tensor(Max=900.0) if wrong else tensor())
        return preceded({"NPU.my_scratch.0.forward": stale}, network(4).spoil(late, 1 + wrong / 10))

    late = "Functional.silu.3.forward"
    assert place(case, run) == ("E01", late, "kernel")


def test_a_buffer_that_was_cast_with_the_model_is_named(case):
    def run(wrong):
        frequencies = constant(Max=1.0, Min=3.166e-4 if wrong else 3.162e-4)
        angles = call(constant(shape=(64, 1), Max=63.0), frequencies, out=constant(shape=(64, 8)))
        step = network(dtype="bfloat16")
        step.add("Tensor.__mul__.9.forward", angles, "Module.rotary.Rotary.forward.0")
        return step

    assert place(case, run) == ("E01", "Tensor.__mul__.9.forward", "buffer")


@pytest.mark.parametrize(("ours", "cause"), [({}, "mask"), ({"attn_mask": mask()}, "unverified")])
def test_attention_is_not_blamed_while_its_mask_is_in_doubt(case, ours, cause):
    def run(wrong):
        masks = ours if wrong else {"attn_mask": mask()}
        return Step({ATTENTION: call(tensor(), out=tensor(1.2 if wrong else 1), **masks)})

    assert place(case, run) == ("E01", ATTENTION, cause)


def test_a_weight_that_only_one_run_ties_is_named(case):
    def run(wrong):
        sizes = {"head": 1, "embed": 2} if wrong else {"head": 3, "embed": 3}
        key = "Module.{}.Linear.parameters_grad.0".format
        return Step({key(name): {"weight": [tensor(size)]} for name, size in sizes.items()})

    assert place(case, run) == ("E02", "Module.head.Linear.parameters_grad.0", "untied")


def test_a_gradient_that_reaches_clipping_unreduced_is_named(case):
    key = "Module.layers.0.Block.parameters_grad.0"

    def run(wrong):
        step = network()
        reduced = step.records[key]["weight"][0] if wrong else tensor(0.3)
        clipping = call([tensor(0.1), reduced], out=[tensor(shape=())] * 2)
        step.add("Torch._foreach_norm.0.forward", clipping, "clip_grad")
        return step

    assert place(case, run) == ("E02", key, "unreduced")


def test_a_loop_over_experts_compares_with_one_grouped_call(case):
    def experts(*pieces):
        step = network(layers=1)
        for index, (rows, size) in enumerate(pieces):
            given, made = tensor(1, (rows, 64), Max=4.0 + index), tensor(size, (rows, 64))
            step.add(f"Module.experts.act.SiLU.forward.{index}", call(given, out=made))
        return step

    case.dump("golden", experts((30, 2), (10, 2)))
    assert case.dump("target", experts((40, 2))).place() == CLEAN
    assert case.dump("target", experts((40, 2.1))).place()[:2] == (
        "E01",
        "Module.experts.act.SiLU.forward.0",
    )


@pytest.mark.parametrize("folded_in_target", [True, False])
def test_a_norm_may_be_folded_into_the_next_linear(case, folded_in_target):
    def run(is_target):
        folded = is_target == folded_in_target
        x, out, weight = tensor(1), tensor(3), {"parameters": {"weight": tensor(5)}}
        norm = f"Module.{'0.' * is_target}module.norm.{'IdentityOp' if folded else 'RMSNorm'}"
        linear, between = f"Module.{'0.' * is_target}module.fc.Linear", x if folded else tensor(2)
        grad = tensor(0.4) if folded else tensor(0.2)
        records = {
            f"{norm}.forward.0": call(x, out=between),
            f"{linear}.forward.0": call(between, out=out) | weight,
            f"{linear}.backward.0": gradient(tensor(0.1), grad),
            f"{norm}.backward.0": gradient(grad, tensor(0.4)),
        }
        return Step(records)

    assert place(case, run) == CLEAN


def test_a_fused_call_is_blamed_through_what_only_moves_its_data(case):
    def run(wrong):
        made, step = tensor(3.3 if wrong else 3), Step()
        step.add("Functional.linear.0.forward", call(tensor(9), tensor(8), out=tensor(1)))
        if wrong:
            step.add("Torch.cat.0.forward", call([tensor(1)], out=tensor(2)))
            step.add("NPU.npu_swiglu.0.forward", call(tensor(2), out=made))
        step.add(
            "Functional.linear.1.forward", call(made, tensor(7), out=tensor(4.4 if wrong else 4))
        )
        return step

    assert place(case, run) == ("E01", "NPU.npu_swiglu.0.forward", "kernel")


def triton(stale, result):
    launch = call(tensor(), stale, out=[tensor(), result])
    return {"Triton.swiglu_kernel.0.forward": launch}


def gmm(stale, fused=True):
    weight = tensor(shape=(4, 64, 64))
    forward = call(tensor(), weight, out=tensor(), gemm_fusion=scalar(fused))
    backward = {"input": [tensor()], "output": [None, tensor(), stale | {"shape": [4, 64, 64]}]}
    return {"MindSpeed.npu_gmm.0.forward": forward, "MindSpeed.npu_gmm.0.backward": backward}


@pytest.mark.parametrize(
    "records",
    [
        lambda stale: triton(stale, tensor(2)),
        lambda stale: {"Tensor.narrow.0.forward": call(stale, out=stale)},
        gmm,
    ],
    ids=["triton", "view", "dummy_gradient"],
)
def test_stale_memory_counts_on_no_route(case, records):
    for role, stale in (("target", broken()), ("repeat", tensor(7)), ("golden", tensor(50))):
        case.dump(role, Step(records(stale) | {SILU: call(tensor(), out=tensor(3))}))
    assert case.place() == CLEAN


def test_what_those_calls_do_compute_still_counts(case):
    def run(wrong):
        return Step(triton(tensor(9 * wrong + 5), tensor(2 + wrong)))

    assert place(case, run) == ("E01", "Triton.swiglu_kernel.0.forward", "kernel")
    found = place(case, lambda wrong: Step(gmm(tensor(2 + wrong), fused=False)))
    assert found == ("E02", "MindSpeed.npu_gmm.0.backward", "kernel")


@pytest.mark.parametrize("name", ["NPU.npu_moe_distribute_dispatch_v2", "NPU.npu_alltoallv_gmm"])
def test_a_fused_collective_hands_a_nan_to_other_ranks(case, name):
    for rank, given in enumerate([tensor(), broken(NAN)]):
        records = {
            SILU: call(tensor(), out=tensor()),
            f"{name}.0.forward": call(given, out=broken()),
        }
        case.dump("target", Step(records), rank=rank)
    assert [candidate["rank"] for candidate in case.verdict()["candidates"]] == [1]


def test_a_float32_call_in_a_half_precision_run_has_its_own_floor(case):
    def run(error, noise=0.0):
        given, made = (tensor(1 + noise), tensor(2))
        made |= {name: made[name] * (1 + error) for name in STATISTICS}
        step = network(dtype="bfloat16").only(lambda key: ".forward" in key)
        step.add("Functional.softmax.0.forward", call(given, out=made))
        return step

    case.dump("golden", run(0))
    assert case.dump("target", run(1e-3)).place()[:2] == ("E01", "Functional.softmax.0.forward")
    assert case.dump("target", run(1e-3, noise=1e-4)).place() == CLEAN


def test_a_weights_gradient_alone_does_not_outweigh_a_forward_difference(case):
    def run(wrong):
        factor = 1.1 if wrong else 1
        step = preceded({ATTENTION: call(tensor(), out=tensor(Norm=64 * factor), attn_mask=mask())})
        for layer in (0, 1):
            (weight,) = step.records[f"Module.layers.{layer}.Block.parameters_grad.0"]["weight"]
            weight.update({name: weight[name] * factor for name in STATISTICS})
        return step

    assert place(case, run)[:2] == ("E01", ATTENTION)


@pytest.mark.parametrize("faulty", [0, 1])
def test_of_two_fused_rotations_the_one_that_stretches_its_gradient_is_blamed(case, faulty):
    rotation, qkv = "MindSpeed.npu_rotary_position_embedding.{}.backward", "Module.qkv.Linear"

    def run(wrong):
        step, gain = network(), 1.06 if wrong else 1
        step.add(f"{qkv}.forward.0", call(tensor(5), out=tensor(6)))
        for index in (1, 0) if wrong else ():
            size = 0.1 + index
            made = tensor(size * (gain if index == faulty else 1))
            step.add(rotation.format(index), gradient(tensor(size), made))
        step.add(f"{qkv}.parameters_grad.0", {"weight": [tensor(7 * gain)]})
        step.add(f"{qkv}.backward.0", gradient(tensor(8 * gain), tensor(9 * gain)))
        return step

    assert place(case, run) == ("E02", rotation.format(faulty), "kernel")


@pytest.mark.parametrize("loss", [2.0, 1.1])
def test_a_loss_may_be_taken_over_other_rows(case, loss):
    def run(wrong):
        rows = 40 if wrong else 64
        labels = constant(shape=(rows,), dtype="int64", Max=9, Min=0, Mean=None, Norm=None)
        made = tensor(loss if wrong else 2.0, ())
        entropy = {
            "Functional.cross_entropy.0.forward": call(tensor(1, (rows, 9)), labels, out=made)
        }
        step = network()
        forward = {key: record for key, record in step.records.items() if "forward" in key}
        return preceded(forward | entropy, step)

    assert place(case, run) == CLEAN


@pytest.mark.parametrize(
    "key", ["Module.norm.Norm.parameters_grad.0", "Torch.layer_norm.0.backward"]
)
@pytest.mark.parametrize(("shape", "route"), [((32,), "none"), ((32, 32), "E02")])
def test_the_gradient_of_a_vector_is_no_steadier_than_its_elements(case, key, shape, route):
    def run(wrong):
        step, made = network(dtype="bfloat16"), tensor(1, shape, Max=2.0, Min=-2.0)
        made["Norm"] *= 1.04 if wrong else 1
        step.add(key, {"weight": [made]} if "Module" in key else gradient(tensor(), made))
        return step

    assert place(case, run)[0] == route


def test_a_wrong_weight_is_found_behind_rows_of_padding(case):
    def run(wrong):
        out = tensor(Norm=64 * (1.1 if wrong else 1))
        step = network().spoil("Module.layers.1.Block.forward.0", 1.01 if wrong else 1)
        step.scale_weights(1.01 if wrong else 1, *list(step.records)[6:10])
        return preceded({ATTENTION: call(tensor(), out=out, attn_mask=mask())}, step)

    assert place(case, run) == ("E01", "Functional.linear.1.forward", "weights")


def test_a_softmax_of_the_same_scores_is_not_excused_by_the_mask(case):
    softmax, module = "Functional.softmax.0.forward", "Module.attention.Attention.forward.0"

    def run(wrong):
        out = tensor(Max=4.01 if wrong else 4.0)
        records = {softmax: call(tensor(3), out=out), module: call(out=out, attn_mask=mask())}
        step = preceded(records, network().spoil(SILU, 1.001 if wrong else 1))
        step.parents[softmax] = module
        return step

    assert place(case, run) == ("E01", softmax, "kernel")


@pytest.mark.parametrize(("size", "route"), [(0.002, "none"), (0.5, "E02")])
def test_a_gradient_that_all_but_cancels_may_be_noise_where_clipping_reads_it(case, size, route):
    def run(wrong):
        step, small = network(dtype="bfloat16").apis_only(), tensor(size)
        small["Norm"] *= 1.04 if wrong else 1
        step.add("Torch._foreach_norm.0.forward", call([tensor(), small], out=tensor(shape=())))
        return step

    assert place(case, run)[0] == route


def test_a_view_of_a_gradient_is_not_compared_with_the_whole_call(case):
    def run(wrong):
        step, given = network(), tensor(0.1)
        made = [given] if wrong else [tensor(0.2), tensor(0.3), tensor(0.4)]
        step.add(ATTENTION.replace("forward", "backward"), {"input": [given], "output": made})
        return preceded({ATTENTION: call(tensor(3), out=tensor(4))}, step)

    assert place(case, run) == CLEAN


def test_masked_scores_keep_the_noise_of_the_records_before_them(case):
    def run(wrong):
        step, scores = network(dtype="bfloat16"), mask() | {"Max": 5.0, "Min": -3e38, "Mean": -1e38}
        noisy = tensor(dtype="bfloat16", Max=4.03 if wrong else 4.0)
        shares = tensor(Norm=64.002 if wrong else 64.0)
        records = {"Torch.matmul.0.forward": call(tensor(2, dtype="bfloat16"), out=noisy)}
        return preceded(records | {"Functional.softmax.0.forward": call(scores, out=shares)}, step)

    assert place(case, run) == CLEAN


def test_an_optimizer_that_only_the_target_dumped_leaves_the_runs_comparable(case):
    target = network()
    for number in range(5 * len(target.records)):
        target.add(f"Tensor.addcdiv_.{number}.forward", call(tensor(), out=tensor()))
    assert case.dump("target", target).dump("golden").place() == CLEAN
