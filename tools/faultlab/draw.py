"""Random recipes, and the records that a right diagnosis of each may name."""

from __future__ import annotations

import dataclasses
import json
import random
from pathlib import Path
from typing import Any

from .spec import Capture, Fault, Job, Recipe

_ROUTES = ["none"] * 7 + ["E01"] * 5 + ["E02"] * 3 + ["E04"] * 3 + ["E08"] * 2 + ["unsupported"]


def draw(seed: int, most_ranks: int = 4) -> tuple[Recipe, str]:
    """A recipe and its true route."""
    rng = random.Random(seed)
    route, job = rng.choice(_ROUTES), _job(rng, seed, most_ranks)
    summaries = ["md5"] if route == "E08" else ["statistics"] * 4 + ["md5", "tensor"]
    capture = Capture(
        level=rng.choice(["mix", "mix", "L0", "L1"]),
        summary=rng.choice(summaries),
        steps=rng.choice([(0, 1), (0, 1), (0, 1, 2)]),
        with_optimizer=rng.random() < 0.15,
        log_format=rng.choice(["megatron", "hf"]),
    )
    roles = {"E04": ("target",), "E08": ("target", "repeat")}.get(route, ("target", "golden"))
    if route == "none" and capture.summary == "md5":
        roles += ("repeat",)
    faults = () if route == "none" else (_fault(rng, route, job, capture),)
    return Recipe(job, capture, faults, roles, unfused_golden=rng.random() < 0.6), route


def _job(rng: random.Random, seed: int, most_ranks: int) -> Job:
    model = rng.choice(["llama", "gpt", "moe", "conv"])
    splits = ["data", "pipeline"] + (["tensor"] if model in ("llama", "gpt") else [])
    optimizer = rng.choice(["adamw", "adamw", "adamw", "sgd"])
    return Job(
        model=model,
        dtype=rng.choice(["fp32", "fp32", "bf16", "bf16", "fp16"]),
        num_layers=rng.choice([1, 2, 2, 3]),
        hidden_size=rng.choice([16, 32, 64]),
        seq_length=rng.choice([8, 16, 24]),
        attention=rng.choice(["eager", "baddbmm", "sdpa"]),
        fused_norm=rng.random() < 0.3,
        recompute=rng.random() < 0.1,
        parallel=rng.choice(splits),
        world_size=rng.choice([size for size in (1, 1, 1, 2, 2, 3, 4) if size <= most_ranks]),
        optimizer=optimizer,
        lr=1e-3 if optimizer == "adamw" or model == "conv" else 0.1,
        seed=seed,
    )


def _fault(rng: random.Random, route: str, job: Job, capture: Capture) -> Fault:
    if route == "unsupported":
        return Fault("update")
    phase = {"E01": "forward", "E02": "backward"}.get(route) or rng.choice(["forward", "backward"])
    op, calls = rng.choice(_targets(job, capture.level))
    call = rng.randrange(calls)
    if job.recompute and phase == "backward":
        # A recomputed call has another counter than the first, so strike outside the layers.
        op, call = "embedding" if job.model != "conv" else "conv2d", 0
    first_stage = job.recompute and phase == "backward" and job.parallel == "pipeline"
    rank = 0 if first_stage else rng.randrange(job.world_size)
    fault = Fault("scale", op, call, phase, step=rng.choice([0, 0, 1]), rank=rank)
    if route in ("E04", "E08"):
        # A ReLU would swallow -inf, and leave nothing wrong to find.
        values = ["nan", "inf"] + ["-inf"] * (op != "batch_norm")
        kind = "jitter" if route == "E08" else rng.choice(values)
        return dataclasses.replace(fault, kind=kind)
    kinds = ["scale", "scale", "shift", "coarse"]
    kinds += ["permute"] if capture.summary == "tensor" and phase == "forward" else []
    kinds += ["data"] if phase == "forward" else []
    kinds += ["weights"] * 2 if phase == "forward" and op == "conv2d" else []
    kind = rng.choice(kinds)
    if kind == "data":
        return Fault("data", step=fault.step, rank=rank if job.parallel == "data" else 0)
    sizes = [0.003, 0.01, 0.05, 0.3] if job.dtype == "fp32" else [0.04, 0.1, 0.3]
    step = 0 if kind == "weights" else fault.step
    return dataclasses.replace(fault, kind=kind, size=rng.choice(sizes), step=step)


def _targets(job: Job, level: str) -> list[tuple[str, int]]:
    """Operators with their number of calls; at L0 only those that are a module's whole work."""
    layers = job.num_layers
    if job.model == "conv":
        return [("conv2d", 2 * layers), ("batch_norm", 2 * layers)]
    targets = [("linear", 6 * layers)]
    if job.model == "gpt":
        targets.append(("layer_norm", 2 * layers))
    if level != "L0":
        targets.append(("gelu" if job.model == "gpt" else "silu", layers))
        fused = job.attention == "sdpa"
        targets.append(("scaled_dot_product_attention" if fused else "softmax", layers))
        if job.model != "gpt" and not job.fused_norm:
            targets.append(("rsqrt", 2 * layers))
    return targets


def label(recipe: Recipe, route: str, struck: dict[str, str], case: Path) -> dict[str, Any]:
    """The truth about a case, from where the fault was put and never from a diagnosis."""
    truth: dict[str, Any] = {"route": route, "step": None, "rank": None, "accept": [], "gate": None}
    if route in ("none", "unsupported"):
        return truth
    fault = recipe.faults[0]
    step = case / "target" / "dump" / f"step{fault.step}"
    folder = step / f"rank{fault.rank}" if recipe.job.world_size > 1 else next(step.iterdir())
    keys = list(json.loads((folder / "dump.json").read_text())["data"])
    accept = keys[:1] if fault.kind == "data" else _records_of(fault, struck, keys)
    return truth | {"step": fault.step, "rank": fault.rank, "accept": accept}


def _records_of(fault: Fault, struck: dict[str, str], keys: list[str]) -> list[str]:
    own = f"{struck['api']}.{fault.phase}"
    in_module = [key for key in keys if key.rsplit(".", 3)[0] == f"Module.{struck['module']}"]
    if fault.phase == "forward":
        return [own] if own in keys else in_module[:1]
    of_module = [key for key in in_module if ".forward." not in key]
    if own not in keys:
        return of_module
    if fault.op != "linear":
        return [own]
    # linear's own backward record may cover only a view; the fault then shows in what follows.
    return [own, *(of_module or keys[keys.index(own) + 1 :][:8])]
