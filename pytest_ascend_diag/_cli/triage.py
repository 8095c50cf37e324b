"""`ascend-diag triage …`. Each command imports what it needs, so that `--help` stays fast."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path
from typing import Any

from .._model.errors import InputError
from .._model.text import Text, one_line, say
from .console import Command, Commands, add, add_command, add_verbs, words


def add_commands(commands: Commands) -> None:
    about = say("follow up a failure: give feedback, write a postmortem, fetch upstream history")
    verbs = add_verbs(commands, "triage", about)
    its_id = say("the diagnosis's id, as the report gives it")

    def verb(name: str, command: Command, purpose: Text, *, session: bool = True) -> Any:
        parser = add_command(verbs, name, purpose, command)
        if session:
            add(parser, "session", its_id, metavar="SESSION")
        if name not in ("lint", "show"):
            about = say("the run's --diag-state, or else its output folder (default: here)")
            add(parser, "--state", about, type=Path, default=Path(), metavar="DIR")
        return parser

    purpose = say("list earlier diagnoses, or show where one stopped")
    resume = verb("resume", _resume, purpose, session=False)
    add(resume, "session", its_id, nargs="?", metavar="SESSION")
    feedback = verb("feedback", _feedback, say("say whether the proposed fix helped"))
    feedback.add_argument("outcome", choices=["resolved", "partial", "not_resolved"])
    add(feedback, "--note", say("what happened"))
    attribute = verb("attribute", _attribute, say("say why a diagnosis was wrong"))
    blame = say("case_error: the known cause is wrong; execution_error: it was wrongly applied")
    add(attribute, "verdict", blame, choices=["case_error", "execution_error"])
    part = say("the part at fault, such as routing, entry:ID or reference:ID")
    add(attribute, "--component", part)
    add(attribute, "--reason", say("what went wrong"), required=True)
    verb("tally", _tally, say("count the wrong diagnoses by the part at fault"), session=False)
    propose = verb("propose", _propose, say("note an idea for a better diagnosis"))
    add(propose, "text", say("the idea"))
    purpose = say("record the cause that you found, and draft a knowledge entry for it")
    postmortem = verb("postmortem", _postmortem, purpose)
    add(postmortem, "--cause", say("why the job failed"), required=True)
    add(postmortem, "--fix", say("what fixed it"), required=True)
    place = {"nargs": 4, "metavar": ("REPO", "REF", "FILE", "LINE")}
    add(postmortem, "--source-ref", say("where the faulty code is"), **place)
    purpose = say("clone a project's history, so that its fixes can be searched")
    fetch = verb("fetch", _fetch, purpose, session=False)
    add(fetch, "repository", say("a project, such as vllm-ascend"), nargs="?", metavar="REPO")
    add(fetch, "--ref", say("also keep the source at this tag"), metavar="TAG")
    add(fetch, "--url", say("for a mirror, or a project that is not listed"))
    add(fetch, "--list", say("list the known projects"), action="store_true")
    fetch.set_defaults(usage=fetch.error)
    lint = verb("lint", _lint, say("check knowledge files for mistakes"), session=False)
    about = say("knowledge folders (default: the bundled knowledge)")
    add(lint, "folders", about, nargs="*", type=Path, metavar="DIR")
    purpose = say("list the known causes, or explain one, or an error code")
    show = verb("show", _show, purpose, session=False)
    add(show, "name", say("such as livelock or 507015"), nargs="?", metavar="ID")


def _print(*lines: Text | InputError | str) -> int:
    for line in lines:
        if isinstance(line, InputError):
            print(words(line.finding().text), words(line.remedy))
        else:
            print(one_line(line) if isinstance(line, str) else words(line))
    return 0


def _resume(args: argparse.Namespace) -> int:
    from ..triage._state.traces import editing, read_headers

    if not args.session:
        traces, problems = read_headers(args.state)
        traces.sort(key=lambda trace: trace.updated_at, reverse=True)
        rows = [f"{trace.session_id}  {trace.status}  {trace.summary}" for trace in traces]
        nothing = say("No diagnosis is recorded in `{folder}`.", folder=args.state)
        return _print(*rows, *[nothing] * (not rows), *problems)
    with editing(args.state, args.session) as trace:
        if trace.status == "in_progress":
            trace.record("agent", action="resume", reason="The trace was opened to continue it.")
    run = shlex.join(["ascend-diag", "run", trace.case_folder, f"--diag-state={args.state}"])
    return _print(
        say(
            "`{id}` is `{status}` after run {count}. {summary}",
            id=trace.session_id,
            status=trace.status,
            count=trace.rounds,
            summary=trace.summary,
        ),
        *(say("The fix `{id}` is `{state}`.", id=f.case, state=f.outcome) for f in trace.fixes),
        *(say("Still open: {question}", question=question) for question in trace.questions),
        say("To continue, run `{command}`", command=run)
        if Path(trace.case_folder, "case.yaml").is_file()
        else say("To continue, diagnose the same files again."),
        say("From another case, first add `resume: {id}` to its case.yaml.", id=trace.session_id),
    )


def _feedback(args: argparse.Namespace) -> int:
    from ..triage._state.learning import give_feedback

    trace = give_feedback(args.state, args.session, args.outcome, args.note)
    _print(say("Recorded: `{id}` is `{state}`.", id=trace.fixes[-1].case, state=args.outcome))
    if trace.status == "escalated":
        return _print(say("That is the second fix that failed, so hand the case to a person."))
    if trace.status == "in_progress":
        return _print(say("Run the diagnosis again to get the next possible cause."))
    if not trace.active_case:
        _print(say("No known cause fitted, so record yours with `ascend-diag triage postmortem`."))
    return 0


def _attribute(args: argparse.Namespace) -> int:
    from ..triage._state.learning import attribute

    component = attribute(args.state, args.session, args.verdict, args.component, args.reason)
    return _print(say("Recorded: `{verdict}` in `{part}`.", verdict=args.verdict, part=component))


def _tally(args: argparse.Namespace) -> int:
    from ..triage._state.learning import tally
    from ..triage._state.traces import read_headers

    traces, problems = read_headers(args.state)
    rows = [f"{count:4}  {verdict:15}  {component}" for component, verdict, count in tally(traces)]
    nothing = say("No diagnosis has been marked as wrong.")
    return _print(*rows, *[nothing] * (not rows), *problems)


def _propose(args: argparse.Namespace) -> int:
    from ..triage._state.learning import propose

    return _print(say("Noted in `{path}`", path=propose(args.state, args.session, args.text)))


def _postmortem(args: argparse.Namespace) -> int:
    from ..triage._state.learning import write_postmortem

    pointer = dict(zip(("repo", "ref", "file", "line"), args.source_ref or (), strict=False))
    postmortem, draft = write_postmortem(args.state, args.session, args.cause, args.fix, pointer)
    return _print(
        say("The postmortem is `{path}`", path=postmortem),
        say("A draft of a knowledge entry is `{path}`", path=draft),
        say("Review the draft, and move it to a knowledge folder to put it to use."),
    )


def _fetch(args: argparse.Namespace) -> int:
    from ..triage._knowledge.projects import PROJECTS
    from ..triage._state.sources import fetch

    if args.list:
        return _print(*(f"{name:15}{project.url}" for name, project in PROJECTS.items()))
    if not args.repository:
        args.usage(words(say("give REPO, or --list")))
    path, was_cached = fetch(args.state, args.repository, args.ref, args.url)
    if was_cached:
        return _print(say("Already in `{path}`", path=path))
    return _print(say("Fetched to `{path}`", path=path))


def _lint(args: argparse.Namespace) -> int:
    from ..triage._knowledge.lint import lint

    try:
        count, faults = lint(args.folders)
    except InputError as error:
        count, faults = 0, [error]
    _print(
        *faults, say("{count} entries checked, {faults} faults.", count=count, faults=len(faults))
    )
    return int(bool(faults))


def _show(args: argparse.Namespace) -> int:
    import yaml

    from .._files.validation import did_you_mean
    from .._runner.registry import standalone_registry
    from ..triage._knowledge.base import load_knowledge
    from ..triage._settings import shared_knowledge

    offers = standalone_registry(installed_plugins=True).hooks.pytest_ascend_diag_knowledge()
    added = [Path(folder) for folders in offers for folder in folders]
    knowledge = load_knowledge([*added, *shared_knowledge()])
    if not args.name:
        entries = knowledge.entries.values()
        return _print(*(f"{e.id}  {e.category}  {words(e.cause.text())}" for e in entries))
    known = {**knowledge.codes, **knowledge.references, **knowledge.entries}
    if args.name not in known:
        hint = did_you_mean(args.name, known)
        _print(words(say("Nothing is called `{name}`. {hint}", name=args.name, hint=hint))[:300])
        return 1
    content = known[args.name].model_dump(mode="json", exclude_defaults=True)
    return _print(
        *yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100).splitlines()
    )
