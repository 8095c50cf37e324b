"""What to do, and how far to trust it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._ascend.versions import in_range, torch_fits
from ..._model.errors import shown_path
from ..._model.text import Text, say
from .._analysis.lookup import Candidate
from .._investigation import Investigation
from .._knowledge.schema import Words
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
_HALT = say(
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
    return [_HALT] if must_halt(hit) else [fix.text(hit.proof.groups) for fix in _fixes(hit)]


def first_fix(hit: Candidate) -> Text:
    return _HALT if must_halt(hit) else _fixes(hit)[0].opening(hit.proof.groups)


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


def fix_steps(hit: Candidate) -> Iterator[Text]:
    entry = hit.entry
    if must_halt(hit):
        yield _HALT
        yield say("No patch is given, as the results or checkpoints may be corrupt.")
        return
    if unverified := premises(hit):
        yield say(
            "Check this first, as the logs do not show it: {premises} (if not, go to plan B "
            "below).",
            premises=unverified,
        )
    yield from fixes_of(hit)
    if entry.fix_type == "code-patch":
        yield say("This changes code, so have someone review it.")
    if entry.source_ref:
        yield say("In the source: `{place}`", place=" ".join(entry.source_ref.values()))
    effects = [_SIDE_EFFECTS.get(effect, effect) for effect in entry.side_effects]
    if effects and entry.severity == "benign":
        yield say("Side effects: {effects}.", effects=effects)
    elif effects:
        yield say(
            "Side effects: {effects}. If others depend on the job, agree on a time first.",
            effects=effects,
        )
    of_steps = (s.step.rollback for s in hit.steps if s.calls_for_fix)
    own = next(filter(None, of_steps), entry.rollback)
    yield say("Rollback: {how}", how=own.text() if own else _ROLLBACKS[entry.fix_type])
    rerun = say("Run the job past the point where it went wrong, and diagnose the new logs.")
    yield say("To verify: {how}", how=entry.verify.text() if entry.verify else rerun)


def _about_confidence(hit: Candidate) -> Text:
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
    yield _about_confidence(hit)
    yield say("The cause is inferred from earlier failures that showed the same signs.")
    if entry.category == "interrupt" and found.first_failure:
        yield say(
            "If a log that you did not give has an earlier error, that error is the one to follow."
        )
    if entry.category != found.route.category:
        yield say(
            "This explains a second problem in the logs, and may not explain the symptom that "
            "you gave."
        )
    if not must_halt(hit) and (not hit.is_firm or premises(hit)):
        yield say("Plan B: {plan}", plan=entry.plan_b.text() if entry.plan_b else _plan_b(found))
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


def _plan_b(found: Investigation) -> Text:
    for other in found.candidates:
        if other.status in ("outranked", "provisional"):
            name, cause = other.entry.id, cause_of(other)
            return say("It may instead be the known problem `{id}`. {cause}", id=name, cause=cause)
    return say("If the fix does not help, say so with the `feedback` command below, and run again.")


def about_codes(found: Investigation, *, briefly: bool = False) -> Iterator[Text]:
    for name, code in found.codes.items():
        if code.role != "wrapper":
            meaning = code.meaning.opening() if briefly else code.meaning.text()
            yield say("About the error code `{code}`: {meaning}", code=name, meaning=meaning)


def background(found: Investigation) -> Iterator[Text]:
    yield from about_codes(found)
    yield from (reference.summary.text() for reference in found.background)


def version_doubts(found: Investigation) -> Iterator[Text]:
    facts, versions = found.observed.facts, found.observed.facts.versions
    for name, values in facts.conflicts.items():
        yield say("The files give several versions of {name}: {values}.", name=name, values=values)
    for base, plugin in (("torch", "torch_npu"), ("vllm", "vllm-ascend")):
        # The plugin of vLLM is numbered as that of torch is.
        if torch_fits(versions.get(base, ""), versions.get(plugin, "")) is False:
            yield say(
                "{plugin} {its} is not made for {base} {version}: the first three numbers differ.",
                plugin=plugin,
                its=versions[plugin],
                base=base,
                version=versions[base],
            )
    for matrix in found.knowledge.matrices:
        own = versions.get(matrix.component, "")
        row = next((row for wanted, row in matrix.rows.items() if in_range(own, wanted)), {})
        for name, paired in row.items():
            if {in_range(versions.get(name, ""), wanted) for wanted in paired} == {False}:
                yield say(
                    "{component} {own} was released with {name} {paired}, but you have {found}. "
                    "That pair is untested, though it may work.",
                    component=matrix.component,
                    own=own,
                    name=name,
                    paired=paired,
                    found=versions[name],
                )


def about_restart(found: Investigation) -> Iterator[Text]:
    if not found.restart:
        return
    advice, reason = found.restart
    if must_halt(found.hit):
        yield say("{advice} Check the latest checkpoint first.", advice=RESTARTS[advice])
    elif advice == "unknown":
        yield RESTARTS[advice]
    else:
        yield say("{first} {second}", first=RESTARTS[advice], second=_RESTART_REASONS[reason])
