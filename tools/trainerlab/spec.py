"""A pair of jobs: what they share, how each is run, and what is wrong with the target."""

from __future__ import annotations

from dataclasses import dataclass

from tools.faultlab.spec import Fault

BATCH = 8


@dataclass(frozen=True)
class Task:
    """What both runs compute."""

    model: str = "llama"
    precision: str = "fp32"  # fp32, bf16 or autocast
    lora: bool = False
    padding: str = "right"  # right, left or none
    learning_rate: float = 1e-4
    seed: int = 0


@dataclass(frozen=True)
class Way:
    """How one run computes it. None of this may change the result beyond rounding."""

    attention: str = "sdpa"
    micro_batches: int = 1
    parallel: str = "none"  # none, ddp, tensor or pipeline
    checkpointing: bool = False
    static_padding: bool = False
    grouped_experts: bool = False
    fused_optimizer: bool = False
    split_sums: bool = False

    @property
    def world_size(self) -> int:
        return 1 if self.parallel == "none" else 2


@dataclass(frozen=True)
class Recipe:
    """`mistake` is a fault of the set-up, and `fault` one of a kernel. E08 has a repeat."""

    task: Task
    target: Way
    other: Way
    route: str = "none"
    fault: Fault | None = None
    mistake: str | None = None
    # The module that either concerns.
    module: str = ""
    level: str = "mix"
    steps: tuple[int, ...] = (0,)
