"""All sessions as one list of events, with command lines taken apart and paths made relative."""

from __future__ import annotations

import bisect
import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from .._readers.events import SEAM, Event, Session, Transcript
from .._readers.tools import WEB
from . import shell
from .errors import PARSED_CHARS
from .pages import without_line_numbers

_LOGS = (".log", ".out", ".output", ".txt")


def timeline(transcript: Transcript) -> list[Event]:
    """A child's events follow the call that started it, so parallel children do not mix."""
    workspace = transcript.root.directory.replace("\\", "/").rstrip("/")
    events: list[Event] = []
    # By a file, the latest run whose output went there.
    logs: dict[str, Event] = {}
    for session, event in _in_order(transcript):
        if event.kind == "shell":
            parts = _parts(event, workspace, logs)
        else:
            event.paths = tuple([relative(path, "", workspace) for path in event.paths])
            parts = [event]
        for part in parts:
            part.session, part.index = session.id, len(events)
            events.append(part)
            if logs and part.kind == "read" and part.status == "ok" and part.path in logs:
                _add_output(logs[part.path], part)
    return events


def _add_output(run: Event, read: Event) -> None:
    if run.output is not read.output:
        plain = read.output if read.command else without_line_numbers(read.output)
        run.output = f"{run.output}{SEAM * bool(run.output)}{plain}"[-PARSED_CHARS:]
        run.numbered |= plain != read.output
    run.redirected = False


@functools.lru_cache(maxsize=16384)
def relative(path: str, folder: str, workspace: str) -> str:
    if path == WEB or "://" in path:
        return path
    whole = posixpath.normpath(posixpath.join(folder.replace("\\", "/"), path.replace("\\", "/")))
    return "." if whole == workspace else whole.removeprefix(f"{workspace}/" if workspace else "")


def _parts(event: Event, workspace: str, logs: dict[str, Event]) -> list[Event]:
    parts, run = [], None
    steps = shell.steps(event.text)
    for step in steps:
        paths = tuple([relative(path, event.path, workspace) for path in step.paths])
        if step.kind == "run" and run:
            # The runs of one line share its output, so they are judged as one, after its writes.
            parts.remove(run)
            paths, step = paths + run.paths, step._replace(text=step.text or run.text)
        part = Event(step.kind, step.text, paths, event.output, event.status, event.exit, step.old)
        part.command, part.verbatim = event.text, event.verbatim
        part.time, part.place, part.substitution = event.time, event.place, step.substitution
        if step.kind == "run":
            run, part.redirected = part, step.log is not None or event.redirected
            part.filtered = step.log == ""
            part.exit = part.exit if step.owns_exit else None
            if log := step.log or event.log:
                logs[relative(log, event.path, workspace)] = part
        elif step.kind == "read" and _is_missing(step.paths[0], event.output):
            part.status = "missing"
        parts.append(part)
    if len(parts) > 1:
        read = (part for part in parts if part.kind == "read" and part.status == "ok")
        _split_by_title([part for part in read if part.path.endswith(".md")], event.output)
    if run and run.exit in (0, None) and any(map(_shows_a_document, parts)):
        # An error in the output may stand in that document.
        run.output, run.redirected = "", True
    if parts:
        return parts
    chore = Event("other", command=event.text, status=event.status)
    chore.time, chore.place = event.time, event.place
    return [chore]


def _split_by_title(pages: list[Event], output: str) -> None:
    """Pages that one line printed together part at the titles for which they are named."""
    starts = [0]
    for page in pages[1:]:
        words = re.findall(r"[^\W_]+", posixpath.basename(page.path).removesuffix(".md"))
        title = re.compile("# " + r"[\\_. -]{1,2}".join(words) + r"[\\_]*\r?$", re.M)
        found = title.search(output, starts[-1] + 1)
        starts.append(found.start() if found else starts[-1])
    for page, start in zip(pages, starts, strict=False):
        page.output = output[start : next((end for end in starts if end > start), None)]


def _is_missing(path: str, output: str) -> bool:
    at = output.find("No such file")
    return at >= 0 and posixpath.basename(path) in output[max(0, at - 300) : at]


def _shows_a_document(part: Event) -> bool:
    return part.kind in ("read", "search") and not part.path.endswith(_LOGS)


def _in_order(transcript: Transcript) -> Iterator[tuple[Session, Event]]:
    after = _children_by_event(transcript)
    waiting = [(transcript.root, iter(transcript.root.events))]
    while waiting:
        session, rest = waiting[-1]
        for event in rest:
            yield session, event
            if after and (children := after.pop(event, None)):
                waiting += [(child, iter(child.events)) for child in reversed(children)]
                break
        else:
            waiting.pop()
    # Sessions whose parents form a ring, or have no events.
    for children in after.values():
        yield from ((child, event) for child in children for event in child.events)


def _children_by_event(transcript: Transcript) -> dict[Event | None, list[Session]]:
    """By the event that each follows; None where neither its parent nor the root has any."""
    after: dict[Event | None, list[Session]] = defaultdict(list)
    if len(transcript.sessions) == 1:
        return {}
    calls = {
        e.child: e for s in reversed(transcript.sessions) for e in reversed(s.events) if e.child
    }
    sessions = {session.id: session for session in transcript.sessions}
    for child in transcript.sessions[1:]:
        events = sessions.get(child.parent or "", transcript.root).events or transcript.root.events
        later = bisect.bisect(events, child.started or float("inf"), key=lambda e: e.time or 0)
        latest = events[max(later - 1, 0)] if events else None
        after[calls.get(child.id) or latest].append(child)
    return after
