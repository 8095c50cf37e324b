"""The pytest plugin that collects cases in place of tests."""

from __future__ import annotations

import gc
import signal
import threading
from collections.abc import Generator
from contextlib import ExitStack
from typing import Any

import pytest

from .. import _progress
from .discovery import requested_cases
from .nodes import CLOSING, RECORD, CaseNode, CheckItem
from .registry import Registry


class Runner:
    def __init__(self, config: pytest.Config, registry: Registry) -> None:
        self._registry = registry
        self._cases = requested_cases(config)
        self._nodes: list[CaseNode] = []
        # pytest cannot resolve our ids as paths, so we filter by them ourselves.
        given = config.args_source is pytest.Config.ArgsSource.ARGS
        self._wanted = [arg.rstrip("/") for arg in config.args] if given else []
        config.args = []
        config.add_cleanup(gc.unfreeze)
        self._is_stoppable = threading.current_thread() is threading.main_thread()
        if self._is_stoppable:
            # As after Ctrl-C, pytest then ends the session, and the finished cases are reported.
            earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
            config.add_cleanup(lambda: _handle_sigterm(earlier))
        if not hasattr(config, "workerinput"):
            config.add_cleanup((progress := ExitStack()).close)
            progress.enter_context(_progress.shown_on_a_terminal())

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        # Built here, where a plugin's mistake is a usage error and not a traceback per case.
        self._nodes = [
            CaseNode.from_parent(session, location=case, registry=self._registry)
            for case in self._cases
        ]

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        return pytest.CollectReport(collector.nodeid, "passed", None, list(self._nodes))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None]:
        if self._wanted:
            self._keep_wanted(config, items)
        yield
        # Shuffling plugins and --ff would load a case's evidence more than once.
        order = {node: index for index, node in enumerate(self._nodes)}
        items.sort(key=lambda item: order[item.owner] if isinstance(item, CheckItem) else -1)

    def pytest_collection_finish(self) -> None:
        # Or each search for cycles would take longer the more cases there are.
        gc.freeze()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None]:
        goes_on = not (item.session.shouldfail or item.session.shouldstop)
        if not isinstance(item, CheckItem) or (goes_on and _owner(nextitem) is item.owner):
            return (yield)
        item.closing = item.owner.close()
        yield
        # A case's evidence may be large, and held in cycles.
        if nextitem:
            gc.collect()
            gc.freeze()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "call" and isinstance(item, CheckItem) and item.record:
            setattr(report, RECORD, item.record.model_dump_json())
            if report.skipped and isinstance(report.longrepr, tuple):
                # Point at the case, not at the line of ours that raised the skip.
                report.longrepr = (str(item.path), 1, report.longrepr[2])
        if call.when == "teardown" and isinstance(item, CheckItem) and item.closing:
            setattr(report, CLOSING, item.closing.model_dump_json())
            item.closing = None
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        if self._is_stoppable:
            # The run is ending anyway, and its reports are being written.
            _handle_sigterm(signal.SIG_IGN)
        return (yield)

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from .scheduling import CaseScheduling

        return CaseScheduling(config, log)

    def _keep_wanted(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        kept: set[pytest.Item] = set()
        for wanted in self._wanted:
            matching = {item for item in items if f"{item.nodeid}::".startswith(f"{wanted}::")}
            if not matching:
                raise pytest.UsageError(
                    f"{wanted} is not the id of a check in these cases. List the ids with "
                    "--collect-only -q; to add a case, repeat --case."
                )
            kept |= matching
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]


def _owner(item: pytest.Item | None) -> CaseNode | None:
    return item.owner if isinstance(item, CheckItem) else None


def _handle_sigterm(handler: Any) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL if handler is None else handler)
