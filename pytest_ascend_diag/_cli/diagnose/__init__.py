"""`ascend-diag PATH…`: from files as they are to an answer."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest

from ..._case import CASE_FILE
from ..._files.kinds import OUTPUT_FOLDER
from ..._files.validation import did_you_mean
from ..._model.errors import InputError
from ..._model.skills import Skill
from ..._model.text import say
from ..._progress import shown_on_a_terminal
from ..._runner.discovery import Location
from ..._runner.registry import standalone_registry
from .. import console
from ..console import Commands, add, add_command
from ..running import Run, run_pytest
from .choosing import Request, UndecidedError, choose
from .offers import Offer
from .placing import kept_cases, passing_cases

_REFERENCES = {
    "golden": say("a run that is known to be right, to compare a training with"),
    "repeat": say("the same training run once more"),
    "baseline": say("an earlier profile to compare with"),
}


def add_commands(commands: Commands) -> None:
    purpose = say("diagnose files as they are; this is the default command")
    sub = add_command(commands, "diagnose", purpose, _diagnose, allow_abbrev=False)
    evidence = say("a log, a dump, a profile or a transcript, or a folder or archive of them")
    add(sub, "paths", evidence, nargs="+", type=Path, metavar="PATH")
    skills = say("precision, triage, perf, fracture or a plugin's; default: by the content")
    add(sub, "--skill", skills)
    for option, meaning in _REFERENCES.items():
        add(sub, f"--{option}", meaning, type=Path, metavar="PATH")
    add(sub, "--symptom", say("what went wrong, in your words"), metavar="TEXT")
    out = say("where the reports go; default: `{folder}`", folder=OUTPUT_FOLDER)
    add(sub, "--diag-out", out, type=Path, metavar="OUT")
    keep = say("keep the run as a case in DIR, to answer its questions or pin its verdict")
    add(sub, "--keep", keep, type=Path, metavar="DIR")
    add(sub, "--json", say("print result.json and nothing else"), action="store_true")
    add(sub, "-v --verbose", say("show pytest's own output"), action="count", default=0)


def _diagnose(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="ascend-diag-") as scratch:
        try:
            with shown_on_a_terminal():
                request = _request(args)
                cases = _cases(request, args.keep, Path(scratch))
        except UndecidedError as question:
            console.complain(question.text)
            return pytest.ExitCode.USAGE_ERROR
        except InputError as problem:
            console.object_to(problem)
            exists = problem.file.exists() or problem.file.is_symlink()
            return pytest.ExitCode.TESTS_FAILED if exists else pytest.ExitCode.USAGE_ERROR
        out = args.diag_out or (None if args.keep else OUTPUT_FOLDER)
        options = [f"--diag-out={out}"] * bool(out) + ["-v"] * (args.verbose - 1)
        # Standard output is the result's alone.
        terminal = sys.stderr if args.json else sys.stdout
        run = run_pytest(cases, options, terminal if args.verbose else None, remembers=False)
    run.show(terminal, briefly=True)
    if args.json:
        _print_result(run)
    return run.status


def _request(args: argparse.Namespace) -> Request:
    references = {name: Offer(path) for name in _REFERENCES if (path := getattr(args, name))}
    apart = [*(offer.path for offer in references.values()), *filter(None, [args.diag_out])]
    offers = [Offer(path, apart) for path in dict.fromkeys(args.paths)]
    return Request(offers, args.skill, args.symptom, references)


def _cases(request: Request, keep: Path | None, scratch: Path) -> list[Location]:
    first, *others = request.offers
    if not others and (first.root / CASE_FILE).is_file():
        return [_as_it_is(request, keep)]
    _refuse_folders_of_cases(request.offers)
    skills = standalone_registry(installed_plugins=True).skills
    _check_name(request.skill, skills)
    choices = choose(request, skills)
    if keep:
        homes = kept_cases(request, choices, keep, skills)
        return [Location(home, output_name=home.name) for home in homes]
    return list(passing_cases(request, choices, scratch))


def _as_it_is(request: Request, keep: Path | None) -> Location:
    offer = request.offers[0]
    if keep:
        raise UndecidedError(
            say("`{path}` is a case already, so leave out `--keep`.", path=offer.given)
        )
    keys = {"skill": request.skill, "symptom": request.symptom}
    keys |= {name: reference.root.as_posix() for name, reference in request.references.items()}
    return Location(offer.root, output_name=offer.name, keys={k: v for k, v in keys.items() if v})


def _refuse_folders_of_cases(offers: Sequence[Offer]) -> None:
    files = [file for offer in offers for file in offer.files.all]
    cases = {file.parent for file in files if file.name == CASE_FILE}
    if cases and all(
        not cases.isdisjoint(file.parents) or file.suffix == ".json" for file in files
    ):
        paths = " ".join(offer.given.as_posix() for offer in offers[:3])
        raise UndecidedError(
            say("These are cases. Run them with: `ascend-diag run {paths}`", paths=paths)
        )


def _check_name(name: str | None, skills: Mapping[str, Skill]) -> None:
    if name and name not in skills:
        problem = say("no installed skill is called `{name}`.", name=name)
        raise UndecidedError(
            say("{problem} {remedy}", problem=problem, remedy=did_you_mean(name, skills))
        )


def _print_result(run: Run) -> None:
    """Of several, that of the first case that is red."""
    results = [entry for entry in run.entries if entry.result]
    for entry in sorted(results, key=lambda entry: not entry.is_red)[:1]:
        sys.stdout.flush()
        sys.stdout.buffer.write(entry.result.encode())
        sys.stdout.buffer.flush()
