"""The chain of evidence. Every claim says how strong it is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from ..._model.results import Finding, Source
from ..._model.text import Text, say
from .._analysis.lookup import Candidate, StepResult, VersionFit
from .._analysis.observations import SYMPTOM, Observations, Proof
from .._investigation import Investigation

CATEGORIES = {
    "interrupt": say("interrupt"),
    "precision": say("precision"),
    "performance": say("performance"),
}
_REASONS = {
    "tried": say("its fix was applied and did not help"),
    "overruled": say("case.yaml rules it out"),
    "unless": say("the evidence meets one of its exclusions"),
    "step": say("one of its conditions does not hold"),
    "elsewhere": say("it does not explain the failure that came first"),
    "value": say("a value that it needs was not provided"),
    "fallback": say("only its looser, fallback check passes"),
    None: say("it fits too, but less closely"),
}


class Claim(BaseModel):
    """A statement of the report, and how well it is founded."""

    # `verified` rests on a line of a file, `stated` on case.yaml, `historical` on earlier cases.
    strength: Literal["verified", "stated", "inferred", "historical"]
    text: Text
    sources: list[Source] = []

    def finding(self, id: str) -> Finding:
        return Finding(id=id, text=self.text, sources=self.sources)


def seen(text: Text, *sources: Source) -> Claim:
    """Only a line that the reader can look up makes it verified."""
    strength: Literal["verified", "stated", "inferred"] = "inferred"
    if any(source.line and source.file != "symptom" for source in sources):
        strength = "verified"
    elif sources and all(source.file in ("case.yaml", "symptom") for source in sources):
        strength = "stated"
    return Claim(strength=strength, text=text, sources=list(dict.fromkeys(sources)))


def inferred(text: Text, *sources: Source) -> Claim:
    return Claim(strength="inferred", text=text, sources=list(sources))


def ranges(numbers: list[int]) -> list[str]:
    """[0, 1, 2, 5] as 0-2 and 5."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ["-".join(map(str, run)) for run in runs]


def about_setup(observed: Observations) -> Iterator[Claim]:
    facts = observed.facts
    read = [name for name in facts.versions if name in facts.sources]
    for names in (read, [name for name in facts.versions if name not in read]):
        if known := [f"{name} {facts.versions[name]}" for name in names]:
            places = [facts.sources.get(name, Source(file="case.yaml")) for name in names]
            yield seen(say("Set-up: {facts}.", facts=known), *places)
    for npu, health in facts.health.items():
        if health != "OK":
            text = say("`npu-smi` reports NPU {id} as `{health}`.", id=npu, health=health)
            yield seen(text, facts.health_sources[npu])


def about_failure(observed: Observations) -> Iterator[Claim]:
    if first := observed.culprit.first_failure:
        wording = {
            "own": say(
                "The first error that is no consequence of another: `{line}`",
                line=first.headline.shown,
            ),
            "waiting": say(
                "The logs hold only waits and timeouts, such as `{line}`", line=first.headline.shown
            ),
            "consequence": say(
                "The logs hold only consequences, such as `{line}`", line=first.headline.shown
            ),
        }
        cut = say("A stack ends before its error, at `{line}`", line=first.headline.shown)
        yield seen(wording[first.role] if first.errors else cut, first.headline.source)
        if first.survived:
            yield seen(say("The job went on working after that error."))


def about_ranks(observed: Observations) -> Iterator[Claim]:
    culprit = observed.culprit
    rank, suspects = culprit.rank, ranges(culprit.suspects)
    if culprit.basis == "error" and rank is not None:
        alone = {failure.rank for failure in culprit.failures} <= {rank, None}
        yield seen(
            say("The failure is on rank {rank}.", rank=rank)
            if alone
            else say("Rank {rank} failed first.", rank=rank),
            *([culprit.first_failure.headline.source] if culprit.first_failure else []),
        )
    elif culprit.basis == "tie":
        text = say("Ranks {ranks} all failed, and no clock says which was first.", ranks=suspects)
        yield seen(text)
    elif culprit.basis == "cycle":
        yield inferred(
            say("Ranks {ranks} wait for each other: a deadlock.", ranks=culprit.suspects)
        )
    elif culprit.basis in ("silence", "chain"):
        named = suspects or [str(rank)]
        yield inferred(
            say("Rank {ranks} did not time out, so the others waited for it.", ranks=named)
            if culprit.basis == "silence"
            else say("The chain of waits ends at rank {ranks}.", ranks=named)
        )
    if culprit.waiting_ranks and culprit.first_failure and culprit.first_failure.role == "own":
        waiting = ranges(culprit.waiting_ranks)
        yield inferred(say("Set aside, with only a timeout to show: rank {ranks}.", ranks=waiting))
    if line := culprit.accusation:
        yield seen(say("HCCL itself names a place: `{line}`", line=line.shown), line.source)


def about_livelock(observed: Observations) -> Iterator[Claim]:
    if lock := observed.livelock:
        text = say(
            "One line repeats at least {count} times, every {beat} s, with frozen counters and no "
            "progress: `{line}`",
            count=lock.repeats,
            beat=lock.beat_seconds,
            line=lock.first.shown,
        )
        yield seen(text, lock.first.source)


def about_route(found: Investigation) -> Iterator[Claim]:
    route = found.route
    if not route.category:
        return
    category, branch = CATEGORIES[route.category], route.branch.id if route.branch else ""
    yield {
        "stated": seen(
            say("case.yaml states the category: {category}.", category=category),
            Source(file="case.yaml", key="category"),
        ),
        "tree": seen(
            say(
                "Routed as {category}: the symptom matches `{branch}`.",
                category=category,
                branch=branch,
            ),
            SYMPTOM,
        ),
        "lexical": inferred(
            say("Routed as {category}, only by words that known causes share.", category=category)
        ),
        "logs": inferred(
            say("Routed as {category} by the logs, as no symptom says.", category=category)
        ),
    }[route.basis or "logs"]
    if route.also:
        yield seen(_two_lines(found))


def _two_lines(found: Investigation) -> Text:
    return say(
        "There are also signs of {others}. That is a separate line of inquiry, and both are "
        "followed.",
        others=[CATEGORIES[category] for category in found.route.also],
    )


def sources_of(proof: Proof | None) -> list[Source]:
    if proof is None:
        return []
    places = [*(line.source for line in proof.lines), *(m.source for m in proof.measures.values())]
    return list(dict.fromkeys([*places, *[SYMPTOM] * proof.from_symptom]))


def about_hit(hit: Candidate, observed: Observations) -> Iterator[Claim]:
    entry, proof = hit.entry, hit.proof
    which = say("primary") if hit.by_primary else say("fallback")
    text = say("`{id}` passes its {which} check.", id=entry.id, which=which)
    yield seen(text, *sources_of(proof))
    told = [
        observed.culprit.first_failure and observed.culprit.first_failure.headline,
        observed.livelock and observed.livelock.first,
    ]
    for line in dict.fromkeys(proof.lines):
        if line not in told and line.kind != "frame":
            yield seen(say("It matches `{line}`", line=line.shown), line.source)
    for name, measure in proof.measures.items():
        yield seen(say("`{name}` is {value}.", name=name, value=measure.value), measure.source)
    yield from filter(None, map(_about_step, hit.steps))
    yield from (_about_fit(fit) for fit in hit.fits if fit.holds is not None)
    text = say(
        "`{id}` has confidence {score}; past hits {hits}, misdiagnoses {misses}.",
        id=entry.id,
        score=hit.confidence,
        hits=hit.hits,
        misses=hit.misdiagnoses,
    )
    yield Claim(strength="historical", text=text)


def about_other(candidate: Candidate) -> Claim:
    status = {
        "excluded": say("is excluded"),
        "provisional": say("stays provisional"),
    }.get(candidate.status, say("is passed over"))
    failed = [s for s in candidate.steps if s.holds is False and candidate.reason == "step"]
    reason = _REASONS[candidate.reason]
    if failed:
        reason = say("the answer to `{step}` is no", step=failed[0].step.id)
    text = say("`{id}` {status}: {reason}.", id=candidate.entry.id, status=status, reason=reason)
    proofs = [candidate.exclusion, *(s.proof for s in failed), candidate.proof]
    sources = sources_of(next(filter(None, proofs)))[:1]
    return (seen if candidate.status == "excluded" else inferred)(text, *sources)


def _about_step(settled: StepResult) -> Claim | None:
    step = settled.step
    if settled.holds is None:
        return None
    if step.expected:
        text = say(
            "`{name}` is `{value}`, where `{expected}` is needed.",
            name=step.id,
            value=settled.value,
            expected=step.expected,
        )
    else:
        answer = say("Yes.") if settled.holds else say("No.")
        text = say("{question} {answer}", question=step.ask.text(), answer=answer)
    answered = Source(file="case.yaml", key=f"answers.{step.id}")
    return seen(text, *(sources_of(settled.proof) if settled.proof else [answered]))


def subject(fit: VersionFit) -> Text | str:
    return {"platform": say("platform"), "driver": say("driver")}.get(fit.name, fit.name)


def _about_fit(fit: VersionFit) -> Claim:
    values = {"name": subject(fit), "found": fit.found, "wanted": fit.wanted}
    if fit.holds:
        return seen(say("{name} {found} is within `{wanted}`.", **values))
    return seen(say("{name} {found} is outside `{wanted}`, which lowers the confidence.", **values))
