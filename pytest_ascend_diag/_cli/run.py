"""`ascend-diag run` and `ascend-diag accept`: pytest, with no configuration but ours."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pytest

from . import console

TERSE = ["-qq", "--tb=no", "-rN", "--disable-warnings"]
_PYTEST_OPTIONS = "Options after the folders go to pytest, such as --diag-out=OUT."


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    for name, command, purpose in (
        ("run", _run, "run cases, obeying no configuration inside them"),
        ("accept", _accept, "run cases and pin their verdicts in expected.yaml"),
    ):
        sub = commands.add_parser(name, help=purpose, description=purpose, epilog=_PYTEST_OPTIONS)
        sub.add_argument("cases", nargs="+", metavar="DIR")
        sub.set_defaults(command=command)


def run_cases(cases: Sequence[str], options: Sequence[str]) -> int:
    """With a configuration file of our own, so that pytest looks for none."""
    with tempfile.TemporaryDirectory() as scratch:
        trusted = Path(scratch, "pytest.ini")
        trusted.write_text("[pytest]\n")
        here = Path.cwd()
        fixed = ["-c", str(trusted), f"--rootdir={here}", "--noconftest"]
        fixed += [f"--diag-lang={console.language()}"]
        # It looks for cycles five times over when the run ends.
        fixed += ["-p", "no:unraisableexception"]
        if not os.access(here, os.W_OK) or any(
            (p / "case.yaml").exists() for p in (here, *here.parents)
        ):
            fixed += ["-o", f"cache_dir={scratch}"]
        return pytest.main([*fixed, *(f"--case={case}" for case in cases), *options])


def _run(args: argparse.Namespace) -> int:
    _mention_unloaded_hooks("pytest --case=DIR")
    return run_cases(args.cases, args.options)


def _accept(args: argparse.Namespace) -> int:
    _mention_unloaded_hooks("pytest --case=DIR --diag-accept")
    return run_cases(args.cases, ["--diag-accept", *TERSE, *args.options])


def _mention_unloaded_hooks(instead: str) -> None:
    for conftest in (Path("conftest.py"), *Path().glob("test*/conftest.py")):
        is_readable = conftest.is_file() and os.access(conftest, os.R_OK)
        if is_readable and b"def pytest_ascend_diag_" in conftest.read_bytes():
            print(
                f"ascend-diag: this command does not load the hooks in {conftest}. "
                f"If that file is yours, use: {instead}",
                file=sys.stderr,
            )
