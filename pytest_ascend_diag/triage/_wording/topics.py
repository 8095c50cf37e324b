"""The report's statements by topic, as `Diagnosis.about` hands them to checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ..._model.text import Text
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
    "hang": hang.about_hang,
    "related_fixes": searching.about_fixes,
    "next_step": _next_step,
    "failure": claims.about_failure,
    "ranks": claims.about_ranks,
    "livelock": claims.about_livelock,
    "category": claims.about_route,
    "context": lambda found: (question.text for question in questions.about_context(found)),
    "versions": advice.version_doubts,
    "similar_traces": lambda found: map(report.about_similar, found.similar_traces),
    "emergency": lambda found: advice.STABILISE if found.is_emergency and not found.hit else (),
    "data": _data,
    "procedure": searching.about_procedure,
    "postmortems": searching.about_postmortems,
    "source": _source,
}
