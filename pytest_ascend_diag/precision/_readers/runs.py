"""A case's runs, as they were read."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..._files.inventory import Inventory
from ..._model.errors import InputError, shown_path
from ..._model.results import Source
from .._settings import PrecisionSettings
from .layout import Layout
from .log_points import LogReader
from .logs import Log
from .monitor import Monitored
from .nodes import Facts, Node

ROLES = ("target", "repeat", "golden")
# In the golden run's folder: its dump once more, with inputs moved by one rounding step.
PERTURBED = "perturbed"


@dataclass
class Run:
    role: str
    # Set when the run's dump lies where the capture helper would have left it, beside its marks.
    folder: Path | None = None
    log: Log | None = None
    dump_log: Log | None = None
    dump: Layout = field(default_factory=Layout)
    monitor: list[Monitored] = field(default_factory=list)
    perturbed: Layout = field(default_factory=Layout)
    config: Facts = field(default_factory=Facts)
    nodes: list[Node] = field(default_factory=list)
    # Where its command line is recorded, and the flags in it.
    command: tuple[Path, dict[str, str]] | None = None
    # Logs of its other processes, which print no loss.
    side_logs: list[Log] = field(default_factory=list)

    @property
    def logs_by_kind(self) -> dict[str, Log]:
        """Those that it has: `plain`, and `instrumented` for the run under msprobe."""
        both = {"plain": self.log, "instrumented": self.dump_log}
        return {kind: log for kind, log in both.items() if log}

    @property
    def logs(self) -> list[Log]:
        return list(self.logs_by_kind.values())

    @property
    def exists(self) -> bool:
        return bool(self.logs or self.monitor or self.dump.folders or self.dump.damage)

    def setting(self, *names: str) -> str | None:
        """The first of `names` that the configuration holds, at any depth."""
        leaves = {key.rpartition(".")[2].lower(): v for key, v in self.config.values.items()}
        return next((leaves[name] for name in names if name in leaves), None)

    def variable(self, name: str) -> str | None:
        values = (node.variables.values.get(name) for node in self.nodes)
        return next(filter(None, values), None)

    def count(self, *names: str) -> int | None:
        """A positive number from the configuration or, for a name in capitals, the environment."""
        values = (self.variable(name) if name.isupper() else self.setting(name) for name in names)
        return next(
            (int(v) for v in values if v and v.isdecimal() and 0 < len(v) < 8 and int(v)), None
        )


@dataclass
class Evidence:
    folder: Path
    inventory: Inventory
    settings: PrecisionSettings
    log_readers: Sequence[LogReader]
    runs: dict[str, Run] = field(default_factory=dict)
    # Files that could not be read. The rest is analysed without them.
    problems: list[InputError] = field(default_factory=list)

    @property
    def target(self) -> Run:
        return self.runs["target"]

    @functools.cached_property
    def first_iteration(self) -> int:
        """The logged iteration that is step 0 of the dumps."""
        if self.settings.first_iteration is not None:
            return self.settings.first_iteration
        # Another rank's or a buffered line can make msprobe's mark seem early, but never late.
        marked = (log.first_iteration for log in self.target.logs)
        return max([self._first_by_numbering(), *filter(None, marked)])

    def _first_by_numbering(self) -> int:
        log = self.target.dump_log or self.target.log
        if log is None or not log.points:
            return 1
        first = next(iter(log.points))
        # A log that starts late is a resumed run, unless the dump is numbered like it.
        if first > log.interval and first - log.interval > max(self.target.dump.steps, default=-1):
            return first - log.interval + 1
        return min(first, 1)

    def source(self, path: Path, line: int | None = None, key: str | None = None) -> Source:
        return Source(file=shown_path(path, self.folder), line=line, key=key)
