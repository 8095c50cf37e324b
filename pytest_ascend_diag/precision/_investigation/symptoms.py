"""For each route, the evidence that speaks for it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from .._analysis.routing import Symptom
from .._analysis.summaries import StepSummary
from .._analysis.suspects import Suspect
from .._analysis.trends import first_trouble
from .mismatch import mismatch_symptom
from .observations import Observations


def find_symptoms(seen: Observations) -> list[Symptom]:
    found = (_nonfinite(seen), _unrepeatable(seen), mismatch_symptom(seen), *_uncovered(seen))
    return list(filter(None, found))


def lesser_symptoms(seen: Observations, has_anomaly: bool) -> list[Symptom]:
    """For a case in which `find_symptoms` finds none."""
    if has_anomaly:
        return [Symptom("unsupported", reason="anomaly")]
    return list(itertools.islice(_unhealthy(seen), 1))


def _nonfinite(seen: Observations) -> Symptom | None:
    onsets = {kind: finite.onset for kind, finite in seen.finiteness.items()}
    dumped = seen.dumped_finiteness

    def pick(summary: StepSummary) -> Suspect | None:
        scan = summary.scan
        if scan is None or scan.suspect is None or scan.transient:
            return None
        # A loss scaler expects gradients to overflow now and then.
        skipped = dumped and summary.step in dumped.skipped_steps
        return None if skipped and scan.suspect.phase != "forward" else scan.suspect

    def counts(step: list[StepSummary]) -> bool:
        logged = dumped and dumped.onset and dumped.onset.earliest <= step[0].step
        # Flags cannot contradict someone who saw a NaN and brought no log.
        told = "nonfinite" in seen.stated and not dumped
        flagged = told and any(s.scan and s.scan.only_flagged for s in step)
        return bool(logged) or flagged or any(s.scan and s.scan.harmful for s in step)

    origins, inherited = seen.locate(pick, counts)
    untested = "nonfinite" in seen.stated and "plain" not in onsets
    if not (origins or any(onsets.values()) or untested):
        return None
    return Symptom("E04", onsets.get("plain"), onsets.get("instrumented"), origins, inherited)


def _unrepeatable(seen: Observations) -> Symptom | None:
    origins, inherited = seen.locate(lambda s: s.repetition.suspect if s.repetition else None)
    onsets = seen.inequality
    untested = "unrepeatable" in seen.stated and not seen.repeat_compared
    if not (origins or any(onsets.values()) or untested):
        return None
    return Symptom("E08", onsets.get("plain"), onsets.get("instrumented"), origins, inherited)


def _uncovered(seen: Observations) -> Iterator[Symptom]:
    reasons = seen.stated & {"inference", "framework", "resume", "update", "memory", "speed"}
    # `framework` in a description may well be the golden run's; the dump knows better.
    if frameworks := {outline.framework.lower() for outline in seen.outlines("target")}:
        reasons -= {"framework"}
        reasons |= {"framework"} if frameworks != {"pytorch"} else set()
    if any(outline.backward_records for outline in seen.outlines("target")):
        reasons -= {"inference"}
    if any("out_of_memory" in log.events for log in seen.target.logs):
        reasons |= {"memory"}
    yield from (Symptom("unsupported", reason=reason) for reason in sorted(reasons))


def _unhealthy(seen: Observations) -> Iterator[Symptom]:
    """What contradicts `none`, where no route has anything to say."""
    logs = [*seen.target.logs[:1], *seen.target.side_logs]
    for log in logs:
        if "crash" in log.events:
            yield Symptom("unsupported", reason="crash", line=(log.path, log.events["crash"]))
    for log in seen.target.logs[:1]:
        last = max(log.points, default=0)
        further = any(last in o.points and max(o.points) > last for o in seen.golden.logs)
        if log.planned and further and last + log.interval <= log.planned:
            yield Symptom("unsupported", reason="stopped", line=(log.path, log.points[last].line))
        if seen.settings.symptom and (onset := first_trouble(seen.curve(log), seen.stated)):
            yield Symptom("unsupported", plain=onset, reason="unstable")
