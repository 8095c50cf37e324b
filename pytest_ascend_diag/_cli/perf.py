"""`ascend-diag perf confirm`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from .._case import CASE_FILE
from .._model.errors import InputError
from .._model.text import say
from .console import tell, words


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    group = commands.add_parser(
        "perf", help=words(say("confirm the layers that were found in a profile"))
    )
    purpose = words(
        say("confirm the layers that a run found; your files that this replaces are kept")
    )
    parser = group.add_subparsers(required=True).add_parser(
        "confirm", help=purpose, description=purpose
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help=words(say("the case's folder")))
    proposal = say("the run's `proposed` folder; default: `DIR/proposed`")
    parser.add_argument("--proposal", type=Path, metavar="PATH", help=words(proposal))
    unmatched = say("also accept the kernels that are in no layer or known part")
    parser.add_argument("--accept-unmatched", action="store_true", help=words(unmatched))
    parser.set_defaults(command=_confirm)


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
