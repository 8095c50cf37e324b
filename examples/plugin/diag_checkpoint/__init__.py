"""pytest imports this module in every run, so it imports the rest only inside its hooks."""

import pytest

hook = pytest.hookimpl(optionalhook=True)
MODULES = {
    "precision": "training",
    "perf": "kernels",
    "triage": "logs",
    "fracture": "agents",
    "checkpoint": "shards",
}


@hook
def pytest_ascend_diag_skills():
    from .shards import SKILL

    return [SKILL]


@hook
def pytest_ascend_diag_checks(skill):
    return [f"{__name__}.{MODULES[skill]}"] if skill in MODULES else None


@hook
def pytest_ascend_diag_report_sections(report):
    from pytest_ascend_diag.api import Section, say

    if report.skill == "checkpoint" and (sizes := report.verdict.get("sizes")):
        lines = [
            say("`{name}`: {size} bytes", name=name, size=size) for name, size in sizes.items()
        ]
        return [Section("Shards", lines)]
    return None
