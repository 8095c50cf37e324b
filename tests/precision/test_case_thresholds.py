"""Where the verdicts on a whole case and on its files turn, and that the thresholds decide that."""

import statistics
from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_ascend_diag.precision import Coverage, diagnose
from pytest_ascend_diag.precision._investigation import thresholds
from pytest_ascend_diag.precision._readers import layout, marks, side_files

from ..cases import LOSSES, megatron, off_from
from ..dumps import SILU, network
from .jobs import TOKENS, job


def dumps_agree(case, plain, instrumented=None, dtype="float32"):
    for role in ("target", "golden"):
        case.dump(role, network(1, dtype))
    return diagnose(case.logs("golden").logs("target", plain, instrumented).path)


def risks(case):
    return {finding.id for finding in diagnose(case.path).risks}


def survives(case, share):
    case.logs("golden").logs("target", off_from(1, 1.1), off_from(1, 1 + 0.1 * share))
    return diagnose(case.path).reproduced


def not_hidden(case, share):
    return dumps_agree(case, off_from(0, 1.004), off_from(0, 1 + 0.004 * share)).route == "none"


def beyond_rounding(case, error):
    return dumps_agree(case, off_from(0, 1 + error), dtype="bfloat16").route != "none"


def outgrows_rounding(case, times):
    errors = [0.006, *[0.006 * (4 * times - 1) / 3] * 3]
    log = megatron([loss * (1 + error) for loss, error in zip(LOSSES, errors, strict=True)])
    return dumps_agree(case, log, dtype="bfloat16").route != "none"


def other_samples(case, error):
    case.dump("target", *job(tokens=TOKENS[:4])).dump("golden", *job())
    case.logs("golden").logs("target", off_from(0, 1 + error))
    return diagnose(case.path).runs["golden"].coverage.compared


def clear_of_the_floor(case, times):
    def spoilt(error):
        return case.dump("golden").dump("target", network().spoil(SILU, 1 + error))

    # The multiple of the floor is linear in the error, so two points tell which error gives it.
    errors = (1e-4, 1e-3)
    origins = [diagnose(spoilt(error).path)._found.symptom.origin for error in errors]
    line = statistics.linear_regression([o.deviation.times_floor for o in origins], errors)
    return "near_the_floor" not in risks(spoilt(line.intercept + line.slope * times))


def ends_with_the_other(case, steps):
    for role, last in (("target", round(steps)), ("golden", 100)):
        rows = "".join(f"{step},2.5\n" for step in range(1, last + 1))
        case.file(f"{role}/train.csv", f"step,loss\n{rows}")
    return "log_ends_early" not in risks(case)


def another_start(case, share):
    case.file("target/dump/step0/proc1/dump.json", " " * 1000)
    case.file("target/dump/step0/proc2/dump.json", " " * round(1000 * share))
    return diagnose(case.path)._found.target.dump.damage


def ran_apart(_, seconds):
    first = SimpleNamespace(attempt="a", complete=True, started=0, written=0)
    second = SimpleNamespace(attempt="a", complete=True, started=seconds, written=seconds)
    return list(marks.mixed_attempts({Path("rank0.json"): first, Path("rank1.json"): second}))


# The scenario is false just below the value, and true just above it.
TURNS = {
    (thresholds, "SURVIVING_SHARE"): (0.25, survives),
    (thresholds, "HIDDEN_BY_DUMP"): (1 / 30, not_hidden),
    (thresholds, "LEAST_COMPARED"): (20, lambda _, x: Coverage(100, round(x), None).suffices),
    (thresholds, "LOSS_ROUNDING"): (2**-6, beyond_rounding),
    (thresholds, "ERROR_GROWTH"): (3, outgrows_rounding),
    (thresholds, "SAME_SAMPLES"): (0.01, other_samples),
    (thresholds, "NEAR_THE_FLOOR"): (2, clear_of_the_floor),
    (thresholds, "NEARLY_ALL"): (89, ends_with_the_other),
    (layout, "_HELPER_SHARE"): (0.5, another_start),
    (marks, "_SKEW_SECONDS"): (120, ran_apart),
    (side_files, "_SAME_VALUE"): (2e-3, lambda _, x: not side_files._same(1, 1 + x)),
    (side_files, "_LAST_DECIMAL"): (1e-4, lambda _, x: not side_files._same(0, x)),
}


@pytest.mark.parametrize("factor", [1, 0.5, 2])
@pytest.mark.parametrize(("module", "name"), TURNS, ids=[name for _, name in TURNS])
def test_the_verdict_turns_there_only_with_that_threshold(case, monkeypatch, module, name, factor):
    monkeypatch.setattr(module, name, getattr(module, name) * factor)
    turn, scenario = TURNS[module, name]
    assert (not scenario(case, turn * 0.9) and bool(scenario(case, turn * 1.1))) == (factor == 1)


def test_every_threshold_has_its_turn():
    assert {(thresholds, name) for name in vars(thresholds) if name.isupper()} <= TURNS.keys()
