import pytest

from pytest_ascend_diag._ascend.versions import cann_fits, torch_fits


@pytest.mark.parametrize(
    ("cann", "torch_npu", "fits"),
    [
        ("9.0.0", "2.10.0", True),
        ("9.0.0", "2.10.0.post2", True),
        ("8.0.RC1", "2.1.0.post3", True),
        ("8.5.1", "2.9.0+gitabc", True),
        ("8.0.0.beta1", "2.4.0.post2", True),
        ("7.0.rc1", "2.1.0.rc1", True),
        ("8.0.0", "2.4.0", False),
        ("6.0.0", "2.4.0", False),
        ("8.0.0", "file:///wheels/torch_npu.whl", False),
    ],
)
def test_cann_fits_the_builds_released_with_it(cann, torch_npu, fits):
    assert cann_fits(cann, torch_npu) is fits


def test_torch_fits_the_build_with_its_first_three_numbers():
    assert torch_fits("2.7.1+cpu", "2.7.1.post4")
    assert torch_fits("2.7.0", "2.7.1") is False
    assert torch_fits("file:///torch.whl", "2.7.1") is None
