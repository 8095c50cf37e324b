"""`ascend-diag perf confirm`."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._case import CASE_FILE
from .._model.errors import InputError
from .._model.text import say
from .console import Commands, add, add_command, add_verbs, tell


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "perf", say("confirm the layers that were found in a profile"))
    purpose = say("confirm the layers that a run found; your files that this replaces are kept")
    parser = add_command(verbs, "confirm", purpose, _confirm)
    add(parser, "folder", say("the case's folder"), type=Path, metavar="DIR")
    proposal = say("the run's `proposed` folder; default: `DIR/proposed`")
    add(parser, "--proposal", proposal, type=Path, metavar="PATH")
    unmatched = say("also accept the kernels that are in no layer or known part")
    add(parser, "--accept-unmatched", unmatched, action="store_true")


def _confirm(args: argparse.Namespace) -> int:
    # Imported here, so that `--help` stays fast.
    from ..perf._outputs.confirmation import confirm

    if args.folder.is_dir() and not (args.folder / CASE_FILE).exists():
        remedy = say("Make one with `ascend-diag PROFILE --keep DIR`, and then confirm DIR.")
        raise InputError(args.folder, say("is not a case: it has no case.yaml."), remedy)
    layers, kept = confirm(args.folder, args.proposal, args.accept_unmatched)
    for name, path in kept.items():
        tell(say("Your `{name}` was kept as `{path}`.", name=name, path=path))
    tell(
        say("The layers of `{folder}` are confirmed: {layers}.", folder=args.folder, layers=layers)
    )
    return 0
