"""The triage skill's report and its lines for the terminal, from its view."""

from __future__ import annotations

import re
from typing import Any

from pytest_ascend_diag.api import Finding, Report, Source, Text, say

from .. import html, markdown
from ..common import failed_checks
from . import charts

# The report's content says what these checks found.
_IN_THE_CONTENT = re.compile(
    r"logs::no_(failure|livelock|hang)|route::(interrupt|precision|performance)"
    r"|lookup::candidate_[1-5]|gate::(fixes_left|severity)|review::conclusion"
)
_WITHDRAWN = say(
    "The logs that were read show no failure, but a check failed, so all may not be well."
)
_MOST_LINES = 7
_FOR_THE_PAGE = {"charts": charts, "as_text": Text.model_validate, "place": Source.model_validate}


def files(report: Report) -> dict[str, str]:
    content = _content(report)
    context = {"content": content, "failures": _other_failures(report)}
    pages = {
        "final_report.md": markdown.render("triage/final_report.md.j2", report, **context),
        "report.html": html.render("triage/report.html.j2", report, **_FOR_THE_PAGE, **context),
    }
    if content and content["bug_report"]:
        pages["bug_report.md"] = content["bug_report"]
    return pages


def summary(report: Report) -> list[Text]:
    content, failures = _content(report) or {}, _other_failures(report)
    answer = [Text.model_validate(line) for line in content.get("answer", [])]
    ending = [finding.text for finding in failures[: 1 if len(answer) > 3 else 2]]
    if step := content.get("next_step"):
        ending.append(say("Next step: {step}", step=Text.model_validate(step)))
        ending += map(Text.model_validate, filter(None, [content["how_to_answer"]]))
    elif remedy := next(filter(None, (finding.remedy for finding in failures)), None):
        ending.append(say("Next step: {step}", step=remedy))
    return [*answer[: _MOST_LINES - len(ending)], *ending]


def _content(report: Report) -> dict[str, Any] | None:
    content: dict[str, Any] | None = report.view.get("content")
    if content and report.verdict["status"] is None:
        withdrawn = _WITHDRAWN.model_dump()
        fix = say("Settle the failed checks above, and run again.")
        return content | {"headline": withdrawn, "answer": [withdrawn], "fix": [fix]}
    return content


def _other_failures(report: Report) -> list[Finding]:
    return [
        finding
        for record in failed_checks(report)
        for finding in record.result.findings
        if not (report.view and _IN_THE_CONTENT.fullmatch(record.id)) or record.traceback
    ]
