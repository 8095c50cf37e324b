"""`ascend-diag fracture …`"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any, cast

from .._model.text import one_line


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    group = commands.add_parser("fracture", help="work with coding agents' transcripts")
    verbs = group.add_subparsers(required=True, metavar="VERB")
    purpose = "list this folder's sessions of Claude Code, Codex and opencode, the latest first"
    sessions = verbs.add_parser("sessions", help=purpose, description=purpose)
    sessions.add_argument(
        "source",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="list the sessions of this case's database, or of this database, instead",
    )
    sessions.add_argument("--all", action="store_true", help="those of every folder")
    sessions.add_argument(
        "--limit", type=int, default=10, metavar="N", help="0 lists all (default: 10)"
    )
    sessions.set_defaults(command=_list_sessions)


def _list_sessions(args: argparse.Namespace) -> int:
    # Imported here, because every command loads this module.
    from .._case import opened
    from ..fracture._readers.homes import in_database, in_homes
    from ..fracture._readers.locating import CaseTranscripts
    from ..fracture._settings import FractureSettings
    from ..fracture._view import shown_time
    from ..fracture._wording.quotes import safe

    path = args.source
    if path and path.is_dir():
        case = opened(path, FractureSettings)
        path = CaseTranscripts(
            case.folder, case.evidence, cast(FractureSettings, case.settings)
        ).path()
    found = in_database(path) if path else in_homes(None if args.all else Path.cwd().resolve())
    shown = found[: args.limit] if args.limit > 0 else found
    for kept in shown:
        columns = (kept.id, shown_time(kept.updated) or "-", kept.directory, safe(kept.title, 60))
        where = () if path else (kept.agent, str(kept.file))
        print(one_line(safe("  ".join((*columns, *where)))))
    advice = "Choose one with `session: ID` in case.yaml."
    if not path:
        advice = "Set `transcript` in case.yaml to its file, and for opencode `session` to its id."
    if not (found or path or args.all):
        advice = "No agent has worked in this folder; `--all` lists every folder's."
    print(f"{len(shown)} of {len(found)} sessions. {advice}")
    return 0
