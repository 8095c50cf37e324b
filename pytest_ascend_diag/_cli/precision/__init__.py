"""The arguments of `ascend-diag snapshot` and `ascend-diag precision`."""

from __future__ import annotations

import argparse
import importlib
from pathlib import Path

from ..._model.text import Text, say
from ..console import Commands, add, add_command, add_verbs


def add_commands(commands: Commands) -> None:
    _add_snapshot(commands)
    purpose = say("collect evidence of a precision problem, and run experiments on it")
    verbs = add_verbs(commands, "precision", purpose)
    _add_capture(verbs)
    _add_experiments(verbs)
    _add_replay(verbs)


def _add_snapshot(commands: Commands) -> None:
    snapshot = _command(commands, "snapshot", say("record this machine's software and settings"))
    folder = say("a new folder to write to, such as `CASE/target/env/node0`")
    add(snapshot, "folder", folder, type=Path, metavar="DIR")
    hashed = say("files or folders of code, configuration, data and weights to take hashes of")
    add(snapshot, "--hash", hashed, type=Path, nargs="+", action="extend", metavar="PATH")
    snapshot.set_defaults(hash=[])


def _add_capture(verbs: Commands) -> None:
    purpose = say("run your training once as it is and once under msprobe, and keep the evidence")
    capture = _verb(verbs, "capture", purpose)
    role = say("the run that goes wrong, the same run once more, or the reference run")
    add(capture, "role", role, choices=("target", "repeat", "golden"))
    only = say("run only one of the two; `perturbed` measures the golden run's rounding noise")
    add(capture, "--only", only, choices=("plain", "dump", "perturbed"))
    add(capture, "job", say("your training command, after `--`"), nargs="+", metavar="COMMAND")


def _add_experiments(verbs: Commands) -> None:
    names = say("names of experiments, as `matrix` lists them")
    _verb(verbs, "matrix", say("list the proposed experiments, and what each has shown"))

    approve = _verb(verbs, "approve", say("show the commands of experiments, and let them run"))
    add(approve, "rows", names, nargs="+", metavar="NAME")
    add(approve, "--yes", say("approve without asking"), action="store_true")

    run = _verb(verbs, "run", say("run the approved experiments, or resume them"))
    add(run, "rows", say("run only these experiments"), nargs="*", metavar="NAME")

    handoff = _verb(verbs, "handoff", say("write experiments as scripts for someone else to run"))
    add(handoff, "out", say("a new folder for the scripts"), type=Path, metavar="FOLDER")
    add(handoff, "rows", names, nargs="+", metavar="NAME")

    receive = _verb(verbs, "receive", say("check those scripts' results, and add them to the case"))
    add(receive, "source", say("the folder that came back"), type=Path, metavar="FOLDER")


def _add_replay(verbs: Commands) -> None:
    replay = _verb(verbs, "replay", say("write a script that runs the suspected operator alone"))
    add(replay, "--run", say("also run the script here"), action="store_true")
    add(replay, "--device", say("such as `npu:3`; by default the NPU, else the GPU, else the CPU"))
    patches = say("import this module first, if your job uses it to replace operators")
    add(replay, "--import", patches, dest="modules", action="append", default=[], metavar="MODULE")


def _verb(verbs: Commands, name: str, purpose: Text) -> argparse.ArgumentParser:
    parser = _command(verbs, name, purpose)
    add(parser, "case", say("the folder that holds case.yaml"), type=Path, metavar="CASE")
    return parser


def _command(commands: Commands, name: str, purpose: Text) -> argparse.ArgumentParser:
    def command(args: argparse.Namespace) -> int:
        # Only now: every other command, and every pytest run, can do without it.
        return int(importlib.import_module(".commands", __package__).perform(name, args))

    return add_command(commands, name, purpose, command)
