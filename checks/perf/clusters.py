"""Whether components and clusters account for the time, and which layers stand out."""

from __future__ import annotations

import statistics

from pytest_ascend_diag.api import Case, Finding, Result, Text, check, say
from pytest_ascend_diag.perf import ComponentStats, diagnose, format_share, format_time

_STEP = ["step_readable"]
_NO_COMPONENTS = say("No layers were found in the step.")
_LEAST_COVERAGE, _LARGE_OVERLAP_PERCENT = 0.8, 5
_SMALLEST_PAIR_NS, _MOST_PAIRS = 1000, 8


@check(say("The cluster rules are valid, and name the step's components."), needs=_STEP)
def rules_valid(case: Case) -> Result:
    found = diagnose(case)
    if found.bad_rules:
        raise found.bad_rules
    if (own := found.set_up.rules) is None:
        return Result.skipped(say("The case has no `*_spec.json`, so the default clusters apply."))
    types, findings = [section.type for section in found.sections], []
    if without := [name for name in types if name not in own.component_clusters]:
        text = say(
            "There are no rules for `{names}`, so the default clusters apply.", names=without
        )
        findings.append(Finding(id="component_without_rules", text=text))
    if unused := [name for name in own.component_clusters if name not in types]:
        text = say("There are rules for `{names}`, but no such component.", names=unused)
        findings.append(Finding(id="rules_without_component", text=text))
    return _warned_of(findings, say("Rules for `{names}`.", names=list(own.component_clusters)))


@check(
    say("Nearly all kernels belong to a layer or to a known part, such as the head or the loss."),
    gate=True,
    needs=_STEP,
)
def few_unmatched(case: Case) -> Result:
    found = diagnose(case)
    if not found.sections:
        return Result.skipped(_NO_COMPONENTS)
    left, settings = found.unmatched, found.settings
    text = say(
        "{count} of the {all} forward kernels ({share}, with {time} of the time) are in no layer "
        "or known part, such as the head. The limit is {limit}%.",
        count=left.counted,
        all=left.out_of,
        share=format_share(left.counted, left.out_of),
        time=format_share(left.time, left.out_of_time),
        limit=settings.unmatched_limit,
    )
    if left.percent <= settings.unmatched_limit:
        return Result.passed(text)
    cores = [f"{core} {count}" for core, count in left.by_core.most_common()]
    text = say("{text} By core, with collectives: {cores}.", text=text, cores=cores)
    if settings.accept_unmatched or left.percent <= found.structure.accepted_unmatched_percent:
        return Result.passed(say("{text} You accepted them.", text=text))
    remedy = say(
        "Some layers may have been missed. Add their component to structure_spec.json, and a "
        "sample of its kernels to sample_ack.json."
    )
    if left.may_be_accepted:
        remedy = say(
            "If they only prepare inputs or handle outputs, set `accept_unmatched: true` in "
            "case.yaml. If they are layers, add a sample of them to sample_ack.json."
        )
    return Result.failed(Finding(id="too_many_unmatched", text=text, remedy=remedy))


@check(say("A rule fits every kernel of a component."), needs=_STEP)
def kernels_clustered(case: Case) -> Result:
    if not (sections := diagnose(case).sections):
        return Result.skipped(_NO_COMPONENTS)
    findings = [
        Finding(
            id="kernels_unclustered",
            text=say(
                "In `{type}`, no rule fits `{names}`.",
                type=section.type,
                names=[f"{name} x{count}" for name, count in section.unclustered.most_common(20)],
            ),
            remedy=say("Add rules for them, or a last cluster with `catch_all`."),
        )
        for section in sections
        if section.unclustered
    ]
    return _warned_of(findings, say("Every kernel is in a cluster."))


@check(say("The clusters cover at least 80% of each component's time."), needs=_STEP)
def coverage(case: Case) -> Result:
    if not (sections := diagnose(case).sections):
        return Result.skipped(_NO_COMPONENTS)
    findings = [
        Finding(
            id="low_coverage",
            text=say(
                "The kernels of `{type}` fill only {share} of its time, and the device idles for "
                "{bubble} of it.",
                type=section.type,
                share=format_share(section.clustered, section.total.median),
                bubble=format_share(section.bubble.median, section.total.median),
            ),
            remedy=say(
                "The device is probably waiting for the host. If you wrote the samples or cluster "
                "rules yourself, check that they leave out no kernel."
            ),
        )
        for section in sections
        if section.clustered < _LEAST_COVERAGE * section.total.median
    ]
    return _warned_of(findings, say("Kernels fill most of every component's time."))


@check(say("No two clusters of kernels run at the same time, so their times add up."), needs=_STEP)
def overlap(case: Case) -> Result:
    if not (sections := diagnose(case).sections):
        return Result.skipped(_NO_COMPONENTS)
    findings = [
        _overlap(section) for section in sections if statistics.median(section.overlap_gaps)
    ]
    return _warned_of(findings, say("They do not overlap."))


def _overlap(section: ComponentStats) -> Finding:
    gap, total = statistics.median(section.overlap_gaps), section.total.median
    large = 100 * gap >= _LARGE_OVERLAP_PERCENT * total
    pairs = [
        f"{pair.first} + {pair.second} {format_time(pair.median)} "
        f"({format_share(pair.median, total)})"
        for pair in section.overlaps[:_MOST_PAIRS]
        if pair.median >= (1 if large else _SMALLEST_PAIR_NS)
    ]
    text = say(
        "In `{type}`, clusters of kernels run at the same time for {time}, which is {share} of its "
        "time.",
        type=section.type,
        time=format_time(gap),
        share=format_share(gap, total),
    )
    if pairs:
        text = say("{text} They are: {pairs}.", text=text, pairs=pairs)
    if large:
        remedy = say(
            "Speeding up one of them may not shorten the layer, so look at its timeline first."
        )
        return Finding(id="large_overlap", text=text, remedy=remedy)
    return Finding(id="small_overlap", text=text)


@check(
    say("No stream runs so far from its layer that it is left out of the layer's time."),
    needs=_STEP,
)
def displaced_streams(case: Case) -> Result:
    if not (sections := diagnose(case).sections):
        return Result.skipped(_NO_COMPONENTS)
    findings = [
        Finding(
            id="displaced_stream",
            text=say(
                "Stream {stream} runs far from the rest of `{type}`, so its {count} kernels do not "
                "count towards that time. They take {time} a layer, or {share} more.",
                stream=stream,
                type=section.type,
                count=count,
                time=format_time(wall),
                share=format_share(wall, section.total.median),
            ),
        )
        for section in sections
        for stream, (count, wall) in section.displaced.items()
    ]
    return _warned_of(findings, say("Every stream runs together with its layer."))


@check(say("No layer is much slower than the others of its kind."), needs=_STEP)
def outlier_layers(case: Case) -> Result:
    if not (sections := diagnose(case).sections):
        return Result.skipped(_NO_COMPONENTS)
    slow = [(section, position) for section in sections for position in section.slow]
    slow.sort(key=lambda pair: pair[0].total.median - pair[0].total.values[pair[1]])
    return _warned_of([_slow_layer(*pair) for pair in slow], say("No layer stands out."))


def _slow_layer(section: ComponentStats, position: int) -> Finding:
    cause = max(section.parts, key=lambda part: part.values[position] - part.median)
    text = say(
        "`{type}` is slow in {layer}: it takes {time} against a median of {median}, with {excess} "
        "more in `{part}`.",
        type=section.type,
        layer=section.instances[position].place,
        time=format_time(section.total.values[position]),
        median=format_time(section.total.median),
        excess=format_time(cause.values[position] - cause.median),
        part=cause.name,
    )
    return Finding(id="slow_layer", text=text)


def _warned_of(findings: list[Finding], otherwise: Text) -> Result:
    return Result.warned(*findings) if findings else Result.passed(otherwise)
