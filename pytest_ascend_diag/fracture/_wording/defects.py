"""One defect, one issue: the fractures that share an entity and an error code."""

from __future__ import annotations

from collections import defaultdict

from pydantic import BaseModel

from .writeups import Writeup

# These follow from whatever else is wrong with the entity.
_CONSEQUENCES = ("C1", "C2", "C4")


class Defect(BaseModel):
    # That of its most urgent fracture.
    id: str
    entity: str | None
    error_code: str | None
    reason: str | None
    types: list[str]
    fractures: list[str]
    # The smallest code that failed, and the change that cured it.
    code: str | None
    workaround: str | None


def defects(fractures: list[Writeup]) -> list[Defect]:
    """Most urgent first, as `fractures` are."""
    groups: dict[tuple[str, str], list[Writeup]] = defaultdict(list)
    first_code: dict[str, str] = {}
    for fracture in sorted(fractures, key=lambda f: f.type in _CONSEQUENCES):
        subject, code = fracture.entity or fracture.type, fracture.error_code
        if fracture.type in _CONSEQUENCES and (subject, code) not in groups:
            code = first_code.get(subject, code)
        first_code.setdefault(subject, code)
        groups[subject, code].append(fracture)
    found = (sorted(group, key=lambda f: f.rank) for group in groups.values())
    return [_defect(group) for group in sorted(found, key=lambda group: group[0].rank)]


def _defect(group: list[Writeup]) -> Defect:
    return Defect(
        id=group[0].id,
        entity=group[0].entity,
        error_code=next((f.error_code for f in group if f.error_code), None),
        reason=next((f.error_reason for f in group if f.error_reason), None),
        types=[fracture.type for fracture in group],
        fractures=[fracture.id for fracture in group],
        code=min((f.code for f in group if f.code), key=len, default=None),
        workaround=next((f.workaround for f in group if f.workaround), None),
    )
