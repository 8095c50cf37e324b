"""Joins readers and analysis for one case. `diagnosis.py` is its public face."""

from __future__ import annotations

import functools

from .._analysis import routing
from .._analysis.routing import Symptom
from . import thresholds
from .anomalies import SelfComparison
from .observations import Observations
from .symptoms import find_symptoms, lesser_symptoms

_COMPARED_WITH = {"E08": "repeat", "E01": "golden", "E02": "golden"}


class Investigation(Observations):
    """The observations, and the route that follows from them."""

    @functools.cached_property
    def symptoms(self) -> list[Symptom]:
        return self._routed or lesser_symptoms(self, bool(self.self_comparison.signs))

    @functools.cached_property
    def _routed(self) -> list[Symptom]:
        return find_symptoms(self)

    @functools.cached_property
    def self_comparison(self) -> SelfComparison:
        placed = any(symptom.origins for symptom in self._routed)
        return SelfComparison(
            self, with_dumps=not (placed or self.shared_steps("target", "golden"))
        )

    @functools.cached_property
    def symptom(self) -> Symptom:
        """The evidence for the chosen route."""
        return routing.choose(self.symptoms)

    @property
    def roles(self) -> tuple[str, ...]:
        """The runs whose dumps the chosen route compares."""
        other = _COMPARED_WITH.get(self.symptom.route)
        return ("target", other) if other else ("target",)

    @property
    def roles_relied_on(self) -> list[str]:
        """`roles`, and the runs whose dumps ruled out a route of higher priority."""
        if self.symptom.route in ("E04", "E08"):
            return list(self.roles)
        return [role for role, run in self.evidence.runs.items() if run.exists]

    @property
    def window(self) -> range | None:
        """The steps to dump in order to catch the onset, with one sound step before it."""
        onset, origin = self.symptom.onset, self.symptom.origin
        if origin and not self.began_before_dump and (onset is None or origin.step <= onset.step):
            return range(max(origin.step - 1, 0), origin.step + 1)
        if onset and (origin is None or onset.step <= origin.step):
            return range(max(onset.earliest - 1, 0), max(onset.step, 0) + 1)
        return range(origin.step + 1) if origin else None

    @property
    def began_before_dump(self) -> bool:
        """The weights were already bad on entering the first dumped step that shows anything."""
        origin = self.symptom.origin
        return origin is not None and origin.cause == "weights" and origin.step > 0

    @property
    def misses_onset(self) -> bool:
        """The dumps lack the step in which the symptom begins."""
        steps = self.shared_steps(*self.roles)
        onset, origin = self.symptom.onset, self.symptom.origin
        if not steps or self.began_before_dump:
            return True
        if onset is None or (origin and origin.step <= onset.step):
            return False
        return not set(steps).issuperset(range(onset.earliest, onset.step + 1))

    @property
    def reproduced(self) -> bool | None:
        """Whether the instrumented run shows the plain run's symptom; None if nothing tells."""
        symptom = self.symptom
        if symptom.route in ("E01", "E02"):
            return self._mismatch_reproduced()
        # Unequal and non-finite values are raw facts of a dump, not results of an analysis.
        if symptom.instrumented or symptom.origins:
            return True
        if symptom.plain is None:
            return False
        log = self.target.dump_log
        logged = log and self.curve(log).last_step >= symptom.plain.step
        if symptom.route == "E08":
            logged = logged and "instrumented" in self.inequality
        return False if logged or not self.misses_onset else None

    def _mismatch_reproduced(self) -> bool | None:
        if self.survives_dump is not None:
            return self.survives_dump > thresholds.SURVIVING_SHARE
        both_logged = self.drift.keys() == {"plain", "instrumented"}
        return True if both_logged and self.drift["plain"].clear_onset is None else None
