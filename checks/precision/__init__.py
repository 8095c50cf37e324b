"""Registers the precision skill, through the same hooks as any other package."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pytest

from pytest_ascend_diag.api import Skill
from pytest_ascend_diag.precision._settings import (
    CASE_COMMENTS,
    EVIDENCE_OPTIONS,
    PrecisionSettings,
)

from .. import common_fields, on_demand

if TYPE_CHECKING:
    from pytest_ascend_diag.precision import DumpReader, LogReader

_STAGES = ("intake", "route", "preflight", "gate", "analysis", "scope", "experiment", "review")


def pytest_ascend_diag_skills() -> list[Skill]:
    return [
        Skill(
            name="precision",
            settings=PrecisionSettings,
            **common_fields("precision"),
            withdraw=on_demand("_reports.precision.verdict", "withdraw"),
            recognises=on_demand("precision._readers.side_files", "is_evidence"),
            files=on_demand("_reports.precision.output", "files"),
            summary=on_demand("_reports.precision.output", "summary"),
            evidence=EVIDENCE_OPTIONS,
            case_comments=CASE_COMMENTS,
        )
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_ascend_diag_checks(skill: str) -> list[str]:
    return [f"{__name__}.{stage}" for stage in _STAGES] if skill == "precision" else []


@pytest.hookimpl(trylast=True)
def pytest_ascend_diag_log_readers() -> Sequence[LogReader]:
    from pytest_ascend_diag.precision._readers.log_formats import LOG_READERS

    return LOG_READERS


@pytest.hookimpl(trylast=True)
def pytest_ascend_diag_dump_readers() -> Sequence[DumpReader]:
    from pytest_ascend_diag.precision._readers.msprobe import read_msprobe

    return [read_msprobe]
