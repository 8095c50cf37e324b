"""What kind of thing an error message reports, and how much help it gives."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from . import cues
from .catalogue import SHORT_MESSAGE_CHARS
from .cues import word_set
from .topics import CODE_TOPICS, topics

# Codes, source places and the like, which tell a user nothing.
_BOILERPLATE = re.compile(
    r"(err_?code|ret_?code|ret|code|errno|status|enum|func|function|file|line)\b\W{0,3}[\w:./<>-]+"
    r"|\S+\.(cpp|cc|h|py)\b\S*|\b(0x\w+|[A-Z]{1,3}[0-9A-F]{4,6})\b|[\w.]*(Error|Exception)\b",
    re.I | re.A,
)
_GENERIC = word_set(
    "a an the in of to at on for with during while has have is was some something went wrong "
    "occurred happened encountered internal inner unknown unexpected general generic fatal "
    "fail fails failed failure abort aborted bad invalid illegal run running runtime execute "
    "execution executing launch compile compilation compiling build lower lowering pass passes "
    "codegen generation kernel op operator operation call check assert assertion condition false "
    "aicore aicpu device task backend graph process program state input argument parameter param "
    "inside within compiler stage phase step could not cannot unable be been complete completed "
    "finish proceed processing request problem unspecified system this it "
    "see above below log logs details "
    "value returned return exit exited err ret code status"
)
_GENERIC_CHINESE = re.compile(
    "内部|未知|错误|异常|失败|发生|出现|执行|运行|编译|算子|操作|非法|参数|码|系统|处理|无法|完成"
)
_TYPE = re.compile(r"\btypes?\b", re.I)
_SHAPE = re.compile(r"[\[(]\d+(?:, ?\d+)*,?[\])]")
_ARGUMENT = re.compile(r"\b[a-z_]\w*=[\w'\"\[-]|\b(parameter|argument) \w+: -?\d", re.A)
# The last code of a range is kept for whatever has no code of its own.
_CATCH_ALL = re.compile(r"FFFF\b")
_WORDS_OF_A_CATCH_ALL = 3
_BOUNDARY_CLASSES = ("ZeroDivisionError", "OverflowError", "MemoryError")


class Traits(NamedTuple):
    vague: bool
    advises: bool
    # It refuses the arguments; it reports a dtype or shape conflict; it shows a boundary value.
    limit: bool
    mismatch: bool
    boundary: bool
    # It reports trouble or a restriction of the framework's, and not just a senseless call.
    admits_fault: bool


def traits(name: str, message: str, api: str) -> Traits:
    brief, shapes = _width(message) < SHORT_MESSAGE_CHARS, set(_SHAPE.findall(message))
    return _traits(name, cues.numbers_alike(message), api, brief, len(shapes) > 1)


@functools.lru_cache(maxsize=4096)
def _traits(name: str, message: str, api: str, brief: bool, two_shapes: bool) -> Traits:
    about, advises = topics(message), bool(cues.ADVICE.search(message))
    # Python's own words for a bad index state no limit of the API.
    limited = name != "IndexError" and bool(cues.LIMIT.search(message))
    conflict = bool(cues.MISMATCH.search(message))
    shaped = bool(about & {"shape", "axis", "broadcast"}) and (conflict or not limited)
    shaped |= two_shapes and not limited
    typed = (
        "dtype" in about
        or ((limited or conflict) and _TYPE.search(message))
        or cues.WRONG_KIND.search(message)
        or name == "TypeError"
    )
    refuses = name == "NotImplementedError" or cues.UNSUPPORTED.search(message)
    # A tile that is too large for its buffer is an ordinary limit.
    extreme = cues.BOUNDARY.search(message) and not about & {"tile", "memory"}
    plain = _BOILERPLATE.sub(" ", message)
    quotes_arguments = bool(_ARGUMENT.search(plain))
    catch_all = bool(_CATCH_ALL.search(message))
    vague = not advises and (
        brief or (not quotes_arguments and _says_nothing(plain, api, catch_all))
    )
    # Whatever its words, a message that quotes the arguments objects to them.
    if not vague and not about & CODE_TOPICS:
        limited |= quotes_arguments
    restricts = refuses or (limited and (not cues.DISAGREEMENT.search(message) or "tile" in about))
    # Other frameworks convert a dtype. A list of argument types is about classes.
    restricts = restricts or ("dtype" in about and "argument types" not in message)
    return Traits(
        vague=vague,
        advises=advises,
        limit=bool(refuses or (limited and not shaped and not typed)),
        mismatch=bool(typed or (shaped and name != "NotImplementedError")),
        boundary=name in _BOUNDARY_CLASSES or bool(extreme),
        admits_fault=bool(vague or catch_all or restricts),
    )


def _width(message: str) -> int:
    """A Chinese character says about as much as two Latin ones."""
    if message.isascii():
        return len(message.strip())
    return sum(1 if letter.isascii() else 2 for letter in message.strip())


def _says_nothing(plain: str, api: str, catch_all: bool) -> bool:
    rest = _GENERIC_CHINESE.sub(" ", plain).lower()
    words = set(re.findall(r"[^\W\d_]\w+", rest))
    informative = words - _GENERIC - {*api.lower().split(".")}
    few = len(informative) <= (_WORDS_OF_A_CATCH_ALL if catch_all else 1)
    return not informative or (few and not topics(rest) and not cues.LIMIT.search(rest))
