"""Finds and reads the files of a case's runs. Dumps are only located: they can be large."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..._files.paths import existing
from ..._model.errors import InputError
from ..._model.errors import shown_path
from ..._model.results import Source
from ..._model.text import say
from .configs import read_config
from .layout import Layout
from .layout import find_layout
from .log_formats import pattern_reader
from .log_points import LogReader
from .logs import Log
from .logs import read_log
from .nodes import Facts
from .nodes import Node
from .nodes import read_nodes
from .._settings import PrecisionSettings
from .._settings import RunPaths

_CONFIGS = tuple(
    f"config.{kind}"
    for kind in ("yaml", "yml", "json", "toml", "sh", "txt", "ini", "cfg", "conf", "env", "log")
)
ROLES = ("target", "repeat", "golden")
_PLAIN_LOGS = (
    "train.log",
    "train.log.gz",
    "trainer_state.json",
    "train.csv",
    "train.jsonl",
    "metrics.csv",
    "metrics.jsonl",
)


@dataclass
class Run:
    role: str
    # Set when the run's dump lies where the capture helper would have left it, beside its marks.
    folder: Path | None = None
    log: Log | None = None
    dump_log: Log | None = None
    dump: Layout = field(default_factory=Layout)
    config: Facts = field(default_factory=Facts)
    nodes: list[Node] = field(default_factory=list)

    @property
    def logs(self) -> list[Log]:
        return [log for log in (self.log, self.dump_log) if log]

    @property
    def exists(self) -> bool:
        return bool(self.logs or self.dump.folders or self.dump.damage)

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


def read_evidence(
    folder: Path, settings: PrecisionSettings, readers: Sequence[LogReader]
) -> Evidence:
    evidence = Evidence(folder, settings, readers)
    if settings.log_pattern:
        readers = [pattern_reader(settings.log_pattern), *readers]
    for role in ROLES:
        paths = getattr(settings, role) or RunPaths()
        evidence.runs[role] = _RunReader(evidence, role, paths, readers).read()
    return evidence


class _RunReader:
    def __init__(
        self, evidence: Evidence, role: str, paths: RunPaths, readers: Sequence[LogReader]
    ) -> None:
        self.evidence, self.paths, self.readers = evidence, paths, readers
        self.run = Run(role)
        named = self.named("folder", [paths.folder] if paths.folder else [])
        self.folder = named[0] if named else evidence.folder / role

    def read(self) -> Run:
        run, known = self.run, len(self.evidence.problems)
        if self.folder.name == "dump.json" or (self.folder / "dump.json").is_file():
            problem = say("is one rank's dump of one step.")
            remedy = say(
                "Point `{key}` at the folder that was msprobe's `dump_path`.", key=run.role
            )
            self.evidence.problems.append(InputError(self.folder, problem, remedy))
            return run
        for path in self.part("config", *_CONFIGS):
            try:
                run.config.add(path, read_config(path))
            except InputError as error:
                self.evidence.problems.append(error)
        for path in self.part("env", "env"):
            run.nodes = read_nodes(path, self.evidence.problems)
        # People also point a run straight at its log, or at msprobe's dump_path.
        plain = [self.folder] if self.folder.is_file() else self.part("log", *_PLAIN_LOGS)
        run.log = self.log(plain or self.only_one("log", self.other_logs()), needs_metrics=True)
        run.dump_log = self.log(
            self.part("dump_log", "dump.log", "dump.log.gz"), needs_metrics=False
        )
        is_dump = self.folder.match("step[0-9]*") and any(self.folder.glob("*/dump.json"))
        bare = [self.folder] if is_dump or any(self.folder.glob("step[0-9]*")) else []
        others = sorted({step.parent for step in self.folder.glob("*/step[0-9]*")})
        run.dump = find_layout(self.part("dump", "dump") or bare or self.only_one("dump", others))
        run.folder = None if self.paths.dump else self.folder
        found = run.exists or run.config.values or run.nodes or self.evidence.problems[known:]
        # Left unsaid, a reference run that was not understood would pass for one that agrees.
        offered = self.paths.folder or any(self.folder.glob("[!.]*"))
        if offered and not found and self.folder.is_dir():
            problem = say("holds neither a log nor a dump under a name that is known.")
            remedy = say("Name them under `{run}.log` and `{run}.dump` in case.yaml.", run=run.role)
            self.evidence.problems.append(InputError(self.folder, problem, remedy))
        return run

    def part(self, key: str, *patterns: str) -> list[Path]:
        if given := getattr(self.paths, key):
            return self.named(key, [given] if isinstance(given, str) else given)
        return [path for pattern in patterns for path in sorted(self.folder.glob(pattern))]

    def other_logs(self) -> list[Path]:
        return [
            p for p in sorted(self.folder.glob("*.log")) if p.name not in ("dump.log", "config.log")
        ]

    def only_one(self, key: str, found: list[Path]) -> list[Path]:
        """A part under another name is taken if there is no doubt about which it is."""
        if getattr(self.paths, key):
            return []
        if len(found) > 1:
            problem = say(
                "`{names}` could each be the run's `{key}`.", names=[p.name for p in found], key=key
            )
            where = f"{self.run.role}.{key}"
            remedy = say("Name the right one under `{key}` in case.yaml.", key=where)
            self.evidence.problems.append(InputError(self.folder, problem, remedy))
            return []
        return found

    def named(self, key: str, names: Sequence[str]) -> list[Path]:
        found = []
        for name in names:
            where = self.run.role if key == "folder" else f"{self.run.role}.{key}"
            try:
                found.append(existing(self.evidence.folder, name, where))
            except InputError as problem:
                self.evidence.problems.append(problem)
        return found

    def log(self, paths: list[Path], needs_metrics: bool) -> Log | None:
        if not paths:
            return None
        try:
            log = read_log(paths[0], self.readers, self.run.count("logging_steps") or 1)
        except InputError as error:
            self.evidence.problems.append(error)
            return None
        if log.events or any(
            p.loss is not None or p.grad_norm is not None or p.skipped for p in log.points.values()
        ):
            return log
        if needs_metrics:
            problem = say("no line with a loss or a gradient norm was recognised.")
            remedy = say(
                "Use the log of the rank that prints them, or describe its lines with "
                "`log_pattern` in case.yaml."
            )
            self.evidence.problems.append(InputError(paths[0], problem, remedy))
        return None
