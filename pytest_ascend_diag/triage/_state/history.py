"""What earlier traces mean for this diagnosis."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..._model.errors import InputError
from .traces import MOST_FAILED_FIXES, Trace, read_headers, read_trace


@dataclass
class History:
    session: str = ""
    # This diagnosis's own trace, from an earlier round.
    own: Trace | None = None
    traces: list[Trace] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)

    @property
    def failed_fixes(self) -> list[str]:
        return self.own.failed_fixes if self.own else []

    @property
    def is_escalated(self) -> bool:
        return len(self.failed_fixes) >= MOST_FAILED_FIXES

    def tally(self, case: str) -> tuple[int, int]:
        """How often the fix worked, and how often not. The traces are the only record."""
        outcomes = [fix.outcome for t in self.traces for fix in t.fixes if fix.case == case]
        return outcomes.count("resolved"), outcomes.count("not_resolved") + outcomes.count(
            "partial"
        )


def session_stem(name: str, place: str) -> str:
    digest = hashlib.sha256(os.fsencode(place)).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', name).strip('-')[:40] or 'case'}-{digest}"


def read_history(state: Path, stem: str, signature: str, resume: str | None) -> History:
    """A case keeps its session, until that has ended and the case shows another failure."""
    history = History()
    history.traces = read_headers(state, history.problems)
    if resume:
        history.session, history.own = resume, read_trace(state, resume)
        return history
    by_id = {trace.session_id: trace for trace in history.traces}
    history.session, number = stem, 1
    damaged = {problem.file.stem for problem in history.problems}
    while f"{stem}-{number + 1}" in {*by_id, *damaged}:
        history.session = f"{stem}-{(number := number + 1)}"
    own = by_id.get(history.session)
    has_ended = own and (own.is_solved or own.status in ("escalated", "archived"))
    if history.session in damaged or (own and has_ended and own.signature != signature):
        history.session = f"{stem}-{number + 1}"
    else:
        history.own = own
    return history
