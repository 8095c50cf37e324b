"""What the skills' verdicts have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict

from pytest_ascend_diag._model.results import CheckRecord
from pytest_ascend_diag._model.skills import merged_verdicts


class Published(BaseModel):
    """A part of result.json. Later releases and plugins may add fields."""

    model_config = ConfigDict(
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )

    @classmethod
    def json_schema(cls) -> dict[str, Any]:
        from .schema_style import WithDocstrings

        return cls.model_json_schema(mode="serialization", schema_generator=WithDocstrings)


def gathered(unknown: Published, checks: Mapping[str, CheckRecord]) -> dict[str, Any]:
    """A fact stays unknown unless the check that decides it ran."""
    closed = [r.name for r in checks.values() if r.gate and r.result.status == "failed"]
    return unknown.model_dump() | {"failed_gates": closed} | merged_verdicts(checks)
