"""`ascend-diag new`: one subcommand per installed skill."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest
import yaml

from .._case import CASE_FILE
from .._files.writing import write_atomically
from .._model.skills import Skill


def add_skill_commands(parser: argparse.ArgumentParser, skills: Iterable[Skill]) -> None:
    commands = parser.add_subparsers(required=True, metavar="SKILL")
    for skill in skills:
        sub = commands.add_parser(skill.name, help=f"a {skill.name} case", allow_abbrev=False)
        sub.add_argument("folder", type=Path, metavar="DIR")
        for key, purpose in skill.evidence.items():
            option = "--" + key.replace(".", "-").replace("_", "-")
            sub.add_argument(option, dest=f"key {key}", type=Path, metavar="PATH", help=purpose)
        if "symptom" in skill.settings.model_fields:
            sub.add_argument("--symptom", help="what went wrong, in your words")
        sub.set_defaults(command=_create, skill=skill)


def _create(args: argparse.Namespace) -> int:
    skill: Skill = args.skill
    path = args.folder / CASE_FILE
    if os.path.lexists(path):
        raise pytest.UsageError(f"{path} exists. Edit it, or choose another folder.")
    content: dict[str, Any] = {"schema": "ascend_diag.case.v1", "skill": skill.name}
    if symptom := getattr(args, "symptom", None):
        content["symptom"] = symptom
    for key in skill.evidence:
        if given := getattr(args, f"key {key}"):
            _set(content, key, _pointer(given, args.folder))
    body = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    header = "# Relative paths start at this folder. Evidence is only ever read.\n"
    write_atomically(path, f"{header}{body}\n{skill.case_comments}")
    print(f"Created {path}. Diagnose it with: ascend-diag run {shlex.quote(str(args.folder))}")
    return 0


def _set(content: dict[str, Any], key: str, value: str) -> None:
    """A dotted key names a part of something whose whole is a `folder`."""
    whole, _, part = key.partition(".")
    if not part:
        content[whole] = value
        return
    if isinstance(content.get(whole), str):
        content[whole] = {"folder": content[whole]}
    content.setdefault(whole, {})[part] = value


def _pointer(given: Path, case: Path) -> str:
    if not given.exists():
        raise pytest.UsageError(f"{given} does not exist. Check the path.")
    if given.is_absolute():
        return given.as_posix()
    return Path(os.path.relpath(given.resolve(), case.resolve())).as_posix()
