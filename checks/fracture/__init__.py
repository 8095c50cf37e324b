"""Registers the fracture skill, through the same hooks as any other package."""

from __future__ import annotations

import pytest

from pytest_ascend_diag.api import Skill
from pytest_ascend_diag.fracture._settings import CASE_COMMENTS, EVIDENCE_OPTIONS, FractureSettings

from .. import on_demand, verdict_fields

_MODULES = ("intake", "fractures", "examples", "review")


def pytest_ascend_diag_skills() -> list[Skill]:
    return [
        Skill(
            name="fracture",
            settings=FractureSettings,
            **verdict_fields("fracture"),
            view=on_demand("fracture._view", "view"),
            recognises=on_demand("fracture._readers.formats", "is_transcript"),
            files=on_demand("_reports.fracture.pages", "files"),
            summary=on_demand("_reports.fracture.terminal", "summary"),
            overview=on_demand("_reports.fracture.ranking", "overview"),
            commands=on_demand("_cli.fracture", "add_commands"),
            evidence=EVIDENCE_OPTIONS,
            case_comments=CASE_COMMENTS,
        )
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_ascend_diag_checks(skill: str) -> list[str]:
    return [f"{__name__}.{module}" for module in _MODULES] if skill == "fracture" else []
