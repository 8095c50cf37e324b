"""Add the public names to the list of those that must stay: make generated"""

from __future__ import annotations

import argparse
import dataclasses
import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pytest_ascend_diag._reports.result_json import ResultFile

from pytest_ascend_diag import _cli, hookspecs, plugin
from pytest_ascend_diag._runner.registry import standalone_registry
from pytest_ascend_diag.triage._knowledge.base import load_knowledge

LIST = Path(__file__).resolve().parent.parent / "tests" / "released" / "names.txt"
_MODULES = ("api", "testing", "precision", "precision.capture", "triage", "fracture", "perf")


def current() -> set[str]:
    names = {*_of_python(), *_of_pytest(), *_of_command(_cli._parser(with_skills=True))}
    names |= {f"result {field}" for field in _fields(ResultFile.json_schema())}
    # expected.yaml pins a hit by its entry's id.
    names |= {f"entry {entry_id}" for entry_id in load_knowledge().entries}
    registry = standalone_registry(installed_plugins=False)
    for name, skill in registry.skills.items():
        names |= {f"check {name} {check.id}" for check in registry.checks(name)}
        names |= {f"case {name} {key}" for key in _fields(skill.settings.model_json_schema())}
        names |= {f"verdict {name} {field}" for field in _fields(skill.verdict_schema())}
    return names


def _of_python() -> Iterator[str]:
    for home in _MODULES:
        module = importlib.import_module(f"pytest_ascend_diag.{home}")
        for name in module.__all__:
            yield f"python {home}.{name}"
            yield from (f"python {home}.{name}.{m}" for m in _members(getattr(module, name)))
    for name, hook in vars(hookspecs).items():
        if name.startswith("pytest_"):
            yield f"hook {name}({', '.join(inspect.signature(hook).parameters)})"


def _members(thing: Any) -> list[str]:
    if inspect.isfunction(thing):
        return list(inspect.signature(thing).parameters)
    if not inspect.isclass(thing):
        return []
    ours = [base for base in thing.__mro__ if base.__module__.startswith("pytest_ascend_diag")]
    names = [*(name for base in ours for name in vars(base)), *getattr(thing, "model_fields", ())]
    if dataclasses.is_dataclass(thing):
        names += [field.name for field in dataclasses.fields(thing)]
    return [name for name in names if not name.startswith(("_", "model_"))]


def _of_pytest() -> list[str]:
    names = []

    def add(name: str, *_: Any, **details: Any) -> None:
        if details.get("help") != argparse.SUPPRESS:
            names.append(f"pytest {name}")

    group = SimpleNamespace(addoption=add)
    plugin.pytest_addoption(SimpleNamespace(getgroup=lambda *_: group, addini=add))
    return names


def _of_command(parser: argparse.ArgumentParser, words: str = "ascend-diag") -> Iterator[str]:
    yield words
    for action in parser._actions:
        yield from (f"{words} {flag}" for flag in action.option_strings if action.dest != "help")
    for name, command in _cli.console.commands_of(parser).items():
        yield from _of_command(command, f"{words} {name}")


def _fields(schema: Any, part: Any = None, above: str = "") -> Iterator[str]:
    part = schema if part is None else part
    if "$ref" in part:
        yield from _fields(schema, schema["$defs"][part["$ref"].rpartition("/")[2]], above)
    for name, inner in part.get("properties", {}).items():
        yield above + name
        yield from _fields(schema, inner, f"{above}{name}.")
    for inner in (*part.get("anyOf", ()), part.get("items"), part.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from _fields(schema, inner, above)


if __name__ == "__main__":
    kept = set(LIST.read_text("utf-8").splitlines())
    LIST.write_text("".join(f"{name}\n" for name in sorted(kept | current())), "utf-8")
