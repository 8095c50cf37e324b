"""One launch of one trial, kept in `experiments/<row>/<attempt>/` and laid out like a case.

It counts only once it has a manifest, which is written last.
"""

from __future__ import annotations

import re
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from ..._files.text import read_lines
from ..._model.errors import InputError
from ..._model.text import say
from .._readers import marks
from .._readers.stored import Stored, read_stored
from ..capture._marks import sha256
from .rows import Role, Row, Setup, Trial

FOLDER, RECORD, MANIFEST = "experiments", "attempt.json", "manifest.json"
# The script that starts a job prints these around its output.
START, END = "ascend-diag: start", "ascend-diag: end"
# The exit status that `timeout` gives.
TIMED_OUT = 124
_FRAME = re.compile(rf"(?:{START}|{END}) (\S+)(?: status (\d{{1,3}}))?")


class Record(Stored):
    format: str = Field(default="ascend_diag.attempt.v1", alias="schema")
    id: str
    trial: Trial
    baseline: str
    setup: Setup
    roles: tuple[Role, ...]
    handed_off: bool


class Manifest(Stored):
    format: str = Field(default="ascend_diag.manifest.v1", alias="schema")
    attempt: str
    files: dict[str, str]


@dataclass(frozen=True)
class Attempt:
    folder: Path
    record: Record

    @property
    def sealed(self) -> bool:
        """It has its manifest."""
        return (self.folder / MANIFEST).exists()

    def label(self, role: str) -> str:
        """Stands in the logs and the marks of that job."""
        return f"{self.record.id}/{role}"

    def statuses(self, role: str) -> dict[Path, int | None]:
        """The exit status in each log; None if the log stops before it."""
        return {log: _status(log, self.label(role)) for log in self._logs(role)}

    def faults(self) -> Iterator[InputError]:
        """Files that are foreign to the attempt, or not as its ranks wrote them."""
        for role in self.record.roles:
            run = self.folder / role
            try:
                self.statuses(role)
                found = marks.read_marks(run)
            except InputError as error:
                yield error
                continue
            yield from marks.mixed_attempts(found)
            for path, mark in found.items():
                if mark.attempt != self.label(role):
                    yield _foreign(path, mark.attempt)
                yield from marks.altered(run, mark.files)

    def damage(self) -> list[InputError]:
        """Where its files are not as its manifest lists them. It must be sealed."""
        path = self.folder / MANIFEST
        try:
            manifest = read_stored(Manifest, path)
        except InputError as error:
            return [error]
        if manifest.attempt != self.record.id:
            return [_foreign(path, manifest.attempt)]
        added = [
            InputError(file, say("is not in the manifest."), marks.GATHER_AGAIN)
            for name, file in _files(self.folder).items()
            if name not in manifest.files
        ]
        return [*marks.altered(self.folder, manifest.files), *added] or list(self.faults())

    def seal(self) -> None:
        for role in self.record.roles:
            join_logs(self._logs(role), self.folder / role, dumped=bool(self.record.setup.dump))
        hashes = {name: sha256(path) for name, path in _files(self.folder).items()}
        Manifest(attempt=self.record.id, files=hashes).write(self.folder / MANIFEST)

    def _logs(self, role: str) -> list[Path]:
        return sorted((self.folder / role).glob("logs/*.log"))


def begin(case: Path, row: Row, trial: Trial, route: str, handed_off: bool) -> Attempt:
    home = writable(case, case / FOLDER / row.id)
    numbers = (path.name.partition("-")[0] for path in home.glob("*-*"))
    number = max((int(n) for n in numbers if n.isdecimal()), default=0) + 1
    record = Record(
        id=f"{number:02}-{trial}-{secrets.token_hex(4)}",
        trial=trial,
        baseline=row.baseline_name,
        setup=row.setup(trial),
        roles=row.roles(trial, route),
        handed_off=handed_off,
    )
    record.write(home / record.id / RECORD)
    return Attempt(home / record.id, record)


def writable(case: Path, folder: Path) -> Path:
    """A link in someone else's case must not steer a write."""
    if not folder.resolve().is_relative_to(case.resolve()):
        problem = say("leads out of the case folder.")
        raise InputError(folder, problem, say("Replace the link with a folder."))
    return folder


def read_attempts(case: Path, problems: list[InputError]) -> dict[str, list[Attempt]]:
    """By row, oldest first."""
    found: dict[str, list[Attempt]] = {}
    paths = case.glob(f"{FOLDER}/*/[!.]*/{RECORD}")
    for path in sorted(paths, key=lambda p: (p.parent.name.find("-"), p)):
        try:
            record = read_stored(Record, path)
            # A copied folder must not count as a second run.
            if record.id != path.parent.name or not re.fullmatch(r"[\w-]+", record.id, re.ASCII):
                raise _foreign(path, record.id)
        except InputError as error:
            problems.append(error)
            continue
        found.setdefault(path.parents[1].name, []).append(Attempt(path.parent, record))
    return found


def join_logs(logs: list[Path], run: Path, dumped: bool) -> None:
    """Joins all nodes' logs: which prints the loss depends on the parallel layout."""
    run.mkdir(exist_ok=True)
    names = ("dump.log", "train.log") if dumped else ("train.log", "dump.log")
    # Only what the job itself printed may be judged.
    for name in names:
        (run / name).unlink(missing_ok=True)
    with (run / names[0]).open("xb") as joined:
        for log in logs:
            with log.open("rb") as part:
                shutil.copyfileobj(part, joined)


def _status(log: Path, label: str) -> int | None:
    starts, statuses = 0, []
    for number, line in read_lines(log):
        if frame := "ascend-diag: " in line and _FRAME.search(line):
            if frame[1] != label:
                raise _foreign(log, frame[1], number)
            starts += frame[2] is None
            statuses += [int(frame[2])] if frame[2] else []
    return max(statuses) if statuses and len(statuses) == starts else None


def _files(folder: Path) -> dict[str, Path]:
    """Hidden files are left out: file managers and copying tools add them."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {p.relative_to(folder).as_posix(): p for p in paths if p != folder / MANIFEST}


def _foreign(path: Path, attempt: str, line: int | None = None) -> InputError:
    problem = say("belongs to another attempt, `{attempt}`.", attempt=attempt)
    return InputError(path, problem, marks.GATHER_AGAIN, line)
