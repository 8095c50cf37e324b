"""`ascend-diag run` and `ascend-diag accept`."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from .._model.text import say
from . import console
from .console import Commands, add, add_command, words
from .running import run_pytest

# Options that ask for something which only pytest's own output shows.
_WANTS_PYTEST = re.compile(r"-[qxl]*[vsr].*|--(verbos|tb|durations|pdb|trace|capture|log-cli).*")


def add_commands(commands: Commands) -> None:
    epilog = say(
        "Options after the folders go to pytest, such as `--diag-out=OUT`. `-v` shows pytest's "
        "own output."
    )
    for name, command, purpose in (
        ("run", _run, say("run cases, obeying no configuration inside them")),
        ("accept", _accept, say("run cases and pin their verdicts in expected.yaml")),
    ):
        sub = add_command(commands, name, purpose, command, epilog=words(epilog))
        add(sub, "cases", say("a case, or a folder or archive of cases"), nargs="+", metavar="DIR")


def run_cases(cases: Sequence[str], options: Sequence[str], *, remembers: bool = False) -> int:
    terminal = sys.stdout if any(map(_WANTS_PYTEST.fullmatch, options)) else None
    run = run_pytest(cases, options, terminal, remembers=remembers)
    run.show(sys.stdout)
    return run.status


def _run(args: argparse.Namespace) -> int:
    _mention_unloaded_hooks("pytest --case=DIR")
    return run_cases(args.cases, args.options, remembers=True)


def _accept(args: argparse.Namespace) -> int:
    _mention_unloaded_hooks("pytest --case=DIR --diag-accept")
    return run_cases(args.cases, ["--diag-accept", *args.options])


def _mention_unloaded_hooks(instead: str) -> None:
    for conftest in (Path("conftest.py"), *Path().glob("test*/conftest.py")):
        is_readable = conftest.is_file() and os.access(conftest, os.R_OK)
        if is_readable and b"def pytest_ascend_diag_" in conftest.read_bytes():
            console.complain(
                say(
                    "This command does not load the hooks in `{file}`. If that file is yours, "
                    "use: `{command}`",
                    file=conftest,
                    command=instead,
                )
            )
