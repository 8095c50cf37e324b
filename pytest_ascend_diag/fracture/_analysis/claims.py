"""Compares an error with a page: does the page forbid what was tried, or promise it?"""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from . import cues
from .attribution import bad_signature
from .constraints import DENIES, Test, Usage, is_about, tests
from .pages import Page, Statement
from .topics import SPECIFIC, SUBJECTS, dtypes, terms

_DEMANDS = re.compile(
    r"\b(must|only|requires?|required|needs?|should|has to|a single|at (most|least))\b"
    r"|必须|须|需|(?<![主重摘])要|[仅只]|应|最多|至少|不[超大小]|单个维度",
    re.I,
)
_OFFERS = re.compile(
    r"\b(support\w*|accepts?|allow\w*|can|may|any)\b|支持|可以|可为|任意|允许", re.I
)
_WAIVES = re.compile(
    r"\b(need not|no need|(not|n't) (need|require|have to))|无需|不需要|不要求|不必", re.I
)
# A condition does not decide whether a sentence forbids or promises.
_ASIDE = re.compile(r" (when|if|even if)\b.*|^.*时(?!不)[，,]?")
_RANGE = re.compile(r"(-?\d{1,18}) ?(?:[-~到至]|to) ?(\d{1,18})")
_UP_TO = re.compile(
    r"()(?:up to|at most|not exceed|<=|≤|最[多大]\D{0,3}|不能?超过|不大于) ?(\d{1,18})(?![\dA-Z])"
)
_NUMBER = re.compile(r"(?<![\w.])\d+", re.A)
_NEGATIVE = re.compile(r"-(?<![\w\[-]-)(?<!code -)\d", re.A)
_NUMBER_FOR_TENSOR = re.compile(r"Tensor\W+(but )?(got|not|收到)\W*(float|int)\b", re.A)
_CODE = re.compile(r"(?i:errcode)\W+\w+")


class Claim(NamedTuple):
    statement: Statement
    forbids: bool


@functools.lru_cache(maxsize=4096)
def claim(page: Page, message: str, used: Usage | None = None) -> Claim | None:
    """The sentence that decides whether the failed call should have worked."""
    if signature := bad_signature(message):
        keyword = signature[2]
        if keyword and (offered := page.explanation(keyword)) and offered.parameter == keyword:
            return Claim(offered, forbids=False)
        if not page.prototype:
            return None
        # The prototype may offer the keyword, or give the missing argument a default.
        missing = re.search(r"arguments?: '(\w+)'", message)
        optional = missing and re.search(rf"\b{missing[1]}(:[^,=]*)? ?=", page.prototype.text)
        return Claim(page.prototype, not optional and keyword not in page.parameters)
    tested = list(tests(page, used)) if used else []
    # Most functions take an int for a float, so that explains only an error about types.
    tested = [t for t in tested if t.aspect != "class" or "argument types" in message]
    tested = [t for t in tested if t.aspect != "shape" or "shape" in terms(message)]
    if broken := next((test for test in tested if not test.kept), None):
        return Claim(broken.statement, forbids=True)
    message = _CODE.sub("", message)
    # A compiled function lists its argument classes, whatever dtypes their names suggest.
    about = terms(message) - ({"dtype"} if "argument types" in message else set())
    if "shape" in about and cues.MISMATCH.search(message):
        about |= {"broadcast", "axis"}
    if _NEGATIVE.search(message):
        about |= {"negative"}
    if _NUMBER_FOR_TENSOR.search(message):
        about |= {"scalar"}
    related = ((statement, shared) for statement, own in _terms(page) if (shared := own & about))
    found = [c for statement, shared in related if (c := _judge(statement, shared, message, page))]
    # A rule that the call kept is no excuse, however much it sounds like the error.
    kept = {test.statement for test in tested}
    found = [c for c in found if not (c.forbids and c.statement in kept)]
    if dtypes(message) and not (used and used.tensors) and (listed := _by_dtype(page, message)):
        found.insert(0, listed)
    if used and (allowed := _allowed(tested, used, message, about)):
        against = [c for c in found if c.forbids and is_about(c.statement, allowed.parameter, page)]
        found = against or [Claim(allowed.statement, forbids=False)]
    return next((c for c in found if c.forbids), next(iter(found), None))


def _allowed(tested: list[Test], used: Usage, message: str, about: frozenset[str]) -> Test | None:
    """A rule which allows the very thing that was refused."""
    if "tile" in about or not (cues.LIMIT.search(message) or "incompatible" in message):
        return None
    at_issue = set(re.findall(r"\w+", message)) if used.changed is None else used.changed
    values = [test for test in tested if test.aspect == "value" and test.parameter in at_issue]
    if values and "dtype" not in about:
        return values[-1]
    typed = [test for test in tested if test.aspect == "dtype"]
    one_dtype = len({tensor.dtype for _, tensor in used.tensors}) == 1
    if "dtype" in about and one_dtype and len(typed) == len(used.tensors):
        return typed[0]
    return None


@functools.lru_cache(maxsize=1024)
def _terms(page: Page) -> list[tuple[Statement, frozenset[str]]]:
    return [(s, terms(f"{s.parameter} {s.text}")) for s in page.statements]


def _by_dtype(page: Page, message: str) -> Claim | None:
    tried, words = dtypes(message), set(re.findall(r"\w+", message))
    # A parameter's row speaks of that parameter alone.
    rows = {s.parameter for s in page.statements if s.parameter and dtypes(s.text)}
    about = rows & words or set(page.parameters[:1])
    listing = [
        s
        for s in page.statements
        if dtypes(s.text) and s.section != "returns" and s.parameter in {"", *about}
        if s.section == "constraints" or _OFFERS.search(s.text) or _DEMANDS.search(s.text)
    ]
    for statement in (s for s in listing if DENIES.search(s.text)):
        denied = dtypes(statement.text)
        if denied >= tried or (len(denied) == 1 and denied & tried):
            return Claim(statement, forbids=True)
    offered = [s for s in listing if not DENIES.search(s.text)]
    if not offered:
        return None
    if tried - {dtype for s in offered for dtype in dtypes(s.text)}:
        return Claim(offered[0], forbids=True)
    # Two supported types may still be refused together.
    if len(tried) > 1 and not cues.UNSUPPORTED.search(message):
        return None
    return Claim(offered[0], forbids=False)


def _judge(statement: Statement, shared: frozenset[str], message: str, page: Page) -> Claim | None:
    """By the wording alone. `shared` holds the terms that the sentence and the message both use."""
    text, weight = statement.text, len(shared) + len(shared & SPECIFIC)
    # A sentence about tiles is no rule for tensors, nor the other way round.
    same_subject = ("tile" in terms(text)) == ("tile" in terms(message)) or "align" in shared
    both_name = any(_names(text, name) and _names(message, name) for name in page.parameters)
    if (dtypes(text) and dtypes(message)) or not (same_subject or both_name):
        return None
    if (within := _within_range(text, shared, message)) is not None:
        # A number in range may be about something else, unless the message refuses it.
        decides = not within or cues.UNSUPPORTED.search(message)
        return Claim(statement, forbids=not within) if decides else None
    main = _ASIDE.sub("", text)
    is_rule = statement.section == "constraints" and not _OFFERS.search(main)
    if not _WAIVES.search(main) and (DENIES.search(main) or _DEMANDS.search(main) or is_rule):
        weight += both_name or bool(
            (cues.LIMIT.search(message) or "expect" in message) and shared & {"axis", "dtype"}
        )
        # It must demand what the error demands, and not just speak of the same thing.
        demand = shared - SUBJECTS - {*page.parameters, *terms(page.title)}
        typed = "dtype" in terms(text), "dtype" in terms(message)
        clash = typed == (False, True) or (typed == (True, False) and not shared & SUBJECTS)
        states_it = weight >= 2 and demand and not clash and not _other_limit(text, message)
        return Claim(statement, forbids=True) if states_it else None
    # Python quotes the type that it was given, and the parameter's row names that type.
    named = statement.parameter and any(f"'{word}'" in message for word in shared)
    # An error that allows a feature "only" in some way does not deny that it is offered.
    feature = shared & SPECIFIC - {"align"} and not re.search(r"(?i)\bonly\b", message)
    promised = named or feature or (weight >= 2 and _OFFERS.search(text))
    return Claim(statement, False) if promised and statement.section != "example" else None


def _names(text: str, parameter: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(parameter)}(?!\w)", text, re.A))


def _within_range(sentence: str, shared: frozenset[str], message: str) -> bool | None:
    """Whether the refused number lies in the sentence's range. None if they cannot be compared."""
    span = _RANGE.search(sentence) or _UP_TO.search(sentence)
    numbers = _NUMBER.findall(message) if span and "[" not in message else []
    if not span or not numbers or shared <= {"shape", "tile"} or not cues.LIMIT.search(message):
        return None
    # "At most 4, got 5" ends with the value, and "rank 5 exceeds 4" starts with it.
    value = numbers[-1] if re.search(r"\bgot\b|实际|当前", message) else numbers[0]
    return int(span[1] or 0) <= int(value[:18]) <= int(span[2])


def _other_limit(sentence: str, message: str) -> bool:
    """Both state a limit, and not the same one."""
    documented, stated = set(_NUMBER.findall(sentence)) - {"1"}, set(_NUMBER.findall(message))
    return bool(documented and stated and _DEMANDS.search(message)) and not documented & stated
