"""The page that leads to every case of a run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from pytest_ascend_diag._files.outputs import (
    INDEX,
    RESULT,
    is_our_page,
    remove_outputs,
    replace_outputs,
)
from pytest_ascend_diag._files.writing import write_atomically
from pytest_ascend_diag._model.checks import REGRESSION_STAGE
from pytest_ascend_diag._model.results import CheckRecord
from pytest_ascend_diag._model.text import Text, say

from . import html

_PARTIAL = "index-partial.html"
# The most urgent first.
_STANDINGS = {
    "broken": (say("error"), "red"),
    "moved": (say("verdict moved"), "red"),
    "failed": (say("failed"), "red"),
    "held": (say("known, holds"), "blue"),
    "passed": (say("passed"), "green"),
}


@dataclass
class Entry:
    """What a run has to tell about one case, or about all cases of one skill."""

    heading: str
    skill: str = ""
    lines: list[Text] = field(default_factory=list)
    records: Sequence[CheckRecord] = ()
    # Those worth a link, the main one first.
    files: list[Path] = field(default_factory=list)
    trouble: Text | None = None
    # An overview's files, by name.
    pages: dict[str, str] = field(default_factory=dict)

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


def exists(root: Path) -> bool:
    return any(is_our_page(root / name) for name in (INDEX, f"ascend-diag-{INDEX}"))


def write_overviews(root: Path, overviews: Sequence[Entry]) -> None:
    if pages := {name: text for overview in overviews for name, text in overview.pages.items()}:
        names = replace_outputs(root, pages)
        for overview in overviews:
            overview.files = [root / names[name] for name in overview.pages][:1]
    elif not (root / RESULT).exists():
        remove_outputs(root)


def render(
    root: Path, cases: Sequence[Entry], overviews: Sequence[Entry], complete: bool, language: str
) -> str:
    ordered = sorted(cases, key=lambda case: list(_STANDINGS).index(case.standing))
    return html.render_page(
        "index.html.j2",
        language,
        cases=ordered,
        overviews=overviews,
        complete=complete,
        standings=_STANDINGS,
        counts=Counter(case.standing for case in ordered),
        address=lambda file: quote(os.fsencode(Path(os.path.relpath(file, root)).as_posix())),
    )


def write(root: Path, page: str, replaces: bool) -> Path:
    path = root / (INDEX if replaces or not exists(root) else _PARTIAL)
    while os.path.lexists(path) and not is_our_page(path):
        path = root / f"ascend-diag-{path.name}"
    write_atomically(path, page)
    if replaces and is_our_page(root / _PARTIAL):
        (root / _PARTIAL).unlink()
    return path
