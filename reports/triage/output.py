"""The triage skill's report and its lines for the terminal, from its view."""

from __future__ import annotations

import re
from typing import Any

from pytest_ascend_diag.api import Finding, Report, Text, say

from .. import markdown

# The report's content says what these checks found.
_IN_THE_CONTENT = re.compile(
    r"logs::no_(failure|livelock|hang)|route::(interrupt|precision|performance)"
    r"|lookup::candidate_[1-5]|gate::(fixes_left|severity)|review::conclusion"
)
_WITHDRAWN = say("No all-clear: the logs that were read show no failure, but a check failed.")


def files(report: Report) -> dict[str, str]:
    content = _content(report)
    context = {"content": content, "failures": _other_failures(report)}
    pages = {"final_report.md": markdown.render("triage/final_report.md.j2", report, **context)}
    if content and content["bug_report"]:
        pages["bug_report.md"] = content["bug_report"]
    return pages


def summary(report: Report) -> list[Text]:
    content, failures = _content(report), _other_failures(report)
    lines, step = [finding.text for finding in failures[:3]], None
    if content:
        said = [content["headline"], *content["conclusion"]]
        lines = [*map(Text.model_validate, said), *lines]
        step = content["next_step"] and Text.model_validate(content["next_step"])
    if hit := report.verdict["hit"]:
        entry = say("Entry: `{id}`, confidence {score}.", id=hit["id"], score=hit["confidence"])
        lines.append(entry)
    if step := step or next(filter(None, (finding.remedy for finding in failures)), None):
        lines.append(say("Next step: {step}", step=step))
    return lines


def _content(report: Report) -> dict[str, Any] | None:
    content: dict[str, Any] | None = report.view.get("content")
    if content and report.verdict["status"] is None:
        fix = say("Settle the failed checks above, and run again.")
        return content | {"headline": _WITHDRAWN.model_dump(), "fix": [fix]}
    return content


def _other_failures(report: Report) -> list[Finding]:
    return [
        finding
        for record in report.checks.values()
        if record.result.status == "failed" and record.stage != "regression"
        for finding in record.result.findings
        if not (report.view and _IN_THE_CONTENT.fullmatch(record.id)) or record.traceback
    ]
