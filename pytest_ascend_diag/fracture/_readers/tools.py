"""Tool calls and typed words as events. The agents' tools differ in little but their names."""

from __future__ import annotations

import re
import shlex
from typing import Any

from .events import Event, Kind, Status
from .records import mappings, string

_TOOLS: dict[Kind, str] = {
    "shell": "bash shell exec_command shell_command local_shell container.exec powershell",
    "search": "grep glob websearch web_search codesearch grep_files",
    "read": "read read_file webfetch",
    "write": "write edit multiedit apply_patch patch",
    "delegate": "task agent subagent spawn_agent",
}
_KINDS = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
_SHELL_NAME = re.compile("shell|bash|exec|terminal|run")
# The place of a search that looked on the web.
WEB = "web:"
_PATCHED_FILE = re.compile(r"\n\*\*\* (Add|Update|Delete) File: (.+)")
_NEW_LINE, _OLD_LINE = re.compile(r"\n[+ ](.*)"), re.compile(r"\n[- ](.*)")
_MISSING = re.compile(r"not found|does not exist|no such file|\b404\b", re.I)
_REFUSED = re.compile(r"user (doesn't want|rejected|has specified a rule)|rejected by user", re.I)
_FEEDBACK = re.compile(r"(?:the user said|following feedback|reason for the rejection):\s*", re.I)
# What a harness puts into the user's turn.
_INJECTED = re.compile(
    r"\s*(<(command-|local-command-|system-reminder|task-notification|ide_|bash-|environment_c"
    r"|user_instructions|user_shell_command|user-prompt-submit-hook|subagent_notification|skill\b"
    r"|teammate-message|permissions)|# AGENTS\.md|This session is being continued from|Caveat: )"
)
_INTERRUPTED = re.compile(r"\s*(\[Request interrupted|<turn_aborted)")


def typed(text: str) -> list[Event]:
    """Text in the user's turn, which is not always the user's."""
    if _INTERRUPTED.match(text):
        return [Event("stop", text, status="aborted")]
    if _INJECTED.match(text):
        return [Event("prompt", text)]
    words = text.partition("<system-reminder>")[0].strip()
    return [Event("human", words)] if words else []


def called(tool: str, arguments: dict[str, Any]) -> list[Event]:
    """The events of one call, still without their result."""
    tool = tool.lower()
    kind = _KINDS.get(tool, "other")
    # A shell under a new name, or one that an MCP server offers.
    if kind == "other" and _SHELL_NAME.search(tool) and _first(arguments, "command", "cmd"):
        kind = "shell"
    path = _first(arguments, "filePath", "file_path", "path", "url", "workdir")
    paths = (path,) if path else ()
    if kind == "shell":
        events = [_shell(arguments.get("command") or arguments.get("cmd"), paths)]
    elif kind == "search":
        paths = (WEB,) if "query" in arguments else paths
        if only := _first(arguments, "include", "glob"):
            paths = (f"{path or '.'}/{only}",)
        events = [Event(kind, _first(arguments, "pattern", "query"), paths)]
    elif kind == "write":
        events = _writes(arguments, paths) or [Event("other")]
    else:
        events = [Event(kind, _first(arguments, "description"), paths)]
    for event in events:
        event.status = "unfinished"
    return events


def finish(events: list[Event], output: str, status: Status, code: Any = None) -> list[Event]:
    """Gives a call its result. Returns what the user said, if they refused it with a reason."""
    said: list[Event] = []
    if status == "error":
        if _REFUSED.search(output, 0, 200):
            status = "aborted"
            said = typed(output[found.end() :]) if (found := _FEEDBACK.search(output)) else []
        elif events[0].kind != "shell" and _MISSING.search(output, 0, 200):
            status = "missing"
    for event in events:
        event.output, event.status = output, status
        event.exit = code if isinstance(code, int) else None
    return said


def patch_writes(patch: str) -> list[Event]:
    """One write for each hunk of an `apply_patch` text."""
    pieces = _PATCHED_FILE.split(f"\n{patch}")
    files = zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    return [event for action, path, body in files for event in diff_writes(path, body, action)]


def diff_writes(path: str, diff: str, action: str = "Update") -> list[Event]:
    """`diff` starts with a line break."""
    events = []
    for hunk in re.split(r"\n@@.*", diff):
        new, old = ("\n".join(side.findall(hunk)) for side in (_NEW_LINE, _OLD_LINE))
        if new != old or action == "Delete":
            replaced = old if action == "Update" else None
            events.append(Event("write", new, (path.strip(),), old=replaced))
    return events


def _shell(command: Any, folder: tuple[str, ...]) -> Event:
    if not isinstance(command, list):
        return Event("shell", string(command), folder)
    words = [string(word) for word in command]
    if len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
        return Event("shell", words[2], folder)
    return Event("shell", shlex.join(words), folder, verbatim=False)


def _writes(arguments: dict[str, Any], paths: tuple[str, ...]) -> list[Event]:
    if patch := _first(arguments, "patchText", "patch", "input"):
        return patch_writes(patch)
    if "content" in arguments:
        return [Event("write", string(arguments["content"]), paths)]
    return [
        Event(
            "write",
            _first(edit, "newString", "new_string"),
            paths,
            old=_first(edit, "oldString", "old_string"),
        )
        for edit in mappings(arguments.get("edits")) or [arguments]
    ]


def _first(arguments: dict[str, Any], *keys: str) -> str:
    for key in keys:
        if key in arguments and isinstance(value := arguments[key], str):
            return value
    return ""
