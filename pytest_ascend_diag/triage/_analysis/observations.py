"""All that the evidence shows, and how a knowledge file's signals are tested against it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..._ascend.versions import COMPARISONS, component, in_range, torch_fits
from ..._files.patterns import search
from ..._model.results import Source
from .._knowledge.base import Knowledge
from .._knowledge.schema import THRESHOLD, Alternative, Signal
from .._readers.facts import FRAMEWORKS, framework_name, platform_family, read_facts
from .._readers.lines import FRAME, Line, quotable, without_advice
from .._readers.metrics import Measure, Measures, log_metrics, memory_metrics
from .._readers.scan import Scan, budgets_for, scan_blocks
from .._settings import TriageSettings
from . import ranks
from .failures import Failure

SYMPTOM = Source(file="case.yaml", key="symptom")
# "Serves without errors" reports no error.
_DENIED = re.compile(
    r"\b(?:no|without|not an?|never)(?: any| obvious| visible| further)? "
    r"(?:errors?|exceptions?|crash\w*|failures?|problems?|issues?|nans?)"
    r"(?: or \w+)?|\b(?:does|did|do)(?: not|n't) (?:crash|fail|hang)"
    r"|(?:没有?|无|未|不)(?:任何|明显|出现|发现|见)?(?:报错|错误|异常|崩溃|问题)",
    re.IGNORECASE,
)
_STOPPED = re.compile(
    r"(?i)\b(?:hang(?:s|ing)?|hung|stuck|deadlock\w*|unresponsive|crash\w*|die[sd]|killed)\b"
    r"|卡[住死]|挂起|无响应|崩溃|宕机"
)
# Lines, by each pattern that they match.
_Index = dict[str, list[Line]]


@dataclass
class Proof:
    """What made the signals of one alternative hold."""

    lines: list[Line] = field(default_factory=list)
    measures: dict[str, Measure] = field(default_factory=dict)
    from_symptom: bool = False
    groups: dict[str, str] = field(default_factory=dict)


def scan_budgets(knowledge: Knowledge) -> dict[str, int]:
    return budgets_for([*knowledge.patterns, *ranks.PATTERNS])


class Observations:
    def __init__(
        self,
        scans: Sequence[Scan],
        settings: TriageSettings,
        knowledge: Knowledge,
        profile: Measures | None = None,
    ) -> None:
        self.scans, self.symptom = list(scans), (settings.symptom or "").strip()
        self.lines = [line for scan in scans for line in scan.lines]
        self.facts = read_facts(
            self.lines, self.symptom, settings.framework, settings.versions, settings.platform
        )
        self.culprit = ranks.find_culprit(scans, knowledge.classes)
        # The symptom, without what it denies.
        self.complaint = _DENIED.sub(" ", self.symptom[:20_000])
        failures = self.culprit.failures
        if _STOPPED.search(self.complaint) and all(failure.is_past for failure in failures):
            # What the job got over, such as a refused request, did not stop it later.
            self.culprit = ranks.Culprit(failures, accusation=self.culprit.accusation)
        if not self.culprit.first_failure and self.symptom:
            # People paste the error into their description.
            pasted = scan_blocks([self.symptom.encode()], "symptom", scan_budgets(knowledge))
            quoted = ranks.find_culprit([pasted], knowledge.classes)
            self.culprit = quoted if quoted.first_failure else self.culprit
        self.livelock = next((scan.livelock for scan in scans if scan.livelock), None)
        # Of the failures that a cause must explain: their error lines, and all their lines.
        self.errors = [line for failure in self.culprit.scope for line in failure.errors]
        self.in_scope = [line for failure in self.culprit.scope for line in failure.lines]
        self.measures = self._measures() | (profile or {})
        for name, value in settings.metrics.items():
            self.measures[name] = Measure(value, Source(file="case.yaml", key=f"metrics.{name}"))
        self._anywhere = _by_pattern([*self.in_scope, *self.lines])
        scope = set(self.culprit.scope)
        self._scope = _indexed(self.culprit.scope)
        self._others = _indexed([f for f in self.culprit.failures if f not in scope])

    def prove(
        self, alternatives: Iterable[Alternative], *, elsewhere: bool = False
    ) -> Proof | None:
        """`error` signals see the first failure or, with `elsewhere`, all the others."""
        return self._first(alternatives, *(self._others if elsewhere else self._scope))

    def disprove(self, alternatives: Iterable[Alternative]) -> Proof | None:
        """Like `prove`, for exclusions: a frame is reason enough to rule a cause out."""
        _, stacks = self._scope
        return self._first(alternatives, stacks, stacks)

    def first_line(self, pattern: str) -> Line | None:
        return next(iter(self._anywhere.get(pattern, ())), None)

    def _first(
        self, alternatives: Iterable[Alternative], errors: _Index, stacks: _Index
    ) -> Proof | None:
        for alternative in alternatives:
            proof = Proof()
            if all(self._holds(signal, proof, errors, stacks) for signal in alternative):
                return proof
        return None

    def _holds(self, signal: Signal, proof: Proof, errors: _Index, stacks: _Index) -> bool:
        if signal.pattern is None:
            return self._fact_holds(signal, proof)
        if signal.kind in ("symptom", "said") and search(signal.pattern, self.symptom) is not None:
            proof.from_symptom = True
            return True
        if signal.kind == "raised_in":
            frame = _innermost(stacks.get(FRAME, []), next(iter(proof.lines), None))
            if frame is None or signal.pattern not in frame.matches:
                return False
            proof.lines.append(frame)
            return True
        # The first signal must be an error itself. Those that follow may name a frame.
        index = (stacks if proof.lines else errors) if signal.kind == "error" else self._anywhere
        if signal.kind == "symptom" or not (lines := index.get(signal.pattern)):
            return False
        proof.lines.append(lines[0])
        if "(?P<" in signal.pattern:
            groups = search(signal.pattern, without_advice(lines[0].text)) or {}
            proof.groups |= {name: quotable(value) for name, value in groups.items()}
        return True

    def _fact_holds(self, signal: Signal, proof: Proof) -> bool:
        if signal.kind == "framework":
            sides = [FRAMEWORKS.get(name, ("",))[0] for name in self.facts.frameworks[:1]]
            return signal.value in sides or framework_name(signal.value) in self.facts.frameworks
        if signal.kind == "platform":
            return self.facts.platform == (platform_family(signal.value) or signal.value)
        if signal.kind == "version":
            name, _, wanted = signal.value.partition(" ")
            return bool(in_range(self.facts.versions.get(component(name), ""), wanted))
        name, relation, bound = THRESHOLD.findall(signal.value)[0]
        if not (measure := self.measures.get(name)):
            return False
        proof.measures[name] = measure
        return COMPARISONS[relation](measure.value, float(bound))

    def _measures(self) -> Measures:
        found: Measures = {}
        for scan in self.scans:
            for name, measure in log_metrics(scan.lines).items():
                # The worst rank speaks for the job.
                worst = min if name == "finite_steps_before" else max
                found[name] = worst(found.get(name, measure), measure, key=lambda m: m.value)
        found |= memory_metrics(self.errors)
        if self.livelock:
            found["livelock_repeats"] = Measure(self.livelock.repeats, self.livelock.first.source)
        versions = self.facts.versions
        if (
            fits := torch_fits(versions.get("torch", ""), versions.get("torch_npu", ""))
        ) is not None:
            source = self.facts.sources.get("torch", Source(file="case.yaml", key="versions"))
            found["unpaired_torch"] = Measure(not fits, source)
        return found


def _innermost(stack: Sequence[Line], error: Line | None) -> Line | None:
    """The frame that raised `error`; without one, the last of all."""
    frames = [line for line in stack if line.kind == "frame"]
    if error:
        place = error.file, error.process
        frames = [f for f in frames if (f.file, f.process) == place and f.number < error.number]
    return frames[-1] if frames else None


def _indexed(failures: Sequence[Failure]) -> tuple[_Index, _Index]:
    """Their error lines, and all their lines."""
    errors = _by_pattern(line for failure in failures for line in failure.errors)
    return errors, _by_pattern(line for failure in failures for line in failure.lines)


def _by_pattern(lines: Iterable[Line]) -> _Index:
    index: _Index = defaultdict(list)
    for line in lines:
        for pattern in line.matches:
            index[pattern].append(line)
    return index
