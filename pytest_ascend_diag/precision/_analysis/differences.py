"""Read-only comparison of two runs' set-up, and of one run's nodes with each other."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from ..._files.secrets import masked
from .._readers.nodes import Facts, Node
from .._readers.runs import Run
from ..capture._node import UNKNOWN
from . import setting_kinds as kinds

_KIND_OF: dict[str, Callable[[str], str | None]] = {
    "config": kinds.config_kind,
    "flags": kinds.config_kind,
    "variables": kinds.variable_kind,
    "software": lambda _: "software",
    "load_paths": lambda _: "load_path",
    "hashes": kinds.hash_kind,
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_SETTINGS = ("config", "flags", "variables")
_NODE_GROUPS = ("variables", "software", "load_paths", "hashes")


@dataclass(frozen=True)
class Difference:
    """Values are masked, and None where the key is absent."""

    kind: str
    key: str
    ours: str | None
    theirs: str | None
    files: tuple[Path, ...]
    plausible: bool
    # Where it is recorded: config, flags, variables, software, load_paths or hashes.
    group: str
    # Between nodes: the one that differs, and the one it is compared with.
    nodes: tuple[str, str] | None = None


@dataclass
class Differences:
    found: list[Difference] = field(default_factory=list)
    # How many keys of each kind were compared.
    compared: dict[str, int] = field(default_factory=dict)

    def compare(
        self, group: str, ours: Facts, theirs: Facts, nodes: tuple[str, str] | None = None
    ) -> None:
        # A command may have no flag, whereas an empty list of anything else was not recorded.
        if not (ours.values and theirs.values) and group != "flags":
            return
        for key in sorted(ours.values.keys() | theirs.values.keys()):
            kind = _KIND_OF[group](key)
            first, second = ours.values.get(key), theirs.values.get(key)
            # A file that only one side hashed is unknown, not different.
            if kind is None or (group in ("hashes", "load_paths") and None in (first, second)):
                continue
            if group == "software" and UNKNOWN in (first, second):
                continue
            self.compared[kind] = self.compared.get(kind, 0) + 1
            if _meaning(group, key, first) != _meaning(group, key, second):
                name = key if group in _SETTINGS else ""
                shown = [value and masked(value, name) for value in (first, second)]
                files = tuple(facts.files[key] for facts in (ours, theirs) if key in facts.files)
                plausible = kinds.touches_numbers(group, key)
                self.found.append(
                    Difference(kind, key, shown[0], shown[1], files, plausible, group, nodes)
                )


def between_runs(ours: Run, theirs: Run) -> Differences:
    """Each run is represented by its first node; `between_nodes` finds those that stand apart."""
    differences = Differences()
    differences.compare("config", ours.config, theirs.config)
    if ours.command and theirs.command:
        # A flag that sets a differing key of the configuration is the same hypothesis.
        known = {found.key.rpartition(".")[2] for found in differences.found}
        differences.compare("flags", _flags(*ours.command, known), _flags(*theirs.command, known))
    for group in _NODE_GROUPS:
        differences.compare(group, _first_with(ours, group), _first_with(theirs, group))
    return differences


def flag_key(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def _flags(file: Path, flags: dict[str, str], known: set[str]) -> Facts:
    facts = Facts()
    facts.add(file, {flag_key(k): value for k, value in flags.items() if flag_key(k) not in known})
    return facts


def between_nodes(run: Run) -> Differences:
    differences = Differences()
    for group in _NODE_GROUPS:
        for node, usual in _against_majority(run.nodes, group):
            facts = getattr(node, group), getattr(usual, group)
            differences.compare(group, *facts, nodes=(node.name, usual.name))
    return differences


def _against_majority(nodes: list[Node], group: str) -> Iterator[tuple[Node, Node]]:
    alike: dict[frozenset[tuple[str, str]], list[Node]] = {}
    for node in nodes:
        if values := getattr(node, group).values:
            relevant = frozenset((k, v) for k, v in values.items() if _KIND_OF[group](k))
            alike.setdefault(relevant, []).append(node)
    for usual in sorted(alike.values(), key=len, reverse=True)[:1]:
        yield from ((node, usual[0]) for node in nodes if node is not usual[0])


def _first_with(run: Run, group: str) -> Facts:
    recorded: Iterator[Facts] = (getattr(node, group) for node in run.nodes)
    return next((facts for facts in recorded if facts.values), Facts())


def _meaning(group: str, key: str, value: str | None) -> object:
    """In settings, `1e-5` is `0.00001` and `True` is `true`. Version 2.10 is not 2.1."""
    if group not in _SETTINGS:
        return value
    value = kinds.VARIABLE_DEFAULTS.get(key) if value is None else value
    if value is None or value.lower() in ("null", "none"):
        return None
    if value.lower() in ("true", "false"):
        return value.lower()
    return Decimal(value) if _NUMBER.fullmatch(value) else value
