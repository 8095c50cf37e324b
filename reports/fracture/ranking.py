"""Over many cases: the entities that cost users most."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from math import inf
from typing import Any

from pytest_ascend_diag.api import Overview, Report, Text, say
from pytest_ascend_diag.fracture._analysis.catalogue import PRIORITIES, TYPES
from pytest_ascend_diag.fracture._wording.names import PRIORITY_NAMES, TYPE_NAMES

from .. import markdown
from .parts import draft_name

_ON_SCREEN = 10


@dataclass
class _Ranked:
    entity: str
    # Searches, reads and failing runs, summed over the cases in which it has a fracture.
    cost: int = 0
    cases: list[str] = field(default_factory=list)
    # In how many cases it has each type.
    types: dict[str, int] = field(default_factory=dict)

    @property
    def priority(self) -> str:
        return min((TYPES[code].priority for code in self.types), key=PRIORITIES.index)


def overview(reports: Sequence[Report]) -> Overview:
    ranked = _ranked(reports)
    unread = [report.case for report in reports if report.verdict["failed_gates"]]
    count = len(reports) - len(unread)
    title = say("What cost agents the most work, over {count} fracture cases", count=count)
    lines = [
        say(
            "{rank}. `{entity}`: {types} (tool calls: {cost}; cases: {cases})",
            rank=rank,
            entity=item.entity,
            cost=item.cost,
            cases=len(item.cases),
            types=[TYPE_NAMES[code] for code in item.types],
        )
        for rank, item in enumerate(ranked[:_ON_SCREEN], 1)
    ]
    data = {
        "schema": "ascend_diag.fracture_ranking.v1",
        "cases": count,
        "unread_cases": unread,
        "entities": [asdict(item) | {"priority": item.priority} for item in ranked],
        "defects": (defects := _defects(reports)),
    }
    page = markdown.render(
        "fracture/ranking.md.j2",
        reports[0],
        title=title,
        ranked=ranked,
        defects=defects,
        unread=unread,
        priorities=PRIORITY_NAMES,
        named=_named,
    )
    files = {
        "fracture-ranking.md": page,
        "fracture-ranking.json": json.dumps(data, indent=1, ensure_ascii=False) + "\n",
    }
    return Overview(title, lines or [say("No API, file or concept has a fracture.")], files)


def _named(types: Iterable[str]) -> Text:
    names = [say("{code} {name}", code=code, name=TYPE_NAMES[code]) for code in sorted(types)]
    return say("{words}", words=names)


def _defects(reports: Sequence[Report]) -> list[dict[str, Any]]:
    """The same API and error code in several cases is one issue. The most widespread come first."""
    seen = defaultdict(list)
    for report in reports:
        for defect in (d for d in report.verdict["defects"] if d["entity"]):
            seen[defect["entity"], defect["error_code"]].append((report.case, defect))
    merged = []
    for (entity, code), found in sorted(seen.items(), key=lambda item: -len(item[1])):
        case, best = min(
            found, key=lambda f: (not f[1]["workaround"], len(f[1]["code"] or "") or inf)
        )
        merged.append(
            {
                "entity": entity,
                "error_code": code,
                "types": sorted({kind for _, defect in found for kind in defect["types"]}),
                "cases": [name for name, _ in found],
                "draft": {"case": case, "file": draft_name(best)},
            }
        )
    return merged


def _ranked(reports: Sequence[Report]) -> list[_Ranked]:
    by_entity: dict[str, _Ranked] = {}
    for report in reports:
        for fracture in (f for f in report.verdict["fractures"] if f["entity"]):
            item = by_entity.setdefault(fracture["entity"], _Ranked(fracture["entity"]))
            item.types[fracture["type"]] = item.types.get(fracture["type"], 0) + 1
            # An entity's fractures in one case share its calls.
            if report.case not in item.cases[-1:]:
                item.cases.append(report.case)
                item.cost += fracture["cost"]
    return sorted(
        by_entity.values(),
        key=lambda item: (
            -item.cost,
            -len(item.cases),
            PRIORITIES.index(item.priority),
            item.entity,
        ),
    )
