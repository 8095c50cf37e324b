"""The skills and checks that plugins offer."""

from __future__ import annotations

import functools
import graphlib
import importlib
import sys
from collections import Counter
from collections.abc import Iterable
from types import ModuleType

import pytest

from .. import hookspecs
from .._model.checks import CASE_STAGE, REGRESSION_STAGE, Check
from .._model.skills import Skill

_BUILT_IN = "pytest_ascend_diag._checks"


class Registry:
    def __init__(self, plugins: pytest.PytestPluginManager) -> None:
        for name in importlib.import_module(_BUILT_IN).SKILL_PLUGINS:
            plugins.register(importlib.import_module(name), name)
        self.hooks = plugins.hook
        self._plugins = plugins
        self._checks: dict[str, list[Check]] = {}

    @functools.cached_property
    def skills(self) -> dict[str, Skill]:
        skills = [skill for found in self.hooks.pytest_ascend_diag_skills() for skill in found]
        _refuse_duplicates("skill", [skill.name for skill in skills])
        return {skill.name: skill for skill in skills}

    def checks(self, skill: str) -> list[Check]:
        """In running order: by stage, and within a stage as declared."""
        if skill not in self._checks:
            found = self.hooks.pytest_ascend_diag_checks(skill=skill)
            declared = [c for offers in found for offer in offers for c in self._declared_in(offer)]
            checks = list({id(check): check for check in declared}.values())
            _validate(skill, checks)
            stages = list(dict.fromkeys(check.stage for check in checks))
            self._checks[skill] = sorted(checks, key=lambda check: stages.index(check.stage))
        return self._checks[skill]

    def _declared_in(self, name: str | Check) -> list[Check]:
        if isinstance(name, Check):
            return [name]
        # Several files may be called `conftest`, and only the last keeps that name for imports.
        plugins = [
            plugin
            for _, plugin in self._plugins.list_name_plugin()
            if isinstance(plugin, ModuleType) and plugin.__name__ == name
        ]
        offering = [plugin for plugin in plugins if hasattr(plugin, "pytest_ascend_diag_checks")]
        members = [m for module in offering or [_imported(name)] for m in vars(module).values()]
        return [c for c in members if isinstance(c, Check) and c.function.__module__ == name]


def is_built_in(check: Check) -> bool:
    return check.function.__module__.startswith(_BUILT_IN)


def standalone_registry(*, installed_plugins: bool, more: Iterable[object] = ()) -> Registry:
    """For use outside a pytest run."""
    plugins = pytest.PytestPluginManager()
    plugins.add_hookspecs(hookspecs)
    if installed_plugins:
        plugins.load_setuptools_entrypoints("pytest11")
    for plugin in more:
        if not plugins.is_registered(plugin):
            plugins.register(plugin)
    return Registry(plugins)


def _imported(name: str) -> ModuleType:
    if name not in sys.modules:
        pytest.register_assert_rewrite(name)
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise pytest.UsageError(f"Cannot import the checks in {name}: {error}") from error


def _validate(skill: str, checks: list[Check]) -> None:
    _refuse_duplicates(f"{skill} check", [check.id for check in checks])
    _refuse_duplicates(f"{skill} gate", [check.name for check in checks if check.gate])
    gates = {check.name: check.needs for check in checks if check.gate}
    for check in checks:
        if check.stage in (CASE_STAGE, REGRESSION_STAGE):
            raise pytest.UsageError(f"{check.id}: the stage {check.stage} is reserved.")
        if unknown := sorted(set(check.needs) - set(gates)):
            raise pytest.UsageError(
                f"{check.id} needs {', '.join(unknown)}, but the gates of {skill} are: "
                f"{', '.join(gates) or 'none'}."
            )
    try:
        graphlib.TopologicalSorter(gates).prepare()
    except graphlib.CycleError as error:
        raise pytest.UsageError(f"Gates need each other: {' -> '.join(error.args[1])}.") from error


def _refuse_duplicates(kind: str, names: list[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise pytest.UsageError(f"More than one {kind} is called {twice[0]}. Rename one of them.")
