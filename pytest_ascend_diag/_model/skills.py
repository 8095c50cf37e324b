"""What the runner and the reporter need to know about a skill."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .checks import REGRESSION_STAGE, Settings
from .results import CheckRecord, EvidenceEntry
from .text import Text

Verdict = dict[str, Any]


@dataclass(frozen=True)
class Section:
    """A part of a report that a plugin adds. Plain strings are shown as text, not as Markdown."""

    title: Text | str
    paragraphs: Sequence[Text | str]


@dataclass(frozen=True)
class Report:
    """Everything that reports are made from. `checks` holds those that ran, by id and in order."""

    case: str
    folder: Path
    output_dir: Path
    state_dir: Path
    skill: str
    checks: Mapping[str, CheckRecord]
    verdict: Verdict
    complete: bool
    language: str = "en"
    sections: Sequence[Section] = ()
    # What the skill's `view` returned, as plain JSON.
    view: Mapping[str, Any] = field(default_factory=dict)
    evidence: Sequence[EvidenceEntry] = ()

    @property
    def name(self) -> str:
        """The case's name, for titles."""
        return self.case.rpartition("/")[2]


@dataclass(frozen=True)
class Overview:
    """What a skill makes of all its cases in one run."""

    title: Text | str
    # For the terminal.
    lines: Sequence[Text | str]
    # Written beside the run's index page, if it has one. The main one comes first.
    files: Mapping[str, str] = field(default_factory=dict)


def merged_verdicts(checks: Mapping[str, CheckRecord]) -> Verdict:
    """Lists are joined; of other values, the last check's stands."""
    return _merged(record.result.data.get("verdict", {}) for record in checks.values())


def _merged(verdicts: Iterable[Verdict]) -> Verdict:
    merged: Verdict = {}
    for verdict in verdicts:
        for name, value in verdict.items():
            joins = isinstance(value, list) and isinstance(merged.get(name), list)
            merged[name] = merged[name] + value if joins else value
    return merged


@dataclass(frozen=True, kw_only=True)
class Skill:
    """A kind of diagnosis. Only `name` is required."""

    name: str
    settings: type[Settings] = Settings
    # result.json's verdict. The default merges what checks pass as `verdict={...}`.
    verdict: Callable[[Mapping[str, CheckRecord]], Verdict] = merged_verdicts
    # What reports show, from the case and the checks that ran. Its `verdict` is laid over the
    # one above, and its `attachments` is a staging folder whose files join the output.
    view: Callable[[Any, Mapping[str, CheckRecord]], Mapping[str, Any]] | None = None
    # What remains of a verdict when a check has failed: it can no longer be a clean one.
    withdraw: Callable[[Verdict], Verdict] = dict
    # Whether a file looks like this skill's evidence, so that leaving it unread is a failure.
    recognises: Callable[[Path], bool] | None = None
    # The verdict's JSON Schema, for `ascend-diag schema result`.
    verdict_schema: Callable[[], Mapping[str, Any]] = dict
    # The facts of a verdict that expected.yaml pins.
    pinned: Callable[[Verdict], Verdict] = dict
    # For facts that may move within limits. From the content of expected.yaml and what would be
    # pinned now, the latter without the differences that are allowed.
    tolerate: Callable[[dict[str, Any], dict[str, Any]], dict[str, Any]] | None = None
    # Pinned keys that the user may edit, such as those limits. Pinning again keeps them.
    pin_settings: Sequence[str] = ()
    # File name to content, the main report first. Without it, final_report.md lists the checks.
    files: Callable[[Report], Mapping[str, str | None]] | None = None
    # Globs of the outputs that later runs leave in place, as a history. Others are removed.
    kept: Sequence[str] = ()
    # The few lines that end the terminal's output.
    summary: Callable[[Report], Sequence[Text | str]] | None = None
    # Called once with the reports of all the skill's cases, in a run that has several.
    overview: Callable[[Sequence[Report]], Overview] | None = None
    # Called once after a complete run, before `files`, to update what `state_dir` keeps.
    remember: Callable[[Report], None] | None = None
    # Adds commands to `ascend-diag`. Each sets `command`, a function from the parsed arguments
    # to the exit status.
    commands: Callable[[argparse._SubParsersAction[Any]], None] | None = None
    # For `ascend-diag new`: the case.yaml keys that take a path, with their help, and the
    # commented lines that show the other keys.
    evidence: Mapping[str, Text | str] = field(default_factory=dict)
    case_comments: Text | str = ""


def full_verdict(
    skill: Skill, checks: Mapping[str, CheckRecord], view: Mapping[str, Any]
) -> Verdict:
    verdict = skill.verdict(checks)
    if "verdict" in view:
        # A plugin's check may add to the skill's verdict.
        added = {k: v for k, v in merged_verdicts(checks).items() if k in view["verdict"]}
        verdict |= _merged([view["verdict"], added])
    return verdict


def published_verdict(
    skill: Skill, checks: Mapping[str, CheckRecord], view: Mapping[str, Any]
) -> Verdict:
    verdict = full_verdict(skill, checks, view)
    failed = (r for r in checks.values() if r.result.status == "failed")
    return skill.withdraw(verdict) if any(r.stage != REGRESSION_STAGE for r in failed) else verdict
