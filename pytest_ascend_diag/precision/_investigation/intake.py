"""The key facts of a case: stated in case.yaml, inferred from the evidence, or to be asked."""

from __future__ import annotations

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
Readiness = Literal["EXECUTION_READY", "HANDOFF_READY", "OFFLINE_ONLY", "EXECUTION_BLOCKED"]


@dataclass(frozen=True)
class Fact:
    """Something to know about the job. `key` is where case.yaml takes the answer."""

    key: str
    label: Text
    status: Literal["confirmed", "inferred", "unknown", "not-applicable"]
    value: Text | None
    question: Text
    # The others matter to the analysis of the existing evidence too.
    for_experiments_only: bool


def _fact(
    key: str,
    label: Text,
    question: Text,
    stated: object,
    inferred: object = None,
    applies: bool = True,
) -> Fact:
    experiments = key.startswith("launch.") or key in (
        "cluster.shared_storage",
        "cluster.scheduler",
    )
    value = inferred if stated is None else stated
    if value is None:
        return Fact(
            key, label, "unknown" if applies else "not-applicable", None, question, experiments
        )
    shown = value if isinstance(value, Text) else say("`{value}`", value=masked(str(value)))
    return Fact(
        key, label, "inferred" if stated is None else "confirmed", shown, question, experiments
    )


def topology(case: Investigation) -> list[Fact]:
    cluster, seen = case.settings.cluster, case.topology("target")
    return [
        _fact(
            "cluster.world_size",
            say("Ranks"),
            say("How many ranks did the job have?"),
            cluster.world_size,
            seen.world_size if seen.stated else None,
        ),
        _fact(
            "cluster.nodes",
            say("Nodes"),
            say("On how many nodes did it run?"),
            cluster.nodes,
            seen.nodes,
        ),
    ]


def launch(case: Investigation) -> list[Fact]:
    given, outlines = case.settings.launch, case.outlines("target")
    script = None if given.entry_point or not outlines else entry_script(outlines[0].file.parent)
    return [
        _fact(
            "launch.entry_point",
            say("Entry point"),
            say("Which script starts the training?"),
            given.entry_point,
            script,
        ),
        _fact(
            "launch.command",
            say("Launch command"),
            say("What is the exact launch command?"),
            given.command,
        ),
    ]


def environment(case: Investigation) -> list[Fact]:
    values = ((name, case.target.variable(name)) for name in _ENVIRONMENT_VARIABLES)
    seen = next((f"{name}={value}" for name, value in values if value), None)
    question = say("In which container or conda environment does it run?")
    return [
        _fact(
            "launch.environment",
            say("Runtime environment"),
            question,
            case.settings.launch.environment,
            seen,
        )
    ]


def symptom(case: Investigation) -> list[Fact]:
    route = case.symptom.route
    seen = None if route == "none" else ROUTE_NAMES[route]
    question = say("What went wrong, and from which step?")
    return [
        _fact(
            "symptom",
            say("Symptom"),
            question,
            case.settings.symptom,
            seen,
            applies=not case.golden.exists and not case.repeat.exists,
        )
    ]


def reproducibility(case: Investigation) -> list[Fact]:
    seen = None
    if any(symptom.route == "E08" and symptom.when for symptom in case.symptoms):
        seen = say("the repeat differs from the target")
    elif case.repeat_compared:
        seen = say("the repeat equals the target")
    question = say(
        "Does it happen in every run? A second run, given as the repeat, would show that."
    )
    return [
        _fact(
            "reproducibility", say("Reproducibility"), question, case.settings.reproducibility, seen
        )
    ]


def baseline(case: Investigation) -> list[Fact]:
    seen = say("a golden run is present") if case.golden.exists else None
    question = say("Is there a reference run, for example on a GPU?")
    return [
        _fact(
            "golden",
            say("Golden run"),
            question,
            None,
            seen,
            applies=case.symptom.route not in ("E04", "E08", "unsupported"),
        )
    ]


def shared_storage(case: Investigation) -> list[Fact]:
    question = say("Do all nodes see one file system?")
    stated = case.settings.cluster.shared_storage
    return [
        _fact(
            "cluster.shared_storage",
            say("Shared storage"),
            question,
            stated,
            applies=case.topology("target").nodes != 1,
        )
    ]


def scheduler(case: Investigation) -> list[Fact]:
    seen = next((s for name, s in _SCHEDULER_VARIABLES.items() if case.target.variable(name)), None)
    question = say("Does a scheduler start the job, or do you start it node by node?")
    stated = case.settings.cluster.scheduler
    return [
        _fact(
            "cluster.scheduler",
            say("Scheduler"),
            question,
            stated,
            seen,
            applies=case.topology("target").nodes != 1,
        )
    ]


def readiness(case: Investigation) -> tuple[Readiness, list[Fact]]:
    """The state, and the unknown facts that keep it from being the one the user asked for."""
    wish = case.settings.launch.execution
    if wish == "blocked":
        return "EXECUTION_BLOCKED", []
    needed = launch(case)
    if wish == "direct":
        needed += [*environment(case), *topology(case), *shared_storage(case), *scheduler(case)]
    # Whoever has the launch command can run an experiment for us, unless they said otherwise.
    wants_to_run = wish in ("direct", "handoff") or (wish is None and case.settings.launch.command)
    missing = [
        f
        for f in needed
        if f.status == "unknown" and (wish == "direct" or f.key == "launch.command")
    ]
    if wants_to_run and not missing:
        return ("EXECUTION_READY" if wish == "direct" else "HANDOFF_READY"), []
    return (
        "OFFLINE_ONLY" if case.target.exists else "EXECUTION_BLOCKED"
    ), missing if wants_to_run else []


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
