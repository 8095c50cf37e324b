"""The diagnoses as Markdown for a CI job's summary, such as GitHub's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from . import markdown
from .entries import STANDINGS, Entry, most_urgent_first

# GitHub drops a summary of over 1 MiB, and a case takes up to about 3 KB.
_MOST_CASES = 200


def append(path: Path, cases: Sequence[Entry], overviews: Sequence[Entry], language: str) -> None:
    """Other steps of the job may have written to the file."""
    ordered = most_urgent_first(cases)
    page = markdown.render_page(
        "job_summary.md.j2",
        language,
        cases=ordered[:_MOST_CASES],
        left_out=len(ordered[_MOST_CASES:]),
        overviews=overviews,
        standings=STANDINGS,
        counts=Counter(case.standing for case in ordered),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(f"\n{page}")
