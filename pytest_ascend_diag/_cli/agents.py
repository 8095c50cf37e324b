"""`ascend-diag install-skills`: the SKILL.md files that teach a coding agent to use us."""

from __future__ import annotations

import argparse
from importlib import resources
from pathlib import Path

from .._files.writing import write_atomically
from .._model.errors import InputError
from .._model.text import say
from .console import Commands, add, add_command, tell

# Below a project, or below the home folder. opencode reads both.
_FOLDERS = {"claude": ".claude/skills", "codex": ".agents/skills", "opencode": ".agents/skills"}


def add_commands(commands: Commands) -> None:
    purpose = say("teach Claude Code, Codex and opencode to use this tool")
    sub = add_command(commands, "install-skills", purpose, _install)
    add(sub, "--agent", say("default: all"), choices=list(_FOLDERS))
    where = sub.add_mutually_exclusive_group()
    everywhere = say("for all your projects, not only the one in this folder")
    add(where, "--user", everywhere, action="store_true")
    elsewhere = say("into this folder of skills, for another agent")
    add(where, "--to", elsewhere, type=Path, metavar="DIR")
    add(sub, "--force", say("replace files that differ, as after an upgrade"), action="store_true")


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
