"""Adds one run to its trace, with the evidence that the run saw."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..._files.logs import read_log_blocks
from ..._files.secrets import masked, masked_text
from ..._files.writing import write_atomically
from ..._model.errors import InputError
from ..._model.skills import Report
from .traces import Fix, Trace, editing, state_path

# A larger log stays where it is; the trace keeps its path and all its failures' lines.
_LARGEST_COPY_BYTES, _ALL_COPIES_BYTES = 1 << 18, 1 << 21


class Round(BaseModel):
    session: str
    fingerprint: str
    header: dict[str, Any]
    events: list[dict[str, Any]]
    # The entry or procedure that this round proposes.
    proposal: str | None
    data_asked_on: str | None
    resumed: bool
    logs: dict[str, str]
    failures: list[str]
    missing: list[str]


def remember(report: Report) -> None:
    if run := report.view.get("round"):
        _record_round(report.state_dir, Round.model_validate(run))


def _record_round(state: Path, run: Round) -> None:
    """Running an unchanged case again adds nothing."""
    with editing(state, run.session, create=True) as trace:
        if trace.fingerprint == run.fingerprint:
            return
        if trace.rounds or run.resumed:
            trace.record("agent", action="resume", reason="The case was run again.")
        for name, value in run.header.items():
            setattr(trace, name, value)
        trace.fingerprint, trace.rounds = run.fingerprint, trace.rounds + 1
        trace.data_asked_on = trace.data_asked_on or run.data_asked_on
        _record_evidence(state, trace, run)
        for event in run.events:
            trace.record("agent", **event)
        trace.fixes = [fix for fix in trace.fixes if fix.outcome != "pending"]
        if run.proposal and run.proposal not in [fix.case for fix in trace.fixes]:
            trace.fixes.append(Fix(case=run.proposal))
        # Feedback may have come in while this run was under way.
        if trace.has_failed_too_often:
            trace.status = "escalated"


def _record_evidence(state: Path, trace: Trace, run: Round) -> None:
    copies = dict(_small_logs(run.logs))
    texts = copies | ({"failures": "\n".join(run.failures) + "\n"} if run.failures else {})
    evidence = {
        "inline": trace.symptom,
        "files": [_keep(state, run.session, name, text) for name, text in texts.items()],
        "sources": [path for name, path in run.logs.items() if name not in copies],
        "missing": run.missing,
    }
    content = f"{len(run.logs)} files; answers: {trace.answers or 'none'}"
    trace.record("user", content=content, evidence=evidence)


def _small_logs(logs: dict[str, str]) -> Iterator[tuple[str, str]]:
    room = _ALL_COPIES_BYTES
    for name, path in logs.items():
        content, limit = b"", min(room, _LARGEST_COPY_BYTES)
        try:
            if Path(path).stat().st_size > limit:
                continue
            for block in read_log_blocks(Path(path)):
                if len(content := content + block) > limit:
                    break
            else:
                room -= len(content)
                yield name, content.decode(errors="replace")
        except (InputError, OSError):
            continue


def _keep(state: Path, session: str, name: str, text: str) -> str:
    """Named for its content, so that a later round replaces nothing."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    stem = re.sub(r"[^\w.-]+", "_", name)[-60:].lstrip(".")
    relative = f"traces/evidence/{session}/{stem}.{digest}.txt"
    if not (path := state_path(state, relative)).exists():
        # A private key spans lines, and a quote that is never closed must not.
        lines = masked_text(text).split("\n")
        write_atomically(path, "\n".join(map(masked, lines)))
    return relative
