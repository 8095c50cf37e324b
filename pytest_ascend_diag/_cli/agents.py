"""`ascend-diag install-skills`: the SKILL.md files that teach a coding agent to use us."""

from __future__ import annotations

import argparse
from importlib import resources
from pathlib import Path
from typing import Any

from .._files.writing import write_atomically
from .._model.errors import InputError
from .._model.text import say
from .console import tell, words

# Below a project, or below the home folder. opencode reads both.
_FOLDERS = {"claude": ".claude/skills", "codex": ".agents/skills", "opencode": ".agents/skills"}


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    purpose = words(say("teach Claude Code, Codex and opencode to use this tool"))
    sub = commands.add_parser("install-skills", help=purpose, description=purpose)
    sub.add_argument("--agent", choices=list(_FOLDERS), help=words(say("default: all")))
    where = sub.add_mutually_exclusive_group()
    everywhere = say("for all your projects, not only the one in this folder")
    where.add_argument("--user", action="store_true", help=words(everywhere))
    elsewhere = say("into this folder of skills, for another agent")
    where.add_argument("--to", type=Path, metavar="DIR", help=words(elsewhere))
    replace = say("replace files that differ, as after an upgrade")
    sub.add_argument("--force", action="store_true", help=words(replace))
    sub.set_defaults(command=_install)


def _install(args: argparse.Namespace) -> int:
    base = Path.home() if args.user else Path()
    agents = [args.agent] if args.agent else _FOLDERS
    homes = [args.to] if args.to else sorted({base / _FOLDERS[agent] for agent in agents})
    bundled = Path(str(resources.files("pytest_ascend_diag"))).glob("skills/*/SKILL.md")
    files = {h / f.parent.name / f.name: f.read_bytes() for f in sorted(bundled) for h in homes}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content and not args.force:
            remedy = say("To replace it, add `--force`.")
            raise InputError(path, say("was edited, or is from another release."), remedy)
    for path, content in files.items():
        write_atomically(path, content)
    names = sorted({path.parent.name for path in files})
    tell(say("Installed `{skills}` in `{folders}`.", skills=names, folders=homes))
    return 0
