"""An independent review. It reads the checks' records, and grants only what they support."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, CheckRecord, Finding, Result, check, say
from pytest_ascend_diag.precision import diagnose

from ._shared import GATES

_ANALYSES = {
    "E04": "nonfinite_origin",
    "E08": "first_unrepeatable",
    "E01": "first_divergence",
    "E02": "first_divergence",
}
_BLAMES_THE_CALL = ("kernel", "communication", "random")


@check(say("The suspected call is in the cited dump, and its tensors support the stated cause."))
def candidate_supported(case: Case) -> Result:
    if not _is_located(case):
        return Result.skipped(say("No call is suspected."))
    found = diagnose(case)
    first, sources = found.candidates[0], found.candidates[0].finding.sources
    if not found.is_in_dump(first):
        text = say("The cited dump does not hold `{key}`.", key=first.api)
        remedy = say("Diagnose again once the files no longer change.")
        return Result.failed(
            Finding(id="candidate_not_in_dump", text=text, sources=sources, remedy=remedy)
        )
    bad_input = any(s.startswith(("input.", "kwargs.", "parameters.")) for s in first.bad_slots)
    if first.tensor not in first.bad_slots or (first.cause in _BLAMES_THE_CALL and bad_input):
        text = say(
            "The tensors of `{key}` do not support the cause `{cause}`.",
            key=first.api,
            cause=first.cause,
        )
        remedy = say("Dump that call's tensors, and diagnose again.")
        return Result.failed(
            Finding(id="cause_unsupported", text=text, sources=sources, remedy=remedy)
        )
    return Result.passed(say("The dump supports the suspicion."))


@check(
    say("The evidence leaves no risk that the conclusion is wrong or incomplete."),
    needs=["evidence_found"],
)
def open_risks(case: Case) -> Result:
    if findings := diagnose(case).risks:
        return Result.warned(*findings)
    return Result.passed(say("No risk was found."))


@check(
    say(
        "One change removes the symptom, undoing it brings the symptom back, and the rerun is "
        "clean."
    ),
    needs=[*GATES, "readiness"],
)
def root_cause(case: Case) -> Result:
    found = diagnose(case).experiments
    if found.verified:
        return Result.passed(
            say("One change removes the symptom: {change}.", change=found.verified.change)
        )
    findings = [
        Finding(
            id=f"hypothesis_{row.state}",
            text=say(
                "Experiment `{row}` ({change}) verifies nothing: {status}. {detail}",
                row=row.id,
                change=row.change,
                status=row.status,
                detail=row.detail,
            ),
        )
        for row in found.rows.values()
        if row.state in ("refuted", "inconclusive", "unconfirmed")
    ]
    return (
        Result.warned(*findings) if findings else Result.skipped(say("No cause has been tested."))
    )


@check(say("The checks support a conclusion: a root cause, a strong candidate, or no anomaly."))
def conclusion(case: Case) -> Result:
    clean = _route(case) == "none"
    reviewed = [case.record("review::candidate_supported"), *case.closed_gates()]
    # An unreadable file may be the one that shows the anomaly.
    reviewed += [case.record("intake::files_readable")] * clean
    objections = [record for record in reviewed if record.result.status == "failed"]
    if case.record("review::root_cause").result.status == "passed":
        return Result.passed(say("Verified root cause."))
    if _is_located(case) and not objections:
        return Result.passed(say("Strong candidate: only an experiment can verify it."))
    if clean and not objections:
        return Result.passed(say("No anomaly."))
    obstacle = next(iter(objections), _analysis(case) or case.record("route::unsupported"))
    text = say("Insufficient evidence: see `{check}`.", check=obstacle.id)
    return Result.failed(Finding(id="insufficient_evidence", text=text))


def _route(case: Case) -> str | None:
    chosen = case.record("route::chosen")
    return None if chosen.blocked_by or chosen.result.status == "failed" else diagnose(case).route


def _analysis(case: Case) -> CheckRecord | None:
    name = _ANALYSES.get(_route(case) or "")
    return case.record(f"analysis::{name}") if name else None


def _is_located(case: Case) -> bool:
    analysis = _analysis(case)
    return bool(analysis and analysis.result.status == "failed" and diagnose(case).candidates)
