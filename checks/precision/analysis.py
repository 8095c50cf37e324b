"""The symptom analyses: each names the first place at which its route's symptom arises."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.precision import Diagnosis, diagnose

from ._shared import NO_DUMP_NEEDED, needs_no_dump, ranges

_GATES = [
    "readiness",
    "dump_intact",
    "ranks_complete",
    "window_covers_onset",
    "symptom_reproduced",
    "runs_comparable",
]
_OTHER_ROUTE = say("The case shows a different kind of problem.")


@check(say("No dumped call produces NaN or Inf (E04)."), needs=_GATES)
def nonfinite_origin(case: Case) -> Result:
    found = diagnose(case)
    if found.route == "E04":
        return _locate(found)
    if found.set_aside is None:
        return Result.skipped(say("There is no dump."))
    masks, stale = found.set_aside
    return Result.passed(
        say(
            "No dumped call produces NaN or Inf. Ignored as harmless: {masks} with masks, {stale} "
            "with uninitialised buffers.",
            masks=masks,
            stale=stale,
        )
    )


@check(
    say("No call returns a different result from the same inputs in the repeat (E08)."),
    needs=_GATES,
)
def first_unrepeatable(case: Case) -> Result:
    found = diagnose(case)
    if found.route == "E08":
        return _locate(found)
    coverage = found.runs["repeat"].coverage
    compared = coverage.compared if coverage else 0
    if found.route == "E04" or not compared:
        return Result.skipped(_OTHER_ROUTE if compared else say("There is no dump of a repeat."))
    return Result.passed(
        say(
            "All {count} dump records that were compared with the repeat are equal.", count=compared
        )
    )


@check(
    say("No dumped call differs from the golden run by more than rounding (E01, E02)."),
    needs=_GATES,
)
def first_divergence(case: Case) -> Result:
    found = diagnose(case)
    coverage = found.runs["golden"].coverage
    if found.route in ("E01", "E02"):
        return _locate(found)
    if found.route != "none" or not coverage:
        return Result.skipped(
            _OTHER_ROUTE if coverage else say("There is no dump of a golden run.")
        )
    return Result.passed(
        say(
            "All {count} dump records that were compared with the golden run agree, within "
            "`{dtype}` rounding.",
            count=coverage.compared,
            dtype=coverage.dtype,
        )
    )


@check(say("The fault is followed through collectives to its rank and node."), needs=_GATES)
def origin_rank(case: Case) -> Result:
    found = diagnose(case)
    ranks = {rank for ranks in found.runs["target"].dumped.values() for rank in ranks}
    ranks &= set(found.settings.ranks or ranks)
    if not found.candidates or len(ranks) < 2 or found.route == "unsupported":
        return Result.skipped(say("There is no fault to follow across ranks."))
    origins = {candidate.rank for candidate in found.candidates}
    if origins == ranks:
        return Result.passed(
            say("It begins on every rank at once, so no single rank or node is to blame.")
        )
    text = say("It begins on rank {origins}.", origins=ranges(origins))
    if inherited := found.faults[0].inherited:
        text = say(
            "{first} It reaches rank {later} only later, at `{key}`.",
            first=text,
            later=ranges(later.rank for later in inherited),
            key=inherited[0].api,
        )
    remedy = say(
        "If every rank runs the same code, move that rank to another device: a fault that stays "
        "with the device is hardware."
    )
    return Result.warned(Finding(id="single_origin", text=text, remedy=remedy))


@check(
    say("No output or gradient jumps far above its size in earlier steps."),
    needs=["evidence_found"],
)
def steps_steady(case: Case) -> Result:
    found = diagnose(case)
    if anomalous := _anomalous(found, "spike", "nonfinite"):
        return anomalous
    if not (count := found.steps_compared("spike")):
        return Result.skipped(
            say(
                "This needs four dumped or monitored steps, and is left out when there is a golden "
                "dump."
            )
        )
    return Result.passed(
        say(
            "No output or gradient jumps in the {count} step(s) compared with earlier ones.",
            count=count,
        )
    )


@check(say("Ranks that hold the same parameter hold the same values."), needs=["evidence_found"])
def replicas_agree(case: Case) -> Result:
    found = diagnose(case)
    if anomalous := _anomalous(found, "replicas_differ"):
        return anomalous
    if not (count := found.steps_compared("replicas_differ")):
        return Result.skipped(
            say(
                "This needs the parameters of several ranks, and is left out when there is a "
                "golden dump."
            )
        )
    return Result.passed(
        say(
            "Ranks that share a parameter hold the same values in the {count} step(s) compared.",
            count=count,
        )
    )


@check(say("A collective leaves all its ranks with the same result."), needs=["evidence_found"])
def collectives_agree(case: Case) -> Result:
    found = diagnose(case)
    if anomalous := _anomalous(found, "collective_disagrees"):
        return anomalous
    if not (count := found.steps_compared("collective_disagrees")):
        return Result.skipped(
            say(
                "This needs the collectives of several ranks, and is left out when there is a "
                "golden dump."
            )
        )
    return Result.passed(
        say(
            "Collectives give all ranks the same result in the {count} step(s) compared.",
            count=count,
        )
    )


@check(say("Saturation mode is off, so overflow shows as Inf and NaN."), needs=["evidence_found"])
def saturation_mode(case: Case) -> Result:
    mode = diagnose(case).runs["target"].variable("INF_NAN_MODE_ENABLE")
    if mode is None:
        return Result.skipped(say("`INF_NAN_MODE_ENABLE` is not recorded."))
    if mode != "0":
        return Result.passed(say("Overflow shows as Inf and NaN."))
    text = say(
        "With `INF_NAN_MODE_ENABLE=0`, Inf becomes the largest finite number and NaN becomes 0, "
        "so an overflow can pass unseen."
    )
    return Result.warned(
        Finding(
            id="saturation_mode",
            text=text,
            remedy=say("Rerun with `INF_NAN_MODE_ENABLE=1` if the device allows it."),
        )
    )


@check(say("The loss scaler skipped no step for overflow."), needs=["evidence_found"])
def loss_scale(case: Case) -> Result:
    found = diagnose(case)
    if not (logs := found.runs["target"].logs):
        return Result.skipped(say("There is no log."))
    if not found.skipped_steps:
        return Result.passed(say("The loss scaler skipped no step."))
    text = say(
        "The loss scaler skipped step {steps} for overflow, and training went on. That is routine "
        "in fp16, and is not counted as a fault.",
        steps=ranges(found.skipped_steps),
    )
    return Result.warned(Finding(id="loss_scale_overflow", text=text, sources=[*logs.values()][:1]))


def _anomalous(found: Diagnosis, *kinds: str) -> Result | None:
    """Beside a fault of another route, an anomaly is a further sign and not the finding."""
    if not (findings := [a.finding for a in found.anomalies if a.kind in kinds]):
        return None
    decides = found.faults[0].finding.id == "unsupported_anomaly"
    return Result.failed(*findings) if decides else Result.warned(*findings)


def _locate(found: Diagnosis) -> Result:
    if needs_no_dump(found):
        return Result.skipped(NO_DUMP_NEEDED)
    if not found.candidates:
        text = say("The logs show the problem, but none of the dumped calls does.")
        remedy = say(
            "Move the loss, gradient reduction and optimizer between msprobe's `start()` and "
            "`stop()`, and dump again with `msprobe_config.json`."
        )
        return Result.failed(Finding(id="no_place", text=text, remedy=remedy))
    return Result.failed(found.candidates[0].finding)
