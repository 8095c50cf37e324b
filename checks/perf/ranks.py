"""Whether some ranks hold the others up. They need no kernels, and never fail a run."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf import diagnose

_ONE_RANK = say("The profile does not hold several ranks of one job.")


@check(say("Every rank of the job has the step."))
def complete(case: Case) -> Result:
    if not _has_ranks(case):
        return Result.skipped(_ONE_RANK)
    ranks = diagnose(case).rank_comparison
    if not ranks.missing:
        return Result.passed(say("Ranks compared: {count}.", count=len(ranks.times)))
    text = say(
        "{count} of the job's ranks are not in the profile, and the slow one may be among them: "
        "{ranks}.",
        count=len(ranks.missing),
        ranks=ranks.missing[:16],
    )
    remedy = say("Add their `step_trace_time.csv` and `profiler_info_*.json` of the same step.")
    return Result.warned(Finding(id="ranks_missing", text=text, remedy=remedy))


@check(say("No card, host, link or pipeline stage keeps the other ranks waiting."))
def balanced(case: Case) -> Result:
    if not _has_ranks(case) or len((ranks := diagnose(case).rank_comparison).times) < 2:
        return Result.skipped(_ONE_RANK)
    if ranks.imbalances:
        return Result.warned(*map(ranks.finding, ranks.imbalances))
    return Result.passed(
        say("None of the {count} ranks holds the others up.", count=len(ranks.times))
    )


def _has_ranks(case: Case) -> bool:
    """Step tables alone will do, so these checks cannot simply need the gates on kernels."""
    gate = case.record("input::step_readable")
    if gate.result.status == "failed" or gate.blocked_by not in (None, "profile_found"):
        return False
    refusal = case.record("input::profile_found").result.findings
    if refusal and refusal[0].id != "no_profile":
        return False
    profile = diagnose(case).profile
    return profile.is_one_job and len(profile.all_captures) > 1
