"""The pages of a perf run, and what the next run must know of it."""

from __future__ import annotations

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from pytest_ascend_diag._files.writing import write_atomically
from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.perf import format_share, format_time

from .. import html, markdown
from ..publishing import plain_pages
from . import charts, insights, story

_ENTRY = re.compile(r"^## .+ — [\d :-]{16}\s+- .*?`.+`".encode(), re.MULTILINE)


def files(report: Report) -> dict[str, str]:
    """metrics.json, the raw operators, the draft and the splits arrive as attachments."""
    if not report.view:
        told = {"lines": story.summary(report), "failures": story.failures(report)}
        page = html.render("perf/refused.html.j2", report, **told)
        return plain_pages(report) | {"report.html": page}
    run, context = f"runs/{report.view['label']}", _context(report)
    if "metrics" not in report.view:
        return {f"{run}/index.html": html.render("perf/index.html.j2", report, **context)}
    found, items = insights.found(report), insights.table_items(report)
    context |= {"insights": found, "row_insights": insights.by_row(items)}
    table = {"schema_version": "main_report_insights.v1", "items": items}
    pages = {
        f"{run}/index.html": html.render("perf/index.html.j2", report, **context),
        f"{run}/insights/index.html": html.render("perf/insights.html.j2", report, **context),
        f"{run}/insights/final_conclusions.md": markdown.render(
            "perf/conclusions.md.j2", report, **context
        ),
        f"{run}/insights/main_report_insights.json": _json(table, report),
        **{f"{run}/insights/{file['stem']}.json": _json(file["content"], report) for file in found},
        **report.view["proposal"],
    }
    if comparison := report.view["history"].get("comparison"):
        context["table"] = comparison
        pages["history.html"] = html.render("perf/history.html.j2", report, **context)
    return pages


def remember(report: Report) -> None:
    if "history" not in report.view:
        return
    home, metrics = Path(report.view["history"]["folder"]), report.view["metrics"]
    when = datetime.fromtimestamp(metrics["generated_at"]).strftime("%Y-%m-%d %H:%M")
    entry = markdown.render("perf/history_entry.md.j2", report, when=when, **_context(report))
    append_to_log(home, f"# {say('History').render(report.language)}\n", entry)
    if home != report.output_dir:
        name = Path("runs", metrics["label"], "metrics.json")
        write_atomically(home / name, Path(report.view["attachments"], name).read_bytes())
        # A copy, unless the output folder has a history of its own.
        log, copy = _log_in(home).read_bytes(), _log_in(report.output_dir)
        if not copy.exists() or log.startswith(copy.read_bytes()):
            write_atomically(copy, log)


def append_to_log(folder: Path, heading: str, entry: str) -> None:
    """What the log holds stays byte for byte, also when two runs end at once."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".history.lock"):
        path = _log_in(folder)
        earlier = path.read_bytes() if path.exists() else heading.encode()
        write_atomically(path, earlier + b"\n" + entry.encode("utf-8", "replace"))


def _log_in(folder: Path) -> Path:
    """A HISTORY.md that has none of our entries is the user's, and stays as it is."""
    path = folder / "HISTORY.md"
    while path.is_symlink() or (path.exists() and not _ENTRY.search(path.read_bytes())):
        path = path.with_name(f"ascend-diag-{path.name}")
    return path


def _context(report: Report) -> dict[str, Any]:
    metrics = report.view.get("metrics")
    return {
        "view": report.view,
        "metrics": metrics,
        "page": report.view.get("page"),
        "headline": story.headline(report),
        "advice": list(story.advice(report)),
        "failures": story.failures(report),
        "findings": lambda check_id: story.findings(report, check_id),
        "colours": charts.colours(metrics["sections"] if metrics else []),
        "charts": charts,
        "ns": format_time,
        "ms": lambda milliseconds: format_time(milliseconds * 1e6),
        "share": format_share,
    }


def _json(content: Any, report: Report) -> str:
    def worded(value: Any) -> Any:
        if isinstance(value, dict):
            if value.keys() == Text.model_fields.keys():
                return Text.model_validate(value).render(report.language)
            return {key: worded(item) for key, item in value.items()}
        return [worded(item) for item in value] if isinstance(value, list) else value

    return json.dumps(worded(content), indent=1, ensure_ascii=False) + "\n"
