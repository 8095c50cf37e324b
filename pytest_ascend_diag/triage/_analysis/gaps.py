"""What is lacking, and which references fill it: data, judgement and method."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..._model.text import Text
from .._knowledge.base import Knowledge
from .._knowledge.schema import Code, FlowStep, Reference, signals_in
from .._readers.lines import Line
from .._settings import Category
from .observations import Observations
from .routing import words_of

_CODE = re.compile(r"\bE[A-Z0-9]\d{4}\b|(?<![\w.])[1-5]\d{5}(?![\w]|\.\d)")
# Of a step. `gap`: the data is not at hand, so no branch is assumed.
Outcome = Literal["holds", "does_not_hold", "gap"]


@dataclass
class DataGap:
    category: Category
    branch: Literal["ask", "has_data", "no_data"]
    question: Text | None = None
    references: list[Reference] = field(default_factory=list)
    command: str | None = None


@dataclass
class Procedure:
    """One procedure, followed as far as the data goes."""

    reference: Reference
    steps: list[tuple[FlowStep, Outcome]]
    # The procedure that fitted better, but whose premise the evidence contradicts.
    conflict: Reference | None = None


def data_gap(
    observed: Observations,
    knowledge: Knowledge,
    category: Category,
    has_data: bool | None,
    asked: bool,
) -> DataGap | None:
    """Asks once. Unanswered in the next round, it takes the answer to be no."""
    if not (gate := knowledge.gates.get(category)):
        return None
    if gate.question and has_data is None and not asked:
        return DataGap(category, "ask", gate.question.text())
    if gate.question and has_data:
        return DataGap(category, "has_data", references=knowledge.active(gate.has_data))
    steps, caveats = knowledge.active(gate.no_data), knowledge.active(gate.caveats)
    steps = [step for step in steps if _suits(step, observed)]
    return DataGap(category, "no_data", references=steps + caveats) if steps else None


def handover_command(paths: Mapping[str, Path | None]) -> str:
    """Gives a profile to `perf`, or a `target` and a `golden` run to `precision`."""
    if "profile" in paths:
        return shlex.join(["ascend-diag", str(paths["profile"] or "PROFILE"), "--skill", "perf"])
    golden = paths["golden"] or (None if paths["target"] else "GOOD_RUN")
    words = [str(paths["target"] or "RUN"), *["--golden", str(golden)] * bool(golden)]
    return shlex.join(["ascend-diag", *words, "--skill", "precision"])


def _suits(reference: Reference, observed: Observations) -> bool:
    is_wanted = not reference.when or observed.prove(reference.when)
    return bool(is_wanted) and not observed.disprove(reference.unless)


def codes_in(lines: list[Line], knowledge: Knowledge) -> dict[str, Code]:
    """CANN's codes. Those of torch_npu follow any error, and say nothing."""
    names = (name for line in lines for name in _CODE.findall(line.message))
    return {name: knowledge.codes[name] for name in names if name in knowledge.codes}


def data_at_hand(observed: Observations, dump: bool, profile: bool) -> set[str]:
    """In the words of a procedure's `needs`."""
    present = {
        "errors": bool(observed.errors),
        "traceback": any(failure.has_traceback for failure in observed.culprit.scope),
        "plog": any(line.from_plog for line in observed.lines),
        "ranks": len({failure.rank for failure in observed.culprit.failures} - {None}) > 1,
        "versions": len(observed.facts.versions) > 1,
        "steps": bool({"nonfinite_losses", "nonfinite_grad_norms"} & observed.measures.keys()),
        "dump": dump,
        "profile": profile,
    }
    return {name for name, is_present in present.items() if is_present}


def follow_procedure(
    observed: Observations,
    knowledge: Knowledge,
    category: Category,
    at_hand: set[str],
    tried: list[str],
) -> Procedure | None:
    said = words_of(" ".join([observed.symptom, *(line.message for line in observed.errors[:20])]))

    def fit(reference: Reference) -> tuple[int, int]:
        made_for = (1 if observed.prove(reference.when) else -1) if reference.when else 0
        return made_for, len(said & words_of(f"{reference.summary.en} {reference.summary.zh}"))

    procedures = [
        reference
        for reference in knowledge.active(knowledge.references)
        if reference.flow
        and not observed.disprove(reference.unless)
        and category in (reference.categories or [category])
        and f"reference:{reference.id}" not in tried
    ]
    ranked = sorted(procedures, key=fit, reverse=True)
    chosen = next((r for r in ranked if r.premise is None or r.premise in at_hand), None)
    if chosen is None:
        return None
    steps = [
        (step, _outcome(step, observed, at_hand))
        for step in chosen.flow
        if not observed.disprove(step.unless)
    ]
    return Procedure(chosen, steps, None if chosen is ranked[0] else ranked[0])


def _outcome(step: FlowStep, observed: Observations, at_hand: set[str]) -> Outcome:
    if not step.check or (step.needs and step.needs not in at_hand):
        return "gap"
    if observed.prove(step.check):
        return "holds"
    metrics = {signal.metric for signal in signals_in(step.check) if signal.metric}
    return "gap" if metrics and metrics.isdisjoint(observed.measures) else "does_not_hold"
