"""What several stages share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pytest_ascend_diag.api import Case, Finding, InputError, Result, Text, say
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._outputs.metrics import metrics

STEP = ["step_readable"]
NO_COMPONENTS = say("The step has no components.")


def current_metrics(case: Case) -> dict[str, Any]:
    return metrics(case.load(break_down))


def absent(name: str) -> Result:
    return Result.skipped(say("The case has no `{name}`.", name=name))


def failed_on(case: Case, problems: Iterable[InputError], otherwise: Text, **data: Any) -> Result:
    findings = [problem.finding(case.folder) for problem in problems]
    return Result.failed(*findings, **data) if findings else Result.passed(otherwise, **data)


def warned_of(findings: Iterable[Finding], otherwise: Text, **data: Any) -> Result:
    listed = list(findings)
    return Result.warned(*listed, **data) if listed else Result.passed(otherwise, **data)
