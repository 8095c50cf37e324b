"""A mistake in the settings, or in the user's own files, is named by its check."""

import pytest

from pytest_ascend_diag.perf._analysis import steps
from tools.profilelab.device import Device

from .cases import decoder, sample, spec

EVERYTHING = [{"catch_all": True}]
LAYER = {"components": ["attn", "mlp"], "layer_range": [0, 3]}


def phase(*compositions):
    return {"name": "main", "layers": 4, "layer_compositions": [LAYER, *compositions]}


@pytest.mark.parametrize(
    ("structure", "check", "words"),
    [
        ({"phases": [phase(), phase()]}, "structure::layers_disjoint", "have the same name"),
        (
            {"phases": [phase(LAYER | {"layer_indices": [1]})]},
            "structure::layers_disjoint",
            "not both",
        ),
        ({"phases": [phase({"components": []})]}, "matching::schedule_complete", "names no layer"),
        (
            {"phases": [phase(LAYER | {"layer_range": [4, 4]})]},
            "matching::composition_agrees",
            "names layer 4",
        ),
        (
            {"phases": [phase()], "expected_layer_count": 5},
            "matching::composition_agrees",
            "is 5, but the phases have 4",
        ),
    ],
)
def test_in_the_structure(case, structure, check, words):
    assert words in case.described(structure).said(check)
    assert not case.diagnosis().structure.confirmed


def test_a_primary_stream_that_is_not_the_samples(case):
    ack = case.described(spec(("main", [["attn"]] * 4)), attn=[sample(range(1, 10))]).read(
        "sample_ack.json"
    )
    ack["components"]["attn"]["primary_stream_id"] = "7"
    assert "is on stream 2" in case.json("sample_ack.json", ack).said(
        "structure::one_primary_stream"
    )


def test_unreadable_inputs_do_not_suffice(case):
    found = case.described().write("inputs.json", "{").diagnosis()
    assert not found.set_up.inputs_suffice()


def test_of_several_rule_files_one_must_be_named(case):
    case.profile().rules(mlp={"mine": EVERYTHING}).rules("b_spec.json", mlp={"TOTAL": EVERYTHING})
    assert "several rule files" in case.said("clusters::rules_valid")
    assert "own rows" in case.set(cluster_rules="b_spec.json").said("clusters::rules_valid")
    assert case.set(cluster_rules="net_spec.json").diagnosis().bad_rules is None


@pytest.mark.parametrize(
    ("settings", "check", "words"),
    [
        ({"step": 1}, "input::step_readable", "marks no steps"),
        ({"rows": [90, 99]}, "input::step_readable", "no kernel is left in rows 90 to 99"),
        ({"history": {"baseline": "gone"}}, "history::comparable", "no earlier run has the label"),
        ({"baseline": "empty", "budget": 5}, "history::within_budget", "not hold exactly one"),
    ],
)
def test_in_the_settings(case, settings, check, words):
    device = decoder()
    for launch in device.launches:
        launch.step = None
    case.profile(device).write("empty/notes.txt", "Nothing yet.")
    assert words in case.set(**settings).said(check)


def test_of_a_step_that_is_too_large_a_part_can_be_taken(case, monkeypatch):
    monkeypatch.setattr(steps, "MOST_KERNELS", 20)
    assert "more than 20 kernels" in case.profile().said("input::step_readable")
    assert len(case.set(rows=[5, 24]).diagnosis().step.kernels) == 20


def test_a_trace_of_another_time_is_not_used(case):
    later = Device()
    later.now += 10**9
    later.run("Add")
    case.profile().write("elsewhere.json", later.trace())
    case.json("inputs.json", {"trace_json": "elsewhere.json"})
    assert "elsewhere.json has no event at the time" in case.said("splits::trace_sliced")
