"""The keys of a fracture case's case.yaml."""

from __future__ import annotations

import functools
import re
from importlib import resources
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field, WithJsonSchema, field_validator, model_validator

from .._model.checks import Settings
from .._model.keys import Keys, RegularExpression
from .._model.text import say

_DECISION = re.compile(r"(D[12356]|A[1-5]|E[1-4]|C[124])\s+(.+)|(C[56])", re.I)
_Module = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(\.\w+)*$")]
# Parsing a profile takes as long as analysing a short session, so the cases of a run share it.
_parsed_yaml = functools.cache(yaml.safe_load)


class ErrorLayout(Keys):
    """How the framework prints its errors. `^` and `$` hold at each line."""

    banner: RegularExpression | None = None
    heading: RegularExpression | None = None
    noise: RegularExpression | None = None
    native_frame: RegularExpression | None = None
    side_effect: RegularExpression | None = None
    harmless: RegularExpression | None = None


class Profile(Keys):
    """The framework whose fractures are sought. A bundled profile's name supplies the rest."""

    name: str
    modules: list[_Module] = Field(min_length=1)
    namespaces: list[str] = []
    helpers: list[str] = []
    operators: dict[str, str] = {}
    concepts: list[str] = []
    file_keywords: list[str] = []
    error_code: RegularExpression | None = None
    internals: list[str] = []
    errors: ErrorLayout = ErrorLayout()

    @model_validator(mode="before")
    @classmethod
    def _from_bundled(cls, given: Any) -> Any:
        keys = {"name": given} if isinstance(given, str) else given
        if not isinstance(keys, dict):
            return given
        files = (resources.files(__name__.rpartition(".")[0]) / "profiles").iterdir()
        bundled = {file.name.removesuffix(".yaml"): file for file in files}
        if file := bundled.get(str(keys.get("name", "")).lower()):
            profile: dict[str, Any] = _parsed_yaml(file.read_text("utf-8"))
            return profile | keys | {"name": profile["name"]}
        if "modules" not in keys:
            raise ValueError(
                say("name one of `{names}`, or give `name` and `modules`", names=sorted(bundled))
            )
        return keys


class Decision(Keys):
    """Written `A2 pypto.cumsum`, or `A2 pypto.cumsum: the reason`."""

    type: str
    entity: str | None
    reason: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: Any) -> Any:
        reason = None
        if isinstance(given, dict) and len(given) == 1:
            ((given, reason),) = given.items()
        found = _DECISION.fullmatch(str(given).strip())
        if not found:
            raise ValueError(
                say(
                    "write a finding's type and name as the report does, as in `A2 pypto.cumsum`; "
                    "C5 and C6 stand alone"
                )
            )
        kind = (found[1] or found[3]).upper()
        return {"type": kind, "entity": found[2], "reason": str(reason or "")}

    @property
    def key(self) -> tuple[str, str | None]:
        return self.type, self.entity


_Decisions = list[Annotated[Decision, WithJsonSchema({"type": ["string", "object"]})]]


class Environment(Keys):
    """The machine on which the agent worked."""

    version: str | None = None
    cann: str | None = None
    commit: str | None = None
    server: str | None = None
    python: str | None = None
    os: str | None = None

    @property
    def states_a_machine(self) -> bool:
        return any(self.model_dump(exclude={"version"}).values())


class FractureSettings(Settings):
    scope: Literal["current", "full"] = "current"
    transcript: str | None = None
    local_opencode: bool = False
    session: str | None = None
    docs: str | None = None
    references: str | None = None
    source: str | None = None
    framework: Profile = Field(default_factory=lambda: Profile.model_validate("pypto"))
    environment: Environment = Environment()
    confirm: _Decisions = Field(default_factory=list)
    dismiss: _Decisions = Field(default_factory=list)

    @field_validator("scope", mode="before")
    @classmethod
    def _any_case(cls, scope: Any) -> Any:
        return scope.lower() if isinstance(scope, str) else scope

    @model_validator(mode="after")
    def _consistent(self) -> FractureSettings:
        if self.transcript and self.local_opencode:
            raise ValueError(say("set `transcript` or `local_opencode`, not both"))
        for kind, entity in {d.key for d in self.confirm} & {d.key for d in self.dismiss}:
            finding = f"{kind} {entity or ''}".strip()
            raise ValueError(say("`{finding}` is both confirmed and dismissed", finding=finding))
        return self


EVIDENCE_OPTIONS = {
    "transcript": say(
        "an opencode database or export, a Claude Code JSONL file or a Codex rollout"
    ),
    "docs": say("the framework's docs, which tell the model's own mistakes from defects"),
    "references": say("the reference files of the agent's skills, which are read like docs"),
    "source": say("the framework's checkout or wheel, to check the docs' examples against"),
}
CASE_COMMENTS = say("""\
# Also analyse the sessions of subagents, at any depth.
# scope: full
# Read this machine's opencode database, in place of a transcript.
# local_opencode: true
# One of a database's sessions; `ascend-diag fracture sessions` lists them.
# session: RzYQdmRp
# Another framework than PyPTO.
# framework: torch_npu
# The machine on which the agent worked, if it is not the one that runs the diagnosis.
# environment:
#   version: "0.2.0"
#   cann: "8.5.0"
#   server: A3
# Your own judgement of findings, by type and name. Later runs keep it.
# confirm: [A2 pypto.cumsum]
# dismiss: [E4 pypto.add]
""")
