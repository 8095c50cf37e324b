"""Is the evidence readable, is it the right session, and is all of it there?"""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.fracture import read_docs, read_transcript


@check(say("The transcript is of a known format and can be read."), gate=True)
def transcript_readable(case: Case) -> Result:
    transcript = read_transcript(case)
    if not (count := len(transcript.sessions)):
        return Result.skipped(say("The case has no transcript."))
    return Result.passed(
        say("Format `{format}`; sessions read: {count}.", format=transcript.format, count=count)
    )


@check(say("The docs can be read. They tell the model's own mistakes from defects."), gate=True)
def docs_readable(case: Case) -> Result:
    docs = read_docs(case)
    if docs.mention_framework:
        return Result.passed(say("Documents that were read: {count}.", count=len(docs.pages)))
    remedy = say("Add the folder of the framework's docs to the command, or to the case as `docs`.")
    if docs.pages:
        text = say(
            "None of the documents mentions {name}, so some findings may be the model's "
            "own mistakes.",
            name=docs.framework,
        )
        return Result.warned(Finding(id="docs_unrelated", text=text, remedy=remedy))
    text = say("No docs were given, so some findings may be the model's own mistakes.")
    return Result.warned(Finding(id="no_docs", text=text, remedy=remedy))


@check(say("The session to analyse is certain, and not a guess."), needs=["transcript_readable"])
def session_certain(case: Case) -> Result:
    transcript = read_transcript(case)
    if not transcript.sessions:
        return Result.skipped(say("The case has no transcript."))
    main = transcript.sessions[0]
    if not transcript.guessed_among:
        return Result.passed(say("Session `{id}`.", id=main.id))
    text = say(
        "The session is a guess: `{id}` ({title}) was the most recently active of {count}.",
        id=main.id,
        title=main.title or say("untitled"),
        count=transcript.guessed_among,
    )
    remedy = say(
        "List the ids with `ascend-diag fracture sessions PATH`, and set `session` in case.yaml."
    )
    return Result.warned(Finding(id="session_guessed", text=text, remedy=remedy))


@check(say("No line of the transcript is damaged."), needs=["transcript_readable"])
def records_intact(case: Case) -> Result:
    if not (sessions := read_transcript(case).sessions):
        return Result.skipped(say("The case has no transcript."))
    findings = [
        Finding(
            id="damaged_lines",
            text=say("Lines that are not valid JSON were left out: {count}.", count=len(lines)),
            sources=[Source(file=session.file, line=lines[0])],
            remedy=say("Copy the file again once the agent has stopped."),
        )
        for session in sessions
        if (lines := session.damaged_lines)
    ]
    return Result.warned(*findings) if findings else Result.passed(say("Every record was read."))


@check(say("The work of every subagent is part of the analysis."), needs=["transcript_readable"])
def children_included(case: Case) -> Result:
    transcript = read_transcript(case)
    analysed = len(transcript.sessions[1:])
    if not transcript.subagents and not analysed:
        return Result.skipped(say("The agent started no subagent."))
    if transcript.subagents <= analysed:
        return Result.passed(
            say("Sessions of subagents that were analysed: {count}.", count=analysed)
        )
    remedy = say("Set `scope: full` in case.yaml.")
    if transcript.scope == "full":
        remedy = say(
            "Put their files into a folder with the transcript's name, or use the opencode "
            "database."
        )
    absent = transcript.subagents - analysed
    text = say("Sessions of subagents that were not analysed: {count}.", count=absent)
    return Result.warned(Finding(id="children_absent", text=text, remedy=remedy))
