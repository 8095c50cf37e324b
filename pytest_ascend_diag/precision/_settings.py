"""The keys of a precision case.yaml."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StrictBool,
    field_validator,
)

from .._model.checks import Settings
from .._model.keys import Keys, RegularExpression, Texts, listed
from .._model.text import say


def _percent(value: Any) -> Any:
    is_percent = isinstance(value, str) and value.strip().endswith("%")
    if type(value) in (int, float) and value >= 1:
        raise ValueError(say("write `{value}%` for a percentage, or a share below 1", value=value))
    return float(value.strip()[:-1]) / 100 if is_percent else value


def _ranks(value: Any) -> Any:
    """Also `0-3, 8`."""
    if not isinstance(value, str):
        return listed(value)
    spans = [[int(end) for end in part.split("-")] for part in value.split(",")]
    return [rank for span in spans for rank in range(span[0], min(span[-1], 1 << 20) + 1)]


def _seconds(value: Any) -> Any:
    """Also `90s`, `30m` and `2h`."""
    spelt = re.fullmatch(r"(\d+(?:\.\d+)?) ?(s|m|min|h)", str(value))
    if isinstance(value, str) and not spelt and not value.isdecimal():
        raise ValueError(say("write a time such as `90s`, `30m` or `2h`"))
    return round(float(spelt[1]) * {"s": 1, "m": 60, "h": 3600}[spelt[2][0]]) if spelt else value


def _shaped(pattern: str, example: str) -> AfterValidator:
    """For the names that become part of a script or of a path."""

    def checked(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(say("write a name such as `{example}`", example=example))
        return value

    return AfterValidator(checked)


def _holding(*fields: str) -> AfterValidator:
    def checked(template: str) -> str:
        if missing := [field for field in fields if f"{field}}}" not in template]:
            field = f"{{{missing[0]}}}"
            raise ValueError(say("say where `{field}` goes", field=field))
        return template

    return AfterValidator(checked)


VARIABLE_NAME = r"[A-Za-z_]\w*"
WIDENABLE = r"(Functional|Torch|Tensor|NPU|Module)(\.\w+)+"
_Variable = Annotated[str, _shaped(VARIABLE_NAME, "TASK_QUEUE_ENABLE")]
_Flag = Annotated[str, _shaped(r"--\w[\w.-]*", "--num-layers")]
_Node = Annotated[str, _shaped(r"\w[\w.@-]*", "node-3")]
# A row has a folder beside those of the replay.
_RowId = Annotated[str, _shaped(r"(?!replay)[A-Za-z0-9][\w.-]{0,79}", "eager-attention")]
# YAML reads `true` as a boolean, and a variable holds it as text.
_Value = Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)]
_Numbers = Annotated[tuple[NonNegativeInt, ...], BeforeValidator(_ranks)]
_Share = Annotated[PositiveFloat, BeforeValidator(_percent)]


class RunPaths(Keys):
    """A part that is not named is looked for in `folder`."""

    folder: str | None = None
    log: str | None = None
    dump: Texts = ()
    dump_log: str | None = None
    monitor: str | None = None
    config: Texts = ()
    env: str | None = None


class Tolerance(Keys):
    """Relative errors that still count as agreement."""

    first_loss: _Share = 0.005
    loss: _Share = 0.01
    grad_norm: _Share = 0.1
    # Replaces the noise floor that the dumps' dtype implies.
    noise: _Share | None = None


class Cluster(Keys):
    nodes: PositiveInt | None = None
    world_size: PositiveInt | None = None
    shared_storage: bool | None = None
    scheduler: str | None = None


class Launch(Keys):
    entry_point: str | None = None
    command: str | None = None
    environment: str | None = None
    execution: Literal["direct", "handoff", "offline", "blocked"] | None = None
    directory: str = "."
    env: dict[_Variable, _Value] = {}
    time_limit: Annotated[PositiveInt, BeforeValidator(_seconds)] = 3600
    golden_command: str | None = None
    nodes: Annotated[tuple[_Node, ...], BeforeValidator(listed)] = ()
    template: Annotated[str, _holding("script")] | None = None
    # Where nodes write if they do not see the case folder, and the command that brings it back.
    scratch: str = "/tmp/ascend-diag"
    fetch: Annotated[str, _holding("remote", "local")] | None = None


class Capturing(Keys):
    """What the helper in the training script does."""

    seed: Annotated[int, Field(ge=0, lt=1 << 32)] | None = None
    deterministic: bool = False
    steps: _Numbers = ()
    level: Literal["L0", "L1", "mix"] = "mix"
    summary: Literal["statistics", "md5", "tensor"] | None = None
    hash: Texts = ()


class OwnRow(Keys):
    """A variable that is null is unset. A flag that is true is added, and false removed."""

    env: dict[_Variable, _Value | None] = {}
    flags: dict[_Flag, StrictBool | str] = {}
    nodes: Annotated[tuple[_Node, ...], BeforeValidator(listed)] = ()
    higher_precision: Annotated[str, _shaped(WIDENABLE, "Functional.silu")] | None = None


_Reasons = Annotated[
    dict[str, str | None],
    BeforeValidator(lambda v: v if isinstance(v, dict) else dict.fromkeys(map(str, listed(v)))),
]


class Experiments(Keys):
    rows: dict[_RowId, OwnRow] = {}
    declined: _Reasons = {}
    blocked: _Reasons = {}


class Mapping(Keys):
    """The target's names to the golden run's."""

    modules: dict[str, str] = {}
    apis: dict[str, str] = {}


_Run = Annotated[RunPaths, BeforeValidator(lambda v: v if isinstance(v, dict) else {"folder": v})]
_LOG_GROUPS = ("step", "loss", "grad_norm", "loss_scale")


class PrecisionSettings(Settings):
    target: _Run | None = None
    repeat: _Run | None = None
    golden: _Run | None = None
    symptom: str | None = None
    reproducibility: Literal["always", "sometimes", "once"] | None = None
    tolerance: Annotated[
        Tolerance,
        BeforeValidator(lambda v: v if isinstance(v, dict) else {"first_loss": v, "loss": v}),
    ] = Tolerance()
    cluster: Cluster = Cluster()
    launch: Launch = Launch()
    capture: Capturing = Capturing()
    experiments: Experiments = Experiments()
    mapping: Mapping = Mapping()
    ranks: _Numbers = ()
    first_iteration: NonNegativeInt | None = None
    log_pattern: RegularExpression | None = None

    @field_validator("log_pattern")
    @classmethod
    def _names_a_metric(cls, pattern: str | None) -> str | None:
        import regex  # Slow to load, and few cases have a pattern.

        groups = set(regex.compile(pattern).groupindex) if pattern is not None else {"loss"}
        if not groups & {"loss", "grad_norm"} or not groups <= set(_LOG_GROUPS):
            example = r"(?P<loss>\S+)"
            raise ValueError(
                say(
                    "name its groups `{names}`, as in `{example}`",
                    names=_LOG_GROUPS,
                    example=example,
                )
            )
        return pattern


EVIDENCE_OPTIONS = {
    f"{role}{key}": purpose
    for role, run in (
        ("target", say("the run that went wrong")),
        ("repeat", say("the same run once more")),
        ("golden", say("the reference run")),
    )
    for key, purpose in (
        (
            "",
            say(
                "folder of {run}, with `train.log`, `dump/`, `dump.log`, `config.*`, `env/`",
                run=run,
            ),
        ),
        (".log", say("log of {run}", run=run)),
        (".dump", say("msprobe's `dump_path` for {run}", run=run)),
        (".dump_log", say("log of {run} under msprobe", run=run)),
        (".config", say("configuration of {run}", run=run)),
        (".env", say("folder that describes each node of {run}", run=run)),
    )
}

CASE_COMMENTS = say("""\
# Runs default to the folders target/, repeat/ and golden/ here. To point elsewhere:
# golden: {log: /runs/gpu/train.log, dump: /runs/gpu/dump}
#
# symptom: loss is higher than on the GPU from the first step
# reproducibility: always    # always, sometimes or once
# tolerance: {first_loss: 0.5%, loss: 1%, grad_norm: 10%}
# ranks: [0, 8]              # if you dumped only some ranks on purpose
# first_iteration: 1001      # the logged iteration of dump step 0, after a resume
# log_pattern: 'step (?P<step>\\d+) loss (?P<loss>\\S+)'
# mapping:                   # the target's names to the golden run's
#   modules: {decoder.layers: model.layers}
#   apis: {NPU.npu_my_gelu: Functional.gelu}
#
# Only experiments need these:
# cluster: {nodes: 2, world_size: 16, shared_storage: true, scheduler: slurm}
# launch:
#   entry_point: pretrain.py
#   command: torchrun --nproc_per_node 8 pretrain.py
#   environment: conda env train
#   execution: handoff       # direct, handoff, offline or blocked
#   directory: /data/job     # where the command starts
#   time_limit: 30m
# capture: {seed: 1234, deterministic: true, steps: 0-1, level: mix}
# experiments:
#   rows: {eager-attention: {flags: {--attn_implementation: eager}}}
#   declined: {blocking-launch: too slow for this cluster}
""")
