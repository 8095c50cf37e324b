"""Where training first went numerically wrong: `diagnose`, its results, and the types of readers.

The names load on first use, because training jobs import `capture` from below this package.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._investigation.anomalies import Anomaly
    from ._investigation.diagnosis import Diagnosis, diagnose
    from ._investigation.experiments import Experiment, Experiments
    from ._investigation.intake import Fact
    from ._investigation.results import Candidate, Coverage, Difference, Fault, Run
    from ._readers.log_points import LogPoint, LogReader
    from ._readers.records import Dump, DumpReader, Record, Tensor

__all__ = [
    "Anomaly",
    "Candidate",
    "Coverage",
    "Diagnosis",
    "Difference",
    "Dump",
    "DumpReader",
    "Experiment",
    "Experiments",
    "Fact",
    "Fault",
    "LogPoint",
    "LogReader",
    "Record",
    "Run",
    "Tensor",
    "diagnose",
]
_HOMES = (
    "._readers.log_points",
    "._readers.records",
    "._investigation.results",
    "._investigation.intake",
    "._investigation.experiments",
    "._investigation.diagnosis",
)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (importlib.import_module(home, __name__) for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
