"""Whether a run failed, and what it said. An error word by itself decides nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from .._readers.events import SEAM, Event
from . import cues
from .cues import word_set
from .tracebacks import Frame, parse_traceback

Nature = Literal[
    "exception",  # also an error line outside Python
    "mismatch",  # the code ran, and its result was wrong
    "silent",
    "crash",
    "hang",
    "unseen",  # it failed, and its output went elsewhere
]

# Only this much of a run's output is parsed: errors stand at the end.
PARSED_CHARS = 300_000
_LINE_CHARS = 2_000
_MOST_SECTIONS = 20
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|^\[rank\d+\]: ?|\r$")
_SECTION = re.compile(r"_{3,} .+ _{3,}$|(FAIL|ERROR): \w+ \(")
_END_OF_SECTION = re.compile(r"={3,} .+ ={3,}$|-{3,} Captured |Ran \d+ tests? in ")
# Output with none of these shows no failure, which spares it the patterns below.
_SIGNS = word_set("Err rror xception Traceback ail FAIL fault dumped Killed Aborted atch False")
# Lines that show a failure although the exit status does not.
_FAILED = re.compile(
    r"""^(?: Traceback\ \(most | E\ {3}\w | \[?(?:PRECISION_)?FAIL(?:ED)?\b(?!:?\ 0\b)
    | Mismatched\ elements
    | =*\ ?(?:\d+\ \w+,\ )*[1-9]\d*\ (?:failed|errors?)\b | (?:all_?close|match)\w*\W+False )""",
    re.M | re.X,
)
# These do so only where the status is hidden, as after `| tail`.
_ERROR_TAIL = re.compile(r"^([\w.]*(Error|Exception): |(CHECK|ASSERT) FAILED|Err[Cc]ode:)", re.M)
_PASSED = re.compile(r"\b[1-9]\d* passed|^\W{0,40}(OK|PASS(ED)?|All tests passed)\b|测试通过", re.M)
_CRASH = re.compile(
    r"Segmentation fault|core dumped|Bus error|Illegal instruction|Floating point exception"
    r"|^(.*\d )?(Killed|Aborted)\b|段错误",
    re.M,
)
_ECHOED_STATUS = re.compile(r"(?:^|\n)(?:[A-Za-z_ ]{1,20}[=: ] ?)?(\d{1,3})\s*$")
_ERROR_LINE = re.compile(
    r"error|fail|fatal|exception|errcode|invalid|cannot|can't|no such|not found|denied|错误|失败"
    r"|异常",
    re.I,
)
_TALLY = re.compile(r"\W*(\d+ [a-z]+,? ?)+(in [\d.]+s)?\W*$|make(\[\d+\])?: \*\*\*|={3,}|FAILED \(")
_TIMEOUT_STATUS, _FIRST_SIGNAL_STATUS = 124, 129
_INTERRUPT_STATUSES = (130, -2)


@dataclass(frozen=True, eq=False)
class Error:
    nature: Nature
    # The exception's class, and its words.
    name: str = ""
    message: str = ""
    frames: tuple[Frame, ...] = ()
    # The lines that show it, exactly as they stand in the output.
    excerpt: str = ""
    exit: int | None = None


def errors_of(run: Event) -> list[Error] | None:
    """Empty when the run passed; None when the transcript does not show how it ended."""
    if run.status in ("aborted", "error", "missing") or run.exit in _INTERRUPT_STATUSES:
        return None
    output, code = run.output[-PARSED_CHARS:], run.exit
    if code is None and "$?" in run.command and (echoed := _ECHOED_STATUS.search(output[-80:])):
        output, code = output[: -len(echoed[0])], int(echoed[1])
    if run.status == "timeout" or code == _TIMEOUT_STATUS:
        return [Error("hang")]
    if code or run.status == "killed" or _shows_failure(output, code):
        return _parsed(output) or [_wordless(run, output, code)]
    # With the status hidden, output that shows no failure is the best sign of a pass.
    unfiltered = output.strip() and not run.redirected
    if code == 0 or (run.status == "ok" and (unfiltered or _PASSED.search(output))):
        return []
    return None


def _shows_failure(output: str, code: int | None) -> bool:
    if not any(word in output for word in _SIGNS):
        return False
    output = output.replace(SEAM, "\n")
    if "\x1b" in output:
        output = _COLOUR.sub("", output)
    found = _FAILED.search(output) or (
        code is None and (_ERROR_TAIL.search(output) or _CRASH.search(output))
    )
    if not found:
        return False
    # A test may print the error that it provokes, and then pass.
    verdict = output.rstrip().rpartition("\n")[2]
    return not _PASSED.search(verdict) or bool(_FAILED.search(verdict))


def _wordless(run: Event, output: str, code: int | None) -> Error:
    if crash := _CRASH.search(output):
        return Error("crash", excerpt=crash[0], exit=code)
    if run.status == "killed" or (code and not 0 < code < _FIRST_SIGNAL_STATUS and code != 255):
        return Error("crash", exit=code)
    # A bare tally of failed tests is no silence.
    return Error("unseen" if run.redirected or _FAILED.search(output) else "silent", exit=code)


def _parsed(output: str) -> list[Error]:
    raw = [line[:_LINE_CHARS] for line in output.replace(SEAM, f"\n{SEAM}\n").split("\n")]
    lines = (
        [_COLOUR.sub("", line) for line in raw] if re.search("[\x1b\r]|\\[rank", output) else raw
    )
    starts = [i for i, line in enumerate(lines) if line[:1] in "_FE" and _SECTION.match(line)]
    errors = []
    for start, limit in zip(starts[:_MOST_SECTIONS], [*starts[1:], len(lines)], strict=False):
        end = next((i for i in range(start + 1, limit) if _END_OF_SECTION.match(lines[i])), limit)
        errors += _exception(lines[start:end], raw[start:end])
    if "Fatal Python error" in output:
        return errors
    return errors or _exception(lines, raw) or _error_line(lines, raw)


def _exception(lines: list[str], raw: list[str]) -> list[Error]:
    if not (found := parse_traceback(lines)):
        return []
    name = found.name.rpartition(".")[2]
    wrong = name == "AssertionError" or (name == "Failed" and "imeout" not in found.message)
    nature: Nature = "mismatch" if wrong else "hang" if name == "Failed" else "exception"
    return [Error(nature, name, found.message, found.frames, _joined(raw[found.start : found.end]))]


def _error_line(lines: list[str], raw: list[str]) -> list[Error]:
    """For programs that report an error without a traceback."""
    said = [
        i
        for i in range(max(0, len(lines) - 200), len(lines))
        if lines[i].strip(f" {SEAM}") and not _TALLY.match(lines[i]) and not _CRASH.search(lines[i])
    ]
    for i in said:
        if cues.WRONG_VALUES.search(lines[i]):
            return [Error("mismatch", message=lines[i].strip(), excerpt=raw[i])]
    marked = [i for i in said if _ERROR_LINE.search(lines[i]) and "arning" not in lines[i]]
    marked = marked or [i for i in said[-1:] if cues.LIMIT.search(lines[i])]
    marked = marked or [i for i in said[-3:] if cues.SET_UP.search(lines[i])]
    # pytest's list of failed tests is no message.
    if not marked or re.match(r"FAILED \S+::", lines[marked[-1]]):
        return []
    start = end = marked[-1]
    while start - 1 in marked and end - start < 4:
        start -= 1
    # PyPTO's C++ checks explain themselves on the next line.
    end += 1 + (end + 1 in said)
    message = "\n".join(line.strip() for line in lines[start:end])
    return [Error("exception", message=message, excerpt=_joined(raw[start:end]))]


def _joined(raw: list[str]) -> str:
    """A line that was cut leaves a seam, so that the pieces are quoted apart."""
    return "\n".join(line + SEAM * (len(line) == _LINE_CHARS) for line in raw)
