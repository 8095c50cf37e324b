"""opencode's messages, as both its databases and its exports hold them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..._files.structured import read_json
from ..._model.errors import InputError
from ..._model.text import say
from . import tools
from .events import SEAM, Event, Finder, Session, Status, Transcript, family, stem
from .records import looks_like_a_call, mapping, mappings, seconds, string, texts

# What opencode adds to a command's output.
_NOTICE = re.compile(
    r"<(shell|bash)_metadata>|^Command (exceeded timeout|timed out)"
    r"|(?<=\0)(Exited with code|Timed out)|(?<=[\0\n])Exit code: \d+( \(\w+\))?\s*\Z",
    re.M,
)
_NOTICE_WORDS = ("_metadata>", "Command ", "Exit", "Timed out")


def add_v1(
    session: Session, message: dict[str, Any], parts: Iterable[dict[str, Any]], place: str
) -> None:
    events: list[Event] = []
    is_user = message.get("role") == "user"
    # A compaction's summary retells what the rows before it still hold.
    for part in () if message.get("summary") is True else parts:
        if not is_user:
            events += _answer(part, session, place)
        elif part.get("type") == "text":
            text = string(part.get("text"))
            events += [Event("prompt", text)] if part.get("synthetic") else tools.typed(text)
    session.add(events + _stopped(message), _created(message), place)


def add_v2(session: Session, kind: Any, message: dict[str, Any], place: str) -> None:
    events: list[Event] = []
    if kind == "user":
        events = tools.typed(string(message.get("text")))
    elif kind == "assistant":
        for part in mappings(message.get("content")):
            events += _answer(part, session, place)
        events += _stopped(message)
    elif kind == "synthetic" and mapping(message.get("metadata")).get("source") == "shell":
        _finish_in_background(session, message["metadata"], string(message.get("text")))
    elif kind in ("synthetic", "system", "skill"):
        events = [Event("prompt", string(message.get("text")))]
    elif kind == "idle" and message.get("outcome") in ("failed", "interrupted"):
        failed = message["outcome"] == "failed"
        events = [Event("stop", message["outcome"], status="error" if failed else "aborted")]
    elif any(map(looks_like_a_call, mappings(message.get("content")))):
        session.unknown.append(place)
    session.add(events, _created(message), place)


def _finish_in_background(session: Session, details: dict[str, Any], text: str) -> None:
    shell = f"shell:{details.get('shellID')}"
    if run := next((event for event in reversed(session.events) if event.log == shell), None):
        printed = text.partition("\nOutput:\n")[2] or text
        output, status = _shell_result(printed.rpartition("\n</background-result>")[0] or printed)
        if details.get("timeout") or details.get("state") == "cancelled":
            status = "timeout" if details.get("timeout") else "aborted"
        tools.finish(
            [run], output, "killed" if "signal" in details else status, details.get("exit")
        )
        run.log, run.redirected = "", False


def read_export(path: Path, full: bool, find: Finder) -> Transcript:
    """An export lacks its children. Theirs may be put into a folder with the export's name."""
    root = _exported(path)
    root.parent = None
    files = find(path.parent, f"{stem(path)}/*.json") if full else []
    found = {session.id: session for session in map(_exported, files)} | {root.id: root}
    members = family(root.id, {name: session.parent for name, session in found.items()})
    return Transcript("opencode-export", [found[member] for member in members])


def _exported(path: Path) -> Session:
    remedy = say("Export it again with `opencode export ID > transcript.json`, without `2>&1`.")
    content = mapping(read_json(path, remedy=remedy))
    if not isinstance(content.get("messages"), list) or "info" not in content:
        raise InputError(
            path, say("not an opencode export: it lacks `info` or `messages`."), remedy
        )
    info = mapping(content["info"])
    session = Session(
        id=string(info.get("id")) or path.stem,
        file=path,
        parent=string(info.get("parentID")) or None,
        title=string(info.get("title")),
        directory=string(info.get("directory") or mapping(info.get("location")).get("directory")),
    )
    for message in mappings(content["messages"]):
        if "parts" in message:
            head = mapping(message.get("info"))
            add_v1(session, head, mappings(message["parts"]), string(head.get("id")))
        else:
            add_v2(session, message.get("type"), message, string(message.get("id")))
    return session


def _created(message: dict[str, Any]) -> float | None:
    return seconds(mapping(message.get("time")).get("created"))


def _stopped(message: dict[str, Any]) -> list[Event]:
    if not (error := mapping(message.get("error"))):
        return []
    name = string(error.get("name") or error.get("type"))
    reason = string(mapping(error.get("data")).get("message") or error.get("message")) or name
    return [Event("stop", reason, status="aborted" if "abort" in name.lower() else "error")]


def _answer(part: dict[str, Any], session: Session, place: str) -> list[Event]:
    kind = part.get("type")
    if kind in ("text", "reasoning"):
        return [Event("agent", string(part.get("text")))]
    if kind != "tool":
        if looks_like_a_call(part):
            session.unknown.append(place)
        return []
    state = mapping(part.get("state"))
    call = tools.called(string(part.get("tool") or part.get("name")), mapping(state.get("input")))
    details = mapping(state.get("metadata"))
    call[0].child = string(details.get("sessionId") or details.get("sessionID"))
    if state.get("status") == "error":
        error = string(state.get("error")) or string(mapping(state.get("error")).get("message"))
        if "ChildProcess.kill" in error:
            return call + tools.finish(call, "", "killed")
        aborted = error.startswith("Tool execution aborted")
        return call + tools.finish(call, error, "aborted" if aborted else "error")
    if details.get("status") == "running" and "shellID" in details:
        call[0].log, call[0].redirected = f"shell:{details['shellID']}", True
    elif state.get("status") == "completed":
        output = SEAM.join(texts(state.get("output") or state.get("content")))
        status: Status = "ok"
        if call[0].kind == "shell":
            output, status = _shell_result(output)
        tools.finish(
            call, output, "timeout" if details.get("timeout") else status, details.get("exit")
        )
    return call


def _shell_result(output: str) -> tuple[str, Status]:
    notice = ""
    end = max(0, len(output) - 500)
    may_have_one = any(map(output[end:].__contains__, _NOTICE_WORDS))
    if may_have_one and (found := _NOTICE.search(output, end)):
        output, notice = output[: found.start()].rstrip(SEAM), output[found.start() :].lower()
    if output.strip() == "(no output)":
        output = ""
    if "timeout" in notice or "timed out" in notice:
        return output, "timeout"
    return output, "aborted" if "aborted" in notice else "ok"
