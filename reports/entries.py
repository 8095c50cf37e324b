"""What a run has to tell, for the terminal, the index page, JUnit and the job summary."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_ascend_diag._model.checks import REGRESSION_STAGE
from pytest_ascend_diag._model.results import CheckRecord
from pytest_ascend_diag._model.text import Text, say

# The most urgent first.
STANDINGS = {
    "broken": (say("error"), "red"),
    "moved": (say("verdict moved"), "red"),
    "failed": (say("needs attention"), "red"),
    "held": (say("known, holds"), "blue"),
    "passed": (say("passed"), "green"),
}


@dataclass
class Entry:
    """About one case, or about all cases of one skill."""

    heading: str
    skill: str = ""
    lines: list[Text] = field(default_factory=list)
    records: Sequence[CheckRecord] = ()
    # Those worth a link, the main one first.
    files: list[Path] = field(default_factory=list)
    trouble: Text | None = None
    # An overview's files, by name.
    pages: dict[str, str] = field(default_factory=dict)
    # The content of result.json.
    result: str = ""

    @property
    def regression(self) -> CheckRecord | None:
        return next((record for record in self.records if record.stage == REGRESSION_STAGE), None)

    @property
    def standing(self) -> str:
        if self.trouble:
            return "broken"
        if self.regression and self.regression.outcome == "failed":
            return "moved"
        if any(r.outcome == "failed" or (r.blocked_by and not r.expected) for r in self.records):
            return "failed"
        return "held" if any(r.expected for r in self.records) else "passed"

    @property
    def is_red(self) -> bool:
        return STANDINGS[self.standing][1] == "red"


def most_urgent_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: list(STANDINGS).index(entry.standing))
