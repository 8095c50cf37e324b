"""How a check and a case's settings are declared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from .keys import Keys, Texts
from .results import Result
from .text import Text, as_text

# The runner's own checks live in these stages.
CASE_STAGE, REGRESSION_STAGE = "case", "regression"


class Settings(Keys):
    """The keys of case.yaml. A skill's subclass adds its own."""

    format: Literal["ascend_diag.case.v1"] = Field("ascend_diag.case.v1", alias="schema")
    skill: str
    notes: str | None = None
    # Paths or globs of files that are left unread on purpose.
    waive: Texts = ()


@dataclass(frozen=True)
class Check:
    stage: str
    name: str
    purpose: Text
    function: Callable[[Any], Result | None]
    gate: bool = False
    needs: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.stage}::{self.name}"


def check(
    purpose: Text | str, *, stage: str | None = None, gate: bool = False, needs: Sequence[str] = ()
) -> Callable[[Callable[[Any], Result | None]], Check]:
    """Declare a function of a `Case` as a check with the permanent id `<stage>::<function>`.

    `stage` defaults to the module's name. The function returns a `Result`, or returns nothing and
    asserts. A `gate` that fails is closed, and checks that name it in `needs` are skipped.
    """

    def declare(function: Callable[[Any], Result | None]) -> Check:
        return Check(
            stage=stage or function.__module__.rpartition(".")[2],
            name=function.__name__,
            purpose=as_text(purpose),
            function=function,
            gate=gate,
            needs=tuple(needs),
        )

    return declare
