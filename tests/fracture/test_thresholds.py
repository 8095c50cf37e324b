"""Each threshold, at it and just under it."""

import pytest

from pytest_ascend_diag.fracture._analysis.catalogue import limits
from pytest_ascend_diag.fracture._analysis.complexity import golden_calls

from .work import TEST, Work, page, page_path, repeated

HIT = f"{page_path('scan')}:1:# pypto.scan"


def with_golden(calls):
    body = "    x = torch.exp(x)\n" * calls
    return Work().read("ops/demo/scan_golden.py", f"import torch\n\ndef scan_golden(x):\n{body}")


@pytest.mark.parametrize(
    ("calls", "level"),
    [(0, "simple"), (8, "simple"), (9, "medium"), (20, "medium"), (21, "complex")],
)
def test_complexity(calls, level):
    assert limits(calls).complexity == level


def test_only_direct_torch_operations_count():
    code = '''
def helper(x):
    return torch.abs(x)

def norm_golden(
    x,
):
    """Like torch.layer_norm(x)."""
    eps = torch.tensor(1e-6) + torch.zeros_like(x)  # torch.sqrt(x)
    y = x.to(torch.float32).contiguous()
    for _ in range(x.shape[0]):
        y = torch.mul(torch.nn.functional.silu(y), F.gelu(y))

    return torch.sum(y)

def test_norm():
    assert torch.allclose(norm_golden(x), y)
'''
    assert golden_calls("test_norm", code) == {"norm": 4}


@pytest.mark.parametrize(("calls", "least"), [(8, 3), (9, 5), (20, 5), (21, 6)])
@pytest.mark.parametrize("short", [0, 1])
def test_failing_runs(calls, least, short, tmp_path):
    work = with_golden(calls).codes("pypto.scan(x)")
    repeated(work, least - short, lambda work, _: work.raises("Please use a larger tile."))
    work.raises("name 'y' is not defined", "", "NameError").passes().passes()
    assert work.case(tmp_path).found() == (set() if short else {"C1 scan"})


@pytest.mark.parametrize(("calls", "most"), [(8, 10), (9, 15), (21, 20)])
@pytest.mark.parametrize("over", [0, 1])
def test_searches(calls, most, over, tmp_path):
    work = repeated(with_golden(calls), most + over, lambda w, _: w.grep("pypto.scan", "docs", HIT))
    assert work.case(tmp_path).found() == ({"C4 scan"} if over else set())


@pytest.mark.parametrize(("calls", "most"), [(8, 15), (9, 22), (21, 30)])
@pytest.mark.parametrize("over", [0, 1])
def test_reads(calls, most, over, tmp_path):
    work = with_golden(calls).documents("scan")
    # Reading the golden file was the first.
    repeated(work, most + over - 1, lambda work, _: work.read(page_path("scan"), page("scan")))
    assert work.case(tmp_path).found() == ({"C4 scan"} if over else set())


def test_an_api_takes_the_complexity_of_the_operator_that_it_failed_in(tmp_path):
    work = with_golden(9).codes("pypto.fold(x)")
    repeated(work, 4, lambda work, _: work.raises("Please use a larger tile.")).passes()
    assert work.case(tmp_path).found() == set()


def test_a_file_is_simple_and_a_general_file_is_no_entity(tmp_path):
    work = with_golden(21)
    for path in ("custom/notes.txt", "custom/setup.py", "web/index.py"):
        repeated(work, 16, lambda work, _, path=path: work.read(path, "words"))
    assert work.case(tmp_path).found() == {"C4 custom/notes.txt"}


@pytest.mark.parametrize(("corrections", "expected"), [(1, set()), (2, {"C6"})])
def test_corrections(corrections, expected, tmp_path):
    work = repeated(Work().says("A plan."), corrections, lambda w, _: w.user("不对。").says("好。"))
    assert work.case(tmp_path).found() == expected


@pytest.mark.parametrize(("switches", "expected"), [(1, set()), (2, {"C2 view"})])
def test_switches(switches, expected, tmp_path):
    work = Work().codes("pypto.view(x)")
    for api in ["slice", "view"][:switches]:
        work.raises("Please open a scope first.").codes(f"pypto.{api}(x)")
    assert work.passes().case(tmp_path).found() == expected


@pytest.mark.parametrize(("length", "expected"), [(19, "E2 scan"), (20, "E4 scan")])
def test_a_short_message(length, expected, tmp_path):
    work = Work().codes("pypto.scan(x)").raises("lane map is stale".ljust(length, "!"))
    assert work.passes().case(tmp_path).found() == {expected}


@pytest.mark.parametrize(
    ("work", "conditions", "confidence"),
    [
        (Work().grep("tiling", "docs"), [], "low"),
        (Work().grep("pypto.scan", "docs"), ["complete_evidence"], "medium"),
        (
            Work().grep("pypto.scan", "docs").user("Why is that so confusing?"),
            ["complete_evidence", "user_feedback"],
            "high",
        ),
        (
            Work().codes("pypto.scan(x)").run(TEST, "Error: failed", 1).passes(),
            ["explicit_error", "several_signals", "complete_evidence"],
            "medium",
        ),
        (
            Work().codes("pypto.scan(x)").raises("failed").passes(),
            ["explicit_error", "several_signals", "complete_evidence"],
            "high",
        ),
    ],
)
def test_confidence(work, conditions, confidence, tmp_path):
    case = work.case(tmp_path)
    (finding,) = case.investigation().findings
    assert (finding.conditions, finding.confidence) == (conditions, confidence)
    assert bool(case.verdict()["fractures"]) == (confidence != "low")
