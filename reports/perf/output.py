"""The files of a perf run, and what the next run must know of it."""

from __future__ import annotations

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from pytest_ascend_diag._files.writing import write_atomically
from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.perf._analysis.history import LOG, METRICS, append_to_log
from pytest_ascend_diag.perf._confirm import PROPOSED
from pytest_ascend_diag.perf._outputs.splits import earlier_files
from pytest_ascend_diag.perf._readers.user_files import (
    NetworkSpec,
    SampleAck,
    StructureSpec,
    TableInsights,
)
from pytest_ascend_diag.perf._wording.units import share, shown

from .. import html, markdown
from ..publishing import plain_report
from . import charts, insights, story
from .story import data

_REFUSAL = "final_report.md"


def files(report: Report) -> dict[str, str | None]:
    """The step's raw operators and its splits arrive as attachments."""
    if not story.measures(report):
        return {_REFUSAL: plain_report(report)}
    metrics = story.measures(report)["metrics"]
    run, found, items = (
        f"runs/{metrics['label']}",
        insights.found(report),
        insights.table_items(report),
    )
    context = _context(report) | {"insights": found, "row_insights": insights.by_row(items)}
    pages: dict[str, str | None] = {
        f"{run}/index.html": html.render("perf/index.html.j2", report, **context),
        f"{run}/{METRICS}": _json(metrics, report),
        f"{run}/insights/index.html": html.render("perf/insights.html.j2", report, **context),
        f"{run}/insights/final_conclusions.md": markdown.render(
            "perf/conclusions.md.j2", report, **context
        ),
        f"{run}/insights/{TableInsights.NAME}": _json(
            TableInsights(items=[]).model_dump() | {"items": items}, report
        ),
        **{f"{run}/insights/{file['stem']}.json": _json(file["content"], report) for file in found},
        _REFUSAL: None,
    }
    draft = data(report, "structure::layers_found").get("draft")
    pages["structure_draft.json"] = draft and _json(draft, report)
    proposal = data(report, "structure::acknowledged").get("proposal", {})
    pages |= {
        f"{PROPOSED}/{m.NAME}": proposal.get(m.NAME)
        for m in (StructureSpec, SampleAck, NetworkSpec)
    }
    if "attachments" in data(report, "splits::cover_every_kernel"):
        pages |= {f"splits/{name}": None for name in earlier_files(report.output_dir / "splits")}
    if table := data(report, "history::comparable").get("comparison"):
        pages["history.html"] = html.render("perf/history.html.j2", report, table=table, **context)
    return pages


def remember(report: Report) -> None:
    home = data(report, "history::change").get("history_dir")
    if not home or not story.measures(report):
        return
    context = _context(report)
    when = datetime.fromtimestamp(context["metrics"]["generated_at"]).strftime("%Y-%m-%d %H:%M")
    entry = markdown.render("perf/history_entry.md.j2", report, when=when, **context)
    append_to_log(Path(home), f"# {say('History').render(report.language)}\n", entry)
    if Path(home) != report.output_dir:
        run = Path(home, "runs", context["metrics"]["label"])
        write_atomically(run / METRICS, _json(context["metrics"], report))
        # A copy, unless the output folder has a history of its own.
        log, copy = Path(home, LOG).read_bytes(), report.output_dir / LOG
        if not copy.exists() or log.startswith(copy.read_bytes()):
            write_atomically(copy, log)


def _context(report: Report) -> dict[str, Any]:
    measures = story.measures(report)
    return {
        "metrics": measures["metrics"],
        "page": measures["page"],
        "headline": story.headline(report),
        "failures": story.failures(report),
        "data": lambda check_id: data(report, check_id),
        "findings": lambda check_id: story.findings(report, check_id),
        "colours": charts.colours(measures["metrics"]["sections"]),
        "charts": charts,
        "ns": shown,
        "ms": lambda milliseconds: shown(milliseconds * 1e6),
        "share": share,
    }


def _json(content: Any, report: Report) -> str:
    def worded(value: Any) -> Any:
        if isinstance(value, dict):
            if value.keys() == Text.model_fields.keys():
                return Text.model_validate(value).render(report.language)
            return {key: worded(item) for key, item in value.items()}
        return [worded(item) for item in value] if isinstance(value, list) else value

    return json.dumps(worded(content), indent=1, ensure_ascii=False) + "\n"
