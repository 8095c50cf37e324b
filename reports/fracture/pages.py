"""The report, and one issue draft for each fracture."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from datetime import datetime

from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.fracture._readers.documents import OUR_MARK
from pytest_ascend_diag.fracture._wording import names
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from .. import markdown
from . import terminal
from .verdict import caveats, writeups

# Stands for a line break inside a quote, since rendering drops repeated blank lines.
_LINE_BREAK = "\x1e"
_STEERING = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)


def files(report: Report) -> dict[str, str]:
    pages = {name: page.replace(_LINE_BREAK, "\n") for name, page in _pages(report).items()}
    return {name: f"{page}\n{OUR_MARK} -->\n" for name, page in pages.items()}


def _pages(report: Report) -> dict[str, str]:
    fractures = writeups(report, "fracture")
    if not fractures:
        return {}
    now, session = datetime.now().astimezone(), report.verdict["session"]
    children = {child["id"]: child["short_id"] for child in session["children"]} if session else {}

    def origin(writeup: Writeup) -> list[Text]:
        return [
            say("child session {id}", id=children[name])
            if name in children
            else say("main session")
            for name in writeup.sessions
        ]

    by_session = defaultdict(list)
    for fracture in fractures:
        for name in fracture.sessions:
            by_session[name].append(fracture)
    shared = {
        "names": names,
        "session": session,
        "environment": report.view["environment"],
        "fenced": _fenced,
        "origin": origin,
        "draft_name": _draft_name,
    }
    main = markdown.render(
        "fracture/report.md.j2",
        report,
        **shared,
        now=now.strftime("%Y-%m-%d %H:%M:%S %z"),
        headline=terminal.headline(report, fractures),
        operations=session and terminal.operations(session),
        fractures=fractures,
        by_session=by_session,
        tally=lambda field: Counter(getattr(fracture, field) for fracture in fractures),
        faults=writeups(report, "model_fault"),
        dismissed=writeups(report, "dismissed"),
        caveats=caveats(report),
    )
    drafts = {
        _draft_name(f): markdown.render("fracture/issue.md.j2", report, f=f, **shared)
        for f in fractures
    }
    return {f"fracture-point-{now:%Y-%m-%d-%H%M%S}.md": main, **drafts}


def _draft_name(writeup: Writeup) -> str:
    entity = re.sub(r"[^A-Za-z0-9_.]+", "-", writeup.entity or "session")[-60:].strip(".-")
    return f"issues/{writeup.id}-{writeup.type}-{entity}.md"


def _fenced(text: str, language: str = "text") -> markdown.Rendered:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = _STEERING.sub("", text).rstrip().replace("\n", _LINE_BREAK)
    return markdown.Rendered(f"{fence}{language}\n{lines}\n{fence}")
