"""Compares the examples in the docs with the framework's real names and signatures."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .._public import BrokenExample
from .._readers.documents import Document
from .calls import Argument, arguments_at, assignments, is_misordered
from .framework import Framework
from .pages import HEADING, section_of
from .signatures import Signatures

_MOST_IN_A_BLOCK, _LONGEST_PREFIX = 100, 200
_PYTHON = ("", "python", "python3", "py", "pycon")
_FENCE = re.compile(r"\s*(?:```|~~~)+\s*\{?\.?(\w*)")
_NOT_CODE = re.compile(r"""\"\"\"[\s\S]*?\"\"\"|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|#.*""")
_METHOD = re.compile(r"(?<![\w.])(\w+)\.(\w+)(?=\()")
_ON_PURPOSE = re.compile(
    r"\b(wrong|incorrect|bad|invalid|don't)\b|错误的?(示例|写法|用法|代码|用例)|反例|[❌✗]|# ?错误",
    re.I,
)
_RIGHT = re.compile(r"\b(correct|good|right)\b|正确|[✅✓]", re.I)
# A prototype's parameters, and gaps that the reader is to fill.
_NO_ARGUMENT = re.compile(r"[*/]$|\w+ ?:|\.\.\.|…")


class _Block(NamedTuple):
    line: int
    code: str
    # The heading and the sentence above it.
    caption: str


def broken_examples(
    documents: list[Document], framework: Framework, signatures: Signatures
) -> tuple[list[BrokenExample], int]:
    """Also returns how many examples use the framework."""
    found: list[BrokenExample] = []
    count = 0
    for document in documents:
        for block in _blocks(document):
            framework.learn_imports(block.code)
            if names := list(_names(block.code, framework, signatures)):
                count += 1
                broken = _broken(document.path, block, names, signatures)
                found += itertools.islice(broken, _MOST_IN_A_BLOCK)
    return found, count


def _blocks(document: Document) -> Iterator[_Block]:
    if document.path.endswith(".py"):
        yield _Block(1, document.text, "")
        return
    heading = above = language = ""
    lines: list[str] | None = None
    for number, line in enumerate(document.text.split("\n"), 1):
        if fence := _FENCE.match(line):
            if lines and language.lower() in _PYTHON and section_of(heading) != "prototype":
                yield _Block(number - len(lines), "\n".join(lines), f"{heading}\n{above}")
            lines, language = [] if lines is None else None, fence[1]
        elif lines is not None:
            lines.append(line)
        elif line.strip():
            heading, above = line if HEADING.match(line) else heading, line


def _names(
    code: str, framework: Framework, signatures: Signatures
) -> Iterator[tuple[str, int, int]]:
    """The framework's names outside strings and comments, and the methods of what it constructs."""
    bare = _NOT_CODE.sub(lambda found: " " * len(found[0]), code)
    yield from framework.places(bare)
    values = assignments(code)
    for found in _METHOD.finditer(bare):
        value = values.get(found[1], "")
        made, start, end = next(framework.places(value), ("", -1, -1))
        call = arguments_at(value, end) if start == 0 and value[end : end + 1] == "(" else None
        if call and call[1] == len(value) - 1 and signatures.is_class(made):
            yield f"{made}.{found[2]}", *found.span()


def _broken(
    file: str, block: _Block, names: list[tuple[str, int, int]], signatures: Signatures
) -> Iterator[BrokenExample]:
    code = block.code
    for name, start, end in sorted(names, key=lambda place: place[1]):
        called = arguments_at(code, end) if code[end : end + 1] == "(" else None
        problem = _problem(name, called[0] if called else None, signatures)
        if problem and not _is_on_purpose(block, code.find("\n", start)):
            line = code.count("\n", 0, start)
            first = max(code.rfind("\n", 0, start) + 1, start - _LONGEST_PREFIX)
            shown = code[first : called[1] + 1 if called else end].strip()
            yield BrokenExample(file, block.line + line, name, *problem, shown)


def _problem(
    name: str, arguments: tuple[Argument, ...] | None, signatures: Signatures
) -> tuple[Literal["missing_name", "bad_arguments", "bad_syntax"], str] | None:
    # `pypto.SOME_OP(x)` stands for any function.
    if arguments is not None and name.rpartition(".")[2].isupper():
        return None
    if signatures.exists(name) is False:
        owner, _, member = name.rpartition(".")
        while signatures.exists(owner) is False:
            owner, _, member = owner.rpartition(".")
        return "missing_name", f"'{owner}' has no attribute '{member}'"
    if arguments is None or any(_NO_ARGUMENT.match(t) for keyword, t in arguments if not keyword):
        return None
    if is_misordered(arguments):
        return "bad_syntax", "positional argument follows keyword argument"
    if (signature := signatures.signature(name)) is None:
        return None
    plain = [text for keyword, text in arguments if not keyword]
    named = {keyword: text for keyword, text in arguments if keyword}
    try:
        # An unknown keyword explains more than the argument that then seems to be missing.
        signature.bind_partial(**named)
        if not any(text.startswith("*") for text in plain):
            signature.bind(*plain, **named)
    except TypeError as error:
        return "bad_arguments", str(error)
    return None


def _is_on_purpose(block: _Block, end_of_line: int) -> bool:
    """Pages on errors show wrong code. The nearest comment or caption that judges it counts."""
    comments = re.findall(r"#.*", block.code[:end_of_line] if end_of_line >= 0 else block.code)
    for words in reversed([*block.caption.split("\n"), *comments]):
        if _ON_PURPOSE.search(words) or _RIGHT.search(words):
            return bool(_ON_PURPOSE.search(words))
    return False
