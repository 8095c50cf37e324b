"""Registers the perf skill, through the same hooks as any other package."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import pytest

from pytest_ascend_diag.api import Skill
from pytest_ascend_diag.perf._settings import CASE_COMMENTS, EVIDENCE_OPTIONS, PerfSettings

from .. import on_demand, verdict_fields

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


def _commands(commands: argparse._SubParsersAction[Any]) -> None:
    verbs = commands.add_parser("perf", help="commands for perf cases").add_subparsers(
        required=True
    )
    purpose = "confirm the structure that a run proposed; files that it replaces are kept"
    confirm = verbs.add_parser("confirm", help=purpose, description=purpose)
    confirm.add_argument("folder", type=Path, metavar="DIR", help="the case")
    confirm.add_argument("--proposal", type=Path, metavar="PATH", help="default: DIR/proposed")
    confirm.add_argument(
        "--accept-unmatched", action="store_true", help="also accept the kernels outside the layers"
    )
    confirm.set_defaults(command=on_demand("_cli.perf", "confirm"))


def pytest_ascend_diag_skills() -> list[Skill]:
    return [
        Skill(
            name="perf",
            settings=PerfSettings,
            **verdict_fields("perf"),
            view=on_demand("perf._view", "view"),
            recognises=on_demand("perf._readers.captures", "is_profile_file"),
            tolerate=on_demand("_reports.perf.verdict", "tolerate"),
            pin_settings=["step_budget"],
            kept=["runs/*"],
            files=on_demand("_reports.perf.output", "files"),
            summary=on_demand("_reports.perf.story", "summary"),
            remember=on_demand("_reports.perf.output", "remember"),
            commands=_commands,
            evidence=EVIDENCE_OPTIONS,
            case_comments=CASE_COMMENTS,
        )
    ]


@pytest.hookimpl(tryfirst=True)
def pytest_ascend_diag_checks(skill: str) -> list[str]:
    return [f"{__name__}.{stage}" for stage in _STAGES] if skill == "perf" else []
