"""The built-in skills: one folder each, one file per stage."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

SKILL_PLUGINS = tuple(f"{__name__}.{found.name}" for found in pkgutil.iter_modules(__path__))


def on_demand(module: str, function: str) -> Callable[..., Any]:
    """Every run registers every skill, so each imports its work only when that is called for."""

    def call(*arguments: Any) -> Any:
        work = importlib.import_module(f"pytest_ascend_diag.{module}")
        return getattr(work, function)(*arguments)

    return call


def common_fields(skill: str) -> dict[str, Any]:
    """The fields of a `Skill` that each built-in one supplies from the same modules."""
    verdicts = f"_reports.{skill}.verdict"
    return {
        "verdict": on_demand(verdicts, "verdict"),
        "verdict_schema": on_demand(verdicts, "schema"),
        "pinned": on_demand(verdicts, "pinned"),
        "view": on_demand(f"{skill}._view", "view"),
        "commands": on_demand(f"_cli.{skill}", "add_commands"),
    }
