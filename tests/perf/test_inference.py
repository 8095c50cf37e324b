"""Discovery on models as inference engines run them."""

import pytest

from tools.profilelab.dense import Decoder
from tools.profilelab.device import LAYOUT_A, LEVEL0, Device

from .cases import TABLE, decoder

COLUMNS = pytest.mark.parametrize("columns", [LAYOUT_A, LEVEL0], ids=["full", "level0"])
# A norm that scales by one plus its weight follows an `Add`, as a pre-norm does.
MIXERS = {
    "delta_net": "MatMulV2 MatMulV2 ConcatD Conv2D Swish Sigmoid Exp Neg SoftplusV2 Mul Slice "
    "Mul ReduceSum Add Rsqrt Mul Exp Mul ReduceSum Sub Add RmsNorm:128 SwiGlu MatMulV2",
    "mamba": "MatMulV2 Transpose Conv2D Swish MatMulV2 MatMulV2 SoftplusV2 Exp Mul Mul MatMulV2",
    "mamba2": "MatMulV2 causal_conv1d_update SoftplusV2 Exp Mul Cumsum Mul Cast ReduceSum Mul Add "
    "RmsNorm:128 MatMulV2",
    "attn": "MatMulV2 RotaryMul FlashAttentionScore MatMulV2",
    "mlp": "MatMulV2 SwiGlu MatMulV2",
}


def model(layers, passes=1):
    device = Device(step=None)
    for number in range(passes):
        device.run("GatherV2", 5, "32000,1024;8")
        for kind in " ".join(layers).split():
            named = kind if kind in ("attn", "mlp") else "mixer"
            with device.component(named, f"pass{number}" if passes > 1 else "main"):
                for kernel in f"RmsNorm {MIXERS[kind]} Add".split():
                    name, _, width = kernel.partition(":")
                    device.run(name, 10, f"8,{width or 1024}")
        for name in ("RmsNorm", "MatMulV2", "ArgMaxV2"):
            device.run(name, 10, "8,1024")
    return device


@COLUMNS
@pytest.mark.parametrize("passes", [1, 3])
@pytest.mark.parametrize(
    "layers",
    [
        ["delta_net mlp", "delta_net mlp", "attn mlp"] * 2,
        ["mamba"] * 4,
        ["mamba2"] * 4,
        ["mamba2", "attn mlp", "mamba2 mlp"] * 2,
    ],
    ids=lambda layers: layers[0],
)
def test_a_mixer_needs_no_attention_kernel(case, columns, layers, passes):
    case.profile(model(layers, passes), columns)
    assert case.found() == case.device.truth()


@COLUMNS
@pytest.mark.parametrize("eager", [False, True], ids=["fused", "eager"])
@pytest.mark.parametrize("head", [False, True], ids=["joined", "after a head"])
def test_only_one_of_two_towers_normalises_its_queries_and_keys(case, columns, eager, head):
    device = Device()
    Decoder(device, eager=eager).forward("pass0", head=head)
    Decoder(device, layers=6, eager=eager, qk_norm=True).forward("pass1")
    assert [rest for _, *rest in case.profile(device, columns).found()] == [
        rest for _, *rest in device.truth()
    ]


@COLUMNS
@pytest.mark.parametrize("norms", ["MatMulV2 RmsNorm RmsNorm", "RmsNorm MatMulV2 RmsNorm"])
def test_the_projections_of_a_cross_attention_are_no_mlp(case, columns, norms):
    device = Device()
    attention = f"MatMulV2 MatMulV2 {norms} FlashAttentionScore MatMulV2"
    for kind in ("attn", "attn", "mlp") * 4:
        with device.component(kind, "main"):
            for name in f"LayerNormV3 {attention if kind == 'attn' else MIXERS[kind]} Add".split():
                device.run(name, 10, "8,1024")
    assert case.profile(device, columns).found() == device.truth()


@COLUMNS
def test_numbered_fusions_are_one_operator(case, columns):
    device = decoder()
    for number, launch in enumerate(x for x in device.launches if x.name == "SwiGlu"):
        launch.name, launch.original = "AutomaticBufferFusionOp", f"Swish_{number}Mul_{number + 3}"
    assert case.profile(device, columns).found() == device.truth()
    kernels = case.diagnosis().kernels
    assert kernels.operator[kernels.cluster == "activation"].tolist() == ["SwishMul"] * 4


def test_a_first_layer_with_shared_work_is_of_the_usual_type_and_no_outlier(case):
    device = Device()

    class Graph(Decoder):
        def _open(self):
            super()._open()
            if len(device.launches) == 2:
                for name in ["Cos", "Sin", "Tile", "Pack", "Range", "Greater", "Select", "Fill"]:
                    device.run(name, 60)

    assert case.profile(Graph(device).forward()).found() == device.truth()
    assert case.verdict()["slow_layers"] == []


def test_a_norm_in_nz_layout_has_its_true_width(case):
    device = decoder(qk_norm=True)
    device.components[2][2][0].inputs = "64,128,16,16"
    table = device.table((*LAYOUT_A, "Input Formats"))
    lines = (x.replace(",ND", ",FRACTAL_NZ") if "16,16" in x else x for x in table.splitlines(True))
    assert case.write(TABLE, "".join(lines)).found() == device.truth()


def test_a_capture_without_step_marks_is_split_into_its_repeats(case):
    device = Device(step=None, jitter=0)
    for tokens in (1, 1, 1):
        Decoder(device, tokens=tokens).forward()
    verdict = case.profile(device).verdict()
    assert [repeat["rows"] for repeat in verdict["repeats"]] == [[0, 59], [60, 119], [120, 179]]
    assert verdict["step_time_us"] == pytest.approx(verdict["span_us"] / 3, abs=1)


def test_repeats_need_no_layers_and_layers_are_no_repeats(case):
    device = Device(step=None)
    for name in ["Cast", "Conv2D", "Relu", "Conv2D", "MaxPool", "MatMulV2"] * 4:
        device.run(name)
    assert len(case.profile(device).verdict()["repeats"]) == 4
    device = Decoder(Device(step=None), layers=30).forward(head=False)
    assert case.profile(device).verdict()["repeats"] == []
