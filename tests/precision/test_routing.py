import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ascend_diag.precision import diagnose
from pytest_ascend_diag.precision._analysis.routing import PRIORITY, Symptom, choose

from ..cases import LOSSES, CaseFolder, megatron, off_from
from ..dumps import LINEAR, NAN, SILU, SILU_GRADIENT, network

symptoms = st.lists(st.sampled_from(PRIORITY[:-1]).map(Symptom))
onsets = st.none() | st.integers(0, 3)


@given(symptoms, st.randoms())
def test_the_order_of_the_symptoms_does_not_matter(found, random):
    shuffled = random.sample(found, len(found))
    assert choose(shuffled).route == choose(found).route


@given(symptoms)
def test_work_that_is_out_of_scope_takes_no_route(found):
    assert choose([*found, Symptom("unsupported", reason="inference")]).route == "unsupported"


@given(nan=onsets, unstable=onsets, loss=onsets, norm=onsets)
def test_exactly_one_route_by_priority_whichever_began_first(nan, unstable, loss, norm):
    def changed(values, since, factor):
        return [
            v * (factor if since is not None and i >= since else 1) for i, v in enumerate(values)
        ]

    losses, norms = changed(changed(LOSSES, loss, 1.2), nan, NAN), changed([1.234] * 4, norm, 3)
    with tempfile.TemporaryDirectory() as scratch:
        case = CaseFolder(Path(scratch)).logs("golden")
        case.logs("target", megatron(losses, changed(norms, nan, NAN)))
        case.logs("repeat", megatron(changed(losses, unstable, 1.00001), norms))
        records, chosen = case.records(), diagnose(case.path).route
    backward_first = norm is not None and (loss is None or norm < loss)
    rules = [
        (nan, "E04"),
        (unstable, "E08"),
        (norm if backward_first else None, "E02"),
        (loss, "E01"),
    ]
    assert chosen == next((route for onset, route in rules if onset is not None), "none")
    failed = [r for r in records.values() if r.stage == "route" and r.outcome == "failed"]
    assert len(failed) == (chosen != "none")


def test_dumps_route_when_the_logs_are_within_tolerance(case):
    assert (
        case.mismatch()
        .logs("target", off_from(0, 1.001))
        .logs("repeat", off_from(0, 1.001))
        .place()[0]
        == "E01"
    )


@pytest.mark.parametrize(("factor", "route"), [(1.0049, "none"), (1.0051, "E01")])
def test_first_loss_tolerance(case, factor, route):
    assert case.logs("golden").logs("target", off_from(0, factor)).place()[0] == route


def test_user_tolerance_counts(case):
    case.logs("golden").logs("target", off_from(0, 1.02))
    assert case.set(tolerance="3%").place()[0] == "none"


def test_late_fault_is_not_averaged_away(case):
    losses = [2.123456] * 200
    case.config("target", dtype="fp32").logs("golden", megatron(losses))
    verdict = case.logs("target", megatron([*losses[:-3], 2.2, 2.2, 2.2])).verdict()
    assert (verdict["route"], verdict["onset_step"]) == ("E01", 197)


def test_earlier_mismatch_is_mentioned_beside_a_nan(case):
    verdict = case.nan().dump("golden", network().spoil(LINEAR, 1.1)).verdict()
    assert verdict["route"] == "E04"
    assert verdict["also"] == [{"route": "E01", "step": 0, "rank": 0, "api": LINEAR}]


def test_what_a_fault_causes_is_no_second_fault(case):
    case.healthy().dump("target", network().spoil(SILU, 1.1))
    assert (case.verdict()["route"], case.verdict()["also"]) == ("E08", [])


@pytest.mark.parametrize(
    ("symptom", "route"),
    [
        ("loss is higher than on the GPU", "E01"),
        ("no NaN, but the loss drifts slowly", "E01"),
        ("grad norm does not match the baseline", "E02"),
        ("梯度与标杆对不齐", "E02"),
        ("loss出现NaN", "E04"),
        ("two runs differ between runs", "E08"),
        ("两次运行结果不一致", "E08"),
        ("loss differs after checkpoint resume", "unsupported"),
        ("loss converges slower than on the GPU", "E01"),
        ("loss differs between runs on NPU and GPU", "E01"),
        ("显存溢出", "unsupported"),
        ("training is slow", "unsupported"),
        ("NaN in a MindSpore model", "E04"),
        ("just checking the infrastructure", "none"),
    ],
)
def test_symptom_routes_where_the_evidence_cannot_test_it(case, symptom, route):
    assert case.dump("target").set(symptom=symptom).place()[0] == route


def test_inference_is_unsupported_even_with_nan(case):
    forward = network().spoil(SILU, NAN).only(lambda key: ".forward" in key)
    assert case.dump("target", forward).set(symptom="NaN in inference").place()[0] == "unsupported"


def test_dump_of_another_framework_is_unsupported(case):
    step = network().spoil(SILU_GRADIENT, NAN)
    step.framework = "mindspore"
    assert case.dump("target", step).place() == ("unsupported", None, None)


def test_out_of_memory_in_the_log_is_unsupported(case):
    log = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB\n"
    assert case.file("target/train.log", log).place()[0] == "unsupported"


def test_small_leap_after_the_dumped_steps_is_no_all_clear(case):
    case.dump("target").dump("golden").logs("golden").logs("target", off_from(2, 1.003))
    assert (case.verdict()["route"], case.verdict()["failed_gates"]) == (
        "E01",
        ["window_covers_onset"],
    )
    assert case.set(tolerance="1%").verdict()["route"] == "none"


def test_update_is_not_blamed_after_a_step_that_was_cut_short(case):
    keys = list(network().records)
    case.dump("target", network().only(lambda key: key in keys[:3])).dump("golden")
    case.dump("target", network().scale_weights(1.01), step=1).dump("golden", step=1)
    verdict = case.logs("golden").logs("target", megatron(LOSSES, [1.28] * 4)).verdict()
    assert (verdict["route"], verdict["failed_gates"]) == ("E02", ["dump_intact"])


@pytest.mark.parametrize(
    "symptom", ["NaN in vLLM inference", "已开启确定性计算", "not deterministic", "too slow"]
)
def test_evidence_outranks_the_description(case, symptom):
    case.dump("target", network().spoil(SILU, 1.1)).dump("golden")
    assert case.set(symptom=symptom).place() == ("E01", SILU, "kernel")


@pytest.mark.parametrize(
    ("dtype", "factors", "settings", "route"),
    [
        ("bfloat16", [1.006, 1.006, 1.012, 1.025], {}, "none"),
        ("bfloat16", [1.006, 1.006, 1.012, 1.025], {"tolerance": "1%"}, "E01"),
        ("float32", [1.006, 1.006, 1.012, 1.025], {}, "E01"),
        ("bfloat16", [1.001, 1.004, 1.015, 1.04], {}, "E01"),
        ("bfloat16", [1.03, 1.03, 1.03, 1.03], {}, "E01"),
    ],
    ids=["rounding", "tolerance_is_binding", "too_fine_a_dtype", "slow_drift", "too_large"],
)
def test_rounding_may_exceed_the_default_tolerance(case, dtype, factors, settings, route):
    case.dump("target", network(dtype=dtype)).dump("golden", network(dtype=dtype)).logs("golden")
    case.logs("target", megatron([a * b for a, b in zip(LOSSES, factors, strict=True)]))
    assert case.set(**settings).verdict()["route"] == route
    risks = [finding.id for finding in case.result("review::open_risks").findings]
    assert ("rounding_exceeds_tolerance" in risks) == (route == "none")


@pytest.mark.parametrize(
    ("symptom", "route"), [("出现\uff2e\uff41\uff2e", "E04"), ("not\xa0reproducible", "E08")]
)
def test_a_symptom_may_be_pasted_or_typed_in_full_width(case, symptom, route):
    assert case.dump("target").set(symptom=symptom).verdict()["route"] == route
