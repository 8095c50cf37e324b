"""The plugin that gathers the checks' results, on the controller only, and reports each case."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from pytest_ascend_diag._files.secrets import masked_text
from pytest_ascend_diag._model.errors import BAD_CASE_FILE, shown_path
from pytest_ascend_diag._model.skills import Report, Skill
from pytest_ascend_diag._model.text import as_text, one_line, say
from pytest_ascend_diag._runner import known
from pytest_ascend_diag._runner.discovery import requested_cases, run_folder
from pytest_ascend_diag._runner.outcomes import OUT_OF_MEMORY
from pytest_ascend_diag._runner.registry import Registry

from . import index, job_summary, junit, publishing, result_json, terminal
from .entries import Entry
from .gathering import Gathered


class Reporter:
    def __init__(self, config: pytest.Config, registry: Registry) -> None:
        self._config, self._registry = config, registry
        self._language: str = config.option.diag_lang
        self._requested = {case.id: case for case in requested_cases(config)}
        # Pinning leaves nothing but expected.yaml, unless reports are asked for.
        self._publishes = config.option.diag_out or not config.option.diag_accept
        self._root = run_folder(config) if self._publishes else None
        self._gathered: dict[str, Gathered] = {}
        self._reports: list[Report] = []
        self.entries: list[Entry] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if case := self._requested.get(report.nodeid.partition("::")[0]):
            self._gathered.setdefault(case.id, Gathered(case)).take(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        cases = [self._case(self._gathered[name]) for name in self._in_order()]
        overviews = self._overviews()
        self.entries = [*cases, *overviews]
        # An earlier run's index would contradict even a single new result.
        if cases and self._root and (len(self._requested) > 1 or index.exists(self._root)):
            self.entries.append(self._index(self._root, cases, overviews))
        # pytest writes its JUnit file here.
        yield
        if cases:
            self._tell_ci(cases, overviews)
        # pytest counts a check behind a closed gate as a harmless skip; it is not one.
        if any(entry.is_red for entry in self.entries) and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    # The outermost wrapper, so that the diagnosis follows pytest's own summaries.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        yield
        if self.entries:
            terminalreporter.section("ascend-diag")
        for entry in self.entries:
            terminalreporter.line(one_line(entry.heading), bold=True)
            for line in terminal.lines(entry, self._config.invocation_params.dir):
                terminalreporter.line(f"  {line.render(self._language)}")

    def _in_order(self) -> list[str]:
        """The command line's cases come with the most telling one first."""
        is_ordered = any(case.keys for case in self._requested.values())
        names = self._requested if is_ordered else sorted(self._requested)
        return [name for name in names if name in self._gathered]

    def _tell_ci(self, cases: list[Entry], overviews: list[Entry]) -> None:
        options, here = self._config.option, self._config.invocation_params.dir
        with _noting_trouble(entry := Entry("CI")):
            if options.diag_junit == "diagnosis":
                junit.lead_with_diagnoses(self._config, cases, self._language)
            if options.diag_summary:
                path = here / Path(options.diag_summary).expanduser()
                job_summary.append(path, cases, overviews, self._language)
        self.entries += [entry] * bool(entry.trouble)

    @property
    def _complete(self) -> bool:
        return sum(report.complete for report in self._reports) == len(self._requested)

    def _case(self, gathered: Gathered) -> Entry:
        entry = Entry(gathered.location.id)
        with _noting_trouble(entry):
            report, skill = gathered.compile(self._config, self._registry)
            entry.skill, entry.records = skill.name, list(report.checks.values())
            self._reports.append(report)
            with publishing.attachments(report) as staged:
                if self._publishes:
                    # After a crash, an earlier run's result must not stand for this one.
                    report = report if gathered.has_crashed else publishing.placed(report)
                    self._publish(report, skill, entry, staged)
                else:
                    entry.lines += publishing.summary(report, skill, self._registry)
            if self._config.option.diag_junit_properties:
                junit.add_verdict(self._config, report, skill)
            if self._config.option.diag_accept:
                self._accept(report, skill, entry)
        return entry

    def _publish(self, report: Report, skill: Skill, entry: Entry, staged: dict[str, Path]) -> None:
        pages = self._pages(report, skill, entry)
        entry.result = result_json.render(report, entry.lines)
        entry.files, notes = publishing.publish(report, skill, {**pages, **staged}, entry.result)
        entry.lines += notes

    def _pages(self, report: Report, skill: Skill, entry: Entry) -> dict[str, str]:
        with _noting_trouble(entry):
            report = publishing.with_sections(report, self._registry)
            entry.lines += publishing.summary(report, skill, self._registry)
            return publishing.pages(report, skill)
        return publishing.plain_pages(report)

    def _overviews(self) -> list[Entry]:
        entries = []
        for name, skill in sorted(self._registry.skills.items()):
            reports = [report for report in self._reports if report.skill == name]
            if skill.overview and len(reports) > 1:
                entries.append(entry := Entry(name))
                with _noting_trouble(entry):
                    overview = skill.overview(reports)
                    entry.heading = as_text(overview.title).render(self._language)
                    entry.lines += map(publishing.masked, overview.lines)
                    if all(report.complete for report in reports):
                        entry.pages = {Path(f).name: text for f, text in overview.files.items()}
        return entries

    def _index(self, root: Path, cases: list[Entry], overviews: list[Entry]) -> Entry:
        entry = Entry(say("{count} cases", count=len(cases)).render(self._language))
        # A partial run does not replace the pages of a full one, unless a crash made it partial.
        replaces = self._complete or any(case.has_crashed for case in self._gathered.values())
        with _noting_trouble(entry):
            if replaces or not index.exists(root):
                index.write_overviews(root, overviews)
            page = index.render(root, cases, overviews, self._complete, self._language)
            entry.files = [index.write(root, page, replaces)]
        return entry

    def _accept(self, report: Report, skill: Skill, entry: Entry) -> None:
        records = report.checks.values()
        findings = {finding.id for record in records for finding in record.result.findings}
        broken = findings & {BAD_CASE_FILE, OUT_OF_MEMORY} or any(r.traceback for r in records)
        if self._requested[report.case].unpacked:
            entry.trouble = say("Not pinned: unpack the case first.")
            return
        if broken or not report.complete:
            entry.trouble = say(
                "Not pinned: case.yaml must be valid, and every check must run to its end."
            )
            return
        known.pin(report.folder, skill, report.verdict, report.checks)
        pinned = self._shown(report.folder / known.EXPECTED_FILE)
        entry.lines.append(say("Pinned in {path}", path=pinned))

    def _shown(self, path: Path) -> str:
        return shown_path(path, self._config.invocation_params.dir)


@contextmanager
def _noting_trouble(entry: Entry) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        entry.trouble = say(
            "Cannot write the output: {error}. Choose another folder with `--diag-out`.",
            error=masked_text(str(error)),
        )
    except Exception as error:  # One plugin's broken report must not cost the other cases.
        entry.trouble = say(
            "The report could not be made: {error}.", error=masked_text(repr(error))
        )
