"""Weighs the dumps against the logs: is there a mismatch, and in which pass does it begin?"""

from __future__ import annotations

from .._analysis.curves import Onset
from .._analysis.drift import Drift
from .._analysis.routing import Route, Symptom
from . import thresholds
from .observations import Observations

_PAIR = ("target", "golden")


def mismatch_symptom(seen: Observations) -> Symptom | None:
    """E01 or E02; `unsupported` if the runs part at an update or a resume."""
    weighing = _Weighing(seen)
    return weighing.symptom() if weighing.shows_mismatch() else None


class _Weighing:
    def __init__(self, seen: Observations) -> None:
        self.seen = seen
        self.steps = seen.shared_steps(*_PAIR)
        damaged = any(map(seen.damage, _PAIR))
        self.flawed = damaged or any(map(seen.missing_ranks, _PAIR))
        origins, inherited = seen.locate(lambda s: s.comparison.suspect if s.comparison else None)
        self.dumps_differ = bool(origins)
        # The step before an update may only seem sound because its dump is incomplete.
        if not self.dumps_differ or (damaged and origins[0].cause == "update"):
            origins = inherited = ()
        self.origins, self.inherited = origins, inherited
        self.origin = origins[0] if origins else None

    def shows_mismatch(self) -> bool:
        drifts = self.seen.drift.values()
        if self.dumps_differ or any(
            d.beyond_tolerance and not self._is_rounding(d) for d in drifts
        ):
            return True
        # Logs within tolerance rule a fault out only if the dumps are there to agree.
        if self.flawed and any(drift.clear_onset for drift in drifts):
            return True
        untested = "mismatch" in self.seen.stated and not self.seen.golden_compared
        return untested or self._moves_where_undumped()

    def symptom(self) -> Symptom:
        onsets = {kind: self._onset(drift) for kind, drift in self.seen.drift.items()}
        plain, instrumented = onsets.get("plain"), onsets.get("instrumented")
        reason = self._uncovered_reason()
        route = "unsupported" if reason else self._direction(instrumented or plain)
        return Symptom(route, plain, instrumented, self.origins, self.inherited, reason)

    def _is_rounding(self, drift: Drift) -> bool:
        """On a small batch in bfloat16, rounding alone can exceed the default tolerance.

        That is believed only if the loss is already about as far off in steps whose dumps agree.
        """
        seen, dumped = self.seen, self.seen.drift.get("instrumented")
        compared = [s.comparison.compared for s in seen.summaries if s.comparison]
        if "tolerance" in seen.settings.model_fields_set or self.flawed or dumped is None:
            return False
        shown = max(
            (
                error
                for sample, error in dumped.errors.items()
                if sample.metric == "loss"
                and sample.iteration - seen.evidence.first_iteration in self.steps
            ),
            default=0.0,
        )
        return (
            any(compared)
            and shown <= thresholds.LOSS_ROUNDING * seen.epsilon
            and max(drift.first_loss or 0, drift.mean_loss or 0) <= thresholds.ERROR_GROWTH * shown
            and (drift.mean_grad_norm or 0) <= seen.settings.tolerance.grad_norm
            and drift.leap is None
        )

    def _moves_where_undumped(self) -> bool:
        """Clean dumps clear only the run and the steps that they hold."""
        if not self.steps or "tolerance" in self.seen.settings.model_fields_set:
            return False
        leaps = filter(None, (drift.leap for drift in self.seen.drift.values()))
        share = self.seen.survives_dump
        hidden = share is not None and share < thresholds.HIDDEN_BY_DUMP
        return hidden or any(leap.step not in self.steps for leap in leaps)

    def _uncovered_reason(self) -> str | None:
        origin = self.origin
        if origin and "update" in (origin.cause, origin.phase):
            return "update"
        if origin and origin.cause != "weights":
            return None
        return min(self.seen.stated & {"resume", "update"}, default=None)

    def _onset(self, drift: Drift) -> Onset | None:
        """A log's first small move is believed only where no sound dump says that it was noise."""
        first, origin = drift.onset, self.origin
        if first is None or self.flawed:
            return first
        if origin is None:
            return (drift.clear_onset or first) if first.step in self.steps else first
        already_apart = origin.cause == "weights" and origin.step > 0
        believed = first.step >= origin.step or already_apart or drift.beyond_tolerance
        return first if believed else drift.clear_onset

    def _direction(self, onset: Onset | None) -> Route:
        """By the phase of the first difference; by the logs where the dumps may have missed it."""
        origin = self.origin
        if onset and origin:
            logged = onset.step, onset.metric != "loss"
            dumped = origin.step, origin.phase != "forward"
            undumped = onset.step < origin.step and onset.step not in self.steps
            if undumped or (self.flawed and logged < dumped):
                origin = None
        if origin:
            return "E01" if origin.phase == "forward" else "E02"
        if onset:
            return "E01" if onset.metric == "loss" else "E02"
        stated = self.seen.stated
        return "E02" if "gradient" in stated and "loss" not in stated else "E01"
