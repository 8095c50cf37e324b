"""The pytest11 entry point.

pytest loads this module in every run, also those that have nothing to do with us. So it only
declares options and hooks, and imports the rest once `--case` is given.
"""

from __future__ import annotations

import argparse
import gc
import importlib
import os
from collections.abc import Generator

import pytest

from . import hookspecs

LANGUAGES = ("en", "zh")


def language_of_locale() -> str:
    """From the variables that gettext reads, in its order."""
    names = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return "zh" if next(filter(None, names), "").startswith("zh") else "en"


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascend-diag", "diagnosis of Ascend NPU jobs")
    group.addoption(
        "--case",
        action="append",
        dest="diag_cases",
        metavar="DIR",
        help="run the checks of a case, a folder of cases or a glob, instead of tests; repeatable",
    )
    group.addoption(
        "--diag-out", metavar="OUT", help="write to OUT/<case>/ and leave the case untouched"
    )
    group.addoption("--diag-state", metavar="DIR", help="where skills keep state between runs")
    group.addoption(
        "--diag-lang",
        choices=LANGUAGES,
        default=language_of_locale(),
        help="report language; default: the locale's",
    )
    group.addoption(
        "--diag-workers", type=int, metavar="N", help="processes for a case's ranks; default: cores"
    )
    group.addoption("--diag-scheduler", metavar="ADDRESS", help="read ranks on this Dask cluster")
    group.addoption(
        "--diag-junit-properties", action="store_true", help="add the verdicts to --junitxml's file"
    )
    group.addoption(
        "--diag-junit",
        choices=("diagnosis", "checks"),
        default="diagnosis",
        help="--junitxml's tests: each diagnosis and the checks that applied (default), "
        "or every check with pytest's outcome",
    )
    group.addoption(
        "--diag-summary",
        metavar="FILE",
        help="append the diagnoses as Markdown to FILE, such as $GITHUB_STEP_SUMMARY",
    )
    group.addoption("--diag-run-folder", help=argparse.SUPPRESS)
    group.addoption("--diag-accept", action="store_true", help="pin verdicts in expected.yaml")
    parser.addini(
        "diag_case_roots", "folders in which --case also looks", type="args", default=["fixtures"]
    )


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    if not early_config.known_args_namespace.diag_cases:
        return (yield)
    # Looking for cycles as often as Python does takes a sixth of a small run.
    thresholds = gc.get_threshold()
    early_config.add_cleanup(lambda: gc.set_threshold(*thresholds))
    gc.set_threshold(50_000)
    from ._runner.guard import distrusting_cases

    with distrusting_cases(early_config):
        return (yield)


def pytest_configure(config: pytest.Config) -> None:
    if not config.option.diag_cases:
        return
    from ._runner.registry import Registry
    from ._runner.session import Runner

    registry = Registry(config.pluginmanager)
    config.pluginmanager.register(Runner(config, registry), "ascend_diag_runner")
    if not hasattr(config, "workerinput"):
        reporter = importlib.import_module("pytest_ascend_diag._reports.reporter")
        config.pluginmanager.register(reporter.Reporter(config, registry), "ascend_diag_reporter")
