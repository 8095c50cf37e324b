"""What a replay measured, and what follows from it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from ...._model.text import Text, say
from ..._analysis.suspects import Suspect
from ..._readers.stored import Stored, read_stored
from ..._wording import filled, percent, runs
from ...capture._marks import sha256
from .calls import CALL, CALL_SCHEMA, FOLDER, RESULT


class _Call(Stored):
    format: str = Field(default=CALL_SCHEMA, alias="schema")
    place: dict[str, Any]
    route: str


class _Measured(Stored):
    """Errors are relative to the reference; None where nothing could be compared."""

    format: str = Field(default="ascend_diag.replay.v1", alias="schema")
    call: str
    device: str
    tolerance: float
    replayed: float | None
    varies: bool
    out_of_range: bool
    target: float | None
    other: float | None = None


@dataclass(frozen=True)
class Replay:
    measured: _Measured
    route: str

    @property
    def reproduced(self) -> bool:
        if self.route == "E08":
            return self.measured.varies
        overflows = self.route == "E04" and self.measured.out_of_range
        return overflows or self._is_wrong(self.measured.replayed)

    @property
    def clears_target(self) -> bool:
        """The golden run is the wrong side, so the target's device has nothing to reproduce."""
        return self.wrong == ["golden"] and self.measured.target is not None

    @property
    def wrong(self) -> list[str]:
        other = "repeat" if self.route == "E08" else "golden"
        errors = {"target": self.measured.target, other: self.measured.other}
        return [role for role, error in errors.items() if self._is_wrong(error)]

    def describe(self) -> Text:
        measured = self.measured
        if self.reproduced:
            outcome = say("Replayed alone on `{device}`, the call reproduces the symptom.")
        else:
            outcome = say("Replayed alone on `{device}`, the call does not reproduce the symptom.")
        if measured.out_of_range:
            side = say(
                "Even the exact result is NaN or too large for its dtype: look at the inputs."
            )
        elif self.wrong:
            side = say("The wrong result is that of {runs}.", runs=runs(self.wrong))
        else:
            side = say("No recorded output is shown to be wrong.")
        errors = say(
            "Errors against float64 on the CPU: target {target}, other run {other}, replay "
            "{replayed} (tolerance {limit}).",
            target=_shown(measured.target),
            other=_shown(measured.other),
            replayed=_shown(measured.replayed),
            limit=percent(measured.tolerance),
        )
        return say(
            "{first} {second}",
            first=filled(outcome, device=measured.device),
            second=say("{first} {second}", first=side, second=errors),
        )

    def _is_wrong(self, error: float | None) -> bool:
        return error is not None and not error <= self.measured.tolerance


def read_replay(case: Path, candidate: Suspect) -> Replay | None:
    """None unless there is a result, and it is of this candidate."""
    folder = case / FOLDER
    if not (folder / RESULT).exists():
        return None
    call, measured = read_stored(_Call, folder / CALL), read_stored(_Measured, folder / RESULT)
    place = {"step": candidate.step, "rank": candidate.rank, "key": candidate.key}
    is_current = call.place == place and measured.call == sha256(folder / CALL)
    return Replay(measured, call.route) if is_current else None


def _shown(error: float | None) -> Text | str:
    if error is None:
        return say("unknown")
    return percent(error) if math.isfinite(error) else say("non-finite")
