"""How to reproduce a finding, what was seen, and what the second check made of it."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from ..._model.text import Text, say
from .._analysis.findings import Fracture, event_of
from .._analysis.history import Activity, Failure, Remark
from .._analysis.rules.second_check import Answer
from .._readers.events import Event
from .quotes import safe

_MOST_STEPS = 5
_LONGEST_VALUE = 240
_LONGEST_CHANGE = 1500


def reproduction(fracture: Fracture) -> list[Text]:
    first = fracture.occurrences[0]
    # One failure is enough to repeat; the others are retries.
    items = first.shown_by[: 1 if first.type == "C1" else _MOST_STEPS]
    steps = (
        step for item in sorted(items, key=lambda i: event_of(i).index) for step in _steps(item)
    )
    distinct = {(step.template, *map(str, step.values.values())): step for step in steps}
    return list(distinct.values()) or [say("Give the agent the same task again.")]


def _steps(item: Failure | Remark | Event) -> Iterator[Text]:
    event = event_of(item)
    path = _short(event.path or ".")
    if isinstance(item, Failure) and item.call and item.file not in ("", "?"):
        yield say(
            "In `{path}`, put the line `{call}`.", path=_short(item.file), call=_short(item.call)
        )
        # The reader does not have the test, and its line often holds the inputs.
        if caller := _caller(item):
            yield say("Have the test call it with `{line}`.", line=_short(caller))
    if event.command and event.kind != "write":
        yield say("Run `{command}`.", command=_short(event.command))
    elif event.kind == "search":
        yield say("Search `{path}` for `{pattern}`.", path=path, pattern=_short(event.text))
    elif event.kind == "read":
        yield say("Open `{path}`.", path=path)
    elif event.kind == "write":
        yield say("Change `{path}` as quoted above.", path=path)


def _caller(failure: Failure) -> str:
    frames, own = failure.error.frames, failure.blame.frame
    outer = frames[: frames.index(own)] if own and own in frames else ()
    return next((f.source for f in reversed(outer) if own and f.path != own.path), "")


def workaround(fracture: Fracture, activity: Activity | None) -> str:
    """How the failing code differs from the code that passed."""
    first = next((item for item in fracture.shown_by if isinstance(item, Failure)), None)
    if not (first and activity and first.code):
        return ""
    later = (
        f for f in activity.failures if f.file == first.file and f.run.index >= first.run.index
    )
    after = next((f.code_after for f in later if f.passed), "")
    diff = difflib.unified_diff(first.code.split("\n"), after.split("\n"), n=0, lineterm="")
    changed = "\n".join(line for line in list(diff)[2:] if not line.startswith("@@"))
    return safe(changed, _LONGEST_CHANGE) if after and len(changed) < _LONGEST_CHANGE else ""


def actual(fracture: Fracture, problem: Text) -> Text:
    failure = next(
        (item for item in fracture.occurrences[0].shown_by if isinstance(item, Failure)), None
    )
    if failure is None:
        return problem
    error = failure.error
    if error.name or error.message:
        words = ": ".join(filter(None, (error.name, error.message.partition("\n")[0])))
        return say("The run fails with `{message}`.", message=_short(words))
    if error.exit is not None:
        return say("The run ends with exit status {status}, and no message.", status=error.exit)
    return problem


def second_check(answer: Answer | None, has_docs: bool) -> Text:
    if answer is None and has_docs:
        return say("The docs were read, and they do not hold the answer.")
    if answer is None:
        return say("Not checked: the case has no docs.")
    place = say(
        "`{path}:{line}` says `{text}`",
        path=answer.path,
        line=answer.line,
        text=_short(answer.text),
    )
    return {
        "not_found": say("The model missed it: {place}.", place=place),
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
