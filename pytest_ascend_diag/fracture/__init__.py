"""Where a framework or its docs failed a coding agent, found in the agent's transcript.

Each function takes a check's `case` or a case folder.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .._case import OpenCase, opened
from ._public import BrokenExample, Candidate, Diagnosis, Docs, FracturePoint, Session, Transcript
from ._settings import FractureSettings

if TYPE_CHECKING:
    from ._investigation import Investigation

__all__ = [
    "BrokenExample",
    "Candidate",
    "Diagnosis",
    "Docs",
    "FracturePoint",
    "Session",
    "Transcript",
    "diagnose",
    "read_docs",
    "read_transcript",
]


def diagnose(case: OpenCase | Path | str) -> Diagnosis:
    """A case's fractures and, with the root cause `model`, the model's own faults."""
    return Diagnosis(_investigated(case))


def read_transcript(case: OpenCase | Path | str) -> Transcript:
    """The case's transcript alone, which needs no docs."""
    return Transcript(_investigated(case))


def read_docs(case: OpenCase | Path | str) -> Docs:
    """The case's docs alone, which need no transcript."""
    return Docs(_investigated(case))


def _investigated(case: OpenCase | Path | str) -> Investigation:
    # Imported here, because this package is loaded in every run.
    from ._investigation import Investigation

    return opened(case, FractureSettings).load(Investigation)
