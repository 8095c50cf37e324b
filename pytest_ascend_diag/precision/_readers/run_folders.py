"""Finds and reads the files of a case's runs. Dumps are only located: they can be large."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path

from ..._files.inventory import Inventory
from ..._files.logs import looks_like_log
from ..._model.errors import InputError
from ..._model.text import say
from .._settings import PrecisionSettings, RunPaths
from ..capture import _marks
from . import monitor, side_files
from .configs import command_flags, read_config
from .layout import find_layout
from .log_formats import pattern_reader
from .log_points import LogReader
from .logs import Log, read_event_log, read_log
from .monitor import Monitored
from .nodes import read_nodes
from .runs import PERTURBED, ROLES, Evidence, Run
from .tensorboard import is_event_file

_CONFIGS = tuple(
    f"config.{kind}"
    for kind in ("yaml", "yml", "json", "toml", "sh", "txt", "ini", "cfg", "conf", "env", "log")
)
_PLAIN_LOGS = (
    "train.log",
    "train.log.gz",
    "trainer_state.json",
    "train.csv",
    "train.jsonl",
    "metrics.csv",
    "metrics.jsonl",
)


def read_evidence(
    folder: Path, inventory: Inventory, settings: PrecisionSettings, readers: Sequence[LogReader]
) -> Evidence:
    evidence = Evidence(folder, inventory, settings, readers)
    if settings.log_pattern:
        readers = [pattern_reader(settings.log_pattern), *readers]
    for role in ROLES:
        paths = getattr(settings, role) or RunPaths()
        evidence.runs[role] = _RunReader(evidence, role, paths, readers).read()
    _note_commands(evidence)
    for role in ROLES[1:]:
        _note_early_crash(inventory, evidence.runs[role].log, evidence.target.log)
    for problem in evidence.problems:
        inventory.unread(problem)
    # Their manifests account for them.
    for experiments in inventory.find(folder, "experiments"):
        inventory.read(experiments)
    return evidence


def _note_early_crash(inventory: Inventory, reference: Log | None, target: Log | None) -> None:
    """The steps that a reference run never reached were compared with nothing."""
    if not (reference and target and "crash" in reference.events):
        return
    if max(reference.points, default=0) < max(target.points, default=0):
        problem = say("ends in a crash, so the target's later steps were compared with nothing.")
        remedy = say("Run it again to the end, or cut both logs to the steps that matter.")
        inventory.partly_read(
            InputError(reference.path, problem, remedy, reference.events["crash"])
        )


def _note_commands(evidence: Evidence) -> None:
    """What the jobs recorded. case.yaml's commands include the launcher, so the two never mix."""
    for run in evidence.runs.values():
        run.command = next((found for node in run.nodes for found in node.commands.items()), None)
    launch, pair = evidence.settings.launch, (evidence.target, evidence.runs["golden"])
    if launch.command and launch.golden_command and not all(run.command for run in pair):
        evidence.runs["repeat"].command = None
        for run, command in zip(pair, (launch.command, launch.golden_command), strict=True):
            run.command = evidence.folder / "case.yaml", command_flags(command)


class _RunReader:
    def __init__(
        self, evidence: Evidence, role: str, paths: RunPaths, readers: Sequence[LogReader]
    ) -> None:
        self.evidence, self.paths, self.readers = evidence, paths, readers
        self.inventory, self.run = evidence.inventory, Run(role)
        # The files and folders that have been put to a use.
        self.taken: list[Path] = []
        given = self.named("folder", [paths.folder]) if paths.folder else None
        found = self.inventory.find(evidence.folder, role) if given is None else given
        self.folder = found[0] if found else evidence.folder / role

    def read(self) -> Run:
        run, known = self.run, len(self.evidence.problems)
        if self.folder.name == "dump.json" or (self.folder / "dump.json").is_file():
            problem = say("is one rank's dump of one step.")
            remedy = say(
                "Point `{key}` at the folder that was msprobe's `dump_path`.", key=run.role
            )
            self.evidence.problems.append(InputError(self.folder, problem, remedy))
            return run
        self.read_setup()
        self.find_dump()
        self.find_monitor()
        self.read_logs()
        found = run.exists or run.config.values or run.nodes or self.evidence.problems[known:]
        # Left unsaid, a reference run that was not understood would pass for one that agrees.
        offered = self.paths.folder or self.inventory.files(self.folder)
        if offered and not found and self.folder.is_dir():
            problem = say("holds nothing that was recognised as a training log or a dump.")
            remedy = say("Name them under `{run}.log` and `{run}.dump` in case.yaml.", run=run.role)
            self.evidence.problems.append(InputError(self.folder, problem, remedy))
        elif found and not (run.exists or self.evidence.problems[known:]) and run.role != "target":
            problem = say("holds neither a log nor a dump, so nothing was compared with it.")
            remedy = say("Add them, or list the folder under `waive` in case.yaml.")
            self.inventory.unread(InputError(self.folder, problem, remedy))
        return run

    def read_setup(self) -> None:
        for path in self.part("config", *_CONFIGS):
            try:
                with self.inventory.reading(path):
                    self.run.config.add(path, read_config(path))
            except InputError as error:
                self.evidence.problems.append(error)
        for path in self.part("env", "env"):
            self.run.nodes = read_nodes(self.inventory, path, self.evidence.problems)

    def find_dump(self) -> None:
        run, find = self.run, functools.partial(self.inventory.find, self.folder)
        roots = self.part("dump", "dump")
        perturbed = find(PERTURBED) if run.role == "golden" else []
        run.perturbed = find_layout(self.inventory, perturbed)
        self.evidence.problems += run.perturbed.damage
        for folder in perturbed:
            self.inventory.read(folder)
            self.taken.append(folder)
        if not (roots or self.paths.dump):
            # People also point a run straight at msprobe's dump_path, or at one step of it.
            is_step = self.folder.match("step[0-9]*") and find("*/dump.json")
            others = sorted({step.parent for step in find("*/step[0-9]*")} - {*perturbed})
            roots = [self.folder] if is_step or find("step[0-9]*") else self.only("dump", others)
        run.dump = find_layout(self.inventory, roots)
        run.folder = None if self.paths.dump else self.folder
        self.taken += [folder for ranks in run.dump.folders.values() for folder in ranks.values()]
        for marks in find(_marks.FOLDER):
            self.inventory.read(marks)
            self.taken.append(marks)

    def find_monitor(self) -> None:
        roots = self.named("monitor", [self.paths.monitor]) if self.paths.monitor else [self.folder]
        files = [
            f for root in roots for f in self.inventory.files(root) if monitor.is_monitor_file(f)
        ]
        self.taken += {file.parent for file in files}
        wanted = self.evidence.settings.ranks
        for source in monitor.by_rank(files):
            analysed = tuple(filter(monitor.is_analysed, source.files))
            if self.run.role != "target" or (wanted and source.rank not in wanted):
                analysed = ()
            for file in set(source.files).difference(analysed):
                self.inventory.ignore(file, say("monitor output that is not analysed"))
            if analysed:
                self.run.monitor.append(Monitored(source.rank, source.folder, analysed))

    def read_logs(self) -> None:
        run = self.run
        plain = [self.folder] if self.folder.is_file() else self.part("log", *_PLAIN_LOGS)[:1]
        dumped = self.part("dump_log", "dump.log", "dump.log.gz")[:1]
        run.log, run.dump_log = self.log(plain), self.log(dumped, needs_metrics=False)
        # A second file with a log's usual name was not read, so it is still to be accounted for.
        spare = {path for path in self.taken if path.name in _PLAIN_LOGS and path not in plain}
        taken = {*self.taken, *plain, *dumped} - {self.folder} - spare
        files = [] if self.folder.is_file() else self.inventory.files(self.folder)
        rest = [file for file in files if taken.isdisjoint((file, *file.parents))]
        events = list(filter(is_event_file, rest))
        texts = [file for file in rest if not is_event_file(file)]
        logs = side_files.other_logs(self.inventory, texts, self.parsed)
        has_text = plain or run.dump_log or any(log.has_metrics for log in logs)
        if has_text or self.paths.log or not events:
            for file in events:
                self.inventory.ignore(file, say("TensorBoard events beside the run's log"))
            run.log = run.log if plain or self.paths.log else self.found_by_content(logs)
        else:
            run.log = self.log(self.only("log", sorted({file.parent for file in events})))
        for log in logs:
            self.account_for(log)

    def found_by_content(self, logs: list[Log]) -> Log | None:
        distinct: list[Log] = []
        for log in logs:
            if not side_files.adds_nothing(log, distinct):
                distinct.append(log)
        # With no metrics anywhere, the only `.log` is the one that was meant.
        named = [log.path for log in logs if log.path.suffix == ".log"]
        paths = [log.path for log in distinct] or (named if len(named) == 1 else [])
        return self.log(self.only("log", paths))

    def account_for(self, log: Log) -> None:
        if not log.has_metrics:
            self.run.side_logs.append(log)
        if side_files.adds_nothing(log, self.run.logs):
            self.inventory.read(log.path)
            return
        problem = say(
            "is a second training log, and its numbers differ from those of the log that was read."
        )
        key = f"{self.run.role}.log"
        remedy = say(
            "Name the right one under `{key}` in case.yaml, and list the other under `waive`.",
            key=key,
        )
        self.inventory.unread(InputError(log.path, problem, remedy))

    def part(self, key: str, *patterns: str) -> list[Path]:
        """What case.yaml gives under the run's `key`, or else what has one of the usual names."""
        if given := getattr(self.paths, key):
            found = self.named(key, [given] if isinstance(given, str) else given)
        else:
            found = self.inventory.find(self.folder, *patterns)
        self.taken += found
        return found

    def only(self, key: str, found: list[Path]) -> list[Path]:
        """A part under another name is taken if there is no doubt about which it is."""
        if len(found) > 1:
            names = sorted(path.name for path in found)
            problem = say("`{names}` could each be the run's `{key}`.", names=names, key=key)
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
                found.append(self.inventory.named(name, where))
            except InputError as problem:
                self.evidence.problems.append(problem)
        return found

    def parsed(self, path: Path) -> Log:
        files = self.inventory.files(path) if path.is_dir() else [path]
        if events := list(filter(is_event_file, files)):
            return read_event_log(events, self.evidence.log_readers)
        return read_log(path, self.readers, self.run.count("logging_steps") or 1)

    def log(self, paths: list[Path], needs_metrics: bool = True) -> Log | None:
        if not paths:
            return None
        try:
            log = self.parsed(paths[0])
        except InputError as error:
            self.evidence.problems.append(error)
            return None
        for damage in log.damage:
            self.inventory.partly_read(damage)
        if log.cut_at:
            problem, remedy = say("ends in the middle of a line."), say("Copy the whole log again.")
            self.inventory.partly_read(InputError(log.path, problem, remedy, log.cut_at))
        if log.has_metrics or log.events.keys() - {"crash"}:
            self.inventory.read(log.path)
            return log
        if needs_metrics:
            problem = say("no line with a loss or a gradient norm was recognised.")
            remedy = say(
                "Use the log of the rank that prints them, or describe its lines with "
                "`log_pattern` in case.yaml."
            )
            self.evidence.problems.append(InputError(log.path, problem, remedy))
        elif looks_like_log(log.path):
            self.inventory.read(log.path)
        return None
