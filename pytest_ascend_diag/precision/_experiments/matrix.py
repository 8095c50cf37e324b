"""The experiment matrix of a case: every row, with what its attempts have shown so far."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..._files.inventory import Inventory
from ..._model.errors import InputError
from ..._model.text import as_text, say
from .._analysis.suspects import Suspect
from .._investigation import Investigation, intake, next_dump
from .._readers.layout import find_layout
from . import causes, reductions
from .attempts import Attempt, read_attempts
from .judging import Observation, observe
from .outcomes import RUNS_IF_INTERMITTENT, Outcome, State, outcome
from .replay.results import Replay, read_replay
from .rows import ORIGINAL, Job, Proposal, Row, Setup

ROUTES = ("E01", "E02", "E04", "E08")


@dataclass(frozen=True)
class Entry:
    row: Row
    outcome: Outcome
    observed: list[Observation] = field(default_factory=list)
    # Handed off, and not yet back.
    awaited: list[Attempt] = field(default_factory=list)


class Matrix:
    """`origin` is the candidate, if the gates let it stand."""

    def __init__(
        self, case: Investigation, origin: Suspect | None, judged: Iterable[Observation] = ()
    ) -> None:
        self.case, self.origin = case, origin
        self._judged = {seen.attempt.folder: seen for seen in judged}
        self.readiness = intake.readiness(case)[0]
        self.entries: dict[str, Entry] = {}
        self.problems: list[InputError] = []
        self.attempts = read_attempts(case.evidence.folder, self.problems)
        self.replay = self._read_replay()
        intermittent = case.settings.reproducibility in ("sometimes", "once")
        self.runs_per_trial = RUNS_IF_INTERMITTENT if intermittent else 1
        self.original = self._original()
        # The set-ups that are known to show the symptom, the latest and smallest last.
        self._baselines = {ORIGINAL: self.original}
        if case.symptom.route in ROUTES:
            self._propose()

    @property
    def baseline_name(self) -> str:
        return next(reversed(self._baselines))

    @property
    def suspects_race(self) -> bool:
        """The symptom needs more than the call and its inputs: timing, streams or memory."""
        replay = self.replay
        vanished = self.case.reproduced is False and bool(self.case.target.dump.folders)
        return vanished or bool(replay and not replay.reproduced and not replay.clears_target)

    @property
    def proven(self) -> Entry | None:
        """The row that verified a cause; None while anything in the record is in doubt."""
        if self.readiness == "EXECUTION_BLOCKED" or self.problems:
            return None
        # A change to the very call says more than a setting that also happens to help.
        verified = self.having("verified")
        return min(verified, key=lambda e: e.row.proposal.changes[0].scope != "widen", default=None)

    def again(self) -> Matrix:
        """With the attempts added since. The others are checked for damage, not judged anew."""
        judged = (seen for entry in self.entries.values() for seen in entry.observed)
        return Matrix(self.case, self.origin, judged)

    def runnable(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.outcome.remaining]

    def tensor_dumps(self, origin: Suspect) -> Iterator[Path]:
        """The dump.json files that may hold the candidate's tensors."""
        yield origin.file
        for seen in (seen for entry in self.having("collected") for seen in entry.observed):
            layout = find_layout(
                Inventory(seen.attempt.folder), [seen.attempt.folder / "target" / "dump"]
            )
            folder = layout.folders.get(origin.step, {}).get(origin.rank)
            if folder and seen.symptom == "not_judged":
                yield folder / "dump.json"

    def having(self, *states: str) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.outcome.state in states]

    def uncounted(self) -> list[Attempt]:
        """Finished attempts of a set-up that no row has any more."""
        counted = [o.attempt for entry in self.entries.values() for o in entry.observed]
        damaged = {entry.row.id for entry in self.having("damaged")}
        every = (a for row, found in self.attempts.items() if row not in damaged for a in found)
        return [attempt for attempt in every if attempt.sealed and attempt not in counted]

    def _read_replay(self) -> Replay | None:
        try:
            return read_replay(self.case.evidence.folder, self.origin) if self.origin else None
        except InputError as error:
            self.problems.append(error)
            return None

    def _original(self) -> Setup:
        launch, capture = self.case.settings.launch, self.case.settings.capture
        return Setup(
            target=Job(command=launch.command or "", env=dict(launch.env)),
            nodes=launch.nodes,
            seed=capture.seed,
            deterministic=capture.deterministic,
            # Where dumps found the symptom, dumps judge: logs miss many faults.
            dump=next_dump.like_target(self.case, self.origin.step) if self.origin else None,
        )

    def _propose(self) -> None:
        case = self.case
        self._add(causes.from_preflight(case, self.original))
        purpose = say("The launch command, unchanged")
        self._add([Proposal("baseline", "control", purpose, on_original=True)])
        for reducer in reductions.REDUCERS:
            name = None
            while name != self.baseline_name:
                name = self.baseline_name
                self._add(reducer(case, self._baselines[name]))
        smallest = self._baselines[self.baseline_name]
        self._add(causes.switches(case, smallest, self.suspects_race))
        self._add(causes.unfused(smallest))
        self._add([causes.higher_precision(self.origin)])
        self._add(causes.captures(case, self.origin))
        own = case.settings.experiments.rows
        self._add(Proposal(name, "cause", say("Your own experiment")) for name in own)

    def _add(self, proposals: Iterable[Proposal]) -> None:
        current = self.baseline_name
        for proposal in proposals:
            if proposal.id in self.entries:
                continue
            attempts = self.attempts.get(proposal.id, [])
            # A row that has begun keeps its baseline, whatever has been reduced since.
            begun = (a.record.baseline for a in reversed(attempts))
            name = next(filter(self._baselines.__contains__, begun), current)
            row = self._row(proposal, ORIGINAL if proposal.on_original else name)
            entry = self.entries[row.id] = self._entry(row, attempts)
            if proposal.kind == "reduction" and entry.outcome.state == "reproduced":
                self._baselines[row.id] = row.setup("change")

    def _row(self, proposal: Proposal, baseline: str) -> Row:
        case, setup = self.case, self._baselines[baseline]
        if own := case.settings.experiments.rows.get(proposal.id):
            changes = causes.own_changes(case, own, setup)
            # Leaving nodes out makes a smaller job; only swapping them tests a node.
            smaller = any(c.scope == "nodes" and len(c.after) < len(c.before) for c in changes)
            kind = "reduction" if smaller else proposal.kind
            proposal = dataclasses.replace(proposal, kind=kind, changes=changes, obstacle=None)
        if reason := reductions.golden_obstacle(case, proposal):
            proposal = dataclasses.replace(proposal, obstacle=("blocked", reason))
        golden = case.settings.launch.golden_command if "golden" in case.roles else None
        return Row(proposal, baseline, setup, self.original, golden)

    def _entry(self, row: Row, attempts: list[Attempt]) -> Entry:
        if row.proposal.obstacle:
            return Entry(row, self._refusal(row) or Outcome(*row.proposal.obstacle))
        if invalid := _not_one_change(row, row.id in self.case.settings.experiments.rows):
            return Entry(row, invalid)
        route = self.case.symptom.route
        own = [
            a
            for a in attempts
            if (a.record.setup, a.record.roles)
            == (row.setup(a.record.trial), row.roles(a.record.trial, route))
        ]
        if damage := [error for attempt in own if attempt.sealed for error in attempt.damage()]:
            self.problems += damage
            return Entry(row, Outcome("damaged", damage[0].finding(self.case.evidence.folder).text))
        observed = [
            self._judged.get(a.folder) or observe(self.case, row, a) for a in own if a.sealed
        ]
        found = outcome(row, observed, self.runs_per_trial)
        awaited = [a for a in own if a.record.handed_off and not a.sealed]
        if found.remaining:
            found = self._refusal(row) or _under_way(found, own, awaited)
        return Entry(row, found, observed, awaited)

    def _refusal(self, row: Row) -> Outcome | None:
        given = self.case.settings.experiments
        if row.id in given.declined or row.id in given.blocked:
            reason = (given.blocked | given.declined)[row.id]
            state: State = "declined" if row.id in given.declined else "blocked"
            return Outcome(state, as_text(reason) if reason else None)
        if self.readiness == "EXECUTION_BLOCKED" and not row.proposal.obstacle:
            return Outcome("blocked", say("`{value}`", value=self.readiness))
        return None


def _not_one_change(row: Row, own: bool) -> Outcome | None:
    changes = row.proposal.changes
    if own and not changes:
        return Outcome("invalid", say("It changes nothing."))
    if keys := _several_things(row.proposal):
        return Outcome("invalid", say("It changes more than one thing: `{keys}`.", keys=keys))
    return None


def _several_things(proposal: Proposal) -> Sequence[str]:
    """The keys that it changes or the nodes that it swaps in; nothing if that is only one."""
    if len(proposal.changes) > 1:
        return [change.key for change in proposal.changes]
    for change in proposal.changes:
        if change.scope == "nodes" and proposal.kind == "cause":
            swapped = sum(a != b for a, b in itertools.zip_longest(change.before, change.after))
            if swapped > 1:
                return [node for node in change.after if node not in change.before] or change.after
    return ()


def _under_way(found: Outcome, attempts: list[Attempt], awaited: list[Attempt]) -> Outcome:
    if awaited and found.state != "unclear":
        names = [attempt.record.id for attempt in awaited]
        return Outcome("handed_off", say("Not yet back: `{names}`.", names=names), found.remaining)
    if attempts and not attempts[-1].sealed and not attempts[-1].record.handed_off:
        text = say("`{name}` has not finished, and does not count.", name=attempts[-1].record.id)
        return Outcome("interrupted", text, found.remaining)
    return found
