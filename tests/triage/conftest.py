import pytest

from pytest_ascend_diag._runner import registry as registry_module

from ..cases import registry
from .jobs import Job, git


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "cases" / "c1")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one. Other tests share the session's, so their subprocesses parse no knowledge."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def _no_outside_knowledge(monkeypatch):
    monkeypatch.delenv("ASCEND_DIAG_KNOWLEDGE", raising=False)
    # Loading every installed plugin anew for each command takes most of a second.
    monkeypatch.setattr(registry_module, "standalone_registry", lambda **_: registry())


@pytest.fixture
def upstream(tmp_path):
    """A repository in which a message is on line 2 at v1.0, and on line 3 at v2.0."""
    root = tmp_path / "upstream"
    (root / "verl").mkdir(parents=True)

    git(root, "init")
    for tag, lead_in in (("v1.0", "\n"), ("v2.0", "\n\n")):
        code = 'raise ValueError("the frobnicator refused this particular widget")\n'
        (root / "verl" / "worker.py").write_text(lead_in + code)
        git(root, "add", ".")
        git(root, "commit", "-m", tag)
        git(root, "tag", "-a", tag, "-m", tag)
    return root
