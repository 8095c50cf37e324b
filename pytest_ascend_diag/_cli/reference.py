"""`ascend-diag checks` and `ascend-diag schema`: what the installed skills declare."""

from __future__ import annotations

import argparse
import importlib
from typing import Any

from .._model.checks import Check
from .._model.text import say
from .._runner.case import ALL_READ, CASE_FILE_GATE
from .._runner.known import REGRESSION
from .._runner.registry import Registry
from .console import words


def add_reference_commands(commands: argparse._SubParsersAction[Any], registry: Registry) -> None:
    checks = commands.add_parser("checks", help=words(say("list every check with its purpose")))
    checks.add_argument(
        "skill", nargs="?", choices=list(registry.skills), help=words(say("default: all"))
    )
    checks.set_defaults(command=_list_checks, registry=registry)
    schema = commands.add_parser("schema", help=words(say("print the JSON Schema of a file")))
    schema.add_argument("file", choices=["case", "expected", "result"])
    schema.set_defaults(command=_print_schema, registry=registry)


def _list_checks(args: argparse.Namespace) -> int:
    registry: Registry = args.registry
    groups: dict[str, list[Check]] = {"*": [CASE_FILE_GATE, ALL_READ, REGRESSION]}
    groups |= {s: registry.checks(s) for s in registry.skills if args.skill in (None, s)}
    rows = [
        (skill, check.id + " (gate)" * check.gate, words(check.purpose))
        for skill, checks in groups.items()
        for check in checks
    ]
    skills, ids = (max(len(row[column]) for row in rows) for column in (0, 1))
    for skill, name, purpose in rows:
        print(f"{skill:{skills}}  {name:{ids}}  {purpose}")
    return 0


def _print_schema(args: argparse.Namespace) -> int:
    schemas = importlib.import_module("pytest_ascend_diag._reports.schemas")
    print(schemas.render(args.file, list(args.registry.skills.values())), end="")
    return 0
