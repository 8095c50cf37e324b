"""The arguments of `ascend-diag snapshot` and `ascend-diag precision`."""

from __future__ import annotations

import argparse
import importlib
from pathlib import Path
from typing import Any

from ..._model.text import Text, say
from ..console import words


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    _add_snapshot(commands)
    purpose = words(say("collect evidence of a precision problem, and run experiments on it"))
    precision = commands.add_parser("precision", help=purpose, description=purpose)
    verbs = precision.add_subparsers(required=True, metavar="VERB")
    _add_capture(verbs)
    _add_experiments(verbs)
    _add_replay(verbs)


def _add_snapshot(commands: argparse._SubParsersAction[Any]) -> None:
    snapshot = _command(commands, "snapshot", say("record this machine's software and settings"))
    folder = say("a new folder to write to, such as `CASE/target/env/node0`")
    _add(snapshot, "folder", folder, type=Path, metavar="DIR")
    hashed = say("files or folders of code, configuration, data and weights to take hashes of")
    _add(snapshot, "--hash", hashed, type=Path, nargs="+", action="extend", metavar="PATH")
    snapshot.set_defaults(hash=[])


def _add_capture(verbs: argparse._SubParsersAction[Any]) -> None:
    purpose = say("run your training once as it is and once under msprobe, and keep the evidence")
    capture = _verb(verbs, "capture", purpose)
    role = say("the run that goes wrong, the same run once more, or the reference run")
    _add(capture, "role", role, choices=("target", "repeat", "golden"))
    only = say("run only one of the two; `perturbed` measures the golden run's rounding noise")
    _add(capture, "--only", only, choices=("plain", "dump", "perturbed"))
    _add(capture, "job", say("your training command, after `--`"), nargs="+", metavar="COMMAND")


def _add_experiments(verbs: argparse._SubParsersAction[Any]) -> None:
    names = say("names of experiments, as `matrix` lists them")
    _verb(verbs, "matrix", say("list the proposed experiments, and what each has shown"))

    approve = _verb(verbs, "approve", say("show the commands of experiments, and let them run"))
    _add(approve, "rows", names, nargs="+", metavar="NAME")
    _add(approve, "--yes", say("approve without asking"), action="store_true")

    run = _verb(verbs, "run", say("run the approved experiments, or resume them"))
    _add(run, "rows", say("run only these experiments"), nargs="*", metavar="NAME")

    handoff = _verb(verbs, "handoff", say("write experiments as scripts for someone else to run"))
    _add(handoff, "out", say("a new folder for the scripts"), type=Path, metavar="FOLDER")
    _add(handoff, "rows", names, nargs="+", metavar="NAME")

    receive = _verb(verbs, "receive", say("check those scripts' results, and add them to the case"))
    _add(receive, "source", say("the folder that came back"), type=Path, metavar="FOLDER")


def _add_replay(verbs: argparse._SubParsersAction[Any]) -> None:
    replay = _verb(verbs, "replay", say("write a script that runs the suspected operator alone"))
    _add(replay, "--run", say("also run the script here"), action="store_true")
    _add(replay, "--device", say("such as `npu:3`; by default the NPU, else the GPU, else the CPU"))
    patches = say("import this module first, if your job uses it to replace operators")
    _add(replay, "--import", patches, dest="modules", action="append", default=[], metavar="MODULE")


def _add(parser: argparse.ArgumentParser, name: str, purpose: Text, **options: Any) -> None:
    parser.add_argument(name, help=words(purpose), **options)


def _verb(
    verbs: argparse._SubParsersAction[Any], name: str, purpose: Text
) -> argparse.ArgumentParser:
    parser = _command(verbs, name, purpose)
    _add(parser, "case", say("the folder that holds case.yaml"), type=Path, metavar="CASE")
    return parser


def _command(
    commands: argparse._SubParsersAction[Any], name: str, purpose: Text
) -> argparse.ArgumentParser:
    def command(args: argparse.Namespace) -> int:
        # Only now: every other command, and every pytest run, can do without it.
        return int(importlib.import_module(".commands", __package__).perform(name, args))

    said = words(purpose)
    parser: argparse.ArgumentParser = commands.add_parser(name, help=said, description=said)
    parser.set_defaults(command=command)
    return parser
