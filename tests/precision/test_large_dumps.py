"""A large dump is screened with arrays first, which must lose nothing."""

import pytest

from pytest_ascend_diag.precision import diagnose

from ..dumps import NAN, network, tensor

LAYERS = 520
LATE = "Functional.silu.400.forward"


def late_weight(step):
    step.scale_weights(1.001, "Module.layers.400.Block.forward.0")


def odd_form(step):
    step.records["Module.layers.9.Block.parameters_grad.0"]["weight"] = [tensor(9)]


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda step: None, []),
        (lambda step: step.spoil(LATE, 1.0002), [LATE]),
        (lambda step: step.spoil(LATE, NAN), [LATE]),
        (late_weight, ["Module.layers.400.Block.forward.0"]),
        (odd_form, ["Module.layers.9.Block.parameters_grad.0"]),
    ],
    ids=["clean", "small", "nan", "weight", "gradient"],
)
def test_screening_finds_what_reading_all_does(case, change, found):
    case.dump("golden", target := network(LAYERS))
    change(target)
    assert [key for *_, key in diagnose(case.dump("target", target).path).origins] == found
