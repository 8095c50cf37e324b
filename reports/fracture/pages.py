"""The report, and one issue draft for each fracture."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.fracture._analysis.library import OUR_MARK
from pytest_ascend_diag.fracture._wording import names
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from .. import markdown
from . import terminal
from .verdict import caveats, described, writeups

_OUR_FILES = ("fracture-point-*.md", "issues/FP-*.md")
# Stands for a line break inside a quote, since rendering drops repeated blank lines.
_LINE_BREAK = "\x1e"
_STEERING = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
)


def files(report: Report) -> dict[str, str | None]:
    """Our earlier files are replaced or removed, unless the user has edited them."""
    pages = _pages(report)
    folder = report.output_dir
    earlier = {
        f.relative_to(folder).as_posix(): f for glob in _OUR_FILES for f in folder.glob(glob)
    }
    untouched = {name for name, file in earlier.items() if _is_untouched(file)}
    ours = {
        name: _sealed(page.replace(_LINE_BREAK, "\n"))
        for name, page in pages.items()
        if name in untouched or name not in earlier
    }
    stale = sorted(untouched - pages.keys()) if report.complete else []
    return ours | dict.fromkeys(stale)


def _pages(report: Report) -> dict[str, str]:
    fractures = writeups(report.checks, "fracture")
    if not fractures:
        return {}
    now, session = datetime.now().astimezone(), described(report.checks, "session")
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
        "environment": described(report.checks, "environment"),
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
        faults=writeups(report.checks, "model_fault"),
        dismissed=writeups(report.checks, "dismissed"),
        caveats=caveats(report.checks),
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


def _sealed(page: str) -> str:
    """The digest shows later whether the user has edited the file."""
    digest = hashlib.sha256(page.encode("utf-8", "replace")).hexdigest()[:16]
    return f"{page}\n{OUR_MARK} {digest} -->\n"


def _is_untouched(file: Path) -> bool:
    try:
        content = file.read_text("utf-8") if file.is_file() else ""
    except (OSError, ValueError):
        return False
    return content == _sealed(content.rpartition(f"\n{OUR_MARK}")[0])
