"""Codex CLI's rollouts. Only `response_item` lines count: `event_msg` lines repeat them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from . import json_lines, tools
from .events import (
    SEAM,
    Event,
    Finder,
    Session,
    Status,
    Transcript,
    family,
    mapping,
    seconds,
    string,
    texts,
)

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_HEADER_END = re.compile(r"^Output:\n?", re.M)
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d+)")
_RUNNING = re.compile(r"running with session ID (\d+)")
_TIMED_OUT = re.compile(r"command timed out.*", re.I)
_HEADER_CHARS = 400


def read_codex(path: Path, full: bool, find: Finder) -> Transcript:
    calls: set[str] = set()
    sessions = [_Rollout(path, calls).read()]
    if full:
        files, parents = {}, {}
        for file in _neighbours(path, find):
            for record in json_lines.opening(file, 1):
                meta = mapping(record.get("payload"))
                if parent := parent_of(meta):
                    name = string(meta.get("id"))
                    files[name], parents[name] = file, parent
        members = family(sessions[0].id, dict(parents))[1:]
        sessions += [_Rollout(files[member], calls).read() for member in members]
    sessions[0].parent = None
    return Transcript("codex", sessions)


def _neighbours(path: Path, find: Finder) -> list[Path]:
    """Codex files its rollouts by day, and a subagent may start after midnight."""
    if re.search(r"/\d{4}/\d\d/\d\d$", path.parent.as_posix()):
        return [f for f in find(path.parents[3], "*/*/*/*.jsonl*") if f.parent >= path.parent]
    return sorted(find(path.parent, *(f"{'*/' * depth}*.jsonl*" for depth in range(5))))


def parent_of(meta: dict[str, Any]) -> str | None:
    spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
    return string(spawn.get("parent_thread_id")) or None


class _Rollout:
    def __init__(self, path: Path, earlier_calls: set[str]) -> None:
        self._session = Session("", path)
        # A subagent's file can begin with a replay of its parent's calls.
        self._replayed, self._own_calls = earlier_calls, set[str]()
        self._calls: dict[str, list[Event]] = {}
        self._running: dict[str, list[Event]] = {}

    def read(self) -> Session:
        session = self._session
        for number, record in json_lines.records(session.file, session.damaged):
            kind, payload = record.get("type"), mapping(record.get("payload"))
            if kind == "response_item":
                if events := self._item(payload):
                    session.add(events, seconds(record.get("timestamp")), number)
            elif kind == "session_meta" and not session.id:
                session.id, session.parent = string(payload.get("id")), parent_of(payload)
                session.directory = string(payload.get("cwd"))
            elif payload.get("type") == "turn_aborted":
                stop = Event("stop", string(payload.get("reason")), status="aborted")
                session.add([stop], seconds(record.get("timestamp")), number)
        session.id = session.id or session.file.stem
        self._replayed |= self._own_calls
        return session

    def _item(self, item: dict[str, Any]) -> list[Event]:
        kind, call_id = string(item.get("type")), string(item.get("call_id"))
        if kind in _CALLS:
            return self._call(item, call_id)
        if kind.endswith("_output") and call_id in self._calls:
            return self._result(self._calls.pop(call_id), item.get("output"))
        if (
            kind.endswith("_output")
            and call_id not in self._own_calls
            and call_id not in self._replayed
        ):
            return [Event("other")]
        if kind == "web_search_call":
            return tools.called("web_search", mapping(item.get("action")))
        if kind not in ("message", "reasoning"):
            return []
        words = texts(item.get("content")) + texts(item.get("summary"))
        if item.get("role") == "user":
            return [event for text in words for event in tools.typed(text)]
        if item.get("role") in ("developer", "system"):
            return [Event("prompt", text) for text in words]
        return [Event("agent", text) for text in words]

    def _call(self, item: dict[str, Any], call_id: str) -> list[Event]:
        if call_id and call_id in self._replayed:
            self._session.events.clear()
            return []
        self._own_calls.add(call_id)
        given = item.get("arguments") or item.get("input") or item.get("action")
        arguments = _decoded(given) or {"input": given}
        name = string(item.get("name")) or "shell"
        if name == "write_stdin":
            if polled := self._running.pop(str(arguments.get("session_id")), None):
                self._calls[call_id] = polled
                if "\x03" in string(arguments.get("chars")):
                    polled[0].status = "timeout"
            return [Event("other")]
        self._calls[call_id] = tools.called(name, arguments)
        return self._calls[call_id]

    def _result(self, call: list[Event], given: Any) -> list[Event]:
        first, older = call[0], _decoded(given)
        output = string(older.get("output") or older.get("content")) or SEAM.join(texts(given))
        code, header = mapping(older.get("metadata")).get("exit_code"), ""
        if "output" in older:
            output = string(older["output"])
        elif end := _HEADER_END.search(output, 0, _HEADER_CHARS):
            header, output = output[: end.start()], output[end.end() :]
            code = int(found[1]) if (found := _EXIT.search(header)) else None
        if first.kind == "delegate":
            first.child = string(older.get("agent_id"))
        if first.kind != "shell":
            failed = code or (first.kind == "write" and "Success" not in output and code is None)
            return tools.finish(call, output, "error" if failed else "ok")
        output = f"{first.output}{SEAM}{output}" if first.output else output
        status = _shell_status(first.status, output, code)
        if running := _RUNNING.search(header):
            self._running[running[1]], status = call, "unfinished"
        return tools.finish(
            call, _TIMED_OUT.sub(SEAM, output) if code == 124 else output, status, code
        )


def _shell_status(before: Status, output: str, code: Any) -> Status:
    # The agent pressed Ctrl-C on a command that would not end.
    if code == 124 or (before == "timeout" and code):
        return "timeout"
    if code is None and output.startswith(("aborted", "exec command rejected")):
        return "aborted"
    return "ok"


def _decoded(value: Any) -> dict[str, Any]:
    if isinstance(value, str) and value.startswith("{"):
        return json_lines.decoded(value) or {}
    return mapping(value)
