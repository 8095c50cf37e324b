"""The page that leads to every case of a run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from pytest_ascend_diag._files.writing import write_atomically
from pytest_ascend_diag._model.checks import REGRESSION_STAGE
from pytest_ascend_diag._model.results import CheckRecord
from pytest_ascend_diag._model.text import Text, say

from . import html

_MARK = b'<meta name="generator" content="pytest-ascend-diag">'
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


def write(
    root: Path, cases: Sequence[Entry], overviews: Sequence[Entry], complete: bool, language: str
) -> Path:
    path = root / "index.html"
    if not complete and any(
        _is_ours(root / name) for name in (path.name, f"ascend-diag-{path.name}")
    ):
        path = root / "index-partial.html"
    while os.path.lexists(path) and not _is_ours(path):
        path = root / f"ascend-diag-{path.name}"
    ordered = sorted(cases, key=lambda case: list(_STANDINGS).index(case.standing))
    page = html.render_page(
        "index.html.j2",
        language,
        cases=ordered,
        overviews=overviews,
        complete=complete,
        standings=_STANDINGS,
        counts=Counter(case.standing for case in ordered),
        address=lambda file: quote(os.fsencode(Path(os.path.relpath(file, root)).as_posix())),
    )
    write_atomically(path, page)
    if complete and _is_ours(root / "index-partial.html"):
        (root / "index-partial.html").unlink()
    return path


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as page:
        return _MARK in page.read(1024)
