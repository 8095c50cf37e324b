"""`ascend-diag fracture …`"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any, cast

from .._model.text import one_line


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    group = commands.add_parser("fracture", help="work with coding agents' transcripts")
    verbs = group.add_subparsers(required=True, metavar="VERB")
    purpose = "list the main sessions of an opencode database, the most recently active first"
    sessions = verbs.add_parser("sessions", help=purpose, description=purpose)
    sessions.add_argument(
        "source",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="a case or a database (default: the local one)",
    )
    sessions.add_argument(
        "--limit", type=int, default=10, metavar="N", help="0 lists all (default: 10)"
    )
    sessions.set_defaults(command=_list_sessions)


def _list_sessions(args: argparse.Namespace) -> int:
    # Imported here, because every command loads this module.
    from .._case import opened
    from ..fracture._readers.locating import CaseTranscripts
    from ..fracture._readers.opencode_db import list_roots, local_database
    from ..fracture._settings import FractureSettings
    from ..fracture._view import shown_time
    from ..fracture._wording.quotes import safe

    path = args.source or local_database()
    if path.is_dir():
        case = opened(path, FractureSettings)
        path = CaseTranscripts(
            case.folder, case.evidence, cast(FractureSettings, case.settings)
        ).path()
    roots = list_roots(path)
    shown = roots[: args.limit] if args.limit > 0 else roots
    for root in shown:
        columns = (root.id, shown_time(root.updated) or "-", root.directory, root.title)
        print(one_line(safe("  ".join(columns))))
    print(f"{len(shown)} of {len(roots)} sessions. Choose one with `session: ID` in case.yaml.")
    return 0
