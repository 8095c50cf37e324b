import json
from pathlib import Path

import pytest

from pytest_ascend_diag._cli import main

from ..cases import CaseFolder


@pytest.fixture
def cases(pytester):
    """A healthy case and one with a mismatch, in the default place for cases."""
    root = pytester.path / "fixtures" / "group"
    return CaseFolder(root / "good").healthy(), CaseFolder(root / "bad").mismatch()


@pytest.fixture
def run(pytester):
    def run_pytest(*args):
        return pytester.runpytest_inprocess("-p", "no:hypothesispytest", *args)

    return run_pytest


@pytest.fixture
def result_of():
    def read(folder):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads((folder / "result.json").read_text("utf-8"), parse_constant=refuse)

    return read


@pytest.fixture
def cli(pytester, capsys, monkeypatch):
    """`ascend-diag`, in this process."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:xdist")

    def run_command(*args):
        try:
            status = main([str(arg) if isinstance(arg, Path) else arg for arg in args])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return pytest.RunResult(status, out.splitlines(), err.splitlines(), 0)

    return run_command
