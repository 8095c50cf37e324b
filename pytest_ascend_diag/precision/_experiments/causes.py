"""Changes that may remove the symptom, from the preflight, the route and the candidate."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from ..._files.secrets import MASK
from ..._model.text import Text, say
from .._analysis.differences import Difference, between_nodes, between_runs, flag_key
from .._analysis.setting_kinds import VARIABLE_DEFAULTS
from .._analysis.suspects import Suspect
from .._investigation import Investigation, next_dump
from .._settings import VARIABLE_NAME, WIDENABLE, OwnRow
from . import flags
from .replay.calls import is_replayable
from .rows import Change, Proposal, Setup

_MOST_DIFFERENCES = 20
_FUSED = re.compile(r"(?!no_|disable_)(.*_)?(fused?|fusion|flash)(_.*)?")
_CAST = re.compile(r"Tensor\.(to|type|type_as|float|half|bfloat16|copy_)")
# By row: its purpose, its variable, and the value to set followed by those that mean the same.
_SWITCHES = {
    "blocking-launch": (say("Launch kernels one at a time"), "ASCEND_LAUNCH_BLOCKING", ("1",)),
    "task-queue-off": (say("Task queue off"), "TASK_QUEUE_ENABLE", ("0",)),
    "stream-reuse-off": (
        say("No memory reuse across streams"),
        "MULTI_STREAM_MEMORY_REUSE",
        ("0",),
    ),
    "deterministic-hccl": (say("Deterministic HCCL"), "HCCL_DETERMINISTIC", ("true", "strict")),
}
_NOT_PLAIN = say("Its value is a masked secret, or is not plain text.")
RACE_ROWS = ("blocking-launch", "task-queue-off", "stream-reuse-off")
TENSOR_ROW = "tensor-dump"


def from_preflight(case: Investigation, setup: Setup) -> Iterator[Proposal]:
    found = [*between_runs(case.target, case.golden).found, *between_nodes(case.target).found]
    golden_flags = {flag_key(flag): flag for flag in (case.golden.command or ("", {}))[1]}
    ranked = sorted(found, key=lambda difference: not difference.plausible)
    for difference in ranked[:_MOST_DIFFERENCES]:
        name = "match-" + re.sub(r"[^a-z0-9]+", "-", difference.key.lower()).strip("-")[-60:]
        purpose = say("Match the golden run's `{key}`", key=difference.key)
        outcome = _matching(difference, setup, golden_flags)
        if isinstance(outcome, Change):
            yield Proposal(name, "cause", purpose, (outcome,), on_original=True)
        elif difference.plausible:
            yield Proposal(name, "cause", purpose, obstacle=("blocked", outcome), on_original=True)


def _matching(difference: Difference, setup: Setup, golden_flags: dict[str, str]) -> Change | Text:
    key, ours, theirs = difference.key, difference.ours, difference.theirs
    if any(MASK in value or not value.isprintable() for value in (ours or "", theirs or "")):
        return _NOT_PLAIN
    if difference.group == "variables" and re.fullmatch(VARIABLE_NAME, key, re.ASCII):
        # Where only one node has the value, reverting must not give it to all.
        return Change("env", key, None if difference.nodes else ours, theirs)
    flag = flags.find(setup.target.command, key, key.rpartition(".")[2])
    if difference.group == "flags" and flag is None and ours is None and theirs:
        if shlex.quote(theirs) != theirs:
            return _NOT_PLAIN
        return Change("flag", golden_flags[key], False, theirs == "true" or theirs)
    if difference.group not in ("config", "flags") or flag is None:
        return say("Neither a flag of the launch command nor an environment variable sets it.")
    if theirs is None or (flag.value is True and theirs.lower() == "false"):
        return Change("flag", flag.name, flag.value, False)
    # The flag may be passed on through another shell, which quoting would not survive.
    if flag.value is True or shlex.quote(theirs) != theirs or theirs.startswith("--"):
        return _NOT_PLAIN
    return Change("flag", flag.name, flag.value, theirs)


def switches(case: Investigation, setup: Setup, race: bool) -> Iterator[Proposal]:
    for name, (purpose, variable, values) in _SWITCHES.items():
        alone = variable.startswith("HCCL") and case.topology("target").world_size == 1
        if alone or (name == "stream-reuse-off" and not race):
            continue
        before = _value(case, setup, variable)
        if (before or VARIABLE_DEFAULTS[variable]).lower() in values:
            yield Proposal(
                name, "cause", purpose, obstacle=("minimal", say("The job already runs that way."))
            )
        else:
            yield Proposal(name, "cause", purpose, (Change("env", variable, before, values[0]),))
    if case.symptom.route == "E08" and not setup.deterministic:
        change = Change("algorithms", "torch.use_deterministic_algorithms", False, True)
        yield Proposal("deterministic-algorithms", "cause", say("Deterministic kernels"), (change,))


def unfused(setup: Setup) -> Iterator[Proposal]:
    purpose, found = say("Unfused operator"), False
    for flag in flags.listed(setup.target.command):
        name, value = flags.normal(flag.name), str(flag.value).lower()
        if name.endswith("attn_implementation") and value != "eager":
            after: str | bool = "eager"
        elif _FUSED.fullmatch(name) and value == "true":
            after = False if flag.value is True else "false"
        else:
            continue
        found = True
        row = "unfused-" + re.sub(r"^use_|fused?_|_fusion", "", name).replace("_", "-")[:60]
        yield Proposal(row, "cause", purpose, (Change("flag", flag.name, flag.value, after),))
    if not found:
        reason = say("No flag of the launch command switches a fused operator on.")
        yield Proposal("unfused", "cause", purpose, obstacle=("blocked", reason))


def higher_precision(origin: Suspect | None) -> Proposal:
    name, purpose = "higher-precision", say("Higher precision")
    target = _computation(origin) if origin and origin.blames_the_call else None
    if target is None:
        reason = say("It needs a suspected operator or module.")
        return Proposal(name, "cause", purpose, obstacle=("blocked", reason))
    return Proposal(name, "cause", purpose, (Change("widen", target, None, target),))


def _computation(origin: Suspect) -> str | None:
    """The API, or else its module: a cast or a fused NPU operator has no wider form."""
    api = re.sub(r"\.\d+\.(forward|backward)$", "", origin.key)
    in_torch = api.startswith(("Functional.", "Torch.", "Tensor."))
    target = api if in_torch and not _CAST.fullmatch(api) else f"Module.{origin.module or ''}"
    return target if re.fullmatch(WIDENABLE, target, re.ASCII) else None


def captures(case: Investigation, origin: Suspect | None) -> Iterator[Proposal]:
    if case.reproduced is False and case.target.dump.folders:
        change = Change("dump", "msprobe", None, next_dump.lighter(case))
        yield Proposal("lighter-capture", "control", say("Lighter capture"), (change,))
    if origin and is_replayable(origin) and case.outlines("target")[0].summary != "tensor":
        config = next_dump.for_suspect(origin, case.topology("target").world_size == 1)
        change = Change("dump", "msprobe", None, config)
        purpose = say("The suspected call's tensors, for a replay")
        yield Proposal(TENSOR_ROW, "tensors", purpose, (change,), on_original=True)


def own_changes(case: Investigation, row: OwnRow, setup: Setup) -> tuple[Change, ...]:
    """Only what differs from the baseline is a change."""
    changes = [Change("env", k, _value(case, setup, k), after) for k, after in row.env.items()]
    for name, value in row.flags.items():
        flag = flags.find(setup.target.command, name)
        changes.append(Change("flag", name, flag.value if flag else False, value))
    if row.nodes:
        changes.append(Change("nodes", "nodes", setup.nodes, row.nodes))
    if row.higher_precision:
        changes.append(Change("widen", row.higher_precision, None, row.higher_precision))
    return tuple(change for change in changes if change.before != change.after)


def _value(case: Investigation, setup: Setup, variable: str) -> str | None:
    if variable in setup.target.env:
        return setup.target.env[variable]
    recorded = case.target.variable(variable)
    return recorded if recorded and recorded.isprintable() and MASK not in recorded else None
