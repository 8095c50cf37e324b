"""The chain of evidence. Every claim says how strong it is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from ..._model.results import Finding, Source
from ..._model.text import Text, say
from .._analysis.lookup import Candidate, StepResult, VersionFit
from .._analysis.observations import SYMPTOM, Proof
from .._analysis.ranks import Culprit
from .._investigation import Investigation
from .ranks import named

_CATEGORIES = {
    "interrupt": say("a crash or hang"),
    "precision": say("wrong numbers or output"),
    "performance": say("slowness"),
}
_REASONS = {
    "tried": say("its fix was tried and did not help"),
    "overruled": say("case.yaml rules it out"),
    "unless": say("the evidence shows something that does not go with it"),
    "step": say("one of its conditions does not hold"),
    "elsewhere": say("it does not explain the failure that came first"),
    "engine": say("the engine made these inputs itself, so the cause is probably a bug in it"),
    "value": say("it depends on a question that is still open"),
    "fallback": say("the evidence has only its weaker signs"),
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


def about_setup(found: Investigation) -> Iterator[Claim]:
    facts = found.observed.facts
    read = [name for name in facts.versions if name in facts.sources]
    for names in (read, [name for name in facts.versions if name not in read]):
        if known := [f"{name} {facts.versions[name]}" for name in names]:
            places = [facts.sources.get(name, Source(file="case.yaml")) for name in names]
            yield seen(say("The versions are {facts}.", facts=known), *places)
    for npu, health in facts.health.items():
        if health != "OK":
            text = say("`npu-smi` reports NPU {id} as `{health}`.", id=npu, health=health)
            yield seen(text, facts.health_sources[npu])


def about_failure(found: Investigation) -> Iterator[Claim]:
    if not (first := found.first_failure):
        return
    line = first.headline.shown
    if not first.errors:
        text = say("A Python stack breaks off before it names its error, at `{line}`", line=line)
    elif first.role == "own":
        text = say("The earliest error that is not the effect of another is `{line}`", line=line)
    elif first.role == "waiting":
        text = say("The logs hold only waits and timeouts, such as `{line}`", line=line)
    else:
        text = say(
            "The logs hold only the effects of an earlier failure, such as `{line}`", line=line
        )
    yield seen(text, first.headline.source)
    if first.survived:
        yield inferred(say("The job went on working after that error."))


def about_first_rank(culprit: Culprit) -> Iterator[Claim]:
    rank = culprit.rank
    suspects = named(culprit.suspects or ([] if rank is None else [rank]))
    if culprit.basis == "error" and rank is not None:
        alone = {failure.rank for failure in culprit.failures} <= {rank, None}
        yield seen(
            say("Only rank {rank} reports a failure.", rank=rank)
            if alone
            else say("Rank {rank} failed first.", rank=rank),
            *([culprit.first_failure.headline.source] if culprit.first_failure else []),
        )
    elif culprit.basis == "tie":
        yield inferred(say("No time stamp shows which of {ranks} failed first.", ranks=suspects))
    elif culprit.basis == "cycle":
        yield inferred(say("The job is deadlocked: {ranks} wait for each other.", ranks=suspects))
    elif culprit.basis == "silence":
        yield inferred(
            say("The others probably waited for {ranks}, which did not time out.", ranks=suspects)
        )
    elif culprit.basis == "chain":
        yield inferred(say("Following who waits for whom leads to {ranks}.", ranks=suspects))


def about_ranks(found: Investigation) -> Iterator[Claim]:
    culprit = found.observed.culprit
    yield from about_first_rank(culprit)
    if culprit.waiting_ranks and culprit.first_failure and culprit.first_failure.role == "own":
        waiting = named(culprit.waiting_ranks, capital=True)
        yield inferred(
            say("{ranks} only timed out, which is an effect and no cause.", ranks=waiting)
        )
    if line := culprit.accusation:
        yield seen(
            say("HCCL itself says where the trouble is: `{line}`", line=line.shown), line.source
        )


def about_livelock(found: Investigation) -> Iterator[Claim]:
    if lock := found.observed.livelock:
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
    category = _CATEGORIES[route.category]
    yield {
        "stated": seen(
            say("case.yaml says that the problem is {category}.", category=category),
            Source(file="case.yaml", key="category"),
        ),
        "tree": seen(say("The symptom describes {category}.", category=category), SYMPTOM),
        "lexical": inferred(
            say("The symptom is vague, but its words suggest {category}.", category=category)
        ),
        "logs": inferred(say("The logs show {category}.", category=category)),
    }[route.basis or "logs"]
    if route.also:
        text = say(
            "There are also signs of {others}, which may be a separate problem. Both were looked "
            "into.",
            others=[_CATEGORIES[other] for other in route.also],
        )
        yield inferred(text)


def sources_of(proof: Proof) -> list[Source]:
    places = [*(line.source for line in proof.lines), *(m.source for m in proof.measures.values())]
    return list(dict.fromkeys([*places, *[SYMPTOM] * proof.from_symptom]))


def about_hit(found: Investigation, hit: Candidate) -> Iterator[Claim]:
    entry, proof = hit.entry, hit.proof
    text = say("The evidence has the signs of the known problem `{id}`.", id=entry.id)
    if not hit.by_primary:
        text = say(
            "The evidence has only the weaker signs of the known problem `{id}`.", id=entry.id
        )
    yield seen(text, *sources_of(proof))
    first, lock = found.first_failure, found.observed.livelock
    quoted = [first and first.headline, lock and lock.first]
    for line in dict.fromkeys(proof.lines):
        if line not in quoted and line.kind != "frame":
            yield seen(say("One of its signs is `{line}`", line=line.shown), line.source)
    for name, measure in proof.measures.items():
        yield seen(
            say("The measure `{name}` is {value}.", name=name, value=measure.value), measure.source
        )
    yield from (_about_step(settled) for settled in hit.steps if settled.holds is not None)
    yield from (inferred(about_fit(fit)) for fit in hit.fits if fit.holds is not None)
    text = say(
        "`{id}` has a confidence of {score}. In the feedback so far it was right {hits} times "
        "and wrong {misses} times.",
        id=entry.id,
        score=hit.confidence,
        hits=hit.hits,
        misses=hit.misdiagnoses,
    )
    yield Claim(strength="historical", text=text)


def about_other(candidate: Candidate) -> Claim:
    status = {
        "excluded": say("is ruled out"),
        "provisional": say("is not confirmed"),
    }.get(candidate.status, say("was not chosen"))
    failed = [s for s in candidate.steps if s.holds is False and candidate.reason == "step"]
    reason = _REASONS[candidate.reason]
    if failed:
        reason = say('the answer to "{question}" is no', question=failed[0].step.ask.text())
    text = say(
        "The known problem `{id}` {status}: {reason}.",
        id=candidate.entry.id,
        status=status,
        reason=reason,
    )
    proofs = [candidate.exclusion, *(s.proof for s in failed), candidate.proof]
    sources = sources_of(next(filter(None, proofs)))[:1]
    return (seen if candidate.status == "excluded" else inferred)(text, *sources)


def _about_step(settled: StepResult) -> Claim:
    step = settled.step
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


def about_fit(fit: VersionFit) -> Text:
    values = {"name": subject(fit), "found": fit.found, "wanted": fit.wanted}
    if fit.holds:
        return say("Your {name} is {found}, and this problem was seen with `{wanted}`.", **values)
    return say("But this problem was seen with {name} `{wanted}`, and yours is {found}.", **values)
