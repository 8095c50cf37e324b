"""Reads each rank's dumps once, and keeps only a small summary of each step."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..._model.errors import InputError
from ..._model.text import say
from ..._workers import without_collection
from .._readers.msprobe import read_figures
from .._readers.records import MODULES, Dump, DumpReader, Record
from .._readers.runs import PERTURBED
from .._readers.tensors import require_tensor_file
from .._settings import PrecisionSettings
from .determinism import Repetition, compare_with_repeat
from .mismatch import Comparison, History, compare_with_golden
from .nonfinite import Scan, Scanner
from .overflow_flags import scan_flags
from .passes import Passes
from .ranks import Exchanges, exchanges
from .structure import Trace
from .suspects import Suspect

_PRODUCED_HERE = ("kernel", "communication")


@dataclass(frozen=True)
class RankJob:
    """All that summarising one rank needs, so that it can run in another process."""

    rank: int
    # By step, then by role.
    folders: Mapping[int, Mapping[str, Path]]
    readers: Sequence[DumpReader]
    settings: PrecisionSettings
    saturating: bool
    # Steps that the log shows to be finite.
    healthy_steps: frozenset[int]
    # False if the golden run has another number of ranks.
    ranks_correspond: bool = True


@dataclass
class Outline:
    """What one dump is like."""

    file: Path
    records: int
    backward_records: int
    first_key: str
    last_key: str
    level: str
    summary: str
    framework: str
    dtypes: frozenset[str]
    highest_peer: int
    # A longer dump of which this one is exactly the beginning.
    prefix_of: Path | None = None


@dataclass
class StepSummary:
    step: int
    rank: int
    outlines: dict[str, Outline] = field(default_factory=dict)
    damage: dict[str, InputError] = field(default_factory=dict)
    exchanges: Exchanges = field(default_factory=dict)
    scan: Scan | None = None
    repetition: Repetition | None = None
    comparison: Comparison | None = None
    # The golden run's rank has another share of the work, so only the joined runs compare.
    cut_differently: bool = False


class _Sequence(NamedTuple):
    outline: Outline
    # Their names, and their passes.
    calls: tuple[list[str], list[str]]
    share: Hashable

    def begins_with(self, other: _Sequence) -> bool:
        both = zip(self.calls, other.calls, strict=True)
        return all(own[: len(beginning)] == beginning for own, beginning in both)


def read_dump(folder: Path, readers: Sequence[DumpReader]) -> Dump:
    dump = next((found for read in readers if (found := read(folder)) is not None), None)
    again = say("Collect it again, and let the job finish the step.")
    if dump is None:
        raise InputError(folder, say("holds no `dump.json`."), again)
    if not dump.records:
        raise InputError(dump.file, say("holds no record."), again)
    if any(_tensor_files(dump._sample)):
        for file in _tensor_files(dump.records):
            require_tensor_file(file)
    return dump


def _tensor_files(records: Sequence[Record]) -> Iterator[Path]:
    tensors = (t for record in records for t in (*record.inputs.values(), *record.outputs.values()))
    return (tensor.file for tensor in tensors if tensor.file)


def summarise_rank(job: RankJob, spare: Executor | None = None) -> list[StepSummary]:
    summariser = _Summariser(job, spare)
    with without_collection():
        summaries = [summariser.step(step) for step in sorted(job.folders)]
    summariser.mark_prefixes()
    return summaries


class _Summariser:
    def __init__(self, job: RankJob, spare: Executor | None) -> None:
        self.job, self._spare = job, spare
        self._figures: dict[str, Future[Any]] = {}
        self.history = History()
        self.habitual: set[str] = set()
        self.scanned: set[int] = set()
        self.repeated: set[int] = set()
        # Past the first divergence, everything differs.
        self.diverged: set[str] = set()
        self.sequences: list[_Sequence] = []

    def step(self, step: int) -> StepSummary:
        summary = StepSummary(step, self.job.rank)
        self._screen_ahead(self.job.folders[step])
        target = self._load(summary, "target")
        for role in ("repeat", "golden"):
            other = self._load(summary, role)
            if target and other and role not in self.diverged:
                try:
                    self._compare(role, target, other, summary)
                except InputError as error:
                    owner = "target" if target.dump.file.parent in error.file.parents else role
                    summary.damage[owner] = error
        try:
            if target:
                summary.exchanges = exchanges(target, self.job.rank)
                summary.scan = self._scan(target, other, summary)
        except InputError as error:
            summary.damage.setdefault("target", error)
        return summary

    def mark_prefixes(self) -> None:
        """msprobe rewrites its file as it goes, so a killed job can leave valid JSON."""
        for one, longer in itertools.permutations(self.sequences, 2):
            is_shorter = longer.outline.backward_records > one.outline.backward_records
            if is_shorter and one.share == longer.share and longer.begins_with(one):
                one.outline.prefix_of = longer.outline.file

    def _screen_ahead(self, folders: Mapping[str, Path]) -> None:
        """The spare process gathers the statistics that the comparison will screen."""
        self._figures, roles = {}, ("target", "golden")
        compares = self.job.ranks_correspond and "golden" not in self.diverged
        if self._spare and compares and all(role in folders for role in roles):
            with contextlib.suppress(BrokenExecutor):
                self._figures = {r: self._spare.submit(read_figures, folders[r]) for r in roles}

    def _load(self, summary: StepSummary, role: str) -> Trace | None:
        folder = self.job.folders[summary.step].get(role)
        if folder is None:
            return None
        try:
            trace = Trace(dump := read_dump(folder, self.job.readers))
            summary.outlines[role] = _outline(trace)
            rows = Passes(trace).rows
        except InputError as error:
            summary.damage[role] = error
            return None
        if dump._figures and role in self._figures:
            dump._figures = functools.partial(_awaited, self._figures[role], dump._figures)
        # One large micro-batch makes the same calls as the first of two small ones.
        share = rows, role == "golden" and not self.job.ranks_correspond
        calls = [record.name for record in dump.records], [record.kind for record in dump.records]
        self.sequences.append(_Sequence(summary.outlines[role], calls, share))
        return trace

    def _scan(self, target: Trace, golden: Trace | None, summary: StepSummary) -> Scan:
        step, saturating = summary.step, self.job.saturating
        if flags := target.dump._overflows:
            scan = scan_flags(target, flags, self.habitual)
        else:
            scan = Scanner(target, step - 1 not in self.scanned, saturating, self.habitual).scan()
        if scan.suspect and step in self.job.healthy_steps and not scan.lasting:
            # It did no harm. Some code makes such values on purpose, but then it always does.
            is_new = bool(self.scanned)
            if golden:
                is_new = not Scanner(golden, True, saturating).scan().producers
            scan.transient = not (is_new and scan.harmful and scan.suspect.cause in _PRODUCED_HERE)
            if scan.transient:
                self.habitual |= scan.producers
        self.scanned.add(step)
        scan.producers, scan.suspect = frozenset(), _placed(scan.suspect, summary)
        return scan

    def _compare(self, role: str, target: Trace, other: Trace, summary: StepSummary) -> None:
        result: Repetition | Comparison
        if role == "repeat":
            first_step = summary.step - 1 not in self.repeated
            result = summary.repetition = compare_with_repeat(target, other, first_step)
            self.repeated.add(summary.step)
        elif not self.job.ranks_correspond or _cut_differently(target, other):
            summary.cut_differently = True
            return
        else:
            self.history.goes_on = summary.step + 1 in self.job.folders
            again = self.job.folders[summary.step].get(PERTURBED)
            perturbed = Trace(read_dump(again, self.job.readers)) if again else None
            result = summary.comparison = compare_with_golden(
                target, other, summary.step, self.history, self.job.settings, perturbed=perturbed
            )
        result.suspect = _placed(result.suspect, summary)
        if result.suspect:
            self.diverged.add(role)


def _awaited(future: Future[Any], here: Callable[[], Any]) -> Any:
    """What failed there, as when memory ran out, gets its chance here."""
    return (future.exception() is None and future.result()) or here()


def _cut_differently(target: Trace, golden: Trace) -> bool:
    ours, theirs = Passes(target), Passes(golden)
    if ours.rows == theirs.rows and target.dump.positions.keys() == golden.dump.positions.keys():
        return False
    return bool(ours.entry and theirs.entry) and ours.cut != theirs.cut


def _placed(found: Suspect | None, summary: StepSummary) -> Suspect | None:
    return found and dataclasses.replace(found, step=summary.step, rank=summary.rank)


def _outline(trace: Trace) -> Outline:
    dump = trace.dump
    tensors = [tensor for record in dump._sample for tensor in record.outputs.values()]
    kinds = {name.startswith(MODULES) for name in trace.names}
    summary = "statistics"
    if dump._overflows:
        summary = "nan_check"
    elif any(tensor.file for tensor in tensors):
        summary = "tensor"
    elif any(tensor.digest for tensor in tensors):
        summary = "md5" if any(tensor.max is not None for tensor in tensors) else "xor"
    groups = (record.scalars.get("group", ()) for record in trace.communications)
    return Outline(
        file=dump.file,
        records=len(dump.records),
        backward_records=sum(record.kind != "forward" for record in dump.records),
        first_key=dump.records[0].key,
        last_key=dump.records[-1].key,
        level="mix" if len(kinds) == 2 else "L0" if True in kinds else "L1",
        summary=summary,
        framework=dump.framework,
        dtypes=frozenset(tensor.dtype for tensor in tensors if tensor.is_float),
        highest_peer=max((rank for group in groups for rank in group), default=0),
    )
