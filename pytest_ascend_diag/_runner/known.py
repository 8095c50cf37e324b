"""Known cases: a verdict pinned in expected.yaml turns a diagnosis into a regression test."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field

from .._files.secrets import masked_json
from .._files.validation import did_you_mean, read_mapping, validated
from .._files.writing import write_atomically
from .._model.checks import REGRESSION_STAGE, Check
from .._model.errors import InputError
from .._model.results import CheckRecord, Finding, Result
from .._model.skills import Skill, Verdict, full_verdict, published_verdict
from .._model.text import say
from .case import Case
from .outcomes import run_check

EXPECTED_FILE = "expected.yaml"


class Expected(BaseModel):
    """Only what the file names is compared, so a user may pin less than `accept` does."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["ascend_diag.expected.v1"] = Field("ascend_diag.expected.v1", alias="schema")
    verdict: dict[str, Any]
    failed_checks: list[str] | None = None


def is_known(folder: Path) -> bool:
    return os.path.lexists(folder / EXPECTED_FILE)


def pin(folder: Path, skill: Skill, verdict: Verdict, records: Mapping[str, CheckRecord]) -> None:
    content = _pinned(skill, verdict, records).model_dump(by_alias=True)
    with suppress(InputError):
        earlier = validated(Expected, read_mapping(folder / EXPECTED_FILE), folder).verdict
        content["verdict"] |= {key: earlier[key] for key in skill.pin_settings if key in earlier}
    header = "# Pinned by `ascend-diag accept`. Delete a key to stop comparing it.\n"
    body = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    write_atomically(folder / EXPECTED_FILE, header + body)


def judged(case: Case, check: Check) -> CheckRecord:
    """The record of a known case's check: while the verdict holds, its result is expected."""
    regression = case.load(_regression)
    if check is REGRESSION:
        return regression
    record = case.record(check.id)
    return as_expected(record) if regression.result.status == "passed" else record


def as_expected(record: CheckRecord) -> CheckRecord:
    """A check that broke is never what was expected."""
    return record.model_copy(update={"expected": record.traceback is None})


def _regression(case: Case) -> CheckRecord:
    return run_check(REGRESSION, case)


def _verdict_holds(case: Case) -> Result:
    path = case.folder / EXPECTED_FILE
    expected = validated(Expected, masked_json(read_mapping(path)), path)
    if case._skill is None:
        return Result.skipped(say("case.yaml names no installed skill."))
    skill, records = case._skill, case._all_records()
    actual = _pinned(skill, published_verdict(skill, records, case._view()), records)
    if expected.failed_checks and any(_moved(expected.verdict, actual.verdict)):
        # Older pins may hold a clean verdict beside a failed check.
        lenient = _pinned(skill, full_verdict(skill, records, case._view()), records)
        actual = actual if any(_moved(expected.verdict, lenient.verdict)) else lenient
    for key in expected.verdict.keys() - actual.verdict.keys():
        problem = say("not a fact of this skill's verdict.")
        raise InputError(path, problem, did_you_mean(key, actual.verdict), key=f"verdict.{key}")
    if skill.tolerate:
        pins = (pin.model_dump(by_alias=True) for pin in (expected, actual))
        actual = Expected.model_validate(skill.tolerate(*pins))
    moved = [*_moved(expected.verdict, actual.verdict), *_changed_findings(expected, actual)]
    if not moved:
        return Result.passed(say("The verdict is the pinned one."))
    remedy = say("If the new verdict is right, pin it with `ascend-diag accept`.")
    return Result.failed(*moved[:-1], moved[-1].model_copy(update={"remedy": remedy}))


def _pinned(skill: Skill, verdict: Verdict, records: Mapping[str, CheckRecord]) -> Expected:
    failed = [check for check, record in records.items() if record.result.status == "failed"]
    # Through JSON, so that a tuple equals the list it was stored as.
    facts = json.loads(json.dumps(skill.pinned(verdict)))
    return Expected.model_validate({"verdict": facts, "failed_checks": failed})


def _moved(expected: Any, actual: Any, name: str = "") -> Iterator[Finding]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from _moved(value, actual.get(key), f"{name}.{key}".lstrip("."))
    elif expected != actual:
        was, now = (json.dumps(v, ensure_ascii=False, default=str) for v in (expected, actual))
        text = say("`{name}`: expected `{was}`, actual `{now}`", name=name, was=was, now=now)
        yield Finding(id="verdict_moved", text=text)


def _changed_findings(expected: Expected, actual: Expected) -> Iterator[Finding]:
    if expected.failed_checks is None:
        return
    before, now = set(expected.failed_checks), set(actual.failed_checks or ())
    for check in sorted(now - before):
        text = say("`{check}`: expected no finding, but it now has one", check=check)
        yield Finding(id="finding_appeared", text=text)
    for check in sorted(before - now):
        text = say("`{check}`: expected a finding, but it now has none", check=check)
        yield Finding(id="finding_vanished", text=text)


REGRESSION = Check(
    REGRESSION_STAGE,
    "verdict_holds",
    say("The verdict is the one in expected.yaml."),
    _verdict_holds,
)
