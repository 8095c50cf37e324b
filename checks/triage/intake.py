"""What the case brings, and what is missing from it."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import KnowledgeBase, diagnose

NEEDS = ["evidence_found"]


@check(say("The knowledge base, with all that was added to it, can be used."), gate=True)
def knowledge_loaded(case: Case) -> Result:
    knowledge = case.load(KnowledgeBase)
    if knowledge.left_out:
        return Result.warned(*(remark.finding(case.folder) for remark in knowledge.left_out))
    return Result.passed(say("{count} entries.", count=len(knowledge.entry_ids)))


@check(
    say("There are logs, or a symptom that reports trouble."), gate=True, needs=["knowledge_loaded"]
)
def evidence_found(case: Case) -> Result:
    found = diagnose(case)
    if found.logs != found.empty_logs or found.recorded_ranks or found.shows_trouble:
        return Result.passed(say("Files read: {count}.", count=len(found.logs)))
    if found.unreadable:
        raise found.unreadable[0]
    if gaps := found.passed_over[:5]:
        lacks = (Finding(id="no_evidence", text=g.describe(), remedy=g.remedy) for g in gaps)
        return Result.failed(*lacks)
    text = say("There is no log to read.")
    remedy = say("Give the job's logs: as paths, in the case folder, or under `logs` in case.yaml.")
    if found.empty_logs:
        text = say("Every log is empty: `{files}`.", files=found.empty_logs[:3])
        remedy = say("Copy the logs again, and make sure that they include standard error.")
    return Result.failed(Finding(id="no_evidence", text=text, remedy=remedy))


@check(say("Every log can be read to its end."), needs=NEEDS)
def files_readable(case: Case) -> Result:
    found = diagnose(case)
    if found.unreadable:
        return Result.failed(*(problem.finding(case.folder) for problem in found.unreadable))
    if not found.logs:
        return Result.skipped(say("There is no log to read."))
    if found.empty_logs:
        text = say("These logs are empty: `{files}`.", files=found.empty_logs[:8])
        return Result.warned(Finding(id="empty_log", text=text))
    return Result.passed()


@check(say("The framework, versions and platform are known, as far as they matter."), needs=NEEDS)
def context_known(case: Case) -> Result:
    found = diagnose(case)
    if not found.shows_trouble:
        return Result.skipped(say("Nothing went wrong."))
    missing = [claim.finding("context_missing") for claim in found.about("context")]
    return Result.warned(*missing) if missing else Result.passed()


@check(say("The versions are ones that were released together."), needs=NEEDS)
def versions_paired(case: Case) -> Result:
    found = diagnose(case)
    if doubts := found.about("versions"):
        return Result.warned(*(doubt.finding("versions_unpaired") for doubt in doubts))
    if len(found["versions"]) < 2:
        return Result.skipped(say("Fewer than two versions are known."))
    return Result.passed()


@check(say("No earlier diagnosis is about the same problem."), needs=NEEDS)
def earlier_traces(case: Case) -> Result:
    found = diagnose(case)
    notes = [claim.finding("similar_trace") for claim in found.about("similar_traces")]
    notes += [problem.finding(case.folder) for problem in found.damaged_traces]
    if notes:
        return Result.warned(*notes)
    if not found.traces:
        return Result.skipped(say("No earlier diagnosis is recorded."))
    return Result.passed()
