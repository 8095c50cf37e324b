"""The questions that would move a diagnosis on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..._model.text import Text, say
from .._analysis.reading import CANN
from .._investigation import Investigation
from .._knowledge.schema import Step
from .ranks import named

_MOST_QUESTIONS = 5


@dataclass(frozen=True)
class Question:
    ask: Text
    how_to_answer: Text
    # Its answer confirms a known cause, or rules it out.
    is_about_a_cause: bool = False

    @property
    def text(self) -> Text:
        return say("{first} {second}", first=self.ask, second=self.how_to_answer)


def questions_of(found: Investigation) -> list[Question]:
    """Only for what is missing, the most discriminating first."""
    if found.status == "healthy" or found.history.is_escalated:
        return []
    asked = [*_about_evidence(found), *_about_candidates(found)]
    asked += [
        Question(gap.question, _write(found, "has_data: yes/no"))
        for gap in found.data_gaps
        if gap.question
    ]
    return [*asked, *about_context(found)][:_MOST_QUESTIONS]


def about_context(found: Investigation) -> Iterator[Question]:
    """With a hit, only what the hit depends on."""
    facts, hit = found.observed.facts, found.hit
    if found.hang:
        return
    wanted = [fit.name for c in found.open_candidates for fit in c.fits if fit.found is None]
    if not hit:
        if not facts.framework and not (found.reading and found.reading.frame):
            yield Question(say("Which framework runs the job?"), _write(found, "framework: …"))
        engine = [facts.framework] if facts.framework else []
        # Python's own errors do not depend on the chip, its driver or CANN.
        reading = found.reading
        in_python = reading and reading.frame and reading.owner != CANN and not reading.operator
        below = () if in_python else ("torch_npu", "cann", "driver")
        wanted += [name for name in (*engine, *below) if name not in facts.versions]
        wanted += ["platform"] * (facts.platform is None and not in_python)
    if names := [name for name in dict.fromkeys(wanted) if name != "platform"]:
        yield Question(
            say("Which version of `{names}` is installed?", names=names),
            _write(found, f'versions: {{{names[0]}: "…"}}'),
        )
    if "platform" in wanted:
        how = say("Add the output of `npu-smi info` to the logs, and run again.")
        yield Question(say("Which chip is it?"), how)


def step_question(found: Investigation, step: Step) -> Question:
    answer = f"answers: {{{step.id}: {'…' if step.expected else 'yes/no'}}}"
    return Question(step.ask.text(), _write(found, answer), is_about_a_cause=True)


def _write(found: Investigation, setting: str) -> Text:
    if found.has_case_file:
        return say("To answer, write `{setting}` in case.yaml and run again.", setting=setting)
    return say(
        "To answer, run again with `--keep DIR`, write `{setting}` in DIR/case.yaml, and run "
        "`ascend-diag run DIR`.",
        setting=setting,
    )


def _about_evidence(found: Investigation) -> Iterator[Question]:
    observed, route = found.observed, found.route
    if found.hit or found.hang:
        return
    describe = say('To answer, run again with `--symptom "…"`.')
    describe = _write(found, "symptom: …") if found.has_case_file else describe
    add_logs = say("Add the whole log of every process, and CANN's logs from `~/ascend/log/`.")
    if found.is_emergency:
        ask = say("What changed in the last 48 hours: image, driver, configuration, data or load?")
        yield Question(ask, describe)
    if found.unreadable:
        ask = say("Can you supply the files that could not be read?")
        yield Question(ask, say("Copy them again, and run again."))
    elif route.shows_no_trouble:
        yield Question(say("Are these the right files?"), add_logs)
    if not route.category and not route.shows_no_trouble:
        ask = say("Does the job stop, give wrong numbers or run slowly?")
        category = _write(found, "category: interrupt/precision/performance")
        yield Question(ask, category if found.has_case_file else describe)
    elif not observed.symptom:
        yield Question(say("What did you see go wrong, and when?"), describe)
    if observed.culprit.suspects and observed.culprit.basis != "tie":
        ranks = named(observed.culprit.suspects)
        yield Question(say("What happened on {ranks}?", ranks=ranks), add_logs)
    first = found.first_failure
    has_first_error = first and first.errors and first.role != "consequence"
    if route.category == "interrupt" and not has_first_error:
        yield Question(say("Where is the first error? These logs do not hold it."), add_logs)


def _about_candidates(found: Investigation) -> Iterator[Question]:
    # Beside a hit, a narrower candidate is worth its question.
    narrower = [
        c for c in found.candidates if (c.status, c.entry.breadth) == ("provisional", "exact")
    ]
    remaining = found.open_candidates + (narrower if found.hit else [])
    steps = {step.id: step for c in reversed(remaining) for step in c.open_steps}
    reach = Counter(step.id for candidate in remaining for step in candidate.open_steps)
    # The best question leaves half of the candidates open, whatever the answer.
    for name in sorted(
        reach, key=lambda n: (not steps[n].control, abs(reach[n] - len(remaining) / 2))
    ):
        yield step_question(found, steps[name])
