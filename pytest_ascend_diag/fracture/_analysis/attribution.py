"""Ties an error to its entity: by the traceback, then by the message, then by the code."""

from __future__ import annotations

import dataclasses
import posixpath
import re
from collections import Counter
from typing import NamedTuple

from .._readers.events import Event
from . import cues
from .complexity import operator_name
from .errors import Error
from .framework import Framework, short_name
from .tracebacks import Frame
from .workspace import Code

_NO_ATTRIBUTE = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")
_NO_IMPORT = re.compile(r"cannot import name '(\w+)' from '([\w.]+)'")
_NO_MODULE = re.compile(r"No module named '(\w+)\.([\w.]+)'")
_NO_METHOD = re.compile(r"'(?:[\w.]+\.)?(Tensor)' object has no attribute '(\w+)'")
_HAS_ATTRIBUTE = re.compile(r"""\(hasattr\(([\w.]+), ?['"](\w+)['"]""")
BAD_SIGNATURE = re.compile(
    r"(\w+)\(\) (?:got an unexpected keyword argument '(\w+)'|got multiple|missing \d+ req|takes )"
)
_SLIPS = re.compile(
    r"\b(NameError|SyntaxError|IndentationError|TabError|UnboundLocalError|ModuleNotFoundError"
    r"|FileNotFoundError|PermissionError|KeyboardInterrupt)\b"
    r"|command not found|can't open file|No such file or dir|file or directory not found"
    r"|Permission denied|unrecognized arguments|No module named|fixture '\w+' not found"
)
# The shell found no such program; pytest was misused, or found no test.
_SLIP_STATUSES, _PYTEST_SLIP_STATUSES = (126, 127), (4, 5)
_THIRD_PARTY = re.compile(r"site-packages|dist-packages|/lib/python\d|^<frozen")
_NOT_OURS = re.compile(r"^raise|\b(torch|np|numpy|F)\.")
_DEVICE = re.compile(r"\b(ai ?core|npu|acl\w*|ascend|cann)\b", re.I)
# So common that their presence is no reason to suspect them.
EVERYDAY = cues.word_set("add sub mul div neg cast reshape view assemble loop exp")


class Blame(NamedTuple):
    entity: str
    # "traceback", "message" or "code".
    by: str
    # The frame in the agent's code that made the call.
    frame: Frame | None = None
    missing: bool = False


def is_slip(error: Error, command: str) -> bool:
    """A mistake in the agent's own Python or shell, whatever API stands on the line."""
    if error.exit in _SLIP_STATUSES or (
        error.exit in _PYTEST_SLIP_STATUSES and "pytest" in command
    ):
        return True
    if not error.frames and cues.SET_UP.search(error.message):
        return True
    return bool(_SLIPS.search(f"{error.name}: {error.message}"))


def placed(error: Error, framework: Framework) -> Error:
    """What an exception means depends on whose code raised it."""
    inside = bool(error.frames) and framework.is_source(error.frames[-1].path)
    if inside and error.name in ("AssertionError", "SystemExit"):
        wordless = error.name == "SystemExit" and not error.message.strip("-0123456789")
        return dataclasses.replace(error, nature="silent" if wordless else "exception")
    if error.frames and not inside and cues.WRONG_VALUES.search(error.message):
        return dataclasses.replace(error, nature="mismatch")
    return error


def by_traceback(error: Error, framework: Framework) -> Blame | None:
    own = [f for f in error.frames if not framework.is_source(f.path) and not _is_foreign(f)]
    caller = own[-1] if own else None
    if missing := _missing_api(error.message, caller, framework):
        return Blame(missing, "message", caller, missing=True)
    if error.nature == "mismatch":
        return None
    inner = error.frames[error.frames.index(caller) + 1 :] if caller else error.frames
    entered = [frame.function for frame in inner if framework.is_source(frame.path)]
    line = caller.source if caller else ""
    on_line = [*framework.apis(caller.marked if caller else ""), *framework.apis(line)]
    signature = BAD_SIGNATURE.search(error.message)
    for name in [*entered, *([signature[1]] if signature else [])]:
        if api := next((api for api in on_line if short_name(api) == name), None):
            return Blame(api, "traceback", caller)
    if api := _entered_directly(entered, line, framework):
        return Blame(api, "traceback", caller)
    if named := framework.apis(error.message):
        return Blame(named[0], "message", caller)
    # Without a frame of the framework, only compiled code can have raised it.
    compiled = not inner and not signature and _may_be_compiled(error, caller, framework)
    working = [api for api in on_line if not framework.is_helper(api)]
    if (entered or compiled) and working:
        return Blame(working[0], "traceback", caller)
    return None


def found_absent(run: Event, framework: Framework) -> str | None:
    asked = _HAS_ATTRIBUTE.findall(run.text) if run.output.strip() == "False" else []
    name = ".".join(asked[0]) if len(asked) == 1 else ""
    return name if framework.is_api(name) and "__" not in name else None


def by_signature(error: Error, code: Code) -> str | None:
    """For `python -c` and the like, whose tracebacks show no source."""
    signature = BAD_SIGNATURE.search(error.message)
    if not signature or any(frame.source for frame in error.frames[-1:]):
        return None
    return next((api for api in code.calls if short_name(api) == signature[1]), None)


def comes_from_framework(error: Error, framework: Framework) -> bool:
    """Whether an error that names no API may still be the framework's."""
    if error.nature != "exception" or not error.frames:
        return True
    if any(framework.is_source(frame.path) for frame in error.frames):
        return True
    marked = framework.error_code(error.message) or _DEVICE.search(error.message)
    last = error.frames[-1]
    unexplained = not _is_foreign(last) and not _NOT_OURS.search(last.source)
    return bool(marked) or (error.name == "RuntimeError" and unexplained)


def by_code(error: Error, code: Code, words: str, earlier: str | None) -> str | None:
    """The likeliest of the code's APIs, given the agent's next words and its last suspect."""
    operator = operator_name(posixpath.splitext(posixpath.basename(code.path))[0])
    in_message = set(re.findall(r"\w+", error.message.lower(), re.A))
    in_words = set(re.findall(r"\w+", words, re.A))
    scores = Counter[str]()
    for api in code.calls:
        name = short_name(api)
        rare = name not in EVERYDAY
        scores[api] = (
            16 * (name.replace("_", "") in in_message or (rare and name in in_message))
            + 12 * (api in words or (rare and name in in_words))
            + 8 * (api == earlier)
            + 4 * (api in code.newest)
            + 2 * (name in operator)
            + rare
        )
    best = scores.most_common(2)
    return best[0][0] if best and (len(best) == 1 or best[0][1] > best[1][1]) else None


def _missing_api(message: str, caller: Frame | None, framework: Framework) -> str | None:
    name = ""
    if found := _NO_ATTRIBUTE.search(message) or _NO_MODULE.search(message):
        name = f"{found[1]}.{found[2]}"
    elif found := _NO_IMPORT.search(message):
        name = f"{found[2]}.{found[1]}"
    elif (found := _NO_METHOD.search(message)) and caller and "torch" not in caller.source:
        # torch's class has the same name, but seldom lacks a method that an agent expects.
        name = f"{framework.module}.{found[1]}.{found[2]}"
    return name if framework.is_api(name) and "__" not in name else None


def _entered_directly(entered: list[str], line: str, framework: Framework) -> str | None:
    """Through a method, an operator or an imported name, or from code that is not shown."""
    for name in entered:
        plain = name.strip("_").replace("truediv", "div") if name.startswith("__") else name
        called = not line or re.search(rf"\b{re.escape(name)}\(", line) or name != plain
        internal = re.match(r"_|<|(call|init|wrapper|inner|run|compile|enter|exit|parse)$", plain)
        if plain and called and not internal:
            return framework.qualified(plain)
        if line:
            break
    return None


def _may_be_compiled(error: Error, caller: Frame | None, framework: Framework) -> bool:
    if not caller or error.name not in ("RuntimeError", "ValueError", "TypeError"):
        return bool(framework.error_code(error.message)) or framework.is_mentioned(error.name)
    if error.name == "TypeError":
        return "incompatible function arguments" in error.message
    return not caller.marked or bool(framework.apis(caller.marked.partition("(")[0]))


def _is_foreign(frame: Frame) -> bool:
    return bool(_THIRD_PARTY.search(frame.path))
