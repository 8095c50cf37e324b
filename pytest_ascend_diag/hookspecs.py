"""What another package may add. The built-in skills use the same hooks.

Mark each implementation `@pytest.hookimpl(optionalhook=True)`, so that the package also loads
where this plugin is switched off.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pathlib import Path

    from ._model.checks import Check
    from ._model.skills import Report, Section, Skill
    from .precision import DumpReader, LogReader


@pytest.hookspec
def pytest_ascend_diag_skills() -> Sequence[Skill] | None:
    """Return skills that a case.yaml may name."""


@pytest.hookspec
def pytest_ascend_diag_checks(skill: str) -> Sequence[Check | str] | None:
    """Return checks for `skill`, or the names of modules that hold them, in running order."""


@pytest.hookspec
def pytest_ascend_diag_log_readers() -> Sequence[LogReader] | None:
    """Return readers of training logs. Those of plugins are tried before the built-in ones."""


@pytest.hookspec
def pytest_ascend_diag_dump_readers() -> Sequence[DumpReader] | None:
    """Return readers of one rank's dump of one step. Those of plugins are tried first."""


@pytest.hookspec
def pytest_ascend_diag_knowledge() -> Sequence[Path] | None:
    """Return folders of knowledge files, or ascend-sleuth checkouts, for every triage case."""


@pytest.hookspec
def pytest_ascend_diag_report_sections(report: Report) -> Sequence[Section] | None:
    """Return sections to append to a case's main report."""
