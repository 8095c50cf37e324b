"""Registers the triage skill, through the same hooks as any other package."""

from __future__ import annotations

import pytest

from pytest_ascend_diag.api import Skill
from pytest_ascend_diag.triage._settings import CASE_COMMENTS, EVIDENCE_OPTIONS, TriageSettings

from .. import common_fields, on_demand

_STAGES = ("intake", "logs", "route", "lookup", "gate", "gaps", "review")


def pytest_ascend_diag_skills() -> list[Skill]:
    return [
        Skill(
            name="triage",
            settings=TriageSettings,
            **common_fields("triage"),
            files=on_demand("_reports.triage.output", "files"),
            summary=on_demand("_reports.triage.output", "summary"),
            withdraw=on_demand("_reports.triage.verdict", "withdraw"),
            recognises=on_demand("triage._readers.files", "recognises"),
            remember=on_demand("triage._state.rounds", "remember"),
            evidence=EVIDENCE_OPTIONS,
            case_comments=CASE_COMMENTS,
        )
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_ascend_diag_checks(skill: str) -> list[str]:
    return [f"{__name__}.{stage}" for stage in _STAGES] if skill == "triage" else []
