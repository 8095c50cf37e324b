"""The lines for the terminal."""

import shutil

import pytest
from pytest_ascend_diag._reports import publishing
from pytest_ascend_diag._reports.precision import output

from ..bundled import FIXTURES
from ..cases import CaseFolder, megatron, off_from, registry
from ..dumps import NAN, SILU, network
from .reporting import report_of


def lines(case):
    return list(map(str, output.summary(report_of(case))))


@pytest.mark.parametrize("name", sorted(p.name for p in FIXTURES.glob("precision_diagnosis/*")))
def test_it_is_a_few_short_sentences_with_no_code_to_look_up(name, tmp_path):
    case = CaseFolder(shutil.copytree(FIXTURES / "precision_diagnosis" / name, tmp_path / name))
    said = lines(case)
    assert 1 < len(said) <= 7
    assert [line for line in said if len(line) > 165 or line[-1] != "." or "E0" in line] == []


def test_it_names_the_operator_then_its_record_then_what_to_do(case):
    said = lines(case.mismatch())
    assert said[1].startswith("The operator silu in layers.1 gets the same inputs")
    assert said[2].endswith(f"see output.0 of {SILU}.")
    assert said[-1].startswith("Next step: Rerun with only this silu call")


def test_a_fault_on_every_rank_is_not_put_on_the_first(case):
    for rank in range(3):
        case.dump("target", network().spoil(SILU, NAN), rank=rank)
    assert "in step 0, on rank 0-2." in lines(case)[2]


def test_a_nan_may_come_from_inputs_that_are_finite_but_out_of_range(case):
    assert "whether its inputs are too large or out of range" in lines(case.nan())[-1]


def test_with_only_a_log_it_says_when_and_how_to_find_where(case):
    said = lines(case.logs("target", off_from(2, NAN)))
    assert "first becomes NaN or Inf at step 2" in said[1]
    assert said[-2].startswith("Next step: Dump step 1-2 of the target run with msprobe")
    assert "the lines to add" in said[-1]


def test_a_clean_run_alone_is_told_how_to_get_a_reference(case):
    assert "--golden" in lines(case.dump("target"))[-1]
    assert "--golden" not in " ".join(lines(case.dump("golden")))


def test_a_jump_that_nobody_named_is_pointed_out_but_is_no_fault(case):
    case.file("target/train.log", megatron([2.0, 1.9, 1.9, 1.8, 9.0, 1.8]))
    assert case.verdict()["conclusion"] == "no_anomaly"
    assert "loss jumps or rises at iteration 5" in lines(case)[1]


def test_a_described_symptom_is_not_told_as_a_fact(case):
    case.logs("target").set(symptom="the loss differs from the GPU")
    assert "neither confirm nor rule out" in lines(case)[0]


def test_advice_on_case_yaml_says_how_to_get_one_if_there_is_none(case):
    report = report_of(case.config("target", world_size=2).dump("target", rank=0))
    skill = registry().skills["precision"]
    assert "--keep" not in str(publishing.summary(report, skill, registry())[-1])
    (case.path / "case.yaml").unlink()
    assert "--keep DIR" in str(publishing.summary(report, skill, registry())[-1])
