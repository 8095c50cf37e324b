"""Which commands this user has agreed to run. Kept in their home, never in a case."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..._model.errors import InputError
from ..._model.text import Text, say
from .._investigation import Investigation
from .._readers.stored import Stored, read_stored
from .._wording import ROLES, listed
from .outcomes import TRIALS
from .rows import Row, Trial
from .scripts import Scripts, assignment

Approval = Literal["approved", "lapsed", "none"]


class _Approvals(Stored):
    format: str = Field(default="ascend_diag.approvals.v1", alias="schema")
    # From a row to the digest of its commands.
    rows: dict[str, str]


def approval(case: Investigation, row: Row) -> Approval:
    digest = _read(case).get(row.id)
    if digest is None:
        return "none"
    return "approved" if digest == _digest(case, row) else "lapsed"


def approve(case: Investigation, rows: list[Row]) -> None:
    path = _path(case)
    if path is None:
        problem = say("would hold your approvals, which must be kept outside any case.")
        remedy = say("Set `XDG_STATE_HOME` to a folder of your own.")
        raise InputError(case.evidence.folder, problem, remedy)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _Approvals(rows=_read(case) | {row.id: _digest(case, row) for row in rows}).write(path)


def shown(case: Investigation, row: Row) -> Iterator[tuple[Text, Sequence[str]]]:
    """All that the case puts into the row's commands, under headings.

    Nothing is masked: that could hide code.
    """
    launch = case.settings.launch
    uses: dict[tuple[str, ...], list[Text]] = {}
    for trial, scripts in _scripts(case, row):
        name = TRIALS[trial]
        if scripts.role != "target":
            name = say("{trial} ({run})", trial=name, run=ROLES[scripts.role])
        uses.setdefault(tuple(_lines(scripts)), []).append(name)
    for lines, names in uses.items():
        yield say("The job {trials}:", trials=listed(names)), lines
    if launch.template:
        yield say("Each job is started through:"), [launch.template]
    if launch.template and launch.fetch:
        yield (
            say("Its files go to this folder, and come back by this command:"),
            [launch.scratch, launch.fetch],
        )
    yield say("Each job is stopped after {seconds} seconds.", seconds=launch.time_limit), []


def _lines(scripts: Scripts) -> Iterator[str]:
    yield f"cd {shlex.quote(str(scripts.directory))}"
    yield from (assignment(name, value) for name, value in scripts.job.env.items())
    yield from scripts.job.command.strip().split("\n")
    if scripts.nodes:
        yield f"# on {' '.join(scripts.nodes)}"
    asked = json.loads(scripts.plan.encoded())
    if dump := asked.get("dump"):
        asked["dump"] = {key: dump[key] for key in ("task", "step", "level")}
    hidden = ("schema", "attempt", "watch")
    if shown := {k: v for k, v in asked.items() if k not in hidden and v is not None}:
        yield f"# capture helper: {json.dumps(shown)}"


def _scripts(case: Investigation, row: Row) -> Iterator[tuple[Trial, Scripts]]:
    folder = case.evidence.folder.resolve()
    for trial in row.trials:
        for role in row.roles(trial, case.symptom.route):
            yield trial, Scripts(folder, case.settings, row.setup(trial), role, f"ATTEMPT/{role}")


def _digest(case: Investigation, row: Row) -> str:
    """A hash of the very text that would be run, but for the name of the attempt."""
    commands = [
        command
        for _, scripts in _scripts(case, row)
        for by_log in (scripts.launches(Path("RUN")), scripts.fetches(Path("RUN")))
        for command in by_log.values()
    ]
    return hashlib.sha256(json.dumps(commands).encode()).hexdigest()


def _read(case: Investigation) -> dict[str, str]:
    path = _path(case)
    return read_stored(_Approvals, path).rows if path and path.exists() else {}


def _path(case: Investigation) -> Path | None:
    """By the case's real path, so that a copy of a case has none of its approvals."""
    folder = case.evidence.folder.resolve()
    state = Path(os.environ.get("XDG_STATE_HOME", ""))
    if not state.is_absolute():
        state = Path(os.path.expanduser("~/.local/state"))  # noqa: PTH111 - Path's can raise
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]
    path = (state / "ascend-diag" / "approvals" / f"{name}.json").resolve()
    return None if path.is_relative_to(folder) else path
