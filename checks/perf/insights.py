"""The five insights. One with high or medium confidence is a warning, and never fails a run."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf._analysis.insights.files import Insights
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._readers.user_files import Annotations, TableInsights, Taxonomy

from ._shared import NO_COMPONENTS, STEP, warned_of


def _insights(case: Case) -> Insights:
    return Insights(case.load(break_down))


@check(say("No component waits for long, in every layer or in one."), needs=STEP)
def module_bubble(case: Case) -> Result:
    return _judge(case, "module_bubble")


@check(say("No cluster or kernel takes much longer in one layer."), needs=STEP)
def operator_jitter(case: Case) -> Result:
    return _judge(case, "operator_jitter")


@check(say("No cluster or kernel is far above its theoretical time."), needs=STEP)
def theoretical_deviation(case: Case) -> Result:
    file = case.load(_insights).files["theoretical_deviation"]
    if case.load(break_down).theory is None:
        return Result.skipped(file.content["data_limits"][0], insight=file)
    return _judge(case, file.category)


@check(say("No run of vector kernels is worth fusing."), needs=STEP)
def vector_sequence(case: Case) -> Result:
    return _judge(case, "vector_sequence", needs_components=False)


@check(say("Little time goes into only moving data."), needs=STEP)
def tensor_movement(case: Case) -> Result:
    return _judge(case, "tensor_movement", needs_components=False)


@check(say("The user's annotations can be read, and each applies to something."), needs=STEP)
def annotations_apply(case: Case) -> Result:
    found = case.load(break_down)
    own = found.set_up.read(TableInsights)
    if not any([found.set_up.read(Annotations), found.set_up.read(Taxonomy), own]):
        return Result.skipped(say("The case has no annotations."))
    rows = {(s.type, series.name) for s in found.sections for series in (*s.parts, s.total)}
    items = own.items if own else []
    targets = [(t.component_type, t.sub_item) for item in items for t in item.targets]
    unused = case.load(_insights).unused_annotations() + [
        "/".join(t) for t in targets if t not in rows
    ]
    text = say("Nothing in this run is called `{keys}`.", keys=unused[:10])
    remedy = say("Copy keys from the files in `insights/`.")
    findings = [Finding(id="annotation_unused", text=text, remedy=remedy)] if unused else []
    return warned_of(findings, say("They all apply."), items=items)


def _judge(case: Case, category: str, needs_components: bool = True) -> Result:
    file = case.load(_insights).files[category]
    if needs_components and not case.load(break_down).sections:
        return Result.skipped(NO_COMPONENTS, insight=file)
    reviews = (entry["agent_review"] for entry in file.entries)
    findings = (
        Finding(id=category, text=review["summary"], remedy=review["reason"])
        for review in reviews
        if review["confidence"] != "low"
    )
    return warned_of(findings, say("Nothing of high or medium confidence."), insight=file)
