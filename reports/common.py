"""What every skill's reports ask of a `Report`."""

from __future__ import annotations

from pytest_ascend_diag._case import CASE_FILE
from pytest_ascend_diag._model.checks import REGRESSION_STAGE
from pytest_ascend_diag.api import CheckRecord, Report, Text, say

HOW_TO_KEEP = say("To get a case.yaml, run the same command again with `--keep DIR`.")


def failed_checks(report: Report) -> list[CheckRecord]:
    """Without the comparison with expected.yaml, which says nothing about the evidence."""
    failed = (record for record in report.checks.values() if record.result.status == "failed")
    return [record for record in failed if record.stage != REGRESSION_STAGE]


def has_case_file(report: Report) -> bool:
    """A run on bare files has none."""
    return (report.folder / CASE_FILE).exists()


def with_keep(report: Report, advice: Text) -> Text:
    if CASE_FILE not in advice.template or has_case_file(report):
        return advice
    return say("{first} {second}", first=advice, second=HOW_TO_KEEP)
