"""The key facts of a case: stated in case.yaml, inferred from the evidence, or to be asked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..._files.secrets import masked
from ..._model.text import Text, say
from .._readers.stacks import entry_script
from .._wording import ROUTE_NAMES
from . import Investigation

_SCHEDULER_VARIABLES = {
    "SLURM_JOB_ID": "Slurm",
    "KUBERNETES_SERVICE_HOST": "Kubernetes",
    "PBS_JOBID": "PBS",
    "LSB_JOBID": "LSF",
    "OMPI_COMM_WORLD_SIZE": "mpirun",
    "TORCHELASTIC_RUN_ID": "torchrun",
}
_ENVIRONMENT_VARIABLES = ("CONDA_DEFAULT_ENV", "VIRTUAL_ENV", "container")
_FOR_EXPERIMENTS = ("launch.", "cluster.shared_storage", "cluster.scheduler")
_Status = Literal["confirmed", "inferred", "unknown", "not-applicable"]
Readiness = Literal["EXECUTION_READY", "HANDOFF_READY", "OFFLINE_ONLY", "EXECUTION_BLOCKED"]


@dataclass(frozen=True)
class Fact:
    """Something to know about the job. `key` is where case.yaml takes the answer."""

    key: str
    label: Text
    status: _Status
    value: Text | None
    question: Text
    # False if the analysis of the existing evidence needs it too.
    for_experiments_only: bool


def _fact(
    key: str,
    label: Text,
    question: Text,
    stated: object,
    inferred: object = None,
    applies: bool = True,
) -> Fact:
    value = inferred if stated is None else stated
    status: _Status = "inferred" if stated is None else "confirmed"
    if value is None:
        status = "unknown" if applies else "not-applicable"
    elif not isinstance(value, Text):
        value = say("`{value}`", value=masked(str(value)))
    return Fact(key, label, status, value, question, key.startswith(_FOR_EXPERIMENTS))


def topology(case: Investigation) -> Iterator[Fact]:
    cluster, seen = case.settings.cluster, case.topology("target")
    size = seen.world_size if seen.stated else None
    question = say("How many ranks did the job have?")
    yield _fact("cluster.world_size", say("Ranks"), question, cluster.world_size, size)
    question = say("On how many nodes did it run?")
    yield _fact("cluster.nodes", say("Nodes"), question, cluster.nodes, seen.nodes)


def launch(case: Investigation) -> Iterator[Fact]:
    given, outlines = case.settings.launch, case.outlines("target")
    script = None if given.entry_point or not outlines else entry_script(outlines[0].file.parent)
    question = say("Which script starts the training?")
    yield _fact("launch.entry_point", say("Entry point"), question, given.entry_point, script)
    question = say("What is the exact launch command?")
    yield _fact("launch.command", say("Launch command"), question, given.command)


def environment(case: Investigation) -> Iterator[Fact]:
    values = ((name, case.target.variable(name)) for name in _ENVIRONMENT_VARIABLES)
    seen = next((f"{name}={value}" for name, value in values if value), None)
    question = say("In which container or conda environment does it run?")
    stated = case.settings.launch.environment
    yield _fact("launch.environment", say("Runtime environment"), question, stated, seen)


def symptom(case: Investigation) -> Iterator[Fact]:
    route = case.symptom.route
    seen = None if route == "none" else ROUTE_NAMES[route]
    question = say("What went wrong, and from which step?")
    alone = not case.golden.exists and not case.repeat.exists
    yield _fact("symptom", say("Symptom"), question, case.settings.symptom, seen, applies=alone)


def reproducibility(case: Investigation) -> Iterator[Fact]:
    seen = None
    if any(symptom.route == "E08" and symptom.when for symptom in case.symptoms):
        seen = say("the repeat differs from the target")
    elif case.repeat_compared:
        seen = say("the repeat equals the target")
    question = say(
        "Does it happen in every run? A second run, given as the repeat, would show that."
    )
    stated = case.settings.reproducibility
    yield _fact("reproducibility", say("Reproducibility"), question, stated, seen)


def baseline(case: Investigation) -> Iterator[Fact]:
    seen = say("a golden run is present") if case.golden.exists else None
    question = say("Is there a reference run, for example on a GPU?")
    needed = case.symptom.route not in ("E04", "E08", "unsupported")
    yield _fact("golden", say("Golden run"), question, None, seen, applies=needed)


def shared_storage(case: Investigation) -> Iterator[Fact]:
    question = say("Do all nodes see one file system?")
    stated, several = case.settings.cluster.shared_storage, case.topology("target").nodes != 1
    yield _fact("cluster.shared_storage", say("Shared storage"), question, stated, applies=several)


def scheduler(case: Investigation) -> Iterator[Fact]:
    seen = next((s for name, s in _SCHEDULER_VARIABLES.items() if case.target.variable(name)), None)
    question = say("Does a scheduler start the job, or do you start it node by node?")
    stated, several = case.settings.cluster.scheduler, case.topology("target").nodes != 1
    yield _fact("cluster.scheduler", say("Scheduler"), question, stated, seen, applies=several)


def readiness(case: Investigation) -> tuple[Readiness, list[Fact]]:
    """The state, and the unknown facts that keep it from being the one the user asked for."""
    execution = case.settings.launch.execution
    # Whoever has the launch command can run an experiment for us, unless they said otherwise.
    if execution is None and case.settings.launch.command:
        execution = "handoff"
    if execution == "blocked":
        return "EXECUTION_BLOCKED", []
    needed: list[Fact] = []
    if execution == "direct":
        topics = (launch, environment, topology, shared_storage, scheduler)
        needed = [fact for topic in topics for fact in topic(case)]
    elif execution == "handoff":
        needed = [fact for fact in launch(case) if fact.key == "launch.command"]
    missing = [fact for fact in needed if fact.status == "unknown"]
    if needed and not missing:
        return "EXECUTION_READY" if execution == "direct" else "HANDOFF_READY", []
    return "OFFLINE_ONLY" if case.target.exists else "EXECUTION_BLOCKED", missing


# By the name of the check that asks for them.
TOPICS = {
    "topology": topology,
    "launch": launch,
    "runtime_environment": environment,
    "symptom": symptom,
    "reproducibility": reproducibility,
    "baseline": baseline,
    "shared_storage": shared_storage,
    "scheduler": scheduler,
}
