"""One log line: who printed it, when, and whether it reports an error."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from ..._files.patterns import matching
from ..._files.secrets import masked, masked_text
from ..._model.results import Source

# `note` is a line that its own level calls no error; `plain` has no level.
Kind = Literal["error", "traceback", "frame", "chain", "code", "advice", "note", "plain"]

_LEVEL = r"(?P<level>DEBUG|INFO|EVENT|TRACE|WARN(?:ING)?|ERROR|CRITICAL|FATAL)"
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)*"
_STAMP = rf"(?:\d{{4}}[-/])?\d\d[-/]\d\d(?:/\d{{4}})?[-T ]{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
# Launchers stack these in any order.
_PREFIXES = [
    re.compile(pattern)
    for pattern in (
        r"\[(?:rank|default) ?(?P<rank>\d{1,6})\]: ?",
        r"\[\d{1,6},(?P<rank>\d{1,6})\]<std(?:out|err)>: ?",
        # journald, a quotation in Markdown, and the indentation of a pasted block.
        rf"[A-Z][a-z]{{2}} +\d\d? {_CLOCK} \S+ [\w.-]+\[\d+\]: |> ",
        r"\s{1,8}(?=\[rank|\(\w+ pid=|ERROR \d\d-\d\d )",
        r"\((?P<worker>[\w =.:()>-]{0,80}?) ?pid=(?P<pid>\d{1,9})(?:, ip=[^)]*)?\) ?",
        r"\(raylet[^)]*\) ?",
        # A stage of vllm-omni, a supervisor's tag, and a service of Docker Compose.
        r"\[(?:[A-Z][a-z]+-\d{1,3}|[a-z][\w./-]{0,80})\] ",
        r"[a-z][a-z\d]{0,40}[-_][\w.-]{1,80} {1,80}\| ",
        # What is left of a colour code in a log that was pasted.
        r"(?:\^\[|\ufffd)?\[\d{1,2}(?:;\d{1,2})*m ?",
        rf"\[{_LEVEL}\] ?(?P<module>[A-Z_]+)\((?P<pid>\d{{1,9}}),[^)]*\): ?{_STAMP} ?"
        r"(?:\[[^\]]*\] ?)?(?:\[\d+\]|\d+ )?",
        rf"{_LEVEL} {_STAMP} \[?[\w./]+:\d+\] ?",
        rf" ?\[{_STAMP}(?P<worker>(?: [A-Z]{{2}}\d+)*)\] ?",
        rf"\[?(?P<letter>[IWEF])(?:\d{{3,8}} {_CLOCK}(?: +\d+)?)? [\w./-]+:\d+\] ?",
        rf"(?:[\w.]+: )?\[{_LEVEL}(?:[|:][^\]]*)?\]:? ?",
        rf"(?:[\w.]+ [-|] )?{_LEVEL}(?::[\w.]+:|:| +[-|] ) *",
        rf"(?:{_STAMP}|{_CLOCK})(?: [-|])? ",
        rf"{_LEVEL}\s+",
        r"(?:[a-z][\w.-]{0,60}\d|\d+(?:\.\d+){3}): |#\d+ [\d.]+ ",
        r" {0,3}(?P<rank>\d{1,5}): ",
    )
]
# A launcher that logs its child's output gives every line one of these levels.
_RELAYING = ("INFO", "DEBUG")
_FATAL = re.compile(
    r"[\w.]{0,100}(?:Error|Exception): |E[A-Z0-9]\d{4}[:\[]|Killed\s*$|terminate called"
    r"|Fatal Python error|.{0,200}(?:Segmentation fault|\(core dumped\))"
)
_LETTERS = {"I": "INFO", "W": "WARNING", "E": "ERROR", "F": "FATAL"}
_TIME = re.compile(
    r"(?:(?<!\d)(?:\d{4}[-/])?(\d\d)[-/](\d\d)(?:/\d{4})?[-T ]|[IWEF](?:\d{4})?(\d\d?)(\d\d) )"
    r"(\d\d):(\d\d):(\d\d)(?:[.,](\d{3}))?"
)
_DAYS_BEFORE = (0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335)
_NAMED_RANK = re.compile(r"RankID:(\d{1,6})|\(exitcode: -?\d+\) local_rank: (\d{1,6})")
_NAMED_PID = re.compile(r"[(\[]PID: ?(\d{1,9})|local_rank: \d+ \(pid: (\d{1,9})")
# It names other causes and variables, so no signature may see it.
_ADVICE = re.compile(r"(?:Possible Cause|Solution): .*?(?=TraceBack \(most|$)")

# The scan picks lines with these, so they are in RE2's syntax.
FRAME = r'File "[^"]+", line \d+|Traceback \(most recent call last\)|\b(?:above|another) exception'
EXCEPTION = r"[a-zA-Z](?:Error|Exception)(?:\([\w.]+\))?(?::|\s*$)"
ERROR_LEVEL = r"ERROR|CRITICAL|FATAL|(?:^|\[|: ?)[EF](?:\d{3,8} \d\d:| \w+\.c)"
CANN_ERROR = r"\bE[A-Z0-9]\d{4}(?:[:)\[]|  )|\[FUNC:|\bERR\d{5}\b|Possible Cause: |Solution: "
CRASH = (
    r"Segmentation fault|[Ss]egfault|core dumped|Bus error|(?:^|\d )Killed\b|terminate called"
    r"|what\(\): |Fatal Python error|(?:^\s*|: )(?:fatal )?[Ee]rror: |CMake Error|: \*\*\* "
    r"|command not found|Exception ignored |Signal \d+ \(SIG"
    r"|corrupted (?:size vs|double-linked)|double free or corruption|(?:free|malloc)\(\): "
    r"|^\s*\x{d7} (?:No solution found|Failed to )"
)
_ERRORS = (EXCEPTION, CANN_ERROR, CRASH)
_SHOWN_CHARACTERS = 500


@dataclass(frozen=True, slots=True)
class Line:
    file: str
    number: int
    text: str
    # The text without its prefixes.
    message: str
    kind: Kind
    # The process that the prefixes name; empty if they name none.
    process: str = ""
    rank: int | None = None
    pid: int | None = None
    # Seconds into the year, as some formats give no year.
    time: float | None = None
    from_plog: bool = False
    # The patterns of the scan that the line matches.
    matches: frozenset[str] = frozenset()
    # The lines between a frame or an error and the next line that the scan kept, or the first few.
    after: tuple[str, ...] = ()

    @property
    def source(self) -> Source:
        return Source(file=self.file, line=self.number)

    @property
    def shown(self) -> str:
        return quotable(self.message)

    @property
    def clock(self) -> str:
        found = _TIME.search(self.text[:300])
        return found[0].lstrip("IWEF") if found else ""


def parse_line(
    file: str,
    number: int,
    text: str,
    matches: frozenset[str] = frozenset(),
    after: tuple[str, ...] = (),
) -> Line:
    fields, message = _split_prefixes(text)
    level = fields.get("level") or _LETTERS.get(fields.get("letter", ""))
    rank = int(fields["rank"]) if "rank" in fields else _worker_rank(fields.get("worker", ""))
    pid = int(fields["pid"]) if "pid" in fields else None
    process = f"pid {pid}" if pid is not None else "" if rank is None else f"rank {rank}"
    return Line(
        file=file,
        number=number,
        text=text,
        message=message,
        kind=_kind(message, level),
        process=process,
        rank=_number(_NAMED_RANK, message) if rank is None else rank,
        pid=_number(_NAMED_PID, message) if pid is None else pid,
        time=_time(text),
        from_plog="module" in fields,
        matches=matches,
        after=after,
    )


def quotable(text: str) -> str:
    """Fit for a report: short, and without credentials."""
    text = without_secrets(text.strip()[: 4 * _SHOWN_CHARACTERS])
    return text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)


def without_secrets(text: str) -> str:
    return masked_text(masked(text))


def without_advice(text: str) -> str:
    return _ADVICE.sub("", text)


def without_time(text: bytes) -> bytes:
    return re.sub(_CLOCK.encode(), b"", text)


def _split_prefixes(text: str) -> tuple[dict[str, str], str]:
    """The innermost process counts, and the outermost level but a launcher's."""
    fields: dict[str, str] = {}
    position = 0
    while prefix := next(filter(None, (p.match(text, position) for p in _PREFIXES)), None):
        position = prefix.end()
        for name, value in prefix.groupdict().items():
            is_relayed = fields.get("level") in _RELAYING and "module" not in fields
            if value and not (name == "level" and name in fields and not is_relayed):
                fields[name] = value
    return fields, text[position:]


def _worker_rank(worker: str) -> int | None:
    """With several parallel axes, only the expert rank is a global one."""
    axes = dict(re.findall(r"(TP|DP|PP|EP|rank)=?(\d{1,6})", worker))
    if worker.startswith("EngineCore") or not axes:
        return None
    if "PP" not in axes and "EP" in axes:
        return int(axes["EP"])
    if len(axes) == 1 or not any(int(value) for name, value in axes.items() if name != "TP"):
        return max(map(int, axes.values()))
    return None


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(text)
    return int(found[1] or found[2]) if found else None


def _time(text: str) -> float | None:
    if not (found := _TIME.search(text[:300])):
        return None
    month, day = int(found[1] or found[3]), int(found[2] or found[4])
    if not 1 <= month <= 12:
        return None
    hours = (_DAYS_BEFORE[month - 1] + day) * 24 + int(found[5])
    return (hours * 60 + int(found[6])) * 60 + int(found[7]) + int(found[8] or 0) / 1000


def _is_warning(words: str) -> bool:
    before, found, _ = words.partition("Warning: ")
    return bool(found and "Error: " not in before) or words.startswith("warnings.warn(")


def _kind(message: str, level: str | None) -> Kind:
    words = message.lstrip(" \t|+")
    is_error = level in ("ERROR", "CRITICAL", "FATAL")
    if level in _RELAYING and _FATAL.match(words):
        return "error"
    if (level and not is_error) or (not level and _is_warning(words[:300])):
        return "note"
    if words.startswith(("Possible Cause:", "Solution:")) and "TraceBack" not in words:
        return "advice"
    if words.endswith("Traceback (most recent call last):"):
        return "traceback"
    if words.startswith('File "'):
        return "frame"
    if words.startswith(("During handling of the above", "The above exception was the direct")):
        return "chain"
    if words.startswith(("raise ", "assert ", "except ", "^^", "~~", "~^")):
        return "code"
    return "error" if (is_error and words) or matching(_ERRORS, words) else "plain"
