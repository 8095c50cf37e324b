import pytest

from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import Decoder, pipeline_training
from tools.profilelab.device import LAYOUT_A, LEVEL0, Device

from .cases import decoder

NO_STEP_OR_CORE = tuple(c for c in LAYOUT_A if c not in ("Step Id", "Accelerator Core", "Type"))
COLUMNS = pytest.mark.parametrize(
    "columns", [LAYOUT_A, LEVEL0, NO_STEP_OR_CORE], ids=["full", "level0", "unmarked"]
)


@COLUMNS
@pytest.mark.parametrize("eager", [False, True], ids=["fused", "eager"])
@pytest.mark.parametrize(
    "model",
    [
        {},
        {"layers": 2},
        {"qk_norm": True},
        {"sandwich": True},
        {"sandwich": True, "qk_norm": True},
        {"tensor_parallel": True},
        {"eager_experts": True, "layers": 6},
        {"activation": "CustomKernel"},
    ],
    ids=str,
)
def test_components_start_at_their_pre_norm(case, columns, eager, model):
    case.profile(decoder(eager=eager, **model), columns)
    assert case.found() == case.device.truth()


@COLUMNS
@pytest.mark.parametrize("shape", [(3, 3, 3), (1, 1, 3), (1, 8, 1), (3, 3, 0)], ids=str)
def test_a_decode_on_many_streams_with_mtp(case, columns, shape):
    case.profile(mla_moe_mtp(Device(jitter=0.4), *shape), columns)
    assert case.found() == case.device.truth()


def test_mtp_runs_are_the_layers_of_one_phase(case):
    components = case.profile(mla_moe_mtp(Device())).verdict()["components"]
    assert [c["layer"] for c in components if c["phase"] == "mtp"] == [0, 0, 1, 1, 2, 2]


@COLUMNS
@pytest.mark.parametrize("recompute", [False, True])
def test_training_has_micro_batches_backward_and_optimizer(case, columns, recompute):
    case.profile(pipeline_training(Device(), recompute=recompute), columns)
    found = case.diagnosis()
    assert case.found() == case.device.truth()
    assert [s.kind for s in found.structure.stretches] == ["backward", "backward", "optimizer"]
    assert not found.unmatched.kernels[4:]


def test_forward_passes_between_backward_passes(case):
    model = Decoder(Device())
    for batch in range(3):
        model.forward(f"forward_mb{batch}")
        model.loss()
        model.backward(recompute=True)
    assert case.profile(model.device).found() == model.device.truth()


@COLUMNS
def test_passes_of_a_capture_without_steps_become_phases(case, columns):
    device = Device()
    for number, tokens in enumerate((300, 1, 1)):
        Decoder(device, tokens=tokens, eager=True).forward(f"pass{number}")
    assert case.profile(device, columns).found() == device.truth()


def test_an_unknown_attention_kernel_still_makes_a_block(case):
    case.profile(decoder(attention="CustomKernel"))
    assert case.found() == [(t.replace("attn", "block"), *rest) for t, *rest in case.device.truth()]


def test_unlike_attentions_are_different_types(case):
    device = decoder()
    for launch in [launch for launch in device.launches if "Attention" in launch.name][::2]:
        launch.name = "RecurrentGatedDeltaRule"
    assert [kind for kind, *_ in case.profile(device).found()[::2]] == ["attn", "attn_2"] * 2


def test_graph_pieces_on_streams_of_their_own(case):
    device, piece = decoder(), 100
    for launch in device.launches:
        piece += "Attention" in launch.name
        launch.stream = "2" if "Attention" in launch.name else str(piece)
    assert case.profile(device).found() == device.truth()


def test_two_batches_that_run_at_once(case):
    device = Device()
    with device.beside("3"):
        Decoder(device).forward("pass0")
    device.now += 90_000
    Decoder(device).forward("pass1")
    assert case.profile(device).found() == device.truth()


@pytest.mark.parametrize("names", [["Conv2D", "Relu"] * 6, ["MatMulV2", "Gelu"] * 4, ["Rsqrt"]])
def test_nothing_is_made_up_where_no_layer_repeats(case, names):
    device = Device()
    for name in names:
        device.run(name)
    assert case.profile(device).found() == []


def test_one_layer_is_no_repetition(case):
    assert case.profile(decoder(layers=1)).found() == []


@pytest.mark.parametrize("recompute", [False, True])
def test_one_forward_one_backward_after_a_longer_warm_up(case, recompute):
    model, batches = Decoder(Device()), iter(range(4))
    for turn in "FFBFBFBB":
        if turn == "F":
            model.forward(f"forward_mb{next(batches)}", head=False)
        else:
            model.backward(recompute)
        model.device.run("hcom_batchSendRecv_")
    assert case.profile(model.device).found() == model.device.truth()


def test_a_projection_fused_into_the_next_norm(case):
    device = Device()
    for _ in range(3):
        for kind, core in (("attn", "FlashAttentionScore"), ("mlp", "SwiGlu")):
            with device.component(kind):
                for name in ("MatmulAllReduceAddRmsNorm", "MatMulV2", core):
                    device.run(name)
    device.run("MatmulAllReduceAddRmsNorm")
    assert case.profile(device).found() == device.truth()


def test_a_prolog_that_holds_the_pre_norm(case):
    device = decoder()
    for kind, _, launches in device.components:
        launches[0].name = "MlaPreprocess" if kind == "attn" else "RmsNorm"
    assert case.profile(device).found() == device.truth()


def test_attention_without_layers_is_mentioned(case):
    device = Device()
    for _ in range(3):
        device.run("FlashAttentionScore")
    assert "3 attention kernels" in case.profile(device).said("structure::layers_found")


@COLUMNS
@pytest.mark.parametrize("eager", [False, True], ids=["fused", "eager"])
@pytest.mark.parametrize("post_norm", ["before", "after"])
@pytest.mark.parametrize(
    "model", [{}, {"layers": 2}, {"qk_norm": True}, {"eager_experts": True, "layers": 6}], ids=str
)
def test_without_pre_norms_components_end_with_their_norm(case, columns, eager, post_norm, model):
    device = Device()
    for number in range(2):
        Decoder(device, eager=eager, post_norm=post_norm, **model).forward(f"pass{number}")
    assert case.profile(device, columns).found() == device.truth()


def test_an_unknown_first_norm_does_not_make_a_model_post_norm(case):
    device = decoder()
    device.launches[1].name = "CustomKernel"
    found = case.profile(device).found()
    assert found[-6:] == device.truth()[-6:]
