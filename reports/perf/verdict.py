"""The perf verdict of result.json, and the part of it that expected.yaml pins."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

from pytest_ascend_diag.api import CheckRecord

from ..verdicts import Published, gathered

_TIME, _BUDGET, _NOISE = "step_time_us", "step_budget", "step_noise_percent"
_USUAL_BUDGET = "5%"


class Layer(Published):
    type: str
    phase: str
    layer: int | None
    """Counts within its phase."""


class Component(Layer):
    rows: list[int]
    """`org_index` values. No two components share one."""
    total_us: float
    bubble_us: float


class Repeat(Published):
    rows: list[int]
    """The `org_index` of its first and of its last kernel."""
    span_us: float


class Rank(Published):
    rank: int
    compute_us: float
    communication_us: float
    """The part that no computing hides."""
    idle_us: float


class Imbalance(Published):
    cause: Literal["unbalanced_stages", "slow_card", "uneven_work", "slow_host", "slow_link"]
    ranks: list[int]
    saving_us: float


class PerfVerdict(Published):
    """Null stands for unknown."""

    label: str | None = None
    step: int | None = None
    op_count: int | None = None
    """The step's kernels after filtering."""
    busy_us: float | None = None
    """The union of those kernels' intervals."""
    span_us: float | None = None
    """From their first start to their last end."""
    step_time_us: float | None = None
    """What a budget holds: the median span of the typical steps, or the median repeat."""
    step_noise_percent: float | None = None
    """How far that median may be off by chance. Null for a single step."""
    bound: Literal["compute", "communication", "host"] | None = None
    """What takes the most of the step on the rank analysed."""
    confirmed: bool = False
    """Whether the user has acknowledged the structure."""
    components: list[Component] = []
    parts: list[Component] = []
    """What lies outside the components: backward layers, embedding, head, loss, optimizer."""
    repeats: list[Repeat] = []
    slow_layers: list[Layer] = []
    ranks: list[Rank] = []
    slow_ranks: list[int] = []
    """The ranks that the others wait for."""
    imbalances: list[Imbalance] = []
    change: Literal["small", "medium", "large"] | None = None
    """Against the previous run."""
    failed_gates: list[str] = []


schema = PerfVerdict.json_schema


def verdict(checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    return gathered(PerfVerdict(), checks)


def pinned(verdict: dict[str, Any]) -> dict[str, Any]:
    facts = {name: verdict[name] for name in ("step", "op_count", "confirmed", "failed_gates")}
    counts = Counter(component["type"] for component in verdict["components"])
    timing = {_TIME: verdict[_TIME], _NOISE: verdict[_NOISE], _BUDGET: _USUAL_BUDGET}
    return facts | {"component_counts": dict(counts)} | timing


def tolerate(expected: dict[str, Any], actual: dict[str, Any]) -> dict[str, Any]:
    was, now = expected["verdict"], dict(actual["verdict"])
    if not was.keys() & {_TIME, _BUDGET}:
        return _with_the_gate_as_pinned(expected, actual)
    now |= {key: was[key] for key in (_BUDGET, _NOISE) if key in was}
    # Of several like steps, chance decides which is the middle one.
    if actual["verdict"][_NOISE] is not None and "step" in was:
        now["step"] = was["step"]
    try:
        budget = float(str(was.get(_BUDGET, _USUAL_BUDGET)).strip().removesuffix("%"))
        noise = math.hypot(was.get(_NOISE) or 0, actual["verdict"][_NOISE] or 0)
        growth = round(100 * (now[_TIME] / was[_TIME] - 1), 6)
    except ValueError:
        return actual
    except (KeyError, TypeError, ZeroDivisionError):
        return actual | {"verdict": now}
    if growth <= max(budget, noise):
        now[_TIME] = was[_TIME]
    else:
        now[_TIME] = f"{now[_TIME]} ({growth:+.1f}%, {_BUDGET}: {budget:g}%)"
    return actual | {"verdict": now}


def _with_the_gate_as_pinned(expected: dict[str, Any], actual: dict[str, Any]) -> dict[str, Any]:
    """Pins without a step time are from when the embedding and the head counted as unmatched."""
    gate, check = "few_unmatched", "clusters::few_unmatched"
    gates = [name for name in actual["verdict"]["failed_gates"] if name != gate]
    gates += [gate] * (gate in (expected["verdict"].get("failed_gates") or ()))
    checks = [name for name in actual["failed_checks"] if name != check]
    checks += [check] * (check in (expected["failed_checks"] or ()))
    return actual | {
        "verdict": actual["verdict"] | {"failed_gates": gates},
        "failed_checks": checks,
    }
