"""One defect, one issue: the fractures that share an entity and an error code."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .._analysis.catalogue import PRIORITIES, TYPES
from .writeups import Writeup

# These follow from whatever else is wrong with the entity.
_CONSEQUENCES = ("C1", "C2", "C4")
# Among equally urgent types, the first here says best what is wrong with an API.
_CLEAREST_FIRST = "D6 A1 D3 A2 E1 E3 A5 A3 A4 E2 E4 D2 D1 D5 C2 C1 C4 C5 C6"


def defects(fractures: list[Writeup]) -> list[dict[str, Any]]:
    """Most urgent first, as `fractures` are."""
    groups: dict[tuple[str, str], list[Writeup]] = defaultdict(list)
    first_code: dict[str, str] = {}
    for fracture in sorted(fractures, key=lambda f: f.type in _CONSEQUENCES):
        subject, code = fracture.entity or fracture.type, fracture.error_code
        if fracture.type in _CONSEQUENCES and (subject, code) not in groups:
            code = first_code.get(subject, code)
        first_code.setdefault(subject, code)
        groups[subject, code].append(fracture)
    found = (sorted(group, key=_precedence) for group in groups.values())
    by_first = {group[0].id: _defect(group) for group in found}
    return [by_first[fracture.id] for fracture in fractures if fracture.id in by_first]


def _precedence(fracture: Writeup) -> tuple[int, int]:
    kind = fracture.type
    return PRIORITIES.index(TYPES[kind].priority), _CLEAREST_FIRST.index(kind)


def _defect(group: list[Writeup]) -> dict[str, Any]:
    return {
        "id": group[0].id,
        "entity": group[0].entity,
        "error_code": next((f.error_code for f in group if f.error_code), None),
        "reason": next((f.error_reason for f in group if f.error_reason), None),
        "types": [fracture.type for fracture in group],
        "fractures": [fracture.id for fracture in group],
        "code": min((f.code for f in group if f.code), key=len, default=None),
        "workaround": next((f.workaround for f in group if f.workaround), None),
    }
