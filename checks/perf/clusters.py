"""Whether components and clusters account for the time, and which layers stand out."""

from __future__ import annotations

import statistics

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf._analysis.insights.model import layer_name
from pytest_ascend_diag.perf._analysis.sections import Section
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._outputs.metrics import displaced
from pytest_ascend_diag.perf._outputs.page import page
from pytest_ascend_diag.perf._readers.user_files import NetworkSpec
from pytest_ascend_diag.perf._wording.units import percent, share, shown

from ._shared import NO_COMPONENTS, STEP, current_metrics, warned_of

_LEAST_COVERAGE, _LARGE_OVERLAP_PERCENT = 0.8, 5
_SMALLEST_PAIR_NS, _MOST_PAIRS = 1000, 8


@check(say("The cluster rules are valid, and name the step's components."), needs=STEP)
def rules_valid(case: Case) -> Result:
    found = case.load(break_down)
    if found.bad_rules:
        raise found.bad_rules
    if (own := found.set_up.read(NetworkSpec)) is None:
        return Result.skipped(say("The case has no `*_spec.json`, so the default clusters apply."))
    findings = []
    if without := [name for name in found.instances if name not in own.component_clusters]:
        text = say(
            "There are no rules for `{names}`, so the default clusters apply.", names=without
        )
        findings.append(Finding(id="component_without_rules", text=text))
    if unused := [name for name in own.component_clusters if name not in found.instances]:
        text = say("There are rules for `{names}`, but no such component.", names=unused)
        findings.append(Finding(id="rules_without_component", text=text))
    return warned_of(findings, say("Rules for `{names}`.", names=list(own.component_clusters)))


@check(say("Few forward kernels are outside every component."), gate=True, needs=STEP)
def few_unmatched(case: Case) -> Result:
    found = case.load(break_down)
    if not found.sections:
        return Result.skipped(NO_COMPONENTS)
    left = found.unmatched
    text = say(
        "{count} of {all} computing kernels ({share}) are in no component; the limit is {limit}%.",
        count=left.counted,
        all=left.out_of,
        share=share(left.counted, left.out_of),
        limit=found.settings.unmatched_limit,
    )
    if not found.too_many_unmatched:
        return Result.passed(text)
    cores = [f"{core} {count}" for core, count in left.by_core.most_common()]
    text = say("{text} By core, with collectives: {cores}.", text=text, cores=cores)
    if (
        found.settings.accept_unmatched
        or left.percent <= found.structure.accepted_unmatched_percent
    ):
        return Result.passed(say("{text} You accepted them.", text=text))
    remedy = say(
        "If they are embedding, head, sampling or I/O, set `accept_unmatched: true`. Otherwise "
        "declare their component and pick a sample."
    )
    return Result.failed(Finding(id="too_many_unmatched", text=text, remedy=remedy))


@check(say("A rule fits every kernel of a component."), needs=STEP)
def kernels_clustered(case: Case) -> Result:
    if not (sections := case.load(break_down).sections):
        return Result.skipped(NO_COMPONENTS)
    findings = (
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
    )
    return warned_of(findings, say("Every kernel is in a cluster."))


@check(say("The clusters cover at least 80% of each component's time."), needs=STEP)
def coverage(case: Case) -> Result:
    if not (sections := case.load(break_down).sections):
        return Result.skipped(NO_COMPONENTS)
    findings = (
        Finding(
            id="low_coverage",
            text=say(
                "The clusters of `{type}` cover only {share} of its time; {bubble} is bubble.",
                type=section.type,
                share=share(section.clustered, section.total.median),
                bubble=share(section.bubble.median, section.total.median),
            ),
            remedy=say(
                "The device waits there, unless kernels are missing from the samples or the rules."
            ),
        )
        for section in sections
        if section.clustered < _LEAST_COVERAGE * section.total.median
    )
    return warned_of(findings, say("Every component is covered."))


@check(say("Clusters do not run at the same time, so their walls add up."), needs=STEP)
def overlap(case: Case) -> Result:
    if not (sections := case.load(break_down).sections):
        return Result.skipped(NO_COMPONENTS)
    findings = [
        _overlap(section) for section in sections if statistics.median(section.overlap_gaps)
    ]
    return warned_of(findings, say("They do not overlap."))


def _overlap(section: Section) -> Finding:
    gap, total = statistics.median(section.overlap_gaps), section.total.median
    large = percent(gap, total) >= _LARGE_OVERLAP_PERCENT
    pairs = [
        f"{pair.first} + {pair.second} {shown(pair.median)} ({share(pair.median, total)})"
        for pair in section.overlaps[:_MOST_PAIRS]
        if pair.median >= (1 if large else _SMALLEST_PAIR_NS)
    ]
    text = say(
        "The clusters of `{type}` overlap by {time}, {share} of its time.",
        type=section.type,
        time=shown(gap),
        share=share(gap, total),
    )
    if pairs:
        text = say("{text} At once: {pairs}.", text=text, pairs=pairs)
    if large:
        remedy = say("A shorter cluster need not make the component faster: see its timeline.")
        return Finding(id="large_overlap", text=text, remedy=remedy)
    return Finding(id="small_overlap", text=text)


@check(say("No displaced stream is left out of a component's time."), needs=STEP)
def displaced_streams(case: Case) -> Result:
    if not (sections := case.load(break_down).sections):
        return Result.skipped(NO_COMPONENTS)
    findings = (
        Finding(
            id="displaced_stream",
            text=say(
                "Stream {stream} of `{type}` is left out of TOTAL and bubble: {count} kernels, "
                "{time} an instance, {share} of TOTAL. They are still in `splits/`.",
                stream=stream["stream_id"],
                type=section.type,
                count=stream["op_count"],
                time=shown(stream["median_wall_ms"] * 1e6),
                share=share(stream["pct_of_total"], 100),
            ),
        )
        for section in sections
        for stream in displaced(section)
    )
    return warned_of(findings, say("No stream is displaced."))


@check(say("No layer is much slower than the others of its kind."), needs=STEP)
def outlier_layers(case: Case) -> Result:
    found = case.load(break_down)
    data = {"metrics": case.load(current_metrics), "page": page(found)}
    if not found.sections:
        return Result.skipped(NO_COMPONENTS, **data)
    slow = [(section, position) for section in found.sections for position in section.slow]
    slow.sort(key=lambda pair: pair[0].total.median - pair[0].total.values[pair[1]])
    instances = [section.instances[i] for section, i in slow]
    data["verdict"] = {
        "slow_layers": [{"type": c.type, "phase": c.phase, "layer": c.layer} for c in instances]
    }
    return warned_of((_slow_layer(*pair) for pair in slow), say("No layer stands out."), **data)


def _slow_layer(section: Section, position: int) -> Finding:
    cause = max(section.parts, key=lambda part: part.values[position] - part.median)
    text = say(
        "`{type}` is slow in {layer}: {time} against a median of {median}, with {excess} more in "
        "`{part}`.",
        type=section.type,
        layer=layer_name(section.instances[position]),
        time=shown(section.total.values[position]),
        median=shown(section.total.median),
        excess=shown(cause.values[position] - cause.median),
        part=cause.name,
    )
    return Finding(id="slow_layer", text=text)
