import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_ascend_diag.perf._analysis import clusters, intervals
from pytest_ascend_diag.perf._analysis.outliers import OutlierTest
from pytest_ascend_diag.perf._outputs.metrics import metrics, summary
from pytest_ascend_diag.perf._outputs.split_plan import plan_splits
from pytest_ascend_diag.perf._readers.user_files import OutlierRule
from pytest_ascend_diag.perf._settings import OutlierSize
from tools.profilelab.device import Device

from .cases import decoder
from .side_streams import with_side_stream

INTERVALS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=8)


def moments(intervals):
    return {moment for start, end in intervals for moment in range(start, end)}


@given(INTERVALS, INTERVALS)
def test_interval_arithmetic_agrees_with_sets(first, second):
    ours, theirs = intervals.union(first), intervals.union(second)
    assert (moments(ours), intervals.length(ours)) == (moments(first), len(moments(first)))
    assert intervals.shared(ours, theirs) == len(moments(first) & moments(second))


NAMES = (
    "RmsNorm AddRmsNorm MatMulV2 FlashAttentionScore SwiGlu Add Rsqrt ReduceMean SoftmaxV2 "
    "GroupedMatmul SwiGluGrad ApplyAdamW hcom_send_ GatherV2"
)
KERNELS = st.tuples(
    st.sampled_from(NAMES.split()), st.sampled_from("23"), st.integers(0, 9), st.integers(-9, 3)
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(st.lists(st.tuples(st.integers(0, 60), KERNELS), max_size=25))
def test_splits_part_the_kernels_and_the_overview_the_time(case, inserted):
    device = decoder(jitter=0)
    moments = [launch.start for launch in device.launches] + [device.now]
    for position, (name, stream, us, offset) in inserted:
        device.now = moments[position] + offset * 1000
        device.run(name, us, stream=stream)
    found = case.profile(device).diagnosis()
    step, structure = found.step, found.structure
    plan = plan_splits(step, structure.components, structure.stretches, structure.suspected)
    assert sorted(k.index for split in plan for k in split.kernels) == list(
        range(len(step.kernels))
    )
    assert len({split.name for split in plan}) == len(plan)
    homes = [k for one in (*structure.components, *structure.parts) for k in one.kernels]
    assert sorted(k.index for k in homes + found.unmatched.kernels) == list(
        range(len(step.kernels))
    )
    parts = found.shares
    assert sum(part.time for part in parts) == intervals.span(step.kernels)
    assert min(min(part.computing, part.communicating, part.idle) for part in parts) >= 0
    for section in found.sections:
        busy = [intervals.busy(instance.timed) for instance in section.instances]
        assert [
            t - b for t, b in zip(section.total.values, section.bubble.values, strict=True)
        ] == busy


@pytest.mark.parametrize(
    ("us", "rule", "expected"),
    [
        ([100], {}, []),
        ([100, 100, 150], {}, []),
        ([100, 100, 151], {}, [2]),
        ([100, 100, 20], {}, []),
        ([100, 100, 110, 110, 110, 110, 100, 125], {}, []),
        ([100, 100, 110, 110, 110, 110, 84, 126], {}, [6, 7]),
        ([100, 100, 110, 110, 110, 110, 84, 126], {"k": 3}, []),
        ([100, 100, 100, 200], {"method": "z"}, [3]),
        ([100, 100, 100, 200], {"method": "z", "k": 2}, []),
        ([100] * 7 + [105], {}, [7]),
        ([100] * 7 + [104.9], {}, []),
        ([3] * 7 + [5], {}, [7]),
        ([3] * 7 + [4.9], {}, []),
    ],
)
def test_outliers(us, rule, expected):
    test = OutlierTest(OutlierRule(**rule), OutlierSize())
    assert test.positions([round(value * 1000) for value in us]) == expected


def test_statistics_are_of_the_population_and_interpolated():
    found = summary([1e6, 2e6, 3e6, 6e6])
    assert (found["median_ms"], found["mean_ms"], found["p95_ms"]) == (2.5, 3, 5.55)
    assert found["std_ms"] == pytest.approx(3.5**0.5)


def section_of(case):
    return metrics(case.diagnosis())["sections"][0]


def medians(case):
    section = section_of(case)
    return {item["name"]: item["metric"]["median_ms"] * 1000 for item in section["sub_items"]}


def test_wall_bubble_and_overlap_of_two_streams(case):
    rules = {
        "side": [{"op_name": "Shared"}],
        "none": [{"op_name": "X"}],
        "main": [{"catch_all": True}],
    }
    with_side_stream(case).rules(part=rules)
    assert medians(case) == pytest.approx({"side": 19, "none": 0, "main": 297, "bubble": 2})
    overlap = section_of(case)["overlap"]
    assert (overlap["median_gap_ms"], overlap["top_pairs"][0]["median_overlap_ms"]) == (
        0.019,
        0.019,
    )


@pytest.mark.parametrize(
    ("rules", "us"),
    [
        ([{"op_name": "MatMul"}], 0),
        ([{"op_name_regex": "Mul"}], 230),
        ([{"op_name_regex": "Mul", "input_shapes_contains": "8192,"}], 150),
        ([{"output_shapes_regex": "^2048,4096$"}, {"op_name": "Add"}], 50),
        ([{"input_shapes_regex": "^2048,4096;", "output_shapes_contains": "1024"}], 80),
        ([{"op_name": "Add", "catch_all": True}], 292),
    ],
)
def test_every_key_of_a_rule_must_hold_and_any_rule_may(case, rules, us):
    case.profile(decoder(jitter=0)).rules(mlp={"picked": rules, "rest": [{"catch_all": True}]})
    assert [medians(case)[name] for name in ("picked", "rest")] == pytest.approx([us, 292 - us])


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (
            [{"op_nmae": "Add"}],
            "net_spec.json:8, key component_clusters.mlp.0.rules.0.op_nmae: unknown key. Did you "
            "mean op_name?",
        ),
        ([{}], "no condition"),
        ([], "at least 1 item"),
        ([{"op_name_regex": "("}], "not a regular expression"),
    ],
)
def test_bad_rules_are_an_error_and_the_defaults_step_in(case, rules, words):
    assert words in case.profile().rules(mlp={"a": rules}).said("clusters::rules_valid")
    assert "matmul" in medians(case)


def test_a_pattern_cannot_hang_the_run(case, monkeypatch):
    monkeypatch.setattr(clusters, "_PATTERN_SECONDS", 0.05)
    device = decoder()
    device.launches[2].inputs = "1" * 60
    case.profile(device).rules(attn={"a": [{"input_shapes_regex": r"^(1|11|\d)+\D$"}]})
    assert "takes too long" in case.said("clusters::rules_valid")


def test_time_between_components_is_shown(case):
    gaps = metrics(case.profile(decoder(gap_us=7)).diagnosis())["between_components"]
    assert [(g["after"], g["metric"]["count"], g["metric"]["median_ms"]) for g in gaps] == [
        ("attn", 4, 0.007),
        ("mlp", 3, 0.007),
    ]


def theory_case(case, decisions=None):
    rows = with_side_stream(case).device.rows()
    lines = [
        f"{row},{50 if x.stream == '2' else 7},{x.name != 'Gamma'}" for row, x in enumerate(rows)
    ]
    case.write(
        "operator_analysis.csv",
        "\n".join(["Org Index,theoretical_total_time_us,Supported", *reversed(lines)]),
    )
    case.json("theory_stream_decisions.json", decisions or [])
    return section_of(case)["total"]["theoretical"]


def test_theory_sums_the_supported_kernels_of_the_busiest_stream(case):
    found = theory_case(case)
    assert (found["median_theoretical_ms"], found["missing_theory_count"]) == (0.1, 4)
    assert found["missing_semantic_note_count"] == 4


def test_an_exact_decision_beats_a_general_one_and_half_a_place_never_applies(case):
    row = {"component_type": "part", "sub_item": "TOTAL"}
    decisions = [
        row | {"phase": "main", "layer_idx": 1, "selected_stream": 3, "semantic_note": "shared"},
        row | {"layer_idx": 2, "selected_stream": "3"},
        row | {"semantic_note": "main"},
    ]
    found = theory_case(case, {"decisions": decisions})
    assert [one["effective_theoretical_us"] for one in found["per_instance"]] == [100, 7, 100, 100]
    assert found["semantic_notes"] == ["main", "shared"]
    assert "apply to nothing" in case.said("theory::critical_streams")


def test_an_analysis_without_indices_must_have_the_profiles_rows(case):
    case.profile().write("operator_analysis.csv", "Theoretical Operator Time(us)\n1\n2\n")
    assert "has 2 rows and no org_index, but the profile has 60" in case.said("theory::available")


def test_an_analysis_of_another_profile_is_refused(case):
    case.profile().write("operator_analysis.csv", "Name,Theoretical Operator Time(us)\nConv2D,1\n")
    assert "operator_analysis.csv:2: this row is Conv2D" in case.said("theory::available")


@pytest.mark.parametrize(
    ("name", "inputs", "outputs", "us"),
    [
        ("MatMulV2", "4000,2000;1000,2000", "4000,1000", 2 * 4000 * 2000 * 1000 / 100e6),
        (
            "BatchMatMul",
            "8,2000,1000;8,1000,2000",
            "8,2000,2000",
            2 * 8 * 2000 * 1000 * 2000 / 100e6,
        ),
        (
            "MatMulV2",
            "4,7168;96,448,16,16",
            "4,1536",
            2 * (4 * 7168 + 7168 * 1536 + 4 * 1536) / 1e6,
        ),
        ("Add", "1000,1000;1000,1000", "1000,1000", 6),
        ("GatherV2", "100000,1000;1000", "1000,1000", 4),
        (
            "FlashAttentionScore",
            "4096,1,1024;4096,1,512;4096,1,512",
            "1,8,4096,8",
            4 * 4096**2 * 1024 / 100e6,
        ),
        (
            "FlashAttentionScore",
            "1,8,4096,128;1,8,4096,128;1,8,4096,128;2048,2048",
            "1,8,4096,8",
            2 * 4096**2 * 1024 / 100e6,
        ),
        ("FusedInferAttentionScore", "4,32,128;900,128,1024;900,128,1024", "4,32,128", None),
        ("GroupedMatmul", "512,7168;4,7168,4096", "512,4096", None),
        ("hcom_allReduce_", "", "", None),
    ],
)
def test_the_roofline(case, name, inputs, outputs, us):
    device = Device()
    device.run(name, 10, inputs, outputs)
    case.profile(device).set(chip="Ascend910B4", peaks={"cube_tflops": 100, "memory_tb_per_s": 1})
    found = case.diagnosis()
    assert found.theory.of_kernel(found.step.kernels[0]) == (
        us and pytest.approx((us + 1) * 1000, abs=1)
    )


@pytest.mark.parametrize(
    ("chip", "words"), [("910B5", "Did you mean 910b"), ("910B1", "Give it under peaks")]
)
def test_a_chip_without_peaks_is_an_error(case, chip, words):
    assert words in case.profile().set(chip=chip).said("theory::available")


def test_raw_ops_details_keep_every_cell_with_the_theory(case):
    case.profile(decoder(jitter=0)).set(chip="910B2").run()
    first = json.loads((case.path / "raw_ops_details.json").read_text())["operators"][0]
    assert first["start_time_us_raw"] == "1767225600000001.123"
    assert (first["duration_us"], first["stream_id"], first["bound_type"]) == (20, "2", "memory")
    assert case.read("raw_ops.json")["operators"][1]["input_shapes"] == "2048,1024"


@pytest.mark.parametrize(("dtype", "tflops"), [("DT_BF16", 353.9), ("FLOAT16", 376), ("INT8", 752)])
def test_each_data_type_has_its_own_peak(case, dtype, tflops):
    device = Device()
    device.matmul(8000, 8000, 8000, 10)
    case.write("kernel_details.csv", device.table().replace("DT_BF16", dtype)).set(chip="910B2")
    found = case.diagnosis()
    assert found.theory.of_kernel(found.step.kernels[0]) == pytest.approx(
        2 * 8000**3 / tflops / 1000 + 1000, abs=1
    )
