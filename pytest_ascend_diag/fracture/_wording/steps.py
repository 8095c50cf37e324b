"""How to reproduce a finding, what was seen, and what the second check made of it."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Iterator

from ..._model.text import Text, say
from .._analysis.findings import Fracture, event_of
from .._analysis.framework import Framework
from .._analysis.history import Failure, Remark
from .._analysis.rules.occurrences import Answer
from .._readers.events import Event
from .quotes import safe

_MOST_STEPS = 5
_LONGEST_VALUE = 240
_LONGEST_CHANGE, _LONGEST_CODE = 1500, 2000
_DEFINITION_START = re.compile(r"\n\n+(?=[@\w])")


def reproduction(fracture: Fracture, framework: Framework) -> list[Text]:
    first = fracture.occurrences[0]
    # One failure is enough to repeat; the others are retries.
    items = first.shown_by[: 1 if first.type == "C1" else _MOST_STEPS]
    items = sorted(items, key=lambda item: event_of(item).index)
    steps = (step for item in items for step in _steps(item, framework))
    distinct = {(step.template, *map(str, step.values.values())): step for step in steps}
    return list(distinct.values()) or [say("Give the agent the same task again.")]


def _steps(item: Failure | Remark | Event, framework: Framework) -> Iterator[Text]:
    event = event_of(item)
    path = _short(event.path or ".")
    if isinstance(item, Failure) and item.call and item.file not in ("", "?"):
        yield say(
            "In `{path}`, put the line `{call}`.", path=_short(item.file), call=_short(item.call)
        )
        # The reader does not have the test, and its line often holds the inputs.
        if caller := _caller(item, framework):
            yield say("Have the test call it with `{line}`.", line=_short(caller))
    if event.command and event.kind != "write":
        yield say("Run `{command}`.", command=_short(event.command))
    elif event.kind == "search":
        yield say("Search `{path}` for `{pattern}`.", path=path, pattern=_short(event.text))
    elif event.kind == "read":
        yield say("Open `{path}`.", path=path)
    elif event.kind == "write":
        yield say("Change `{path}` as quoted above.", path=path)


def _caller(failure: Failure, framework: Framework) -> str:
    frames, own = failure.error.frames, failure.blame.frame
    if own is None or own not in frames:
        return ""
    outer = reversed(frames[: frames.index(own)])
    return next((f.source for f in outer if f.path != own.path and framework.is_own(f.path)), "")


def smallest_code(fracture: Fracture) -> str:
    """Of all the versions that failed so. Of a long file, the definition that holds the call."""
    versions = {failure.code: failure for failure in fracture.failures if failure.code}
    if not versions:
        return ""
    code = min(versions, key=len)
    if len(code) > _LONGEST_CODE:
        call = versions[code].call
        parts = _DEFINITION_START.split(code)
        code = next((part for part in parts if call and call.partition("(")[0] in part), "")
        code = code if 0 < len(code) <= _LONGEST_CODE else call
    return safe(code, _LONGEST_CODE)


def workaround(fracture: Fracture) -> str:
    """The edit after which the error was gone, if the code passed in the end."""
    before, after = next((f.cure for f in fracture.failures if f.cure), ("", ""))
    return difference(before, after)


@functools.lru_cache(maxsize=64)
def difference(before: str, after: str) -> str:
    diff = difflib.unified_diff(before.split("\n"), after.split("\n"), n=0, lineterm="")
    changed = "\n".join(line for line in list(diff)[2:] if not line.startswith("@@"))
    return safe(changed, _LONGEST_CHANGE) if after and len(changed) < _LONGEST_CHANGE else ""


def actual(fracture: Fracture, problem: Text) -> Text:
    shown_by = fracture.occurrences[0].shown_by
    error = next((item.error for item in shown_by if isinstance(item, Failure)), None)
    if error is None:
        return problem
    if error.name or error.message:
        words = ": ".join(filter(None, (error.name, " ".join(error.message.split("\n")[:3]))))
        return say("The run fails with `{message}`.", message=_short(words))
    if error.exit is not None:
        return say("The run ends with exit status {status}, and no message.", status=error.exit)
    return problem


def second_check(answer: Answer | None, has_docs: bool) -> Text:
    if answer is None and has_docs:
        return say("Nothing in the docs would have prevented it.")
    if answer is None:
        return say("Not checked, because no docs were given.")
    place = say(
        "`{path}:{line}` says “`{text}`”",
        path=answer.path,
        line=answer.line,
        # Of a table's row, the last cell says it.
        text=_short(answer.text.rpartition(" | ")[2]),
    )
    return {
        "not_found": say("The docs have it, and the model missed it: {place}.", place=place),
        "not_followed": say("The model broke a documented rule: {place}.", place=place),
        "not_read": say(
            "The model did not follow a reference that it was told to read: {place}.", place=place
        ),
        "misspelt": say("The model misspelt a documented name: {place}.", place=place),
        "admitted": say("The model called it its own mistake: `{text}`", text=_short(answer.text)),
        "hard_to_find": say(
            "The answer is only in a reference that the model was not told of: {place}. Make it "
            "easier to find.",
            place=place,
        ),
    }[answer.reason]


def _short(value: str) -> str:
    return safe(value, _LONGEST_VALUE) + "…" * (len(value) > _LONGEST_VALUE)
