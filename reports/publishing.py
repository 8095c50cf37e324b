"""Turns one case's results into its files and its lines for the terminal."""

from __future__ import annotations

import dataclasses
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pytest_ascend_diag._case import CASE_FILE
from pytest_ascend_diag._files.outputs import (
    RESULT,
    holds_full_run,
    remove_outputs,
    replace_outputs,
)
from pytest_ascend_diag._files.secrets import masked_json
from pytest_ascend_diag._files.writing import STAGING_PREFIX
from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag._model.skills import Report, Section, Skill
from pytest_ascend_diag._model.text import Text, as_text, say
from pytest_ascend_diag._runner.registry import Registry, is_built_in

from . import markdown
from .common import HOW_TO_KEEP, failed_checks, has_case_file

_PAGE, _PARTIAL = "report.html", "partial"
_MOST_UNTOLD = 3


def with_sections(report: Report, registry: Registry) -> Report:
    added = registry.hooks.pytest_ascend_diag_report_sections(report=report)
    sections = [
        Section(masked(section.title), [masked(text) for text in section.paragraphs])
        for offer in added
        for section in offer
    ]
    return dataclasses.replace(report, sections=sections)


def masked(words: Text | str) -> Text:
    """For what plugins add to a report. Results and views are masked where they arise."""
    return Text.model_validate(masked_json(as_text(words).model_dump()))


def placed(report: Report) -> Report:
    """A run that left checks out does not replace a full one."""
    if report.complete or not holds_full_run(report.output_dir):
        return report
    if (report.output_dir / _PARTIAL).is_symlink():
        raise PermissionError(f"{report.output_dir / _PARTIAL} leads outside the output folder")
    return dataclasses.replace(report, output_dir=report.output_dir / _PARTIAL)


def pages(report: Report, skill: Skill) -> dict[str, str]:
    if report.complete and skill.remember:
        skill.remember(report)
    files = skill.files(report) if skill.files else plain_pages(report)
    return {name: content for name, content in files.items() if content is not None}


def plain_pages(report: Report) -> dict[str, str]:
    return {"final_report.md": plain_report(report)}


@contextmanager
def attachments(report: Report) -> Iterator[dict[str, Path]]:
    """The staged files, by the name that they get in the output."""
    holders = [report.view, *(record.result.data for record in report.checks.values())]
    named = [Path(holder["attachments"]) for holder in holders if holder.get("attachments")]
    staged = [folder for folder in named if folder.name.startswith(STAGING_PREFIX)]
    try:
        yield {f.relative_to(s).as_posix(): f for s in staged for f in s.rglob("*") if f.is_file()}
    finally:
        for folder in staged:
            shutil.rmtree(folder, ignore_errors=True)


def publish(
    report: Report, skill: Skill, files: Mapping[str, str | Path], result: str
) -> tuple[list[Path], list[Text]]:
    """Returns the main file and the page, and notes on the names that were taken."""
    output = report.output_dir
    everything = {**files, RESULT: result}
    read = {entry.path for entry in report.evidence if entry.use != "ignored"}
    evidence = [name for name in everything if shown_path(output / name, report.folder) in read]
    names = replace_outputs(output, everything, skill.kept, evidence)
    if report.complete:
        remove_outputs(output / _PARTIAL)
    notes = [
        say("Your own `{name}` was kept, so this run wrote `{ours}`.", name=name, ours=ours)
        for name, ours in names.items()
        if name != ours
    ]
    main = next(iter(names))
    return [output / ours for name, ours in names.items() if name in (main, _PAGE)], notes[:3]


def summary(report: Report, skill: Skill, registry: Registry) -> list[Text]:
    lines = [masked(line) for line in (skill.summary or plain_summary)(report)]
    told = " ".join(map(str, lines))
    built_in = {c.id for c in registry.checks(skill.name) if is_built_in(c)} if skill.name else ()
    # A skill's summary speaks for its own checks, unless they broke.
    untold = [
        say("The check `{check}` failed: {message}", check=record.id, message=finding.text)
        for record in failed_checks(report)
        if record.traceback or record.id not in built_in
        for finding in record.result.findings[:1]
        if str(finding.text) not in told
    ]
    lines += untold[:_MOST_UNTOLD]
    told = " ".join(map(str, lines))
    if CASE_FILE in told and "--keep" not in told and not has_case_file(report):
        lines.append(HOW_TO_KEEP)
    if not report.complete:
        lines.insert(0, say("Partial run: {count} of the checks ran.", count=len(report.checks)))
    return lines


def plain_report(report: Report) -> str:
    return markdown.render("report.md.j2", report, summary=plain_summary(report))


def plain_summary(report: Report) -> list[Text]:
    failed = [r.result for r in report.checks.values() if r.result.status == "failed"]
    if not failed:
        return [say("No check failed.")]
    lines = [failed[0].message]
    if remedy := failed[0].findings[0].remedy:
        lines.append(say("Next step: {step}", step=remedy))
    return lines
