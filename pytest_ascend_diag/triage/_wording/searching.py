"""Where to look next when no known cause settles it: data, checklists, source and history."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.errors import shown_path
from ..._model.text import Text, say
from .._analysis.gaps import DataGap
from .._analysis.source_search import SourceSearch
from .._analysis.stacks import USER
from .._investigation import Investigation
from . import hang
from .advice import command
from .claims import Claim, seen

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
_HOW_TO_RECORD = say(
    "To learn which rank holds the others up, turn on the flight recorder, which logs every "
    "collective. Set `TORCH_HCCL_TRACE_BUFFER_SIZE=2000`, `TORCH_HCCL_DUMP_ON_TIMEOUT=1` and "
    "`TORCH_HCCL_ENABLE_MONITORING=1`, and keep `TORCH_HCCL_HEARTBEAT_TIMEOUT_SEC` below "
    "`HCCL_EXEC_TIMEOUT`. After the next timeout, add the files whose prefix is "
    "`TORCH_HCCL_DEBUG_INFO_TEMP_FILE` to the logs."
)


def handover(gap: DataGap) -> Text:
    return say("Analyse the measurements that you have: `{command}`", command=gap.command)


def about_data(gap: DataGap) -> Iterator[Text]:
    if gap.command:
        yield handover(gap)
    yield from (reference.summary.text() for reference in gap.references)


def about_procedure(found: Investigation) -> Iterator[Text]:
    if not (procedure := found.procedure):
        return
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
        elif outcome == "gap" and step.needs and step.check:
            yield say(
                "{action} That takes {data}, which you did not give.",
                action=action,
                data=_DATA[step.needs],
            )
        elif outcome == "gap":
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


def _offer_of_history(found: Investigation) -> Iterator[Text]:
    if not found.related_fixes:
        yield from (problem.finding(found.folder).text for problem in found.history_problems)
    is_upstreams = not found.reading or found.reading.may_be_a_bug
    for name in found.projects[:1] if is_upstreams else ():
        if name not in found.histories:
            yield say(
                "To search the history of {name} for a fix, run `{command}` and diagnose again.",
                name=name,
                command=command(found, "fetch", name),
            )


def about_features(found: Investigation) -> Iterator[Claim]:
    for active in found.features:
        text = say(
            "{name} ({switch})", name=active.feature.name.text(), switch=active.switch.text()
        )
        yield seen(text, *active.sources)


def further_steps(found: Investigation) -> Iterator[Text]:
    if found.hang and not found.history.is_escalated:
        yield hang.what_to_do(found.hang)
    elif _lacks_recordings(found):
        yield _HOW_TO_RECORD
    # A checklist is about versions and adapters, which have no part in the user's own error.
    if found.procedure and not (found.reading and found.reading.owner == USER):
        _title, *steps = about_procedure(found)
        yield from steps
    yield from about_postmortems(found)
    # Only the innermost project is worth fetching, and only at a known version.
    for index, search in enumerate(found.source_searches):
        if search.state != "absent" or (search.version and not index):
            yield from about_source(found, search)
    if found.searches_further or (found.hit and not found.has_cause):
        yield from _offer_of_history(found)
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
    if not found.reading or found.has_cause or found.hang:
        return False
    return not found.hit or found.reading.may_be_a_bug
