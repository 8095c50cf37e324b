"""The lines that end the terminal's output. Without a fracture, they are the whole report."""

from __future__ import annotations

from collections import Counter
from typing import Any

from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.fracture._analysis.catalogue import PRIORITIES
from pytest_ascend_diag.fracture._wording.names import TYPE_NAMES
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from .verdict import caveats, writeups

_MOST_LINES, _MOST_ENTITIES = 10, 12


def summary(report: Report) -> list[Text]:
    fractures, faults = writeups(report, "fracture"), writeups(report, "model_fault")
    session = report.verdict["session"]
    lines = [headline(report, fractures), *map(_line, fractures[:_MOST_LINES])]
    if len(fractures) > _MOST_LINES:
        lines.append(say("{count} more are in `result.json`.", count=len(fractures) - _MOST_LINES))
    if len(defects := report.verdict["defects"]) < len(fractures):
        lines.append(say("Issues to file, one for each defect: {count}.", count=len(defects)))
    lines += _examples(report)
    if session and not fractures:
        lines += _about(session)
    lines += [
        say("Not counted: {finding}. {why}", finding=_line(fault), why=fault.checked)
        for fault in faults[:_MOST_LINES]
    ]
    lines += [
        say("Not counted, since its entity is a guess: {finding}.", finding=_line(guess))
        for guess in writeups(report, "uncertain")[:_MOST_LINES]
    ]
    if dismissed := len(report.verdict["dismissed"]):
        lines.append(say("Dismissed in case.yaml: {count}.", count=dismissed))
    return lines + [
        say("{problem} {remedy}", problem=caveat.text, remedy=caveat.remedy or "")
        for caveat in caveats(report)
    ]


def headline(report: Report, fractures: list[Writeup]) -> Text:
    if fractures:
        counts = Counter(fracture.priority for fracture in fractures)
        return say(
            "Fractures: {total} ({critical} critical, {high} high, {medium} medium).",
            total=len(fractures),
            **{priority: counts[priority] for priority in PRIORITIES},
        )
    if report.verdict["failed_gates"] or any(
        r.traceback or r.blocked_by for r in report.checks.values()
    ):
        return say("The session could not be analysed.")
    if report.view.get("examples_checked") is not None and not report.verdict["session"]:
        return say("Only the docs were checked.")
    if any(r.result.status == "failed" and r.stage != "regression" for r in report.checks.values()):
        return say("No fracture was detected in what was read, but a check failed.")
    return say("No fracture was detected.")


def operations(session: dict[str, Any]) -> Text:
    return say(
        "Tool calls: {calls} (searches {searches}, reads {reads}, writes {writes}, runs {runs}, "
        "failed runs {failed_runs}). User messages: {user_messages}.",
        **session["operations"],
    )


def _line(writeup: Writeup) -> Text:
    name = " ".join(filter(None, (writeup.id, writeup.type, writeup.entity)))
    if writeup.nominated and writeup.status == "fracture":
        return say(
            "{finding}: {name} (nominated by rule)", finding=name, name=TYPE_NAMES[writeup.type]
        )
    return say("{finding}: {name}", finding=name, name=TYPE_NAMES[writeup.type])


def _examples(report: Report) -> list[Text]:
    if (broken := report.verdict["broken_examples"]) is None:
        return []
    total = say(
        "Examples compared with the source: {count}. Places that cannot run: {broken}.",
        count=report.view["examples_checked"],
        broken=len(broken),
    )
    places = (
        say(
            "`{place}`: `{entity}`: {reason}",
            place=_place(b),
            entity=b["entity"],
            reason=b["reason"],
        )
        for b in broken[:_MOST_LINES]
    )
    return [total, *places]


def _place(example: dict[str, Any]) -> str:
    return f"{example['file']}:{example['line']}"


def _about(session: dict[str, Any]) -> list[Text]:
    entities = session["entities"]
    return [
        say(
            "Session `{id}` ({title}), started {started}.",
            id=session["id"],
            title=session["title"] or say("untitled"),
            started=session["started"] or say("unknown"),
        ),
        operations(session),
        say(
            "Entities: {names}",
            names=[*entities[:_MOST_ENTITIES], *["…"] * (len(entities) > _MOST_ENTITIES)]
            or say("none"),
        ),
    ]
