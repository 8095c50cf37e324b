"""What the precision commands print, and how they refuse."""

from __future__ import annotations

import shlex
from pathlib import Path

from pytest import UsageError  # noqa: PT013

from ..._files.text import read_lines
from ..._model.text import Text, say
from ...precision._experiments import wording
from ...precision._experiments.matrix import Entry, Matrix
from ..console import words

_LAST_LINES = 15


def refusal(reason: Text) -> UsageError:
    return UsageError(words(reason))


def show(line: Text | str, depth: int = 0) -> None:
    """A control character could hide part of a command from the one who approves it."""
    text = words(line) if isinstance(line, Text) else line
    print(
        "  " * depth + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), flush=True
    )


def show_row(found: Matrix, entry: Entry) -> None:
    row = wording.described(found, entry)
    show(f"{row['id']}: {words(row['change'] or row['purpose'])} [{words(row['status'])}]")
    if row["detail"]:
        show(row["detail"], 1)


def show_failure(log: Path) -> None:
    show(say("The replay failed. This is the end of `{log}`:", log=log))
    for _, line in list(read_lines(log))[-_LAST_LINES:]:
        show(line, 1)


def show_report_command(case: Path) -> None:
    show(say("For the report, run: `ascend-diag run {case}`", case=shlex.quote(str(case))))
