"""Exactly one route, from what the evidence shows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .curves import Onset
from .suspects import Suspect

Route = Literal["E04", "E08", "E01", "E02", "unsupported", "none"]
PRIORITY: tuple[Route, ...] = ("E04", "E08", "E01", "E02", "unsupported", "none")
# No route's method applies to such work, whatever its numbers look like.
OUT_OF_SCOPE = ("inference", "framework")


@dataclass(frozen=True)
class Symptom:
    """The evidence for one route."""

    route: Route
    # Where the plain and the instrumented run's logs first show it.
    plain: Onset | None = None
    instrumented: Onset | None = None
    origins: tuple[Suspect, ...] = ()
    inherited: tuple[Suspect, ...] = ()
    # For `unsupported`: a key of the wording's `UNSUPPORTED`.
    reason: str | None = None
    # The place in a log, where there is no onset.
    line: tuple[Path, int | None] | None = None

    @property
    def onset(self) -> Onset | None:
        """The dumps come from the instrumented run, so its log counts first."""
        return self.instrumented or self.plain

    @property
    def origin(self) -> Suspect | None:
        return self.origins[0] if self.origins else None

    @property
    def onset_step(self) -> int | None:
        steps = [found.step for found in (self.onset, self.origin) if found]
        return min(steps, default=None)

    @property
    def when(self) -> tuple[int, int] | None:
        """Step and position of the earliest sign."""
        if self.origin:
            return self.origin.step, self.origin.position
        return (self.onset.step, -1) if self.onset else None


def choose(symptoms: Collection[Symptom]) -> Symptom:
    outside = [symptom for symptom in symptoms if symptom.reason in OUT_OF_SCOPE]
    # What the evidence shows outranks what case.yaml only describes.
    shown = [symptom for symptom in symptoms if symptom.when]
    ranked = sorted(outside or shown or symptoms, key=lambda one: PRIORITY.index(one.route))
    return next(iter(ranked), Symptom("none"))


def is_separate_fault(symptom: Symptom, chosen: Symptom) -> bool:
    """A lower route's symptom is a second fault unless the chosen fault can have caused it."""
    if symptom.when is None or chosen.when is None:
        return False
    if symptom.when < chosen.when:
        return symptom.origin is not None or symptom.when[0] < chosen.when[0]
    # Last-bit differences between repeats cannot make one kernel wrong beyond rounding.
    return bool(
        chosen.route == "E08"
        and chosen.origin
        and symptom.origin
        and symptom.origin.cause in ("kernel", "argument")
        and symptom.origin.key != chosen.origin.key
        and symptom.origin.step == chosen.origin.step
    )
