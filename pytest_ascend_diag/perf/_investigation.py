"""One case's profile, structure and measures, each worked out when first asked for."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._case import CASE_FILE, OpenCase, opened
from .._model.errors import InputError, shown_path
from .._model.results import Source
from .._model.text import say
from .._workers import without_collection
from ._analysis import overview, roofline
from ._analysis.advice import Advice, ranked_advice
from ._analysis.clusters import Clustering
from ._analysis.history import METRICS, History, Run, read_history, read_run
from ._analysis.insights.files import Insights
from ._analysis.insights.vectors import vector_runs
from ._analysis.past import Past
from ._analysis.pipes import PipeUse, pipe_use
from ._analysis.profile import Profile
from ._analysis.rank_times import compare_ranks
from ._analysis.ranks import RankComparison
from ._analysis.sections import ComponentStats
from ._analysis.set_up import SetUp
from ._analysis.structure.resolution import Resolution
from ._analysis.theory import Theory
from ._outputs.metrics import metrics
from ._outputs.split_plan import plan_splits
from ._outputs.staging import Splits, Staging
from ._readers.captures import OPERATOR_ANALYSIS, is_profile_file, set_aside
from ._readers.kernels import Kernel, Step
from ._readers.side_tables import read_operator_analysis
from ._readers.user_files import Decisions, Inputs
from ._settings import Peaks, PerfSettings

if TYPE_CHECKING:
    import pandas as pd

_YEAR_2001_NS = 10**18
_MOST_OPERATORS_WITH_PIPES = 30


def diagnose(case: OpenCase | Path | str) -> Diagnosis:
    """Of a check's case, or of a case's folder. What cannot be read raises an `InputError`."""
    return opened(case, PerfSettings).load(Diagnosis)


class Diagnosis:
    """A perf case. Times are in nanoseconds, unless a name gives another unit."""

    def __init__(self, case: OpenCase) -> None:
        assert isinstance(case.settings, PerfSettings)
        self._case, self._folder, self._evidence = case, case.folder, case.evidence
        self.settings = case.settings
        self.set_up = SetUp(case.folder, case.settings, case.evidence)
        self._staging = Staging(case.staging_folder)
        # Only a run, which is sure to write its files, allows several processes.
        self._writes_early = case._workers.processes != 1

    @functools.cached_property
    def kernels(self) -> pd.DataFrame:
        """A row for each kernel of the step. `start_us` counts from the step's start."""
        from ._outputs import frames

        return frames.kernels(self)

    @functools.cached_property
    def components(self) -> pd.DataFrame:
        """A row for each half of each forward layer."""
        from ._outputs import frames

        return frames.pieces(self.structure.components, self.step.by_time[0].start)

    @functools.cached_property
    def parts(self) -> pd.DataFrame:
        """A row for each backward layer, embedding, head, loss and optimizer."""
        from ._outputs import frames

        return frames.pieces(self.structure.parts, self.step.by_time[0].start)

    @functools.cached_property
    def ranks(self) -> pd.DataFrame:
        """A row for each rank. `communication_us` is what no computing hides."""
        from ._outputs import frames

        return frames.ranks(self)

    def source(self, path: Path, line: int | None = None) -> Source:
        """For a finding."""
        return Source(file=shown_path(path, self._folder), line=line)

    @functools.cached_property
    def profile(self) -> Profile:
        inputs, root = self.set_up.inputs or Inputs(), self._folder
        for file, key, given in (
            (CASE_FILE, "profile", self.settings.profile),
            (Inputs.NAME, "kernel_csv", inputs.kernel_csv),
            (Inputs.NAME, "prof_dir", inputs.prof_dir),
        ):
            if given:
                root = self._evidence.named(given, key, file)
                break
        left_out: frozenset[Path] = frozenset()
        with suppress(InputError):
            if (baseline := self._baseline_path) and not root.is_relative_to(baseline):
                left_out = frozenset(self._evidence.files(baseline))
        profile = Profile(self._folder, root, self.settings, self._evidence, inputs, left_out)
        if root != self._folder:
            for other in set(self._evidence.files(self._folder)) - {*profile.files, *left_out}:
                if is_profile_file(other):
                    self._evidence.ignore(other, say("another profile is analysed"))
                else:
                    set_aside(other, self._evidence)
        return profile

    @property
    def step(self) -> Step:
        with without_collection():
            return self.profile.step

    @functools.cached_property
    def label(self) -> str:
        """Names `runs/<label>/`."""
        start = self.step.by_time[0].start
        if self.settings.label or start < _YEAR_2001_NS:
            return self.settings.label or self.step.digest[:8]
        return datetime.fromtimestamp(start // 10**9, timezone.utc).strftime("%Y%m%d-%H%M%S")

    @property
    def time(self) -> overview.TimeShare:
        """How the whole step divides, and so what limits it."""
        return self._timeline.whole

    @functools.cached_property
    def shares(self) -> list[overview.TimeShare]:
        """The same for each type of component and of part."""
        components = ((one.type, one.window) for one in self.structure.components)
        parts = ((part.kind, part.window) for part in self.structure.parts)
        # What is left of a backward pass lies on both sides of its layers.
        last = sorted(parts, key=lambda part: part[0] in ("backward", "optimizer"))
        return self._timeline.shares([*components, *last])

    @functools.cached_property
    def step_times(self) -> list[int]:
        """Of each typical step; without step marks, from each repeat to the next."""
        repeats = self.structure.repeats if self.step.id is None else []
        periods = [after[0].start - one[0].start for one, after in itertools.pairwise(repeats)]
        return periods or self.profile.spans or [self.time.time]

    @functools.cached_property
    def rank_comparison(self) -> RankComparison:
        return compare_ranks(self.profile, self.settings, self._evidence, self._case._workers)

    @functools.cached_property
    def structure(self) -> Resolution:
        """The components and parts, and whether the user has confirmed them."""
        with without_collection():
            if self._writes_early:
                self._writes_early = False
                self._staging.begin_raw_ops(self.step, self.theory)
            return Resolution(self.step, self.set_up, self.settings, self._history.runs)

    @functools.cached_property
    def unmatched(self) -> overview.Unmatched:
        found = self.structure
        return overview.unmatched_of(self.step, found.components, found.parts, found.stretches)

    @property
    def sections(self) -> list[ComponentStats]:
        """One for each type of component."""
        return self._clustering.sections

    @property
    def bad_rules(self) -> InputError | None:
        """Why the default clusters stand in for the user's."""
        return self._clustering.problem

    @property
    def theory(self) -> Theory | None:
        return self._theory[0]

    @property
    def bad_theory(self) -> InputError | None:
        return self._theory[1]

    @functools.cached_property
    def insights(self) -> Insights:
        return Insights(self.step, self._vector_runs, self.sections, self.theory, self.set_up)

    @functools.cached_property
    def pipes(self) -> dict[str, PipeUse]:
        """By operator, for the longest ones. Empty without the PipeUtilization counters."""
        longest = itertools.islice(self._operators.items(), _MOST_OPERATORS_WITH_PIPES)
        uses = {name: pipe_use(self.step.header, calls.kernels) for name, calls in longest}
        return {name: use for name, use in uses.items() if use}

    @functools.cached_property
    def advice(self) -> list[Advice]:
        """What could save the most time comes first."""
        return ranked_advice(self)

    @functools.cached_property
    def splits(self) -> Splits:
        found = self.structure
        plan = plan_splits(self.step, found.components, found.stretches, found.suspected)
        setting = self.settings.splits
        return Splits(plan, self.profile, setting, self._evidence, self._staging)

    @functools.cached_property
    def past(self) -> Past:
        """This run among the earlier ones, and against its baseline."""
        run, case_file = Run.model_validate(self._metrics), self._folder / CASE_FILE
        return Past(run, self._history, self.step, self.settings, case_file, self._baseline)

    @functools.cached_property
    def _timeline(self) -> overview.Timeline:
        return overview.Timeline(self.step)

    @functools.cached_property
    def _operators(self) -> dict[str, overview.Calls]:
        return overview.by_operator(self.step.kernels)

    @functools.cached_property
    def _vector_runs(self) -> list[list[Kernel]]:
        return list(vector_runs(self.step))

    @functools.cached_property
    def _metrics(self) -> dict[str, Any]:
        with without_collection():
            return metrics(self)

    def _layers(self) -> Iterator[tuple[str, int, int]]:
        """The kind, layer and TOTAL of each, forward and backward."""
        for one in self.structure.components:
            yield f"mtp/{one.type}" if one.phase.endswith("mtp") else one.type, one.layer, one.total
        yield from ((p.kind, p.layer, p.total) for p in self.structure.parts if p.layer is not None)

    @property
    def _history_dir(self) -> Path:
        home = self._case.state_dir
        # Many cases may share a state folder.
        is_shared = home != self._case.output_dir
        return home / "perf" / self._folder.parent.name / self._folder.name if is_shared else home

    @functools.cached_property
    def _history(self) -> History:
        return read_history(self._history_dir)

    @property
    def _baseline_path(self) -> Path | None:
        given = self.settings.baseline
        return None if given is None else self._evidence.named(given, "baseline")

    def _baseline(self) -> Run | None:
        if (given := self._baseline_path) is None:
            return None
        path = given / METRICS if (given / METRICS).exists() else given
        if path.is_dir() or is_profile_file(path):
            return self._run_of(path)
        for home in (self._history_dir, self._case.output_dir):
            if path.resolve() == (home / "runs" / self.label / METRICS).resolve():
                problem = say("this run has the baseline's label, and so overwrites it.")
                remedy = say("Copy the baseline elsewhere, or give this run another `label`.")
                raise InputError(self._folder / CASE_FILE, problem, remedy, key="baseline")
        with self._evidence.reading(given):
            run = read_run(path)
        return run.model_copy(update={"label": run.label or path.parent.name})

    def _run_of(self, root: Path) -> Run:
        """Another profile, broken down with this one's set-up."""
        other = Diagnosis(self._case)
        other._writes_early = False
        update = {"rank": self.profile.capture.rank, "step": None, "label": "baseline"}
        other.settings = self.settings.model_copy(update=update)
        other.profile = Profile(self._folder, root, other.settings, self._evidence, Inputs())
        if len(other.profile.choices) != 1:
            problem = say("does not hold exactly one profile of this rank.")
            raise InputError(
                root, problem, say("Give one profile, or its kernel table, as the baseline.")
            )
        if self.settings.step in (extent.step for extent in other.profile.steps):
            other.settings = other.settings.model_copy(update={"step": self.settings.step})
            other.profile = Profile(self._folder, root, other.settings, self._evidence, Inputs())
        for file in (*other.profile.capture.traces, *other.profile.capture.rank_tables):
            self._evidence.ignore(file, say("not needed for the breakdown"))
        acknowledged = Run.model_validate({"sections": [], "acknowledged": self.structure.basis})
        other._history = History([acknowledged], [])
        other._theory = None, None
        return Run.model_validate(other._metrics | {"label": self.settings.baseline})

    @functools.cached_property
    def _clustering(self) -> Clustering:
        return Clustering(self.structure.components, self.set_up, self.settings.outlier)

    @functools.cached_property
    def _theory(self) -> tuple[Theory | None, InputError | None]:
        decided, chip = self.set_up.usable(Decisions), self.settings.chip
        decisions, step = decided.decisions if decided else [], self.step
        try:
            for path in self._evidence.find(self._folder, OPERATOR_ANALYSIS):
                with self._evidence.reading(path):
                    columns = read_operator_analysis(path, step, self.profile.row_count)
                return Theory(path.name, False, columns, decisions), None
            if chip is None and self.settings.peaks == Peaks():
                return None, None
            peaks = roofline.peaks_of(chip, self.settings.peaks, self._folder / CASE_FILE)
            return Theory(chip or "peaks", True, roofline.estimate(step, peaks), decisions), None
        except InputError as problem:
            return None, problem
