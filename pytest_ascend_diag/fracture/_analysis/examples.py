"""Whether failing code is an example that the agent took from a page it had read."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from .attribution import bad_signature
from .calls import Call, calls_in, is_misordered, operands
from .claims import claim
from .framework import Framework
from .history import Failure, Reading
from .topics import dtypes, topics

_NOISE = re.compile(r"#.*|\s+|^\s*(>>>|\.\.\.)")


class _Shown(NamedTuple):
    reading: Reading
    call: Call
    code: str


class Examples:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        # By each line that calls an API: the reading, and all such lines of its example.
        self._by_line: dict[str, tuple[Reading, set[str]]] = {}
        # The latest example that names each API, and every call of it.
        self._naming: dict[str, Reading] = {}
        self._calls: dict[str, list[_Shown]] = defaultdict(list)

    def add(self, reading: Reading) -> set[str]:
        """Returns the APIs that the page's examples use."""
        used: set[str] = set()
        for _, block in reading.page.examples:
            calling = {line: apis for line in block if (apis := self._framework.apis(line))}
            lines, code = set(map(_plain, calling)), "\n".join(block)
            self._by_line |= dict.fromkeys(lines, (reading, lines))
            used.update(*calling.values())
            for call in calls_in(code, self._framework):
                self._calls[call.api].insert(0, _Shown(reading, call, code))
        self._naming |= dict.fromkeys(used, reading)
        return used

    def source_of(self, failure: Failure) -> Reading | None:
        """An adapted example is still the example, if what broke it was taken over unchanged."""
        entity = failure.blame.entity
        if failure.blame.missing and entity in self._naming:
            return self._naming[entity]
        shown = self._calls.get(entity, [])
        shown = [example for example in shown if example.reading.event.index < failure.run.index]
        adapted = (example.reading for example in shown if self._shares_the_fault(failure, example))
        return next(adapted, None) or self.copied(failure.call, failure.code)

    def copied(self, call: str, code: str) -> Reading | None:
        """The failing line is not enough: the example's inputs must be there too."""
        for statement in call.split(";") if self._by_line else ():
            reading, lines = self._by_line.get(_plain(statement), (None, set()))
            whole = "".join(map(_plain, code.split("\n"))) if reading else ""
            if reading and all(line in whole for line in lines):
                return reading
        return None

    def misordered(self, code: str) -> str | None:
        """The API that `code` and an example both call with a keyword before a plain argument."""
        for call in calls_in(code, self._framework):
            if is_misordered(call.arguments) and any(
                example.call.form == call.form for example in self._calls.get(call.api, ())
            ):
                return call.api
        return None

    def _shares_the_fault(self, failure: Failure, example: _Shown) -> bool:
        message, shown = failure.error.message, example.call
        signature = bad_signature(message)
        if signature and signature[2]:
            return signature[2] in shown.form
        # Python's own TypeError is about classes, whatever dtypes it lists.
        typed = "dtype" in topics(message) and "TypeError" not in failure.error.name + message
        if not (signature or typed or failure.error.name == "SyntaxError"):
            return False
        call = failure.parsed_call(self._framework)
        if call is None or len(call.form) != len(shown.form):
            return False
        if failure.error.name == "SyntaxError":
            return is_misordered(shown.arguments)
        if signature:
            # If the prototype allows the call too, the page is wrong and not just its example.
            stated = claim(example.reading.page, message)
            return call.form == shown.form and (not stated or stated.forbids)
        theirs, ours = self._dtypes(shown, example.code), self._dtypes(call, failure.code)
        # With a tensor of no stated dtype in it, the example promises less than the call asks.
        stated_alike = all(not one or one == other for one, other in zip(theirs, ours, strict=True))
        return any(theirs) and stated_alike and set().union(*theirs) == set().union(*ours)

    def _dtypes(self, call: Call, code: str) -> list[set[str]]:
        known = operands(code, self._framework)
        return [
            {*dtypes(text), *(known[w].dtype for w in re.findall(r"\w+", text) if w in known)}
            for _, text in call.arguments
        ]


def _plain(line: str) -> str:
    return _NOISE.sub("", line).replace("'", '"')
