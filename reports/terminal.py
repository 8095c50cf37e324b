"""The few lines that tell a run's outcome."""

from __future__ import annotations

import os
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag._model.text import Text, one_line, say

from .entries import STANDINGS, Entry

MOVED = say("Known case: the verdict is no longer the pinned one.")
_MOST_MOVED = 5
_COLOURS = {"red": "31", "blue": "34", "green": "32"}


def lines(entry: Entry, here: Path, briefly: bool = False) -> Iterator[Text]:
    yield from entry.lines
    if entry.regression and entry.standing != "moved":
        yield say("Known case: {outcome}", outcome=entry.regression.result.message)
    elif entry.regression:
        moved = entry.regression.result.findings
        yield MOVED
        yield from (finding.text for finding in moved[:_MOST_MOVED])
        yield from filter(None, [moved[-1].remedy])
    if entry.trouble:
        yield entry.trouble
    pages = [file for file in entry.files if file.suffix == ".html"]
    yield from (say("Page: {path}", path=shown_path(file, here)) for file in pages)
    if not (briefly and pages):
        reports = (file for file in entry.files if file not in pages)
        yield from (say("Report: {path}", path=shown_path(file, here)) for file in reports)


def write(terminal: TextIO, entries: Sequence[Entry], language: str, briefly: bool) -> None:
    """In place of pytest's output."""
    for entry in entries:
        heading = one_line(entry.heading)
        if entry.skill:
            standing, colour = STANDINGS[entry.standing]
            outcome = _styled(terminal, standing.render(language), _COLOURS[colour])
            heading = f"{_styled(terminal, heading, '1')} ({entry.skill}): {outcome}"
        said = [line.render(language) for line in lines(entry, Path.cwd(), briefly)]
        shown = "\n".join([heading, *(_indented(terminal, line) for line in said)])
        encoding = terminal.encoding or "utf-8"
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=terminal)


def _styled(terminal: TextIO, words: str, code: str) -> str:
    return (
        f"\x1b[{code}m{words}\x1b[0m" if terminal.isatty() and not os.getenv("NO_COLOR") else words
    )


def _indented(terminal: TextIO, line: str) -> str:
    """Only English is wrapped, and never inside a path or a name."""
    if not terminal.isatty() or re.search("[\u4e00-\u9fff]", line):
        return f"  {line}"
    return textwrap.fill(
        line,
        shutil.get_terminal_size().columns - 1,
        initial_indent="  ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
