"""The types that one failed run can show: A1 to A5, E1 to E4, and D2, D3 and D6."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence

from ..._readers.events import Event
from .. import cues, topics
from ..attribution import EVERYDAY, bad_signature
from ..claims import Claim, claim
from ..constraints import usage
from ..framework import Framework, short_name
from ..history import Activity, Failure, Reading, Remark
from ..messages import Traits, traits
from ..pages import Page
from .occurrences import Occurrence, Signal

_BOUNDARY_INPUT = re.compile(
    r"(?:tensor|zeros|empty|ones|randn?)\(\s*[\[(]\s*(?:\d+, ?)*0\s*[,\])]"
    r"|(?:zeros|empty|ones|randn?)\((?:\d+, ?)*0[,)]|tensor\(\[\]|\b2 ?\*\* ?[3-6]\d|1 ?<< ?[3-6]\d"
    r"|(?:Size\(|shape[=: ]+)[\[(](?:\d+, ?)*0[,\])]"
)
_DEFAULT = re.compile(r"(\w+)(?::[^,=]*)? ?= ?([^,)\s]+)")
_COMPARED_CHARS = 200
_ON_THE_CAUSE = ("misleading", "real_cause", "unrelated")
# Changing one of these is a sound answer to a message about another.
_AKIN = {"shape", "axis", "tile", "memory"}
# These types are found only on evidence against the framework or its docs.
_EVIDENT = {"A1", "A2", "A5", "D3", "D6", "E3"}


def claim_on(failure: Failure, page: Page, framework: Framework) -> Claim | None:
    """What the page says of the failed call."""
    call = failure.parsed_call(framework) if page.prototype else None
    used = call and usage(page, call, failure.code, failure.cure, framework)
    return claim(page, failure.error.message, used)


def from_failures(activity: Activity, framework: Framework) -> Iterator[Occurrence]:
    misleading = {f.error.message: f for f in activity.failures if _misled(f, activity)}
    for failure in activity.failures:
        found = list(_from_failure(failure, misleading, activity, framework))
        failure.unproven = failure.corrected and not _shows_a_fault(failure, found)
        yield from found


def _shows_a_fault(failure: Failure, found: list[Occurrence]) -> bool:
    """A call that the agent corrected was most likely wrong, unless something says otherwise."""
    if any(occurrence.type in _EVIDENT for occurrence in found) or "docs_gap" in failure.remarks:
        return True
    error, blame = failure.error, failure.blame
    unchanged = failure.cure and failure.cure[0] == failure.cure[1]
    # Only another file was mended, so the fault may lie in how this code was called.
    if blame.by == "code" and unchanged and not failure.is_suspected:
        return False
    return (
        error.nature != "exception" or traits(error.name, error.message, blame.entity).admits_fault
    )


def _from_failure(
    failure: Failure, misleading: dict[str, Failure], activity: Activity, framework: Framework
) -> Iterator[Occurrence]:
    readings = filter(None, (activity.page, activity.tutorial))
    page = next((r for r in readings if r.event.index < failure.run.index), None)
    if failure.misled:
        yield _misleading_ending(failure)
    if failure.slip:
        return
    if failure.example and failure.error.nature != "unseen":
        yield _broken_example(failure, framework)
    if page and (default := _default_spelt_out(failure, page)):
        yield _contradicted(failure, page, default)
    if failure.error.nature == "exception" and failure.error.message in misleading:
        if misleading[failure.error.message] is failure:
            yield _misleading(failure)
    else:
        yield from _by_nature(failure, page, activity, framework)


def _by_nature(
    failure: Failure, page: Reading | None, activity: Activity, framework: Framework
) -> Iterator[Occurrence]:
    if failure.blame.missing:
        yield _of("A1", failure)
        if page and not failure.example:
            yield _contradicted(failure, page)
    elif failure.error.nature == "mismatch":
        yield from _wrong_result(failure, page, activity)
    elif failure.error.nature != "exception":
        yield from _wordless(failure)
    elif not failure.example:
        yield from _raised(failure, page, activity.page, framework)


def _of(
    code: str,
    failure: Failure,
    *signals: Signal,
    also: tuple[Remark | Event | None, ...] = (),
    form: str = "",
    names: Sequence[str] = (),
) -> Occurrence:
    return Occurrence(
        code,
        failure.blame.entity,
        ("operation_failed", *signals),
        [failure, *filter(None, also)],
        failure,
        complete=bool(failure.code or failure.blame.frame or failure.example),
        names=names,
        form=form,
    )


def _default_spelt_out(failure: Failure, page: Reading) -> str:
    """The prototype, if passing the default that it states was the cure."""
    prototype = page.page.prototype
    if not prototype or failure.example or failure.blame.entity not in failure.calls_after:
        return ""
    fix = "".join(write.text for _, write in failure.fix[-1:]).replace(" ", "")
    defaults = (f"{name}={value}" for name, value in _DEFAULT.findall(prototype.text))
    before = failure.call.replace(" ", "")
    spelt = (d for d in defaults if f"{d.partition('=')[0]}=" not in before)
    return prototype.text if any(f"{d})" in fix or f"{d}," in fix for d in spelt) else ""


def _raised(
    failure: Failure, page: Reading | None, own_page: Reading | None, framework: Framework
) -> Iterator[Occurrence]:
    error = failure.error
    promise = page and claim_on(failure, page.page, framework)
    contradicted = page and ((promise and not promise.forbids) or "docs_wrong" in failure.remarks)
    if page and contradicted:
        yield _contradicted(failure, page, promise.statement.text if promise else "")
    if bad_signature(error.message):
        if not contradicted:
            yield _of("A3", failure, "type_or_parameter")
        return
    kind = traits(error.name, error.message, failure.blame.entity)
    causes = _causes(failure, kind)
    for code in causes:
        yield _of(code, failure, "type_or_parameter", also=(failure.remarks.get("boundary"),))
    if kind.vague:
        yield _of("E2", failure, "error_keywords")
    elif not kind.advises:
        yield _of("E4", failure, "error_keywords")
    # The API's own page says nothing of the limit that the call hit.
    if page and page is own_page and not (promise or contradicted) and {"A3", "A4"} & {*causes}:
        gap = failure.remarks.get("docs_gap")
        yield _of("D2", failure, "docs_problem", also=(page.event, gap), form="constraint")


def _causes(failure: Failure, kind: Traits) -> list[str]:
    if kind.boundary:
        return ["A5"]
    explained = ["A3"] * kind.limit + ["A4"] * kind.mismatch
    extreme = "boundary" in failure.remarks or (not explained and _at_boundary(failure))
    return explained + ["A5"] * extreme


def _at_boundary(failure: Failure) -> bool:
    # A crash has no frames, but the input may be the last thing that was printed.
    lines = [frame.source for frame in failure.error.frames]
    lines = lines or failure.run.output.rstrip().rsplit("\n", 2)[-2:]
    return bool(
        _BOUNDARY_INPUT.search("\n".join([*lines, failure.run.text, failure.call, failure.driver]))
    )


def _wordless(failure: Failure) -> Iterator[Occurrence]:
    nature = failure.error.nature
    # A run that passes unchanged when it is given more time was only slow.
    if nature == "unseen" or (nature == "hang" and failure.passed and not failure.fix):
        return
    yield _of("E1", failure, also=(failure.remarks.get("no_output"),), form=nature)
    if "boundary" in failure.remarks or _at_boundary(failure):
        yield _of("A5", failure, "type_or_parameter", also=(failure.remarks.get("boundary"),))


def _wrong_result(
    failure: Failure, page: Reading | None, activity: Activity
) -> Iterator[Occurrence]:
    """A failed assertion is usually the agent's own bug, so something must point at the API."""
    if activity.kind != "api" or failure.example:
        return
    entity, said = failure.blame.entity, failure.remarks
    name, remark = short_name(entity), said.get("wrong_result")
    blamed = said.get("docs_wrong") or (remark if remark and name in remark.text else None)
    suspected = remark or failure.probed or (failure.calls == {entity} and name not in EVERYDAY)
    # Other arguments, or another API in its place, mend a mistake. More code works around a bug,
    # and so does another tiling, on which no result may depend.
    after = failure.calls_after
    worked_around = failure.passed and (
        len(after) > len(failure.calls) or after < failure.calls or _only_retiled(failure)
    )
    if blamed or (
        suspected and (worked_around or not (failure.passed or activity.failures[-1].passed))
    ):
        yield _of("A2", failure, also=(blamed or remark,))
        if page and (page is activity.page or "docs_wrong" in said):
            yield _contradicted(failure, page)


def _only_retiled(failure: Failure) -> bool:
    changed = {*failure.code.split("\n")} ^ {*failure.code_after.split("\n")}
    return bool(changed) and all("tile" in topics.topics(line) for line in changed)


def _contradicted(failure: Failure, page: Reading, sentence: str = "") -> Occurrence:
    said = failure.remarks.get("docs_wrong")
    if not sentence:
        return _of("D3", failure, "docs_problem", also=(page.event, said))
    also = Remark(page.event, sentence), said
    return _of("D3", failure, "docs_problem", also=also, form="promise", names=[sentence])


def _broken_example(failure: Failure, framework: Framework) -> Occurrence:
    source = failure.example
    if not isinstance(source, Reading):
        return _of("D6", failure, "docs_problem", form="sample", names=[str(source)])
    lines = (line.strip() for _, block in source.page.examples for line in block)
    calling = [line for line in lines if failure.blame.entity in line]
    closest = difflib.get_close_matches(failure.call[:_COMPARED_CHARS], calling, 1, 0)
    shown = Remark(source.event, closest[0]) if closest else source.event
    occurrence = _of("D6", failure, "docs_problem", also=(shown,), names=[source.page.path])
    # An example that was taken with its page's API is that API's, whichever of its calls fails.
    api = framework.page_api(source.page.path)
    if api and (not failure.code or f"{short_name(api)}(" in failure.code):
        occurrence.entity = api
    return occurrence


def _misled(failure: Failure, activity: Activity) -> bool:
    """The message blamed one thing, and changing another one cured it."""
    if failure.error.nature != "exception" or failure.blame.missing:
        return False
    # What the agent calls misleading in a chain is its end.
    if failure.error.ending:
        return False
    if "misleading" in failure.remarks:
        return True
    named, said = topics.topics(failure.error.message), failure.remarks
    clauses = re.split("[,，:：;；]", said["unrelated"].text) if "unrelated" in said else []
    for clause in filter(cues.REMARKS["unrelated"].search, clauses):
        if topics.terms(clause) & topics.terms(failure.error.message):
            return True
    found = topics.topics(said["real_cause"].text) if "real_cause" in said else frozenset()
    if named and found and not named & found:
        return True
    blamed = named & topics.CODE_TOPICS
    cured_by = _cured_by(failure) if blamed else set()
    if not cured_by or blamed & cured_by or (blamed & _AKIN and cured_by & _AKIN):
        return False
    # A limit is worked around by whatever means there are.
    kind = traits(failure.error.name, failure.error.message, activity.entity)
    if kind.limit and blamed != {"device"}:
        return False
    # A rewrite that changes many things, or drops the API, shows no cause.
    return len(cured_by) == 1 and activity.entity in failure.calls_after


def _cured_by(failure: Failure) -> set[str]:
    return {t for old, write in failure.fix for t in topics.changed_topics(old, write.text)}


def _misleading_ending(failure: Failure) -> Occurrence:
    last = failure.error.ending.rpartition("\n")[2]
    quoted = Remark(failure.run, last)
    return _of("E3", failure, "error_keywords", also=(quoted,), form="chain", names=[last])


def _misleading(failure: Failure) -> Occurrence:
    fix = failure.fix[-1][1] if failure.fix else None
    also = fix, *map(failure.remarks.get, _ON_THE_CAUSE)
    return _of("E3", failure, "error_keywords", also=also, names=sorted(_cured_by(failure)))
