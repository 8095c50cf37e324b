"""What a check returns, and what the reporter receives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_validator
from pydantic_core import to_jsonable_python

from .text import Text, as_text, say

Outcome = Literal["passed", "failed", "skipped", "xfailed"]
Use = Literal["read", "partly_read", "unread", "ignored"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Source(_Frozen):
    """A pointer into the evidence."""

    file: str
    line: int | None = None
    key: str | None = None

    def describe(self) -> Text:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        if self.key is None:
            return say("`{place}`", place=place)
        return say("`{place}`, key `{key}`", place=place, key=self.key)


class Finding(_Frozen):
    """One thing a check saw. `id` is permanent; the wording is not."""

    id: str
    text: Text
    sources: list[Source] = []
    remedy: Text | None = None

    @field_validator("text", "remedy", mode="before")
    @classmethod
    def _accept_plain(cls, words: Any) -> Any:
        return as_text(words) if isinstance(words, str) else words


class Result(_Frozen):
    """A check's judgement. `data` is plain JSON, for the verdict and the reports."""

    status: Literal["passed", "warned", "failed", "skipped"]
    message: Text
    findings: list[Finding] = []
    data: dict[str, Any] = {}

    @classmethod
    def passed(cls, message: Text | str = "", **data: Any) -> Result:
        """The check looked and found nothing wrong."""
        return cls._of("passed", message, (), data)

    @classmethod
    def skipped(cls, reason: Text | str, **data: Any) -> Result:
        """The check does not apply."""
        return cls._of("skipped", reason, (), data)

    @classmethod
    def warned(cls, first: Finding | Text | str, /, *more: Finding, **data: Any) -> Result:
        """Worth the user's attention, but no reason to fail the run."""
        return cls._with_findings("warned", first, more, data)

    @classmethod
    def failed(cls, first: Finding | Text | str, /, *more: Finding, **data: Any) -> Result:
        """The check found a problem; in a gate, it refuses the evidence."""
        return cls._with_findings("failed", first, more, data)

    @classmethod
    def _with_findings(
        cls,
        status: str,
        first: Finding | Text | str,
        more: tuple[Finding, ...],
        data: Mapping[str, Any],
    ) -> Result:
        if not isinstance(first, Finding):
            first = Finding(id=status, text=as_text(first))
        return cls._of(status, _headline(first, len(more)), (first, *more), data)

    @classmethod
    def _of(
        cls, status: Any, message: Text | str, findings: Iterable[Finding], data: Mapping[str, Any]
    ) -> Result:
        return cls(
            status=status, message=as_text(message), findings=list(findings), data=as_json(data)
        )


def as_json(data: Mapping[str, Any]) -> dict[str, Any]:
    return dict(to_jsonable_python(data, inf_nan_mode="strings", fallback=str))


def _headline(first: Finding, others: int) -> Text:
    if not others:
        return first.text
    return say("{first} (and {others} more)", first=first.text, others=others)


class EvidenceEntry(_Frozen):
    """How much of a file was read. A folder stands for its files where they fared alike."""

    path: str
    use: Use
    reason: Text | None = None
    remedy: Text | None = None
    line: int | None = None
    # By `waive` in case.yaml.
    waived: bool = False

    @property
    def is_gap(self) -> bool:
        return self.use in ("partly_read", "unread")

    def describe(self) -> Text:
        source = Source(file=self.path, line=self.line).describe()
        return say("{source}: {problem}", source=source, problem=self.reason or "")


class CheckRecord(_Frozen):
    """A check with its result, as the verdict and the reports see it."""

    id: str
    purpose: Text
    gate: bool
    result: Result
    # The closed gate that kept the check from running.
    blocked_by: str | None = None
    # Set when the check itself broke, which says nothing about the evidence.
    traceback: str | None = None
    # In a known case: the verdict holds, so this result is the expected one.
    expected: bool = False

    @property
    def stage(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return self.id.partition("::")[2]

    @property
    def outcome(self) -> Outcome:
        """As pytest reports it."""
        if self.result.status == "failed" and self.expected:
            return "xfailed"
        return "passed" if self.result.status == "warned" else self.result.status
