"""The public face of a case, for notebooks and for checks, the built-in ones included."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..._case import OpenCase, opened
from ..._model.ranges import format_ranges
from ..._model.results import Finding
from ..._model.text import Text, say
from .. import _wording as wording
from .._analysis.differences import Differences, between_nodes, between_runs
from .._analysis.summaries import read_dump
from .._experiments.matrix import Matrix
from .._readers.log_formats import LOG_READERS
from .._readers.log_points import LogPoint
from .._readers.msprobe import line_of, read_msprobe
from .._readers.records import Dump
from .._readers.run_folders import read_evidence
from .._readers.runs import ROLES
from .._settings import PrecisionSettings
from . import Investigation, intake, next_dump
from .anomalies import Anomaly
from .experiments import Experiments, experiments_of
from .results import Candidate, Difference, Fault, Run, difference_of, fault_of
from .risks import risks
from .versions import version_conflicts

if TYPE_CHECKING:
    import pandas as pd

_DUMP_GATES = (
    "dump_intact",
    "ranks_complete",
    "window_covers_onset",
    "symptom_reproduced",
    "runs_comparable",
)


def diagnose(case: OpenCase | Path | str) -> Diagnosis:
    """In a check, pass its `case`; elsewhere a case folder, which is read by built-in readers."""
    return opened(case, PrecisionSettings).load(Diagnosis)


class Diagnosis:
    """Get one from `diagnose`. `role` is target, repeat or golden.

    All is computed when first asked for, and nothing is gated: only checks judge the evidence.
    """

    def __init__(self, case: OpenCase) -> None:
        self.settings = cast(PrecisionSettings, case.settings)
        log_readers = case._offered("log_readers") or LOG_READERS
        dump_readers = case._offered("dump_readers") or [read_msprobe]
        evidence = read_evidence(case.folder, case.evidence, self.settings, log_readers)
        self._case, self._found = case, Investigation(evidence, dump_readers, case._workers)
        self.runs = {role: Run(self._found, role) for role in ROLES}

    # The evidence.

    def curves(self) -> pd.DataFrame:
        """One row for each logged iteration of each run."""
        from . import tables

        return tables.curves(self._found)

    def records(
        self, role: str = "target", step: int | None = None, rank: int | None = None
    ) -> pd.DataFrame:
        """One row for each tensor of each dump record; of every step and rank unless told."""
        from . import tables

        dumped = self.runs[role].dumped
        places = [(s, r) for s in dumped if step in (None, s) for r in dumped[s]]
        return tables.records((s, r, self.dump(role, s, r)) for s, r in places if rank in (None, r))

    def dump(self, role: str = "target", step: int = 0, rank: int = 0) -> Dump:
        """Raises KeyError for a step or rank that was not dumped."""
        folder = self._found.evidence.runs[role].dump.folders[step][rank]
        return read_dump(folder, self._found.dump_readers)

    def log(self, role: str = "target") -> list[LogPoint]:
        logs = self._found.evidence.runs[role].logs
        return list(logs[0].points.values()) if logs else []

    def config(self, role: str = "target") -> Mapping[str, str]:
        """With dotted keys. Secrets are not masked."""
        return dict(self._found.evidence.runs[role].config.values)

    @property
    def unreadable(self) -> list[Finding]:
        """Logs, configurations and descriptions of nodes that could not be read."""
        return [problem.finding(self._case.folder) for problem in self._found.evidence.problems]

    # The job and its set-up.

    def facts(self, topic: str) -> list[intake.Fact]:
        """`topic` is the name of one of the intake's checks, such as `topology`."""
        return list(intake.TOPICS[topic](self._found))

    @property
    def readiness(self) -> tuple[str, list[intake.Fact]]:
        """The state, and the unknown facts that keep it from being the one that was asked for."""
        return intake.readiness(self._found)

    def differences(self, role: str = "golden") -> list[Difference]:
        """Between the target's set-up and that run's."""
        return [difference_of(self._found, d, role) for d in self._setups[role].found]

    def keys_compared(self, kind: str, role: str = "golden") -> int:
        return self._setups[role].compared.get(kind, 0)

    @property
    def node_differences(self) -> list[Difference] | None:
        """Between the nodes of each run. None if no run describes several."""
        runs = [run for run in self._found.evidence.runs.values() if len(run.nodes) > 1]
        found = [d for run in runs for d in between_nodes(run).found]
        return [difference_of(self._found, d, "golden") for d in found] if runs else None

    @property
    def version_conflicts(self) -> list[Difference] | None:
        """Among torch, torch_npu and CANN. None if the target lists no torch_npu."""
        return version_conflicts(self._found)

    # What the analysis found.

    @property
    def route(self) -> str:
        return self._found.symptom.route

    @functools.cached_property
    def faults(self) -> list[Fault]:
        """One for each route that the evidence speaks for, the chosen one first."""
        found = self._found
        ordered = sorted(found.symptoms, key=lambda symptom: symptom is not found.symptom)
        return [fault_of(found, symptom) for symptom in ordered]

    @property
    def candidates(self) -> list[Candidate]:
        """Of the chosen route, best first."""
        return [candidate for fault in self.faults[:1] for candidate in fault.candidates]

    @property
    def origins(self) -> list[tuple[int, int, str]]:
        """The candidates as (step, rank, record key)."""
        return [(s.step, s.rank, s.key) for s in self._found.symptom.origins]

    @property
    def anomalies(self) -> list[Anomaly]:
        """What the target shows against its own earlier steps and other ranks, best first."""
        return self._found.self_comparison.anomalies

    def steps_compared(self, kind: str) -> int:
        """In how many steps the evidence could have shown an anomaly of that kind."""
        return self._found.self_comparison.steps_compared(kind)

    def is_in_dump(self, candidate: Candidate) -> bool:
        """Looks the record up anew, in the file as it is now."""
        path = next(s.file for s in self._found.symptom.origins if s.rank == candidate.rank)
        return path.exists() and (path.name != "dump.json" or bool(line_of(path, candidate.api)))

    @property
    def set_aside(self) -> tuple[int, int] | None:
        """How many records are non-finite only by masks, and by stale buffers; None if no dump."""
        scans = [summary.scan for summary in self._found.summaries if summary.scan]
        masks, stale = sum(s.masks for s in scans), sum(s.stale_buffers for s in scans)
        return (masks, stale) if scans else None

    @property
    def skipped_steps(self) -> list[int]:
        """The steps in which the target's loss scaler met an overflow, and went on."""
        return next((found.skipped_steps for found in self._found.finiteness.values()), [])

    @property
    def risks(self) -> list[Finding]:
        """The limits of the evidence behind the conclusion."""
        return list(risks(self._found))

    # Whether the dumps can show it.

    @property
    def runs_needed(self) -> list[Run]:
        """The runs whose dumps the chosen route compares."""
        return [self.runs[role] for role in self._found.roles]

    @property
    def runs_relied_on(self) -> list[Run]:
        """`runs_needed`, and the runs whose dumps ruled out a route of higher priority."""
        return [self.runs[role] for role in self._found.roles_relied_on]

    @property
    def began_before_dump(self) -> bool:
        """The weights were already bad on entering the first dumped step that shows anything."""
        return self._found.began_before_dump

    @property
    def misses_onset(self) -> bool:
        return self._found.misses_onset

    @property
    def reproduced(self) -> bool | None:
        """Whether the instrumented run shows the plain run's symptom; None if nothing tells."""
        return self._found.reproduced

    @property
    def dump_advice(self) -> Text:
        """Which steps of which runs to dump in order to catch the onset."""
        return say(
            "Dump step {steps} of {runs} with msprobe, using `msprobe_config.json`. Then diagnose "
            "again with the new dump.",
            steps=format_ranges(next_dump.window(self._found)),
            runs=wording.runs(self._found.roles),
        )

    @functools.cached_property
    def experiments(self) -> Experiments:
        return experiments_of(self._matrix)

    @functools.cached_property
    def _matrix(self) -> Matrix:
        """In a run, no row is built on a candidate that a gate doubts."""
        origin, record = self._found.symptom.origin, getattr(self._case, "record", None)
        # Without a candidate the gates are not asked: they in turn ask whether a dump is needed.
        gates = [record(f"gate::{name}") for name in _DUMP_GATES] if origin and record else []
        doubted = any(gate.blocked_by or gate.result.status == "failed" for gate in gates)
        return Matrix(self._found, None if doubted else origin)

    @functools.cached_property
    def _setups(self) -> dict[str, Differences]:
        runs = self._found.evidence.runs
        return {role: between_runs(runs["target"], runs[role]) for role in ROLES[1:]}
