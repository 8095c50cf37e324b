"""The arguments of `ascend-diag snapshot` and `ascend-diag precision`."""

from __future__ import annotations

import argparse
import importlib
from pathlib import Path
from typing import Any


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    snapshot = _command(commands, "snapshot", "record this node's software and set-up")
    snapshot.add_argument("folder", type=Path, metavar="DIR", help="such as CASE/target/env/node0")
    snapshot.add_argument(
        "--hash",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="code, configuration, data and weights to hash: files or folders",
    )
    precision = commands.add_parser("precision", help="collect evidence and run experiments")
    verbs = precision.add_subparsers(required=True, metavar="VERB")

    def verb(name: str, purpose: str) -> argparse.ArgumentParser:
        parser = _command(verbs, name, purpose)
        parser.add_argument("case", type=Path, metavar="CASE")
        return parser

    capture = verb("capture", "run COMMAND plainly and under msprobe, into a run of the case")
    capture.add_argument("role", choices=("target", "repeat", "golden"))
    capture.add_argument(
        "--only",
        choices=("plain", "dump", "perturbed"),
        help="just one run; `perturbed` measures the golden run's noise floor",
    )
    capture.add_argument("job", nargs="+", metavar="COMMAND", help="put -- before it")
    verb("matrix", "list the experiments and their state")
    approve = verb("approve", "show the exact commands of rows, and allow them to run")
    approve.add_argument("rows", nargs="+", metavar="ROW")
    approve.add_argument("--yes", action="store_true", help="do not ask")
    run = verb("run", "run the approved rows, or go on with them")
    run.add_argument("rows", nargs="*", metavar="ROW", help="only these")
    handoff = verb("handoff", "write scripts for someone else to run")
    handoff.add_argument("out", type=Path, metavar="FOLDER")
    handoff.add_argument("rows", nargs="+", metavar="ROW")
    receive = verb("receive", "check the files that came back, and add them to the case")
    receive.add_argument("source", type=Path, metavar="FOLDER")
    replay = verb("replay", "write a script that runs the candidate call alone")
    replay.add_argument("--run", action="store_true", help="and run it here")
    replay.add_argument("--device", help="such as npu:3; by default the NPU, the GPU or the CPU")
    replay.add_argument(
        "--import",
        dest="modules",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module that the job imports, and that replaces operators",
    )


def _command(
    commands: argparse._SubParsersAction[Any], name: str, purpose: str
) -> argparse.ArgumentParser:
    def command(args: argparse.Namespace) -> int:
        # Only now: every other command, and every pytest run, can do without it.
        return int(importlib.import_module(".commands", __package__).perform(name, args))

    parser: argparse.ArgumentParser = commands.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(command=command)
    return parser
