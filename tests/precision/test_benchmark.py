"""The benchmark's draw and its scoring, which need no torch."""

from benchmarks.precision import measure
from tools.trainerlab import draw as real
from tools.trainerlab.architectures import ARCHITECTURES

PLACE = {"step": 1, "rank": 2, "api": "Functional.silu.0.forward"}
FAULT = {"route": "E01", "step": 1, "rank": 2, "accept": [PLACE["api"]]}
CLEAN = {"route": "none", "step": None, "rank": None, "accept": []}


def verdict(route, *candidates):
    return {"route": route, "failed_gates": [], "candidates": list(candidates)}


def test_real_pairs_cover_the_architectures_and_differ_harmlessly():
    recipes = [real.draw(seed) for seed in range(200)]
    assert recipes[5] == real.draw(5)
    assert {recipe.task.model for recipe in recipes} == set(ARCHITECTURES)
    assert {r.target.parallel for r in recipes} == {"none", "ddp", "tensor", "pipeline"}
    assert sum(r.target != r.other for r in recipes if r.route == "none") > 60


def test_only_the_first_candidate_on_the_right_route_and_rank_counts():
    elsewhere = PLACE | {"rank": 0}
    assert measure.is_right(verdict("E01", PLACE, elsewhere), FAULT)
    assert not measure.is_right(verdict("E01", elsewhere, PLACE), FAULT)
    assert not measure.is_right(verdict("E02", PLACE), FAULT)


def test_the_table_counts_false_alarms_for_both():
    truths = {"a": FAULT, "b": CLEAN, "c": CLEAN}
    verdicts = {"a": verdict("E01", PLACE), "b": verdict("none"), "c": verdict("E01")}
    table = measure.table(truths, verdicts, {"a": [PLACE], "b": [PLACE], "c": None})
    assert "| E01 | 1 | 1 (100.0%) | 1 (100.0%) |" in table
    assert "| Clean pairs with no alarm | 2 | 1 (50.0%) | 0 (0.0%) |" in table
