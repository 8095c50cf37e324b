"""What a case asks of one job. It travels to every rank in one environment variable."""

from __future__ import annotations

import dataclasses
import json
import os
from dataclasses import dataclass
from typing import Any

PREFIX = "ASCEND_DIAG_"
PLAN, OUT, NODE = (f"{PREFIX}{name}" for name in ("PLAN", "OUT", "NODE"))
# Begins the lines in which the helper itself prints a step's loss.
STEP_LINE = "[ascend-diag]"
_SCHEMA = "ascend_diag.plan.v1"


@dataclass(frozen=True)
class Plan:
    # Names the launch, so that files of two launches cannot pass for one.
    attempt: str
    seed: int | None = None
    deterministic: bool = False
    deterministic_algorithms: bool = False
    # An API such as `Functional.silu`, or `Module.<path>`, to compute in higher precision.
    widen: str | None = None
    # Whether to move the first activations by one rounding step.
    perturb: bool = False
    # msprobe's configuration.
    dump: dict[str, Any] | None = None
    hash: tuple[str, ...] = ()
    # The environment variables whose values each rank reports.
    watch: tuple[str, ...] = ()
    # Has a variable of its own: a script that is handed over finds its folder only when it runs.
    out: str = ""

    def encoded(self) -> str:
        fields = dataclasses.asdict(self)
        given = {name: value for name, value in fields.items() if value or name == "seed"}
        return json.dumps({"schema": _SCHEMA} | given)

    @classmethod
    def from_environment(cls) -> Plan | None:
        if PLAN not in os.environ:
            return None
        fields = json.loads(os.environ[PLAN])
        if fields.pop("schema") != _SCHEMA:
            raise RuntimeError("Install the release of pytest-ascend-diag that started this job.")
        return cls(**fields | {"out": os.environ[OUT]})
