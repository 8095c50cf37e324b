"""Everything measured in a case's logs and dumps, computed when first asked for."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import say
from ..._workers import Workers
from .._analysis import curves, description, noise
from .._analysis.drift import Drift, drift, surviving_share
from .._analysis.finiteness import Finiteness, finiteness
from .._analysis.layouts import JoinJob, compare_joined
from .._analysis.ranks import by_origin
from .._analysis.summaries import Outline, RankJob, StepSummary, summarise_rank
from .._analysis.suspects import Suspect
from .._analysis.topology import Topology, topology
from .._readers.logs import Log
from .._readers.marks import dump_damage
from .._readers.records import DumpReader
from .._readers.runs import PERTURBED, ROLES, Evidence, Run
from .._settings import Cluster
from . import thresholds

_DTYPE_WORDS = {
    "bfloat16": ("bf16", "bfloat16"),
    "float16": ("fp16", "float16", "half"),
    "float32": ("fp32", "float32"),
}


class Observations:
    def __init__(
        self, evidence: Evidence, dump_readers: Sequence[DumpReader], workers: Workers | None = None
    ) -> None:
        self.evidence, self.settings = evidence, evidence.settings
        self.target, self.repeat, self.golden = (evidence.runs[role] for role in ROLES)
        self.stated = description.stated(self.settings.symptom)
        self.dump_readers, self.workers = dump_readers, workers or Workers()

    @functools.cached_property
    def summaries(self) -> list[StepSummary]:
        """By step, then by rank."""
        ranks = {rank for run in self.evidence.runs.values() for rank in run.dump.ranks}
        jobs = list(map(self._job, sorted(ranks & set(self.settings.ranks or ranks))))
        folders = (f for job in jobs for roles in job.folders.values() for f in roles.values())
        files = [file for folder in folders for file in folder.glob("*") if file.is_file()]
        with self.workers.spare(files if len(jobs) == 1 else ()) as spare:
            work = functools.partial(summarise_rank, spare=spare)
            summaries = [one for rank in self.workers.map(work, jobs, files) for one in rank]
        self._account_for(summaries)
        if any(summary.cut_differently for summary in summaries):
            self._compare_joined(summaries, files)
        return sorted(summaries, key=lambda summary: (summary.step, summary.rank))

    def _compare_joined(self, summaries: list[StepSummary], files: list[Path]) -> None:
        """Only of steps that are whole in both runs: a missing piece would pass for a fault."""
        runs = {"target": self.target, "golden": self.golden}
        flawed = {s.step for s in summaries if not s.damage.keys().isdisjoint(runs)}
        for run in runs.values():
            size = max(topology(run, Cluster(), 0).world_size or 1, len(run.dump.ranks))
            flawed |= {step for step, ranks in run.dump.folders.items() if len(ranks) < size}
        steps = [step for step in self.shared_steps(*runs) if step not in flawed]
        folders = {s: {role: run.dump.folders[s] for role, run in runs.items()} for s in steps}
        for step, ranks in self.golden.perturbed.folders.items():
            if step in folders and ranks.keys() == folders[step]["golden"].keys():
                folders[step][PERTURBED] = ranks
        job = JoinJob(folders, self.dump_readers, self.settings)
        (results,) = self.workers.map(compare_joined, [job], files)
        for summary in summaries:
            summary.comparison = None
            if summary.step in results and "target" in summary.outlines:
                comparison, suspects = results[summary.step]
                if comparison.grain.other_samples and self._logs_agree():
                    # One dump lacks a micro-batch.
                    comparison, suspects = dataclasses.replace(comparison, compared=0), []
                own = next((found for found in suspects if found.rank == summary.rank), None)
                summary.comparison = dataclasses.replace(comparison, suspect=own)

    def _logs_agree(self) -> bool:
        both = self.target.logs[-1:] + self.golden.logs[-1:]
        samples = curves.shared_samples(*both) if len(both) == 2 else []
        limit = thresholds.SAME_SAMPLES * self.settings.tolerance.first_loss
        return bool(samples) and all(
            abs(s.ours - s.theirs) <= limit * abs(s.theirs) for s in samples
        )

    def _account_for(self, summaries: list[StepSummary]) -> None:
        inventory, found = self.evidence.inventory, {(s.step, s.rank): s for s in summaries}
        for role, run in self.evidence.runs.items():
            for error in run.dump.damage:
                inventory.unread(error)
            for step, ranks in run.dump.folders.items():
                for rank, folder in ranks.items():
                    if (step, rank) not in found:
                        inventory.ignore(folder, say("not among the `ranks` of case.yaml"))
                    elif damage := found[step, rank].damage.get(role):
                        inventory.unread(damage)
                    else:
                        inventory.read(folder)

    def outlines(self, role: str) -> list[Outline]:
        return [summary.outlines[role] for summary in self.summaries if role in summary.outlines]

    def topology(self, role: str) -> Topology:
        # case.yaml describes the target's cluster; the golden run may have had another.
        cluster = Cluster() if role == "golden" else self.settings.cluster
        highest_peer = max((outline.highest_peer for outline in self.outlines(role)), default=0)
        return topology(self.evidence.runs[role], cluster, highest_peer)

    def locate(
        self,
        pick: Callable[[StepSummary], Suspect | None],
        counts: Callable[[list[StepSummary]], bool] = bool,
    ) -> tuple[tuple[Suspect, ...], tuple[Suspect, ...]]:
        """The origins and the other affected ranks, in the earliest step that has a suspect."""
        for _, group in itertools.groupby(self.summaries, lambda summary: summary.step):
            step = list(group)
            suspects = list(filter(None, map(pick, step)))
            if suspects and counts(step):
                origins, inherited = by_origin(suspects, {s.rank: s.exchanges for s in step})
                return tuple(origins), tuple(inherited)
        return (), ()

    def curve(self, log: Log) -> curves.Curve:
        return curves.Curve(log, self.evidence.first_iteration)

    @property
    def saturating(self) -> bool:
        return self.target.variable("INF_NAN_MODE_ENABLE") == "0"

    @functools.cached_property
    def finiteness(self) -> dict[str, Finiteness]:
        """Of the target's `plain` and `instrumented` logs, where it has them."""
        dtype = _configured_dtype(self.target)
        scaled = False if "nonfinite" in self.stated else dtype == "float16" if dtype else None
        logs = self.target.logs_by_kind
        return {kind: finiteness(self.curve(log), scaled) for kind, log in logs.items()}

    @property
    def dumped_finiteness(self) -> Finiteness | None:
        """Of the log that best describes the dumped run."""
        return self.finiteness.get("instrumented") or self.finiteness.get("plain")

    @functools.cached_property
    def inequality(self) -> dict[str, curves.Onset | None]:
        """Where target and repeat first print different numbers, for each kind of log in both."""
        # Only like with like: msprobe's hooks change the order in which gradients are summed.
        repeated = self.repeat.logs_by_kind
        return {
            kind: curves.first_inequality(self.curve(log), repeated[kind])
            for kind, log in self.target.logs_by_kind.items()
            if kind in repeated and curves.shared_samples(log, repeated[kind])
        }

    @functools.cached_property
    def drift(self) -> dict[str, Drift]:
        """Against the golden run's log of the same kind, or else the one that it has."""
        if not self.golden.logs:
            return {}
        golden, other = self.golden.logs_by_kind, self.golden.logs[0]
        limits = self.settings.tolerance
        found = {
            kind: drift(self.curve(log), golden.get(kind, other), limits, self.epsilon)
            for kind, log in self.target.logs_by_kind.items()
        }
        return {kind: measured for kind, measured in found.items() if measured}

    @property
    def survives_dump(self) -> float | None:
        """The instrumented run's error against golden, as a share of the plain run's."""
        plain, instrumented = self.drift.get("plain"), self.drift.get("instrumented")
        return surviving_share(plain, instrumented) if plain and instrumented else None

    @property
    def repeat_compared(self) -> bool:
        return bool(self.inequality) or any(
            s.repetition and s.repetition.compared for s in self.summaries
        )

    @property
    def golden_compared(self) -> bool:
        return bool(self.drift) or any(
            s.comparison and s.comparison.compared for s in self.summaries
        )

    def damage(self, role: str) -> list[InputError]:
        """Dumps that are unreadable, ambiguous or cut short."""
        found = [*self.evidence.runs[role].dump.damage, *self._against_marks.get(role, ())]
        # Known by their first record: a frozen pipeline stage has no backward pass to lose.
        differentiated = {o.first_key for o in self.outlines(role) if o.backward_records}
        for summary in self.summaries:
            outline = summary.outlines.get(role)
            if role in summary.damage:
                found.append(summary.damage[role])
            elif outline and not self._stopped_by_nan(role, summary):
                lacks_backward = (
                    outline.first_key in differentiated and not outline.backward_records
                )
                cut = outline.prefix_of or lacks_backward
                found += [_cut_short(outline)] if cut else []
        return found

    def missing_ranks(self, role: str) -> dict[int, list[int]]:
        """By step."""
        expected = self.settings.ranks or range(self.topology(role).world_size or 1)
        folders = self.evidence.runs[role].dump.folders
        missing = {
            step: [r for r in expected if r not in ranks] for step, ranks in sorted(folders.items())
        }
        return {step: ranks for step, ranks in missing.items() if ranks}

    def shared_steps(self, *roles: str) -> list[int]:
        return sorted(
            set.intersection(*(set(self.evidence.runs[role].dump.steps) for role in roles))
        )

    @functools.cached_property
    def _against_marks(self) -> dict[str, list[InputError]]:
        return {
            role: dump_damage(run.folder, any("nan_abort" in log.events for log in run.logs))
            for role, run in self.evidence.runs.items()
            if run.folder
        }

    @property
    def epsilon(self) -> float:
        dtypes = [summary.comparison.dtype for summary in self.summaries if summary.comparison]
        dtypes = dtypes or [
            d for role in ("target", "golden") for o in self.outlines(role) for d in o.dtypes
        ]
        # With nothing known, assume the noise of the dtype that most training uses.
        return max(map(noise.epsilon, dtypes or [_configured_dtype(self.target) or "bfloat16"]))

    def _stopped_by_nan(self, role: str, summary: StepSummary) -> bool:
        """A job that raised on a NaN ends mid-step, and its dump is whole up to there."""
        onset = self.dumped_finiteness and self.dumped_finiteness.onset
        aborted = onset and onset.metric == "abort" and onset.earliest <= summary.step <= onset.step
        return role == "target" and bool(aborted)

    def _job(self, rank: int) -> RankJob:
        folders: dict[int, dict[str, Path]] = {}
        for role, run in self.evidence.runs.items():
            for step, ranks in run.dump.folders.items():
                if rank in ranks:
                    folders.setdefault(step, {})[role] = ranks[rank]
        for step, ranks in self.golden.perturbed.folders.items():
            if rank in ranks and step in folders:
                folders[step][PERTURBED] = ranks[rank]
        finite = self.dumped_finiteness
        healthy = {
            s
            for s in folders
            if finite and s <= finite.last_healthy_step and s not in finite.skipped_steps
        }
        alike = len({topology(r, Cluster(), 0).world_size for r in (self.target, self.golden)}) == 1
        options = self.settings, self.saturating, frozenset(healthy), alike
        return RankJob(rank, folders, self.dump_readers, *options)


def _cut_short(outline: Outline) -> InputError:
    return InputError(
        outline.file,
        say("stops after {count} records, before the step ends.", count=outline.records),
        say("Collect it again, and let the job finish the step."),
        key=outline.last_key,
    )


def _configured_dtype(run: Run) -> str | None:
    values = run.config.values
    for dtype, (flag, *_) in _DTYPE_WORDS.items():
        if (run.setting(flag) or values.get(f"{flag}.enabled", "")).lower() == "true":
            return dtype
    named = (run.setting("params_dtype", "torch_dtype", "dtype", "mixed_precision") or "").lower()
    return next(
        (d for d, words in _DTYPE_WORDS.items() if named.removeprefix("torch.") in words), None
    )
