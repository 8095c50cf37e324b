"""What the evidence holds and what its logs say, as the records list it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._model.ranges import format_ranges
from ..._model.results import Finding
from ..._model.text import Text, say
from .._investigation import Investigation
from .._investigation.diagnosis import Diagnosis
from .._readers.runs import Run
from .._wording import percent

_LOG_KINDS = {"plain": say("run without msprobe"), "instrumented": say("run under msprobe")}


def inventory(case: Investigation) -> list[dict[str, Any]]:
    """Dumps are indexed by folder: there can be thousands of files."""
    return [
        {"run": role, "path": case.evidence.source(path).file, "holds": holds}
        for role, run in case.evidence.runs.items()
        for path, holds in _contents(case, run)
    ]


def _contents(case: Investigation, run: Run) -> Iterator[tuple[Path, Text]]:
    for kind, log in run.logs_by_kind.items():
        span = f"{min(log.points, default='')}-{max(log.points, default='')}"
        yield log.path, say("log of the {kind}, iteration {span}", kind=_LOG_KINDS[kind], span=span)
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
        values = {"step": step, "ranks": format_ranges(ranks), "content": content}
        for folder in sorted({path.parent for path in ranks.values()}):
            yield folder, say("dump of step {step}, rank {ranks}: {content}", **values)
    for source in run.monitor:
        yield source.folder, say("monitor output of rank {rank}", rank=source.rank)
    for path in dict.fromkeys(run.config.files.values()):
        yield path, say("configuration")
    for node in run.nodes:
        facts = (node.variables, node.software, node.load_paths, node.hashes)
        for path in sorted({path for group in facts for path in group.files.values()}):
            yield path, say("description of `{node}`", node=node.name)


def log_facts(diagnosis: Diagnosis) -> Iterator[Finding]:
    """When the logs first show the symptom, and how far they are from the golden run's."""
    for fault in diagnosis.faults[:1]:
        if onset := fault.plain_onset or fault.dumped_onset:
            yield onset
    drift = next(iter(diagnosis._found.drift.values()), None)
    if drift is None or diagnosis.route in ("E04", "E08"):
        return
    tolerance = diagnosis.settings.tolerance
    measures = (
        (say("first loss"), drift.first_loss, tolerance.first_loss),
        (say("mean loss"), drift.mean_loss, tolerance.loss),
        (say("mean gradient norm"), drift.mean_grad_norm, tolerance.grad_norm),
    )
    errors = [
        say(
            "{name} {error} (tolerance {limit})",
            name=name,
            error=percent(error),
            limit=percent(limit),
        )
        for name, error, limit in measures
        if error is not None
    ]
    text = say("Relative differences from the golden run's log: {errors}.", errors=errors)
    yield Finding(id="log_errors", text=text)
