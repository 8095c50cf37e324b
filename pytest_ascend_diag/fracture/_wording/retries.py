"""The runs that failed on one defect, with what the agent tried between them."""

from __future__ import annotations

from typing import Any

from .._analysis.findings import Fracture
from .._analysis.history import Failure
from .quotes import safe, source_of
from .steps import difference

_FIRST_RUNS = 4
_LONGEST_LINE, _LONGEST_ERROR = 240, 600


def failing_runs(fractures: list[Fracture], files: dict[str, str]) -> list[dict[str, Any]]:
    """The first few and the last. `files` holds each session's file."""
    distinct = {failure.run.index: failure for f in fractures for failure in f.failures}
    failures = [distinct[index] for index in sorted(distinct)]
    shown = []
    for at, failure in enumerate(failures):
        if _FIRST_RUNS <= at < len(failures) - 1:
            continue
        before = failures[at - 1] if at else None
        edited = before and before.code and before.file == failure.file and not before.passed
        error = _error(failure)
        shown.append(
            {
                "number": at + 1,
                "skipped": max(at - _FIRST_RUNS, 0),
                "place": source_of(failure.run, files).describe(),
                "command": safe(failure.run.command.partition("\n")[0], _LONGEST_LINE),
                "call": safe(failure.call, _LONGEST_LINE),
                "edit": difference(before.code, failure.code) if before and edited else "",
                "error": safe(error, _LONGEST_ERROR),
                "same_error": bool(error and before and at <= _FIRST_RUNS)
                and error == _error(failures[at - 1]),
            }
        )
    return shown


def _error(failure: Failure) -> str:
    error = failure.error
    return ": ".join(filter(None, (error.name, error.message))) or error.excerpt
