"""One case's profile, structure and measures, each worked out when first asked for."""

from __future__ import annotations

import functools
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING

from .._files.validation import did_you_mean
from .._model.errors import InputError
from .._model.text import say
from ._analysis import chips, overview, roofline
from ._analysis.clusters import Sorter, default_clusters
from ._analysis.history import History, read_history
from ._analysis.outliers import OutlierTest
from ._analysis.profile import Profile
from ._analysis.sections import Section
from ._analysis.set_up import SetUp
from ._analysis.structure.model import Component
from ._analysis.structure.resolution import Resolution
from ._analysis.theory import Theory
from ._readers.kernels import Step
from ._readers.side_tables import read_operator_analysis
from ._readers.user_files import Decisions, Inputs, NetworkSpec
from ._settings import Peaks, PerfSettings

if TYPE_CHECKING:
    from .._runner.case import Case

OPERATOR_ANALYSIS = "operator_analysis.csv"
_YEAR_2001_NS = 10**18


def break_down(case: Case) -> Breakdown:
    assert isinstance(case.settings, PerfSettings)
    history = case.state_dir
    # Many cases may share a state folder.
    if history != case.output_dir:
        history = history / "perf" / case.folder.parent.name / case.folder.name
    return Breakdown(case.folder, case.settings, history)


class Breakdown:
    def __init__(self, folder: Path, settings: PerfSettings, history_dir: Path) -> None:
        self.folder, self.settings, self.history_dir = folder, settings, history_dir
        self.set_up = SetUp(folder, settings)

    @functools.cached_property
    def profile(self) -> Profile:
        return Profile(self.folder, self.settings, self.set_up.read(Inputs))

    @property
    def step(self) -> Step:
        return self.profile.step

    @functools.cached_property
    def label(self) -> str:
        start = self.step.by_time[0].start
        if self.settings.label or start < _YEAR_2001_NS:
            return self.settings.label or self.step.digest[:8]
        return datetime.fromtimestamp(start // 10**9, timezone.utc).strftime("%Y%m%d-%H%M%S")

    @functools.cached_property
    def history(self) -> History:
        return read_history(self.history_dir)

    @functools.cached_property
    def structure(self) -> Resolution:
        return Resolution(self.step, self.set_up, self.settings, self.history.runs)

    @functools.cached_property
    def parts(self) -> list[overview.Part]:
        return overview.parts_of(self.step, self.structure.components, self.structure.stretches)

    @functools.cached_property
    def unmatched(self) -> overview.Unmatched:
        return overview.unmatched_of(self.step, self.structure.components, self.structure.stretches)

    @property
    def too_many_unmatched(self) -> bool:
        return self.unmatched.percent > self.settings.unmatched_limit

    @functools.cached_property
    def instances(self) -> dict[str, list[Component]]:
        by_type: dict[str, list[Component]] = {}
        for component in self.structure.components:
            by_type.setdefault(component.type, []).append(component)
        return by_type

    @functools.cached_property
    def _clustered(self) -> tuple[NetworkSpec, list[Section], InputError | None]:
        """With our own rules where the user's fail, so that there is still a report."""
        try:
            rules = self._completed(self.set_up.read(NetworkSpec))
            return rules, self._sections(rules, self.set_up.path(NetworkSpec)), None
        except InputError as problem:
            rules = self._completed(None)
            return rules, self._sections(rules, self.folder), problem

    @property
    def rules(self) -> NetworkSpec:
        return self._clustered[0]

    @property
    def sections(self) -> list[Section]:
        return self._clustered[1]

    @property
    def bad_rules(self) -> InputError | None:
        return self._clustered[2]

    def _completed(self, own: NetworkSpec | None) -> NetworkSpec:
        clusters = dict(own.component_clusters) if own else {}
        for name, instances in self.instances.items():
            if name not in clusters:
                clusters[name] = default_clusters([k for one in instances for k in one.timed])
        rules = own or NetworkSpec.model_construct(component_clusters={})
        return rules.model_copy(update={"component_clusters": clusters})

    def _sections(self, rules: NetworkSpec, path: Path) -> list[Section]:
        test = OutlierTest(rules.outlier, self.settings.outlier)
        return [
            Section(self.instances[name], clusters, Sorter(clusters, path).cluster_of, test)
            for name, clusters in rules.component_clusters.items()
            if name in self.instances
        ]

    @functools.cached_property
    def requested_theory(self) -> Theory | None:
        decided = self.set_up.usable(Decisions)
        decisions = decided.decisions if decided else []
        if (path := self.folder / OPERATOR_ANALYSIS).exists():
            return Theory(
                path.name,
                False,
                read_operator_analysis(path, self.step, self.profile.row_count),
                decisions,
            )
        if self.settings.chip is None and self.settings.peaks == Peaks():
            return None
        chip = self.settings.chip or "peaks"
        peaks = chips.peaks_of(chip, self.settings.peaks)
        if missing := [
            key for key in ("cube_tflops", "memory_tb_per_s") if not getattr(peaks, key)
        ]:
            problem = say("no `{keys}` is known for `{chip}`.", keys=missing, chip=chip)
            remedy = say("Give it under `peaks`.")
            if peaks == Peaks():
                remedy = did_you_mean(chip, chips.CHIPS)
            raise InputError(self.folder / "case.yaml", problem, remedy, key="chip")
        return Theory(chip, True, roofline.estimate(self.step, peaks), decisions)

    @functools.cached_property
    def theory(self) -> Theory | None:
        try:
            return self.requested_theory
        except InputError:
            return None
