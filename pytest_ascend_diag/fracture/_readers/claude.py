"""Claude Code's JSONL files. They are read in file order, which survives a compaction."""

from __future__ import annotations

import functools
import glob
import re
from pathlib import Path
from typing import Any

from . import json_lines, tools
from .events import SEAM, Event, Finder, Session, Status, Transcript, stem
from .records import looks_like_a_call, mapping, mappings, seconds, string, texts

_EXIT = re.compile(r"(?:Error: )?Exit code (-?\d+)\n?")
_TIMED_OUT = re.compile(r"^Command timed out.*", re.M)
_NO_OUTPUT = re.compile(
    r"\(\w+ (completed|ran) with(out| no) output\)|\(no (content|output)\)", re.I
)
_IN_BACKGROUND = re.compile(r"Command .{0,100}?background.{0,20}?ID: ([\w-]+)")
_OUTPUT_FILE = re.compile(r"Output is being written to: (\S+?)\.?(?:\s|$)")
_EXIT_IN_SUMMARY = re.compile(r"exit code (-?\d+)\)?$")
_KNOWN_BLOCKS = re.compile(r"text|thinking|((server|mcp)_)?tool_use|(\w+_)?tool_result")
_is_known = functools.lru_cache(_KNOWN_BLOCKS.fullmatch)
_TITLES = ("customTitle", "aiTitle", "summary")

_Record = dict[str, Any]


def read_claude(path: Path, full: bool, find: Finder) -> Transcript:
    root, *children = _File(path).read()
    if not full:
        return Transcript("claude-code", [root])
    for file in _subagent_files(path, root.id, find):
        children += _File(file, parent=root.id).read()
    # Every subagent's lines carry the main session's id. Only the call shows its real parent.
    callers = {e.child: s.id for s in children for e in s.events if e.child and e.child != s.id}
    titles = {e.child: e.text for s in (root, *children) for e in s.events if e.child}
    for child in children:
        child.parent = callers.get(child.id, root.id)
        child.title = titles.get(child.id, child.title)
    return Transcript("claude-code", [root, *children])


def _subagent_files(path: Path, session: str, find: Finder) -> list[Path]:
    names = {stem(path), glob.escape(Path(session).name)} - {"", ".."}
    folders = (f"{name}/subagents" for name in sorted(names))
    below = {file for file in find(path.parent, *folders) if file.match("agent-*.jsonl*")}
    beside = {
        file
        for file in find(path.parent, "agent-*.jsonl*")
        if any(record.get("sessionId") == session for record in json_lines.opening(file, 5))
    }
    return sorted((below | beside) - {path})


class _File:
    def __init__(self, path: Path, parent: str | None = None) -> None:
        self._main = Session(path.name.partition(".json")[0].removeprefix("agent-"), path, parent)
        # Older versions keep a subagent's lines in its parent's file.
        self._sidechains: dict[str, Session] = {}
        self._calls: dict[str, list[Event]] = {}
        self._seen: set[str] = set()
        # Commands in the background, by their task's id.
        self._background: dict[str, Event] = {}
        # The task that each unanswered call asks about.
        self._asked_about: dict[str, str] = {}

    def read(self) -> list[Session]:
        main = self._main
        for number, record in json_lines.records(main.file, main.damaged):
            kind, content = record.get("type"), mapping(record.get("message")).get("content")
            blocks = mappings(content)
            if _has_unknown_call(kind, blocks):
                main.unknown.append(number)
            if kind not in ("user", "assistant", "attachment"):
                main.title = next(filter(None, map(string, map(record.get, _TITLES))), main.title)
            elif "uuid" not in record or not self._repeats(string(record["uuid"])):
                read = self._answer if kind == "assistant" else self._turn
                events, session = read(record, content, blocks), self._session(record)
                if events:
                    session.add(events, seconds(record.get("timestamp")), number)
        sessions = [main, *self._sidechains.values()]
        # A subagent's file, given by itself, is its own main session.
        if not main.events and self._sidechains:
            sessions[1].parent, sessions[1].damaged = None, main.damaged
            sessions[1].unknown = main.unknown
            return sessions[1:]
        return sessions

    def _repeats(self, uuid: str) -> bool:
        """Resuming a session can write its history again."""
        repeated = uuid in self._seen
        if uuid:
            self._seen.add(uuid)
        return repeated

    def _session(self, record: _Record) -> Session:
        session = self._main
        if not session.parent and not session.events:
            session.id = string(record.get("sessionId")) or session.id
        if record.get("isSidechain") and not session.parent:
            name = string(record.get("agentId")) or "sidechain"
            if name not in self._sidechains:
                self._sidechains[name] = Session(name, session.file, session.id)
            session = self._sidechains[name]
        session.directory = session.directory or string(record.get("cwd"))
        return session

    def _answer(self, record: _Record, content: Any, blocks: list[_Record]) -> list[Event]:
        if record.get("isApiErrorMessage"):
            return [Event("stop", text, status="error") for text in texts(content)]
        events = [Event("agent", content)] if isinstance(content, str) else []
        for block in blocks:
            if block.get("type") == "tool_use":
                name, arguments = string(block.get("name")), mapping(block.get("input"))
                call = tools.called(name, arguments)
                if name in ("TaskOutput", "BashOutput"):
                    task = arguments.get("task_id") or arguments.get("bash_id")
                    self._asked_about[string(block.get("id"))] = string(task)
                if call[0].kind == "shell" and (folder := string(record.get("cwd"))):
                    call[0].paths = (folder,)
                self._calls[string(block.get("id"))] = call
                events += call
            elif words := string(block.get("text") or block.get("thinking")):
                events.append(Event("agent", words))
        return events

    def _turn(self, record: _Record, content: Any, blocks: list[_Record]) -> list[Event]:
        if "attachment" in record and mapping(record["attachment"]).get("type") == "queued_command":
            content = record["attachment"].get("prompt")
            blocks = mappings(content)
        events: list[Event] = []
        results = 0
        for block in blocks:
            if block.get("type") == "tool_result":
                events += self._result(block, record)
                results += 1
        if (results and results == len(content)) or record.get("isCompactSummary"):
            return events
        others = [b for b in blocks if b.get("type") == "text"] if results else content
        origin = mapping(record.get("origin"))
        injected = record.get("isMeta") or "from" in origin or "task" in string(origin.get("kind"))
        for text in texts(others):
            for notice in text.split("<task-notification>")[1:]:
                self._task_reported(_tagged(notice, "task-id"), notice)
            events += [Event("prompt", text)] if injected else tools.typed(text)
        return events

    def _result(self, block: _Record, record: _Record) -> list[Event]:
        call_id = string(block.get("tool_use_id"))
        if (call := self._calls.pop(call_id, None)) is None:
            return [Event("other")]
        output = SEAM.join(texts(block.get("content")))
        details = mapping(record.get("toolUseResult"))
        if "agentId" in details:
            call[0].child = string(details["agentId"])
        status: Status = "error" if block.get("is_error") else "ok"
        if task := self._asked_about.pop(call_id, None):
            self._task_reported(task, output)
        if call[0].kind != "shell":
            if call[0].path.endswith(".output"):
                # The same text without line numbers, or without the notice that it is empty.
                plain = mapping(details.get("file")).get("content")
                output = plain if isinstance(plain, str) else output
            return tools.finish(call, output.partition("<system-reminder>")[0], status)
        moved = _IN_BACKGROUND.match(output)
        if task := string(details.get("backgroundTaskId")) or (moved[1] if moved else ""):
            self._background[task] = call[0]
            call[0].log = found[1] if (found := _OUTPUT_FILE.search(output)) else ""
            call[0].redirected = True
            return []
        if output.startswith("<persisted-output>") and string(details.get("stdout")):
            output = SEAM.join(string(details.get(stream)) for stream in ("stdout", "stderr"))
        return tools.finish(call, *_shell_result(output, status))

    def _task_reported(self, task: str, report: str) -> None:
        """From a notification of its end, or from the answer to a question about it."""
        if not (run := self._background.get(task)):
            return
        run.log = run.log or _tagged(report, "output-file")
        shown = [_tagged(report, tag) for tag in ("output", "stdout", "stderr")]
        run.output = SEAM.join(filter(None, (run.output, *shown)))
        run.redirected &= not any(shown) and "<exit_code>" not in report
        state, summarised = _tagged(report, "status"), _tagged(report, "summary")
        code = found[1] if (found := _EXIT_IN_SUMMARY.search(summarised)) else ""
        code = code or _tagged(report, "exit_code")
        if state in ("killed", "stopped"):
            run.status = "aborted"
        elif state in ("completed", "failed"):
            stated = re.fullmatch(r"-?\d{1,9}", code)
            run.status, run.exit = "ok", int(code) if stated else int(state == "failed")


def _has_unknown_call(kind: Any, blocks: list[_Record]) -> bool:
    for block in blocks:
        known = kind in ("user", "assistant") and _is_known(string(block.get("type")))
        if not known and looks_like_a_call(block):
            return True
    return False


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip("\n")


def _shell_result(output: str, status: Status) -> tuple[str, Status, int | None]:
    if status == "ok":
        return "" if _NO_OUTPUT.fullmatch(output) else output, status, 0
    code = None
    if found := _EXIT.match(output):
        output, status, code = output[found.end() :], "ok", int(found[1])
    if "[Request interrupted" in output:
        return output, "aborted", None
    if _TIMED_OUT.search(output):
        return _TIMED_OUT.sub(SEAM, output), "timeout", None
    return output, status, code
