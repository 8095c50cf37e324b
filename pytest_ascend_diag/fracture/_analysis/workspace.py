"""The code that the transcript shows, as it stands at each moment."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field

from .._readers.events import Event
from .complexity import golden_calls, operator_name, operator_of_file
from .edits import substituted
from .framework import Framework
from .pages import without_line_numbers

# Scripts that are likely to exercise whatever was written last.
_DRIVER = re.compile(r"test|run|build|bench|verify|main|repro|demo|example", re.I)
_DRIVER_COMMAND = re.compile(r"\b(pytest|unittest|ctest|tox|make|cmake|ninja|msprof)\b|test\b")
# The text of a longer file is neither updated by edits nor kept with a failure.
_LONGEST_FOLLOWED_TEXT = 30_000


@dataclass(eq=False)
class Code:
    path: str
    # As far as it is known: an edit to a file that was never shown adds only its own lines.
    text: str = ""
    calls: Counter[str] = field(default_factory=Counter)
    uses_framework: bool = False
    # The APIs that the latest write to touch any brought in.
    newest: frozenset[str] = frozenset()
    # For each API, the latest write that has a call of it.
    writes: dict[str, Event] = field(default_factory=dict)

    @property
    def text_if_short(self) -> str:
        return self.text if len(self.text) <= _LONGEST_FOLLOWED_TEXT else ""


class Workspace:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self.files: dict[str, Code] = {}
        self.changed_folders: set[str] = set()
        # Torch calls of the golden function, by the operator's name and by its folder.
        self.golden: dict[str, int] = {}
        self.golden_in_folder: dict[str, int] = {}
        self._latest: Code | None = None
        self._by_folder: dict[str, Code] = {}
        self._by_operator: dict[str, Code] = {}

    def read(self, event: Event) -> None:
        path, shown = event.path, event.output
        if "golden" in shown or "golden" in path:
            self._count_golden(path, without_line_numbers(shown))
        if path not in self.files and self._framework.is_mentioned(shown):
            code = self.files[path] = Code(path)
            self._replace(code, None, without_line_numbers(shown))
            if code.calls:
                self._by_folder.setdefault(posixpath.dirname(path), code)
                self._by_operator.setdefault(operator_of_file(path), code)

    def write(self, event: Event) -> tuple[set[str], set[str]]:
        """Returns the APIs that the file gained, and those that it lost."""
        code = self.files.get(event.path) or self.files.setdefault(event.path, Code(event.path))
        before = set(code.calls)
        change, known = event.substitution, 0 < len(code.text) < _LONGEST_FOLLOWED_TEXT
        if change and known and (text := substituted(code.text, change)) is not None:
            kept = set(code.text.split("\n"))
            self._replace(code, None, text)
            calls = self._framework.calls("\n".join(set(text.split("\n")) - kept))
        else:
            calls = self._replace(code, event.old, event.text)
        code.writes |= dict.fromkeys(calls, event)
        gained, lost = code.calls.keys() - before, before - code.calls.keys()
        code.newest = frozenset(gained) or code.newest
        self.changed_folders.add(folder := posixpath.dirname(code.path))
        if "golden" in event.text or "golden" in event.path:
            self._count_golden(code.path, code.text)
        if code.calls or (code.uses_framework and not _is_driver(code.path)):
            self._latest = code
            self._by_folder[folder] = code
            self._by_operator[operator_of_file(code.path)] = code
        elif not _is_driver(code.path):
            self._latest = None
        return gained, lost

    def subject(self, run: Event) -> Code | None:
        """The framework code that a run most likely exercises."""
        if run.text:
            return self._inline(run.text)
        for path in run.paths:
            own = self.files.get(path)
            if own and own.calls:
                return own
            if near := self._by_operator.get(operator_of_file(path)) or self._by_folder.get(path):
                return near
            if _is_driver(path) and (near := self._by_folder.get(posixpath.dirname(path))):
                return near
            if own and own.uses_framework:
                return self._latest or own
        scripts = [path for path in run.paths if path.endswith((".py", ".sh"))]
        drives = any(map(_is_driver, scripts)) if scripts else _DRIVER_COMMAND.search(run.command)
        return self._latest if drives else None

    def _inline(self, text: str) -> Code | None:
        code = Code("")
        self._replace(code, None, text)
        if not code.calls:
            for module in re.findall(r"(?:from|import) ([\w.]+)", text):
                if imported := self._by_operator.get(operator_name(module.rpartition(".")[2])):
                    return imported
        return code if code.uses_framework else None

    def _replace(self, code: Code, old: str | None, new: str) -> list[str]:
        """Returns the calls in `new`."""
        framework = self._framework
        if old and len(code.text) < _LONGEST_FOLLOWED_TEXT:
            old, new = _whole_lines(code.text, old, new)
        framework.learn_imports(new)
        calls = framework.calls(new)
        if old is None:
            code.text, code.calls = new, Counter(calls)
        else:
            # Counting only the change keeps an edit's cost apart from the file's size.
            removed = framework.calls(old)
            if removed != calls or not code.calls:
                code.calls = code.calls - Counter(removed) + Counter(calls)
            if len(code.text) < _LONGEST_FOLLOWED_TEXT:
                known = old and old in code.text
                code.text = code.text.replace(old, new, 1) if known else f"{code.text}\n{new}"
        code.uses_framework = code.uses_framework or bool(calls) or framework.is_mentioned(new)
        return calls

    def _count_golden(self, path: str, code: str) -> None:
        folder, name = posixpath.split(path)
        counts = golden_calls(name.removesuffix(".py"), code)
        self.golden |= {operator or posixpath.basename(folder): n for operator, n in counts.items()}
        if counts:
            self.golden_in_folder[folder] = max(counts.values())


def _whole_lines(text: str, old: str, new: str) -> tuple[str, str]:
    """An edit may replace a part of a name, which by itself shows no API."""
    before, found, after = text.partition(old)
    if not found:
        return old, new
    head, tail = before.rpartition("\n")[2], after.partition("\n")[0]
    return head + old + tail, head + new + tail


def _is_driver(path: str) -> bool:
    return bool(_DRIVER.search(path.rpartition("/")[2]))
