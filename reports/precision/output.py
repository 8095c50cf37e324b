"""The precision skill's six records, its page and its lines for the terminal."""

from __future__ import annotations

import json

from pytest_ascend_diag.api import Report, Text, say
from pytest_ascend_diag.precision import _wording as wording

from .. import html, markdown
from . import charts
from .narrative import Narrative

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
    lines = [narrative.headline, *(finding.text for finding in narrative.findings[:1])]
    if report.verdict["conclusion"] == "no_anomaly":
        # What a clean result leaves open.
        lines += [risk.text for risk in narrative.risks[:2]]
    if narrative.proof:
        lines.insert(1, narrative.proof.result.message)
    if narrative.details:
        lines.append(say("Place: {place}", place=Text.model_validate(narrative.details["place"])))
    lines += [
        say("`{check}`: {message}", check=record.id, message=record.result.message)
        for record in narrative.other_failures[:3]
    ]
    if narrative.next_step:
        lines.append(say("Next step: {step}", step=narrative.next_step))
    if narrative.next_experiment:
        lines.append(narrative.next_experiment)
    return lines
