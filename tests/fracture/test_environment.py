import subprocess

import pytest

from pytest_ascend_diag.fracture._readers import environment as _environment
from pytest_ascend_diag.fracture._settings import Environment


def values(**given):
    return _environment.facts(Environment(**given), "pypto")


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ASCEND_HOME_PATH", raising=False)
    monkeypatch.setattr(_environment, "_PCI_DEVICES", tmp_path / "pci")


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "python/pypto").mkdir(parents=True)
    who = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
    for words in (
        "init -q",
        "commit -q --allow-empty -m a",
        "update-ref refs/remotes/origin/master HEAD",
    ):
        subprocess.run(["git", *who, *words.split()], check=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()


def test_what_cannot_be_found_is_unknown():
    assert [name for name, value in values().items() if value is None] == [
        "cann",
        "commit",
        "server",
    ]


def test_an_ascend_host(tmp_path, monkeypatch, checkout):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path / "cann-8.5.0"))
    device = tmp_path / "pci/0000"
    device.mkdir(parents=True)
    (device / "vendor").write_text("0x19e5\n")
    (device / "device").write_text("0xd803\n")
    found = values()
    assert (found["cann"], found["server"], found["commit"].split()[0]) == ("8.5.0", "A3", checkout)


def test_git_is_not_run_inside_a_case(tmp_path, checkout):
    (tmp_path / "case.yaml").touch()
    assert values()["commit"] is None


def test_stated_facts_are_not_mixed_with_this_machines():
    assert values(cann="8.3") == {
        "cann": "8.3",
        "commit": None,
        "server": None,
        "python": None,
        "os": None,
    }
