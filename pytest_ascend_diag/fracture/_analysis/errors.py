"""Whether a run failed, and what it said. An error word by itself decides nothing."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, replace
from typing import Literal

from .._readers.events import SEAM, Event
from . import cues
from .cues import word_set
from .framework import Framework
from .tracebacks import (
    Frame,
    Traceback,
    continuation,
    frames_in,
    last_chain,
    parse_traceback,
    passes_through,
    without_children,
)

Nature = Literal[
    "exception",  # also an error line outside Python
    "mismatch",  # the code ran, and its result was wrong
    "silent",
    "crash",
    "hang",
    "unseen",  # it failed, and what the transcript shows of its output does not say why
]

# Only this much of a run's output is parsed: errors stand at the end.
PARSED_CHARS = 300_000
_LINE_CHARS = 2_000
_MOST_SECTIONS = 20
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|^\[rank\d+\]: ?|\r$")
_SECTION = re.compile(r"_{3,} .+ _{3,}$|(FAIL|ERROR): \w+ \(")
_END_OF_SECTION = re.compile(r"={3,} .+ ={3,}$|-{3,} Captured |Ran \d+ tests? in ")
# Output with none of these shows no failure, which spares it the patterns below.
_SIGNS = word_set(
    "Err rror xception Traceback ail FAIL fault dumped Killed Aborted atch False [0x ERROR BUG"
)
# Lines that show a failure although the exit status does not.
_FAILED = re.compile(
    r"""^(?: Traceback\ \(most | E\ {3}\w | \[?(?:PRECISION_)?FAIL(?:ED)?\b(?!:?\ 0\b)
    | Mismatched\ elements
    | =*\ ?(?:\d+\ \w+,\ )*[1-9]\d*\ (?:failed|errors?)\b | (?:all_?close|match)\w*\W+False )""",
    re.M | re.X,
)
# These do so only where the status is hidden, as after `| tail`.
_ERROR_TAIL = re.compile(r"^[\w.]*(Error|Exception): ", re.M)
_PASSED = re.compile(r"\b[1-9]\d* passed|^\W{0,40}(OK|PASS(ED)?|All tests passed)\b|测试通过", re.M)
_CRASH = re.compile(
    r"Segmentation fault|core dumped|Bus error|Illegal instruction|Floating point exception"
    r"|^(.*\d )?(Killed|Aborted)\b|段错误",
    re.M,
)
_ECHOED_STATUS = re.compile(r"(?:^|\n)(?:[A-Za-z_ ]{1,20}[=: ] ?)?(\d{1,3})\s*$")
# A wrapper reports the status of what it ran, and itself succeeds.
_STATED_STATUS = re.compile(r"(?:^|[\n\0])Exit (?:code|status):? (\d{1,3})\s*$")
_QUOTED_SOURCE = re.compile(r" *\d+ \|")
_ERROR_LINE = re.compile(
    r"error|fail|fatal|exception|errcode|invalid|cannot|can't|no such|not found|denied|错误|失败"
    r"|异常",
    re.I,
)
_TALLY = re.compile(r"\W*(\d+ [a-z]+,? ?)+(in [\d.]+s)?\W*$|make(\[\d+\])?: \*\*\*|={3,}|FAILED \(")
# Code tries one thing, catches these, and goes on to the real work.
_LOOK_UPS = word_set("KeyError AttributeError IndexError StopIteration ImportError")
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
    # The chain's last message, where it is not its first.
    ending: str = ""
    # The output lacks the start of the chain, as after `| tail`.
    cut: bool = False


def errors_of(run: Event, framework: Framework) -> list[Error] | None:
    """Empty when the run passed; None when the transcript does not show how it ended."""
    if run.status in ("aborted", "error", "missing") or run.exit in _INTERRUPT_STATUSES:
        return None
    output, code = run.output[-PARSED_CHARS:], run.exit
    if code is None and "$?" in run.command and (echoed := _ECHOED_STATUS.search(output[-80:])):
        output, code = output[: -len(echoed[0])], int(echoed[1])
    elif not code and (stated := _STATED_STATUS.search(output[-80:])):
        output, code = output[: -len(stated[0])], int(stated[1])
    if run.status == "timeout" or code == _TIMEOUT_STATUS:
        return [Error("hang")]
    if code or run.status == "killed" or _shows_failure(output, code, framework):
        return _parsed(output, framework) or [_wordless(run, output, code, framework)]
    # With the status hidden, output that shows no failure is the best sign of a pass.
    unfiltered = output.strip() and not run.redirected
    if code == 0 or (run.status == "ok" and (unfiltered or _PASSED.search(output))):
        return []
    return None


def banners(run: Event, framework: Framework) -> list[str]:
    text = "\n".join(_lines(run.output[-PARSED_CHARS:])[0])
    return [found[0] for found in framework.banner(text)]


def _shows_failure(output: str, code: int | None, framework: Framework) -> bool:
    if not any(word in output for word in _SIGNS):
        return False
    lines = without_children(_lines(output)[0], framework)
    output = framework.harmless.removed("\n".join(lines).replace(SEAM, ""))
    # `head` may stop before it shows whose traceback begins.
    output = output.rstrip().removesuffix("Traceback (most recent call last):")
    found: object
    if code is None:
        announced = any(framework.reason(line) != " ".join(line.split()) for line in lines[-20:])
        found = announced or framework.banner(output) or _ERROR_TAIL.search(output)
        found = found or _FAILED.search(output) or _CRASH.search(output)
        found = found or framework.native_frame("\n".join(lines[-20:]))
    else:
        found = _FAILED.search(output.replace("Traceback (most", "")) or _escaped(lines, framework)
    if not found:
        return False
    # A test may print the error that it provokes, and then pass.
    verdict = output.rstrip().rpartition("\n")[2]
    return not _PASSED.search(verdict) or bool(_FAILED.search(verdict))


def _escaped(lines: list[str], framework: Framework) -> bool:
    """In a command that succeeded, a traceback counts if it comes last or is the framework's."""
    chain, whole = last_chain(lines, framework)
    if not (chain and whole):
        return False
    if framework.is_mentioned(chain[0].message):
        return True
    inside = passes_through(chain[0].frames, framework)
    return inside or not "".join(lines[chain[-1].end :]).strip()


def _wordless(run: Event, output: str, code: int | None, framework: Framework) -> Error:
    if crash := _CRASH.search(output):
        return Error("crash", excerpt=crash[0], exit=code)
    if run.status == "killed" or (code and not 0 < code < _FIRST_SIGNAL_STATUS and code != 255):
        return Error("crash", exit=code)
    # A bare tally of failed tests is no silence.
    hidden = run.redirected or _FAILED.search(output) or framework.native_frame(output)
    return Error("unseen" if hidden else "silent", exit=code, cut=bool(hidden))


def _lines(output: str) -> tuple[list[str], list[str]]:
    """Without colours and ranks, and as they stand."""
    raw = [line[:_LINE_CHARS] for line in output.replace(SEAM, f"\n{SEAM}\n").split("\n")]
    marked = "\x1b" in output or "\r" in output or "[rank" in output
    return [_COLOUR.sub("", line) for line in raw] if marked else raw, raw


def _parsed(output: str, framework: Framework) -> list[Error]:
    lines, raw = _lines(output)
    # If such a script is all that failed, the agent ran it.
    if "in <module>" in output and any(others := without_children(lines, framework)):
        lines = others
    starts = [i for i, line in enumerate(lines) if line[:1] in "_FE" and _SECTION.match(line)]
    errors = []
    for start, limit in zip(starts[:_MOST_SECTIONS], [*starts[1:], len(lines)], strict=False):
        end = next((i for i in range(start + 1, limit) if _END_OF_SECTION.match(lines[i])), limit)
        found = _exception(lines[start:end], raw[start:end], framework)
        errors += [replace(error, cut=False) for error in found]
    if errors or "Fatal Python error" in output:
        return errors
    found = _exception(lines, raw, framework)
    # With the middle of a long output left out, only the banner may tell of the first error.
    is_alone = output.startswith("Traceback (most")
    first = None if is_alone else _announced(lines, raw, framework)
    if first and not (
        found and framework.reason(first.message) in framework.reason(found[0].message)
    ):
        return [replace(first, ending=found[0].ending or found[0].message) if found else first]
    return found or _error_line(lines, raw, framework)


def _exception(lines: list[str], raw: list[str], framework: Framework) -> list[Error]:
    """A chain of tracebacks is one failure, and its first error is the cause."""
    chain, whole = last_chain(lines, framework)
    while len(chain) > 1 and chain[0].name in _LOOK_UPS and not _has_own(chain[0], framework):
        chain.pop(0)
    if not chain:
        return []
    error, last = _error(chain[0], raw), chain[-1]
    if len(chain) == 1:
        return [error if whole else replace(error, cut=True)]
    same = framework.reason(error.message) in framework.reason(last.message)
    if not _has_own(chain[0], framework):
        # The later tracebacks begin further out, where the user's code is.
        outer = itertools.takewhile(lambda frame: frame not in error.frames, last.frames)
        own = [frame for frame in outer if framework.is_own(frame.path)]
        error = replace(error, frames=(*own, *error.frames))
    return [replace(error, ending="" if same else last.message, cut=not whole)]


def _has_own(link: Traceback, framework: Framework) -> bool:
    return any(framework.is_own(frame.path) for frame in link.frames)


def _error(found: Traceback, raw: list[str]) -> Error:
    name = found.name.rpartition(".")[2]
    wrong = name == "AssertionError" or (name == "Failed" and "imeout" not in found.message)
    nature: Nature = "mismatch" if wrong else "hang" if name == "Failed" else "exception"
    return Error(nature, name, found.message, found.frames, _joined(raw[found.start : found.end]))


def _announced(lines: list[str], raw: list[str], framework: Framework) -> Error | None:
    """The error that the framework prints above its tracebacks, if it names its class."""
    text = "\n".join(lines)
    if not (banners := framework.banner(text)):
        return None
    at = text.count("\n", 0, banners[0].start())
    own = [*lines[:at], text[banners[0].end() :].partition("\n")[0]]
    # The source that it quotes below is no part of the message.
    own += itertools.takewhile(lambda line: not _QUOTED_SOURCE.match(line), lines[at + 1 : at + 4])
    own = own[: next((i for i in range(at + 1, len(own)) if framework.banner(own[i])), len(own))]
    found = parse_traceback(own, at, framework)
    if not found or found.start != at:
        return None
    frames = frames_in(lines, at)
    caller = next((i for i, frame in enumerate(frames) if framework.is_own(frame.path)), -1)
    return replace(_error(found, raw), frames=tuple(frames[: caller + 2]))


def _error_line(lines: list[str], raw: list[str], framework: Framework) -> list[Error]:
    """For programs that report an error without a traceback."""
    said = [
        i
        for i in range(max(0, len(lines) - 200), len(lines))
        if lines[i].strip(f" {SEAM}") and not _TALLY.match(lines[i]) and not _CRASH.search(lines[i])
        if not framework.native_frame(lines[i])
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
    more = continuation(lines, end, lines[end], "", framework) or lines[end + 1 : end + 2]
    end += 1 + len(more) * (end + 1 in said)
    message = "\n".join(dict.fromkeys(line.strip() for line in lines[start:end]))
    message = framework.without_noise(framework.banner.removed(message))
    return [Error("exception", message=message, excerpt=_joined(raw[start:end]), cut=True)]


def _joined(raw: list[str]) -> str:
    """A line that was cut leaves a seam, so that the pieces are quoted apart."""
    return "\n".join(line + SEAM * (len(line) == _LINE_CHARS) for line in raw)
