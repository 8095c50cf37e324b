"""Finds the entries that the evidence points to, then verifies each one's diagnosis steps."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..._ascend.versions import COMPARISONS, component, in_range
from ..._files.patterns import search
from .._knowledge.base import Knowledge
from .._knowledge.schema import Entry, Step
from .._readers.facts import platform_family
from .._state.history import History
from .observations import Observations, Proof
from .reading import Reading
from .routing import Route

MOST_CANDIDATES = 5
# In a trial on public reports, 8 of 8 hits from here up were right, and 9 of 16 below.
FIRM_CONFIDENCE = 0.8
Answers = Mapping[str, str | bool]
Status = Literal["hit", "outranked", "provisional", "excluded"]
# Why a candidate is not verified.
Reason = Literal["tried", "overruled", "unless", "step", "elsewhere", "engine", "value", "fallback"]

_EXCLUDING = ("tried", "overruled", "unless", "step", "elsewhere", "engine")
# An inference engine's step, as opposed to its start, which tries the model and the settings.
_STEPS = {"execute_model", "sample_tokens", "run_batch", "forward_batch_generation"}
_KILLED = re.compile(r"Killed\b|SIGKILL|(?:exitcode:|return code =) -9\b")
_BREADTHS = ("exact", "family", "broad")
_YES, _NO = ("yes", "y", "true", "是", "对", "有"), ("no", "n", "false", "否", "不是", "没有")
# What each doubt leaves of the confidence.
_FALLBACK, _MISMATCH, _UNVERIFIED, _OFF_ROUTE = 0.6, 0.6, 0.9, 0.8
# An entry's own confidence weighs as much as this many reports from the field.
_PRIOR_WEIGHT = 4


@dataclass
class StepResult:
    step: Step
    # None: nothing says.
    holds: bool | None
    proof: Proof | None = None
    value: str | None = None

    @property
    def calls_for_fix(self) -> bool:
        return self.holds is False and self.step.fix_on_mismatch is not None


@dataclass
class VersionFit:
    """How one version, or the platform, compares with those that an entry was seen on."""

    name: str
    wanted: tuple[str, ...]
    found: str | None
    holds: bool | None


@dataclass
class Candidate:
    entry: Entry
    proof: Proof
    by_primary: bool
    explains_first_failure: bool
    in_namespace: bool
    steps: list[StepResult] = field(default_factory=list)
    fits: list[VersionFit] = field(default_factory=list)
    exclusion: Proof | None = None
    reason: Reason | None = None
    status: Status = "outranked"
    confidence: float = 0.0
    hits: int = 0
    misdiagnoses: int = 0

    @property
    def is_firm(self) -> bool:
        return self.confidence >= FIRM_CONFIDENCE

    @property
    def strength(self) -> Literal["cause", "kind", "lead"]:
        if self.entry.general:
            return "kind"
        return "cause" if self.is_firm else "lead"

    @property
    def open_steps(self) -> list[Step]:
        return [settled.step for settled in self.steps if settled.holds is None]


def look_up(
    observed: Observations,
    route: Route,
    knowledge: Knowledge,
    answers: Answers,
    history: History,
    reading: Reading | None = None,
) -> list[Candidate]:
    """The best candidates, the hit first if there is one."""
    entries = (entry for entry in knowledge.entries.values() if entry.category in route.categories)
    candidates = [found for entry in entries if (found := _quick_check(entry, observed, route))]
    for candidate in candidates:
        _verify(candidate, observed, answers, history, reading)
        _weigh(candidate, route, history)
    candidates.sort(key=lambda candidate: _order(candidate, observed, route))
    if candidates and not candidates[0].reason and not history.is_escalated:
        candidates[0].status = "hit"
    return candidates[:MOST_CANDIDATES]


def _quick_check(entry: Entry, observed: Observations, route: Route) -> Candidate | None:
    if proof := observed.prove(entry.primary):
        by_primary, explains = True, _explains_first_failure(entry, proof, observed, route)
    elif proof := observed.prove(entry.fallback):
        by_primary, explains = False, _explains_first_failure(entry, proof, observed, route)
    elif proof := observed.prove(entry.primary, elsewhere=True):
        by_primary, explains = True, False
    else:
        return None
    in_namespace = any(fnmatch.fnmatch(entry.namespace, name) for name in route.namespaces)
    return Candidate(entry, proof, by_primary, explains, in_namespace)


def _explains_first_failure(
    entry: Entry, proof: Proof, observed: Observations, route: Route
) -> bool:
    """Nothing is a hit while the error that ended the job points somewhere else."""
    first = observed.culprit.first_failure
    if first is None:
        return True
    if entry.category != "interrupt":
        return entry.category == route.category or first.survived
    if "livelock_repeats" in proof.measures:
        return first.survived or first.role != "own" or not first.is_strong
    if route.category != "interrupt" and first.survived:
        return False
    file = first.lines[0].file
    return any(p in observed.in_scope or (p.kind, p.file) == ("plain", file) for p in proof.lines)


def _is_aftermath(proof: Proof, observed: Observations, reading: Reading | None) -> bool:
    """Once an exception has ended a process, a kill or an error in clean-up explains nothing."""
    if not (reading and reading.frames and proof.lines) or reading.nature == "secondary":
        return False
    error, shown = reading.line, proof.lines[0]
    failure = next((f for f in observed.culprit.scope if error in f.lines), None)
    if not failure or shown.file != error.file or shown.number <= error.number:
        return False
    if _KILLED.search(shown.message):
        return failure.role == "own"
    later = [f for f in observed.culprit.scope if f is not failure and f.has_traceback]
    is_final = failure.was_uncaught and reading.nature == "bug"
    return is_final and any(shown in f.errors for f in later)


def _blames_the_engine(entry: Entry, reading: Reading | None) -> bool:
    """In a step, the engine makes an operator's inputs, so a refusal is the sign of its bug."""
    if not (reading and reading.operator and entry.general and entry.breadth == "broad"):
        return False
    is_refusal = reading.nature in ("refused", "device")
    return is_refusal and any(frame.function in _STEPS for frame in reading.frames)


def _verify(
    candidate: Candidate,
    observed: Observations,
    answers: Answers,
    history: History,
    reading: Reading | None,
) -> None:
    entry = candidate.entry
    candidate.steps = steps = [_settle(step, observed, answers) for step in entry.diagnosis]
    candidate.fits = _fits(entry, observed)
    candidate.exclusion = observed.disprove(entry.unless)
    ruling = _yes_or_no(answers.get(entry.id))
    fixable = [settled for settled in steps if settled.step.fix_on_mismatch]
    doubts: dict[Reason, bool] = {
        "tried": entry.id in history.failed_fixes,
        "overruled": ruling is False,
        "unless": candidate.exclusion is not None,
        # If every setting that the entry would correct is right, its cause is absent.
        "step": any(s.holds is False and not s.calls_for_fix for s in steps)
        or (bool(fixable) and all(s.holds for s in fixable)),
        "elsewhere": not candidate.explains_first_failure
        or _is_aftermath(candidate.proof, observed, reading),
        "engine": _blames_the_engine(entry, reading),
        "value": any(step.needed for step in candidate.open_steps),
        "fallback": not candidate.by_primary and not (steps and not candidate.open_steps),
    }
    reasons = [reason for reason, applies in doubts.items() if applies]
    candidate.reason = next((r for r in reasons if r == "tried" or not ruling), None)
    if candidate.reason:
        candidate.status = "excluded" if candidate.reason in _EXCLUDING else "provisional"


def _settle(step: Step, observed: Observations, answers: Answers) -> StepResult:
    answer = answers.get(step.id)
    if step.expected:
        line = observed.first_line(step.assignment)
        logged = (search(step.assignment, line.text) or {}).get("value") if line else None
        value = logged if answer is None else str(answer)
        proof = Proof([line]) if line and answer is None else None
        holds = None if value is None else _meets(value, step.expected)
        return StepResult(step, holds, proof, value)
    if (said := _yes_or_no(answer)) is not None:
        return StepResult(step, said)
    for alternatives, holds in ((step.refute, False), (step.confirm, True)):
        if proof := observed.prove(alternatives):
            return StepResult(step, holds, proof)
    return StepResult(step, None)


def _yes_or_no(answer: str | bool | None) -> bool | None:
    word = str(answer).strip().lower()
    return True if word in _YES else False if word in _NO else None


def _meets(value: str, expected: str) -> bool | None:
    relation, bound = re.findall(r"^(<=|>=|==|!=|<|>)?\s*(.*)", expected.strip())[0]
    compare = COMPARISONS[relation or "=="]
    try:
        return compare(float(value), float(bound))
    except ValueError:
        return compare(value.lower(), bound.lower()) if relation in ("", "==", "!=") else None


def _fits(entry: Entry, observed: Observations) -> list[VersionFit]:
    fits, versions = [], observed.facts.versions
    for name, ranges in entry.versions.items():
        # The plugin pairs with the vLLM of the same number.
        stand_in = versions.get("vllm") if name == "vllm-ascend" else None
        found = versions.get(component(name), stand_in)
        results = [in_range(found or "", wanted) for wanted in ranges]
        holds = True if any(results) else None if None in results else False
        fits.append(VersionFit(component(name), ranges, found, holds))
    if entry.platforms:
        platform, wanted = observed.facts.platform, map(platform_family, entry.platforms)
        holds = platform in wanted if platform else None
        fits.append(VersionFit("platform", entry.platforms, platform, holds))
    return fits


def _weigh(candidate: Candidate, route: Route, history: History) -> None:
    entry = candidate.entry
    resolved, missed = history.tally(entry.id)
    candidate.hits, candidate.misdiagnoses = entry.hits + resolved, entry.misdiagnoses + missed
    score = (_PRIOR_WEIGHT * entry.confidence + resolved) / (_PRIOR_WEIGHT + resolved + missed)
    outcomes = [fit.holds for fit in candidate.fits]
    for applies, factor in (
        (not candidate.by_primary, _FALLBACK),
        (False in outcomes, _MISMATCH),
        (None in outcomes or bool(candidate.open_steps), _UNVERIFIED),
        (not candidate.in_namespace or entry.category != route.category, _OFF_ROUTE),
    ):
        score *= factor if applies else 1
    candidate.confidence = round(score, 2)


def _order(candidate: Candidate, observed: Observations, route: Route) -> tuple[float, ...]:
    doubted = any(fit.holds is False for fit in candidate.fits) or not candidate.by_primary
    lines, scope = candidate.proof.lines[:1], observed.culprit.scope
    earliest = next((i for i, f in enumerate(scope) if lines and lines[0] in f.lines), len(scope))
    return (
        ("outranked", "provisional", "excluded").index(candidate.status),
        route.categories.index(candidate.entry.category),
        # No narrower story may talk the user out of halting.
        candidate.entry.severity != "data-loss-risk" or bool(candidate.reason),
        _BREADTHS.index(candidate.entry.breadth) + 1.5 * doubted,
        earliest,
        -candidate.confidence,
    )
