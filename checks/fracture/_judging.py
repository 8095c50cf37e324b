"""What the 19 checks share: each reports the fractures of its own type."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Result, say
from pytest_ascend_diag.fracture._analysis.catalogue import TYPES
from pytest_ascend_diag.fracture._investigation import investigate
from pytest_ascend_diag.fracture._wording.writeups import Writeup, writeups

NEEDS = ("transcript_readable", "docs_readable")


def all_writeups(case: Case) -> list[Writeup]:
    return writeups(case.load(investigate))


def fractures_of(case: Case, code: str) -> Result:
    found = case.load(investigate)
    if not (found.history.uses_framework or TYPES[code].session_level):
        return Result.skipped(
            say("The session does not involve {name}.", name=found.framework.name)
        )
    own = [writeup for writeup in case.load(all_writeups) if writeup.type == code]
    if fractures := [writeup.finding() for writeup in own if writeup.status == "fracture"]:
        return Result.failed(*fractures, writeups=own)
    if own:
        return Result.passed(
            say("None, but for the model's own faults and dismissed findings."), writeups=own
        )
    return Result.passed(say("None was found."), writeups=[])
