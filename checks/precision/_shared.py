"""What the checks of several stages have in common."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

from pytest_ascend_diag.api import say
from pytest_ascend_diag.precision import Diagnosis

# Experiments bring their own evidence, but need to know what symptom to look for.
GATES = ["evidence_found", "golden_available", "repeat_controlled"]
NO_DUMP_NEEDED = say("Experiments have verified the cause, so no dump is needed.")


def needs_no_dump(found: Diagnosis) -> bool:
    return not found.runs["target"].dumped and bool(found.experiments.verified)


def ranges(numbers: Iterable[int]) -> str:
    """`0-2, 5`."""
    groups = itertools.groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in group] for _, group in groups)
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs) or "-"
