"""A row of the matrix: a baseline, and one change to it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from ..._model.text import Text
from . import flags

# cause      is expected to remove the symptom, and can be verified
# reduction  is expected to keep it in a smaller job, which then becomes the baseline
# control    is expected to keep it
# tensors    only collects
Kind = Literal["cause", "reduction", "control", "tensors"]
Trial = Literal["change", "revert", "fix"]
Role = Literal["target", "repeat", "golden"]
ORIGINAL = "original"


class Job(BaseModel):
    """A variable that is None is unset."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    command: str
    env: dict[str, str | None] = {}


class Setup(BaseModel):
    """All that decides the numbers of a launch."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    target: Job
    # Set once a reduction has made the case's golden run useless as a reference.
    golden: Job | None = None
    nodes: tuple[str, ...] = ()
    seed: int | None = None
    deterministic: bool = False
    algorithms: bool = False
    widen: str | None = None
    dump: dict[str, Any] | None = None

    @property
    def needs_helper(self) -> bool:
        asked = self.deterministic or self.algorithms or self.widen or self.dump
        return bool(asked) or self.seed is not None


@dataclass(frozen=True)
class Change:
    """Outside `env` and `flag`, the scope names the field of `Setup` that changes."""

    scope: Literal["env", "flag", "nodes", "algorithms", "widen", "dump"]
    key: str
    before: Any
    after: Any

    def applied(self, setup: Setup) -> Setup:
        if self.scope in ("env", "flag"):
            return setup.model_copy(update={"target": self.applied_to_job(setup.target)})
        return setup.model_copy(update={self.scope: self.after})

    def applied_to_job(self, job: Job) -> Job:
        if self.scope == "env":
            return Job(command=job.command, env=job.env | {self.key: self.after})
        if self.scope == "flag":
            return Job(command=flags.changed(job.command, self.key, self.after), env=job.env)
        return job

    def reverted(self, setup: Setup) -> Setup:
        """The target's recorded value is set, because the launching shell may not have it."""
        if self.scope != "env" or self.before is None:
            return setup
        return Change("env", self.key, self.after, self.before).applied(setup)


@dataclass(frozen=True)
class Proposal:
    """`obstacle` says why a row that is `blocked` or `minimal` has no change to run."""

    id: str
    kind: Kind
    purpose: Text
    changes: tuple[Change, ...] = ()
    obstacle: tuple[Literal["blocked", "minimal"], Text] | None = None
    # Reductions and preflight differences aside, a row starts from the smallest reproduction.
    on_original: bool = False


@dataclass(frozen=True)
class Row:
    proposal: Proposal
    baseline_name: str
    baseline: Setup
    original: Setup
    # The command that reruns the golden side, where a reduction needs that.
    golden_command: str | None

    @property
    def id(self) -> str:
        return self.proposal.id

    @property
    def trials(self) -> tuple[Trial, ...]:
        return ("change", "revert", "fix") if self.proposal.kind == "cause" else ("change",)

    def setup(self, trial: Trial) -> Setup:
        """The rerun after the fix is always of the whole, original job."""
        setup = self.original if trial == "fix" else self.baseline
        for change in self.proposal.changes:
            setup = change.reverted(setup) if trial == "revert" else change.applied(setup)
            if self.proposal.kind == "reduction" and self.golden_command:
                golden = change.applied_to_job(setup.golden or Job(command=self.golden_command))
                setup = setup.model_copy(update={"golden": golden})
        return setup

    def roles(self, trial: Trial, route: str) -> tuple[Role, ...]:
        """The jobs of one attempt."""
        if self.proposal.kind == "tensors":
            return ("target",)
        if route == "E08":
            return ("target", "repeat")
        return ("target", "golden") if self.setup(trial).golden else ("target",)
