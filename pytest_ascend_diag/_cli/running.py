"""Runs cases under pytest, with no configuration but ours, and tells the outcome quietly."""

from __future__ import annotations

import importlib
import io
import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import pytest

from .._case import CASE_FILE
from .._runner.discovery import Location, request_cases
from . import console

_ENDED_WELL = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED)
# Importing and running these takes a tenth of a small run, and no check needs them.
_UNUSED_PLUGINS = (
    *("unraisableexception", "threadexception", "unittest", "doctest", "pastebin"),
    "anyio",  # It comes with transformers.
)


@dataclass
class Run:
    status: int = 0
    # The reporter's, one for each case and each summary of cases.
    entries: list[Any] = field(default_factory=list)
    # What pytest printed, if the user has not seen it.
    withheld: str | None = None

    def show(self, terminal: TextIO, *, briefly: bool = False) -> None:
        """`briefly` leaves out all files but the page, and pytest's count of the checks."""
        if self.withheld is None:
            return
        if not self.entries or self.status not in _ENDED_WELL:
            terminal.write(self.withheld)
            return
        shown = importlib.import_module("pytest_ascend_diag._reports.terminal")
        shown.write(terminal, self.entries, console.language(), briefly)
        if not briefly or self.status == pytest.ExitCode.INTERRUPTED:
            print(
                re.sub(r"\x1b\[\d+m", "", self.withheld.splitlines()[-1]).strip("= "), file=terminal
            )


class _Handover:
    """A pytest plugin through which cases go in and the reporter's entries come out."""

    def __init__(self, cases: Sequence[Location], run: Run) -> None:
        self._cases, self._run = cases, run

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        if self._cases:
            request_cases(config, self._cases)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        if reporter := config.pluginmanager.get_plugin("ascend_diag_reporter"):
            self._run.entries = reporter.entries


def run_pytest(
    cases: Sequence[str] | Sequence[Location],
    options: Sequence[str],
    terminal: TextIO | None,
    *,
    remembers: bool,
) -> Run:
    """pytest's output goes to `terminal`, or is withheld. It `remembers` failures for `--lf`."""
    # NumPy would start a thread for each core, and no check multiplies matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run, withheld, here = Run(), io.StringIO(), Path.cwd()
    made = [case for case in cases if isinstance(case, Location)]
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(terminal or withheld):
        # With a configuration file of our own, pytest looks for none.
        (trusted := Path(scratch, "pytest.ini")).write_text("[pytest]\n")
        fixed = ["-c", str(trusted), f"--rootdir={here}", "--noconftest"]
        fixed += [f"--diag-lang={console.language()}", *(f"-pno:{p}" for p in _UNUSED_PLUGINS)]
        in_a_case = any((folder / CASE_FILE).exists() for folder in (here, *here.parents))
        if not remembers or in_a_case or not os.access(here, os.W_OK):
            fixed += ["-o", f"cache_dir={scratch}"]
        named = [f"--case={getattr(case, 'folder', case)}" for case in cases]
        run.status = pytest.main([*fixed, *named, *options], [_Handover(made, run)])
    run.withheld = None if terminal else withheld.getvalue()
    return run
