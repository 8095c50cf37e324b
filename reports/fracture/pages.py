"""A case's files: the page, and the Markdown documents."""

from __future__ import annotations

import functools

from pytest_ascend_diag.api import Report
from pytest_ascend_diag.fracture._readers.documents import OUR_MARK
from pytest_ascend_diag.fracture._wording import names
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from .. import html
from ..common import failed_checks, with_keep
from . import documents, terminal
from .parts import broken_by_name, caveats, draft_name, printable, writeups

_MOST_SET_APART = 30


def files(report: Report) -> dict[str, str]:
    found = writeups(report)
    written = documents.rendered(report, found)
    marked = {name: f"{text}\n{OUR_MARK} -->\n" for name, text in written.items()}
    return marked | {"report.html": _page(report, found, written)}


def _page(report: Report, found: dict[str, list[Writeup]], written: dict[str, str]) -> str:
    by_id = {fracture.id: fracture for fracture in found["fracture"]}
    defects = [
        {
            **defect,
            "in_short": terminal.in_short(report, defect),
            "findings": [by_id[name] for name in defect["fractures"]],
            "runs": report.view["runs"].get(defect["id"]),
            "draft": draft_name(defect),
        }
        for defect in terminal.ordered_defects(report)
    ]
    return html.render(
        "fracture/report.html.j2",
        report,
        names=names,
        terminal=terminal,
        answer=terminal.answer(report),
        colour=_colour(report),
        caveats=caveats(report),
        defects=defects,
        found=found,
        most=_MOST_SET_APART,
        examples=broken_by_name(report),
        written=written,
        printable=printable,
        keeping=functools.partial(with_keep, report),
    )


def _colour(report: Report) -> str:
    if report.verdict["defects"] or report.verdict["broken_examples"]:
        return "red"
    return "yellow" if failed_checks(report) else "green"
