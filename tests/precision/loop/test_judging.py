"""When an attempt with a dump shows that the symptom is gone. Its files are written by the test."""

import pytest

from pytest_ascend_diag.precision._experiments import attempts
from pytest_ascend_diag.precision.capture._marks import Mark
from pytest_ascend_diag.precision.capture._plan import Plan

from ...cases import megatron
from ...dumps import SILU, SILU_GRADIENT, network
from ..experiments import launching, matrix, outcome

ROW = "higher-precision"


def attempted(case, dump, widened_calls=1, marked=True, log="{start}\n{losses}{end} status 0\n"):
    row = matrix(launching(case.mismatch())).entries[ROW].row
    attempt = attempts.begin(case.path, row, "change", "E01", handed_off=False)
    run, label = attempt.folder / "target", attempt.label("target")
    frame = {"start": f"{attempts.START} {label}", "end": f"{attempts.END} {label}"}
    if log:
        case.file(run / "logs/job.log", log.format(losses=megatron(), **frame))
    mark = Mark(Plan(label, out=str(run)), 0, 1, "node0", "cpu")
    mark.complete, mark.widened_calls = True, widened_calls
    files = list(dump.write(run / "dump/step0/proc1").iterdir()) if dump else []
    mark.add(files if marked else [])
    mark.write()
    attempt.seal()
    return outcome(case, ROW)


def test_a_clean_dump_shows_that_it_is_gone_and_a_spoilt_one_that_it_stays(case):
    assert attempted(case, network())[0] == "unconfirmed"
    assert attempted(case, network().spoil(SILU, 1.05))[0] == "refuted"


def test_the_backward_record_of_the_widened_call_is_not_compared(case):
    dump = network()
    next(dump.tensors(SILU_GRADIENT, "output")).update(Max=99.0, Norm=999.0)
    assert attempted(case, dump)[0] == "unconfirmed"


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"dump": None}, "are missing or do not compare"),
        ({"marked": False}, "did not mark it complete"),
        ({"widened_calls": 0}, "No call of Functional.silu"),
        ({"log": "{start}\n{losses}"}, "stops before the job's end"),
        ({"log": None}, "There is no log"),
    ],
)
def test_a_flawed_attempt_shows_nothing(case, flaw, reason):
    state, detail = attempted(case, **{"dump": network()} | flaw)
    assert state == "unclear"
    assert reason in detail
