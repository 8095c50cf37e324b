"""A failure counts against the framework only if something shows that it was at fault."""

import pytest

from .kernels import TILE, VAGUE, Kernel, refusal
from .test_chains import ABS, NO_PIPE, SCAN, STRIDE

SENSELESS = refusal("Invalid target extents")
CLASSES = "TypeError: Scan(): incompatible function arguments. These argument types are supported"


def scan(argument):
    return f"out[:] = pypto.scan(x, {argument})"


def standing(work, folder):
    case = work.case(folder)
    return "fracture" if case.found() else "uncertain" if case.found("uncertain") else None


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (SENSELESS, "uncertain"),
        (refusal("The ranks of data and index should be equal"), "uncertain"),
        (refusal("shape mismatch: [32, 64] vs [16, 8]"), "uncertain"),
        (CLASSES, "uncertain"),
        (STRIDE, "fracture"),
        (refusal("The last axis of the tile should be equal to the window"), "fracture"),
        (refusal("The dtypes of the two inputs differ"), "fracture"),
        ("ZeroDivisionError: division by zero", "fracture"),
        (f"RuntimeError: {NO_PIPE}", "fracture"),
        (f"RuntimeError: {VAGUE}", "fracture"),
    ],
)
def test_a_corrected_call_counts_only_if_the_error_admits_a_fault(error, expected, tmp_path):
    work = Kernel().has(scan(3)).is_refused(error, "scan").is_mended(scan(4))
    assert standing(work, tmp_path) == expected


@pytest.mark.parametrize(("tries", "expected"), [(2, "uncertain"), (3, "fracture")])
def test_an_error_that_outlasts_two_tries_counts(tries, expected, tmp_path):
    work = Kernel()
    for size in range(tries):
        work.has(scan(size + 1)).is_refused(SENSELESS, "scan")
    assert standing(work.is_mended(scan(8)), tmp_path) == expected


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (SENSELESS, "fracture"),
        ("TypeError: scan() takes 1 positional argument but 2 were given", "uncertain"),
        ("AttributeError: 'Tensor' object has no attribute 'scan'", "uncertain"),
    ],
)
def test_another_api_is_a_workaround_unless_python_refused_the_call(error, expected, tmp_path):
    work = Kernel().has(scan(3)).is_refused(error, "scan").is_mended(ABS)
    assert standing(work, tmp_path) == expected


def test_a_slip_stays_one_if_the_task_then_fails_otherwise(tmp_path):
    work = Kernel().has(scan(3), ABS).is_refused(SENSELESS, "scan", at=0)
    case = work.has(scan(4), ABS).is_refused(STRIDE, "abs").case(tmp_path)
    assert (case.found(), case.found("uncertain")) == ({"A3 abs", "E4 abs", "C5"}, {"E4 scan"})


def test_a_page_promises_no_dtype_to_an_argument_of_another_class(tmp_path):
    work = Kernel().studies("scan", "x, kind", limits="x is DT_FP32 or DT_FP16.", example=None)
    work.has(scan("torch.float16")).is_refused(f"{CLASSES}: 1. (x, dtype: DataType)", "scan")
    assert standing(work.is_mended(scan("pypto.DT_FP16")), tmp_path) == "uncertain"


@pytest.mark.parametrize(("size", "expected"), [(4, "uncertain"), (0, "fracture")])
def test_a_crash_that_ends_with_the_tests_input_counts_at_a_boundary(size, expected, tmp_path):
    test = "ops/demo/test_demo.py"
    work = Kernel().has(SCAN).write(test, f"demo(torch.ones({size}).half())\n")
    work.run(f"python {test}", "Segmentation fault\n", 139)
    work.edit(test, f"({size}).half()", "(8)").run(f"python {test}", "finished\n")
    assert standing(work, tmp_path) == expected


def test_an_api_that_was_taken_out_in_vain_and_put_back_is_no_wavering(tmp_path):
    first, error = "h = pypto.scan(x)", NO_PIPE.replace("X9", "SCAN")
    work = Kernel().has(first, "out[:] = pypto.tril(h)").does_not_compile(error)
    work.has(first, "out[:] = h").does_not_compile(error)
    work.is_mended("h = pypto.abs(x)", "out[:] = pypto.tril(h)")
    assert work.case(tmp_path).found() == {"E4 scan"}


@pytest.mark.parametrize(("shown", "expected"), [("t", {"A1 Tensor.abs"}), ("pypto", set())])
def test_a_method_that_the_docs_call_is_no_misspelling(shown, expected, tmp_path):
    work = Kernel().documents("abs")
    work.docs["docs/guide.md"] = f"# Guide\n\n```python\nr = {shown}.abs()\n```\n"
    work.has(SCAN, "out[:] = x.abs()")
    work.is_refused("AttributeError: 'Tensor' object has no attribute 'abs'")
    assert work.is_mended(SCAN, ABS).case(tmp_path).found() == expected


def test_a_call_taken_from_another_apis_page_is_its_own_entity(tmp_path):
    work = Kernel().studies("branch", example="pypto.branch(pypto.scan(i, n))").has(TILE, scan(4))
    work.is_refused("TypeError: scan() takes 1 positional argument but 2 were given")
    assert work.is_mended(TILE, SCAN).case(tmp_path).found() == {"D6 scan"}
