"""What a message, a sentence of the docs or a piece of code is about, in either language."""

from __future__ import annotations

import functools
import re

from .cues import word_set

_DTYPE = re.compile(
    r"(?<![A-Za-z0-9])(?:DT_)?(bf16|bfloat16|fp\d+|float\d+|u?int\d+|bool|half|double)(?![A-Za-z0-9])",
    re.I,
)
_SAME_DTYPE = {"bfloat16": "bf16", "half": "fp16", "double": "fp64"}
# An English cue is a whole word; a Chinese one stands anywhere.
_TOPICS = {
    name: re.compile(rf"^({english})$|{chinese}")
    for name, (english, chinese) in {
        "dtype": (r"\w*dtypes?|data_?types?", "类型"),
        "shape": ("shapes?", "形状"),
        "axis": (r"dims?|dimensions?|axis|axes|rank|\dd", "[维轴]"),
        "last": ("last", "最后|尾"),
        "tile": (r"til(es?|ing)|\w*tile_?shapes?", "切分|分块"),
        "memory": ("memory|ub|l1|buffer|workspace", "内存"),
        "device": ("device", "设备"),
        "list": ("list", "列表"),
        "same": (
            r"same|equal|identical|(mis)?match\w*|differ\w*|inconsistent",
            "一致|一样|型同|相[同等]|匹配",
        ),
        "set": ("set", "设置"),
        "range": (
            "range|exceeds?|most|maximum|limit|less|greater|[<>]=",
            "范围|超[过出]|最[大多]|[大小]于",
        ),
        "align": (r"(un|mis)?align\w*|multiple|divi(sible|des?)|remainder|%", "对齐|整除|倍"),
        "contiguous": (r"\w*contiguous", "连续"),
        "empty": ("empty", "为空|空$|空张量"),
        "broadcast": (r"broadcast\w*|expand(ed)?", "广播"),
        "scalar": ("scalars?", "标量"),
        "negative": ("negative", "负"),
        "dynamic": ("dynamic", "动态"),
    }.items()
}
_WORD = re.compile(r"tile shapes?|data types?|[<>]=|%(?= )|\w+|[\u4e00-\u9fff]+", re.A)
# One of these, shared by a message and a sentence, is enough to connect them.
SPECIFIC = frozenset({"align", "contiguous", "empty", "broadcast", "scalar", "negative", "dynamic"})
# What a rule may be about, as against what it demands.
SUBJECTS = frozenset({"dtype", "shape", "axis", "tile", "memory", "device"})
_NUMERALS = str.maketrans({"二": " 2 ", "两": " 2 ", "三": " 3 ", "四": " 4 "})
_FILLER = word_set(
    "the and for with not are was must only got but has have can cannot does any all its that this "
    "from into error errcode tensor tensors input output operand support supports supported "
    "unsupported invalid parameter argument value use please"
)
_IN_CODE = {
    name: re.compile(pattern)
    for name, pattern in {
        "dtype": r"\bcast\(|astype\(|\.(to|float|half|bool|int|long)\(",
        "shape": r"reshape|\bview\b|expand\w*|squeeze|\bpad\b|flatten|keepdim|transpose",
        "tile": r"tile",
        "contiguous": r"contiguous|\bformat\b|\bclone\(",
        "device": r"\.npu\(|device",
    }.items()
}
CODE_TOPICS = frozenset({*_IN_CODE, "memory", "axis"})


@functools.lru_cache(maxsize=4096)
def dtypes(text: str) -> frozenset[str]:
    names = (name.lower() for name in _DTYPE.findall(text))
    return frozenset(_SAME_DTYPE.get(name, name.replace("float", "fp")) for name in names)


def topics(text: str) -> frozenset[str]:
    return terms(text).intersection(_TOPICS)


def name_topics(api: str) -> frozenset[str]:
    """Those of the words in an API's name."""
    return topics(api.rpartition(".")[2].replace("_", " "))


@functools.lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """Topics, and the words and numbers that belong to none."""
    words = _WORD.findall(text.lower().translate(_NUMERALS).replace("-d", " dim"))
    return frozenset(term for word in words for term in _meanings(word))


@functools.lru_cache(maxsize=16384)
def _meanings(word: str) -> tuple[str, ...]:
    if word.isdigit():
        return (word,)
    # As one word, "tile shape" is about tiles and not about a tensor's shape.
    word = word.replace(" ", "_")
    if _DTYPE.fullmatch(word):
        return ("dtype",)
    if named := tuple(name for name, cue in _TOPICS.items() if cue.search(word)):
        return named
    informative = word.isascii() and len(word) > 2 and word not in _FILLER
    return (word,) if informative else ()


def changed_topics(old: str, new: str) -> set[str]:
    """What an edit introduced or altered."""
    changed = set()
    before = {line.strip() for line in old.split("\n")}
    added = "\n".join(line for line in new.split("\n") if line.strip() not in before)
    for name, pattern in _IN_CODE.items():
        was, now = pattern.findall(old), pattern.findall(new)
        # A tile setting changes in its numbers alone.
        if len(now) > len(was) or (name == "tile" and pattern.search(added)):
            changed.add(name)
    retyped = dtypes(new) - dtypes(old) and dtypes(old) - dtypes(new)
    return changed | {"dtype"} if retyped else changed
