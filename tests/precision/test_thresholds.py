"""Every number in the analysis is a threshold that puts some verdict where it is, or is listed."""

import ast
import re
import sys
from pathlib import Path

import pytest

from pytest_ascend_diag.precision._analysis import noise, thresholds
from pytest_ascend_diag.precision._analysis.mismatch import History

from .turns import golden, logs_and_lone_runs
from .turns.golden import F32, cause, linear

TURNS = golden.TURNS | logs_and_lone_runs.TURNS
FACTS = {"_EPSILONS", "_EPSILON_OF_FP8", "_FLOAT16_QUANTUM", "LARGEST", "MASK_FILL"}
LIMITS_ON_WORK = {
    *("_FURTHEST_APART", "_LONGEST_STRETCH", "_SEARCHED", "_MANY", "_LOOKED_BACK", "_SPARE"),
    *("_WORTH_SCREENING", "_OPENING", "_PLENTY", "_CHUNK", "_SHAPES_CACHED", "_CALLS_PER_PART"),
    *("_MOST_STEPS_KEPT", "_MOST_PEERS"),
}
LIMITS_ON_CHARTS = {"_MOST_POINTS", "_POINTS_BEFORE", "_SAMPLES_PER_POINT", "_HIGHEST_EXCESS"}
# Each matches the smallest expression around a number.
ARITHMETIC = [
    r"len\(\S+\) (<|==|-) [234]",  # a tensor's dimensions, or a place in a list
    r"(len\(\w+\)|remaining) //? 2",  # a majority, or the middle
    r"[^*]+ \*\* 2|0\.5 if op == 'square' .*|10\.0 \*\* .*|2 \* math\.log\(size\)",
    r"2 \* (quantum|noise)",  # once for each of two values
    r"stride \*= 2|itertools\.permutations\(.*",
]


def holds(name):
    turn, scenario = TURNS[name]
    return not scenario(turn * 0.88) and bool(scenario(turn * 1.12))


@pytest.mark.parametrize("name", TURNS)
def test_the_verdict_turns_where_it_should(name):
    assert holds(name)


def doubled_and_halved(value):
    if isinstance(value, tuple):
        for index, one in enumerate(value):
            for changed in doubled_and_halved(one):
                yield (*value[:index], changed, *value[index + 1 :])
    else:
        yield value * 2
        yield value // 2 if isinstance(value, int) and not value % 2 else value / 2


@pytest.mark.parametrize("name", [name for name in vars(thresholds) if name.isupper()])
def test_no_threshold_can_be_doubled_or_halved(name, monkeypatch):
    scenarios = [key for key in TURNS if name in re.findall(r"\w+", key.partition(":")[0])]
    assert scenarios, "Give it a scenario in turns/, or do without it."
    analysis = [m for path, m in sys.modules.items() if path.startswith(thresholds.__package__)]
    for changed in doubled_and_halved(getattr(thresholds, name)):
        with monkeypatch.context() as patch:
            for module in (module for module in analysis if hasattr(module, name)):
                patch.setattr(module, name, changed)
            # These would keep what they computed with another value.
            for cached in (noise._size, noise._resolution):
                patch.setattr(noise, cached.__name__, cached.__wrapped__)
            assert not all(map(holds, scenarios)), f"No verdict changes at {changed}."


def unexplained_numbers(node):
    if isinstance(node, ast.Assign):
        names = {name.id for name in ast.walk(node.targets[0]) if isinstance(name, ast.Name)}
        if names and names <= FACTS | LIMITS_ON_WORK | LIMITS_ON_CHARTS:
            return
    for child in ast.iter_child_nodes(node):
        # A tensor has nine fields.
        is_index = child is getattr(node, "slice", None)
        if is_index and re.fullmatch(r"\(?(-?\d?(:|, |$))+\d?\)?", ast.unparse(child)):
            continue
        if not isinstance(child, ast.Constant):
            yield from unexplained_numbers(child)
        elif isinstance(child.value, int | float) and child.value not in (0, 1):
            is_arithmetic = re.fullmatch("|".join(ARITHMETIC), ast.unparse(node))
            yield from () if is_arithmetic else [ast.unparse(node)]


def test_no_threshold_stands_in_another_module():
    home = Path(thresholds.__file__)
    modules = (path for path in home.parent.rglob("*.py") if path != home)
    trees = {path: ast.parse(path.read_text("utf-8")) for path in modules}
    assert [(p.name, found) for p in trees for found in unexplained_numbers(trees[p])] == []


@pytest.mark.parametrize(
    "source",
    ["_NEAR = 1.3", "level > base / 2", "pairs[:12]", "ranked[n * 4 // 5]", "f(closeness=0.02)"],
)
def test_one_would_be_noticed(source):
    assert any(unexplained_numbers(ast.parse(source)))


@pytest.mark.parametrize(
    ("change", "expected"), [({"shift": 2 / 256}, None), ({"top": 0.2, "norm": 0.2}, "update")]
)
def test_a_fresh_matrix_may_flip_a_sign_but_not_take_a_shorter_step(change, expected):
    history, others = History(), [linear(size=1), linear(size=1.01)]
    for step, fresh in enumerate([{"size": 0.0}, {"size": 1e-4} | change]):
        found = cause(F32, *others, linear(shape=(32, 8), **fresh), step=step, history=history)
    assert found == expected
