"""What else lies in a run's folder, and reference runs that did not finish."""

import pytest

from ..cases import LOSSES, megatron


@pytest.mark.parametrize(("loss", "route"), [("2.1", "none"), ("NaN", None)])
def test_a_summary_is_no_second_log_unless_its_loss_is_not_finite(case, loss, route):
    case.logs("target").logs("golden")
    case.file("target/all_results.json", f'{{"epoch": 1.0, "train_loss": {loss}}}')
    assert case.verdict()["route"] == route


@pytest.mark.parametrize("role", ["golden", "repeat"])
@pytest.mark.parametrize(("steps", "route"), [(2, None), (len(LOSSES), "none")])
def test_a_reference_run_that_crashed_early_clears_nothing(case, role, steps, route):
    case.file("target/train.log", megatron())
    case.file(f"{role}/train.log", megatron(LOSSES[:steps]) + "Segmentation fault\n")
    assert case.verdict()["route"] == route
