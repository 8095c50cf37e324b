"""This run among the earlier ones, and against its baseline."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._files.validation import did_you_mean
from ..._model.errors import InputError
from ..._model.text import say
from .._readers.kernels import Step
from .._settings import PerfSettings
from .budget import BudgetItem, budgeted, step_item
from .change import Change, change_since
from .history import History, Run, comparison


@dataclass
class Past:
    run: Run
    history: History
    _step: Step
    _settings: PerfSettings
    _case_file: Path
    _read_baseline: Callable[[], Run | None]

    @functools.cached_property
    def baseline(self) -> Run | None:
        """What `baseline` in case.yaml points at."""
        return self._read_baseline()

    @property
    def previous(self) -> Run | None:
        return next((run for run in reversed(self.history.runs) if run.fingerprint), None)

    @functools.cached_property
    def change(self) -> Change | None:
        """Since the previous run."""
        if not (self.previous and self.previous.fingerprint and self.run.fingerprint):
            return None
        before, now = self.previous.fingerprint, self.run.fingerprint
        return change_since(before, now, self._step, self._settings.reuse)

    @functools.cached_property
    def comparison(self) -> dict[str, Any]:
        """The table of history.html. The first of its `labels` is what the others are held to."""
        runs = [*(run for run in self.history.runs if run.label != self.run.label), self.run]
        by_label, view = {run.label: run for run in runs}, self._settings.history
        if view.baseline is not None and view.baseline not in by_label:
            problem = say("no earlier run has the label `{label}`.", label=view.baseline)
            remedy = did_you_mean(view.baseline, by_label)
            raise InputError(self._case_file, problem, remedy, key="history.baseline")
        first = by_label[view.baseline] if view.baseline else self.baseline or runs[0]
        others = [r for r in runs if (r.label, r.generated_at) != (first.label, first.generated_at)]
        return comparison([first, *others], first, view.metric)

    def held_to(self, budget: dict[str, float]) -> list[BudgetItem]:
        """Empty without a baseline."""
        return list(budgeted(budget, self.baseline, self.run)) if self.baseline else []

    def step_against_baseline(self, allowed_percent: float) -> BudgetItem | None:
        return step_item(allowed_percent, self.baseline, self.run) if self.baseline else None
