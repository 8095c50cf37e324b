"""Finds an error's entity: by the traceback, then by the message, then by the code."""

from __future__ import annotations

import dataclasses
import posixpath
import re
from collections import Counter
from typing import Literal, NamedTuple

from .._readers.events import Event
from . import cues
from .calls import calls_in
from .complexity import operator_of_file
from .errors import Error, banners
from .framework import Framework, short_name
from .tracebacks import Frame, passes_through
from .workspace import Code

_NO_ATTRIBUTE = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")
_NO_IMPORT = re.compile(r"cannot import name '(\w+)' from '([\w.]+)'")
_NO_MODULE = re.compile(r"No module named '(\w+)\.([\w.]+)'")
_NO_METHOD = re.compile(r"'(?:[\w.]+\.)?(Tensor)' object has no attribute '(\w+)'")
_HAS_ATTRIBUTE = re.compile(r"""\(hasattr\(([\w.]+), ?['"](\w+)['"]""")
_BAD_SIGNATURE = re.compile(
    r"(\w+)\(\) (?:got an unexpected keyword argument '(\w+)'|got multiple|missing \d+ req|takes )"
)
_COMPILED_NAME = re.compile(r"^(\w+)\(\): incompatible function")
_SLIPS = re.compile(
    r"\b(NameError|SyntaxError|IndentationError|TabError|UnboundLocalError|ModuleNotFoundError"
    r"|FileNotFoundError|PermissionError|KeyboardInterrupt)\b"
    r"|command not found|can't open file|No such file or dir|file or directory not found"
    r"|Permission denied|unrecognized arguments|No module named|fixture '\w+' not found"
)
# The shell found no such program; pytest was misused, or found no test.
_SLIP_STATUSES, _PYTEST_SLIP_STATUSES = (126, 127), (4, 5)
_NOT_OURS = re.compile(r"^raise|\b(torch|np|numpy|F)\.")
_DEVICE = re.compile(r"\b(ai ?core|npu|acl\w*|ascend|cann)\b", re.I)
# So common that their presence is no reason to suspect them.
EVERYDAY = cues.word_set("add sub mul div neg cast reshape view assemble loop exp")
# Each outweighs all lesser reasons together.
_NAMED, _SUSPECTED = 32, 16
_OPCODE = re.compile(r"\bop\w*[ =:\[]+([A-Z]\w+)")
_OPERATORS = {"truediv": "div", "mod": "remainder", "getitem": "Tensor.getitem"} | {
    name: name for name in cues.word_set("add sub mul neg pow matmul eq ne gt ge lt le")
}


class Blame(NamedTuple):
    entity: str
    # `code`: the framework's only call there, or one that the agent suspects aloud.
    by: Literal["traceback", "message", "cure", "code", "guess"]
    # The frame in the agent's code that made the call.
    frame: Frame | None = None
    missing: bool = False


def bad_signature(message: str) -> re.Match[str] | None:
    """Python's complaint about a call's arguments: the function, and the unknown keyword."""
    return _BAD_SIGNATURE.search(message) if "() " in message else None


def is_slip(error: Error, command: str) -> bool:
    """A mistake in the agent's own Python or shell, whatever API stands on the line."""
    misused_pytest = error.exit in _PYTEST_SLIP_STATUSES and "pytest" in command
    if misused_pytest or error.exit in _SLIP_STATUSES:
        return True
    if not error.frames and cues.SET_UP.search(error.message):
        return True
    return bool(_SLIPS.search(f"{error.name}: {error.message}"))


def reclassified(error: Error, framework: Framework) -> Error:
    """What an exception means depends on whose code raised it."""
    inside = bool(error.frames) and framework.is_source(error.frames[-1].path)
    if inside and error.name in ("AssertionError", "SystemExit"):
        wordless = error.name == "SystemExit" and not error.message.strip("-0123456789")
        return dataclasses.replace(error, nature="silent" if wordless else "exception")
    if error.frames and not inside and cues.WRONG_VALUES.search(error.message):
        return dataclasses.replace(error, nature="mismatch")
    return error


def by_traceback(error: Error, framework: Framework) -> Blame | None:
    own = [f for f in error.frames if framework.is_own(f.path)]
    caller = own[-1] if own else None
    raised_by = caller if error.frames and caller is error.frames[-1] else None
    missing = _missing_api(error.message, raised_by, framework)
    # A function that exists may itself call a method that its argument lacks.
    entering = framework.apis(caller.source) if caller and not raised_by else []
    if missing and not any(
        api != missing and short_name(api) == short_name(missing) for api in entering
    ):
        # If the source has it, the agent may have run another version.
        frame = caller if caller and short_name(missing) in caller.source else None
        return Blame(missing, "guess" if framework.exists(missing) else "message", frame, True)
    if error.nature == "mismatch":
        return None
    inner = error.frames[error.frames.index(caller) + 1 :] if caller else error.frames
    inside = [frame for frame in inner if framework.is_source(frame.path)]
    entered = [frame.function for frame in inside if not framework.is_internal(frame.path)]
    line, marked = (caller.source, caller.marked) if caller else ("", "")
    on_line = [*framework.apis(marked), *framework.apis(line)]
    signature = bad_signature(error.message)
    # A setting may be defined among the internals, and is still what the user called.
    called = [frame.function for frame in inner[:1] if frame in inside]
    called += map(str.lower, _COMPILED_NAME.findall(error.message))
    for name in [*entered, *called, *([signature[1]] if signature else [])]:
        if api := next((api for api in on_line if short_name(api) == name), None):
            return Blame(api, "traceback", caller)
    if api := _entered_directly(entered, line, framework):
        return Blame(api, "traceback", caller)
    # A compiled function lists the types that it takes, under their internal names.
    if named := [api for api in framework.apis(error.message) if "_impl" not in api]:
        return Blame(named[0], "message", caller)
    # Without a frame of the framework, only compiled code can have raised it.
    compiled = not inner and not signature and _may_be_compiled(error, caller, framework)
    working = [api for api in on_line if not framework.is_helper(api)]
    if (inside or compiled) and working:
        # The interpreter may have underlined an argument, and not the call.
        in_argument = marked and not line.startswith(marked) and not framework.apis(marked)
        return Blame(working[0], "guess" if in_argument else "traceback", caller)
    return None


def found_absent(run: Event, framework: Framework) -> str | None:
    """The API for which the run printed that `hasattr` is false."""
    asked = _HAS_ATTRIBUTE.findall(run.text) if run.output.strip() == "False" else []
    name = ".".join(asked[0]) if len(asked) == 1 else ""
    return name if framework.is_api(name) and "__" not in name else None


def by_source(error: Error, code: Code, framework: Framework) -> Blame | None:
    """Code that calls what the source lacks fails on that, whatever is left of the error."""
    lacking = [api for api in code.calls if framework.exists(api) is False]
    return Blame(lacking[0], "code", missing=True) if error.cut and len(lacking) == 1 else None


def by_banner(run: Event, code: Code, framework: Framework) -> Blame | None:
    """With the frames filtered out, a banner may still point at a call that stands alone."""
    place = re.compile(rf"\b{re.escape(posixpath.basename(code.path))}:(\d{{1,9}}):(\d{{1,9}}):")
    places = {found for banner in banners(run, framework) for found in place.findall(banner)}
    lines = code.text.split("\n")
    pointed = ("".join(lines[int(n) - 1 : int(n)])[int(column) :] for n, column in places)
    calls = [(text, call) for text in pointed for call in calls_in(text, framework)]
    if len(calls) != 1:
        return None
    text, call = calls[0]
    alone = call.span == (0, len(text.rstrip()) - 1) and ":" not in text
    return Blame(call.api, "traceback") if alone else None


def by_signature(error: Error, code: Code) -> str | None:
    """For `python -c` and the like, whose tracebacks show no source."""
    signature = bad_signature(error.message)
    if not signature or any(frame.source for frame in error.frames[-1:]):
        return None
    return next((api for api in code.calls if short_name(api) == signature[1]), None)


def comes_from_framework(error: Error, framework: Framework) -> bool:
    """Whether an error that names no API may still be the framework's."""
    if error.nature != "exception" or not error.frames:
        return True
    if passes_through(error.frames, framework):
        return True
    marked = framework.error_code(error.message) or _DEVICE.search(error.message)
    last = error.frames[-1]
    unexplained = framework.is_own(last.path) and not _NOT_OURS.search(last.source)
    return bool(marked) or (error.name == "RuntimeError" and unexplained)


def by_code(error: Error, code: Code, words: str, earlier: Blame | None) -> Blame | None:
    """The likeliest of the code's APIs, given the agent's next words and its last suspect."""
    operator = operator_of_file(code.path)
    in_message = set(re.findall(r"\w+", error.message.lower(), re.A))
    # The compiled function that raised it, or the opcode, is often named for the API, as
    # `TiledTopK` and `ROWPROD_SINGLE` are.
    compiled = re.findall(r"\b[A-Z][a-z]+[A-Z]\w*", error.excerpt.rpartition("\n")[2])
    origin = " ".join(compiled + _OPCODE.findall(error.message)).lower().replace("_", "")
    in_message |= {n for n in map(short_name, code.calls) if n[3:] and n.replace("_", "") in origin}
    in_words = set(re.findall(r"\w+", words, re.A))
    scores = Counter[str]()
    for api in code.calls:
        name = short_name(api)
        rare = name not in EVERYDAY
        scores[api] = (
            _NAMED * (name.replace("_", "") in in_message or (rare and name in in_message))
            + _SUSPECTED * (api in words or (rare and name in in_words))
            + 8 * bool(earlier and api == earlier.entity)
            + 4 * (api in code.newest)
            + 2 * (name in operator)
            + rare
        )
    (api, score), (_, runner_up) = [*scores.most_common(2), ("", -1), ("", -1)][:2]
    if score == runner_up:
        return None
    if score >= _NAMED > runner_up:
        return Blame(api, "message")
    known = earlier and earlier.entity == api and earlier.by != "guess"
    return Blame(api, "code" if score >= _SUSPECTED or runner_up < 0 or known else "guess")


def _missing_api(message: str, raised_by: Frame | None, framework: Framework) -> str | None:
    name = ""
    if "'" not in message:
        return None
    if found := _NO_ATTRIBUTE.search(message) or _NO_MODULE.search(message):
        name = f"{found[1]}.{found[2]}"
    elif found := _NO_IMPORT.search(message):
        name = f"{found[2]}.{found[1]}"
    elif (found := _NO_METHOD.search(message)) and not (raised_by and "torch" in raised_by.source):
        # torch's class has the same name, but seldom lacks a method that an agent expects.
        name = f"{framework.module}.{found[1]}.{found[2]}"
    return name if framework.is_api(name) and "__" not in name else None


def _entered_directly(entered: list[str], line: str, framework: Framework) -> str | None:
    """Through a method, an operator or an imported name, or from code that is not shown."""
    for name in entered:
        operator = _OPERATORS.get(re.sub(r"^__[ri]?|__$", "", name)) if "__" in name else None
        called = not line or re.search(rf"\b{re.escape(name)}\(", line)
        internal = re.match(r"_|<|(wrapper|inner|run|compile|parse)$", name)
        absent = framework.exists(framework.qualified(name)) is False
        if operator or (name and called and not internal and not absent):
            return framework.qualified(operator or name)
        if line:
            break
    return None


def _may_be_compiled(error: Error, caller: Frame | None, framework: Framework) -> bool:
    if not caller or error.name not in ("RuntimeError", "ValueError", "TypeError"):
        return bool(framework.error_code(error.message)) or framework.is_mentioned(error.name)
    if error.name == "TypeError":
        return "incompatible function arguments" in error.message
    return not caller.marked or bool(framework.apis(caller.marked.partition("(")[0]))
