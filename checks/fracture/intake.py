"""Is the evidence readable, is it the right session, and is all of it there?"""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.fracture._investigation import investigate
from pytest_ascend_diag.fracture._wording.quotes import safe


@check(say("The transcript is of a known format and can be read."), gate=True)
def transcript_readable(case: Case) -> Result:
    transcript = case.load(investigate).transcript
    count = len(transcript.sessions)
    return Result.passed(
        say("Format `{format}`; sessions read: {count}.", format=transcript.format, count=count)
    )


@check(say("The docs can be read; without any, the second check is not made."), gate=True)
def docs_readable(case: Case) -> Result:
    found = case.load(investigate)
    documents, framework = found.library.documents, found.framework
    if found.library.apis or any(framework.is_mentioned(document.text) for document in documents):
        return Result.passed(say("Documents for the second check: {count}.", count=len(documents)))
    remedy = say("Put the framework's docs into `docs/`, or set `docs` in case.yaml.")
    if documents:
        text = say(
            "None of the documents mentions {name}, so the second check can find no answer in "
            "them.",
            name=framework.name,
        )
        return Result.warned(Finding(id="docs_unrelated", text=text, remedy=remedy))
    text = say(
        "The second check was not made: the case has no docs, so some findings may be the model's "
        "own faults."
    )
    return Result.warned(Finding(id="no_docs", text=text, remedy=remedy))


@check(say("The session to analyse is certain, and not a guess."), needs=["transcript_readable"])
def session_certain(case: Case) -> Result:
    found = case.load(investigate)
    root = found.transcript.root
    if not found.session_is_guess:
        return Result.passed(say("Session `{id}`.", id=root.id))
    text = say(
        "The session is a guess: `{id}` ({title}) was the most recently active of {count}, which "
        "can be wrong when several are open.",
        id=root.id,
        title=safe(root.title, 200) or say("untitled"),
        count=found.transcript.guessed_among,
    )
    remedy = say("Set `session` to an id that `ascend-diag fracture sessions DIR` lists.")
    return Result.warned(Finding(id="session_guessed", text=text, remedy=remedy))


@check(say("No line of the transcript is damaged."), needs=["transcript_readable"])
def records_intact(case: Case) -> Result:
    found = case.load(investigate)
    findings = [
        Finding(
            id="damaged_lines",
            text=say(
                "Lines that are not valid JSON were left out: {count}.", count=len(session.damaged)
            ),
            sources=[Source(file=found.files[session.id], line=session.damaged[0])],
            remedy=say("Copy the file again once the agent has stopped."),
        )
        for session in found.transcript.sessions
        if session.damaged
    ]
    return Result.warned(*findings) if findings else Result.passed(say("Every record was read."))


@check(say("The work of every subagent is part of the analysis."), needs=["transcript_readable"])
def children_included(case: Case) -> Result:
    found = case.load(investigate)
    sessions = found.transcript.sessions
    calls = [
        e
        for s in sessions
        for e in s.events
        if e.kind == "delegate" and (e.child or e.status == "ok")
    ]
    if not calls and len(sessions) == 1:
        return Result.skipped(say("The agent started no subagent."))
    absent = len({call.child or call for call in calls}) - (len(sessions) - 1)
    if absent <= 0:
        return Result.passed(say("Child sessions analysed: {count}.", count=len(sessions) - 1))
    remedy = say("Set `scope: full` in case.yaml.")
    if found.settings.scope == "full":
        remedy = say(
            "Put their files into a folder with the transcript's name, or use the opencode "
            "database."
        )
    text = say("Child sessions that were not analysed: {count}.", count=absent)
    return Result.warned(Finding(id="children_absent", text=text, remedy=remedy))
