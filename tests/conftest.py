import importlib
import os
import pkgutil

import pytest

pytest_plugins = ["pytester"]


def pytest_configure(config):
    # `pytest --case` loads this file too, also where the `test` extra is not installed.
    if not config.option.diag_cases:
        # The tests read English, whatever the developer's locale.
        os.environ["LANGUAGE"] = "en"
        from hypothesis import settings

        settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
        settings.load_profile("repeatable")


@pytest.fixture
def case(tmp_path):
    from .cases import CaseFolder

    return CaseFolder(tmp_path / "cases" / "c1")


@pytest.fixture(scope="session", autouse=True)
def _imported_once():
    """pytester forgets modules first imported in a run, and NumPy cannot be imported twice."""
    for package in ("pytest_ascend_diag._checks", "pytest_ascend_diag._reports"):
        paths = importlib.import_module(package).__path__
        for module in pkgutil.walk_packages(paths, f"{package}."):
            importlib.import_module(module.name)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
