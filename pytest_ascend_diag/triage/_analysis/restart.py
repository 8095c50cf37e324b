"""For a scheduler: whether starting the job again can help."""

from __future__ import annotations

import re
from typing import Literal

from .._knowledge.schema import Restart
from .._readers.metrics import PROGRESS
from .hangs import Hang
from .lookup import Candidate
from .observations import Observations
from .reading import Reading

Reason = Literal["entry", "card", "mismatch", "installation", "at_start", "passing", "open"]
UNKNOWN: tuple[Restart, Reason] = "unknown", "open"
# The world outside the job raised these, and it may have changed by the next start.
_OUTSIDE = re.compile(
    r"(?i)connect|time[sd]? ?out|socket|network|temporar|\bHTTP|\bOSError|\bIOError|Dist\w+Error"
    r"|Address already in use|\bray\.|busy|free memory|download"
)
_PROGRAMMING_ERROR = re.compile(r"(?:Type|Attribute|Name|UnboundLocal|Syntax|Validation)Error")
_STARTING = re.compile(r"_*(?:(?:post_)?init|load_(?:model|weights)|from_pretrained|parse_args)")


def restart_advice(
    observed: Observations, hit: Candidate | None, reading: Reading | None, hang: Hang | None
) -> tuple[Restart, Reason]:
    if hit and hit.entry.restart:
        return hit.entry.restart, "entry"
    is_on_device = hang or (reading and reading.nature in ("device", "waiting"))
    if is_on_device and {"Alarm", "Critical"} & set(observed.facts.health.values()):
        return "exclude_node", "card"
    if hang and hang.kind in ("mismatch", "deadlock"):
        return "will_fail_again", "mismatch"
    if hit and hit.is_firm and hit.entry.fix_type != "pending-investigation":
        return "will_fail_again", "entry"
    had_worked = any(PROGRESS in line.matches for line in observed.lines)
    if not reading or reading.nature == "secondary":
        return UNKNOWN
    if reading.nature == "waiting":
        # A rank that never issues a collective may do so at the same step of every run.
        is_passing = had_worked and not (hang and hang.missing_ranks)
        return ("may_help", "passing") if is_passing else UNKNOWN
    if _OUTSIDE.search(" ".join([reading.error, *reading.details])):
        return UNKNOWN
    if reading.nature == "installation":
        return "will_fail_again", "installation"
    is_starting = any(_STARTING.match(frame.function) for frame in reading.frames[-6:])
    is_certain = (
        reading.nature == "refused"
        or _PROGRAMMING_ERROR.search(reading.error)
        or (reading.nature == "bug" and is_starting)
    )
    return ("will_fail_again", "at_start") if is_certain and not had_worked else UNKNOWN
