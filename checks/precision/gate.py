"""Whether the evidence can be trusted. A closed gate stops the analysis, and says why."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.precision import Diagnosis, diagnose

from ._shared import NO_DUMP_NEEDED, needs_no_dump, ranges

_NO_ROUTE = say("This diagnosis does not need it.")
_NO_DUMP = say("There is no dump.")


@check(say("New experiments can run, or the existing evidence can be analysed."), gate=True)
def readiness(case: Case) -> Result:
    found = diagnose(case)
    state, missing = found.readiness
    if state == "EXECUTION_BLOCKED" and (found.route != "none" or not found.runs["target"].exists):
        text = say("No experiment can run, so nothing can be confirmed (`EXECUTION_BLOCKED`).")
        remedy = say(
            "To analyse only the files that you have, set `launch.execution` to `offline` in "
            "case.yaml."
        )
        return Result.failed(Finding(id="execution_blocked", text=text, remedy=remedy))
    if missing:
        text = say(
            "Experiments cannot start until case.yaml gives `{keys}` (`{state}`).",
            state=state,
            keys=[f.key for f in missing],
        )
        return Result.warned(Finding(id="launch_unknown", text=text))
    return Result.passed(say("The state of this case is `{state}`.", state=state))


@check(
    say("A mismatch has a golden run to be measured against."), gate=True, needs=["evidence_found"]
)
def golden_available(case: Case) -> Result:
    found = diagnose(case)
    if found.runs["golden"] not in found.runs_needed:
        return Result.skipped(_NO_ROUTE)
    if found.runs["golden"].exists:
        return Result.passed(say("A golden run is present."))
    text = say(
        "Finding a mismatch needs a golden run: the same job on a device that you trust, such as a "
        "GPU. None was given."
    )
    remedy = say(
        "Train there with the same weights, data and settings. Give its log with `--golden`, or "
        "save it as `golden/train.log` in a case."
    )
    return Result.failed(Finding(id="no_golden", text=text, remedy=remedy))


@check(
    say("The repeat has the target's seeds, data, weights and settings."),
    gate=True,
    needs=["evidence_found"],
)
def repeat_controlled(case: Case) -> Result:
    found = diagnose(case)
    if found.route != "E08":
        return Result.skipped(_NO_ROUTE)
    remedy = say(
        "Run the job again with the same seeds, data, weights and settings. Give its files with "
        "`--repeat`, or as `repeat/` in a case."
    )
    if not found.runs["repeat"].exists:
        text = say(
            "Finding why runs differ needs a second run of the same job, and none was given."
        )
        return Result.failed(Finding(id="no_repeat", text=text, remedy=remedy))
    findings = [
        ("repeat_differs", d.finding) for d in found.differences("repeat") if d.defines_the_job
    ]
    for first in found.candidates[:1]:
        if first.cause in ("data", "weights") and not found.began_before_dump:
            findings.append(("repeat_inputs_differ", first.finding))
    if not findings:
        return Result.passed(say("The repeat appears to be the same job as the target."))
    return Result.failed(*(f.model_copy(update={"id": n, "remedy": remedy}) for n, f in findings))


@check(
    say("The dumps that are needed exist, can be read and are complete."),
    gate=True,
    needs=["golden_available", "repeat_controlled"],
)
def dump_intact(case: Case) -> Result:
    found = diagnose(case)
    if found.route == "unsupported" and not found.candidates:
        return Result.skipped(_NO_ROUTE)
    if needs_no_dump(found):
        return Result.skipped(NO_DUMP_NEEDED)
    findings = [finding for run in found.runs_relied_on for finding in run.damage]
    undumped = [run.label for run in found.runs_needed if not run.dumped]
    if undumped and not findings and found.route != "none":
        lack = say("There is no dump of {run}.", run=undumped[0])
        text = say(
            "A log shows when a problem begins, but only an msprobe dump shows where. {lack}",
            lack=say("Neither run has one.") if undumped[1:] else lack,
        )
        findings = [Finding(id="no_dump", text=text, remedy=found.dump_advice)]
    if findings:
        return Result.failed(*findings)
    count = sum(len(ranks) for run in found.runs_relied_on for ranks in run.dumped.values())
    if not count:
        return Result.skipped(_NO_DUMP)
    return Result.passed(say("Dumps read: {count}. All are complete.", count=count))


@check(say("Every rank has a dump of every dumped step."), gate=True, needs=["evidence_found"])
def ranks_complete(case: Case) -> Result:
    found = diagnose(case)
    if not any(run.dumped for run in found.runs.values()):
        return Result.skipped(_NO_DUMP)
    remedy = say(
        "Copy the dump from every node, as the fault may begin on a missing rank. If you left "
        "ranks out on purpose, set `ranks` in case.yaml."
    )
    gaps = [
        say(
            "The dump of {run} lacks rank {ranks} in step {steps}. The job had {size} ranks.",
            run=run.label,
            size=run.world_size,
            ranks=ranges(rank for ranks in missing.values() for rank in ranks),
            steps=ranges(missing),
        )
        for run in found.runs_relied_on
        if (missing := run.missing_ranks)
    ]
    if gaps:
        return Result.failed(*(Finding(id="ranks_missing", text=t, remedy=remedy) for t in gaps))
    ranks = (r for run in found.runs.values() for ranks in run.dumped.values() for r in ranks)
    return Result.passed(say("Ranks present: {ranks}.", ranks=ranges(ranks)))


@check(
    say("The dumped steps include the one in which the symptom begins."),
    gate=True,
    needs=["dump_intact"],
)
def window_covers_onset(case: Case) -> Result:
    found = diagnose(case)
    if exempt := _exempt(found):
        return exempt
    shared = set.intersection(*(set(run.dumped) for run in found.runs_needed))
    if not found.misses_onset:
        return Result.passed(say("The dumps cover step {steps}.", steps=ranges(shared)))
    fault = found.faults[0]
    onset = fault.dumped_onset or fault.plain_onset
    if not shared:
        text = say("The runs have no dumped step in common, so their dumps cannot be compared.")
    elif onset:
        text = say(
            "The dumps cover step {steps}, and miss the step in which the problem begins.",
            steps=ranges(shared),
        )
    else:
        text = say(
            "The dumps cover step {steps}, but the weights are already wrong when they begin.",
            steps=ranges(shared),
        )
    sources, remedy = onset.sources if onset else [], found.dump_advice
    return Result.failed(Finding(id="onset_not_dumped", text=text, sources=sources, remedy=remedy))


@check(
    say("The symptom is still there when the job runs under msprobe."),
    gate=True,
    needs=["dump_intact", "ranks_complete"],
)
def symptom_reproduced(case: Case) -> Result:
    found = diagnose(case)
    if exempt := _exempt(found):
        return exempt
    if found.reproduced is None:
        return Result.skipped(
            say(
                "This needs both `train.log` and `dump.log`, up to the step in which the symptom "
                "begins."
            )
        )
    if found.reproduced:
        return Result.passed(say("The run under msprobe shows the symptom too."))
    onset = found.faults[0].plain_onset
    text = say(
        "The problem disappears under msprobe, so the dump shows a healthy run. Dumping slows the "
        "device down, which can hide a race between streams."
    )
    remedy = say(
        "Rerun without msprobe under `ASCEND_LAUNCH_BLOCKING=1`. If that cures it too, suspect a "
        "race; if not, dump again with `msprobe_config.json`."
    )
    log = found.runs["target"].logs.get("instrumented")
    sources = [*(onset.sources if onset else []), *filter(None, [log])]
    return Result.failed(Finding(id="symptom_vanished", text=text, sources=sources, remedy=remedy))


@check(
    say("The runs have steps in common, and their dumped calls can be matched."),
    gate=True,
    needs=["dump_intact"],
)
def runs_comparable(case: Case) -> Result:
    found = diagnose(case)
    other = found.runs["repeat" if found.route == "E08" else "golden"]
    coverage = other.coverage
    if found.route == "none" and other.exists and not (coverage or other.compared):
        text = say("The target and the golden run have no logged or dumped step in common.")
        remedy = say("Give both runs a log, or a dump, of the same steps.")
        return Result.failed(Finding(id="nothing_in_common", text=text, remedy=remedy))
    ours, theirs = found.runs["target"].world_size, other.world_size
    unlike = ours != theirs and found.runs["target"].dumped.keys() & other.dumped.keys()
    if found.route in ("E04", "unsupported") or not (coverage or unlike):
        return Result.skipped(say("No dumps are compared."))
    # A golden run of another layout is pooled, which takes all of its ranks.
    if not coverage or (unlike and other.role == "repeat"):
        text = say(
            "The target has {ours} ranks and {run} has {theirs}, so their tensors cannot be "
            "matched rank by rank.",
            ours=ours,
            run=other.label,
            theirs=theirs,
        )
        remedy = say("Dump every rank of both runs. A repeat needs the same parallel layout.")
        return Result.failed(Finding(id="world_sizes_differ", text=text, remedy=remedy))
    text = say(
        "{compared} of the target's {records} dump records could be compared with {run}.",
        compared=coverage.compared,
        records=coverage.records,
        run=other.label,
    )
    if coverage.pooled:
        text = say(
            "{first} The runs split a step differently, so micro-batches and ranks were combined "
            "first.",
            first=text,
        )
    if coverage.suffices:
        return Result.passed(text)
    remedy = say(
        "Dump every micro-batch of both runs, at the same level and with statistics. If module "
        "names differ, give `mapping` in case.yaml."
    )
    return Result.failed(Finding(id="records_unpaired", text=text, remedy=remedy))


def _exempt(found: Diagnosis) -> Result | None:
    if found.route in ("none", "unsupported"):
        return Result.skipped(_NO_ROUTE)
    return Result.skipped(NO_DUMP_NEEDED) if needs_no_dump(found) else None
