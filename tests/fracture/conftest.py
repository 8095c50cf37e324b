import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may come near the transcripts of whoever runs it."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENCODE_DB_PATH", str(tmp_path / "local.db"))
    for name in ("XDG_DATA_HOME", "OPENCODE_DB", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"
