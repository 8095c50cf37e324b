"""The matrix in words: what each row changes, expects and costs, and what to do next."""

from __future__ import annotations

from typing import Any

from ..._files.secrets import masked
from ..._model.ranges import format_ranges
from ..._model.text import Text, say
from .approvals import approval
from .causes import RACE_ROWS
from .matrix import Entry, Matrix
from .outcomes import TRIALS
from .rows import Change

STATES = {
    "proposed": say("not run"),
    "approved": say("approved"),
    "lapsed": say("needs a new approval"),
    "minimal": say("cannot be smaller"),
    "declined": say("declined"),
    "blocked": say("blocked"),
    "invalid": say("changes more than one thing"),
    "damaged": say("files damaged"),
    "interrupted": say("interrupted"),
    "handed_off": say("handed off"),
    "unclear": say("no result"),
    "reproduced": say("symptom reproduced"),
    "not_reproduced": say("symptom not reproduced"),
    "collected": say("collected"),
    "refuted": say("ruled out: the symptom stays"),
    "unconfirmed": say("not yet confirmed"),
    "inconclusive": say("inconclusive"),
    "verified": say("verified"),
}
_EXPECTED = {
    "cause": say("If this is the cause, the symptom goes, and returns when the change is undone."),
    "reduction": say("The symptom stays, and later experiments start from this smaller job."),
    "control": say("The symptom stays."),
    "tensors": say("The call's tensors are dumped."),
}
_SYMPTOMS = {
    "present": say("present"),
    "absent": say("absent"),
    "unclear": say("unclear"),
    "not_judged": say("not judged"),
}


def described(matrix: Matrix, entry: Entry) -> dict[str, Any]:
    """Plain data for the records."""
    row, outcome = entry.row, entry.outcome
    approved = approval(matrix.case, row) if matrix.readiness == "EXECUTION_READY" else "none"
    state = approved if outcome.state == "proposed" and approved != "none" else outcome.state
    runnable = not row.proposal.obstacle
    folder = matrix.case.evidence.folder
    return {
        "id": row.id,
        "kind": row.proposal.kind,
        "state": state,
        "status": STATES[state],
        "detail": outcome.detail,
        "standing": _standing(state, outcome.detail),
        "purpose": row.proposal.purpose,
        "baseline": row.baseline_name,
        "change": change(entry) if runnable else None,
        "expected": _EXPECTED[row.proposal.kind] if runnable else None,
        "cost": _cost(matrix, entry) if runnable else None,
        "rollback": _rollback(entry) if runnable else None,
        "attempts": [
            {
                "path": seen.attempt.folder.relative_to(folder).as_posix(),
                "trial": TRIALS[seen.attempt.record.trial],
                "symptom": _SYMPTOMS[seen.symptom],
                "detail": seen.detail,
            }
            for seen in entry.observed
        ],
    }


def _standing(state: str, detail: Text | None) -> Text:
    """With the detail, unless the attempts give that."""
    if detail is None or state in ("verified", "refuted", "reproduced", "collected"):
        return STATES[state]
    return say("{status}. {detail}", status=STATES[state], detail=detail)


def change(entry: Entry) -> Text:
    changes = [_change(one) for one in entry.row.proposal.changes]
    return say("{parts}", parts=changes) if changes else say("change nothing")


def _change(one: Change) -> Text:
    if one.scope == "widen":
        return say("compute `{name}` in higher precision", name=one.key)
    if one.scope == "algorithms":
        return say("call `{name}(True)`", name=one.key)
    if one.scope == "nodes":
        return say("run on `{nodes}`", nodes=one.after)
    if one.scope == "dump":
        values = {"step": _steps(one.after["step"]), "level": one.after["level"]}
        return say(
            "dump `{task}` of step {step} at level {level}", task=one.after["task"], **values
        )
    return _setting(one, one.after)


def _steps(listed: list[Any]) -> str:
    return format_ranges(listed) if all(isinstance(step, int) for step in listed) else listed[0]


def _setting(one: Change, value: Any) -> Text:
    if value is None or value is False:
        return say("remove `{key}`", key=one.key)
    if value is True:
        return say("add `{key}`", key=one.key)
    between = "=" if one.scope == "env" else " "
    setting = f"{one.key}{between}{masked(value, one.key)}"
    return say("set `{setting}`", setting=setting)


def _rollback(entry: Entry) -> Text:
    undone = [
        say("run on `{nodes}`", nodes=one.before)
        if one.scope == "nodes"
        else _setting(one, one.before)
        for one in entry.row.proposal.changes
        if one.scope in ("env", "flag", "nodes")
    ]
    return say("{parts}", parts=undone) if undone else say("none needed: no file changes")


def _cost(matrix: Matrix, entry: Entry) -> Text:
    row, route = entry.row, matrix.case.symptom.route
    least = len(row.roles("change", route))
    most = sum(len(row.roles(trial, route)) for trial in row.trials) * matrix.runs_per_trial
    jobs = f"{least}-{most}" if most > least else least
    limit = matrix.case.settings.launch.time_limit
    time = f"{limit // 60} min" if limit % 60 == 0 else f"{limit} s"
    if row.setup("change").dump:
        return say("{jobs} job(s) with a dump, up to {time} each", jobs=jobs, time=time)
    return say("{jobs} job(s), up to {time} each", jobs=jobs, time=time)


def granularity(entry: Entry) -> str:
    one = entry.row.proposal.changes[0]
    if one.scope == "widen":
        return "module" if one.key.startswith("Module.") else "api"
    return {"env": "environment", "nodes": "node"}.get(one.scope, "configuration")


def root_cause(entry: Entry) -> dict[str, Any]:
    """As result.json gives it."""
    one = entry.row.proposal.changes[0]
    before, after = (
        masked(v, one.key) if isinstance(v, str) else v for v in (one.before, one.after)
    )
    kinds = {"widen": "precision", "algorithms": "determinism"}
    kind = kinds.get(one.scope, one.scope)
    return {"row": entry.row.id, "kind": kind, "key": one.key, "before": before, "after": after}


def after_verification(entry: Entry) -> Text:
    if entry.row.id in RACE_ROWS:
        return say(
            "This setting only hides a race between streams. Keep it as a workaround, and look for "
            "memory that two streams use without waiting."
        )
    if entry.row.proposal.changes[0].scope == "widen":
        return say(
            "Make the change permanent: {change}. Then report to the operator's owner that it "
            "fails at its usual precision.",
            change=change(entry),
        )
    return say("Make the change permanent: {change}.", change=change(entry))


def next_experiment(matrix: Matrix) -> Text | None:
    """Only where experiments can run."""
    runnable = matrix.runnable()
    if matrix.readiness not in ("EXECUTION_READY", "HANDOFF_READY") or not runnable:
        return None
    entry = min(runnable, key=lambda e: _urgency(matrix, e))
    values = {"row": entry.row.id, "change": change(entry)}
    if entry.awaited:
        return say(
            "Run the scripts of `{row}`, then add their results with `ascend-diag precision "
            "receive CASE FOLDER`.",
            row=entry.row.id,
        )
    if matrix.readiness == "HANDOFF_READY":
        return say(
            "Try the experiment `{row}` ({change}): `ascend-diag precision handoff CASE FOLDER "
            "{row}`.",
            **values,
        )
    return say(
        "Try the experiment `{row}` ({change}): `ascend-diag precision approve CASE {row}`.",
        **values,
    )


def _urgency(matrix: Matrix, entry: Entry) -> int:
    """Among equals, the order of the matrix holds."""
    proposal = entry.row.proposal
    tests = (
        entry.outcome.state != "proposed",
        proposal.id == "baseline" and bool(matrix.having("inconclusive")),
        matrix.suspects_race and proposal.id in (*RACE_ROWS, "lighter-capture"),
        proposal.kind == "cause" and proposal.on_original,
        not matrix.suspects_race
        and proposal.id == "higher-precision"
        and matrix.case.symptom.route != "E08",
    )
    return (*tests, True).index(True)
