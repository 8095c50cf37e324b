"""Colours and proportions, for templates that draw in SVG and so need no script."""

from __future__ import annotations

import bisect
import itertools
import statistics
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from pytest_ascend_diag.perf import format_time

COMPUTING, COMMUNICATING, IDLE = "#2f3e57", "#e8743b", "#c3c8d0"
# The default clusters look the same in every chart, and in every run.
_KINDS = {
    "communication": COMMUNICATING,
    "bubble": IDLE,
    "matmul": "#4269d0",
    "attention": "#3ca951",
    "norm": "#efb118",
    "rope": "#a463f2",
    "experts": "#1f7a8c",
    "routing": "#7b2d5e",
    "softmax": "#b5bd00",
    "activation": "#ff8ab7",
    "quantisation": "#6cc5b0",
    "movement": "#9c6b4e",
    "other": "#97bbf5",
}
_HEAT_STEPS = (0.05, 0.2, 0.5)
_THINNEST_BOX, _LETTER_WIDTH = 0.8, 6.4
_TIMES = ("start", "idle_before", "duration", "theory")
_MOST_RANKED, _MOST_RANKS_LISTED, _MOST_TABLES = 8, 32, 8


def colours(sections: list[dict[str, Any]]) -> dict[str | None, str]:
    """A cluster of the user's takes a colour that no default one on the page has."""
    names = dict.fromkeys(item["name"] for section in sections for item in section["sub_items"])
    free = [colour for name, colour in list(_KINDS.items())[2:] if name not in names]
    own = (name for name in names if name not in _KINDS)
    named = dict(zip(own, itertools.cycle(free or _KINDS.values()), strict=False))
    return {**_KINDS, **named, "TOTAL": "#1c2430", None: "#5b6472"}


def listed_ranks(ranks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of many: the slow ones, then those that compute or idle the most."""
    ranked = sorted(ranks, key=lambda rank: (not rank["is_slow"], rank["communicating"]))
    return sorted(ranked[:_MOST_RANKS_LISTED], key=lambda rank: rank["rank"])


def rank_heat(ranks: list[dict[str, Any]], key: str) -> list[str]:
    """Each rank's colour: red above the median rank and blue below, by the share of the step."""
    median = statistics.median(rank[key] for rank in ranks)
    step = max(rank["computing"] + rank["communicating"] + rank["idle"] for rank in ranks)
    shades = {
        True: ("#eceff3", "#fde0d2", "#f7a384", "#c22f20"),
        False: ("#eceff3", "#dde9f7", "#a3c4e8", "#2d66ad"),
    }
    return [
        shades[excess > 0][sum(abs(excess) >= limit * step for limit in (0.02, 0.05, 0.1))]
        for excess in (rank[key] - median for rank in ranks)
    ]


def width(part: float, whole: float, full: float = 100) -> float:
    return round(full * part / whole, 2) if whole else 0.0


def ranking(sections: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The clusters and bubbles that take the most time over all layers."""
    whole = sum(sum(section["total"]["per_instance_ms"]) for section in sections)
    rows = [
        {"type": section["component_type"], "name": item["name"], "section": number, "whole": whole}
        | {"ms": sum(item["per_instance_ms"])}
        for number, section in enumerate(sections)
        for item in section["sub_items"]
    ]
    return sorted(rows, key=lambda row: -row["ms"])[:_MOST_RANKED]


def heat_row(
    series: dict[str, Any], positions: list[int], total: float
) -> Iterator[tuple[int, str, str, str]]:
    """Each cell's position, class, text and time.

    Colour goes by how much of TOTAL moved, so small rows stay pale.
    """
    median, steps = series["metric"]["median_ms"], [step * total / 2 for step in _HEAT_STEPS]
    for position in positions:
        value = series["per_instance_ms"][position]
        level = bisect.bisect_right(steps, abs(value - median)) if total else 0
        change = round(100 * (value / median - 1)) if median else None
        text = ("+" if value else "") if change is None else f"{change:+}" if change else "0"
        colour = f"{'hot' if value > median else 'cold'}{level}"
        yield position, colour, text, format_time(value * 1e6)


def timeline(
    kernels: list[dict[str, Any]], total: float, left: int, full: int
) -> list[SimpleNamespace]:
    """Each kernel with its box, and its times in words. A template is slow at thousands of them."""
    drawn = []
    for kernel in kernels:
        x = left + width(kernel["start"], total, full)
        size = max(width(kernel["duration"], total, full), _THINNEST_BOX)
        has_room = size > _LETTER_WIDTH * len(kernel["name"]) + 6
        box = {"x": round(x, 2), "width": size, "label_x": round(x + 4, 2) if has_room else None}
        times = {key: "—" if kernel[key] is None else format_time(kernel[key]) for key in _TIMES}
        drawn.append(SimpleNamespace(**kernel | times, **box))
    return drawn


def distinct(rows: list[dict[str, Any]], key: str) -> list[Any]:
    return list(dict.fromkeys([row[key] for row in rows]))


def phases(instances: list[dict[str, Any]], most: int) -> list[list[int]]:
    """Positions of instances, in rows that hold one phase and fit the page."""
    rows = []
    for _, group in itertools.groupby(range(len(instances)), lambda i: instances[i]["phase"]):
        positions = list(group)
        rows += [positions[start : start + most] for start in range(0, len(positions), most)]
    tables: list[list[int]] = []
    for row in rows:
        if tables and len(tables[-1]) + len(row) <= most:
            tables[-1] += row
        else:
            tables.append(row)
    return tables


def with_the_slowest(tables: list[list[int]], totals: list[float]) -> list[list[int]]:
    """Of more tables of layers than anyone would read, those with the slowest ones."""
    return sorted(sorted(tables, key=lambda table: -max(totals[i] for i in table))[:_MOST_TABLES])


def spans(instances: list[dict[str, Any]], positions: list[int]) -> list[tuple[str, int]]:
    runs = itertools.groupby(instances[position]["phase"] for position in positions)
    return [(phase, len(list(run))) for phase, run in runs]


def furthest(series: dict[str, Any]) -> list[int]:
    values, median = series["per_instance_ms"], series["metric"]["median_ms"]
    return sorted(series["outlier_idx"], key=lambda position: -abs(values[position] - median))


def ink(background: str) -> str:
    red, green, blue = bytes.fromhex(background[1:])
    return "#000" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#fff"
