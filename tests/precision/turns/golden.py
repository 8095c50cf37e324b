"""A step against the golden run's."""

import dataclasses
import math
from pathlib import Path

from pytest_ascend_diag.precision import Dump, Record, Tensor
from pytest_ascend_diag.precision._analysis.alignment import align
from pytest_ascend_diag.precision._analysis.mismatch import History, compare_with_golden
from pytest_ascend_diag.precision._analysis.passes import Passes
from pytest_ascend_diag.precision._analysis.ranks import by_origin
from pytest_ascend_diag.precision._analysis.structure import Trace
from pytest_ascend_diag.precision._settings import PrecisionSettings

F32, BF16 = "float32", "bfloat16"
SETTINGS = PrecisionSettings(skill="precision")
# What a scenario says of these holds in both runs. All else is a change in the target.
IN_BOTH = ("size", "peak", "trough", "shape", "resummed")


def tensor(dtype, size=1.0, peak=4.0, trough=-3.0, shape=(1024, 1024), resummed=0.0, **changes):
    """`top`, `low` and `norm` shrink Max, Min and Norm by that share, and `shift` moves the Mean.

    `cast` and `reshaped` give it another dtype and shape. `resummed` is an error in Norm alone.
    """
    top, low, norm, shift = (changes.get(name, 0.0) for name in ("top", "low", "norm", "shift"))
    root = math.prod(shape) ** 0.5 * (1 + resummed)
    figures = peak * (1 - top), trough * (1 - low), shift, root * (1 - norm)
    kind = changes.get("cast", dtype), changes.get("reshaped", shape)
    return Tensor(*kind, *(size * figure for figure in figures), requires_grad=True)


def call(name="Torch.tanh", kind="forward", given=None, weight=None, value=None, **made):
    return name, kind, given or {}, weight, value, made


def trace(dtype, calls, is_target):
    def own(changes):
        return {k: v for k, v in changes.items() if is_target or k in IN_BOTH}

    records = []
    for index, (name, kind, given, weight, value, made) in enumerate([call(), *calls]):
        inputs = {"input.0": tensor(dtype, **{"size": 1 + index / 7} | own(given))}
        inputs |= {"input.1": tensor(dtype, **own(weight))} if weight else {}
        scalars = {"kwargs.p": 1.0 - value * is_target} if value else {}
        outputs = {"output.0": tensor(dtype, **{"size": 90 + index} | own(made))}
        counter = index - (kind == "backward")
        records.append(Record(f"{name}.{counter}.{kind}", inputs, outputs, scalars))
    return traced(records)


def traced(records):
    return Trace(Dump(Path("dump.json"), records))


def runs_of(dtype, calls, unfused):
    """An `unfused` golden run makes one more call, so that order alone pairs nothing."""
    return trace(dtype, calls, True), trace(dtype, [*calls, *[call("Torch.sqrt")] * unfused], False)


def suspect(dtype, *calls, step=0, history=None, perturbed=None, unfused=False):
    runs, measured = runs_of(dtype, calls, unfused), perturbed and trace(dtype, perturbed, True)
    found = compare_with_golden(*runs, step, history or History(), SETTINGS, perturbed=measured)
    return found.suspect


def cause(dtype, *calls, **options):
    found = suspect(dtype, *calls, **options)
    return found and found.cause


def sound(count):
    return [call()] * round(count)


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


def updated(parted, matrices=5):
    """Every matrix's Max moves by a tenth, and by `parted` of that less in the target."""
    history = History()
    for step, (peak, top) in enumerate([(4.0, 0.0), (4.4, parted / 11)]):
        calls = [linear(size=1 + n / 9, peak=peak, top=top) for n in range(matrices)]
        runs = [trace(BF16, calls, is_target) for is_target in (True, False)]
        for record in (r for run in runs for r in run.records[1:]):
            record.inputs["input.1"] = record.inputs["input.1"]._replace(
                min=-record.inputs["input.1"].max
            )
        found = compare_with_golden(*runs, step, history, SETTINGS).suspect
    return found


def padded_embedding():
    """The target's samples have 8 tokens, and the golden run's 6."""
    return call("Functional.embedding", weight={"size": 9}, shape=(4, 6, 16), reshaped=(4, 8, 16))


def under_padding(top, low):
    """A result whose extremes moved, after its input's Max had, and a gradient that feels it."""
    shapes = {"shape": (4, 6, 16), "reshaped": (4, 8, 16)}
    moved = call("Functional.silu", given={"top": 0.25} | shapes, top=top, low=low, **shapes)
    return cause(BF16, padded_embedding(), moved, *backward(top=0.05))


def table_pairs(elements):
    """A table keeps its size however the batch of 384 elements is padded."""
    table = call("Torch.cos", shape=(round(elements),))
    pairs = align(*runs_of(F32, [padded_embedding(), table], unfused=True), SETTINGS.mapping)
    return any(pair.ours.name == "Torch.cos" for pair in pairs)


def pairs_by_weight(apart):
    """One of two golden calls has the same weight, and the other the same input."""

    def layer(number, given, **weight):
        inputs = {"input.0": tensor(F32, given), "input.1": tensor(F32, 0.01, **weight)}
        return Record(f"Functional.linear.{number}.forward", inputs, {"output.0": tensor(F32)})

    golden = traced([layer(0, given=1, top=apart), layer(1, given=50)])
    (pair,) = align(traced([layer(0, given=1)]), golden, SETTINGS.mapping)
    return pair.theirs.call == 1


def micro_batches(name, weights, results):
    """In a step whose calls each have a weight and a result of the given size."""
    records = [
        Record(f"{name}.{n}.forward", {"input.1": tensor(F32, a)}, {"output.0": tensor(F32, b)})
        for n, (a, b) in enumerate(zip(weights, results, strict=True))
    ]
    return len(Passes(traced(records)).starts)


def decoder_is_a_batch(shared):
    """It begins with the same weights as the encoder."""
    first = range(1, round(shared) + 1)
    weights = [*first, 20, *first, 30]
    return micro_batches("Functional.linear", weights, range(1, len(weights) + 1)) > 1


def is_recomputed(repeated):
    again = [size if size <= round(repeated) else size + 0.5 for size in range(1, 6)]
    return micro_batches("Functional.conv2d", [*range(1, 6)] * 2, [*range(1, 6), *again]) == 1


def is_traced_back(moved):
    """A fault under the floor, whose result is transposed and then crosses the floor."""
    result = {"size": 1000 / 1024, "top": 5e-5}
    taking = call(given=result | {"resummed": moved}, norm=1.9e-5, peak=1.0, trough=-1.0)
    return "erf" in suspect(F32, *sound(9), call("Torch.erf", **result), taking).key


def first_rank(further):
    found = (suspect(F32, call(top=0.1 + further * rank)) for rank in (0, 1))
    origins, _ = by_origin([dataclasses.replace(s, rank=r) for r, s in enumerate(found)], {})
    return origins[0].rank


def expert_gains(tokens, dtype, noise):
    """Whether that is taken for a fault."""
    return cause(dtype, call(top=noise), call(reshaped=(1024 + round(tokens), 1024)))


def narrower_gradient(times):
    """Tiny beside what came in, and 1% off."""
    given = {"shape": (1, round(64 * times))}
    return cause(F32, *backward(given=given, shape=(1, 64), size=1e-6, norm=0.01))


TURNS = {
    "SAME_INPUTS: two ways to write a formula": (
        0.02,
        lambda x: not cause(F32, call(given={"top": x}, top=x), *sound(2), unfused=True),
    ),
    "INPUTS_BESIDE_A_WEIGHT: weights that are alike": (0.005, pairs_by_weight),
    "ACTIVATION_SHARE: a table under other padding": (96, lambda x: not table_pairs(x)),
    "FINGERPRINT_DIGITS: a transposed result": (5e-4, lambda x: not is_traced_back(x)),
    "MARKER_WEIGHTS: an encoder and a decoder": (7.5, decoder_is_a_batch),
    "MARKER_RESULTS: a second pass": (1.5, is_recomputed),
    "GAIN, SUMMATION_ERROR: float32": (6e-5, lambda x: cause(F32, call(top=x))),
    "GAIN: a measured floor": (0.06, lambda x: cause(F32, call(top=x), perturbed=[call(top=0.01)])),
    "a measured floor in bf16": (
        0.0078,
        lambda x: cause(BF16, call(top=x), perturbed=[call(top=1e-4)]),
    ),
    "MODEST_GAIN: a noisy input": (3e-4, lambda x: cause(F32, call(given={"top": 1e-4}, top=x))),
    "MODEST_GAIN: a gradient that cancels": (0.021, after_a_swing),
    "ONE_STEP: a weight as loaded": (1.5 / 128, lambda x: cause(BF16, linear(top=x))),
    "COMMON_DTYPE: only the target is in bf16": (
        8.5,
        lambda x: (
            not cause(
                F32, *[call(cast=BF16)] * round(x), call(cast=BF16, top=0.004), *sound(38 - x)
            )
        ),
    ),
    "SHARED_IN_NORM: bf16": (0.0127, lambda x: cause(BF16, call(norm=x))),
    "SHARED_IN_MEAN: bf16": (0.00245, lambda x: cause(BF16, call(shift=x))),
    "STANDARD_ERRORS: a small tensor": (0.014, lambda x: cause(BF16, call(shift=x, shape=(8, 8)))),
    "MOST_PIECES: a piece or a sum": (2, lambda x: not narrower_gradient(x)),
    "RECENT_RECORDS: noise is forgotten": (
        32,
        lambda x: cause(F32, *[call(top=5e-5)] * 40, *sound(x), call(top=2e-4)),
    ),
    "NOISIEST: a few noisy records": (
        7.5,
        lambda x: not cause(F32, *sound(40), *[call(top=5e-5)] * round(x), call(top=2e-4)),
    ),
    "MOST_RECEIVED: float32": (0.012, lambda x: cause(F32, call("Distributed.recv", top=x))),
    "MOST_RECEIVED: bf16": (
        0.18,
        lambda x: cause(BF16, call("Distributed.recv", top=0.5), *sound(9), call(top=x)),
    ),
    "FILL_OVER_SCORES: a mask or a low Min": (
        100,
        lambda x: cause(F32, call(size=1000, peak=x / 1000, trough=-10, norm=0.01)),
    ),
    "AFTER_A_FLIP: a router": (
        0.0334,
        lambda x: cause(BF16, call(top=1e-3), call("Torch.topk"), call(shift=x)),
    ),
    "AFTER_A_FLIP: a kink": (0.0021, lambda x: at_a_kink(norm=x)),
    "MOST_FLIP_NOISE: many kinks": (0.0187, lambda x: at_a_kink(given={"top": 0.1}, norm=x)),
    "AFTER_REROUTING: Mean": (
        0.071,
        lambda x: cause(F32, call(shift=x), history=History(rerouted=True)),
    ),
    "AFTER_REROUTING: Norm": (
        0.0625,
        lambda x: cause(F32, call(norm=x), history=History(rerouted=True)),
    ),
    "NEAR_TIES: bf16": (85, lambda x: expert_gains(x, BF16, noise=2e-3)),
    "STRAY_TOKENS: float32": (3.5, lambda x: expert_gains(x, F32, noise=1e-5)),
    "LEAST_EXPECTED_TOKENS: hardly any noise": (1.2e-6, lambda x: not expert_gains(1, F32, x)),
    "RESCALED: after rerouting": (0.0278, after_rerouting),
    "FEWEST_RESCALED: a small tensor": (
        16,
        lambda x: after_rerouting(0.1, shape=(2, round(x / 2))),
    ),
    "ALIKE: Max moves less": (0.042, lambda x: after_rerouting(0.06, top=x, norm=0.05)),
    "BEYOND_CHANCE: other padding": (0.05, lambda x: not under_padding(0.1, 0.1 * (1 - x))),
    "EXTREMES_OF_GRADIENTS: bf16": (0.7, lambda x: cause(BF16, *backward(top=x, peak=5.0))),
    "ORDINARY_TAILS, HUGE: a high peak": (
        63,
        lambda x: not cause(BF16, call(peak=x), call(shift=0.0036)),
    ),
    "SINGLE_ELEMENTS: after a huge peak": (
        0.0049,
        lambda x: cause(BF16, call(peak=200), call(shift=x)),
    ),
    "SINGLE_ELEMENTS: an activation's Max": (0.094, lambda x: cause(BF16, call(top=x))),
    "FRESH: a small weight": (
        0.1,
        lambda x: cause(BF16, linear(size=1), linear(size=1.01), linear(0.05, size=x), step=1),
    ),
    "LEAST_DRIFT: a key's bias": (
        1.2e-3,
        lambda x: cause(F32, linear(), linear(size=1e-9, top=0.2, shape=(9,)), call(top=x), step=1),
    ),
    "TIGHT_GRADIENTS: a late first dump": (1e-3, lambda x: cause(F32, linear(top=x), step=5)),
    "SHARE_OF_MOVE: a shorter step": (0.3, updated),
    "STRAY_EXTREMES: few matrices": (1.5, lambda x: updated(0.4, matrices=round(x))),
    "EXPLAINING_SHARE: input or kernel": (
        3.5e-4,
        lambda x: cause(F32, call(given={"top": x}, top=1e-3)) == "input",
    ),
    "PLAINLY_BAD: input or kernel": (
        6e-4,
        lambda x: cause(F32, call(given={"top": x}, top=0.1)) == "input",
    ),
    "ARGUMENT_TOLERANCE: a setting": (0.05, lambda x: cause(F32, call(value=x, top=1e-6))),
    "FADED: the gradient that follows": (
        2e-5,
        lambda x: cause(F32, call(top=2e-3), *backward(top=x)),
    ),
    "PAIRS_THAT_CONFIRM: stale memory, and then a fault": (
        11.5,
        lambda x: "erf" in suspect(F32, call(top=0.9), *sound(x), call("Torch.erf", top=0.1)).key,
    ),
    "ERROR_DECIMALS: two ranks": (0.005, first_rank),
}
