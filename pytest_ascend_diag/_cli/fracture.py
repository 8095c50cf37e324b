"""`ascend-diag fracture …`"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import cast

from .._model.text import one_line, say
from .console import Commands, add, add_command, add_verbs, tell


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "fracture", say("find coding agents' transcripts"))
    about = say("list this folder's sessions of Claude Code, Codex and opencode, the latest first")
    sessions = add_command(verbs, "sessions", about, _list_sessions)
    database = say("list the sessions of this opencode database, or of this case's, instead")
    add(sessions, "source", database, nargs="?", type=Path, metavar="PATH")
    add(sessions, "--all", say("list the sessions of every folder"), action="store_true")
    most = say("how many to list; 0 lists all (default: 10)")
    add(sessions, "--limit", most, type=int, default=10, metavar="N")


def _list_sessions(args: argparse.Namespace) -> int:
    # Imported here, because every command loads this module.
    from .._case import opened
    from ..fracture._readers.homes import in_homes
    from ..fracture._readers.locating import CaseTranscripts
    from ..fracture._readers.opencode_db import list_roots
    from ..fracture._settings import FractureSettings
    from ..fracture._view import shown_time
    from ..fracture._wording.quotes import safe

    path = args.source
    if path and path.is_dir():
        case = opened(path, FractureSettings)
        path = CaseTranscripts(
            case.folder, case.evidence, cast(FractureSettings, case.settings)
        ).path()
    folder = None if args.all else Path.cwd().resolve()
    found = [("opencode", root) for root in list_roots(path)] if path else in_homes(folder)
    shown = found[: args.limit] if args.limit > 0 else found
    for agent, session in shown:
        time = shown_time(session.updated) or "-"
        columns = (session.id, time, session.directory, safe(session.title, 60))
        where = () if path else (agent, str(session.file))
        print(one_line(safe("  ".join((*columns, *where)))))
    if found:
        tell(say("Sessions shown: {shown} of {count}.", shown=len(shown), count=len(found)))
    elif path or args.all:
        tell(say("No session was found."))
    else:
        tell(say("No agent has worked in this folder. `--all` lists the sessions of every folder."))
    if shown and not path:
        tell(say("Diagnose one with `ascend-diag FILE DOCS`, where DOCS is the docs' folder."))
    if any(agent == "opencode" for agent, _ in shown):
        tell(
            say(
                "Of an opencode database, the latest session is read. For another, add "
                "`--keep DIR`, and set `session` in DIR/case.yaml to its id."
            )
        )
    return 0
