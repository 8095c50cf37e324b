"""The trace of one diagnosis on disk: `traces/<session>.yaml`, with its evidence beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

import yaml
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field

from ..._files.secrets import masked_json
from ..._files.text import read_text
from ..._files.validation import did_you_mean, read_mapping, validated
from ..._files.writing import write_atomically
from ..._model.errors import InputError
from ..._model.text import say
from .._settings import LONGEST_ID, SESSION_ID, SessionId

Outcome = Literal["pending", "resolved", "not_resolved", "partial"]
Blame = Literal["case_error", "execution_error"]
_MOST_FAILED_FIXES = 2


class Fix(BaseModel):
    """A remedy that was proposed: an entry's id, or `reference:<id>` for a procedure."""

    case: str
    outcome: Outcome = "pending"
    confirmed_at: str | None = None


class Attribution(BaseModel):
    verdict: Blame
    component: str


class Trace(BaseModel):
    # Keys that a person or an agent added survive a rewrite.
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    format: Literal["ascend_diag.trace.v1"] = Field("ascend_diag.trace.v1", alias="schema")
    session_id: SessionId
    # `resolved` means that a conclusion was given; `fixes` says whether it worked.
    status: Literal["in_progress", "resolved", "escalated", "archived"] = "in_progress"
    summary: str = ""
    created_at: str = ""
    updated_at: str = ""
    case_folder: str = ""
    # The first error without its numbers, and a digest of the last run's findings.
    signature: str = ""
    fingerprint: str = ""
    rounds: int = 0
    detected_framework: str | None = None
    detected_platform: str | None = None
    detected_category: str | None = None
    active_case: str | None = None
    excluded_cases: list[str] = []
    symptom: str | None = None
    error: str | None = None
    versions: dict[str, str] = {}
    answers: dict[str, bool | str] = {}
    questions: list[str] = []
    # The digest of the input on which the question about measurements was asked.
    data_asked_on: str | None = None
    fixes: list[Fix] = []
    attributions: list[Attribution] = []
    sedimented: dict[str, str] = {"state": "none"}
    trace: list[dict[str, Any]] = []

    @property
    def failed_fixes(self) -> list[str]:
        return [fix.case for fix in self.fixes if fix.outcome in ("not_resolved", "partial")]

    @property
    def has_failed_too_often(self) -> bool:
        return len(self.failed_fixes) >= _MOST_FAILED_FIXES

    @property
    def is_solved(self) -> bool:
        return any(fix.outcome == "resolved" for fix in self.fixes)

    def record(self, role: str, **fields: Any) -> None:
        self.trace.append({"role": role, "step": len(self.trace) + 1, "at": now(), **fields})


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def state_path(state: Path, *parts: str) -> Path:
    """A case may come with a state folder of its own, and with links that lead out of it."""
    path = state.joinpath(*parts)
    if not path.resolve().is_relative_to(state.resolve()):
        raise PermissionError(f"{path} leads outside the state folder")
    return path


def read_trace(state: Path, session: str) -> Trace:
    path = _existing_trace(state, session)
    return validated(Trace, read_mapping(path) | {"session_id": session}, path)


def _existing_trace(state: Path, session: str) -> Path:
    path = state / "traces" / f"{session}.yaml"
    if len(session) > LONGEST_ID or not re.fullmatch(SESSION_ID, session) or not path.exists():
        known = [found.stem for found in state.glob("traces/*.yaml")]
        remedy = say("Name the state folder of the run: its `--diag-state`, or its output folder.")
        problem = say("holds no record of the diagnosis `{session}`.", session=session)
        raise InputError(state, problem, did_you_mean(session, known) if known else remedy)
    return path


def read_headers(state: Path) -> tuple[list[Trace], list[InputError]]:
    """Every trace without its events, which come last and are most of the file."""
    headers, problems = [], []
    for path in sorted(state.glob("traces/*.yaml")):
        try:
            try:
                header = yaml.safe_load(read_text(path).partition("\ntrace:")[0])
            except (yaml.YAMLError, ValueError, RecursionError):
                header = None
            content = header if isinstance(header, dict) else read_mapping(path)
            headers.append(validated(Trace, content | {"session_id": path.stem}, path))
        except InputError as error:
            problems.append(error)
    return headers, problems


@contextmanager
def editing(state: Path, session: str, *, create: bool = False) -> Iterator[Trace]:
    """Holds the lock from reading to writing, so that runs at the same time lose nothing."""
    if not create:
        _existing_trace(state, session)
    path = state_path(state, "traces", f"{session}.yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(state_path(state, "traces", ".lock")):
        fresh = Trace.model_validate({"session_id": session, "created_at": now()})
        trace = read_trace(state, session) if path.exists() else fresh
        before = trace.model_dump()
        yield trace
        if trace.model_dump() != before:
            trace.updated_at = now()
            content = masked_json(trace.model_dump(by_alias=True))
            content["trace"] = content.pop("trace")
            write_atomically(path, yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
