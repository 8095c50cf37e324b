"""`ascend-diag checks` and `ascend-diag schema`: what the installed skills declare."""

from __future__ import annotations

import argparse
import importlib

from .._model.checks import Check
from .._model.text import say
from .._runner.case import ALL_READ, CASE_FILE_GATE
from .._runner.known import REGRESSION
from .._runner.registry import Registry
from .console import Commands, add, add_command, words


def add_reference_commands(commands: Commands, registry: Registry) -> None:
    checks = add_command(commands, "checks", say("list every check with its purpose"), _list_checks)
    add(checks, "skill", say("default: all"), nargs="?", choices=list(registry.skills))
    schema = add_command(commands, "schema", say("print the JSON Schema of a file"), _print_schema)
    schema.add_argument("file", choices=["case", "expected", "result"])
    for parser in (checks, schema):
        parser.set_defaults(registry=registry)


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
