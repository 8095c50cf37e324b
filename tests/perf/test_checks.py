"""Every check on evidence that passes, that it objects to, and that is missing."""

import pytest

from pytest_ascend_diag.perf import _investigation
from tools.profilelab.cluster import Job
from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import Decoder
from tools.profilelab.device import LEVEL0, Device

from ..cases import registry
from .cases import TABLE, decoder, sample, spec, with_strays
from .side_streams import with_side_stream

ATTN, MLP = sample(range(1, 10)), sample(range(10, 15))
LAYERS = [["attn", "mlp"]] * 4


def empty(case):
    return case


def plain(case):
    return case.profile()


def described(case):
    return case.described()


def flat(case):
    device = Device()
    device.run("Conv2D")
    return case.profile(device)


def steps(*slowdowns):
    def build(case):
        device = Device()
        for device.step, device.slowdown in enumerate(slowdowns):
            Decoder(device).forward()
        return case.profile(device).set(step=0 if slowdowns[0] > 1 else None)

    return build


def vendor(share):
    def build(case):
        busy = sum(launch.end - launch.start for launch in case.profile().device.launches) / 1000
        header = "Step,Computing,Communication(Not Overlapped)"
        return case.write("prof/step_trace_time.csv", f"{header}\n1,{busy * share},0\n")

    return build


def lone_fragment(case):
    device = decoder()
    device.run("HcomAllGather", stream="9", original="AivKernel")
    return case.profile(device)


def with_samples(**samples):
    return lambda case: case.described(**{"attn": [ATTN], "mlp": [MLP]} | samples)


def with_spec(structure):
    return lambda case: case.described(structure)


def without_layer_2(case):
    structure = spec(("main", LAYERS))
    del structure["phases"][0]["layer_compositions"][2]
    return case.described(structure)


def overlapping(case):
    structure = spec(("main", LAYERS))
    structure["phases"][0]["layer_compositions"][0]["layer_indices"] = [0, 1]
    return case.described(structure)


def two_passes(tokens, stream="2"):
    device = decoder()
    device.stream = stream
    return Decoder(device, tokens=tokens).forward()


def other_shapes(case):
    return case.profile(two_passes(1)).described(spec(("a", LAYERS), ("b", LAYERS)))


def wrong_stream_shapes(case):
    case.profile(two_passes(1, "7"))
    return case.described(attn=[sample(range(1, 10), "7")], mlp=[MLP])


def after_a_run(build, then):
    def both(case):
        build(case).run()
        return then(case.set(label="second"))

    return both


def reprofiled(**model):
    return after_a_run(described, lambda case: case.profile(decoder(seed=1, **model)))


def slow_layer(case):
    return case.profile(mla_moe_mtp(Device(), slow_layer=4))


def theory_of(share):
    def build(case):
        times = [(x.end - x.start) / 1000 * share for x in case.profile().device.rows()]
        rows = "\n".join(["Theoretical Operator Time(us)", *map(str, times)])
        return case.write("operator_analysis.csv", rows)

    return build


def trace(cut=None):
    return lambda case: case.write("prof/trace_view.json", case.profile().device.trace()[:cut])


def budget(slowdown):
    def rerun(case):
        case.set(baseline="runs/20260101-000000/metrics.json", budget="5%")
        return case.profile(decoder(slowdown=slowdown))

    return after_a_run(plain, rerun)


def moves(case):
    device = decoder()
    for launch in device.launches:
        launch.name = launch.name.replace("RotaryPositionEmbedding", "Transpose")
    return case.profile(device)


def side(**how):
    return lambda case: with_side_stream(case, **how)


def annotated(key):
    return lambda case: case.profile().json("annotations.json", {key: {"confidence": "high"}})


def rules(**rule):
    return lambda case: case.profile().rules(attn={"all": [rule]}, mlp={"all": [rule]})


def job(**how):
    def build(case):
        Job(**how).write(case.path / "prof")
        return case.profile(name="prof/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv")

    return build


def pipes(busy):
    rows = "".join(f"MatMulV2,{n * 101},100,{busy * 100},10\n" for n in range(3))
    header = "Name,Start Time(us),Duration(us),aic_mac_time(us),aic_scalar_time(us)\n"
    return lambda case: case.write(TABLE, header + rows)


F, W = "failed", "warned"
# The check: what passes; what it objects to, with the status and the finding; what is missing.
CHECKS = {
    "input::profile_found": (
        plain,
        lambda c: c.write("trace_view.json", "[]"),
        F,
        "no_profile",
        None,
    ),
    "input::profile_chosen": (
        plain,
        lambda c: c.profile().profile(name=f"b/{TABLE}"),
        F,
        "several_profiles",
        empty,
    ),
    "input::step_readable": (plain, lambda c: c.write(TABLE, "a,b\n"), F, "unreadable_file", empty),
    "step::stable": (steps(1, 1, 1), steps(2, 1, 1), W, "unsteady_step", plain),
    "step::fragments_covered": (slow_layer, lone_fragment, W, "fragments_kept", empty),
    "step::agrees_with_step_trace": (vendor(1), vendor(1.01), W, "step_trace_differs", plain),
    "ranks::complete": (job(), job(without=[2]), W, "ranks_missing", plain),
    "ranks::balanced": (job(), job(computing={1: 1.3}), W, "slow_card", plain),
    "structure::inputs_complete": (
        described,
        lambda c: c.described().json("inputs.json", {}),
        F,
        "unreadable_file",
        plain,
    ),
    "structure::layers_disjoint": (described, overlapping, F, "unreadable_file", plain),
    "structure::samples_complete": (
        described,
        lambda c: c.described(attn=[ATTN]),
        F,
        "unreadable_file",
        plain,
    ),
    "structure::one_primary_stream": (
        described,
        with_samples(mlp=[MLP, MLP]),
        F,
        "unreadable_file",
        plain,
    ),
    "structure::samples_current": (
        reprofiled(),
        reprofiled(layers=6),
        F,
        "samples_outdated",
        described,
    ),
    "structure::layers_found": (plain, flat, W, "nothing_repeats", empty),
    "structure::acknowledged": (described, plain, F, "structure_unconfirmed", flat),
    "matching::primary_streams_found": (
        described,
        with_samples(mlp=[MLP | {"stream_id": 9}]),
        F,
        "primary_stream_missing",
        plain,
    ),
    "matching::sample_ends_agree": (
        with_samples(mlp=[MLP | {"head_op": "RmsNorm"}]),
        with_samples(mlp=[MLP | {"tail_op": "Mul"}]),
        F,
        "sample_ack_mismatch",
        plain,
    ),
    "matching::samples_within_blocks": (
        described,
        with_samples(attn=[sample(range(3, 12))], mlp=[sample(range(12, 17))]),
        W,
        "sample_straddles_blocks",
        plain,
    ),
    "matching::stream_shapes_agree": (
        described,
        wrong_stream_shapes,
        F,
        "stream_shape_mismatch",
        plain,
    ),
    "matching::instance_shapes_agree": (described, other_shapes, W, "low_shape_confidence", plain),
    "matching::schedule_complete": (
        described,
        without_layer_2,
        F,
        "composition_schedule_missing",
        plain,
    ),
    "matching::composition_agrees": (
        described,
        with_spec(spec(("main", LAYERS[:3]))),
        F,
        "composition_mismatch",
        plain,
    ),
    "matching::memberships_disjoint": (
        described,
        with_samples(mlp=[sample(range(9, 14))]),
        F,
        "op_membership_conflict",
        plain,
    ),
    "matching::auxiliary_streams_found": (
        side(),
        side(absent_in=2),
        W,
        "auxiliary_stream_missing",
        plain,
    ),
    "matching::auxiliary_pairing_unique": (
        side(),
        side(twice_in=2),
        F,
        "auxiliary_stream_ambiguous",
        plain,
    ),
    "matching::auxiliary_streams_in_time": (
        side(),
        side(delay_us=9000),
        F,
        "auxiliary_stream_temporally_displaced",
        plain,
    ),
    "matching::components_declared": (
        described,
        lambda c: c.described(spec(("main", [["attn"]] * 4)), attn=[ATTN]),
        W,
        "suspected_undeclared_component",
        plain,
    ),
    "clusters::rules_valid": (
        rules(catch_all=True),
        rules(op_nmae="Add"),
        F,
        "unreadable_file",
        plain,
    ),
    "clusters::few_unmatched": (
        plain,
        lambda c: c.profile(with_strays()),
        F,
        "too_many_unmatched",
        flat,
    ),
    "clusters::kernels_clustered": (plain, rules(op_name="Add"), W, "kernels_unclustered", flat),
    "clusters::coverage": (plain, lambda c: c.profile(decoder(gap_us=30)), W, "low_coverage", flat),
    "clusters::overlap": (plain, slow_layer, W, "large_overlap", flat),
    "clusters::displaced_streams": (side(), side(delay_us=9000), W, "displaced_stream", flat),
    "clusters::outlier_layers": (plain, slow_layer, W, "slow_layer", flat),
    "theory::available": (
        theory_of(1),
        lambda c: c.profile(None, LEVEL0).set(chip="910B2"),
        W,
        "no_theory",
        plain,
    ),
    "theory::critical_streams": (
        theory_of(1),
        lambda c: slow_layer(c).set(chip="910B2"),
        W,
        "semantic_note_required",
        plain,
    ),
    "splits::cover_every_kernel": (slow_layer, None, F, "splits_not_a_partition", empty),
    "splits::trace_sliced": (trace(), trace(cut=-40), F, "unreadable_file", plain),
    "insights::module_bubble": (
        plain,
        lambda c: c.profile(decoder(gap_us=30)),
        W,
        "module_bubble",
        flat,
    ),
    "insights::operator_jitter": (plain, slow_layer, W, "operator_jitter", flat),
    "insights::theoretical_deviation": (
        theory_of(0.9),
        theory_of(0.3),
        W,
        "theoretical_deviation",
        plain,
    ),
    "insights::vector_sequence": (
        plain,
        lambda c: c.profile(decoder(eager=True)),
        W,
        "vector_sequence",
        empty,
    ),
    "insights::tensor_movement": (plain, moves, W, "tensor_movement", empty),
    "insights::pipe_utilisation": (pipes(0.9), pipes(0.2), W, "idle_pipes", plain),
    "insights::annotations_apply": (
        annotated("persistent:attn"),
        annotated("persistent:atn"),
        W,
        "annotation_unused",
        plain,
    ),
    "history::change": (reprofiled(), reprofiled(activation="Gelu"), W, "profile_changed", plain),
    "history::comparable": (
        reprofiled(),
        lambda c: c.profile().write("runs/old/metrics.json", "{"),
        F,
        "unreadable_file",
        plain,
    ),
    "history::within_budget": (budget(1.04), budget(1.06), F, "over_budget", plain),
}


def test_the_table_has_every_check():
    assert list(CHECKS) == [check.id for check in registry().checks("perf")]


@pytest.mark.parametrize("check", CHECKS)
def test_passes(case, check):
    result = CHECKS[check][0](case).result(check)
    assert result.status == "passed", result.message


@pytest.mark.parametrize("check", [check for check, row in CHECKS.items() if row[1]])
def test_objects(case, check):
    _, build, status, finding, _ = CHECKS[check]
    result = build(case).result(check)
    assert result.status == status, result.message
    assert finding in [found.id for found in result.findings]


@pytest.mark.parametrize("check", CHECKS)
def test_without_its_evidence(case, check):
    build = CHECKS[check][-1]
    assert (build or empty)(case).result(check).status == ("skipped" if build else "failed")


def test_a_split_that_loses_a_row_is_noticed(case, monkeypatch):
    plan = _investigation.plan_splits
    monkeypatch.setattr(_investigation, "plan_splits", lambda *of: plan(*of)[1:])
    assert "The rows 0 are not in exactly one split" in case.profile().said(
        "splits::cover_every_kernel"
    )
