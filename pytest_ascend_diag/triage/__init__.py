"""From a failed job's logs to what failed, its cause and a fix."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .._model.lazy import names_from

if TYPE_CHECKING:
    from .._case import OpenCase
    from ._diagnosis import Candidate, Claim, Diagnosis, KnowledgeBase

__all__ = ["Candidate", "Claim", "Diagnosis", "KnowledgeBase", "diagnose"]
__getattr__ = names_from(__name__, "._diagnosis")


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
