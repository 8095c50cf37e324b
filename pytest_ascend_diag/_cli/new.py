"""`ascend-diag new`: one subcommand per installed skill."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from .._case import CASE_FILE
from .._files.writing import write_atomically
from .._model.errors import InputError
from .._model.skills import Skill
from .._model.text import as_text, say
from .._model.translation import translate
from .console import language, tell, words


def add_skill_commands(parser: argparse.ArgumentParser, skills: Iterable[Skill]) -> None:
    commands = parser.add_subparsers(required=True, metavar="SKILL")
    for skill in skills:
        sub = commands.add_parser(
            skill.name, help=words(say("a `{skill}` case", skill=skill.name)), allow_abbrev=False
        )
        sub.add_argument("folder", type=Path, metavar="DIR")
        for key, purpose in skill.evidence.items():
            option = "--" + key.replace(".", "-").replace("_", "-")
            sub.add_argument(
                option, dest=f"key {key}", type=Path, metavar="PATH", help=words(as_text(purpose))
            )
        if "symptom" in skill.settings.model_fields:
            sub.add_argument("--symptom", help=words(say("what went wrong, in your words")))
        sub.set_defaults(command=_create, skill=skill)


def _create(args: argparse.Namespace) -> int:
    skill: Skill = args.skill
    path = args.folder / CASE_FILE
    if os.path.lexists(path):
        raise InputError(path, say("exists already."), say("Edit it, or choose another folder."))
    content: dict[str, Any] = {}
    if symptom := getattr(args, "symptom", None):
        content["symptom"] = symptom
    for key in skill.evidence:
        if given := getattr(args, f"key {key}"):
            _set(content, key, _pointer(given, args.folder))
    write_case(args.folder, skill, content)
    command = f"ascend-diag run {shlex.quote(str(args.folder))}"
    tell(say("Created `{path}`. Diagnose it with: `{command}`", path=path, command=command))
    return 0


def write_case(folder: Path, skill: Skill, keys: Mapping[str, Any]) -> None:
    content = {"schema": "ascend_diag.case.v1", "skill": skill.name, **keys}
    body = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    header = words(say("Relative paths start at this folder. Evidence is only ever read."))
    # Not `render`, which is for one line of prose.
    given = skill.case_comments
    comments = given if isinstance(given, str) else translate(given.template, language())
    write_atomically(folder / CASE_FILE, f"# {header}\n{body}\n{comments}")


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
        raise InputError(given, say("does not exist."), say("Check the path."))
    if given.is_absolute():
        return given.as_posix()
    return Path(os.path.relpath(given.resolve(), case.resolve())).as_posix()
