"""The types that searching and reading can show: D1, D2 and D5."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..framework import in_docs, in_examples, short_name
from ..history import Activity, History, Reading, Remark
from ..pages import parameters_in
from ..searches import Search
from .occurrences import Occurrence, Signal

_HIT = re.compile(r"^[^\s:]+\.\w+", re.M)
_DEFINITION = re.compile(r"def (\w+)\([^)\n]*\)")
_HITS_CHARS = 20_000


def signatures(history: History) -> dict[str, Remark]:
    """The framework's functions, as the agent last saw them in its source."""
    distinct = {event.output: event for event in history.sources}.values()
    return {
        d[1]: Remark(event, d[0]) for event in distinct for d in _DEFINITION.finditer(event.output)
    }


def from_searches(activity: Activity, signature: Remark | None) -> Iterator[Occurrence]:
    missing = _missing_docs(activity)
    # Where there are no docs, the lack of an example is no news.
    example = None if missing and missing.complete else _missing_example(activity)
    gap = activity.page and _incomplete(activity, activity.page, signature)
    return filter(None, (missing, example, gap))


def _hits(search: Search) -> list[str]:
    return [] if search.empty else _HIT.findall(search.event.output[:_HITS_CHARS])


def _missing_docs(activity: Activity) -> Occurrence | None:
    asked = [search for search in activity.searches if search.scope in ("docs", "everywhere")]
    empty = [search for search in asked if search.empty]
    if not empty or activity.page or any(_answered(activity, s, empty[-1]) for s in asked):
        return None
    said = activity.remarks.get("no_docs", [])
    named = activity.kind == "api" and not all(search.presumed for search in empty)
    # One fruitless search is everyday work. It takes two reasons to believe in a gap.
    reasons = named + any(search.scope == "docs" for search in empty) + (len(empty) > 1)
    absent = any(failure.blame.missing for failure in activity.failures)
    return Occurrence(
        "D1",
        activity.entity,
        ("search_failed", "operation_failed") if absent else ("search_failed",),
        [*(search.event for search in empty), *said[:1]],
        complete=reasons >= 2 or bool(said),
        names=empty[0].words,
        count=len(empty),
    )


def _answered(activity: Activity, search: Search, last_empty: Search) -> bool:
    """A passing mention is no answer if the agent had to search on."""
    if search.empty:
        return False
    pages = [hit for hit in _hits(search) if in_docs(hit)]
    if any(re.search(rf"\W{re.escape(short_name(activity.entity))}\.\w+$", page) for page in pages):
        return True
    return (search.scope == "docs" or bool(pages)) and search.event.index > last_empty.event.index


def _missing_example(activity: Activity) -> Occurrence | None:
    page = [activity.page.event] if activity.page else []
    # With the page read, a search of everything is a search for the API in use.
    wide = [s for s in activity.searches if s.scope == "everywhere"]
    empty = [s for s in activity.searches if s.scope == "examples" and s.empty]
    empty += [s for s in wide if s.empty and page and s.event.index > page[0].index]
    said = activity.remarks.get("no_example", [])
    if activity.example_seen or not (empty or (said and page)):
        return None
    if any(in_examples(hit) for search in wide for hit in _hits(search)):
        return None
    signals: tuple[Signal, ...] = ("search_failed",) if empty else ()
    named = activity.kind == "api" and not any(search.presumed for search in empty)
    return Occurrence(
        "D5",
        activity.entity,
        (*signals, "docs_problem") if page else signals,
        [*page, *(search.event for search in empty), *said[:1]],
        complete=named or bool(said) or len(empty) > 1,
        count=len(empty),
    )


def _incomplete(
    activity: Activity, reading: Reading, signature: Remark | None
) -> Occurrence | None:
    """A gap in a page is a fracture only if it cost the agent something."""
    page, read_at = reading.page, reading.event.index
    later = [s for s in activity.searches if s.event.index > read_at and s.scope != "examples"]
    said = [r for r in activity.remarks.get("docs_gap", []) if r.event.index > read_at]
    source = [signature] if signature and signature.event.index > read_at else []
    dug = bool(source) or len(later) > 1
    sought = {word for search in later for word in search.words}
    sought.update(word for remark in said for word in re.findall(r"\w+", remark.text, re.A))
    sought.update(page.parameters if dug else ())
    declared = dict.fromkeys(page.parameters + parameters_in(signature.text if signature else ""))
    missed = [name for name in declared if name in sought and not page.explanation(name)]
    no_returns = page.prototype and not page.has("returns") and (said or dug)
    if not (missed or no_returns or said):
        return None
    prototype = Remark(reading.event, page.prototype.text) if page.prototype else reading.event
    signals: tuple[Signal, ...] = ("docs_problem",)
    return Occurrence(
        "D2",
        activity.entity,
        (*signals, "search_failed") if any(search.empty for search in later) else signals,
        [prototype, *said[:1], *(search.event for search in later[:2]), *source],
        names=missed,
        form="parameters" if missed else "returns" if no_returns else "other",
    )
