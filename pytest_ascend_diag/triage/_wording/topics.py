"""The report's statements by topic, as `Diagnosis.about` hands them to checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ..._model.text import Text
from .._analysis.gaps import version_doubts
from .._investigation import Investigation
from . import advice, answer, claims, hang, questions, report, searching


def _data(found: Investigation) -> Iterator[Text]:
    for gap in found.data_gaps:
        yield from [gap.question] if gap.question else searching.about_data(gap)


def _next_step(found: Investigation) -> Iterator[Text]:
    if step := answer.next_step(found):
        yield step.text if isinstance(step, questions.Question) else step


def _source(found: Investigation) -> Iterator[Text]:
    for search in found.source_searches:
        yield from searching.about_source(found, search)


TOPICS: dict[str, Callable[[Investigation], Iterable[claims.Claim | Text]]] = {
    "conclusion": lambda found: [answer.outcome(found)],
    "hang": lambda found: hang.about_hang(found.hang, found.recordings),
    "related_fixes": searching.about_fixes,
    "next_step": _next_step,
    "failure": lambda found: claims.about_failure(found.observed),
    "ranks": lambda found: claims.about_ranks(found.observed),
    "livelock": lambda found: claims.about_livelock(found.observed),
    "category": claims.about_route,
    "context": lambda found: (question.text for question in questions.about_context(found)),
    "versions": lambda found: version_doubts(found.observed.facts, found.knowledge),
    "similar_traces": lambda found: map(report.earlier, found.similar_traces),
    "emergency": lambda found: advice.STABILISE if found.is_emergency and not found.hit else (),
    "data": _data,
    "procedure": lambda found: (
        searching.about_procedure(found.procedure) if found.procedure else ()
    ),
    "postmortems": searching.about_postmortems,
    "source": _source,
}
