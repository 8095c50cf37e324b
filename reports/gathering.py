"""What reaches the reporter of one case, and the `Report` that is made of it."""

from __future__ import annotations

from dataclasses import dataclass, field

import pytest

from pytest_ascend_diag._model.results import CheckRecord
from pytest_ascend_diag._model.skills import Report, Skill, published_verdict
from pytest_ascend_diag._model.text import say
from pytest_ascend_diag._runner.discovery import Location
from pytest_ascend_diag._runner.nodes import CLOSING, RECORD, Closing, open_case, planned_checks
from pytest_ascend_diag._runner.outcomes import failure
from pytest_ascend_diag._runner.registry import Registry

_WORKER_DIED = (
    "worker_died",
    say("The process that ran this check died."),
    say("Look for an out-of-memory kill, and run the case alone, without `-n`."),
)
_STOPPED = (
    "run_stopped",
    say("The run was stopped before this check had finished."),
    say("Run the case again."),
)


@dataclass
class Gathered:
    location: Location
    records: dict[str, CheckRecord] = field(default_factory=dict)
    # None if the case never reached its end.
    closing: Closing | None = None
    # The check that began last.
    running: str = ""
    has_crashed: bool = False

    def take(self, report: pytest.TestReport) -> None:
        self.running = report.nodeid.partition("::")[2]
        if payload := getattr(report, RECORD, None):
            self.records[self.running] = CheckRecord.model_validate_json(payload)
        elif payload := getattr(report, CLOSING, None):
            self.closing = Closing.model_validate_json(payload)
        # xdist's report of a dead worker belongs to no phase.
        self.has_crashed |= report.when not in ("setup", "call", "teardown")

    def compile(self, config: pytest.Config, registry: Registry) -> tuple[Report, Skill]:
        case = open_case(config, self.location, registry)
        skill, planned = case._skill or Skill(name=""), planned_checks(config, case)
        closing, records = self.closing or Closing(), dict(self.records)
        if not self.closing:
            check = next(check for check in planned if check.id == self.running)
            records[check.id] = failure(check, *(_WORKER_DIED if self.has_crashed else _STOPPED))
        checks = {check.id: records[check.id] for check in planned if check.id in records}
        complete = self.closing is not None and len(checks) == len(planned)
        if closing.failure:
            checks[closing.failure.id] = closing.failure
        report = Report(
            case=self.location.id,
            folder=case.folder,
            output_dir=case.output_dir,
            state_dir=case.state_dir,
            skill=skill.name,
            checks=checks,
            verdict=published_verdict(skill, checks, closing.view),
            complete=complete,
            language=config.option.diag_lang,
            view=closing.view,
            evidence=closing.evidence,
        )
        return report, skill
