"""What the evidence holds and what its logs say, as the records list it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._model.results import Finding
from ..._model.text import Text, say
from .. import _wording as wording
from .._investigation import Investigation
from .._readers.runs import Run
from .._wording import symptoms

_LOG_KINDS = {"plain": say("run without msprobe"), "instrumented": say("run under msprobe")}


def inventory(case: Investigation) -> list[dict[str, Any]]:
    """Dumps are indexed by folder: there can be thousands of files."""
    return [
        {"run": role, "path": case.evidence.source(path).file, "holds": holds}
        for role, run in case.evidence.runs.items()
        for path, holds in _contents(case, run)
    ]


def _contents(case: Investigation, run: Run) -> Iterator[tuple[Path, Text]]:
    for kind, log in zip(_LOG_KINDS.values(), (run.log, run.dump_log), strict=True):
        if log:
            span = f"{min(log.points, default='')}-{max(log.points, default='')}"
            yield log.path, say("log of the {kind}, iteration {span}", kind=kind, span=span)
    for step, ranks in sorted(run.dump.folders.items()):
        outlines = [
            s.outlines[run.role]
            for s in case.summaries
            if s.step == step and run.role in s.outlines
        ]
        content = say("none readable")
        if outlines:
            content = say(
                "{records} records at level {level}, `{summary}`",
                records=sum(o.records for o in outlines),
                level=outlines[0].level,
                summary=outlines[0].summary,
            )
        for folder in sorted({path.parent for path in ranks.values()}):
            yield (
                folder,
                say(
                    "dump of step {step}, rank {ranks}: {content}",
                    step=step,
                    ranks=wording.steps(sorted(ranks)),
                    content=content,
                ),
            )
    for source in run.monitor:
        yield source.folder, say("monitor output of rank {rank}", rank=source.rank)
    for path in dict.fromkeys(run.config.files.values()):
        yield path, say("configuration")
    for node in run.nodes:
        facts = (node.variables, node.software, node.load_paths, node.hashes)
        for path in sorted({path for group in facts for path in group.files.values()}):
            yield path, say("description of `{node}`", node=node.name)


def log_facts(case: Investigation) -> list[Finding]:
    symptom, facts = case.symptom, []
    if onset := symptom.plain or symptom.instrumented:
        source = case.evidence.source(onset.file, onset.line)
        facts.append(
            Finding(id="onset", text=symptoms.onset(onset, symptom.route), sources=[source])
        )
    drift, tolerance = next(iter(case.drift.values()), None), case.settings.tolerance
    if drift and symptom.route not in ("E04", "E08"):
        measures = (
            (say("first loss"), drift.first_loss, tolerance.first_loss),
            (say("mean loss"), drift.mean_loss, tolerance.loss),
            (say("mean gradient norm"), drift.mean_grad_norm, tolerance.grad_norm),
        )
        errors = [
            say(
                "{name} {error} (tolerance {limit})",
                name=name,
                error=wording.percent(error),
                limit=wording.percent(limit),
            )
            for name, error, limit in measures
            if error is not None
        ]
        facts.append(
            Finding(
                id="log_errors",
                text=say(
                    "Relative differences from the golden run's log: {errors}.", errors=errors
                ),
            )
        )
    return facts
