"""What the case holds, and what is known about the job."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.precision import Fact, diagnose


@check(say("The target run has a log or a dump."), gate=True)
def evidence_found(case: Case) -> Result:
    found = diagnose(case)
    if found.runs["target"].exists:
        runs = [run.label for run in found.runs.values() if run.exists]
        return Result.passed(say("Found {runs}.", runs=runs))
    nothing = Finding(
        id="no_evidence",
        text=say("No training log or dump of the run to diagnose could be read."),
        remedy=say(
            "Give a log that prints the loss, or msprobe's dump folder. In a case, they go to "
            "`target/train.log` and `target/dump/`."
        ),
    )
    return Result.failed(*found.unreadable, nothing)


@check(say("Every log, configuration and environment file can be read."), needs=["evidence_found"])
def files_readable(case: Case) -> Result:
    if problems := diagnose(case).unreadable:
        return Result.failed(*problems)
    return Result.passed(say("Every file was read."))


@check(say("The number of ranks and nodes is known."))
def topology(case: Case) -> Result:
    return _judge(diagnose(case).facts("topology"))


@check(say("The entry point and the launch command are known."))
def launch(case: Case) -> Result:
    return _judge(diagnose(case).facts("launch"))


@check(say("The container or conda environment is known."))
def runtime_environment(case: Case) -> Result:
    return _judge(diagnose(case).facts("runtime_environment"))


@check(say("The symptom is stated, or the evidence shows it."))
def symptom(case: Case) -> Result:
    return _judge(diagnose(case).facts("symptom"))


@check(say("It is known whether the symptom comes back in every run."))
def reproducibility(case: Case) -> Result:
    return _judge(diagnose(case).facts("reproducibility"))


@check(say("There is a golden run, or none is needed."))
def baseline(case: Case) -> Result:
    return _judge(diagnose(case).facts("baseline"))


@check(say("It is known whether the nodes share a file system."))
def shared_storage(case: Case) -> Result:
    return _judge(diagnose(case).facts("shared_storage"))


@check(say("It is known how the job is started on its nodes."))
def scheduler(case: Case) -> Result:
    return _judge(diagnose(case).facts("scheduler"))


def _judge(facts: list[Fact]) -> Result:
    """An open question never fails a run; a gate closes if the analysis needs the answer."""
    unknown = [fact for fact in facts if fact.status == "unknown"]
    questions = [
        Finding(
            id="open_question",
            text=f.question,
            remedy=say("Answer under `{key}` in case.yaml.", key=f.key),
        )
        for f in unknown
    ]
    if any(not fact.for_experiments_only for fact in unknown):
        return Result.warned(*questions)
    if unknown:
        return Result.skipped(say("Unknown, and needed only for new experiments."))
    known = [say("{label}: {value}", label=f.label, value=f.value) for f in facts if f.value]
    if not known:
        return Result.skipped(say("Does not apply to this case."))
    return Result.passed(say("{facts}", facts=known))
