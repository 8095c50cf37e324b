"""The public view of a case's experiments."""

from __future__ import annotations

from dataclasses import dataclass

from ..._model.results import Finding, Source
from ..._model.text import Text
from .._experiments import wording
from .._experiments.matrix import Entry, Matrix
from .._experiments.replay import calls
from .._experiments.rows import ORIGINAL


@dataclass(frozen=True)
class Experiment:
    """One row of the matrix. `kind` is cause, reduction, control or tensors."""

    id: str
    kind: str
    # Such as `proposed`, `refuted` or `verified`; `status` words it.
    state: str
    status: Text
    change: Text
    detail: Text | None
    # How many of its attempts have finished and count.
    attempts: int


@dataclass(frozen=True)
class Experiments:
    """The matrix, with what its attempts have shown so far."""

    rows: dict[str, Experiment]
    # The row whose smaller job the others now start from.
    reduced_to: str | None
    # Files of attempts that are missing, changed or mixed.
    damage: list[Finding]
    # The folders of finished attempts whose set-up no row has any more.
    outdated: list[str]
    # The row that verified a root cause; None while anything in the record is in doubt.
    verified: Experiment | None
    # The candidate call, run alone. Its id is `replay_reproduced`, `replay_not_reproduced`, or
    # `golden_wrong` if the replay bears the target out.
    replay: Finding | None


def experiments_of(matrix: Matrix) -> Experiments:
    folder, proven = matrix.case.evidence.folder, matrix.proven
    return Experiments(
        rows={name: _experiment(entry) for name, entry in matrix.entries.items()},
        reduced_to=None if matrix.baseline_name == ORIGINAL else matrix.baseline_name,
        damage=[problem.finding(folder) for problem in matrix.problems],
        outdated=[a.folder.relative_to(folder).as_posix() for a in matrix.uncounted()],
        verified=_experiment(proven) if proven else None,
        replay=_replay(matrix),
    )


def _experiment(entry: Entry) -> Experiment:
    row, state = entry.row, entry.outcome.state
    words = wording.STATES[state], wording.change(entry), entry.outcome.detail
    return Experiment(row.id, row.proposal.kind, state, *words, len(entry.observed))


def _replay(matrix: Matrix) -> Finding | None:
    if (replayed := matrix.replay) is None:
        return None
    name = "golden_wrong" if replayed.clears_target else "replay_not_reproduced"
    return Finding(
        id="replay_reproduced" if replayed.reproduced else name,
        text=replayed.describe(),
        sources=[Source(file=(calls.FOLDER / calls.RESULT).as_posix())],
    )
