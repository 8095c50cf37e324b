"""The precision skill's six records, its page and its lines for the terminal."""

from __future__ import annotations

import json

from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.precision import _wording as wording

from .. import html, markdown
from . import charts
from .narrative import Narrative

_MOST_LINES = 7
_RECORDS = (
    "final_report",
    "intake_record",
    "preflight_record",
    "scope_record",
    "experiment_matrix",
    "evidence_index",
)


def files(report: Report) -> dict[str, str | None]:
    narrative = Narrative(report)
    context = {"narrative": narrative, "stages": narrative.stages, "view": report.view}
    context |= {"verdict": report.verdict, "wording": wording}
    records = {
        f"{name}.md": markdown.render(f"precision/{name}.md.j2", report, **context)
        for name in _RECORDS
    }
    config = report.view.get("msprobe_config")
    return {
        **records,
        "report.html": html.render("precision/report.html.j2", report, charts=charts, **context),
        "msprobe_config.json": config and json.dumps(config, indent=2) + "\n",
    }


def summary(report: Report) -> list[Text]:
    narrative = Narrative(report)
    lines = [narrative.headline]
    if narrative.proof:
        lines.append(narrative.proof.result.message)
    lines += narrative.claim[:2] or [*narrative.onset, *(f.text for f in narrative.findings[:1])]
    lines += [
        say("Also: {message}", message=record.result.message)
        for record in narrative.other_failures[:3]
    ]
    lines += narrative.claim[2:]
    if report.verdict["conclusion"] == "no_anomaly":
        # What a clean result rests on, and what it leaves open.
        lines += narrative.clearances("first_divergence", "first_unrepeatable")
        lines += [risk.text for risk in narrative.risks[:2]]
    steps = _next_steps(narrative)
    return [*lines[: _MOST_LINES - len(steps)], *steps]


def _next_steps(narrative: Narrative) -> list[Text]:
    lines = [say("Next step: {step}", step=narrative.next_step)] if narrative.next_step else []
    lines += filter(None, [narrative.next_experiment])
    advice = " ".join(map(str, lines))
    if "msprobe_config.json" in advice and narrative.view.get("msprobe_config"):
        lines.append(
            say("That file lies beside the page, which shows the lines to add to your training.")
        )
    return lines
