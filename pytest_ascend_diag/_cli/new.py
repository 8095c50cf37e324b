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
from .console import Commands, add, add_command, add_verbs, language, tell, words


def add_skill_commands(commands: Commands, skills: Iterable[Skill]) -> None:
    kinds = add_verbs(commands, "new", say("create a case that points at your evidence"), "SKILL")
    for skill in skills:
        purpose = say("a `{skill}` case", skill=skill.name)
        sub = add_command(kinds, skill.name, purpose, _create, allow_abbrev=False)
        sub.add_argument("folder", type=Path, metavar="DIR")
        for key, meaning in skill.evidence.items():
            option = "--" + key.replace(".", "-").replace("_", "-")
            add(sub, option, as_text(meaning), dest=f"key {key}", type=Path, metavar="PATH")
        if "symptom" in skill.settings.model_fields:
            add(sub, "--symptom", say("what went wrong, in your words"))
        sub.set_defaults(skill=skill)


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
