"""`ascend-diag demo`: the bundled cases, copied and diagnosed."""

from __future__ import annotations

import argparse
import shutil
from importlib import resources
from pathlib import Path

from .._model.text import say
from .console import Commands, add_command
from .run import run_cases


def add_commands(commands: Commands) -> None:
    purpose = say("copy the bundled cases to OUT and diagnose them")
    add_command(commands, "demo", purpose, _demo).add_argument("out", type=Path, metavar="OUT")


def _demo(args: argparse.Namespace) -> int:
    bundled = Path(str(resources.files("pytest_ascend_diag._fixtures")))
    copies = {
        f.parent: args.out / f.parent.relative_to(bundled) for f in bundled.glob("*/*/case.yaml")
    }
    for source, copy in sorted(copies.items()):
        # A copy from an earlier demo stays as it is: the user may have edited it.
        if not copy.exists():
            shutil.copytree(source, copy)
    options = [f"--diag-run-folder={args.out}", *args.options]
    return run_cases([str(copy) for copy in sorted(copies.values())], options)
