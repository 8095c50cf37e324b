"""What to do, and how far to trust it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._model.errors import shown_path
from ..._model.text import Text, say
from .._analysis.gaps import DataGap, Procedure
from .._analysis.lookup import Candidate
from .._analysis.source_search import SourceSearch
from .._investigation import Investigation
from .claims import subject

_SIDE_EFFECTS = {
    "requires-restart": say("needs a restart"),
    "requires-code-change": say("changes code"),
    "requires-config-change": say("changes the configuration"),
    "requires-driver-upgrade": say("needs a driver upgrade and a reboot"),
    "lowers-throughput": say("lowers throughput"),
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
    "plog": say("the plog"),
    "ranks": say("the logs of several ranks"),
    "versions": say("the versions"),
    "steps": say("losses and gradient norms"),
    "dump": say("a dump"),
    "profile": say("a profile"),
}
HALT = say(
    "Halt the job, keep the scene (logs, checkpoints and the node as it is) and tell the owner. "
    "Do not patch, restart or resume before the latest checkpoint has been checked."
)
_RESTARTS = {
    "may_help": say("A plain restart may help."),
    "exclude_node": say("Leave the node out when the job is restarted."),
    "will_fail_again": say("Restarted as it is, the job will fail again."),
    "unknown": say("Whether a restart would help is unknown."),
}
_RESTART_REASONS = {
    "entry": say("That follows from the cause."),
    "card": say("`npu-smi` reports one of its cards as faulty."),
    "mismatch": say("The ranks issue their collectives differently."),
    "installation": say("What is installed does not change with a restart."),
    "at_start": say("The code failed before it had done any work."),
    "passing": say("The job worked until it timed out, and no rank shows a cause."),
    "open": say("The evidence does not show whether the failure repeats."),
}
HOW_TO_RECORD = say(
    "To learn which rank holds the others up, run again with `TORCH_HCCL_TRACE_BUFFER_SIZE=2000`, "
    "`TORCH_HCCL_DUMP_ON_TIMEOUT=1` and `TORCH_HCCL_ENABLE_MONITORING=1`, keep "
    "`TORCH_HCCL_HEARTBEAT_TIMEOUT_SEC` below `HCCL_EXEC_TIMEOUT`, and add the files that begin "
    "with `TORCH_HCCL_DEBUG_INFO_TEMP_FILE` to the case."
)
STABILISE = [
    say("Roll back whatever changed in the last 24 to 48 hours."),
    say("Run `npu-smi info` on every node, and take out any card that is not `OK`."),
    say("Copy the logs and `~/ascend/log/` aside, and note which layer the stack ends in."),
    say("Restore service: restart, lower the load, or resume from the last good checkpoint."),
    say("Leave the root cause and the postmortem for later: run again with `emergency: false`."),
]
ESCALATED = say(
    "Two fixes were applied and neither helped. Hand the case and its trace to a person."
)


def command(found: Investigation, verb: str, *words: str) -> str:
    head = ["ascend-diag", "triage", verb, *words]
    return shlex.join([*head, "--state", str(found.state)])


def cause_of(candidate: Candidate) -> Text:
    return candidate.entry.cause.text(candidate.proof.groups)


def fixes_of(hit: Candidate) -> list[Text]:
    """The severity gate: where data may be corrupt, no patch leaves this function."""
    if hit.entry.severity == "data-loss-risk":
        return [HALT]
    steps = [s.step.fix_on_mismatch for s in hit.steps if s.calls_for_fix]
    return [words.text(hit.proof.groups) for words in steps or [hit.entry.fix] if words]


def premises(hit: Candidate) -> list[Text]:
    found = [
        say("that {name} is `{wanted}`", name=subject(fit), wanted=fit.wanted)
        for fit in hit.fits
        if fit.holds is None
    ]
    return found + [step.ask.text() for step in hit.open_steps]


def step_zero(hit: Candidate) -> Text:
    return say(
        "Step 0, as this is not verified: check {premises}. If it does not hold, go to plan B.",
        premises=premises(hit),
    )


def fix_steps(hit: Candidate) -> Iterator[Text]:
    entry = hit.entry
    if entry.severity == "data-loss-risk":
        yield from fixes_of(hit)
        yield say("No patch is given, as the results or checkpoints may be corrupt.")
        return
    if premises(hit):
        yield step_zero(hit)
    yield from fixes_of(hit)
    if entry.fix_type == "code-patch":
        yield say("This is a change to code, to be made and reviewed by a person.")
    if entry.source_ref:
        yield say("In the source: `{place}`", place=" ".join(entry.source_ref.values()))
    if entry.side_effects and entry.severity != "benign":
        effects = [_SIDE_EFFECTS.get(effect, effect) for effect in entry.side_effects]
        yield say("Side effects: {effects}. Agree on a time for it.", effects=effects)
    elif effects := [_SIDE_EFFECTS.get(effect, effect) for effect in entry.side_effects]:
        yield say("Side effects: {effects}.", effects=effects)
    own = next(
        filter(None, [*(s.step.rollback for s in hit.steps if s.calls_for_fix), entry.rollback]),
        None,
    )
    yield say("Rollback: {how}", how=own.text() if own else _ROLLBACKS[entry.fix_type])
    rerun = say("Run the job again past the point where it went wrong, and triage the new logs.")
    yield say("To verify: {how}", how=entry.verify.text() if entry.verify else rerun)


def band(hit: Candidate) -> Text:
    score = hit.confidence
    if hit.is_firm:
        return say("High confidence ({score}): act on it.", score=score)
    if score >= 0.5:
        return say("Medium confidence ({score}): a lead to check, with plan B ready.", score=score)
    return say("Low confidence ({score}): only a hint, so investigate by hand.", score=score)


def reliability(found: Investigation, hit: Candidate) -> Iterator[Text]:
    entry = hit.entry
    yield band(hit)
    yield say("The cause is inferred from earlier cases that had the same signals.")
    if entry.category == "interrupt" and found.observed.culprit.first_failure:
        yield say("It holds only if no log that is missing here has an earlier error.")
    if entry.category != found.route.category:
        yield say("This explains the second line of inquiry, and may not explain the symptom.")
    if entry.severity != "data-loss-risk" and (not hit.is_firm or premises(hit)):
        other = next(
            (c for c in found.candidates if c.status in ("outranked", "provisional")), None
        )
        plan = say("Give feedback that it did not help, and run again for the next candidate.")
        if entry.plan_b:
            plan = entry.plan_b.text()
        elif other:
            cause = other.entry.cause.text(other.proof.groups)
            plan = say("Consider `{id}`. {cause}", id=other.entry.id, cause=cause)
        yield say("Plan B: {plan}", plan=plan)
    if origin := found.knowledge.origins.get(entry.id):
        yield say(
            "The entry is not bundled; it is from `{file}`.", file=shown_path(origin, found.folder)
        )
    if entry.sources:
        yield say("Sources: {sources}", sources=[say("`{value}`", value=s) for s in entry.sources])
    yield say(
        "Afterwards, say whether it helped (`resolved`, `partial` or `not_resolved`): `{command}`",
        command=command(found, "feedback", found.history.session, "resolved"),
    )


def background(found: Investigation) -> Iterator[Text]:
    for name, code in found.codes.items():
        if code.role != "wrapper":
            yield say("`{code}`: {meaning}", code=name, meaning=code.meaning.text())
    yield from (reference.summary.text() for reference in found.background)


def about_data(gap: DataGap) -> Iterator[Text]:
    if gap.command:
        yield say("Analyse the measurements that you have: `{command}`", command=gap.command)
    yield from (reference.summary.text() for reference in [*gap.references, *gap.caveats])


def about_procedure(procedure: Procedure) -> Iterator[Text]:
    reference = procedure.reference
    yield say("Procedure `{id}`: {summary}", id=reference.id, summary=reference.summary.text())
    if procedure.conflict and procedure.conflict.premise:
        yield say(
            "`{id}` would fit better, but the evidence lacks {data}, on which it rests.",
            id=procedure.conflict.id,
            data=_DATA[procedure.conflict.premise],
        )
    for step, outcome in procedure.steps:
        action = step.action.text()
        if outcome == "holds":
            yield say(
                "{action} Result: yes. {then}",
                action=action,
                then=step.then.text() if step.then else "",
            )
        elif outcome == "does_not_hold":
            continue
        elif step.needs and step.check:
            yield say(
                "{action} Not done: the evidence lacks {data}.",
                action=action,
                data=_DATA[step.needs],
            )
        else:
            yield say("Left for you: {action}", action=action)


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
                "To look for a fix in the history of {name}, run `{command}` and triage again.",
                name=name,
                command=command(found, "fetch", name),
            )


def about_features(found: Investigation) -> Iterator[Text]:
    for active in found.features:
        yield say("{name}: {switch}", name=active.feature.name.text(), switch=active.switch.text())


def about_restart(found: Investigation) -> Text | None:
    if not found.restart:
        return None
    advice, reason = found.restart
    if found.hit and found.hit.entry.severity == "data-loss-risk":
        return say("{advice} Check the latest checkpoint first.", advice=_RESTARTS[advice])
    return say("{first} {second}", first=_RESTARTS[advice], second=_RESTART_REASONS[reason])
