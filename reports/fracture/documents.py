"""The Markdown report, one issue draft for each defect, and the list of broken examples."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.fracture._analysis.catalogue import PRIORITIES
from pytest_ascend_diag.fracture._wording import names
from pytest_ascend_diag.fracture._wording.writeups import Writeup

from .. import markdown
from ..common import with_keep
from . import terminal
from .parts import caveats, draft_name, printable

# Stands for a line break inside a quote, since rendering drops repeated blank lines.
_LINE_BREAK = "\x1e"
_INSTALLED = re.compile(r"(?<![\w./-])/[\w./-]{1,300}/(?:site|dist)-packages/")


def rendered(report: Report, found: dict[str, list[Writeup]]) -> dict[str, str]:
    pages = _pages(report, found)
    if report.verdict["broken_examples"]:
        pages["broken-examples.md"] = markdown.render(
            "fracture/examples.md.j2", report, fenced=_fenced, total=terminal.docs_checked(report)
        )
    return {name: page.replace(_LINE_BREAK, "\n") for name, page in pages.items()}


def _pages(report: Report, found: dict[str, list[Writeup]]) -> dict[str, str]:
    fractures = found["fracture"]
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

    def field(name: Text, value: Any) -> markdown.Rendered:
        item = markdown.inline(say("{field}: {value}", field=name, value=value), report.language)
        return markdown.Rendered(f"- {item}")

    by_session = defaultdict(list)
    for fracture in fractures:
        for name in fracture.sessions:
            by_session[name].append(fracture)
    by_id = {fracture.id: fracture for fracture in fractures}
    defects = report.verdict["defects"]
    drafts = {name: draft_name(defect) for defect in defects for name in defect["fractures"]}
    shared = {
        "names": names,
        "session": session,
        "environment": report.view["environment"],
        "fenced": _fenced,
        "origin": origin,
        "field": field,
        "drafts": drafts,
    }
    main = markdown.render(
        "fracture/report.md.j2",
        report,
        **shared,
        now=now.strftime("%Y-%m-%d %H:%M:%S %z"),
        headline=_headline(fractures),
        operations=session and terminal.operations(session),
        fractures=fractures,
        by_session=by_session,
        named=lambda keys, titles: [titles[key] for key in keys],
        counted=functools.partial(_counted, fractures),
        faults=found["model_fault"],
        uncertain=found["uncertain"],
        dismissed=found["dismissed"],
        caveats=caveats(report),
        keeping=functools.partial(with_keep, report),
    )
    pages = {f"fracture-point-{now:%Y-%m-%d-%H%M%S}.md": main}
    for defect in defects:
        first, *others = (by_id[name] for name in defect["fractures"])
        shown = first.model_copy(update={key: defect[key] or "" for key in ("code", "workaround")})
        draft = markdown.render(
            "fracture/issue.md.j2", report, f=shown, others=others, defect=defect, **shared
        )
        pages[draft_name(defect)] = _without_local_paths(draft, report.view["local_folders"])
    return pages


def _headline(fractures: list[Writeup]) -> Text:
    counts = Counter(fracture.priority for fracture in fractures)
    return say(
        "Fractures: {total} ({critical} critical, {high} high, {medium} medium).",
        total=len(fractures),
        **{priority: counts[priority] for priority in PRIORITIES},
    )


def _counted(fractures: list[Writeup], field: str, titles: dict[str, Text]) -> Text:
    counts = Counter(getattr(fracture, field) for fracture in fractures).items()
    shares = [say("{field}: {value}", field=titles.get(name, name), value=n) for name, n in counts]
    return say("{words}", words=shares)


def _without_local_paths(draft: str, folders: list[str]) -> str:
    """A draft is read on another machine."""
    draft = _INSTALLED.sub("", draft)
    for folder in filter(draft.__contains__, folders):
        draft = re.sub(rf"(?<![\w.]){re.escape(folder)}(/|(?![\w.-]))", _relative, draft)
    return draft


def _relative(found: re.Match[str]) -> str:
    return "" if found[1] else "."


def _fenced(text: str, language: str = "text") -> markdown.Rendered:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = printable(text).replace("\n", _LINE_BREAK)
    return markdown.Rendered(f"{fence}{language}\n{lines}\n{fence}")
