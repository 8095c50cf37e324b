"""What lies outside the forward layers, and what is most worth fixing."""

import itertools

import pytest

from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import Decoder, pipeline_training
from tools.profilelab.device import LAYOUT_A, LEVEL0, Device

from .cases import decoder, with_strays


def parts(case):
    return case.diagnosis().structure.parts


def last_stage(recompute=False):
    model = Decoder(Device())
    for _ in range(2):
        model.device.run("hcom_batchSendRecv_", 300)
        model.forward()
        model.loss()
        for name in ("MatMulV2", "MatMulV2", "RmsNormGrad", "Add"):
            model.device.run(name, 300)
        model.backward(recompute)
    model.update()
    return model.device


@pytest.mark.parametrize("columns", [LAYOUT_A, LEVEL0], ids=["full", "level0"])
@pytest.mark.parametrize("recompute", [False, True])
def test_every_kernel_of_a_last_stage_has_a_home(case, columns, recompute):
    found = case.profile(last_stage(recompute), columns).diagnosis()
    layer = ["recompute"] * recompute + ["backward/mlp", "backward/attn"]
    batch = ["pipeline", "embedding", "head", "loss", "backward/head", *layer * 4]
    assert [part.kind for part in found.structure.parts] == [*batch, *batch, "optimizer"]
    assert found.unmatched.kernels == []


@pytest.mark.parametrize("recompute", [False, True])
def test_backward_layers_count_down_and_end_with_their_norms_gradient(case, recompute):
    case.profile(pipeline_training(Device(), layers=3, recompute=recompute))
    layers = [part for part in parts(case) if part.type in ("attn", "mlp")]
    assert [(p.phase, p.layer, p.type) for p in layers] == list(
        itertools.product(["backward_mb0", "backward_mb1"], [2, 1, 0], ["mlp", "attn"])
    )
    assert {(len(p.kernels), p.kernels[-2].name) for p in layers} == {(7, "RmsNormGrad")}


def test_backward_layers_without_a_fused_norm(case):
    device = pipeline_training(Device(), layers=3)
    for launch in device.launches:
        launch.name = launch.name.replace("RmsNormGrad", "Mul")
    layers = [part for part in parts(case.profile(device)) if part.layer is not None]
    assert [(p.type, len(p.kernels)) for p in layers[:5]] == [("mlp", 7), ("attn", 7)] * 2 + [
        ("mlp", 7)
    ]


def test_inference_has_embedding_head_and_sampling(case):
    rows = [(p["type"], p["rows"]) for p in case.profile().verdict()["parts"]]
    assert rows == [("embedding", [0]), ("head", [57, 58]), ("sampling", [59])]


def test_each_layer_shows_forward_beside_backward(case):
    table = case.profile(pipeline_training(Device())).view()["page"]["both_passes"]
    assert table["kinds"] == ["attn", "backward/attn", "mlp", "backward/mlp"]
    assert table["rows"][3]["times"][1] == pytest.approx(636_000, rel=0.02)


@pytest.mark.parametrize(
    ("count", "us", "closed", "offered"),
    [(1, 10, False, False), (8, 1, True, True), (1, 500, True, True), (1, 5000, True, False)],
)
def test_the_gate_weighs_time_and_never_offers_most_of_a_step(case, count, us, closed, offered):
    case.profile(with_strays(count=count, us=us))
    assert (case.result("clusters::few_unmatched").status == "failed") == closed
    assert ("accept_unmatched" in case.said("clusters::few_unmatched")) == offered
    assert ("--accept-unmatched" in case.said("structure::acknowledged")) == offered


def slowed(name, us):
    device = decoder()
    device.run(name, us)
    return device


@pytest.mark.parametrize(
    ("device", "bound", "first", "saving_us"),
    [
        (decoder(gap_us=100), "host", "launch_gaps", 5900),
        (slowed("hcom_allReduce_", 9000), "communication", "exposed_communication", 9000),
        (slowed("MoeDistributeDispatchV2", 9000), "communication", "exposed_communication", 9000),
        (slowed("LcalAllReduce", 9000), "communication", "exposed_communication", 9000),
        (slowed("Transpose", 900), "compute", "data_movement", 920),
        (pipeline_training(Device(), recompute=True), "compute", "recompute", 5500),
    ],
)
def test_what_limits_the_step_and_what_to_fix_first(case, device, bound, first, saving_us):
    found = case.profile(device).diagnosis()
    assert (found.time.bound, found.advice[0].id) == (bound, first)
    assert found.advice[0].saving / 1000 == pytest.approx(saving_us, rel=0.03)


def test_a_long_stop_is_told_from_launch_gaps(case):
    device = decoder()
    device.now += 5_000_000
    device.run("Late")
    assert "before Late in CSV row 62" in str(case.profile(device).diagnosis().advice[0].text)


def test_work_on_the_ai_cpu_is_not_the_hosts_fault(case):
    device = decoder()
    device.run("Index", 9000, core="AI_CPU")
    device.run("Add")
    found = case.profile(device).diagnosis()
    assert (found.time.bound, found.advice[0].id) == ("compute", "ai_cpu")


@pytest.mark.parametrize(("name", "is_outlier"), [("Dispatch", False), ("GroupedMatmul", True)])
def test_a_first_layer_that_only_waits_is_no_outlier(case, name, is_outlier):
    device = mla_moe_mtp(Device(), 0, 6, 0)
    first = next(launch for launch in device.launches if name in launch.name)
    for launch in device.launches:
        launch.end += 5_000_000 * (launch is first or launch.start > first.start)
        launch.start += 5_000_000 * (launch.start > first.start)
    verdict = case.profile(device).verdict()
    assert ({"type": "moe", "phase": "main", "layer": 0} in verdict["slow_layers"]) == is_outlier
    assert (case.diagnosis().advice[0].id == "late_rank") != is_outlier


def test_the_tables_for_notebooks(case):
    found = case.profile(pipeline_training(Device(jitter=0), layers=2)).diagnosis()
    attention = found.kernels[found.kernels.cluster == "attention"]
    assert attention.groupby("layer").duration_us.sum().to_dict() == {0: 400, 1: 400}
    assert found.components.groupby("type").total_us.median()["mlp"] == 296
    assert found.parts.type.value_counts()["optimizer"] == 1
    assert found.ranks.communication_us.tolist() == [2100]
