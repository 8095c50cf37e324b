"""The page that leads to every case of a run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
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

from . import html
from .entries import STANDINGS, Entry, most_urgent_first

_PARTIAL = "index-partial.html"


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
    ordered = most_urgent_first(cases)
    return html.render_page(
        "index.html.j2",
        language,
        cases=ordered,
        overviews=overviews,
        complete=complete,
        standings=STANDINGS,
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
