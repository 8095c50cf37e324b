"""Tests one call against the rules on its page that speak of values, dtypes and ranks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .calls import Call, Operand, assignments, calls_in, operands
from .framework import Framework
from .pages import Page, Statement, parameters_in
from .topics import dtypes, topics

DENIES = re.compile(
    r"\b(not|no|never|cannot|unsupported)\b|n't|不支持|不能|不可|不允许|不得|禁止", re.I
)
_ONLY = re.compile(r"\b(only|must be)\b|[仅只]|必须[为是]", re.I)
_CONDITION = re.compile(r"^(.*)时[，,]|^(?:when|if) ([^,]*),", re.I)
_N = r"(-?\d{1,18}(?:\.\d+)?)"
_RANKS = re.compile(r"(\d) ?(?:[-~到至]|to) ?(\d) ?(?:维|dim|-?D\b)")
_BETWEEN = re.compile(rf"(?<![\w.]){_N} ?(?:[-~到至]|to) ?{_N}(?![\w.]| ?(?:维|dim))", re.A)
_AT_MOST = re.compile(
    rf"(?:at most|up to|not exceed|<=|≤|最[多大]为?|不能?超过|不大于) ?{_N}(?!\w)", re.A
)
_AT_LEAST = re.compile(rf"(?:at least|>=|≥|至少|不小于|大于等于) ?{_N}(?!\w)", re.A)
_LISTED = re.compile(rf"(?<![\w.\[]){_N}(?![\w.])", re.A)
_LENGTH = re.compile(r"length|长度", re.I)
# Such a sentence is about some property of the argument, and not about its value.
_INDIRECT = re.compile(r"length|shape|size|byte|长度|大小|字节|维|倍", re.I)
_TUPLE = re.compile(r"\(([\w-]+(?:, ?[\w-]+)+)\)", re.A)
_ENTRY = re.compile(r"""['"](\w+)['"] ?: ?([^,}]+)""")
_SEQUENCES = re.compile(r"list|tuple|sequence|iterable|any", re.I)
_ONLY_SEQUENCE = re.compile(r"(list|tuple|sequence)\[[^|]*$", re.I)
_REST = re.compile(r"(?<!\*)\*(\w+)")
_OF_MATRICES = re.compile("batch|matri|矩阵", re.I)
_NO_OBJECT = re.compile(r"\b(be|yet|currently|\w+ed)\b|使用|作为|输入|\W", re.I)
_AXES = ("dim", "axis")
_LONGEST_LITERAL = 200


class Usage(NamedTuple):
    """A call, in the terms of its page."""

    values: tuple[tuple[str, str], ...]
    tensors: tuple[tuple[str, Operand], ...]
    # The parameters that the cure gave another value; None without a cure.
    changed: frozenset[str] | None
    # What `*args` takes.
    rest: tuple[str, ...] = ()


class Test(NamedTuple):
    """Whether one argument kept one rule."""

    statement: Statement
    parameter: str
    # "dtype", "rank", "shape", "value", or "class" for an int in place of a float.
    aspect: str
    kept: bool


def usage(
    page: Page, call: Call, code: str, cure: tuple[str, str] | None, framework: Framework
) -> Usage:
    constants, known = assignments(code), operands(code, framework)
    given = _bound(page, call)
    changed = None
    if cure:
        later = [_bound(page, c) for c in calls_in(cure[1], framework) if c.api == call.api]
        changed = frozenset(p for p in given if later and all(c.get(p) != given[p] for c in later))
    return Usage(
        tuple((name, constants.get(text, text)) for name, text in given.items()),
        tuple((name, known[text]) for name, text in given.items() if text in known),
        changed,
        tuple(constants.get(text, text) for text in _plain(call)[len(_positional(page)) :]),
    )


def tests(page: Page, used: Usage) -> Iterator[Test]:
    tensors = dict(used.tensors)
    first = tensors.get(next(iter(page.parameters), ""))
    rules = [s for s in page.statements if s.section in ("parameters", "constraints")]
    for name, text in used.values:
        own = [s for s in rules if is_about(s, name, page) and "tile" not in topics(s.text)]
        if name in tensors:
            yield from _of_tensor(name, tensors[name], own, first)
            continue
        yield from _of_annotation(name, text, page)
        if (value := _literal(text)) is not None:
            is_axis = name in _AXES and isinstance(value, int) and own
            if is_axis and first and first.rank and not _has_axis(page, first.rank, value):
                yield Test(own[0], name, "value", False)
            # A sentence that spells out tuples need not say whose they are.
            own += [s for s in rules if is_about(s, "", page)] if isinstance(value, tuple) else []
            for statement in own:
                if (kept := _allows(statement.text, name, value, first)) is not None:
                    yield Test(statement, name, "value", kept)
    if page.prototype and (rest := _REST.search(page.prototype.text)):
        for text in used.rest:
            yield from _of_annotation(rest[1], text, page)


def is_about(statement: Statement, name: str, page: Page) -> bool:
    """A row is about its parameter, and another sentence about the first that it names."""
    if statement.parameter:
        return statement.parameter == name
    words = re.findall(r"\w+", statement.text, re.A)
    return next((word for word in words if word in page.parameters), "") == name


def _has_axis(page: Page, rank: int, axis: int) -> bool:
    rank += bool(re.search("unsqueeze|stack|expand", page.title))
    return -rank <= axis < rank


def _plain(call: Call) -> list[str]:
    return [text for keyword, text in call.arguments if not keyword]


def _positional(page: Page) -> list[str]:
    prototype = page.prototype.text if page.prototype else ""
    return parameters_in(f"{prototype.partition('*')[0]})") if "*" in prototype else page.parameters


def _bound(page: Page, call: Call) -> dict[str, str]:
    given = dict(zip(_positional(page), _plain(call), strict=False))
    given |= {keyword: text for keyword, text in call.arguments if keyword}
    # A page lists the keys of a dictionary of options as parameters.
    return given | {k: v.strip() for text in given.values() for k, v in _ENTRY.findall(text)}


def _of_tensor(
    name: str, tensor: Operand, rules: list[Statement], first: Operand | None
) -> Iterator[Test]:
    offered: dict[Statement, frozenset[str]] = {}
    for rule in rules:
        broadcasts = "broadcast" in topics(rule.text) and not _OF_MATRICES.search(rule.text)
        if first and broadcasts and _clash(first, tensor):
            yield Test(rule, name, "shape", False)
        condition = _CONDITION.match(rule.text)
        if condition and not (first and first.dtype in dtypes(condition[0])):
            continue
        main = rule.text[condition.end() :] if condition else rule.text
        for clause in re.split(r"[，,] ?(?![A-Z])", main):
            if not DENIES.search(clause) and dtypes(clause):
                offered[rule] = offered.get(rule, frozenset()) | dtypes(clause)
            elif tensor.dtype in dtypes(clause) and _rules_out_a_dtype(clause):
                yield Test(rule, name, "dtype", False)
            if tensor.rank and (ranks := _RANKS.search(clause)):
                yield Test(rule, name, "rank", int(ranks[1]) <= tensor.rank <= int(ranks[2]))
    if offered:
        listing = [rule for rule, kinds in offered.items() if tensor.dtype in kinds]
        yield Test(next(iter(listing or offered)), name, "dtype", bool(listing))


def _clash(one: Operand, other: Operand) -> bool:
    """No broadcast makes their shapes the same."""
    axes = zip(reversed(one.sizes), reversed(other.sizes), strict=False)
    return any(a != b and f"{a}{b}".isdigit() and "1" not in (a, b) for a, b in axes)


def _rules_out_a_dtype(denial: str) -> bool:
    """Unlike "DT_FP32 does not support the NZ format", which rules out a format."""
    denied = DENIES.split(denial)[-1]
    return bool(dtypes(denied)) or not _NO_OBJECT.sub("", denied)


def _of_annotation(name: str, text: str, page: Page) -> Iterator[Test]:
    pattern = rf"\b{re.escape(name)} ?: ?((?:[^][,=)]|\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])*\])+)"
    if not page.prototype or not (found := re.search(pattern, page.prototype.text)):
        return
    kind, value = found[1].strip(), _literal(text)
    if isinstance(value, list | tuple) and (kind == "int" or "Union" in kind):
        yield Test(page.prototype, name, "value", bool(_SEQUENCES.search(kind)))
    elif isinstance(value, int | float) and (kind == "Tensor" or _ONLY_SEQUENCE.match(kind)):
        yield Test(page.prototype, name, "value", False)
    elif isinstance(value, int) and "float" in kind and not re.search("int|any", kind, re.I):
        yield Test(page.prototype, name, "class", False)


def _literal(text: str) -> Any:
    try:
        value = ast.literal_eval(text) if len(text) < _LONGEST_LITERAL else None
    except (ValueError, SyntaxError, TypeError):
        return None
    return None if isinstance(value, bool) else value


def _allows(rule: str, name: str, value: Any, first: Operand | None) -> bool | None:
    """None if the sentence does not decide."""
    only = _ONLY.search(rule)
    if isinstance(value, str):
        listed = bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", rule, re.A))
        return listed if only or (listed and not DENIES.search(rule)) else None
    if isinstance(value, list | tuple):
        return _allows_sequence(rule, value, bool(only))
    if not isinstance(value, int | float) or _CONDITION.match(rule):
        return None
    if only and name in _AXES and "last" in topics(rule) and not re.search("2|两|two", rule):
        last = first.rank - 1 if first and first.rank else None
        return value in (-1, last) if last is not None or value <= 0 else None
    if _INDIRECT.search(rule):
        return None
    if span := _BETWEEN.search(rule):
        return float(span[1]) <= value <= float(span[2])
    least, most = _AT_LEAST.search(rule), _AT_MOST.search(rule)
    if least or most:
        return not (least and value < float(least[1])) and not (most and value > float(most[1]))
    numbers = [float(number) for number in _LISTED.findall(rule)]
    return value in numbers if numbers and (only or "inf" in rule) and "<" not in rule else None


def _allows_sequence(rule: str, value: list[Any] | tuple[Any, ...], only: bool) -> bool | None:
    forms = [[item.strip() for item in form.split(",")] for form in _TUPLE.findall(rule)]
    if forms and only:
        return any(
            len(form) == len(value)
            and all(not a.isdigit() or int(a) == b for a, b in zip(form, value, strict=True))
            for form in forms
        )
    lengths = re.search(r"(\d) ?(?:或者?|or) ?(\d)", rule) if _LENGTH.search(rule) else None
    return str(len(value)) in lengths.groups() if lengths else None
