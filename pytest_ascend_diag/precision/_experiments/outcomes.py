"""What a row's attempts add up to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..._model.text import Text, say
from .._analysis.differences import between_runs
from .._wording import listed
from .judging import Observation
from .rows import Row, Trial

State = Literal[
    "proposed",
    "minimal",
    "declined",
    "blocked",
    "invalid",
    "damaged",
    "interrupted",
    "handed_off",
    "unclear",
    "reproduced",
    "not_reproduced",
    "collected",
    "refuted",
    "unconfirmed",
    "inconclusive",
    "verified",
]
# One clean run proves little of a symptom that comes and goes.
RUNS_IF_INTERMITTENT = 3
# These choose the software, so other versions and load paths follow from them.
_SEARCH_PATH = re.compile(r"\w*PATH|LD_PRELOAD")
TRIALS = {
    "change": say("with the change"),
    "revert": say("with the change undone"),
    "fix": say("in full with the fix"),
}


@dataclass(frozen=True)
class Outcome:
    state: State
    detail: Text | None = None
    # The attempts that are still needed if all goes as expected, in order.
    remaining: tuple[Trial, ...] = ()


def outcome(row: Row, observed: list[Observation], runs_per_trial: int) -> Outcome:
    tally = _Tally(observed, runs_per_trial)
    found = _of_cause(row, tally) if row.proposal.kind == "cause" else _of_single_trial(tally)
    if found.remaining and observed and observed[-1].symptom == "unclear":
        return Outcome("unclear", observed[-1].detail, found.remaining)
    return found


class _Tally:
    def __init__(self, observed: list[Observation], runs_per_trial: int) -> None:
        self.observed = observed
        wavers = self.of("revert", "absent") and self.of("revert", "present")
        self.needed = RUNS_IF_INTERMITTENT if wavers else runs_per_trial

    def of(self, trial: Trial, symptom: str) -> list[Observation]:
        return [o for o in self.observed if (o.attempt.record.trial, o.symptom) == (trial, symptom)]

    def lacking(self, trial: Trial) -> tuple[Trial, ...]:
        """One run that shows the symptom settles a trial; it takes more to say that it is gone."""
        if self.of(trial, "present"):
            return ()
        return (trial,) * (self.needed - len(self.of(trial, "absent")))


def _of_single_trial(tally: _Tally) -> Outcome:
    if collected := tally.of("change", "not_judged"):
        return Outcome("collected", collected[-1].detail)
    if present := tally.of("change", "present"):
        return Outcome("reproduced", present[0].detail)
    if remaining := tally.lacking("change"):
        return Outcome("proposed", remaining=remaining)
    return Outcome(
        "not_reproduced",
        say("The symptom is gone, so later experiments do not start from this smaller job."),
    )


def _of_cause(row: Row, tally: _Tally) -> Outcome:
    if present := tally.of("change", "present"):
        return Outcome("refuted", present[0].detail)
    if tally.of("fix", "present"):
        return Outcome("inconclusive", say("The symptom is back in the rerun after the fix."))
    if not tally.lacking("revert") and not tally.of("revert", "present"):
        text = say(
            "Undoing the change does not bring the symptom back, so the change proves nothing."
        )
        return Outcome("inconclusive", text)
    if remaining := tuple(needed for trial in row.trials for needed in tally.lacking(trial)):
        if not tally.of("change", "absent"):
            return Outcome("proposed", remaining=remaining)
        trials = listed(TRIALS[trial] for trial in remaining)
        text = say("The symptom is gone. The job has still to run {trials}.", trials=trials)
        return Outcome("unconfirmed", text, remaining)
    if others := list(dict.fromkeys(_other_changes(row, tally))):
        text = say(
            "Its runs also differ in `{keys}`, so more than one thing changed.", keys=others[:8]
        )
        return Outcome("invalid", text)
    return Outcome(
        "verified",
        say(
            "The change removes the symptom, undoing it brings the symptom back, and the rerun is "
            "clean."
        ),
    )


def _other_changes(row: Row, tally: _Tally) -> Iterator[str]:
    """By what the jobs recorded of themselves, and not by what they were asked to do."""
    change, reverted = row.proposal.changes[0], tally.of("revert", "present")[0].run
    follows = {change.key} | (
        {"CUBLAS_WORKSPACE_CONFIG"} if change.scope == "algorithms" else set()
    )
    groups = {"hashes", "variables", "software", "load_paths"}
    if change.scope == "nodes":
        groups = {"hashes"}
    elif change.scope == "env" and _SEARCH_PATH.fullmatch(change.key):
        groups = {"hashes", "variables"}
    for clean in (*tally.of("change", "absent"), *tally.of("fix", "absent")):
        # The whole job has other sizes than a reduced baseline.
        resized = clean.attempt.record.trial == "fix" and row.baseline != row.original
        for found in between_runs(clean.run, reverted).found if clean.run and reverted else ():
            expected = found.key in follows or (resized and found.kind == "parallelism")
            if found.plausible and found.group in groups and not expected:
                yield found.key
