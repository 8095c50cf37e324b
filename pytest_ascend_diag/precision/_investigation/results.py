"""The public types of a diagnosis, each made from what the analysis found."""

from __future__ import annotations

from dataclasses import dataclass

from ..._model.results import Finding, Source
from ..._model.text import Text, say
from .. import _wording as wording
from .._analysis import differences
from .._analysis.curves import Onset
from .._analysis.routing import Symptom, is_separate_fault
from .._analysis.setting_kinds import defines_the_job
from .._analysis.suspects import Suspect
from .._wording import suspects, symptoms
from . import Investigation, thresholds


@dataclass(frozen=True)
class Candidate:
    """A record at which a fault shows first. `api` is its key in the target's dump."""

    step: int
    node: str | None
    rank: int
    phase: str
    module: str | None
    api: str
    tensor: str
    cause: str
    # The record's tensors that are wrong, by slot.
    bad_slots: tuple[str, ...]
    place: Text
    # What is wrong there, and the smallest experiment that would confirm it.
    finding: Finding


@dataclass(frozen=True)
class Fault:
    """The evidence for one route."""

    route: str
    # The first affected step; None if only case.yaml describes the fault.
    step: int | None
    finding: Finding
    # Where the plain and the instrumented run's logs first show it.
    plain_onset: Finding | None
    dumped_onset: Finding | None
    # Where it begins, best first, and where other ranks first inherit it.
    candidates: tuple[Candidate, ...]
    inherited: tuple[Candidate, ...]
    # False if the fault of the chosen route can have caused this one.
    independent: bool


@dataclass(frozen=True)
class Coverage:
    """How many of the target's dump records were compared with another run's."""

    records: int
    compared: int
    # The coarsest dtype that the runs compute in. A repeat has none: it must be equal.
    dtype: str | None
    # Whether micro-batches or ranks were pooled first.
    pooled: bool = False

    @property
    def suffices(self) -> bool:
        """Whether enough of them were for the dumps to say anything about each other."""
        return self.compared >= thresholds.LEAST_COMPARED * self.records


@dataclass(frozen=True)
class Difference:
    """In the set-up of two runs or nodes. Values are masked, and None where the key is absent."""

    kind: str
    key: str
    target: str | None
    other: str | None
    # Whether it can change numbers, and whether a run that differs in it is another job.
    plausible: bool
    defines_the_job: bool
    # Between nodes: the one that differs, and the one that it is compared with.
    nodes: tuple[str, str] | None
    finding: Finding


class Run:
    """The target, the repeat or the golden run. `label` names it in a sentence."""

    def __init__(self, case: Investigation, role: str) -> None:
        self.role, self.label = role, wording.RUNS[role]
        self._case, self._files = case, case.evidence.runs[role]

    @property
    def exists(self) -> bool:
        return self._files.exists

    @property
    def logs(self) -> dict[str, Source]:
        """Those of the `plain` and the `instrumented` run, where it has them."""
        source = self._case.evidence.source
        return {kind: source(log.path) for kind, log in self._files.logs_by_kind.items()}

    @property
    def dumped(self) -> dict[int, list[int]]:
        """The ranks that have a dump, by step."""
        return {step: sorted(ranks) for step, ranks in sorted(self._files.dump.folders.items())}

    @property
    def world_size(self) -> int | None:
        return self._case.topology(self.role).world_size

    @property
    def missing_ranks(self) -> dict[int, list[int]]:
        """By dumped step."""
        return self._case.missing_ranks(self.role)

    @property
    def damage(self) -> list[Finding]:
        """Dumps that are unreadable, ambiguous or cut short."""
        return [error.finding(self._case.evidence.folder) for error in self._case.damage(self.role)]

    @property
    def compared(self) -> bool:
        """Whether any logged step or dump record was compared with the target's."""
        if self.role == "target":
            return False
        return self._case.repeat_compared if self.role == "repeat" else self._case.golden_compared

    @property
    def coverage(self) -> Coverage | None:
        """None unless it has a dumped step in common with the target."""
        summaries = self._case.summaries
        repeated = [s.repetition for s in summaries if s.repetition and self.role == "repeat"]
        golden = [s.comparison for s in summaries if s.comparison and self.role == "golden"]
        if not (results := repeated or golden):
            return None
        if pooled := any(found.grain.pooled for found in golden):
            # Every rank of a step holds the same comparison.
            results = list({s.step: s.comparison for s in summaries if s.comparison}.values())
        records, compared = sum(r.records for r in results), sum(r.compared for r in results)
        return Coverage(records, compared, golden[0].dtype if golden else None, pooled)

    def variable(self, name: str) -> str | None:
        """An environment variable, from the first node that records it. It is not masked."""
        return self._files.variable(name)


def fault_of(case: Investigation, symptom: Symptom) -> Fault:
    origins, inherited = (
        tuple(_candidate(case, found, symptom.route) for found in records)
        for records in (symptom.origins, symptom.inherited)
    )
    independent = symptom.when is None or is_separate_fault(symptom, case.symptom)
    return Fault(
        symptom.route,
        symptom.onset_step,
        _finding(case, symptom),
        _onset(case, symptom.plain, symptom.route),
        _onset(case, symptom.instrumented, symptom.route),
        origins,
        inherited,
        independent or symptom is case.symptom,
    )


def _onset(case: Investigation, onset: Onset | None, route: str) -> Finding | None:
    if onset is None:
        return None
    source = case.evidence.source(onset.file, onset.line)
    return Finding(id="onset", text=symptoms.onset(onset, route), sources=[source])


def _finding(case: Investigation, symptom: Symptom) -> Finding:
    onset, origin = symptom.onset, symptom.origin
    sources = [case.evidence.source(onset.file, onset.line)] if onset else []
    sources += [case.evidence.source(*symptom.line)] if symptom.line else []
    if symptom.reason is None:
        route, detail = wording.ROUTE_NAMES[symptom.route], symptoms.first_sign(symptom)
        text = say("Kind of problem: {route}. {detail}", route=route, detail=detail)
        return Finding(id=f"route_{symptom.route}", text=text, sources=sources)
    text, remedy = symptoms.UNSUPPORTED[symptom.reason]
    if origin and symptom.reason == "update":
        text = say(
            "{first} {second}", first=text, second=suspects.explanation(origin, symptom.route)
        )
        sources = [case.evidence.source(origin.file, key=origin.key)]
    return Finding(id=f"unsupported_{symptom.reason}", text=text, sources=sources, remedy=remedy)


def _candidate(case: Investigation, found: Suspect, route: str) -> Candidate:
    topology = case.topology("target")
    node = topology.node(case.target, found.rank)
    return Candidate(
        step=found.step,
        node=node,
        rank=found.rank,
        phase="forward" if found.phase == "forward" else "backward",
        module=found.module,
        api=found.key,
        tensor=found.tensor,
        cause=found.cause,
        bad_slots=tuple(slot.name for slot in found.slots if slot.bad),
        place=suspects.place(found, node if topology.nodes != 1 else None),
        finding=Finding(
            id=f"{route}_{found.cause}",
            text=suspects.explanation(found, route),
            sources=[case.evidence.source(found.file, key=found.key)],
            remedy=suspects.next_step(found, route),
        ),
    )


def difference_of(case: Investigation, found: differences.Difference, other: str) -> Difference:
    ours, theirs = (
        say("not set") if value is None else say("`{value}`", value=value[:200] or '""')
        for value in (found.ours, found.theirs)
    )
    nodes = [say("`{value}`", value=node) for node in found.nodes or ()]
    here, there = nodes or (wording.RUNS["target"], wording.RUNS[other])
    text = say(
        "`{key}` is {ours} in {here}, but {theirs} in {there}.",
        key=found.key,
        ours=ours,
        theirs=theirs,
        here=here,
        there=there,
    )
    sources = [case.evidence.source(file, key=found.key) for file in found.files]
    return Difference(
        found.kind,
        found.key,
        found.ours,
        found.theirs,
        found.plausible,
        defines_the_job(found.kind, found.key),
        found.nodes,
        Finding(id=f"{found.kind}_differs", text=text, sources=sources),
    )
