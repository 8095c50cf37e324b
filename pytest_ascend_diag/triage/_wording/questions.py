"""The questions that would move a diagnosis on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..._model.text import Text, say
from .._analysis.reading import CANN
from .._investigation import Investigation
from .._knowledge.schema import Step

_MOST_QUESTIONS = 5


def questions_of(found: Investigation) -> list[Text]:
    """Only for what is missing, the most discriminating first."""
    if found.status == "healthy" or found.history.is_escalated:
        return []
    asked = [*_about_evidence(found), *_about_candidates(found)]
    asked += [
        say("{question} Answer under `has_data` or `data`.", question=gap.question)
        for gap in found.data_gaps
        if gap.question
    ]
    return [*asked, *about_context(found)][:_MOST_QUESTIONS]


def about_context(found: Investigation) -> Iterator[Text]:
    """With a hit, only what the hit depends on."""
    facts, hit = found.observed.facts, found.hit
    if found.hang:
        return
    wanted = [fit.name for c in found.open_candidates for fit in c.fits if fit.found is None]
    if not hit:
        if not facts.framework and not (found.reading and found.reading.frame):
            yield say("Which framework runs the job? Answer under `framework`.")
        engine = [facts.framework] if facts.framework else []
        # Python's own errors do not depend on the chip, its driver or CANN.
        reading = found.reading
        in_python = reading and reading.frame and reading.owner != CANN and not reading.operator
        below = () if in_python else ("torch_npu", "cann", "driver")
        wanted += [name for name in (*engine, *below) if name not in facts.versions]
        wanted += ["platform"] * (facts.platform is None and not in_python)
    if names := [name for name in dict.fromkeys(wanted) if name != "platform"]:
        yield say("Which version of `{names}` is installed? Answer under `versions`.", names=names)
    if "platform" in wanted:
        yield say("Which chip is it? Add the output of `npu-smi info`, or answer under `platform`.")


def step_question(step: Step) -> Text:
    if step.expected:
        return say("{ask} Give the value under `answers.{id}`.", ask=step.ask.text(), id=step.id)
    return say("{ask} Answer yes or no under `answers.{id}`.", ask=step.ask.text(), id=step.id)


def _about_evidence(found: Investigation) -> Iterator[Text]:
    observed, route = found.observed, found.route
    if found.hit or found.hang:
        return
    if found.is_emergency:
        yield say("What changed in the last 48 hours: image, driver, configuration, data or load?")
    if found.unreadable:
        yield say("Can you supply the files that could not be read?")
    elif route.shows_no_trouble:
        yield say("Are these the right files? Add the console log of every process.")
    if not route.category and not route.shows_no_trouble:
        yield say(
            "Does the job stop, give wrong numbers or run slowly? Answer `interrupt`, `precision` "
            "or `performance` under `category`."
        )
    elif not observed.symptom:
        yield say("What did you see go wrong, and when? Answer under `symptom`.")
    if observed.culprit.suspects and observed.culprit.basis != "tie":
        yield say(
            "What were ranks {ranks} doing? Add their logs.", ranks=observed.culprit.suspects[:8]
        )
    first = observed.culprit.first_failure
    if route.category == "interrupt" and not (
        first and first.errors and first.role != "consequence"
    ):
        yield say("Where is the first error? Add the whole log of every process, and the plog.")


def _about_candidates(found: Investigation) -> Iterator[Text]:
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
        yield step_question(steps[name])
