"""The collection tree: case, stage, check."""

from __future__ import annotations

import functools
import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from pydantic import BaseModel

from .._model.checks import CASE_STAGE, Check
from .._model.results import CheckRecord, EvidenceEntry
from .._model.text import say
from .._workers import Workers
from . import known
from .case import Case
from .discovery import Location
from .outcomes import run_check
from .registry import Registry

# The attributes of pytest reports that carry JSON to the reporter, across xdist too: a check's
# `CheckRecord`, and after a case's last check its `Closing`.
RECORD, CLOSING = "ascend_diag_record", "ascend_diag_closing"
_REPORTABLE = say("What the reports show can be gathered.")


class Closing(BaseModel):
    """What reports need beside the checks' results."""

    view: dict[str, Any] = {}
    evidence: list[EvidenceEntry] = []
    # Set if gathering them failed.
    failure: CheckRecord | None = None


class DiagnosisWarning(UserWarning):
    """A hypothesis or an open question. It never fails a run."""


def open_case(config: pytest.Config, location: Location, registry: Registry) -> Case:
    options, here = config.option, config.invocation_params.dir
    output = location.own_output
    if options.diag_out:
        output = here / Path(options.diag_out).expanduser() / location.output_name
    state = here / Path(options.diag_state).expanduser() if options.diag_state else output
    case = Case(location.folder, registry, state, output, _given=location.keys)
    case._refusal = location.unpacked.problem if location.unpacked else None
    # Under xdist the cores are taken, one case to each.
    processes = options.diag_workers or (1 if hasattr(config, "workerinput") else None)
    case._workers = Workers(processes, options.diag_scheduler)
    return case


def planned_checks(config: pytest.Config, case: Case) -> list[Check]:
    is_compared = known.is_known(case.folder) and not config.option.diag_accept
    # The regression check goes first, so that -x stops at the difference.
    return [known.REGRESSION] * is_compared + list(case._checks.values())


class CaseNode(pytest.Collector):
    def __init__(self, *, location: Location, registry: Registry, **kwargs: Any) -> None:
        super().__init__(name=location.id, nodeid=location.id, path=location.path, **kwargs)
        self.case = open_case(self.config, location, registry)
        self.skill = self.case._skill.name if self.case._skill else None
        self.checks = planned_checks(self.config, self.case)
        # The staging folders that are now the reporter's.
        self._handed_over: set[str | None] = set()

    def collect(self) -> Iterator[StageNode]:
        for stage, checks in itertools.groupby(self.checks, lambda check: check.stage):
            yield StageNode.from_parent(self, name=stage, checks=list(checks))

    def teardown(self) -> None:
        self.case._release(self._handed_over)

    def record(self, check: Check) -> CheckRecord:
        is_known = self.checks[0] is known.REGRESSION
        record = known.judged(self.case, check) if is_known else self.case.record(check.id)
        self._handed_over.add(record.result.data.get("attachments"))
        return known.as_expected(record) if self.config.option.diag_accept else record

    def close(self) -> Closing:
        closing = Closing()

        def gather(case: Case) -> None:
            closing.evidence = case._evidence_entries()
            closing.view = case._view()

        record = run_check(Check(CASE_STAGE, "report", _REPORTABLE, gather), self.case)
        closing.failure = record if record.result.status == "failed" else None
        self._handed_over.add(closing.view.get("attachments"))
        return closing


class StageNode(pytest.Collector):
    def __init__(self, *, checks: list[Check], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.checks = checks

    def collect(self) -> Iterator[CheckItem]:
        for check in self.checks:
            yield CheckItem.from_parent(self, name=check.name, check=check, owner=self.parent)


class CheckItem(pytest.Item):
    def __init__(self, *, check: Check, owner: CaseNode, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.check, self.owner = check, owner
        self.record: CheckRecord | None = None
        self.closing: Closing | None = None
        for name in {owner.skill, check.stage, "gate" if check.gate else None}:
            if name and name.isidentifier() and not name.startswith("_"):
                _register_marker(self.config, name)
                self.add_marker(name)

    @functools.cached_property
    def obj(self) -> Any:
        """`--collect-only -v` prints this object's docstring."""
        purpose = self.check.purpose.render(self.config.option.diag_lang)
        return type(self.name, (), {"__doc__": purpose})

    def runtest(self) -> None:
        self.record = record = self.owner.record(self.check)
        language = self.config.option.diag_lang
        message = record.result.message.render(language)
        if record.outcome == "skipped":
            pytest.skip(message)
        if record.outcome == "xfailed":
            pytest.xfail(message)
        if record.outcome == "failed":
            raise CheckFailedError(_explanation(record, language))
        if record.result.status == "warned":
            self._warn(message)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest would format a traceback for an expected failure too, which takes long.
        if isinstance(excinfo.value, CheckFailedError | pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.owner.path.name}: {self.check.id}"

    def _warn(self, message: str) -> None:
        # Straight to pytest's summary: warnings.warn would fail the check under -W error.
        warning = warnings.WarningMessage(
            DiagnosisWarning(message), DiagnosisWarning, self.check.id, 0, line=""
        )
        self.ihook.pytest_warning_recorded.call_historic(
            kwargs={
                "warning_message": warning,
                "when": "runtest",
                "nodeid": self.nodeid,
                "location": None,
            }
        )


class CheckFailedError(Exception):
    """Carries a check's message to pytest, which shows it without a traceback."""


def _explanation(record: CheckRecord, language: str) -> str:
    lines = []
    for finding in record.result.findings:
        lines.append(finding.text.render(language))
        lines += [f"  {source.describe().render(language)}" for source in finding.sources]
        if finding.remedy:
            lines.append(f"  -> {finding.remedy.render(language)}")
    return "\n".join([*lines, record.traceback] if record.traceback else lines)


def _register_marker(config: pytest.Config, name: str) -> None:
    line = f"{name}: ascend-diag checks of this skill, stage or kind"
    if line not in config.getini("markers"):
        config.addinivalue_line("markers", line)
