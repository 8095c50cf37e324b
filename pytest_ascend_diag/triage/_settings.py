"""The keys of a triage case's case.yaml, and what the environment sets."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from .._model.checks import Settings
from .._model.keys import Keys, Texts
from .._model.text import say

Category = Literal["interrupt", "precision", "performance"]
# A count such as `\w{1,100}` takes pydantic 50 ms to compile, so the length is a limit of its own.
SESSION_ID, LONGEST_ID = r"^[\w-][\w.-]*$", 100
SessionId = Annotated[str, Field(pattern=SESSION_ID, max_length=LONGEST_ID)]


def cache_folder() -> Path:
    """Raises RuntimeError for a user who has no home, as in some containers."""
    home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(home, "ascend-diag").expanduser().absolute()


def shared_knowledge() -> list[Path]:
    folders = os.environ.get("ASCEND_DIAG_KNOWLEDGE", "").split(os.pathsep)
    return [Path(folder) for folder in folders if folder]


def _quoted(version: Any) -> Any:
    if isinstance(version, float):
        raise ValueError(say("put the version in quotes, or YAML reads 2.10 as 2.1"))
    return version


class DataPaths(Keys):
    """Measurements that the user already has."""

    target: str | None = None
    golden: str | None = None
    profile: str | None = None


class TriageSettings(Settings):
    symptom: str | None = None
    logs: Texts = ()
    versions: dict[str, Annotated[str, BeforeValidator(_quoted)]] = Field(default_factory=dict)
    framework: str | None = None
    platform: str | None = None
    category: Category | None = None
    answers: dict[str, str | bool] = Field(default_factory=dict)
    metrics: dict[str, Annotated[float, Field(allow_inf_nan=False)]] = Field(default_factory=dict)
    has_data: bool | None = None
    data: DataPaths = DataPaths()
    emergency: bool | None = None
    explain: bool = False
    knowledge: Texts = ()
    source: dict[str, str] = Field(default_factory=dict)
    resume: SessionId | None = None


EVIDENCE_OPTIONS = {
    "logs": say("a log, or a folder with logs, CANN's plog, npu-smi output and version files"),
    "knowledge": say("a team's knowledge folder, or an ascend-sleuth checkout"),
}
CASE_COMMENTS = say("""\
# Without `logs`, every log in the case folder is read.
# symptom: Eight-card training froze, then every rank exited.
#
# What the logs do not show. Put versions in quotes.
# versions: {cann: "8.3.RC1", torch_npu: "2.7.1", driver: "25.2.0"}
# framework: vllm-ascend
# platform: A2
#
# Answers to the report's questions, under the names that it gives.
# answers: {vanishes_when_synchronous: yes}
#
# Production is down: restore service first.
# emergency: true
""")
