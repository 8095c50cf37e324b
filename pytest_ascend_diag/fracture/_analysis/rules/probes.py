"""Where no failure is tied to an API, but the agent saw that its result is wrong or missing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._readers.events import Event
from ..history import Activity, History, Remark
from .occurrences import Occurrence

_WITHIN_EVENTS = 3


def from_probes(activity: Activity, history: History) -> Iterator[Occurrence]:
    if activity.kind != "api":
        return
    if activity.absent:
        yield Occurrence("A1", activity.entity, ("operation_failed",), [activity.absent])
    for run, remark in _observed(activity, history, "no_result"):
        yield Occurrence("E1", activity.entity, ("operation_failed",), [run, remark], form="silent")
    for run, remark in _observed(activity, history, "wrong_result"):
        yield Occurrence("A2", activity.entity, ("operation_failed",), [run, remark])
    if activity.page and not activity.failures:
        for run, remark in _observed(activity, history, "docs_wrong"):
            yield Occurrence(
                "D3", activity.entity, ("docs_problem",), [activity.page.event, run, remark]
            )


def _observed(activity: Activity, history: History, cue: str) -> Iterator[tuple[Event, Remark]]:
    """Each remark with that cue which follows a run that no other rule judges."""
    if cue not in activity.remarks:
        return
    owned = {remark.event for remark in activity.remarks.get("own_mistake", [])}
    judged = {
        f.run for f in activity.failures if cue != "no_result" or f.error.nature != "mismatch"
    }
    for remark in activity.remarks[cue]:
        at = remark.event.index
        before = history.events[max(0, at - _WITHIN_EVENTS) : at]
        run = next((event for event in reversed(before) if event.kind == "run"), None)
        if not run or run in judged or remark.event in owned or not run.output.strip():
            continue
        if run.index in history.failed or not re.search(r"\d+ passed", run.output):
            yield run, remark
