"""What comes after a diagnosis: feedback, attribution, proposals and the postmortem."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from ..._files.secrets import masked_text
from ..._files.text import read_text
from ..._files.writing import write_atomically
from ..._model.errors import InputError
from ..._model.text import one_line, say
from .._knowledge.schema import FORMAT
from .traces import Attribution, Blame, Fix, Outcome, Trace, editing, now, state_path

_PROPOSALS, _POSTMORTEM = "ascend_diag.proposals.v1", "ascend_diag.postmortem.v1"


def give_feedback(state: Path, session: str, outcome: Outcome, note: str | None) -> Trace:
    """On the fix proposed last. Given again, it corrects the earlier answer and counts once."""
    with editing(state, session) as trace:
        if not trace.fixes:
            problem = say("the diagnosis `{session}` has proposed no fix.", session=session)
            raise InputError(state, problem, say("If you found the cause, write a `postmortem`."))
        fix = trace.fixes[-1]
        if fix.case.startswith("reference:"):
            # Nobody else will notice that a procedure leads people astray.
            blamed = Attribution(verdict="execution_error", component=fix.case)
            trace.attributions = [a for a in trace.attributions if a != blamed]
            if outcome != "resolved":
                _attribute(trace, blamed, "The procedure was followed, and did not help.")
        trace.fixes[-1] = Fix(case=fix.case, outcome=outcome, confirmed_at=now())
        trace.record("user", content=note or outcome, evidence={"inline": note})
        trace.record("agent", action="feedback", case=fix.case, outcome=outcome)
        if outcome == "resolved":
            trace.status = "resolved"
        else:
            trace.status = "escalated" if trace.has_failed_too_often else "in_progress"
    return trace


def attribute(state: Path, session: str, verdict: Blame, component: str | None, reason: str) -> str:
    with editing(state, session) as trace:
        if not component and verdict == "case_error" and trace.fixes:
            case = (trace.failed_fixes or [trace.fixes[-1].case])[-1]
            component = case if case.startswith("reference:") else f"entry:{case}"
        if not component:
            problem = say("nothing says which part was at fault.")
            raise InputError(state, problem, say("Name it with `--component`."))
        _attribute(trace, Attribution(verdict=verdict, component=component), reason)
    return component


def _attribute(trace: Trace, attribution: Attribution, reason: str) -> None:
    trace.attributions.append(attribution)
    trace.record("agent", action="attribution", reason=reason, **attribution.model_dump())


def tally(traces: list[Trace]) -> list[tuple[str, str, int]]:
    """Component, verdict and the number of diagnoses, the most blamed first."""
    blamed = ({(a.component, a.verdict) for a in trace.attributions} for trace in traces)
    counts = Counter(pair for pairs in blamed for pair in sorted(pairs))
    return [(component, verdict, count) for (component, verdict), count in counts.most_common()]


def propose(state: Path, session: str, text: str) -> Path:
    """An idea for improving the process is no part of the diagnosis, so it stays off the trace."""
    with editing(state, session):
        path = state_path(state, "traces", "evidence", session, f"{session}_evnote.md")
        title = f"# Proposals from {session}\n<!-- schema: {_PROPOSALS} -->\n"
        earlier = read_text(path) if path.exists() else title
        stated = re.search(r"^<!-- schema: (\S+) -->", earlier, re.MULTILINE)
        if stated and stated[1] != _PROPOSALS:
            problem = say("format `{found}` is unknown to this release.", found=stated[1])
            raise InputError(path, problem, say("Upgrade pytest-ascend-diag."))
        write_atomically(path, f"{earlier}\n## {now()}\n\n{_block(masked_text(text))}\n")
    return path


def write_postmortem(
    state: Path, session: str, cause: str, fix: str, source_ref: dict[str, str]
) -> list[Path]:
    cause, fix = masked_text(cause), masked_text(fix)
    with editing(state, session) as trace:
        draft = {"schema": FORMAT, "entries": [_draft(trace, cause, fix, source_ref)]}
        texts = {
            ".md": _postmortem(trace, cause, fix),
            ".yaml": "# A draft: review it, lint it, and move it to your knowledge folder.\n"
            + yaml.safe_dump(draft, sort_keys=False, allow_unicode=True),
        }
        files = {state_path(state, "postmortems", "inbox", session + e): texts[e] for e in texts}
        # A file that says the same is from an attempt that was cut short.
        if other := next((p for p in files if p.exists() and read_text(p) != files[p]), None):
            raise InputError(other, say("exists already."), say("Edit it, or move it away."))
        for path, text in files.items():
            write_atomically(path, text)
        trace.sedimented = {"state": "submitted", "inbox_path": f"postmortems/inbox/{session}.md"}
    return list(files)


def _block(text: str) -> str:
    """Indented, so that it stays text in Markdown."""
    return "\n".join(f"    {one_line(line)}" for line in text.splitlines())


def _postmortem(trace: Trace, cause: str, fix: str) -> str:
    setup = {"framework": trace.detected_framework, "platform": trace.detected_platform}
    setup |= {"category": trace.detected_category, "opened": trace.created_at, **trace.versions}
    sections = {
        "Symptom": trace.symptom,
        "First error": trace.error,
        "Root cause": cause,
        "Fix": fix,
        "Set-up": "\n".join(f"{name}: {value}" for name, value in setup.items() if value),
        "Tried": "\n".join(f"{tried.case}: {tried.outcome}" for tried in trace.fixes),
        "Trace": f"traces/{trace.session_id}.yaml",
    }
    parts = [f"## {title}\n\n{_block(text)}\n" for title, text in sections.items() if text]
    return "\n".join(
        [f"# Postmortem of {trace.session_id}\n<!-- schema: {_POSTMORTEM} -->\n", *parts]
    )


def _draft(trace: Trace, cause: str, fix: str, source_ref: dict[str, str]) -> dict[str, Any]:
    category = trace.detected_category or "interrupt"
    sample = {"log": trace.error, "symptom": trace.symptom}
    signal: Any = _generalised(trace.error or "")
    if category != "interrupt" or not trace.error:
        signal = {"symptom": _generalised((trace.symptom or cause).splitlines()[0])}
    entry = {
        "id": trace.session_id,
        "category": category,
        "primary": [signal],
        "cause": cause,
        "fix": fix,
        "versions": {n: v for n, v in trace.versions.items() if n == trace.detected_framework},
        # One occurrence, not yet reviewed.
        "confidence": 0.5,
        "sources": [f"postmortems/inbox/{trace.session_id}.md"],
        "source_ref": source_ref,
        "sample": {key: value for key, value in sample.items() if value},
    }
    return {key: value for key, value in entry.items() if value}


def _generalised(message: str) -> str:
    """A pattern for the message, with any numbers but error codes, and any masked secret."""
    pattern = re.sub(r"[\\.^$*+?()\[\]{}|]", lambda mark: "\\" + mark[0], message[:160])
    pattern = re.sub(r"\b(?!\d{6}\b)\d+\b", r"\\d+", pattern.replace(r"\*\*\*", ".*"))
    return re.sub(r"\d+$", r"\\d+", pattern) if len(message) > 160 else pattern
