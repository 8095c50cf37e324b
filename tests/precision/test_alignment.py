import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ascend_diag.precision import diagnose
from pytest_ascend_diag.precision._analysis.alignment import align
from pytest_ascend_diag.precision._analysis.structure import Trace
from pytest_ascend_diag.precision._readers.msprobe import read_msprobe
from pytest_ascend_diag.precision._settings import Mapping

from ..cases import CaseFolder
from ..dumps import Step, call, network, tensor

# Some share their name and shape with the calls around them, and so shift those counters.
extra_calls = st.lists(
    st.sampled_from(["Tensor.__mul__", "Functional.silu", "Torch.rsqrt"]), max_size=4
)
depths = st.integers(1, 3)
levels = st.sampled_from([lambda step: step, Step.apis_only])


def paired(target, golden, mapping=None):
    with tempfile.TemporaryDirectory() as scratch:
        traces = [Trace(read_msprobe(step.write(Path(scratch)))) for step in (target, golden)]
    return align(*traces, mapping or Mapping())


@given(depths, extra_calls, levels)
def test_a_run_pairs_with_itself_record_by_record(layers, extra, level):
    step = level(network(layers, extra=extra))
    assert [(p.ours.key, p.theirs.key) for p in paired(step, step)] == [
        (k, k) for k in step.records
    ]


@given(depths, extra_calls, extra_calls, levels)
def test_shared_calls_pair_whatever_each_run_adds(layers, ours, theirs, level):
    pairs = paired(level(network(layers, extra=ours)), level(network(layers, extra=theirs)))
    assert len({pair.theirs.key for pair in pairs}) == len(pairs)
    equal = [pair for pair in pairs if pair.ours.outputs == pair.theirs.outputs]
    assert len(equal) >= len(level(network(layers)).records)


@given(depths, extra_calls, levels, st.sampled_from([0.5, 0.99, 1.01, 3]), st.data())
def test_a_planted_fault_is_found_although_counters_shift(layers, extra, level, factor, data):
    target = level(network(layers))
    key = data.draw(
        st.sampled_from([key for key in target.records if not key.startswith("Module")])
    )
    with tempfile.TemporaryDirectory() as scratch:
        case = CaseFolder(Path(scratch)).dump("golden", level(network(layers, extra=extra)))
        found = diagnose(case.dump("target", target.spoil(key, factor)).path)
        route, (_, _, api) = found.route, found.origins[0]
    assert (route, api) == ("E01" if key.endswith("forward") else "E02", key)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Tensor.__matmul__.3.forward", "Torch.bmm.0.forward"),
        ("NPU.npu_fusion_attention.0.forward", "Functional.scaled_dot_product_attention.0.forward"),
        ("Module.fc.RowParallelLinear.forward.0", "Module.fc.TERowParallelLinear.forward.0"),
        ("Module.module.module.fc.Linear.forward.0", "Module.fc.Linear.forward.0"),
        ("Module.0.fc.Linear.forward.0", "Module.fc.Linear.forward.0"),
        ("Module.fc.Linear.parameters_grad.4", "Module.fc.Linear.parameters_grad"),
    ],
)
def test_other_spellings_pair(ours, theirs):
    record = call(tensor(), out=tensor(2))
    assert [p.theirs.key for p in paired(Step({ours: record}), Step({theirs: record}))] == [theirs]


def test_user_mapping_pairs_a_custom_operator():
    record = call(tensor(), out=tensor(2))
    runs = Step({"NPU.my_act.0.forward": record}), Step({"Functional.gelu.0.forward": record})
    assert paired(*runs) == []
    assert len(paired(*runs, Mapping(apis={"NPU.my_act": "Functional.gelu"}))) == 1


def test_one_extreme_that_agrees_by_chance_does_not_pair_a_product():
    sines = tensor(0.25, shape=(8,))

    def product(size, **changes):
        return call(tensor(size, **changes), sines, out=tensor(size))

    target = Step({"Tensor.__mul__.0.forward": product(1, Max=1.0)})
    keys = ("Tensor.__mul__.0.forward", "Tensor.__mul__.1.forward")
    golden = Step(dict(zip(keys, (product(1, Max=1.01), product(2, Max=1.0)), strict=True)))
    assert [pair.theirs.key for pair in paired(target, golden)] == [keys[0]]


def test_without_modules_a_call_stays_in_its_own_micro_batch():
    def two_batches(sizes, extra=()):
        step, table, weight = Step(), tensor(3), tensor(0.1)
        for batch, size in enumerate(sizes):
            made = call(tensor(dtype="int64", requires_grad=False), table, out=tensor(5 + batch))
            step.add(f"Functional.embedding.{batch}.forward", made)
            step.add(f"Functional.linear.{batch}.forward", call(tensor(size), weight, out=tensor()))
        for key in extra:
            step.add(key, call(tensor(), out=tensor()))
        return step

    pairs = paired(two_batches([1, 1.0001]), two_batches([1.0001, 1], ["Torch.sqrt.0.forward"]))
    assert [p.theirs.key for p in pairs] == [p.ours.key for p in pairs] != []
