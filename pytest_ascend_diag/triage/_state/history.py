"""What earlier traces mean for this diagnosis."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..._model.errors import InputError
from .traces import Trace, read_headers, read_trace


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
        return bool(self.own and self.own.has_failed_too_often)

    def tally(self, case: str) -> tuple[int, int]:
        """How often the fix worked, and how often not. The traces are the only record."""
        outcomes = Counter(fix.outcome for t in self.traces for fix in t.fixes if fix.case == case)
        return outcomes["resolved"], outcomes["not_resolved"] + outcomes["partial"]


def session_stem(name: str, place: str) -> str:
    digest = hashlib.sha256(os.fsencode(place)).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', name).strip('-')[:40] or 'case'}-{digest}"


def read_history(state: Path, stem: str, signature: str, resume: str | None) -> History:
    """A case keeps its session, until that has ended and the case shows another failure."""
    traces, problems = read_headers(state)
    if resume:
        return History(resume, read_trace(state, resume), traces, problems)
    by_id = {trace.session_id: trace for trace in traces}
    damaged = {problem.file.stem for problem in problems}
    session, number = stem, 2
    while (following := f"{stem}-{number}") in by_id or following in damaged:
        session, number = following, number + 1
    own = by_id.get(session)
    has_ended = own and (own.is_solved or own.status in ("escalated", "archived"))
    if session in damaged or (own and has_ended and own.signature != signature):
        session, own = following, None
    return History(session, own, traces, problems)
