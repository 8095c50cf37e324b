"""Whether an attempt's own logs and dumps show the case's symptom.

A job that broke off can prove that the symptom is there, and never that it is gone.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..._files.inventory import Inventory
from ..._files.secrets import masked
from ..._model.ranges import format_ranges
from ..._model.text import Text, say
from .. import _wording as wording
from .._analysis.drift import surviving_share
from .._analysis.structure import Trace
from .._investigation import Investigation, thresholds
from .._readers import marks
from .._readers.layout import Layout
from .._readers.records import Dump, DumpReader, Record
from .._readers.run_folders import read_evidence
from .._readers.runs import Run
from .._settings import Cluster
from .._wording import suspects, symptoms
from .attempts import TIMED_OUT, Attempt
from .rows import Row

_MISMATCH = ("E01", "E02")


@dataclass(frozen=True)
class Observation:
    attempt: Attempt
    symptom: Literal["present", "absent", "unclear", "not_judged"]
    detail: Text
    # The set-up that the job recorded of itself.
    run: Run | None = None


def observe(case: Investigation, row: Row, attempt: Attempt) -> Observation:
    unfinished = next(shortfalls(attempt), None)
    if row.proposal.kind == "tensors":
        state: Literal["unclear", "not_judged"] = "unclear" if unfinished else "not_judged"
        return Observation(attempt, state, unfinished or say("The tensors were dumped."))
    # A dump that is itself the change does not compare with the case's.
    own_dump = any(change.scope == "dump" for change in row.proposal.changes)
    with_dumps = bool(attempt.record.setup.dump) and not own_dump
    seen = _investigate(case, row, attempt, with_dumps)
    routes = _MISMATCH if case.symptom.route in _MISMATCH else (case.symptom.route,)
    symptom = next(
        (symptom for symptom in seen.symptoms if symptom.route in routes and symptom.when), None
    )
    ineffective = next(_ineffective(attempt), None)
    # A job that stops on a NaN fails; any other failure may have spoilt the comparison.
    if symptom and not ineffective and (symptom.route == "E04" or not unfinished):
        detail = symptoms.first_sign(symptom)
        if symptom.origin:
            place = suspects.place(symptom.origin, None)
            detail = say("{first} Place: {place}.", first=detail, place=place)
        return Observation(attempt, "present", detail, seen.target)
    doubt = unfinished or ineffective or next(_doubts(case, seen, attempt, with_dumps), None)
    if doubt:
        return Observation(attempt, "unclear", doubt)
    detail = say("The logs and dumps are clean.") if with_dumps else say("The logs are clean.")
    return Observation(attempt, "absent", detail, seen.target)


def shortfalls(attempt: Attempt) -> Iterator[Text]:
    """Why the attempt's jobs cannot be said to have run to their end."""
    for role in attempt.record.roles:
        statuses = attempt.statuses(role)
        if not statuses:
            yield say("There is no log of {run}.", run=wording.RUNS[role])
        for log, status in statuses.items():
            name = log.relative_to(attempt.folder).as_posix()
            if status is None:
                yield say("`{log}` stops before the job's end.", log=name)
            elif status == TIMED_OUT:
                yield say("The job reached `launch.time_limit`; see `{log}`.", log=name)
            elif status:
                yield say("The job failed with status {n}; see `{log}`.", n=status, log=name)
        yield from missing_marks(attempt, role)


def missing_marks(attempt: Attempt, role: str) -> Iterator[Text]:
    run = attempt.folder / role
    found = marks.read_marks(run)
    if not found and attempt.record.setup.needs_helper:
        yield say(
            "The capture helper left no sign of having run in {run}. The script must call it.",
            run=wording.RUNS[role],
        )
    size = max((mark.world_size for mark in found.values()), default=0)
    done = {mark.rank for mark in found.values() if mark.complete}
    if missing := [rank for rank in range(size) if rank not in done]:
        ranks = format_ranges(missing)
        yield say(
            "Rank {ranks} of {run} did not run to its end.",
            ranks=ranks,
            run=wording.RUNS[role],
        )
    for error in marks.unlisted_dumps(run, found):
        yield error.finding(attempt.folder).text


def _ineffective(attempt: Attempt) -> Iterator[Text]:
    setup, found = attempt.record.setup, marks.read_marks(attempt.folder / "target").values()
    for mark in found:
        for name, value in setup.target.env.items():
            if mark.variables.get(name) != (None if value is None else masked(value, name)):
                yield say(
                    "The job set `{name}` itself, which undid the experiment's value.", name=name
                )
    finished = found and all(mark.complete for mark in found)
    if setup.widen and finished and not any(mark.widened_calls for mark in found):
        yield say("No call of `{name}` went through the capture helper.", name=setup.widen)


def _investigate(
    case: Investigation, row: Row, attempt: Attempt, with_dumps: bool
) -> Investigation:
    own = {"target": None, "repeat": None, "golden": None, "cluster": Cluster()}
    settings = case.settings.model_copy(update=own)
    # Its files are accounted for by its manifest.
    inventory = Inventory(attempt.folder)
    evidence = read_evidence(attempt.folder, inventory, settings, case.evidence.log_readers)
    if case.symptom.route in _MISMATCH and "golden" not in attempt.record.roles:
        evidence.runs["golden"] = case.golden
    if not with_dumps:
        for role, run in evidence.runs.items():
            evidence.runs[role] = dataclasses.replace(run, dump=Layout(), folder=None)
    readers = case.dump_readers
    for change in row.proposal.changes:
        if change.scope == "widen" and case.symptom.route in _MISMATCH:
            readers = [functools.partial(_without_insides, change.key, read) for read in readers]
    return Investigation(evidence, readers, case.workers)


def _without_insides(widened: str, read: DumpReader, folder: Path) -> Dump | None:
    """A widened call's backward record covers only a cast, and a module's calls include casts.

    They are left out of the revert too, so that the symptom has to show in what follows them.
    """
    dump = read(folder)
    if dump is None:
        return None
    trace, module = Trace(dump), widened.removeprefix("Module.")

    def is_inside(record: Record) -> bool:
        if module == widened:
            return record.name == widened and record.kind == "backward"
        return not record.is_module and f"{trace.module(record)}.".startswith(f"{module}.")

    return Dump(dump.file, [r for r in dump.records if not is_inside(r)], dump.framework)


def _doubts(
    case: Investigation, seen: Investigation, attempt: Attempt, with_dumps: bool
) -> Iterator[Text]:
    """Reasons not to believe that the symptom is gone."""
    for error in (error for role in case.roles for error in seen.damage(role)):
        yield error.finding(attempt.folder).text
    if seen.symptom.when:
        yield say(
            "A different problem appears: {route}.", route=wording.ROUTE_NAMES[seen.symptom.route]
        )
    origin, onset = case.symptom.origin, case.symptom.onset
    if with_dumps and origin and not _dumps_reach(case, seen, origin.step):
        yield say("Its dumps of step {step} are missing or do not compare.", step=origin.step)
    if onset and not _logs_reach(case, seen, onset.step):
        yield say("Its logs do not reach step {step}, where the symptom begins.", step=onset.step)
    if not onset and not with_dumps:
        yield say("The case's logs do not show the symptom, so clean logs prove nothing.")
    before, after = (next(iter(found.drift.values()), None) for found in (case, seen))
    if before and after and after.clear_onset and "golden" not in attempt.record.roles:
        share = surviving_share(before, after) or 0
        if share > thresholds.SURVIVING_SHARE:
            yield say(
                "The difference is now within tolerance, but {share} of it is left.",
                share=wording.percent(share),
            )


def _dumps_reach(case: Investigation, seen: Investigation, step: int) -> bool:
    summaries = [s for s in seen.summaries if s.step == step and "target" in s.outlines]
    if case.symptom.route == "E04":
        return bool(summaries)
    results = [s.repetition if case.symptom.route == "E08" else s.comparison for s in summaries]
    least = thresholds.LEAST_COMPARED
    return bool(results) and all(r and r.compared >= least * r.records for r in results)


def _logs_reach(case: Investigation, seen: Investigation, step: int) -> bool:
    runs = [seen.evidence.runs[role] for role in case.roles]
    reach = all(any(seen.curve(log).last_step >= step for log in run.logs) for run in runs)
    paired = {"E04": True, "E08": seen.inequality}.get(case.symptom.route, seen.drift)
    return reach and bool(paired)
