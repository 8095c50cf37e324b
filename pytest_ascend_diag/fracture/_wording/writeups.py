"""A finding as plain data, with all that the verdict and the reports show of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from ..._model.results import Finding
from ..._model.text import Text, say
from .._analysis.catalogue import labels
from .._analysis.findings import Fracture, event_of
from .._analysis.framework import short_name
from .._analysis.history import Activity, Failure
from . import descriptions, steps
from .names import TYPE_NAMES
from .quotes import Evidence, quotes, safe

if TYPE_CHECKING:
    from .._investigation import Investigation

_MOST_LINKS = 4


class Writeup(BaseModel):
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

    @property
    def key(self) -> str:
        """As `confirm` and `dismiss` name it."""
        return f"{self.type} {self.entity or ''}".strip()

    def finding(self) -> Finding:
        text = say(
            "{id} {type} ({name}): {problem}",
            id=self.id,
            type=self.type,
            name=TYPE_NAMES[self.type],
            problem=self.problem,
        )
        remedy = self.checked if self.status == "model_fault" else self.advice
        if self.status == "uncertain":
            remedy = say(
                "The transcript does not show that this API was at fault. If it was, add `{key}` "
                "to `confirm` in case.yaml.",
                key=self.key,
            )
        prefix = f"{self.status}_" if self.status in ("model_fault", "uncertain") else ""
        sources = [evidence.source for evidence in self.evidence[:1]]
        return Finding(id=prefix + self.type, text=text, sources=sources, remedy=remedy)


def writeups(found: Investigation) -> list[Writeup]:
    """Findings that meet no condition of confidence are dropped."""
    return [_writeup(f, found) for f in found.findings if f.status != "dropped"]


def _writeup(fracture: Fracture, found: Investigation) -> Writeup:
    entity, items = fracture.entity, fracture.shown_by
    activity = found.history.activities.get(entity or "")
    failure = next(iter(fracture.failures), None)
    page = _page(fracture, activity, found)
    source = _raising_file(failure, found) if failure else None
    name = safe(entity or "", 300)
    message = failure.error.message if failure else ""
    reason, code = safe(found.framework.reason(message), 500), found.framework.error_code(message)
    description, in_short = descriptions.description(
        fracture.occurrences[0], name, page, source, reason
    )
    has_docs, answer = bool(found.library.documents), fracture.answer
    checked: Any = "no_answer" if has_docs else "not_checked"
    if answer:
        checked = "answered" if answer.blames_model else "reference_only"
    examples = fracture.occurrences[0].names if fracture.kind.code == "D6" else ()
    on_the_code = [document.path for document, _ in found.library.mentioning(code)] if code else []
    links = [*map(safe, examples), page, source, *on_the_code[:1], answer and answer.path]
    return Writeup(
        status=fracture.status,
        id=fracture.id,
        type=fracture.kind.code,
        entity=name or None,
        priority=fracture.kind.priority,
        confidence=fracture.confidence,
        root_cause=fracture.root_cause,
        evidence=quotes(items, entity, found.files),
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
        error_code=code,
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


def _page(fracture: Fracture, activity: Activity | None, found: Investigation) -> str | None:
    tutorial = activity.tutorial if activity and fracture.kind.code == "D3" else None
    read = activity and (activity.page or tutorial)
    page = read.page if read else found.library.page(fracture.entity or "")
    return safe(page.path) if page else None


def _raising_file(failure: Failure, found: Investigation) -> str | None:
    framework, frames = found.framework, failure.error.frames
    inside = [
        f for f in frames if framework.is_source(f.path) and not framework.is_internal(f.path)
    ]
    named = [frame for frame in inside if frame.function == short_name(failure.blame.entity)]
    workspace = f"{found.transcript.root.directory}/"
    path = (named or inside)[-1].path if inside else ""
    return safe(path.removeprefix(workspace).rpartition("-packages/")[2]) or None
