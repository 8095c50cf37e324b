"""Build a small case and run checks on it, with no pytest run in between.

>>> case = SampleCase(tmp_path, "triage").write("logs/train.log", "Training completed.\\n")
>>> case.result("logs::no_failure").status
'passed'
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml

from ._case import CASE_FILE
from ._model.checks import Check
from ._model.results import CheckRecord, EvidenceEntry, Result
from ._model.skills import published_verdict
from ._runner.case import Case
from ._runner.registry import Registry, standalone_registry

__all__ = ["SampleCase"]
_Self = TypeVar("_Self", bound="SampleCase")


class SampleCase:
    """A case in the folder `path`. Every question runs the checks anew, with installed plugins'.

    A check that breaks raises an `AssertionError` with its traceback.
    """

    def __init__(self, path: Path, skill: str, **settings: Any) -> None:
        self.path = Path(path).absolute()
        self.settings: dict[str, Any] = {}
        self._plugins: tuple[object, ...] = ()
        self.set(skill=skill, **settings)

    def set(self: _Self, **settings: Any) -> _Self:
        """Sets keys of case.yaml."""
        self.settings |= settings
        return self.write(CASE_FILE, yaml.safe_dump(self.settings, allow_unicode=True))

    def write(self: _Self, name: str, content: str | bytes) -> _Self:
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def use(self: _Self, plugin: object) -> _Self:
        """Adds a module with hooks that is not installed."""
        self._plugins += (plugin,)
        return self

    def open(self) -> Case:
        """What a check would receive."""
        return Case(self.path, _registry(self._plugins), self.path)

    def result(self, check: Check | str) -> Result:
        """Of a check's id, or of a function that `check` decorates. Its gates run first."""
        with self._running() as case:
            return _sound(case.record(check) if isinstance(check, str) else case._run(check)).result

    def records(self) -> dict[str, CheckRecord]:
        with self._running() as case:
            return _records(case)

    def view(self) -> dict[str, Any]:
        with self._running() as case:
            _records(case)
            return case._view()

    def verdict(self) -> dict[str, Any]:
        """As result.json has it."""
        with self._running() as case:
            records = _records(case)
            return published_verdict(case._skill, records, case._view()) if case._skill else {}

    def evidence(self) -> list[EvidenceEntry]:
        with self._running() as case:
            _records(case)
            return case._evidence_entries()

    @contextmanager
    def _running(self) -> Iterator[Case]:
        case = self.open()
        try:
            yield case
        finally:
            case._release()


@functools.cache
def _registry(plugins: tuple[object, ...]) -> Registry:
    return standalone_registry(installed_plugins=True, more=plugins)


def _records(case: Case) -> dict[str, CheckRecord]:
    return {check_id: _sound(record) for check_id, record in case._all_records().items()}


def _sound(record: CheckRecord) -> CheckRecord:
    if record.traceback:
        raise AssertionError(f"{record.id} broke:\n{record.traceback}")
    return record
