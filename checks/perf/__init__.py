"""Registers the perf skill, through the same hooks as any other package."""

from __future__ import annotations

import pytest

from pytest_ascend_diag.api import Skill
from pytest_ascend_diag.perf._settings import CASE_COMMENTS, EVIDENCE_OPTIONS, PerfSettings

from .. import common_fields, on_demand

_STAGES = (
    "input",
    "step",
    "ranks",
    "structure",
    "matching",
    "clusters",
    "theory",
    "splits",
    "insights",
    "history",
)


def pytest_ascend_diag_skills() -> list[Skill]:
    return [
        Skill(
            name="perf",
            settings=PerfSettings,
            **common_fields("perf"),
            recognises=on_demand("perf._readers.captures", "is_profile_file"),
            tolerate=on_demand("_reports.perf.verdict", "tolerate"),
            pin_settings=["step_budget"],
            kept=["runs/*"],
            files=on_demand("_reports.perf.output", "files"),
            summary=on_demand("_reports.perf.story", "summary"),
            remember=on_demand("_reports.perf.output", "remember"),
            evidence=EVIDENCE_OPTIONS,
            case_comments=CASE_COMMENTS,
        )
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_ascend_diag_checks(skill: str) -> list[str]:
    return [f"{__name__}.{stage}" for stage in _STAGES] if skill == "perf" else []
