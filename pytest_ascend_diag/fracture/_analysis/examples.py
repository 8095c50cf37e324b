"""Whether failing code is an example that the agent took from a page it had read."""

from __future__ import annotations

import re

from .attribution import BAD_SIGNATURE
from .claims import claim
from .framework import Framework
from .history import Failure, Reading

_NOISE = re.compile(r"#.*|\s+|^\s*(>>>|\.\.\.)")


class Examples:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        # By each line that calls an API: the reading, and all such lines of its example.
        self._by_line: dict[str, tuple[Reading, set[str]]] = {}
        # By each API that an example uses, and "", each keyword, and the count of arguments.
        self._by_use: dict[tuple[str, str | int | None], Reading] = {}

    def add(self, reading: Reading) -> set[str]:
        """Returns the APIs that the page's examples use."""
        used: set[str] = set()
        for _, block in reading.page.examples:
            calling = {line: apis for line in block if (apis := self._framework.apis(line))}
            lines = set(map(_plain, calling))
            self._by_line |= dict.fromkeys(lines, (reading, lines))
            for line, apis in calling.items():
                keywords = ["", *re.findall(r"[(,] *(\w+)=", line)]
                self._by_use |= {(api, keyword): reading for api in apis for keyword in keywords}
                self._by_use |= {(api, n): reading for api in apis if (n := _arity(api, line))}
                used.update(apis)
        return used

    def source_of(self, failure: Failure) -> Reading | None:
        # A wrong name, keyword or count of arguments breaks the example however it was adapted.
        entity, signature = failure.blame.entity, BAD_SIGNATURE.search(failure.error.message)
        use = signature and (signature[2] or _arity(entity, failure.call))
        reading = self._by_use.get((entity, "" if failure.blame.missing else use))
        if reading and isinstance(use, int):
            # If the prototype allows the call too, the page is wrong and not just its example.
            stated = claim(reading.page, failure.error.message)
            reading = reading if stated and stated.forbids else None
        return reading or self.copied(failure.call, failure.code)

    def copied(self, call: str, code: str) -> Reading | None:
        """The failing line is not enough: the example's inputs must be there too."""
        for statement in call.split(";") if self._by_line else ():
            reading, lines = self._by_line.get(_plain(statement), (None, set()))
            whole = "".join(map(_plain, code.split("\n"))) if reading else ""
            if reading and all(line in whole for line in lines):
                return reading
        return None


def _plain(line: str) -> str:
    return _NOISE.sub("", line).replace("'", '"')


def _arity(api: str, line: str) -> int | None:
    """How many arguments the line passes to the API, if it holds the whole call."""
    depth, count = 0, 1
    for letter in line.partition(f"{api}(")[2]:
        depth += (letter in "([{") - (letter in ")]}")
        if depth < 0:
            return count
        count += letter == "," and depth == 0
    return None
