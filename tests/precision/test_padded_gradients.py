"""Runs that are padded differently, in dumps without modules."""

from types import SimpleNamespace

import pytest

from pytest_ascend_diag.precision import Record, Tensor
from pytest_ascend_diag.precision._analysis.padding import PaddedForward

from ..dumps import Step, call, gradient, scalar, tensor

SOFTMAX, PRODUCT = "Functional.softmax.0.backward", "Tensor.__mul__.0.backward"
CALLS = ("Functional.linear", "Tensor.__mul__", "Functional.softmax")


def attention(length):
    """A projection, its rotation, and the softmax of scores, which grow as the length squared."""
    step, weight = Step(), tensor(weight=True, shape=(16, 16))
    shapes = [(4, length, 16)] * 3 + [(4, length, length)]

    def padded(size, shape):
        return tensor(size, shape, Norm=20 * size, Mean=0.0)

    tokens = tensor(shape=(4, length), dtype="int64", requires_grad=False)
    made = [padded(1 + index, shape) for index, shape in enumerate(shapes)]
    step.add("Functional.embedding.0.forward", call(tokens, tensor(9, weight=True), out=made[0]))
    for index, name in enumerate(CALLS):
        weights = [weight] * (index == 0)
        step.add(f"{name}.0.forward", call(made[index], *weights, out=made[index + 1]))
    step.add(SOFTMAX, gradient(padded(0.1, shapes[3]), padded(0.2, shapes[3])))
    step.add(PRODUCT, gradient(padded(0.3, shapes[0]), padded(0.4, shapes[0])))
    step.add("Functional.linear.0.backward", gradient(*(padded(s, shapes[0]) for s in (0.5, 0.6))))
    return step


def place(case, target):
    return case.dump("golden", attention(6)).dump("target", target).place()


@pytest.mark.parametrize("reaches", [False, True])
def test_a_turned_gradient_counts_only_if_it_is_still_off_at_the_projection(case, reaches):
    target = attention(8)
    changed = [*target.tensors(PRODUCT, "output")]
    changed += target.tensors("Functional.linear.0.backward") if reaches else ()
    for one in changed:
        one.update(Max=one["Max"] * 1.2, Norm=one["Norm"] * 1.05)
    assert place(case, target)[1] == (PRODUCT if reaches else None)


def test_a_fault_among_the_scores_is_placed_by_their_extremes(case):
    assert place(case, attention(8).spoil(SOFTMAX, 1.2)) == ("E02", SOFTMAX, "kernel")


def test_a_softmax_whose_rows_do_not_sum_to_1_is_placed_although_its_min_is_zero(case):
    key = "Functional.softmax.0.forward"
    for role, length, factor in (("golden", 6, 1), ("target", 8, 1.2)):
        step = attention(length).spoil(SOFTMAX, factor)
        next(step.tensors(key, "output")).update(Max=factor, Min=0.0, Mean=factor / length)
        case.dump(role, step)
    assert case.place()[:2] == ("E01", key)


def test_the_pieces_of_a_pooled_loss_are_no_rescaled_tensor():
    """Sums over twice the samples have twice the extremes, and nothing is wrong."""
    pooled = [Tensor(dtype="float32", shape=(2,), max=6.2 * n, min=6.0 * n) for n in (2, 1)]
    levels = SimpleNamespace(outputs=lambda _: {"output.0": pooled}, inputs=lambda _: {})

    def rescaled(key):
        pair = SimpleNamespace(firm=True, ours=Record(key, outputs={"output.0": pooled[0]}))
        return PaddedForward([pair], levels, noise=0.01).first_rescaled()

    assert rescaled("Functional.linear.0.forward")
    assert not rescaled("Functional.cross_entropy.0.forward")


def test_an_argument_that_differs_is_named_although_no_norm_compares(case):
    runs, key = {"golden": attention(6), "target": attention(8)}, "Tensor.__mul__.0.forward"
    for (role, step), factor in zip(runs.items(), (0.25, 0.3), strict=True):
        step.records[key]["input_args"].append(scalar(factor))
        next(step.tensors(key, "output"))["Max"] += factor
        case.dump(role, step.spoil(SOFTMAX, 4 * factor))
    assert case.place() == ("E01", key, "argument")


@pytest.mark.parametrize(
    ("given", "shape", "low", "counts"),
    [
        (4.0, (4, 8, 16), -4.45, True),
        (5.0, (4, 8, 16), -4.45, False),
        (5.0, (4, 8, 16), -4.41, True),
        (4.0, (1, 1, 8, 16), -4.41, False),
    ],
    ids=["sound input", "moved input", "beyond chance", "table of positions"],
)
def test_extremes_may_move_alike_by_chance(given, shape, low, counts):
    def both(high, low, shape):
        return [Tensor("bfloat16", shape, *extremes) for extremes in ((high, low), (4.0, -4.0))]

    inputs, made = both(given, -4.0, shape), both(4.4, low, (4, 8, 16))
    record = Record("Tensor.__mul__.0.forward", {"input.0": inputs[0]}, {"output.0": made[0]})
    levels = SimpleNamespace(
        outputs=lambda _: {"output.0": made}, inputs=lambda _: {"input.0": inputs}
    )
    forward = PaddedForward([SimpleNamespace(firm=True, ours=record)], levels, noise=0.02)
    assert bool(forward.first_rescaled()) == counts


@pytest.mark.parametrize(
    ("rescaled", "moved", "route"),
    [(3, 1.1, "E01"), (2, 1.1, "E01"), (2, 1.04, "E01"), (3, 1.02, "none"), (3, 1, "none")],
)
def test_rescaled_tensors_count_where_the_gradients_only_seem_noisy(case, rescaled, moved, route):
    golden, target = attention(6), attention(8)
    for name in CALLS[-rescaled:]:
        for one in target.tensors(f"{name}.0.forward", "output"):
            one.update(Max=one["Max"] * 1.07, Min=one["Min"] * 1.07)
    next(target.tensors("Functional.linear.0.backward", "output"))["Max"] *= moved
    for role, step in (("golden", golden), ("target", target)):
        for one in (one for key in step.records for one in step.tensors(key)):
            one["dtype"] = one["dtype"].replace("float32", "bfloat16")
        case.dump(role, step)
    assert case.place()[0] == route


def test_a_forward_fault_that_keeps_no_scale_is_where_the_extremes_stop_agreeing(case):
    target, key = attention(8).spoil(SOFTMAX, 1.2), "Tensor.__mul__.0.forward"
    for name in CALLS[1:]:
        for one in target.tensors(f"{name}.0.forward", "output"):
            one.update(Max=one["Max"] * 1.2, Min=one["Min"] * 0.9)
    assert place(case, target)[:2] == ("E01", key)
