"""From a failed job's logs to what failed, its cause and a fix."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .._case import OpenCase
    from ._diagnosis import Candidate, Claim, Diagnosis, KnowledgeBase

__all__ = ["Candidate", "Claim", "Diagnosis", "KnowledgeBase", "diagnose"]


def diagnose(folder: OpenCase | Path | str, state: Path | str | None = None) -> Diagnosis:
    """A case's verdict and evidence, with no gate applied. It writes nothing into the case.

    `folder` is a case folder, or a check's `case`. A folder's traces are read from `state`.
    """
    from .._case import opened
    from ._diagnosis import Diagnosis
    from ._settings import TriageSettings

    case = opened(folder, TriageSettings)
    if case is folder:
        return case.load(Diagnosis)
    case.state_dir = Path(state) if state else case.state_dir
    found = case.load(Diagnosis)
    # In a run, the last check does this, after plugins have had their turn to read.
    if found["status"] == "healthy" and found.passed_over:
        found["status"] = "not_covered"
    return found


def __getattr__(name: str) -> Any:
    """Every run imports this package for its settings, so the rest waits until it is needed."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _diagnosis

    return getattr(_diagnosis, name)
