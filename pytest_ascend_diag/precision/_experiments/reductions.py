"""Smaller jobs that may still show the symptom. Each function takes one step from a set-up."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from ..._model.text import Text, say
from .._investigation import Investigation
from . import flags
from .rows import Change, Proposal, Setup

_RANKS = ("nproc_per_node", "npus_per_node", "gpus_per_node", "num_processes", "num_gpus")
_LAYERS = ("num_layers", "num_hidden_layers", "n_layers", "n_layer", "layers")
_STEPS = ("train_iters", "max_steps", "train_steps", "total_training_steps", "num_steps", "steps")
_PIPELINE = ("pipeline_model_parallel_size", "pipeline_parallel_size")
_SPLITS = (
    ("tensor_model_parallel_size", "tensor_parallel_size"),
    _PIPELINE,
    ("context_parallel_size",),
)
_LAYER_NUMBER = re.compile(r"(?:^|\.)(?:layers|blocks|h)\.(\d+)")


def _fewer_nodes(case: Investigation, setup: Setup) -> list[Proposal]:
    name, purpose = "fewer-nodes", say("Half of the nodes")
    nodes, everyone = setup.nodes, case.settings.launch.nodes
    if not nodes and (case.topology("target").nodes or 1) > 1:
        return [_blocked(name, purpose, say("List the nodes under `launch.nodes`."))]
    if len(nodes) < 2:
        return [_minimal(name, purpose, say("The job has one node."))]
    per_node = _count(case, setup, _RANKS) or case.topology("target").ranks_per_node or 1
    halves = [nodes[: len(nodes) // 2], nodes[len(nodes) // 2 :]]
    halves = [half for half in halves if len(half) * per_node % _split(case, setup) == 0]
    return [
        Proposal(
            f"nodes-{everyone.index(half[0])}-{everyone.index(half[-1])}",
            "reduction",
            purpose,
            (Change("nodes", "nodes", nodes, half),),
        )
        for half in halves
        if set(half) <= set(everyone)
    ] or [_minimal(name, purpose, _needs_its_ranks(case, setup))]


def _fewer_ranks(case: Investigation, setup: Setup) -> list[Proposal]:
    name, purpose = "fewer-ranks", say("Fewer ranks")
    ranks = _count(case, setup, _RANKS)
    if ranks == 1 or case.topology("target").world_size == 1:
        return [_minimal(name, purpose, say("Each node has one rank."))]
    if ranks and ranks // 2 * (len(setup.nodes) or 1) % _split(case, setup):
        return [_minimal(name, purpose, _needs_its_ranks(case, setup))]
    return [_lowered(name, purpose, setup, _RANKS, (ranks or 0) // 2)]


def _fewer_layers(case: Investigation, setup: Setup) -> list[Proposal]:
    name, purpose = "fewer-layers", say("Fewer layers")
    layers, stages = _count(case, setup, _LAYERS) or 0, _count(case, setup, _PIPELINE) or 1
    origin = case.symptom.origin
    suspected = _LAYER_NUMBER.search(origin.module or "") if origin else None
    per_stage = max(layers // 2 // stages, int(suspected[1]) + 1 if suspected else 1)
    if layers and per_stage * stages >= layers:
        reason = say("With fewer, a pipeline stage or the suspected layer would be lost.")
        return [_minimal(name, purpose, reason if layers > 1 else say("The model has one layer."))]
    return [_lowered(name, purpose, setup, _LAYERS, per_stage * stages)]


def _shorter_run(case: Investigation, setup: Setup) -> list[Proposal]:
    name, purpose = "shorter-run", say("Shorter run")
    signs = [found.step for found in (case.symptom.onset, case.symptom.origin) if found]
    if not signs:
        return [_blocked(name, purpose, say("The step at which the symptom begins is unknown."))]
    # One step more, as a log cannot tell a last overflow from a routine one.
    needed = max(case.evidence.first_iteration, 1) + max(signs) + 1
    if 0 < (_count(case, setup, _STEPS) or 0) <= needed:
        return [_minimal(name, purpose, say("The run ends just after the symptom begins."))]
    return [_lowered(name, purpose, setup, _STEPS, needed)]


REDUCERS: tuple[Callable[[Investigation, Setup], list[Proposal]], ...] = (
    _fewer_nodes,
    _fewer_ranks,
    _fewer_layers,
    _shorter_run,
)


def golden_obstacle(case: Investigation, proposal: Proposal) -> Text | None:
    """A smaller job computes other numbers, so a mismatch needs a golden run of the same size."""
    if "golden" not in case.roles or proposal.kind != "reduction" or proposal.obstacle:
        return None
    command = case.settings.launch.golden_command
    if command is None:
        return say("The golden run needs the same change: give `launch.golden_command`.")
    for change in proposal.changes:
        lacks_flag = change.scope == "flag" and not flags.find(command, change.key)
        if lacks_flag or (change.scope == "nodes" and "NNODES" not in command):
            key = change.key if lacks_flag else "$NNODES"
            return say("`launch.golden_command` does not use `{key}`.", key=key)
    return None


def _control(setup: Setup, names: tuple[str, ...]) -> Change | None:
    """The flag or the variable of `launch.env` that holds a number, as a change of nothing."""
    flag = flags.find(setup.target.command, *names)
    if flag and _is_count(flag.value):
        return Change("flag", flag.name, flag.value, flag.value)
    values = ((name.upper(), setup.target.env.get(name.upper())) for name in names)
    return next((Change("env", key, v, v) for key, v in values if _is_count(v)), None)


def _is_count(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[1-9][0-9]{0,11}", value))


def _count(case: Investigation, setup: Setup, names: tuple[str, ...]) -> int | None:
    control = _control(setup, names)
    return int(control.before) if control else case.target.count(*names)


def _split(case: Investigation, setup: Setup) -> int:
    return math.prod(_count(case, setup, names) or 1 for names in _SPLITS)


def _needs_its_ranks(case: Investigation, setup: Setup) -> Text:
    return say("One copy of the model needs {count} ranks.", count=_split(case, setup))


def _lowered(name: str, purpose: Text, setup: Setup, names: tuple[str, ...], to: int) -> Proposal:
    control = _control(setup, names)
    if control is None:
        reason = say(
            "The launch command has no flag that sets it, such as `--{flag}`.", flag=names[0]
        )
        return _blocked(name, purpose, reason)
    change = Change(control.scope, control.key, control.before, str(to))
    return Proposal(f"{name}-{to}", "reduction", purpose, (change,))


def _blocked(name: str, purpose: Text, reason: Text) -> Proposal:
    return Proposal(name, "reduction", purpose, obstacle=("blocked", reason))


def _minimal(name: str, purpose: Text, reason: Text) -> Proposal:
    return Proposal(name, "reduction", purpose, obstacle=("minimal", reason))
