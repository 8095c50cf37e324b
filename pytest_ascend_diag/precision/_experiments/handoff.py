"""Experiments that someone else runs: the scripts that go out, and the files that come back."""

from __future__ import annotations

import shlex
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..._files.writing import write_atomically
from ..._model.errors import InputError
from ..._model.text import say
from .._investigation import Investigation
from .._readers.marks import GATHER_AGAIN
from ..capture import _plan
from . import attempts
from .attempts import Attempt
from .judging import missing_marks
from .matrix import Entry
from .scripts import Scripts

RESULTS = "results"
_BEFORE = (
    say("Run these scripts in order, each when the one before has ended. Do not edit them."),
    say("A script that names nodes must run on all of them at once, as `bash SCRIPT NODE`."),
)
_AFTER = (
    say("Then bring back the folder `results/`, merged from every node."),
    say("`bring_back.txt` lists the files that it must hold."),
    say("To check them and add them to the case, run: `ascend-diag precision receive CASE FOLDER`"),
    say("You may stop after any script. If the symptom stays with a change, skip its other runs."),
)


def hand_off(case: Investigation, entries: list[Entry], out: Path, language: str) -> list[Path]:
    """Returns the scripts. Doing it again writes those of the same attempts."""
    folder = case.evidence.folder.resolve()
    written: list[Path] = []
    listed: list[str] = []
    expected: list[str] = []
    for entry in entries:
        for attempt in _attempts(case, entry):
            for role in attempt.record.roles:
                setup, label = attempt.record.setup, attempt.label(role)
                scripts = Scripts(folder, case.settings, setup, role, label)
                name = f"{len(written) + 1:02}-{entry.row.id}-{attempt.record.trial}-{role}.sh"
                write_atomically(out / name, _script(scripts))
                written.append(out / name)
                listed.append(
                    f"  bash {name}{'  on: ' * bool(scripts.nodes)}{' '.join(scripts.nodes)}"
                )
                expected += _expected(scripts)
    before, after = ([line.render(language) for line in lines] for lines in (_BEFORE, _AFTER))
    write_atomically(out / "README.txt", "\n".join([*before, "", *listed, "", *after, ""]))
    write_atomically(out / "bring_back.txt", "".join(f"{line}\n" for line in expected))
    return written


def _attempts(case: Investigation, entry: Entry) -> list[Attempt]:
    lacking = Counter(entry.outcome.remaining) - Counter(a.record.trial for a in entry.awaited)
    begun = [
        attempts.begin(case.evidence.folder, entry.row, trial, case.symptom.route, handed_off=True)
        for trial in lacking.elements()
    ]
    return sorted([*entry.awaited, *begun], key=lambda a: entry.row.trials.index(a.record.trial))


def _script(scripts: Scripts) -> str:
    lines = [
        "#!/usr/bin/env bash",
        f'export {_plan.OUT}="$(cd "$(dirname "$0")" && pwd)"/{RESULTS}/{scripts.label}',
        "run() (",
    ]
    if scripts.nodes:
        usage = shlex.quote(f"Name this node, one of: {' '.join(scripts.nodes)}")
        lines.append('case "$1" in')
        for node in scripts.nodes:
            lines += [f"{node})", scripts.body(node, lifeline=False), ";;"]
        lines += ["esac", ")", f'case "$1" in {"|".join(scripts.nodes)}) node=$1 ;;']
        lines.append(f"*) echo {usage} >&2; exit 2 ;; esac")
    else:
        lines += [scripts.body(None, lifeline=False), ")", "node=job"]
    lines += [
        f'log="${_plan.OUT}/logs/$node.log"',
        'if [ -e "$log" ]; then',
        f'  echo "To run it again, first remove ${_plan.OUT} on every node." >&2; exit 2',
        "fi",
        'mkdir -p "$(dirname "$log")" && echo "Writing $log" && run "$node" >"$log" 2>&1',
    ]
    return "\n".join(lines) + "\n"


def _expected(scripts: Scripts) -> Iterator[str]:
    run = f"{RESULTS}/{scripts.label}"
    yield from (f"{run}/logs/{node}.log" for node in scripts.nodes or ["job"])
    optional = "" if scripts.setup.needs_helper else " (if the script uses the capture helper)"
    yield f"{run}/marks/ with one file per rank{optional}"
    yield f"{run}/env/ with one folder per node{optional}"
    if scripts.setup.dump:
        yield f"{run}/dump/"


def returned(attempt: Attempt, source: Path) -> Path | None:
    """`source` is the folder that was handed off, or its results."""
    places = (source / RESULTS / attempt.record.id, source / attempt.record.id)
    return next((place for place in places if place.is_dir()), None)


def receive(case: Path, attempt: Attempt, folder: Path) -> InputError | None:
    """Copies the files in if they are whole and all of this attempt; else says why not."""
    if fault := next(_faults(Attempt(folder, attempt.record)), None):
        return fault
    home = attempts.writable(case, attempt.folder)
    # Files that were put straight into the attempt's folder need no copying.
    for role in attempt.record.roles if folder.resolve() != home.resolve() else ():
        # What an interrupted copy left.
        if (home / role).exists():
            shutil.rmtree(home / role)
        shutil.copytree(folder / role, home / role, copy_function=shutil.copyfile)
    attempt.seal()
    return None


def _faults(brought: Attempt) -> Iterator[InputError]:
    for path in brought.folder.rglob("*"):
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield InputError(path, say("not a regular file."), GATHER_AGAIN)
    yield from brought.faults()
    for role in brought.record.roles:
        run, statuses = brought.folder / role, brought.statuses(role)
        nodes = () if role == "golden" else brought.record.setup.nodes
        for log in (run / "logs" / f"{node}.log" for node in nodes or ["job"]):
            if statuses.get(log) is None:
                yield InputError(
                    log, say("is missing, or stops before the job's end."), GATHER_AGAIN
                )
        # The ranks of a job that failed have no marks to bring.
        if not any(statuses.values()):
            yield from (
                InputError(run, text, GATHER_AGAIN) for text in missing_marks(brought, role)
            )
