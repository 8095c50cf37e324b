"""Where training first went numerically wrong: `diagnose`, its results, and the types of readers.

The names load on first use, because training jobs import `capture` from below this package.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._model.lazy import names_from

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
__getattr__ = names_from(
    __name__,
    "._readers.log_points",
    "._readers.records",
    "._investigation.results",
    "._investigation.intake",
    "._investigation.experiments",
    "._investigation.diagnosis",
)
