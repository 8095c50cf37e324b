"""`ascend-diag triage …`. Each command imports what it needs, so that `--help` stays fast."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._model.text import one_line

Command = Callable[[argparse.Namespace], int]


def add_commands(commands: argparse._SubParsersAction[Any]) -> None:
    group = commands.add_parser("triage", help="feedback, traces, source and knowledge of triage")
    verbs = group.add_subparsers(required=True, metavar="VERB")

    def verb(name: str, command: Command, purpose: str, *, session: bool = True) -> Any:
        parser = verbs.add_parser(name, help=purpose, description=purpose)
        parser.set_defaults(command=command)
        if session:
            parser.add_argument("session", metavar="SESSION", help="as the report names it")
        if name not in ("lint", "show"):
            about = "the run's --diag-state, or else its output folder (default: here)"
            parser.add_argument("--state", type=Path, default=Path(), metavar="DIR", help=about)
        return parser

    resume = verb("resume", _resume, "list the traces, or show where one stopped", session=False)
    resume.add_argument("session", nargs="?", metavar="SESSION")
    feedback = verb("feedback", _feedback, "say whether the proposed fix helped")
    feedback.add_argument("outcome", choices=["resolved", "partial", "not_resolved"])
    feedback.add_argument("--note", help="what happened")
    attribute = verb("attribute", _attribute, "say why a diagnosis was wrong")
    attribute.add_argument("verdict", choices=["case_error", "execution_error"])
    attribute.add_argument("--component", help="such as routing, entry:ID or reference:ID")
    attribute.add_argument("--reason", required=True)
    verb("tally", _tally, "count the wrong diagnoses by component", session=False)
    verb("propose", _propose, "note an improvement, apart from the trace").add_argument("text")
    postmortem = verb("postmortem", _postmortem, "write a postmortem and a draft entry")
    postmortem.add_argument("--cause", required=True)
    postmortem.add_argument("--fix", required=True)
    postmortem.add_argument("--source-ref", nargs=4, metavar=("REPO", "REF", "FILE", "LINE"))
    fetch = verb(
        "fetch", _fetch, "fetch a project's history, and its source at a tag", session=False
    )
    fetch.add_argument("repository", nargs="?", metavar="REPO")
    fetch.add_argument("--ref", metavar="TAG")
    fetch.add_argument("--url", help="for a mirror, or a project that is not listed")
    fetch.add_argument("--list", action="store_true", help="list the known projects")
    fetch.set_defaults(usage=fetch.error)
    lint = verb("lint", _lint, "check knowledge; by default, the bundled", session=False)
    lint.add_argument("folders", nargs="*", type=Path, metavar="DIR")
    show = verb(
        "show", _show, "print an entry or an error code, or list the entries", session=False
    )
    show.add_argument("name", nargs="?", metavar="ID")


def _say(*lines: object) -> int:
    print(*(one_line(str(line)) for line in lines), sep="\n")
    return 0


def _resume(args: argparse.Namespace) -> int:
    from ..triage._state.traces import editing, read_headers

    if not args.session:
        problems: list[Any] = []
        traces = sorted(
            read_headers(args.state, problems), key=lambda t: t.updated_at, reverse=True
        )
        rows = [f"{trace.session_id}  {trace.status}  {trace.summary}" for trace in traces]
        return _say(*(rows or [f"{args.state} holds no trace."]), *problems)
    with editing(args.state, args.session) as trace:
        if trace.status == "in_progress":
            trace.record("agent", action="resume", reason="The trace was opened to continue it.")
    run = ["ascend-diag", "run", trace.case_folder, f"--diag-state={args.state}"]
    return _say(
        f"{trace.session_id}: {trace.status}, after {trace.rounds} round(s). {trace.summary}",
        *(f"Fix {fix.case}: {fix.outcome}" for fix in trace.fixes),
        *(f"Open: {question}" for question in trace.questions),
        f"Continue with: {shlex.join(run)}",
        f"From another case folder, first add `resume: {trace.session_id}` to its case.yaml.",
    )


def _feedback(args: argparse.Namespace) -> int:
    from ..triage._state.learning import give_feedback

    trace = give_feedback(args.state, args.session, args.outcome, args.note)
    then = {
        "escalated": "That is the second fix that failed: hand the case to a person.",
        "in_progress": "Run the case again for the next candidate, and `attribute` the miss.",
    }.get(trace.status, "" if trace.active_case else "No entry covered it: write a `postmortem`.")
    return _say(f"Recorded: {trace.fixes[-1].case} {args.outcome}. {then}".strip())


def _attribute(args: argparse.Namespace) -> int:
    from ..triage._state.learning import attribute

    component = attribute(args.state, args.session, args.verdict, args.component, args.reason)
    return _say(f"Recorded: {args.verdict} in {component}.")


def _tally(args: argparse.Namespace) -> int:
    from ..triage._state.learning import tally
    from ..triage._state.traces import read_headers

    problems: list[Any] = []
    counts = tally(read_headers(args.state, problems))
    rows = [f"{count:4}  {verdict:15}  {component}" for component, verdict, count in counts]
    return _say(*(rows or ["No diagnosis has been attributed."]), *problems)


def _propose(args: argparse.Namespace) -> int:
    from ..triage._state.learning import propose

    return _say(f"Noted in {propose(args.state, args.session, args.text)}")


def _postmortem(args: argparse.Namespace) -> int:
    from ..triage._state.learning import write_postmortem

    pointer = dict(zip(("repo", "ref", "file", "line"), args.source_ref or (), strict=False))
    paths = write_postmortem(args.state, args.session, args.cause, args.fix, pointer)
    return _say(*(f"Wrote {path}" for path in paths))


def _fetch(args: argparse.Namespace) -> int:
    from ..triage._knowledge.projects import PROJECTS
    from ..triage._state.sources import fetch

    if args.list:
        return _say(*(f"{name:15}{project.url}" for name, project in PROJECTS.items()))
    if not args.repository:
        args.usage("give REPO, or --list")
    path, was_cached = fetch(args.state, args.repository, args.ref, args.url)
    return _say(f"{'Already in' if was_cached else 'Fetched to'} {path}")


def _lint(args: argparse.Namespace) -> int:
    from .._model.errors import InputError
    from ..triage._knowledge.lint import lint

    try:
        count, faults = lint(args.folders)
    except InputError as error:
        count, faults = 0, [error]
    _say(*faults, f"{count} entries checked, {len(faults)} faults.")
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
        return _say(
            *(f"{e.id}  {e.category}  {e.cause.text()}" for e in knowledge.entries.values())
        )
    known = {**knowledge.codes, **knowledge.references, **knowledge.entries}
    if args.name not in known:
        _say(f"Nothing is called {args.name}. {did_you_mean(args.name, known)}"[:300])
        return 1
    content = known[args.name].model_dump(mode="json", exclude_defaults=True)
    return _say(
        *yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100).splitlines()
    )
