"""What the logs show by themselves."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.triage import diagnose

NEEDS = ["evidence_found"]


@check(say("No process reports a failure."), needs=NEEDS)
def no_failure(case: Case) -> Result:
    found = diagnose(case)
    if seen := [claim.finding("failure") for claim in found.about("failure")]:
        return Result.failed(*seen) if found.shows_trouble else Result.warned(*seen)
    if found.logs == found.empty_logs:
        return Result.skipped(say("There is no log to read."))
    return Result.passed()


@check(say("Where several ranks failed, it is clear which was first."), needs=NEEDS)
def first_rank(case: Case) -> Result:
    found = diagnose(case)
    said = found.about("ranks")
    if said and (found["first_rank"] is not None or not found.shows_trouble):
        return Result.passed(said[0].text)
    if said:
        return Result.warned(*(claim.finding("first_rank_unclear") for claim in said))
    if len(found.waiting_ranks) > 1:
        text = say("Every rank timed out, and none shows why.")
        return Result.warned(Finding(id="first_rank_unclear", text=text))
    return Result.skipped(say("No failure names its rank."))


@check(say("The job is not stuck in a loop that prints the same line over and over."), needs=NEEDS)
def no_livelock(case: Case) -> Result:
    found = diagnose(case)
    if found["livelock"]:
        return Result.failed(*(claim.finding("livelock") for claim in found.about("livelock")))
    if not found.has_timestamps:
        return Result.skipped(say("The logs have no timestamps."))
    return Result.passed()


@check(say("The flight recorder shows no collective that ranks wait in."), needs=NEEDS)
def no_hang(case: Case) -> Result:
    found = diagnose(case)
    if not found.recorded_ranks:
        return Result.skipped(say("There is no flight recorder dump."))
    if not found["hang"]:
        return Result.passed()
    seen = [claim.finding("hang") for claim in found.about("hang")]
    # Where the logs or the symptom report the failure, this only explains it.
    is_known = found["reading"] or found["livelock"] or found.routed_by != "logs"
    return Result.warned(*seen) if is_known else Result.failed(*seen)
