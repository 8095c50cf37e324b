"""Random recipes, and the records that a right diagnosis of each may name."""

from __future__ import annotations

import dataclasses
import json
import random
from pathlib import Path
from typing import Any

from tools.faultlab.spec import Fault

from .architectures import ARCHITECTURES
from .spec import Recipe, Task, Way

_ROUTES = ["none"] * 8 + ["E01"] * 6 + ["E02"] * 4 + ["E04", "E08"]


def draw(seed: int) -> Recipe:
    rng = random.Random(seed)
    route, model = rng.choice(_ROUTES), rng.choice(list(ARCHITECTURES))
    traits = ARCHITECTURES[model].traits
    paddings = ["right"] * 3 + ["none"] * 2 + ["left"] * ("rope" in traits)
    task = Task(
        model,
        precision=rng.choice(["fp32", "fp32", "bf16", "autocast"]),
        lora="lora" in traits and rng.random() < 0.2,
        padding="none" if model == "vit" else rng.choice(paddings),
        learning_rate=rng.choice([2e-5, 1e-4, 2e-4]),
        seed=seed,
    )
    target, other = _ways(rng, task)
    level, steps = rng.choice(["mix"] * 4 + ["L0", "L1"]), rng.choice([(0,), (0, 1)])
    recipe = Recipe(task, target, target if route == "E08" else other, route, level=level)
    recipe = dataclasses.replace(recipe, steps=steps)
    if route == "none":
        return recipe
    mistakes = _mistakes(recipe)
    if mistakes and rng.random() < 0.3:
        mistake, module = rng.choice(mistakes)
        return dataclasses.replace(recipe, mistake=mistake, module=module.format(rng.randrange(2)))
    return _with_kernel_fault(rng, recipe)


def _ways(rng: random.Random, task: Task) -> tuple[Way, Way]:
    traits = ARCHITECTURES[task.model].traits
    layouts = [("none", "none")] * 6 + [("ddp", "none")] * 2 + [("ddp", "ddp")]
    if "shardable" in traits and not task.lora:
        layouts += [("tensor", "none"), ("pipeline", "none")] * 4
    ours, theirs = rng.choice(layouts)
    target, other = (
        Way(
            attention=rng.choice(["sdpa", "eager"]),
            micro_batches=rng.choice([1, 1, 1, 2]),
            parallel=parallel,
            checkpointing=parallel in ("none", "ddp") and rng.random() < 0.15,
            grouped_experts="experts" in traits and rng.random() < 0.5,
            fused_optimizer=rng.random() < 0.5,
        )
        for parallel in (ours, theirs)
    )
    static = task.padding == "right" and rng.random() < 0.15
    return dataclasses.replace(target, static_padding=static, split_sums=rng.random() < 0.6), other


def _mistakes(recipe: Recipe) -> list[tuple[str, str]]:
    task, target = recipe.task, recipe.target
    shape = ARCHITECTURES[task.model]
    if target.parallel not in ("none", "ddp") or task.lora or recipe.level == "L1":
        return []
    leaf = f"{shape.layer}.{shape.calls[0][1]}"
    possible = {
        "E01": [
            ("weights", leaf, True),
            ("rope", "model.rotary_emb", "rope" in shape.traits),
            ("mask", f"{shape.layer.format(0)}.{shape.attention}", task.model == "bert"),
            ("labels", "", recipe.level == "mix" and shape.head == "CausalLM"),
        ],
        "E02": [
            ("untied", "lm_head", "tied" in shape.traits),
            ("unreduced", leaf, target.parallel == "ddp" and recipe.level == "mix"),
        ],
    }
    found = [(name, module) for name, module, fits in possible.get(recipe.route, ()) if fits]
    return [one for one in found if one[0] != "mask" or task.padding != "none"]


def _with_kernel_fault(rng: random.Random, recipe: Recipe) -> Recipe:
    task, route, shape = recipe.task, recipe.route, ARCHITECTURES[recipe.task.model]
    phase = {"E01": "forward", "E02": "backward"}.get(route) or rng.choice(["forward", "backward"])
    attention = "scaled_dot_product_attention" if recipe.target.attention == "sdpa" else "softmax"
    op, module = rng.choice([*shape.calls, (attention, shape.attention)])
    # Nothing flows back through a frozen first layer.
    layer = 1 if task.lora and phase == "backward" else rng.randrange(2)
    kind = {"E04": rng.choice(["nan", "inf"]), "E08": "jitter"}.get(route, "scale")
    sizes = [0.003, 0.02, 0.05, 0.2] if task.precision == "fp32" else [0.04, 0.1, 0.3]
    size = rng.choice(sizes) * rng.choice([1, -1])
    fault = Fault(kind, op, phase=phase, step=rng.choice([0, *recipe.steps]), size=size)
    return dataclasses.replace(recipe, fault=fault, module=f"{shape.layer.format(layer)}.{module}")


def label(recipe: Recipe, struck: dict[int, dict[str, Any]], case: Path) -> dict[str, Any]:
    """The truth about a case, from where the fault was put and never from a diagnosis."""
    truth: dict[str, Any] = {"route": recipe.route, "step": None, "rank": None, "gate": None}
    if recipe.route == "none":
        return truth | {"accept": []}
    step, rank = recipe.fault.step if recipe.fault else 0, min(struck, default=0)
    folder = sorted((case / "target" / "dump" / f"step{step}").iterdir())[rank]
    keys = list(json.loads((folder / "dump.json").read_text())["data"])
    parents = json.loads((folder / "construct.json").read_text())
    if recipe.fault:
        accept = _struck_records(recipe, struck[rank], keys)
    else:
        accept = _mistaken_records(recipe, keys, parents)
        truth["not_cause"] = "kernel"
    return truth | {"step": step, "rank": rank if len(struck) == 1 else None, "accept": accept}


def _of_module(keys: list[str], module: str) -> list[str]:
    return [key for key in keys if key.rsplit(".", 3)[0].endswith(f".{module}")]


def _struck_records(recipe: Recipe, struck: dict[str, Any], keys: list[str]) -> list[str]:
    """The call, or its module. A backward record may cover only a view, or not be recorded."""
    assert recipe.fault
    phase = recipe.fault.phase
    own = [key for api in struck["apis"] if (key := f"{api}.{phase}") in keys]
    module = _of_module(keys, struck["module"])
    if recipe.level == "L0" and recipe.fault.op in ("softmax", "scaled_dot_product_attention"):
        # No record holds the call alone, so the first one after it is right too.
        inside = [key for key in keys if f".{struck['module']}." in key and key not in module]
        called = [key.rsplit(".", 2)[0] for key in inside if ".forward." in key]
        is_last = {key: key.startswith(called[-1]) for key in inside}
        module += [key for key in inside if is_last[key] == (phase == "forward")]
    if phase == "forward":
        return own + [key for key in module if ".forward." in key]
    accept = own + [key for key in module if ".forward." not in key]
    if recipe.level == "L1" and recipe.fault.op == "linear":
        return [later for key in own for later in keys[keys.index(key) :][:9]]
    return accept


def _mistaken_records(recipe: Recipe, keys: list[str], parents: dict[str, Any]) -> list[str]:
    if recipe.mistake == "labels":
        return [key for key in keys if "cross_entropy" in key and key.endswith("forward")]
    module = _of_module(keys, recipe.module)
    if recipe.mistake == "untied":
        tables = [key for key in keys if "Embedding.parameters_grad" in key]
        return [key for key in module + tables if "parameters_grad" in key]
    if recipe.mistake == "unreduced":
        return [key for key in module if "_grad" in key] + [k for k in keys if "_norm.0.f" in k]
    forward = [key for key in module if ".forward." in key]
    return forward + [key for key in keys if parents.get(key) in forward]
