"""Registers the fracture skill, through the same hooks as any other package."""

from __future__ import annotations

import pytest

from pytest_ascend_diag.api import Skill
from pytest_ascend_diag.fracture._settings import CASE_COMMENTS, EVIDENCE_OPTIONS, FractureSettings

from .. import common_fields, on_demand

_MODULES = ("intake", "fractures", "examples", "review")


def pytest_ascend_diag_skills() -> list[Skill]:
    return [
        Skill(
            name="fracture",
            settings=FractureSettings,
            **common_fields("fracture"),
            recognises=on_demand("fracture._readers.formats", "is_transcript"),
            files=on_demand("_reports.fracture.pages", "files"),
            summary=on_demand("_reports.fracture.terminal", "summary"),
            overview=on_demand("_reports.fracture.ranking", "overview"),
            evidence=EVIDENCE_OPTIONS,
            case_comments=CASE_COMMENTS,
        )
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_ascend_diag_checks(skill: str) -> list[str]:
    return [f"{__name__}.{module}" for module in _MODULES] if skill == "fracture" else []
