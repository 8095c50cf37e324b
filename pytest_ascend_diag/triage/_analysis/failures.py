"""Groups a file's error lines into failures: a traceback with its chain, or a block of errors."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from .._readers.lines import CANN_ERROR, CRASH, EXCEPTION, Line
from .._readers.metrics import ALL_ALIVE, FINISHED, PROGRESS

# `own` may be a cause. `waiting` timed out on a peer. `consequence` only says that something died.
Role = Literal["own", "waiting", "consequence"]

# Python says this of an exception in clean-up code, which ends nothing.
_IGNORED = "Exception ignored"
_OUTERMOST = re.compile(r"in (<module>|_run_module_as_main|_bootstrap)\s*$")
_GAP_LINES, _GAP_SECONDS = 200, 20
# A line without a prefix may be anyone's, so it must follow more closely.
_NAMELESS_GAP_LINES = 40


@dataclass(frozen=True)
class LineClasses:
    """Patterns from the knowledge base."""

    harmless: frozenset[str]
    waiting: frozenset[str]
    consequence: frozenset[str]
    teardown: frozenset[str]
    # Each is enough to recognise a known failure.
    signatures: frozenset[str]
    # The signatures of failures that put data at risk.
    grave: frozenset[str]


@dataclass(eq=False)
class Failure:
    lines: list[Line] = field(default_factory=list)
    # The lines that a signature may match: not the stack, and not the source code in it.
    errors: list[Line] = field(default_factory=list)
    process: str = ""
    rank: int | None = None
    pid: int | None = None
    time: float | None = None
    has_traceback: bool = False
    role: Role = "own"
    # More than a stray line at the level ERROR.
    is_strong: bool = False
    # The process made progress afterwards.
    survived: bool = False
    # Progress does not make up for it: an error of the device, or one that puts data at risk.
    is_grave: bool = False
    # Only the noise of shutting down, after the job had finished.
    is_teardown: bool = False
    # The line that says most.
    headline: Line = field(init=False)

    @property
    def was_uncaught(self) -> bool:
        frames = [line.message for line in self.lines if line.kind == "frame"]
        return bool(frames and _OUTERMOST.search(frames[0]))

    @property
    def is_past(self) -> bool:
        """The job got over it. After an uncaught exception, progress is another process's."""
        return self.is_teardown or (self.survived and not (self.was_uncaught or self.is_grave))

    def add(self, line: Line, is_error: bool) -> None:
        self.lines.append(line)
        self.errors += [line] * is_error
        self.process = self.process or line.process
        self.rank = line.rank if self.rank is None else self.rank
        self.pid = line.pid if self.pid is None else self.pid
        self.time = line.time if self.time is None else self.time
        self.has_traceback |= line.kind in ("traceback", "frame")


def find_failures(lines: Iterable[Line], classes: LineClasses) -> list[Failure]:
    failures: list[Failure] = []
    # By process; under "", the one that any line was added to last.
    latest: dict[str, Failure] = {}
    progress: dict[str, int] = {}
    previous: Line | None = None
    in_advice, finished_at, alive_at = False, math.inf, 0
    for line in lines:
        in_advice = line.kind == "advice" or (in_advice and _continues_list(line))
        is_code, previous = _is_code(line, previous), line
        if PROGRESS in line.matches and line.kind in ("note", "plain"):
            progress[line.process] = line.number
            finished_at = line.number if FINISHED in line.matches else finished_at
            alive_at = line.number if re.search(ALL_ALIVE, line.text) else alive_at
            continue
        # A logger puts its prefix on the empty lines of a chain, too.
        is_empty = not line.message.strip()
        if is_empty or in_advice or line.kind == "note" or line.matches & classes.harmless:
            continue
        opens = line.kind != "plain" or bool(line.matches & classes.signatures and not is_code)
        failure = _continued(line, latest, opens)
        if failure is None and opens and line.kind not in ("chain", "code"):
            failures.append(failure := Failure())
        if failure is not None:
            failure.add(line, line.kind in ("error", "plain") and not is_code)
            latest[line.process] = latest[""] = failure
    for failure in failures:
        _judge(failure, classes, progress)
        # A process that serves the ranks, such as a reward worker, reports no progress of its own.
        if failure.rank is None and not failure.was_uncaught:
            failure.survived |= alive_at > failure.lines[-1].number and not failure.is_grave
        failure.is_teardown = (
            failure.lines[0].number > finished_at
            and failure.role == "consequence"
            and not failure.was_uncaught
            and all(e.matches & classes.teardown for e in failure.errors if e.kind == "error")
        )
    return failures


def _continues_list(line: Line) -> bool:
    return bool(re.match(r"\s*\d\. ", line.message))


def _is_code(line: Line, previous: Line | None) -> bool:
    """Python prints a frame's source line below it, indented further."""
    if previous is None or previous.kind != "frame" or previous.number != line.number - 1:
        return False
    return _indent(line) > _indent(previous)


def _indent(line: Line) -> int:
    return len(line.message) - len(line.message.lstrip())


def _continued(line: Line, latest: dict[str, Failure], opens: bool) -> Failure | None:
    failure = latest.get(line.process)
    if failure is None and (nameless := latest.get("")) and not nameless.process:
        failure = None if nameless.has_traceback else nameless
    if failure is None or line.message.startswith(_IGNORED):
        return None
    last = failure.lines[-1]
    reach = _GAP_LINES if line.process and line.process == last.process else _NAMELESS_GAP_LINES
    if line.number - last.number > (reach if opens else 10):
        return None
    if None not in (line.rank, failure.rank) and line.rank != failure.rank:
        return None
    if line.time and failure.time and abs(line.time - failure.time) > _GAP_SECONDS:
        # CANN prints an error's own, earlier time into the exception that reports it.
        return failure if failure.has_traceback and line.time < failure.time else None
    if line.kind == "traceback" and failure.has_traceback and last.kind != "chain":
        return None
    return failure


def _judge(failure: Failure, classes: LineClasses, progress: dict[str, int]) -> None:
    errors = failure.errors
    informative = [line for line in errors if not line.matches & classes.consequence]
    waiting = [line for line in errors if line.matches & classes.waiting]
    signed = [e for e in errors if e.matches & classes.signatures and e not in waiting]
    raised = [line for line in informative if EXCEPTION in line.matches]
    marked = [line for line in informative if line.from_plog or line.matches & {CANN_ERROR, CRASH}]
    is_ignored = failure.lines[0].message.startswith(_IGNORED)
    if waiting and not signed:
        failure.role = "waiting"
    elif not signed and (is_ignored or (len(informative) < len(errors) and not (raised or marked))):
        failure.role = "consequence"
    # A stack that ends in no error was only printed, as by a warning or a signal handler.
    failure.is_strong = bool(signed or raised or marked or (failure.has_traceback and errors))
    failure.is_grave = any(
        e.matches & classes.grave or (CANN_ERROR in e.matches and not e.from_plog) for e in errors
    )
    loud = [line for line in informative if line.kind == "error"]
    ranked = [*signed, *waiting, *raised, *marked, *loud, *errors, failure.lines[-1]]
    # Supervisors kill a process that has failed, and the shell's word for that says least.
    killed = [line for line in marked[1:] if line.message.strip() == "Killed"]
    failure.headline = next(line for line in ranked if line not in killed)
    # Only what ends a process needs progress from that very process to be forgiven.
    is_final = failure.is_strong and not all(e.from_plog and e not in signed for e in errors)
    alive = progress.get(failure.process, 0) if is_final else max(progress.values(), default=0)
    failure.survived = alive > failure.lines[-1].number
