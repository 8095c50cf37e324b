"""What to do, and how far to trust it."""

from __future__ import annotations

import itertools
import shlex
from collections.abc import Iterator

from ..._model.errors import shown_path
from ..._model.text import Text, say
from .._analysis.gaps import DataGap, Procedure
from .._analysis.lookup import Candidate
from .._analysis.source_search import SourceSearch
from .._analysis.stacks import USER
from .._investigation import Investigation
from .._knowledge.schema import Words
from . import hang
from .claims import subject

_SIDE_EFFECTS = {
    "requires-restart": say("it needs a restart"),
    "requires-code-change": say("it changes code"),
    "requires-config-change": say("it changes the configuration"),
    "requires-driver-upgrade": say("it needs a driver upgrade and a reboot"),
    "lowers-throughput": say("it lowers throughput"),
}
_ROLLBACKS = {
    "env-var": say("Restore the variable's earlier value, or unset it."),
    "config-change": say("Restore the earlier setting."),
    "install": say("Save `pip freeze` or the image's tag first, and go back to that."),
    "code-patch": say("Revert the edit."),
    "pending-investigation": say("Undo any setting that you changed for the search."),
}
_DATA = {
    "errors": say("error lines"),
    "traceback": say("a Python stack"),
    "plog": say("CANN's own logs (plog)"),
    "ranks": say("the logs of several ranks"),
    "versions": say("the versions"),
    "steps": say("losses and gradient norms"),
    "dump": say("a dump"),
    "profile": say("a profile"),
}
HALT = say(
    "Halt the job, tell its owner, and keep the logs, checkpoints and node as they are. Do not "
    "patch, restart or resume until the latest checkpoint is checked."
)
RESTARTS = {
    "may_help": say("A plain restart may help."),
    "exclude_node": say("Leave the faulty node out when you restart the job."),
    "will_fail_again": say("A plain restart will not help: the job will fail again."),
    "unknown": say("The logs do not show whether a restart would help."),
}
_RESTART_REASONS = {
    "entry": say("That follows from the cause."),
    "card": say("`npu-smi` reports one of its cards as faulty."),
    "mismatch": say("The ranks issue their collectives differently."),
    "installation": say("What is installed does not change with a restart."),
    "at_start": say("The code failed before it had done any work."),
    "passing": say("The job worked until it timed out, and no rank shows a cause."),
}
HOW_TO_RECORD = say(
    "To learn which rank holds the others up, turn on the flight recorder, which logs every "
    "collective. Set `TORCH_HCCL_TRACE_BUFFER_SIZE=2000`, `TORCH_HCCL_DUMP_ON_TIMEOUT=1` and "
    "`TORCH_HCCL_ENABLE_MONITORING=1`, and keep `TORCH_HCCL_HEARTBEAT_TIMEOUT_SEC` below "
    "`HCCL_EXEC_TIMEOUT`. After the next timeout, add the files whose prefix is "
    "`TORCH_HCCL_DEBUG_INFO_TEMP_FILE` to the logs."
)
STABILISE = [
    say("Roll back whatever changed in the last 24 to 48 hours."),
    say("Run `npu-smi info` on every node, and take out any card that is not `OK`."),
    say("Copy the logs and `~/ascend/log/` aside, and note which layer the stack ends in."),
    say("Restore service: restart, lower the load, or resume from the last good checkpoint."),
    say(
        "Look for the cause once service is back: run again without calling it urgent, or with "
        "`emergency: false` in case.yaml."
    ),
]
ESCALATED = say(
    "Hand the case to a person, with its record from the `traces/` folder: two fixes were "
    "applied, and neither helped."
)


def command(found: Investigation, verb: str, *words: str) -> str:
    head = ["ascend-diag", "triage", verb, *words]
    return shlex.join([*head, "--state", str(found.state)])


def cause_of(candidate: Candidate) -> Text:
    return candidate.entry.cause.text(candidate.proof.groups)


def must_halt(hit: Candidate | None) -> bool:
    return bool(hit and hit.entry.severity == "data-loss-risk")


def fixes_of(hit: Candidate) -> list[Text]:
    """The severity gate: where data may be corrupt, no patch is given."""
    return [HALT] if must_halt(hit) else [fix.text(hit.proof.groups) for fix in _fixes(hit)]


def first_fix(hit: Candidate) -> Text:
    return HALT if must_halt(hit) else _fixes(hit)[0].opening(hit.proof.groups)


def _fixes(hit: Candidate) -> list[Words]:
    steps = (s.step.fix_on_mismatch for s in hit.steps if s.calls_for_fix)
    return [*filter(None, steps)] or [hit.entry.fix]


def premises(hit: Candidate) -> list[Text]:
    found = [
        say("that {name} is `{wanted}`", name=subject(fit), wanted=fit.wanted)
        for fit in hit.fits
        if fit.holds is None
    ]
    return found + [step.ask.text() for step in hit.open_steps]


def step_zero(hit: Candidate) -> Text:
    return say(
        "Check this first, as the logs do not show it: {premises} (if not, go to plan B below).",
        premises=premises(hit),
    )


def fix_steps(hit: Candidate) -> Iterator[Text]:
    entry = hit.entry
    if must_halt(hit):
        yield from fixes_of(hit)
        yield say("No patch is given, as the results or checkpoints may be corrupt.")
        return
    if premises(hit):
        yield step_zero(hit)
    yield from fixes_of(hit)
    if entry.fix_type == "code-patch":
        yield say("This changes code, so have someone review it.")
    if entry.source_ref:
        yield say("In the source: `{place}`", place=" ".join(entry.source_ref.values()))
    if entry.side_effects and entry.severity != "benign":
        effects = [_SIDE_EFFECTS.get(effect, effect) for effect in entry.side_effects]
        yield say(
            "Side effects: {effects}. If others depend on the job, agree on a time first.",
            effects=effects,
        )
    elif effects := [_SIDE_EFFECTS.get(effect, effect) for effect in entry.side_effects]:
        yield say("Side effects: {effects}.", effects=effects)
    own = next(
        filter(None, [*(s.step.rollback for s in hit.steps if s.calls_for_fix), entry.rollback]),
        None,
    )
    yield say("Rollback: {how}", how=own.text() if own else _ROLLBACKS[entry.fix_type])
    rerun = say("Run the job past the point where it went wrong, and diagnose the new logs.")
    yield say("To verify: {how}", how=entry.verify.text() if entry.verify else rerun)


def band(hit: Candidate) -> Text:
    score = hit.confidence
    if hit.is_firm:
        return say("High confidence ({score} out of 1): you can act on it.", score=score)
    if score >= 0.5:
        return say(
            "Medium confidence ({score} out of 1): check it before you act, and have plan B ready.",
            score=score,
        )
    return say(
        "Low confidence ({score} out of 1): take it only as a hint for your own search.",
        score=score,
    )


def reliability(found: Investigation, hit: Candidate) -> Iterator[Text]:
    entry = hit.entry
    yield band(hit)
    yield say("The cause is inferred from earlier failures that showed the same signs.")
    if entry.category == "interrupt" and found.observed.culprit.first_failure:
        yield say(
            "If a log that you did not give has an earlier error, that error is the one to follow."
        )
    if entry.category != found.route.category:
        yield say(
            "This explains a second problem in the logs, and may not explain the symptom that "
            "you gave."
        )
    if not must_halt(hit) and (not hit.is_firm or premises(hit)):
        other = next(
            (c for c in found.candidates if c.status in ("outranked", "provisional")), None
        )
        plan = say(
            "If the fix does not help, say so with the `feedback` command below, and run again."
        )
        if entry.plan_b:
            plan = entry.plan_b.text()
        elif other:
            cause = other.entry.cause.text(other.proof.groups)
            plan = say(
                "It may instead be the known problem `{id}`. {cause}",
                id=other.entry.id,
                cause=cause,
            )
        yield say("Plan B: {plan}", plan=plan)
    if origin := found.knowledge.origins.get(entry.id):
        yield say(
            "This cause comes from knowledge that was added, in `{file}`.",
            file=shown_path(origin, found.folder),
        )
    if entry.sources:
        yield say("Sources: {sources}", sources=[say("`{value}`", value=s) for s in entry.sources])
    yield say(
        "Afterwards, say whether it helped (`resolved`, `partial` or `not_resolved`): `{command}`",
        command=command(found, "feedback", found.history.session, "resolved"),
    )


def about_codes(found: Investigation, *, briefly: bool = False) -> Iterator[Text]:
    for name, code in found.codes.items():
        if code.role != "wrapper":
            meaning = code.meaning.opening() if briefly else code.meaning.text()
            yield say("About the error code `{code}`: {meaning}", code=name, meaning=meaning)


def background(found: Investigation) -> Iterator[Text]:
    yield from about_codes(found)
    yield from (reference.summary.text() for reference in found.background)


def handover(gap: DataGap) -> Text:
    return say("Analyse the measurements that you have: `{command}`", command=gap.command)


def about_data(gap: DataGap) -> Iterator[Text]:
    if gap.command:
        yield handover(gap)
    yield from (reference.summary.text() for reference in [*gap.references, *gap.caveats])


def about_procedure(procedure: Procedure) -> Iterator[Text]:
    reference = procedure.reference
    yield say(
        "The checklist `{id}` was followed. Its aim: {summary}",
        id=reference.id,
        summary=reference.summary.text(),
    )
    if procedure.conflict and procedure.conflict.premise:
        yield say(
            "The checklist `{id}` would fit better, but it needs {data}.",
            id=procedure.conflict.id,
            data=_DATA[procedure.conflict.premise],
        )
    for step, outcome in procedure.steps:
        action = step.action.text()
        if outcome == "holds":
            yield say(
                "{action} The files show that this is so. {then}",
                action=action,
                then=step.then.text() if step.then else "",
            )
        elif outcome == "does_not_hold":
            continue
        elif step.needs and step.check:
            yield say(
                "{action} That takes {data}, which you did not give.",
                action=action,
                data=_DATA[step.needs],
            )
        else:
            yield action


def about_postmortems(found: Investigation) -> Iterator[Text]:
    for place in found.postmortems:
        where = f"{shown_path(place.path, found.folder)}:{place.line}"
        yield say("A postmortem may be related: `{place}`, {title}", place=where, title=place.text)


def about_source(found: Investigation, search: SourceSearch) -> Iterator[Text]:
    name, version = search.repository, search.version
    if search.state == "other_version":
        yield say(
            "The {name} checkout is at {refs}, not {version}, so it was not searched.",
            name=name,
            refs=search.refs,
            version=version,
        )
    if search.state in ("absent", "other_version"):
        tag = f"v{version.partition('+')[0]}" if version else "TAG"
        fetch = command(found, "fetch", name, "--ref", tag)
        yield say(
            "To search the source of {name} at the job's version: `{command}`",
            name=name,
            command=fetch,
        )
        return
    for place in search.places:
        where = f"{shown_path(place.path, search.checkout)}:{place.line}"
        yield say("In {name}, `{place}`: `{code}`", name=name, place=where, code=place.text)
    if not search.places:
        yield say("The source of {name} does not hold the error's text.", name=name)
    if search.state == "unchecked":
        yield say(
            "It is not verified that this checkout of {name} is the job's version.", name=name
        )


def about_fixes(found: Investigation) -> Iterator[Text]:
    for fix in found.related_fixes:
        state = say("in no release yet")
        if fix.is_installed:
            state = say("your version has it already")
        elif fix.release:
            state = say("first in `{release}`", release=fix.release)
        values = {"repo": fix.repo, "commit": fix.commit[:12], "title": fix.title, "state": state}
        yield say("{repo} `{commit}`, {state}: `{title}`", **values)


def offer_of_history(found: Investigation) -> Iterator[Text]:
    if not found.related_fixes:
        yield from (problem.finding(found.folder).text for problem in found.history_problems)
    is_upstreams = not found.reading or found.reading.nature in ("bug", "refused", "device")
    for name in found.projects[:1] if is_upstreams else ():
        if name not in found.histories:
            yield say(
                "To search the history of {name} for a fix, run `{command}` and diagnose again.",
                name=name,
                command=command(found, "fetch", name),
            )


def about_features(found: Investigation) -> Iterator[Text]:
    for active in found.features:
        yield say("{name} ({switch})", name=active.feature.name.text(), switch=active.switch.text())


def about_restart(found: Investigation) -> Text | None:
    if not found.restart:
        return None
    advice, reason = found.restart
    if must_halt(found.hit):
        return say("{advice} Check the latest checkpoint first.", advice=RESTARTS[advice])
    if advice == "unknown":
        return RESTARTS[advice]
    return say("{first} {second}", first=RESTARTS[advice], second=_RESTART_REASONS[reason])


def _procedure_steps(found: Investigation) -> Iterator[Text]:
    """Versions and adapters have no part in an error that the user's own code raised."""
    if found.procedure and not (found.reading and found.reading.owner == USER):
        yield from itertools.islice(about_procedure(found.procedure), 1, None)


def further_steps(found: Investigation) -> Iterator[Text]:
    if found.hang and not found.history.is_escalated:
        yield hang.what_to_do(found.hang)
    elif _lacks_recordings(found):
        yield HOW_TO_RECORD
    if found.searches_further:
        yield from _procedure_steps(found)
        yield from about_postmortems(found)
        # Only the innermost project is worth fetching, and only at a known version.
        for index, search in enumerate(found.source_searches):
            if search.state != "absent" or (search.version and not index):
                yield from about_source(found, search)
    if found.searches_further or (found.hit and found.hit.strength != "cause"):
        yield from offer_of_history(found)
    if wants_bug_report(found):
        yield say("A draft of a bug report is in `bug_report.md`.")
    for gap in found.data_gaps:
        yield from about_data(gap)


def _lacks_recordings(found: Investigation) -> bool:
    is_recorded = any(recording.calls for recording in found.recordings)
    waits = found.timed_out and "interrupt" in found.route.categories
    # The recorder is torch's, and shows nothing of a timeout that has another known reason.
    frames = found.reading.frames if found.reading else []
    if any(frame.package.startswith(("mindspore", "paddle")) for frame in frames):
        return False
    if found.hit and "first-rank" not in found.hit.entry.references:
        return False
    return waits and not (is_recorded or found.observed.livelock or found.is_emergency)


def wants_bug_report(found: Investigation) -> bool:
    reading = found.reading
    is_open = not (found.hit and found.hit.strength == "cause") and not found.hang
    return bool(
        is_open and reading and (not found.hit or reading.nature in ("bug", "refused", "device"))
    )
