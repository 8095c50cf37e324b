"""Opens a case for the precision commands: its experiments, those that were named, and its lock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from ..._files.validation import did_you_mean
from ..._model.text import Text, say
from ..._runner.registry import standalone_registry
from ...api import Case
from ...precision._experiments import attempts, wording
from ...precision._experiments.matrix import Entry, Matrix
from ...precision._investigation import intake
from ...precision._investigation.diagnosis import diagnose
from .printing import refusal

# Experiments bring their own evidence, but need to know what symptom to look for.
_GATES = ("intake::evidence_found", "gate::golden_available", "gate::repeat_controlled")


def open_case(folder: Path) -> Case:
    folder = folder.resolve()
    case = Case(folder, standalone_registry(installed_plugins=True), folder)
    if case.settings.skill != "precision":
        raise refusal(say("`{folder}` is not a precision case.", folder=folder))
    return case


def open_matrix(folder: Path, *states: str) -> Matrix:
    """Refuses a case that is in none of the readiness `states`."""
    case = open_case(folder)
    for gate in map(case.record, _GATES):
        for finding in gate.result.findings[:1]:
            raise refusal(say("{first} {second}", first=finding.text, second=finding.remedy))
    found = diagnose(case)._matrix
    if not found.entries:
        raise refusal(say("This case shows no symptom that an experiment could test."))
    if states and found.readiness not in states:
        raise refusal(_not_ready(found, states))
    return found


def _not_ready(found: Matrix, states: tuple[str, ...]) -> Text:
    if missing := [fact.key for fact in intake.readiness(found.case)[1]]:
        return say("Experiments cannot start until case.yaml gives `{keys}`.", keys=missing)
    return say(
        "This case is not set up for that (its state is `{state}`). In case.yaml, give "
        "`launch.command` and set `launch.execution` to `{wish}`.",
        state=found.readiness,
        wish="handoff" if "HANDOFF_READY" in states else "direct",
    )


def chosen(found: Matrix, names: list[str]) -> list[Entry]:
    """In the order of the matrix."""
    for name in names:
        if name not in found.entries:
            unknown = say("No experiment is named `{row}`.", row=name)
            guess = did_you_mean(name, found.entries)
            raise refusal(say("{first} {second}", first=unknown, second=guess))
        if found.entries[name] not in found.runnable():
            row = wording.described(found, found.entries[name])
            facts = {"row": name, "status": row["status"], "detail": row["detail"] or ""}
            raise refusal(say("`{row}` has nothing to run: {status}. {detail}", **facts))
    return [entry for name, entry in found.entries.items() if name in names]


@contextmanager
def exclusively(found: Matrix) -> Iterator[None]:
    case = found.case.evidence.folder
    path = attempts.writable(case, case / attempts.FOLDER / ".lock")
    if path.is_symlink():
        raise refusal(say("`{path}` is a link. Remove it.", path=path))
    path.parent.mkdir(exist_ok=True)
    try:
        lock = filelock.FileLock(path).acquire(blocking=False)
    except filelock.Timeout:
        raise refusal(say("Another command is working on this case. Wait for it.")) from None
    with lock:
        yield
