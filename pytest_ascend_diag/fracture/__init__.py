"""Where a framework or its docs failed a coding agent, found in the agent's transcript."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .._runner.case import Case

__all__ = ["FracturePoint", "diagnose"]


class FracturePoint(NamedTuple):
    """The fields mean what they do in result.json."""

    type: str
    entity: str | None
    priority: str
    confidence: str
    root_cause: str
    evidence: list[str]


def diagnose(case: Case | Path | str) -> list[FracturePoint]:
    """A case's fractures and, with the root cause `model`, the model's own faults.

    In a check, pass its `case`; elsewhere a case folder.
    """
    # Imported here, because this package is loaded in every run.
    from ._investigation import Investigation, investigate, read_settings
    from ._wording.writeups import writeups

    if isinstance(case, Path | str):
        folder = Path(case).absolute()
        found = Investigation(folder, read_settings(folder))
    else:
        found = case.load(investigate)
    return [
        FracturePoint(
            e.type, e.entity, e.priority, e.confidence, e.root_cause, [q.text for q in e.evidence]
        )
        for e in writeups(found)
        if e.status != "dismissed"
    ]
