"""From occurrences to findings: the second check, merging, confidence and the user's decisions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .._readers.events import Event
from .._settings import Decision
from .catalogue import PRIORITIES, TYPES, FractureType, issue_type
from .framework import Framework, short_name
from .history import Activity, Failure, History, Remark
from .rules import behaviour
from .rules.documentation import from_searches, signatures
from .rules.failures import from_failures
from .rules.occurrences import Answer, Occurrence
from .rules.probes import from_probes
from .rules.second_check import SecondCheck
from .rules.session import from_session

Key = tuple[str, str | None]


@dataclass(eq=False)
class Fracture:
    """All occurrences of one type on one entity."""

    kind: FractureType
    entity: str | None
    occurrences: list[Occurrence]
    # The conditions of confidence that it meets.
    conditions: list[str] = field(default_factory=list)
    decision: Decision | None = None
    # "fracture", "model_fault", "uncertain", "dismissed" or "dropped".
    status: str = "fracture"
    id: str = ""
    related: list[Fracture] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.kind.code, self.entity

    @property
    def answer(self) -> Answer | None:
        return self.occurrences[0].answer

    @property
    def confirmed(self) -> bool:
        return self.decision is not None and self.status == "fracture"

    @property
    def confidence(self) -> str:
        if self.confirmed:
            return "high"
        if self.is_uncertain or not self.conditions:
            return "low"
        inferred = self.failures and all(f.blame.by in ("code", "guess") for f in self.failures)
        sure = len(self.conditions) > 1 and not inferred and not self.kind.nominated
        return "high" if sure else "medium"

    @cached_property
    def failures(self) -> list[Failure]:
        return [item for item in self.shown_by if isinstance(item, Failure)]

    @property
    def is_uncertain(self) -> bool:
        """That the code wavered, and over which API, is never in doubt."""
        failures = [] if self.kind.code == "C2" else self.failures
        return bool(failures) and all(f.is_guess or f.unproven for f in failures)

    @property
    def root_cause(self) -> str:
        if self.status == "model_fault":
            return "model"
        forms = {"sample": "samples", "broke_off": "agent_framework"}
        return forms.get(self.occurrences[0].form, self.kind.root_cause)

    @property
    def issue_type(self) -> str:
        return issue_type(self.kind.code, {other.kind.code for other in self.related})

    @cached_property
    def signals(self) -> list[str]:
        return sorted({signal for occurrence in self.occurrences for signal in occurrence.signals})

    @cached_property
    def shown_by(self) -> list[Failure | Remark | Event]:
        return [item for occurrence in self.occurrences for item in occurrence.shown_by]


def find(
    history: History,
    root: str,
    framework: Framework,
    check: SecondCheck,
    confirmed: list[Decision],
    dismissed: list[Decision],
) -> list[Fracture]:
    """Most urgent first, in every status."""
    grouped: dict[Key, list[Occurrence]] = defaultdict(list)
    for occurrence in _checked(history, root, framework, check):
        grouped[occurrence.type, occurrence.entity].append(occurrence)
    decisions = {d.key: (d, "fracture") for d in confirmed}
    decisions |= {d.key: (d, "dismissed") for d in dismissed}
    found = [_merged(occurrences, history) for occurrences in grouped.values()]
    for fracture in found:
        fracture.decision, fracture.status = decisions.get(fracture.key, (None, fracture.status))
    order = list(TYPES)
    found.sort(
        key=lambda f: (
            PRIORITIES.index(f.kind.priority),
            f.confidence != "high",
            f.entity or "",
            order.index(f.kind.code),
        )
    )
    _number_and_relate(found)
    return found


def event_of(item: Failure | Remark | Event) -> Event:
    if isinstance(item, Failure):
        return item.run
    return item.event if isinstance(item, Remark) else item


def _checked(
    history: History, root: str, framework: Framework, check: SecondCheck
) -> Iterator[Occurrence]:
    defined = signatures(history)
    for activity in history.activities.values():
        occurrences = [
            *from_failures(activity, framework),
            *from_searches(activity, defined.get(short_name(activity.entity))),
            *from_probes(activity, history),
            *behaviour.wavering(activity),
            *behaviour.exploration(activity),
        ]
        for occurrence in occurrences:
            occurrence.answer = check.answer(occurrence)
        yield from occurrences
        yield from _retries(activity, behaviour.counted(activity, occurrences), check)
    yield from from_session(history, root)


def _retries(
    activity: Activity, failures: list[Failure], check: SecondCheck
) -> Iterator[Occurrence]:
    """Runs that failed by the model's own fault do not count against the framework."""
    excuses = {f: a for f in failures if (a := check.excuse(f)) and a.blames_model}
    if genuine := behaviour.retries(activity, [f for f in failures if f not in excuses]):
        yield genuine
    elif overall := behaviour.retries(activity, failures):
        overall.answer = next(iter(excuses.values()))
        yield overall


def _merged(occurrences: list[Occurrence], history: History) -> Fracture:
    unexcused = [o for o in occurrences if not (o.answer and o.answer.blames_model)]
    first = occurrences[0]
    fracture = Fracture(TYPES[first.type], first.entity, unexcused or occurrences)
    fracture.conditions = _conditions(fracture, history)
    if not fracture.conditions:
        fracture.status = "dropped"
    elif not unexcused:
        fracture.status = "model_fault"
    elif fracture.is_uncertain:
        fracture.status = "uncertain"
    return fracture


def _conditions(fracture: Fracture, history: History) -> list[str]:
    items = fracture.shown_by
    events = [event_of(item) for item in items]
    errors = (history.failed.get(event.index) for event in events)
    activity = history.activities.get(fracture.entity or "")
    met = {
        "explicit_error": any(error and error.excerpt for error in errors)
        or any(event.kind == "stop" and event.status == "error" for event in events),
        "several_signals": len(fracture.signals) > 1,
        "complete_evidence": any(occurrence.complete for occurrence in fracture.occurrences),
        "user_feedback": any(event.kind == "human" for event in events)
        or bool(activity and activity.feedback),
    }
    return [name for name, holds in met.items() if holds]


def _number_and_relate(found: list[Fracture]) -> None:
    by_entity: dict[str | None, list[Fracture]] = defaultdict(list)
    for status, prefix in (("fracture", "FP"), ("model_fault", "MF"), ("uncertain", "UF")):
        for number, fracture in enumerate((f for f in found if f.status == status), 1):
            fracture.id = f"{prefix}-{number:02}"
            if status == "fracture" and fracture.entity:
                by_entity[fracture.entity].append(fracture)
    for siblings in by_entity.values():
        for fracture in siblings:
            fracture.related = [other for other in siblings if other is not fracture]
