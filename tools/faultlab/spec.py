"""What to train, and what to break."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """A fault in one call of one operator, from `step` on.

    Kinds: scale, permute, jitter, nan and inf damage the call's result; update ignores `op`.
    """

    kind: str
    op: str = ""
    call: int = 0
    phase: str = "forward"
    step: int = 0
    rank: int = 0
    size: float = 0.1


@dataclass(frozen=True)
class Job:
    """One training job. Its fields are also the run's config.yaml."""

    model: str = "llama"  # llama or gpt
    dtype: str = "fp32"
    num_layers: int = 2
    hidden_size: int = 32
    seq_length: int = 16
    micro_batch_size: int = 4
    attention: str = "eager"  # eager, baddbmm or sdpa
    fused_norm: bool = False
    # Several ranks are tensor-parallel.
    world_size: int = 1
    lr: float = 1e-3
    train_iters: int = 5
    seed: int = 1


@dataclass(frozen=True)
class Capture:
    """What msprobe records, and how the job logs."""

    level: str = "mix"
    summary: str = "statistics"  # statistics, md5 or tensor
    steps: tuple[int, ...] = (0, 1)
    log_format: str = "megatron"


@dataclass(frozen=True)
class Recipe:
    """A whole case: a target with `faults`, and the runs to compare it with."""

    job: Job = Job()
    capture: Capture = Capture()
    faults: tuple[Fault, ...] = ()
    roles: tuple[str, ...] = ("target", "repeat", "golden")
    unfused_golden: bool = False
