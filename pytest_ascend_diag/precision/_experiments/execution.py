"""Starts jobs. Only `ascend-diag precision` calls this, never a check."""

from __future__ import annotations

import shlex
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import say
from .._investigation import Investigation, next_dump
from .._readers import marks
from .._readers.runs import PERTURBED
from . import attempts, processes
from .rows import Job, Row, Setup, Trial
from .scripts import GRACE_SECONDS, Scripts

_PARTS = {"plain": ("env", "train.log"), "dump": ("env", "marks", "dump.log", "dump")}


def run_trial(case: Investigation, row: Row, trial: Trial) -> None:
    """If this is interrupted, the attempt gets no manifest and never counts."""
    folder = case.evidence.folder.resolve()
    attempt = attempts.begin(folder, row, trial, case.symptom.route, handed_off=False)
    for role in attempt.record.roles:
        scripts = Scripts(folder, case.settings, attempt.record.setup, role, attempt.label(role))
        run = attempt.folder / role
        _run(case, scripts.launches(run), run / "logs")
        # One after another, as they copy into one folder. What fails shows as a missing mark.
        for name, fetch in scripts.fetches(run).items():
            _run(case, {name: fetch}, run / "fetched")
    if fault := next(attempt.faults(), None):
        raise fault
    attempt.seal()


def _run(case: Investigation, launches: dict[str, str], logs: Path) -> list[int | None]:
    commands = {logs / f"{name}.log": ["bash", "-c", line] for name, line in launches.items()}
    # Each script keeps its own time, so that its log can say so. This is the backstop.
    return processes.run_all(commands, case.settings.launch.time_limit + 2 * GRACE_SECONDS)


def missing_parts(case: Investigation, role: str) -> Iterator[str]:
    """What `capture` could still add to the run."""
    run, home = case.evidence.runs[role], case.evidence.folder / role
    if run.log is None and not (home / "train.log").exists():
        yield "plain"
    if not run.dump.folders and not any((home / n).exists() for n in ("dump", "dump.log", "marks")):
        yield "dump"
    if role == "golden" and not (home / PERTURBED).exists():
        yield PERTURBED


def capture(case: Investigation, role: str, part: str, command: Sequence[str]) -> int:
    """Runs a command that the user typed, and adds what the run lacks to its folder."""
    folder, wanted = case.evidence.folder.resolve(), case.settings.capture
    home = folder / role
    if getattr(case.settings, role) or not home.resolve().is_relative_to(folder):
        problem = say("points elsewhere, and a capture goes to `{run}/` in the case.", run=role)
        raise InputError(folder / "case.yaml", problem, say("Remove the key."), key=role)
    setup = Setup(
        target=Job(command=shlex.join(command)),
        seed=wanted.seed,
        deterministic=wanted.deterministic,
        dump=next_dump.for_capture(case) if part != "plain" else None,
    )
    here = case.settings.launch.model_copy(update={"directory": str(Path.cwd()), "template": None})
    settings = case.settings.model_copy(update={"launch": here})
    scripts = Scripts(
        folder, settings, setup, "target", f"{uuid.uuid4().hex[:8]}/{role}", part == PERTURBED
    )
    # Hidden until it is whole, so that no diagnosis takes it for evidence.
    staged = Path(tempfile.mkdtemp(prefix=f".{role}-", dir=folder))
    (ended,) = _run(case, scripts.launches(staged), staged / "logs")
    status = attempts.TIMED_OUT if ended is None else ended
    log = staged / "logs" / "job.log"
    attempts.join_logs([log], staged, dumped=part != "plain")
    found = marks.read_marks(staged).values()
    if not any(mark.steps or status for mark in found):
        problem = say(
            "the job ended with status {n}, and the capture helper saw no training step.", n=status
        )
        remedy = say("Read this log. The script must call `Capture()` and `capture.step(model)`.")
        raise InputError(log, problem, remedy)
    home.mkdir(exist_ok=True)
    if part == PERTURBED:
        (staged / "dump").rename(home / PERTURBED)
    for name in _PARTS.get(part, ()):
        if (staged / name).exists() and not (home / name).exists():
            (staged / name).rename(home / name)
    shutil.rmtree(staged)
    return status
