import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ascend_diag.perf._analysis.structure.windows import pair_in_order
from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import pipeline_training
from tools.profilelab.device import Device

from .cases import decoder, sample, spec
from .side_streams import with_side_stream

LAYERS = [["attn", "mlp"]] * 4


def samples_of(device, position):
    """As a user would pick them from one component: its first kernel's stream is the primary."""
    rows, launches = device.rows(), device.components[position][2]
    kept = [launch for launch in rows if launch.original != "AivKernel"]
    streams = dict.fromkeys(launch.stream for launch in launches)
    return [
        sample([kept.index(x) for x in launches if x.stream == stream], stream, role)
        for stream, role in zip(streams, ["primary", "auxiliary", "auxiliary"], strict=False)
    ]


def test_samples_are_found_on_new_stream_ids_and_behind_other_norms(case):
    device = mla_moe_mtp(Device(jitter=0.3))
    trunk = [["attn", "mlp"]] * 3 + [["attn", "moe"]] * 3
    case.profile(device).described(
        spec(("main", trunk), ("mtp", [["attn", "moe"]] * 3)),
        **{kind: samples_of(device, at) for kind, at in (("attn", 2), ("mlp", 3), ("moe", 7))},
    )
    assert case.found() == device.truth()
    assert case.verdict()["confirmed"]


def test_the_schedule_tells_components_apart_that_look_alike(case):
    attn, mlp = [sample(range(1, 10))], [sample(range(10, 15))]
    structure = spec(("main", LAYERS[:3]), ("head", [["mtp", "mlp"]]))
    case.described(structure, attn=attn, mtp=attn, mlp=mlp)
    verdict = case.verdict()
    assert verdict["confirmed"]
    assert [(c["type"], c["layer"]) for c in verdict["components"][-2:]] == [("mtp", 0), ("mlp", 0)]


def test_the_right_counts_in_the_wrong_order_are_a_mismatch(case):
    case.described(spec(("main", [["mlp", "attn"]] * 4)))
    assert "Layer 0 of main should have mlp, but attn runs there" in case.said(
        "matching::composition_agrees"
    )


def test_recomputed_layers_are_no_extra_instances(case):
    device = pipeline_training(Device(), recompute=True)
    case.profile(device).described(
        spec(("forward_mb0", LAYERS), ("forward_mb1", LAYERS)),
        attn=samples_of(device, 0),
        mlp=samples_of(device, 1),
    )
    case.set(accept_unmatched=False)
    assert case.found() == device.truth()
    assert case.verdict()["failed_gates"] == []


@pytest.mark.parametrize("new_ids_from", [99, 2])
def test_a_displaced_stream_blocks_until_accepted_and_stays_out_of_the_times(case, new_ids_from):
    with_side_stream(case, delay_us=9000, new_ids_from=new_ids_from)
    assert not case.verdict()["confirmed"]
    verdict = case.set(accept_warnings=["auxiliary_stream_temporally_displaced"]).verdict()
    assert verdict["confirmed"]
    assert {(len(c["rows"]), c["total_us"], c["bubble_us"]) for c in verdict["components"]} == {
        (4, 299, 2)
    }


def test_accepting_one_code_accepts_no_other(case):
    case.described(spec(("main", LAYERS[:3]))).set(accept_warnings=["sample_ack_mismatch"])
    assert case.verdict()["failed_gates"] == ["acknowledged"]


def test_a_missing_model_script_leaves_the_structure_unconfirmed(case):
    (case.described().path / "model.py").unlink()
    assert "model.py does not exist" in case.said("structure::inputs_complete")
    verdict = case.verdict()
    assert (verdict["confirmed"], len(verdict["components"])) == (False, 8)


def test_a_csv_row_number_is_not_an_index(case):
    case.described(attn=[sample([5000])], mlp=[sample([10])])
    assert "not CSV row numbers" in case.said("structure::samples_complete")


def test_a_spec_without_samples_lends_its_names_to_the_proposal(case):
    case.profile().json("structure_spec.json", spec(("trunk", [["mha", "ffn"]] * 4)))
    assert case.confirm("--accept-unmatched") == 0
    assert case.run() == 0
    assert {(kind, phase) for kind, phase, _ in case.found()} == {
        ("mha", "trunk"),
        ("ffn", "trunk"),
    }


@pytest.mark.parametrize(
    "device",
    [
        mla_moe_mtp(Device()),
        decoder(eager=True, eager_experts=True),
        decoder(tensor_parallel=True),
        pipeline_training(Device(), recompute=True),
    ],
    ids=["decode", "eager experts", "tensor parallel", "training"],
)
def test_the_command_in_the_report_confirms_just_what_was_proposed(case, device, tmp_path):
    case.set(splits="dry_run")
    assert case.profile(device).run(f"--diag-out={tmp_path / 'out'}") == 1
    result = case.read(tmp_path / "out/c1/result.json")
    [check] = [c for c in result["checks"] if c["id"] == "structure::acknowledged"]
    options = check["findings"][0]["remedy"].partition("perf confirm ")[2].split()[1:]
    assert case.confirm(*options) == 0
    assert case.run() == 0
    assert case.read("result.json")["verdict"]["components"] == result["verdict"]["components"]
    assert not (case.path / "proposed").exists()


def test_an_edited_proposal_is_confirmed_as_edited(case):
    case.profile().run()
    ack = case.read("proposed/sample_ack.json")
    ack["components"]["mlp"]["stream_samples"] = [sample(range(11, 14))]
    case.json("proposed/sample_ack.json", ack).confirm()
    assert [len(rows) for kind, _, rows in case.found() if kind == "mlp"] == [3] * 4


def test_confirming_keeps_the_files_it_replaces(case):
    before = (case.described(spec(("main", LAYERS[:3]))).path / "structure_spec.json").read_text()
    assert case.confirm() == 0
    assert [kept.read_text() for kept in case.path.glob("structure_spec.json.until-*")] == [before]


def test_a_proposal_for_another_profile_is_refused(case, capsys):
    case.profile().run()
    assert case.profile(decoder(layers=5)).confirm() == 4
    assert "found in another profile" in capsys.readouterr().err
    assert not (case.path / "sample_ack.json").exists()


@given(*[st.lists(st.integers(0, 12), max_size=5).map(sorted)] * 2)
def test_pairing_is_the_best_of_all_orderly_ones(first, second):
    size = min(len(first), len(second))
    distances = sorted(
        sum(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        for ours in itertools.combinations(first, size)
        for theirs in itertools.combinations(second, size)
    )
    pairs, tied = pair_in_order(first, second)
    assert (len(pairs), sum(abs(first[a] - second[b]) for a, b in pairs)) == (size, distances[0])
    assert tied == (distances.count(distances[0]) > 1)


def test_a_component_renamed_in_the_proposed_spec_takes_its_sample_along(case):
    case.profile().run()
    renamed = (case.path / "proposed/structure_spec.json").read_text().replace("attn", "mha")
    assert case.write("proposed/structure_spec.json", renamed).confirm("--accept-unmatched") == 0
    assert (case.run(), list(case.read("model_spec.json")["component_clusters"])) == (
        0,
        ["mha", "mlp"],
    )


def test_a_proposal_that_was_edited_into_nonsense_is_not_confirmed(case, capsys):
    case.profile().run()
    assert case.json("proposed/structure_spec.json", spec(("main", [["moe"]]))).confirm() == 4
    assert "has no sample of moe" in capsys.readouterr().err


def test_a_spec_that_discovery_contradicts_is_mentioned(case):
    case.profile().json("structure_spec.json", spec(("main", LAYERS[:1])))
    assert "which has main: 1 x (attn + mlp)" in case.said("structure::acknowledged")


def test_accepting_the_unmatched_kernels_does_not_accept_many_more(case):
    case.profile().confirm("--accept-unmatched")
    assert case.verdict()["failed_gates"] == []
    for _ in range(6):
        case.device.run("Add")
    assert case.profile(case.device).verdict()["failed_gates"] == ["few_unmatched"]


def test_samples_in_a_newer_format_are_refused(case):
    ack = case.described().read("sample_ack.json") | {"schema_version": "stream_sample_ack.v2"}
    assert "Upgrade" in case.json("sample_ack.json", ack).said("structure::samples_complete")
