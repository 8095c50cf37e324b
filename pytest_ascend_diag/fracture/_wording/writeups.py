"""A finding as plain data, with all that the verdict and the reports show of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from ..._model.results import Finding, Source
from ..._model.text import Text, say
from .._analysis.catalogue import labels
from .._analysis.findings import Fracture, event_of
from .._analysis.framework import short_name
from .._analysis.history import Failure
from . import descriptions, steps
from .names import TYPE_NAMES
from .quotes import quotes, safe, source_of

if TYPE_CHECKING:
    from .._investigation import Investigation

_MOST_LINKS = 4


class Evidence(BaseModel):
    caption: Text
    text: str
    source: Source


class Writeup(BaseModel):
    # Its place among all findings of the case, the most urgent first.
    rank: int
    status: str
    id: str
    type: str
    entity: str | None
    priority: str
    confidence: str
    root_cause: str
    evidence: list[Evidence]
    conditions: list[str]
    signals: list[str]
    nominated: bool
    confirmed: bool
    # The user's reason for confirming or dismissing it.
    reason: str
    second_check: Literal["no_answer", "answered", "reference_only", "not_checked"]
    issue_type: str
    labels: list[str]
    related: list[tuple[str, str]]
    sessions: list[str]
    complexity: str
    torch_calls: int | None
    # Tool calls that went into the entity.
    cost: int
    blamed_by: str | None
    error_code: str
    error_reason: str
    in_short: Text
    title: Text
    problem: Text
    expected: Text
    actual: Text
    advice: Text
    checked: Text
    steps: list[Text]
    code: str
    # The change after which the run passed, as a diff.
    workaround: str
    links: list[str]

    def finding(self) -> Finding:
        sources = [evidence.source for evidence in self.evidence[:1]]
        text = say(
            "{id} {type} ({name}): {problem}",
            id=self.id,
            type=self.type,
            name=TYPE_NAMES[self.type],
            problem=self.problem,
        )
        if self.status == "model_fault":
            return Finding(
                id=f"model_fault_{self.type}", text=text, sources=sources, remedy=self.checked
            )
        if self.status == "uncertain":
            key = f"{self.type} {self.entity}"
            remedy = say(
                "The transcript does not show that this API was at fault. If it was, add `{key}` "
                "to `confirm` in case.yaml.",
                key=key,
            )
            return Finding(id=f"uncertain_{self.type}", text=text, sources=sources, remedy=remedy)
        return Finding(id=self.type, text=text, sources=sources, remedy=self.advice)


def writeups(found: Investigation) -> list[Writeup]:
    """Findings that meet no condition of confidence are dropped."""
    kept = [fracture for fracture in found.findings if fracture.status != "dropped"]
    return [_writeup(fracture, rank, found) for rank, fracture in enumerate(kept)]


def _writeup(fracture: Fracture, rank: int, found: Investigation) -> Writeup:
    entity, items = fracture.entity, fracture.shown_by
    activity = found.history.activities.get(entity or "")
    failure = next((item for item in items if isinstance(item, Failure)), None)
    page, source = _page(fracture, found), _raising_file(failure, found)
    name = safe(entity or "", 300)
    message = failure.error.message if failure else ""
    reason = safe(found.framework.reason(message), 500)
    description, in_short = descriptions.description(
        fracture.occurrences[0], name, page, source, reason
    )
    has_docs, answer = bool(found.library.documents), fracture.answer
    checked: Any = "no_answer" if has_docs else "not_checked"
    if answer:
        checked = "answered" if answer.blames_model else "reference_only"
    examples = fracture.occurrences[0].names if fracture.kind.code == "D6" else ()
    links = [
        *map(safe, examples),
        page,
        source,
        *_error_pages(failure, found),
        answer and answer.path,
    ]
    return Writeup(
        rank=rank,
        status=fracture.status,
        id=fracture.id,
        type=fracture.kind.code,
        entity=name or None,
        priority=fracture.kind.priority,
        confidence=fracture.confidence,
        root_cause=fracture.root_cause,
        evidence=[
            Evidence(
                caption=quote.caption, text=quote.text, source=source_of(quote.event, found.files)
            )
            for quote in quotes(items, entity)
        ],
        conditions=fracture.conditions,
        signals=fracture.signals,
        nominated=fracture.kind.nominated and not fracture.confirmed,
        confirmed=fracture.confirmed,
        reason=safe(fracture.decision.reason) if fracture.decision else "",
        second_check=checked,
        issue_type=fracture.issue_type,
        labels=labels(fracture.kind.code, fracture.issue_type),
        related=[(other.id, other.kind.code) for other in fracture.related],
        sessions=[safe(s) for s in dict.fromkeys(event_of(item).session for item in items)],
        complexity=activity.limits.complexity if activity else "simple",
        torch_calls=activity.torch_calls if activity else None,
        cost=activity.cost if activity else 0,
        blamed_by=failure.blame.by if failure else None,
        error_code=found.framework.error_code(message),
        error_reason=reason,
        **description._asdict(),
        in_short=in_short,
        actual=steps.actual(fracture, description.problem),
        checked=steps.second_check(answer, has_docs),
        steps=steps.reproduction(fracture, found.framework),
        code=steps.smallest_code(fracture),
        workaround=steps.workaround(fracture),
        links=list(dict.fromkeys(filter(None, links)))[:_MOST_LINKS],
    )


def _page(fracture: Fracture, found: Investigation) -> str | None:
    activity = found.history.activities.get(fracture.entity or "")
    read = activity and (
        activity.page or (activity.tutorial if fracture.kind.code == "D3" else None)
    )
    page = read.page if read else found.library.page(fracture.entity or "")
    return safe(page.path) if page else None


def _raising_file(failure: Failure | None, found: Investigation) -> str | None:
    frames = failure.error.frames if failure else ()
    framework = found.framework
    inside = [
        f for f in frames if framework.is_source(f.path) and not framework.is_internal(f.path)
    ]
    named = [f for f in inside if failure and f.function == short_name(failure.blame.entity)]
    workspace = f"{found.transcript.root.directory}/"
    path = (named or inside)[-1].path if inside else ""
    return safe(path.removeprefix(workspace).rpartition("-packages/")[2]) or None


def _error_pages(failure: Failure | None, found: Investigation) -> list[str]:
    code = found.framework.error_code(failure.error.message) if failure else ""
    return [document.path for document, _ in found.library.mentioning(code)][:1] if code else []
