"""The types that the course of the work on one entity shows: C1, C2 and C4."""

from __future__ import annotations

import bisect
from collections.abc import Iterator

from ..history import Activity, Failure
from .occurrences import Occurrence, Signal


def counted(activity: Activity, occurrences: list[Occurrence]) -> list[Failure]:
    """Wrong results that the agent mended, with nothing pointing at the API, were its own bugs."""
    mended = activity.failures and activity.failures[-1].passed
    if not mended or any(occurrence.type in ("A2", "D3") for occurrence in occurrences):
        return activity.failures
    return [failure for failure in activity.failures if failure.error.nature != "mismatch"]


def retries(activity: Activity, failures: list[Failure]) -> Occurrence | None:
    """`failures` are those of the activity that count."""
    failures = [failure for failure in failures if not failure.slip]
    count, least = len(failures), activity.limits.failures
    if count < least:
        return None
    signals: tuple[Signal, ...] = ("repeated", "operation_failed")
    return Occurrence("C1", activity.entity, signals, failures, count=count, threshold=least)


def wavering(activity: Activity) -> Iterator[Occurrence]:
    signals: tuple[Signal, ...] = ("oscillation", "operation_failed")
    for left, back, others in () if activity.cleared else activity.returns:
        at = bisect.bisect(activity.failures, left.index, key=lambda failure: failure.run.index)
        cause = activity.failures[max(at - 1, 0) : at]
        yield Occurrence("C2", activity.entity, signals, [*cause, left, back], names=sorted(others))


def exploration(activity: Activity) -> Iterator[Occurrence]:
    searches = [search.event for search in activity.searches if search.event.kind == "search"]
    signals: tuple[Signal, ...] = ("over_explored",)
    if any(search.empty for search in activity.searches):
        signals += ("search_failed",)
    for form, events, most in (
        ("searches", searches, activity.limits.searches),
        ("reads", activity.reads, activity.limits.reads),
    ):
        if len(events) > most:
            yield Occurrence(
                "C4", activity.entity, signals, events, form=form, count=len(events), threshold=most
            )
