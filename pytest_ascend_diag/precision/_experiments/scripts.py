"""The shell text that starts a job. Every value in it is quoted; only commands are code."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import say
from .._settings import PrecisionSettings
from ..capture import _plan
from . import flags
from .attempts import END, START
from .rows import Job, Setup

GRACE_SECONDS = 15
_FIELD = re.compile(r"(?<!\$)\{(\w+)\}")
# The launcher sends one line and holds the pipe open. When it closes, because the launcher or the
# connection died, the job ends too. With no such line, as under `docker exec`, nothing is watched.
_LIFELINE = "{ read -r _ && { read -r _; kill $job; }; } <&3 >/dev/null 2>&1 & watcher=$!"


@dataclass(frozen=True)
class Scripts:
    """For the job of one role. `label` names its attempt."""

    case: Path
    settings: PrecisionSettings
    setup: Setup
    role: str
    label: str
    perturb: bool = False

    @property
    def job(self) -> Job:
        return (self.role == "golden" and self.setup.golden) or self.setup.target

    @property
    def directory(self) -> Path:
        return self.case / self.settings.launch.directory

    @property
    def nodes(self) -> tuple[str, ...]:
        """The golden command is started here, and reaches its own machines itself."""
        return () if self.role == "golden" else self.setup.nodes

    @property
    def plan(self) -> _plan.Plan:
        setup, golden = self.setup, self.role == "golden"
        return _plan.Plan(
            attempt=self.label,
            seed=setup.seed,
            deterministic=setup.deterministic,
            deterministic_algorithms=setup.algorithms and not golden,
            widen=None if golden else setup.widen,
            perturb=self.perturb,
            dump=setup.dump,
            hash=self.settings.capture.hash,
            watch=tuple(self.job.env),
        )

    def body(self, node: str | None, lifeline: bool) -> str:
        """Runs the job on one node. Its caller sets the folder to write to.

        With `lifeline`, the job ends when the script's standard input closes.
        """
        variables: dict[str, str | None] = {"PYTHONUNBUFFERED": "1"}
        if self.setup.nodes:
            variables["NNODES"] = str(len(self.setup.nodes))
        if self.nodes:
            variables["MASTER_ADDR"] = self.nodes[0].rpartition("@")[2]
        if node:
            variables |= {_plan.NODE: node, "NODE_RANK": str(self.nodes.index(node))}
        variables |= self.job.env | {_plan.PLAN: self.plan.encoded()}
        limit = f"timeout -k {GRACE_SECONDS} {self.settings.launch.time_limit}"
        start = f"exec {limit} bash -c {shlex.quote(self.job.command)}"
        lines = [
            f"echo {shlex.quote(f'{START} {self.label}')}",
            *(assignment(name, value) for name, value in variables.items()),
            "exec 3<&0",
            f"(cd {shlex.quote(str(self.directory))} && {start}) </dev/null 3<&- & job=$!",
            "trap 'kill $job' HUP INT TERM",
            *([_LIFELINE] if lifeline else []),
            "wait $job; status=$?",
            f"kill -s TERM -- {'$watcher ' * lifeline}-$job 2>/dev/null",
            f"printf '\\n%s status %s\\n' {shlex.quote(f'{END} {self.label}')} $status",
            "exit $status",
        ]
        return "\n".join(lines)

    def launches(self, run: Path) -> dict[str, str]:
        """The shell commands to start on this machine, by the name of their log."""
        template = self._template
        each = self.nodes if template and "{node}" in template else ()
        if len(self.nodes) > 1 and not template:
            problem = say("several nodes need a way to start the job on them.")
            remedy = say("Give `launch.template`, or use `ascend-diag precision handoff`.")
            raise InputError(self.case / "case.yaml", problem, remedy, key="launch.nodes")
        found = {}
        for node in each or [None]:
            out = assignment(_plan.OUT, self._remote if self._fetch else str(run))
            script = f"{out}\n{self.body(node, lifeline=True)}"
            values = {"script": script, "quoted_script": shlex.quote(script)}
            command = self._filled("template", template, node, values) if template else script
            found[node or "job"] = command
        return found

    def fetches(self, run: Path) -> dict[str, str]:
        """The commands that bring the nodes' files back, by the name of their log."""
        if not self._fetch:
            return {}
        values = {"remote": self._remote, "local": str(run)}
        return {
            node or "job": self._filled("fetch", self._fetch, node, values)
            for node in (self.nodes if "{node}" in self._fetch else ()) or [None]
        }

    @property
    def _template(self) -> str | None:
        return None if self.role == "golden" else self.settings.launch.template

    @property
    def _fetch(self) -> str | None:
        fetch = self._template and self.settings.launch.fetch
        unshared = self._template and self.settings.cluster.shared_storage is False
        if unshared and not fetch and self.setup.needs_helper:
            problem = say("without shared storage, the nodes' files must be brought back.")
            remedy = say("Give `launch.fetch`, or use `ascend-diag precision handoff`.")
            raise InputError(self.case / "case.yaml", problem, remedy, key="launch.fetch")
        return fetch

    @property
    def _remote(self) -> str:
        return f"{self.settings.launch.scratch}/{self.label}"

    def _filled(self, key: str, template: str, node: str | None, values: dict[str, str]) -> str:
        if self.nodes:
            values |= {"nodes": ",".join(self.nodes), "nnodes": str(len(self.nodes))}
        values |= {"node": node} if node else {}
        # Inside the template's own quotes, ours would mean something else.
        bare = " ".join(word for word in flags.words(template) if not re.search("[\"'`(]", word))
        for name in _FIELD.findall(template):
            if name not in values or bare.count(f"{{{name}}}") < template.count(f"{{{name}}}"):
                field, fields = f"{{{name}}}", [f"{{{known}}}" for known in values]
                problem = say("`{field}` cannot be filled in.", field=field)
                remedy = say(
                    "Write one of `{fields}`, outside any quotes. Nodes need `launch.nodes`.",
                    fields=fields,
                )
                raise InputError(self.case / "case.yaml", problem, remedy, key=f"launch.{key}")
        return _FIELD.sub(lambda found: shlex.quote(values[found[1]]), template)


def assignment(name: str, value: str | None) -> str:
    return f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"
