"""A large dump is screened with arrays first, which must lose nothing."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from pytest_ascend_diag._workers import without_collection
from pytest_ascend_diag.precision import diagnose
from pytest_ascend_diag.precision._analysis import structure, summaries
from pytest_ascend_diag.precision._analysis.joining import join
from pytest_ascend_diag.precision._readers import msprobe_bodies
from pytest_ascend_diag.precision._readers.msprobe import read_figures, read_msprobe
from pytest_ascend_diag.precision._settings import PrecisionSettings

from ..dumps import LINEAR, NAN, network, tensor
from .training import python

LAYERS = 520
LATE = "Functional.silu.400.forward"
LAST = "Functional.linear.29.forward"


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


@pytest.mark.parametrize("there", [read_figures, None], ids=["works", "fails"])
def test_the_spare_process_changes_no_result(tmp_path, monkeypatch, there):
    target = network(LAYERS)
    folders = {"golden": target.write(tmp_path / "golden")}
    folders["target"] = target.spoil(LATE, 1.0002).write(tmp_path / "target")
    settings = PrecisionSettings(skill="precision")
    job = summaries.RankJob(0, {0: folders}, [read_msprobe], settings, False, frozenset())
    monkeypatch.setattr(summaries, "read_figures", there)
    with ThreadPoolExecutor(1) as spare:
        (summary,) = summaries.summarise_rank(job, spare)
    assert summary.comparison.suspect.key == LATE


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda step: step.scale_weights(1.1, LAST, "Module.layers.29.Block.forward.0"), "weights"),
        (lambda step: step.spoil("Functional.npu_swiglu.29.forward", 1.1), "kernel"),
    ],
    ids=["weight", "unpaired"],
)
def test_a_huge_dump_is_searched_only_near_the_fault(case, monkeypatch, change, cause):
    for name, records in (("_MANY", 100), ("_LOOKED_BACK", 20), ("_SPARE", 10)):
        monkeypatch.setattr(structure, name, records)
    case.dump("golden", network(30)).dump("target", change(network(30, activation="npu_swiglu")))
    first = diagnose(case.path).candidates[0]
    assert (first.module, first.cause) == ("layers.29", cause)


def test_pooling_64_ranks_takes_little_more_memory_than_8(tmp_path, monkeypatch):
    # This cache is bounded, but at far more than these small dumps hold.
    monkeypatch.setattr(msprobe_bodies, "_item", msprobe_bodies._item.__wrapped__)
    step, read = network(4), partial(summaries.read_dump, readers=[read_msprobe])
    first = "Functional.embedding.0.forward"
    folders = [step.spoil(first, 1.01).write(tmp_path / str(rank)) for rank in range(64)]

    def peak(ranks):
        tracemalloc.start()
        try:
            with without_collection():
                joined = join(dict(enumerate(folders[:ranks])), read)
            assert joined.origins[LINEAR].call.outputs["output.0"].pieces == ranks
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peaks = peak(8), peak(64)
    assert peaks[1] < 2 * peaks[0], peaks


def test_a_small_pair_does_without_numpy(case):
    case.dump("golden", network()).dump("target", network().spoil(LINEAR, 1.1))
    script = "import sys; from pytest_ascend_diag.precision import diagnose as d; "
    script += "print(d(sys.argv[1]).route, 'numpy' in sys.modules)"
    assert python("-c", script, case.path).split() == ["E01", "False"]
