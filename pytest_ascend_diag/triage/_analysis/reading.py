"""What the logs alone say of a failure: in whose code, which operator, and for what reason."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ..._files.patterns import matching
from .._readers.lines import CRASH, EXCEPTION, Line, parse_line, quotable, without_advice
from .failures import Failure, LineClasses, find_failures
from .messages import (
    CONSTRAINT,
    FROM_CANN,
    cleaned,
    fixed_part,
    further_lines,
    key_lines,
    operator_in,
)
from .stacks import USER, Frame, frame_of, responsible

CANN = "cann"
# `refused`: code raised on purpose, or an operator refused its arguments. `device`: CANN failed.
Nature = Literal["bug", "refused", "device", "installation", "resources", "waiting", "secondary"]

_BLOCK_LINES = 40
_RAISED = re.compile(
    r"[\s|]*(?:[A-Za-z_][\w.]*(?:Error|Exception|Exit|Interrupt|Failed)(?:\([\w.]+\))?"
    r"|Exception|StopIteration|[a-z_]\w*(?:\.\w+)*\.[A-Z]\w+)(?::|\s*$|\(['\"])"
)
# Code catches these as a matter of course, so what it raises instead says more.
_ROUTINE = re.compile(r"\s*(?:KeyError|StopIteration|IndexError|AttributeError|\S*Empty)\b")
_ARGUMENTS_REFUSED = re.compile(r"\b(?:EZ1001|EZ00\d\d|16100[12])\b")
_ASYNCHRONOUS = re.compile(r"Inner error is reported|[sS]ynchronize|\b507\d{3}\b")
_INSTALLATION = re.compile(
    r"ImportError|ModuleNotFoundError|PackageNotFoundError|undefined symbol|shared object file"
    r"|command not found|not in libopapi"
)
_RESOURCES = re.compile(
    r"(?i)out of memory|OutOfMemory|MemoryError|No space left|\b(?:207001|EL0004)\b|\bKilled\b"
    r"|Too many open files|Address already in use"
)
_INSTALLER = re.compile(
    r"satisfies the requirement|Cannot install .* because|No solution found when|Failed to build"
    r"|Failed building (?:wheel|editable)|subprocess-exited-with-error|Failed to download"
    r"|requires a different Python|is not a supported wheel"
)
_BUILT = re.compile(r"(?:Failed to build|(?:wheel|editable) for) `?(?!installable)([A-Za-z][\w-]*)")
_RELAYED = re.compile(
    r"Worker failed with error|Caught \w+ in DataLoader|In user code:|^\W*\S+ ray::"
    r"|ProcessRaisedException|ExceptionGroup: "
)


@dataclass
class Reading:
    # An import name, `cann` or `user`; None if the logs show no stack.
    owner: str | None
    nature: Nature
    error: str
    line: Line
    # The stack, the innermost frame last, and the frame in it that is responsible.
    frames: list[Frame] = field(default_factory=list)
    frame: Frame | None = None
    code: str | None = None
    operator: str | None = None
    # What the lines below the error add to it.
    details: list[str] = field(default_factory=list)
    # The next most informative lines, for a summary that has room.
    further: list[str] = field(default_factory=list)
    is_asynchronous: bool = False
    # For quoting, and masked: the stack's end, then the error with its block.
    stack: list[str] = field(default_factory=list)
    message: list[str] = field(default_factory=list)

    @property
    def is_effect(self) -> bool:
        """The cause lies elsewhere: the process only waited for another, or saw it die."""
        return self.nature in ("waiting", "secondary")

    @property
    def may_be_a_bug(self) -> bool:
        return self.nature in ("bug", "refused", "device")

    @property
    def search_terms(self) -> list[str]:
        """The operator, the fixed part of the message, and the function."""
        phrases = [fixed_part(text) for text in (*self.details[:1], self.error)]
        terms = [self.operator, next(filter(None, phrases), None)]
        if self.frame and self.owner not in (USER, CANN) and "_" in self.frame.function.strip("_"):
            terms.append(self.frame.function)
        return [term for term in dict.fromkeys(terms) if term]


@dataclass
class _Raised:
    """One exception of a chain."""

    frames: list[Frame]
    line: Line
    # The next one was raised while this one was handled, not because of it.
    was_handled: bool = False
    # What the later ones say, if this one has no message.
    explained_by: list[str] = field(default_factory=list)


def read_failure(scope: Sequence[Failure], lines: Sequence[Line], classes: LineClasses) -> Reading:
    """`scope` is the first failure, then the others of its process. `lines` are all kept lines."""
    first = scope[0]
    unfolded = [] if any(f.has_traceback for f in scope) else _unfolded(first, classes)
    if inner := [f for f in find_failures(unfolded, classes) if f.has_traceback]:
        return read_failure(inner, unfolded, classes)
    failure = _most_informative(scope, classes)
    root = _root(failure, classes)
    block = [root.line.message, *_block(root.line, lines)]
    others = _errors_beside(root, failure, first, classes)[:_BLOCK_LINES]
    block += [line.message for line in others if line is not root.line]
    block = [piece for text in block for piece in text.split("\\n")]
    text = "\n".join(map(without_advice, block))
    frame = responsible(root.frames)
    error, *details = *key_lines(block), *root.explained_by
    reading = Reading(
        owner=frame.package if frame else None,
        nature="bug",
        error=error,
        line=root.line,
        frames=root.frames,
        frame=frame,
        code=_code(frame, lines) if frame else None,
        operator=operator_in(text),
        details=details,
        further=[
            more for more in further_lines(block) if more not in error and more not in details
        ],
        stack=_stack(root, lines),
        message=[quotable(text) for text in block[:15] if text.strip()] or [error],
    )
    return _classified(reading, text, failure)


def _most_informative(scope: Sequence[Failure], classes: LineClasses) -> Failure:
    """A plog, a logger's line or a parent's stack may come before the exception that it reports."""
    first = scope[0]
    relays = [f for f in scope[:9] if _is_relay(f, classes)]
    stacked = next((f for f in scope if f.has_traceback and f.is_strong and f not in relays), None)
    stacked = stacked or next((f for f in relays if f.has_traceback), first)
    is_echo = not first.is_strong or _is_canns(first.headline) or first in relays
    return stacked if is_echo or _says_the_same(first, stacked) else first


def _is_relay(failure: Failure, classes: LineClasses) -> bool:
    """It only passes on what a worker raised."""
    return bool(_RELAYED.search(_root(failure, classes).line.message))


def _errors_beside(
    root: _Raised, read: Failure, first: Failure, classes: LineClasses
) -> list[Line]:
    """The first failure's error lines that add to `root`, which is from the failure `read`."""
    if read is not first:
        return [] if _is_relay(first, classes) else first.errors
    if not root.frames:
        return first.errors
    if not FROM_CANN.search(root.line.message):
        return []
    # CANN may have printed its block above the stack.
    above = itertools.takewhile(lambda line: line.kind != "frame", first.lines)
    errors = (line for line in above if line in first.errors)
    return list(itertools.dropwhile(lambda line: not _is_canns(line), errors))


def _unfolded(failure: Failure, classes: LineClasses) -> list[Line]:
    """A stack that was logged as the `repr` of a string, as the lines that it stands for."""
    patterns = (EXCEPTION, *sorted(classes.consequence | classes.waiting))
    folded = [line for line in failure.lines if "\\n  File " in line.message][:1]
    return [
        parse_line(line.file, line.number, text, matching(patterns, text))
        for line in folded
        for text in re.sub(r"\\+(['\"])", r"\1", line.message).split("\\n")
    ]


def _is_canns(line: Line) -> bool:
    return line.from_plog or bool(FROM_CANN.search(line.text))


def _says_the_same(one: Failure, other: Failure) -> bool:
    message = one.headline.message.rpartition("Error: ")[2].strip()[:60]
    return any(message in line.message for line in other.errors)


def _classified(reading: Reading, text: str, failure: Failure) -> Reading:
    from_cann = bool(FROM_CANN.search(text)) or reading.line.from_plog
    is_late = from_cann and bool(_ASYNCHRONOUS.search(text))
    if _INSTALLER.search(text := f"{text}\n" + "\n".join(e.message for e in failure.errors[-20:])):
        built = _BUILT.search(text)
        owner = built[1].lower().replace("-", "_") if built else USER
        frame = reading.frame if reading.owner not in (USER, "setuptools", "pip") else None
        return replace(reading, nature="installation", owner=owner, frame=frame)
    nature: Nature = "bug"
    if failure.role != "own":
        nature = "waiting" if failure.role == "waiting" else "secondary"
    elif _RESOURCES.search(" ".join([reading.error, *reading.details])):
        nature = "resources"
    elif _INSTALLATION.search(reading.error):
        nature = "installation"
    elif from_cann:
        states_a_limit = "tiling" in text.lower() and any(map(CONSTRAINT.search, reading.details))
        refused = not is_late and (_ARGUMENTS_REFUSED.search(text) or states_a_limit)
        nature = "refused" if refused else "device"
    elif re.match(r"ValueError|NotImplementedError|AssertionError: \w", reading.error):
        nature = "refused" if (reading.code or "raise").startswith(("raise", "assert")) else "bug"
    # Arguments that an operator refuses are the caller's.
    is_canns = from_cann and (nature not in ("refused", "installation") or not reading.frame)
    owner = CANN if is_canns else reading.owner
    return replace(reading, nature=nature, owner=owner, is_asynchronous=is_late)


def _root(failure: Failure, classes: LineClasses) -> _Raised:
    """The exception that the others of its chain only wrap."""
    chain: list[_Raised] = []
    frames: list[Frame] = []
    for line in failure.lines:
        if line.kind == "chain" and chain:
            chain[-1].was_handled = "During handling" in line.message
        elif frame := frame_of(line):
            frames.append(frame)
        elif frames and _RAISED.match(line.message) and line in failure.errors:
            chain.append(_Raised(frames, line))
            frames = []
    if not chain:
        # faulthandler prints the innermost frame first.
        is_reversed = any(re.search(r"line \d+ in ", frame.line.message) for frame in frames[:1])
        return _Raised(frames[::-1] if is_reversed else frames, failure.headline)
    causes = [raised for raised in chain if not _is_wrapper(raised, classes)]
    is_crash = CRASH in failure.headline.matches and failure.headline is failure.lines[0]
    if is_crash and not causes and not failure.headline.matches & classes.consequence:
        # A child crashed, and its parent's stack only tells of the loss.
        return _Raised([], failure.headline)
    root, *later = causes or chain
    if ":" not in root.line.message:
        root.explained_by = [cleaned(raised.line.message) for raised in later[:1]]
    return root


def _is_wrapper(raised: _Raised, classes: LineClasses) -> bool:
    message = raised.line.message
    is_consequence = raised.line.matches & classes.consequence and not FROM_CANN.search(message)
    is_routine = raised.was_handled and _ROUTINE.match(message)
    return bool(is_consequence or is_routine or _RELAYED.search(message))


def _after(start: Line, lines: Sequence[Line]) -> Iterator[Line]:
    """The lines that the same process printed next, as far as they were kept without a gap."""
    number = start.number
    for kept in itertools.dropwhile(lambda line: line is not start, lines):
        if kept.file != start.file or kept.number > number + 10:
            return
        following = (parse_line(kept.file, kept.number + n, t) for n, t in enumerate(kept.after, 1))
        for line in (kept, *following):
            number = line.number
            if line is not start and line.process in (start.process, "") and line.message.strip():
                yield line


def _block(start: Line, lines: Sequence[Line]) -> Iterator[str]:
    """The rest of a message of several lines."""
    for count, line in enumerate(_after(start, lines)):
        ends = line.kind in ("traceback", "frame", "chain", "note")
        is_later = abs((line.time or 0) - (start.time or 0)) > 2
        is_new = is_later and line.text != line.message and line.kind == "plain"
        is_indented = line.message[:1].isspace()
        if ends or count >= _BLOCK_LINES or (is_new and not FROM_CANN.search(line.message)):
            return
        # CANN's block may quote the exception of its operator compiler.
        is_quoted = FROM_CANN.search(start.message) and line.message.startswith("Exception: ")
        is_another = _RAISED.match(line.message) and not (is_indented or is_quoted)
        # Ranks without a prefix print the same lines in turns.
        if is_another and _RAISED.match(start.message) and line.message != start.message:
            return
        yield line.message


def _code(frame: Frame, lines: Sequence[Line]) -> str | None:
    below = next(_after(frame.line, lines), None)
    # A pasted stack may have lost its indentation.
    indent = "   " if frame.line.message[:1].isspace() else ""
    is_code = (
        below and below.kind in ("plain", "code", "error") and below.message.startswith(indent)
    )
    return below.shown if below and is_code and not _RAISED.match(below.message) else None


def _stack(root: _Raised, lines: Sequence[Line]) -> list[str]:
    stack = []
    for frame in root.frames[-8:]:
        stack.append(f'  File "{frame.file}", line {frame.number}, in {frame.function}')
        stack += [f"    {code}" for code in [_code(frame, lines)] if code]
    return stack
