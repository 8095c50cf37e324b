"""Codex CLI's rollouts. `event_msg` lines repeat the others, but for a script's inner calls."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import codex_scripts, json_lines, tools
from .events import SEAM, Event, Finder, Session, Status, Transcript, family
from .records import looks_like_a_call, mapping, seconds, string, texts

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_HEADER_END = re.compile(r"^Output:\n?", re.M)
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d+)")
_RUNNING = re.compile(r"running with session ID (\d+)")
_TIMED_OUT = re.compile(r"command timed out.*", re.I)
_HEADER_CHARS = 400
_CELL = re.compile(r"Script running with cell ID (\w+)")
_INNER_CALLS = ("item_completed", "exec_command_end", "patch_apply_end")


@dataclass
class _Script:
    source: str
    line: int
    # How many inner calls had been recorded when it began.
    recorded_before: int
    printed: list[str] = field(default_factory=list)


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
        # By the id of the call that awaits it, or by its cell's while none does.
        self._scripts: dict[str, _Script] = {}
        self._recorded = 0
        # Commands read from a script's text. A slow one's record follows the script's end.
        self._unrecorded: dict[str, list[Event]] = {}
        self._line = 0

    def read(self) -> Session:
        session = self._session
        for self._line, record in json_lines.records(session.file, session.damaged):
            kind, payload = record.get("type"), mapping(record.get("payload"))
            events: list[Event] = []
            if kind == "response_item":
                events = self._item(payload)
            elif kind == "session_meta" and not session.id:
                session.id, session.parent = string(payload.get("id")), parent_of(payload)
                session.directory = string(payload.get("cwd"))
            elif payload.get("type") in _INNER_CALLS:
                events = self._inner_call(mapping(payload.get("item")) or payload)
            elif payload.get("type") == "turn_aborted":
                events = [Event("stop", string(payload.get("reason")), status="aborted")]
            elif kind != "event_msg" and looks_like_a_call(payload):
                session.unknown.append(self._line)
            if events:
                session.add(events, seconds(record.get("timestamp")), self._line)
        session.id = session.id or session.file.stem
        self._replayed |= self._own_calls
        return session

    def _item(self, item: dict[str, Any]) -> list[Event]:
        kind, call_id = string(item.get("type")), string(item.get("call_id"))
        if kind in _CALLS:
            return self._call(item, call_id)
        if kind.endswith("_output"):
            if call_id in self._calls:
                return self._result(self._calls.pop(call_id), item.get("output"))
            if call_id in self._scripts:
                return self._printed(self._scripts.pop(call_id), texts(item.get("output")))
            known = call_id in self._own_calls or call_id in self._replayed
            return [] if known else [Event("other")]
        if kind == "web_search_call":
            return tools.called("web_search", mapping(item.get("action")))
        if kind not in ("message", "reasoning"):
            if kind != "tool_search_call" and looks_like_a_call(item):
                self._session.unknown.append(self._line)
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
        if name == "exec" and "input" in arguments:
            self._scripts[call_id] = _Script(string(given), self._line, self._recorded)
            return []
        if name == "wait" and (script := self._scripts.pop(str(arguments.get("cell_id")), None)):
            self._scripts[call_id] = script
            return []
        if name == "write_stdin":
            if polled := self._polled(arguments):
                self._calls[call_id] = polled
            return [Event("other")]
        self._calls[call_id] = tools.called(name, arguments)
        return self._calls[call_id]

    def _polled(self, arguments: dict[str, Any]) -> list[Event] | None:
        polled = self._running.pop(str(arguments.get("session_id")), None)
        if polled and "\x03" in string(arguments.get("chars")):
            polled[0].status = "timeout"
        return polled

    def _inner_call(self, item: dict[str, Any]) -> list[Event]:
        name = string(item.get("id") or item.get("call_id"))
        if not name.startswith("exec-") or name in self._replayed:
            return []
        self._own_calls.add(name)
        if not (events := codex_scripts.recorded_call(item)):
            return []
        self._recorded += 1
        if events[0].kind == "write":
            applied = item.get("success", item.get("status") == "completed")
            tools.finish(events, string(item.get("stdout")), "ok" if applied else "error")
            return events
        known = self._unrecorded.pop(events[0].text, None)
        code = item.get("exit_code")
        status: Status = "aborted" if item.get("status") == "declined" else "ok"
        output = string(item.get("aggregated_output"))
        tools.finish(known or events, output, "timeout" if code == 124 else status, code)
        return [] if known else events

    def _printed(self, script: _Script, pieces: list[str]) -> list[Event]:
        """Without records of its calls, a script's text and what it printed have to do."""
        header, _, rest = "".join(pieces[:1]).partition("Output:\n")
        script.printed += [rest] * bool(rest) + pieces[1:]
        if cell := _CELL.match(header):
            self._scripts[cell[1]] = script
        if cell or self._recorded > script.recorded_before:
            return []
        events: list[Event] = []
        commands: list[list[Event]] = []
        for name, arguments in codex_scripts.written_calls(script.source):
            if name == "write_stdin":
                commands.append(self._polled(arguments or {}) or [Event("shell")])
                continue
            call = tools.called(name, arguments or {})
            if name in ("exec_command", "apply_patch") and not (call[0].text or call[0].old):
                if call[0].kind != "write":
                    self._session.opaque.append(script.line)
                continue
            events += call
            if call[0].kind == "shell":
                commands.append(call)
                self._unrecorded[call[0].text] = call
            else:
                tools.finish(call, "", "error" if header.startswith("Script failed") else "ok")
        self._assign_output(script, commands)
        return events

    def _assign_output(self, script: _Script, commands: list[list[Event]]) -> None:
        """Gives each command the piece that the script printed for it."""
        # `apply_patch` returns an empty object.
        pieces = [piece for piece in script.printed if piece != "{}"]
        whole = [piece for piece in pieces if "output" in _decoded(piece)]
        if len(whole) == len(commands):
            pieces = whole
        elif len(commands) == 1:
            pieces = [SEAM.join(pieces)]
        elif commands and len(pieces) != len(commands):
            self._session.opaque.append(script.line)
            return
        for call, piece in zip(commands, pieces, strict=False):
            result = _decoded(piece) if piece in whole else {"output": piece}
            output = SEAM.join(filter(None, (call[0].output, string(result["output"]))))
            code, status = result.get("exit_code"), call[0].status
            if code is None and "session_id" in result:
                self._running[str(result["session_id"])] = call
                tools.finish(call, output, "unfinished")
            else:
                tools.finish(call, output, _shell_status(status, output, code), code)

    def _result(self, call: list[Event], given: Any) -> list[Event]:
        # Older versions wrap the output in JSON, and newer ones put a header above it.
        first, wrapped = call[0], _decoded(given)
        output = string(wrapped.get("output") or wrapped.get("content")) or SEAM.join(texts(given))
        code, header = mapping(wrapped.get("metadata")).get("exit_code"), ""
        if "output" in wrapped:
            output = string(wrapped["output"])
        elif end := _HEADER_END.search(output, 0, _HEADER_CHARS):
            header, output = output[: end.start()], output[end.end() :]
            code = int(found[1]) if (found := _EXIT.search(header)) else None
        if first.kind == "delegate":
            first.child = string(wrapped.get("agent_id"))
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
