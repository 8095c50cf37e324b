"""What the precision commands share: opening a case, choosing rows, and printing safely."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
from pytest import UsageError  # noqa: PT013

from ..._files.text import read_lines
from ..._files.validation import did_you_mean
from ..._runner.registry import standalone_registry
from ...api import Case
from ...precision._experiments import attempts, wording
from ...precision._experiments.approvals import approval
from ...precision._experiments.matrix import Entry, Matrix
from ...precision._investigation import intake
from ...precision._investigation.diagnosis import diagnose

_LAST_LINES = 15
# Experiments bring their own evidence, but need to know what symptom to look for.
_GATES = ("intake::evidence_found", "gate::golden_available", "gate::repeat_controlled")


def open_case(folder: Path) -> Case:
    folder = folder.resolve()
    case = Case(folder, standalone_registry(installed_plugins=True), folder)
    if case.settings.skill != "precision":
        raise UsageError(f"{folder} is not a precision case.")
    return case


def open_matrix(folder: Path, *states: str) -> Matrix:
    """Refuses a case that is in none of the readiness `states`."""
    case = open_case(folder)
    for gate in map(case.record, _GATES):
        for finding in gate.result.findings[:1]:
            raise UsageError(f"{finding.text} {finding.remedy}")
    found = diagnose(case)._matrix
    if not found.entries:
        raise UsageError(f"The route is {found.case.symptom.route}: there is no symptom to test.")
    if states and found.readiness not in states:
        missing = ", ".join(fact.key for fact in intake.readiness(found.case)[1])
        wish = "handoff" if "HANDOFF_READY" in states else "direct"
        remedy = (
            f"Give {missing}" if missing else f"Set launch.command and launch.execution: {wish}"
        )
        raise UsageError(f"The case is {found.readiness}, not {states[0]}. {remedy} in case.yaml.")
    return found


def chosen(found: Matrix, names: list[str]) -> list[Entry]:
    """In the order of the matrix."""
    for name in names:
        if name not in found.entries:
            raise UsageError(f"The matrix has no row {name}. {did_you_mean(name, found.entries)}")
        if found.entries[name] not in found.runnable():
            row = wording.described(found, found.entries[name])
            raise UsageError(f"{name} has nothing to run: {row['status']}. {row['detail'] or ''}")
    return [entry for name, entry in found.entries.items() if name in names]


@contextmanager
def exclusively(found: Matrix) -> Iterator[None]:
    case = found.case.evidence.folder
    path = attempts.writable(case, case / attempts.FOLDER / ".lock")
    if path.is_symlink():
        raise UsageError(f"{path} is a link. Remove it.")
    path.parent.mkdir(exist_ok=True)
    try:
        lock = filelock.FileLock(path).acquire(blocking=False)
    except filelock.Timeout:
        raise UsageError("Another command is at work on this case. Wait for it.") from None
    with lock:
        yield


def show(line: str) -> None:
    """A control character could hide part of a command from the one who approves it."""
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), flush=True)


def show_row(found: Matrix, entry: Entry) -> None:
    ready = found.readiness == "EXECUTION_READY"
    row = wording.described(found, entry, approval(found.case, entry.row) if ready else "none")
    show(f"{row['id']}: {row['change'] or row['purpose']} [{row['status']}]")
    if row["detail"]:
        show(f"  {row['detail']}")


def show_failure(log: Path) -> None:
    show(f"It failed. The end of {log}:")
    for _, line in list(read_lines(log))[-_LAST_LINES:]:
        show(f"  {line}")


def diagnose_hint(case: Path) -> str:
    return f"For the report: ascend-diag run {shlex.quote(str(case))}"
