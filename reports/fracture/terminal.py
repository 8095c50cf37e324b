"""The answer in a few sentences, for the terminal and for the top of the page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from pytest_ascend_diag.api import Report, Text, say

from ..common import failed_checks, with_keep
from .parts import broken_by_name, caveats, draft_name

_MOST_LINES, _MOST_CAVEATS, _MOST_NAMES, _NAMES_CHARS = 7, 2, 6, 80


def summary(report: Report) -> list[Text]:
    step, limits = next_step(report), caveats(report)[:_MOST_CAVEATS]
    closing = [
        caveat.text
        if not caveat.remedy or with_keep(report, caveat.remedy) == step
        else say("{problem} {remedy}", problem=caveat.text, remedy=with_keep(report, caveat.remedy))
        for caveat in limits
    ]
    closing += [say("Next step: {step}", step=step)] if step else []
    return answer(report, _MOST_LINES - len(closing)) + closing


def answer(report: Report, room: int = _MOST_LINES) -> list[Text]:
    """The headline, what was found, and as much of what was set apart as there is room for."""
    verdict = report.verdict
    found = [in_short(report, defect) for defect in ordered_defects(report)]
    broken = [_broken(places[0]) for places in broken_by_name(report).values()]
    aside = _set_apart(report)
    if verdict["broken_examples"] is not None and (found or verdict["session"]):
        aside.insert(0, docs_checked(report))
    if verdict["session"] and not found:
        aside += about(verdict["session"])
    found = found or ([] if verdict["session"] else broken)
    most = room - 1 - bool(aside)
    if len(found) > most:
        found[most - 1 :] = [say("The page lists {count} more.", count=len(found) - most + 1)]
    return [headline(report), *found, *aside][:room]


def headline(report: Report) -> Text:
    verdict, records = report.verdict, report.checks.values()
    name = report.view.get("framework")
    if count := sum(bool(defect["entity"]) for defect in verdict["defects"]):
        if count == 1:
            return say("The agent ran into one defect of {name} or its docs.", name=name)
        return say(
            "The agent ran into {count} defects of {name} or its docs.", count=count, name=name
        )
    if verdict["defects"]:
        return say("The work did not go well, but no API or page was found to be the cause.")
    if verdict["failed_gates"] or any(r.traceback or r.blocked_by for r in records):
        return say("The session could not be analysed.")
    if verdict["broken_examples"] is not None and not verdict["session"]:
        return docs_checked(report)
    if failed_checks(report):
        return say("No fracture was detected in what was read, but a check failed.")
    return say(
        "No fracture was detected. Nothing shows that {name} or its docs failed the agent.",
        name=name,
    )


def next_step(report: Report) -> Text | None:
    defects, limits = ordered_defects(report), caveats(report)
    if len(defects) == 1:
        return say(
            "Check the draft `{file}`, and file it as an issue.", file=draft_name(defects[0])
        )
    if defects:
        return say("Check the {count} drafts in `issues/`, and file them.", count=len(defects))
    if report.verdict["broken_examples"]:
        return say("Correct the examples that `broken-examples.md` lists.")
    return next((with_keep(report, limit.remedy) for limit in limits if limit.remedy), None)


def ordered_defects(report: Report) -> list[dict[str, Any]]:
    """How the session as a whole went comes last, because it follows from the others."""
    return sorted(report.verdict["defects"], key=lambda defect: not defect["entity"])


def in_short(report: Report, defect: Mapping[str, Any]) -> Text:
    return Text(**next(w["in_short"] for w in report.view["writeups"] if w["id"] == defect["id"]))


def docs_checked(report: Report) -> Text:
    count, broken = report.view["examples_checked"], len(report.verdict["broken_examples"])
    if not broken:
        return say("Examples in the docs that were checked: {count}. None is broken.", count=count)
    if broken == 1:
        return say(
            "One place in the docs' examples cannot run. Examples checked: {count}.", count=count
        )
    return say(
        "{broken} places in the docs' examples cannot run. Examples checked: {count}.",
        count=count,
        broken=broken,
    )


def operations(session: Mapping[str, Any]) -> Text:
    return say(
        "Tool calls: {calls} (searches {searches}, reads {reads}, writes {writes}, runs {runs}, "
        "failed runs {failed_runs}). User messages: {user_messages}.",
        **session["operations"],
    )


def about(session: Mapping[str, Any]) -> list[Text]:
    named = say("`{id}` ({title})", id=session["id"], title=session["title"])
    named = named if session["title"] else say("`{value}`", value=session["id"])
    lines = [
        say("The session {name} started at {time}.", name=named, time=session["started"])
        if session["started"]
        else say("The session is {name}.", name=named),
        operations(session),
    ]
    if entities := session["entities"]:
        apis_first = sorted(entities, key=lambda name: "/" in name)
        lines.append(say("The agent worked with {names}.", names=_some(apis_first)))
    return lines


def _set_apart(report: Report) -> list[Text]:
    verdict, lines = report.verdict, []
    counted = {defect["entity"] for defect in verdict["defects"]}
    faults, guesses = (
        [finding["entity"] for finding in verdict[key] if finding["entity"] not in counted]
        for key in ("model_faults", "uncertain")
    )
    if faults:
        lines.append(
            say(
                "The trouble with {names} was the model's own mistake, so it is not counted.",
                names=_some(faults),
            )
        )
    if guesses:
        lines.append(
            say(
                "A failure may come from {names}, but that is a guess, so it is not counted.",
                names=_some(guesses),
            )
        )
    if dismissed := len(verdict["dismissed"]):
        lines.append(say("Findings that you dismissed in case.yaml: {count}.", count=dismissed))
    return lines


def _broken(example: Mapping[str, Any]) -> Text:
    place, entity = f"{PurePath(example['file']).name}:{example['line']}", example["entity"]
    if example["problem"] == "missing_name":
        return say("`{place}` uses `{entity}`, which does not exist.", place=place, entity=entity)
    reason = example["reason"]
    return say(
        "`{place}` calls `{entity}` wrongly: {reason}.", place=place, entity=entity, reason=reason
    )


def _some(names: Sequence[str]) -> Text:
    distinct = list(dict.fromkeys(names))
    shown = distinct[:_MOST_NAMES]
    while shown[1:] and sum(map(len, shown)) > _NAMES_CHARS:
        shown.pop()
    if others := len(distinct) - len(shown):
        return say("`{names}` and {count} more", names=shown, count=others)
    return say("`{value}`", value=shown)
