"""One rank's job: under the Trainer, or in a loop of ours for tensor and pipeline parallelism."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from torch import distributed

from tools.faultlab.kernels import DEVICE

from . import models
from .architectures import ARCHITECTURES
from .spec import BATCH, Recipe, Way

STEPS = 3


class _Dumping(transformers.TrainerCallback):
    def __init__(self, recipe: Recipe, dump: Path, scratch: Path, rank: int) -> None:
        from msprobe.pytorch import PrecisionDebugger

        summary = "md5" if recipe.route == "E08" else "statistics"
        config = {"task": "statistics", "dump_path": str(dump), "level": recipe.level, "rank": []}
        config |= {"step": list(recipe.steps), "statistics": {"summary_mode": summary}}
        path = scratch / f"msprobe{rank}.json"
        path.write_text(json.dumps(config))
        self.debugger, self.step = PrecisionDebugger(config_path=str(path)), 0

    def on_step_begin(self, *_: Any, model: Any, **__: Any) -> None:
        DEVICE.begin(self.step)
        self.debugger.start(model)

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.debugger.stop()
        self.debugger.step()
        self.step += 1


def train(recipe: Recipe, role: str, weights: Any, rank: int, dump: Path, scratch: Path) -> None:
    task, way = recipe.task, recipe.target if role == "target" else recipe.other
    mistake = recipe.mistake if role == "target" else None
    changes = {"tie_word_embeddings": False} if mistake == "untied" else {}
    model = models.build(task, way, weights, **changes)
    _make_mistake(model, mistake, recipe.module)
    if task.precision == "bf16":
        for parameter in model.parameters():
            parameter.data = parameter.data.bfloat16()
    struck = dict(model.named_modules()).get(recipe.module)
    if task.lora:
        model = peft.get_peft_model(model, peft.LoraConfig(target_modules=["q_proj", "v_proj"]))
    elif way.parallel == "tensor":
        models.shard_tensors(model, rank)
    elif way.parallel == "pipeline":
        models.keep_stage(model, rank)
    DEVICE.module_names = {id(module): name for name, module in model.named_modules()}
    DEVICE.only_in = DEVICE.module_names.get(id(struck), "-")
    data = [sample for step in range(STEPS) for sample in models.samples(task, step)]
    collate = functools.partial(_collate, recipe, way, mistake)
    dumping = _Dumping(recipe, dump, scratch, rank)
    by_hand = recipe.target.parallel in ("tensor", "pipeline")
    if by_hand:
        _own_loop(recipe, way, model, [collate(b) for b in _cut(data, way)], dumping, rank)
    else:
        trainer = transformers.Trainer(
            model, _arguments(recipe, way, scratch), collate, data, callbacks=[dumping]
        )
        # A classifier takes the count of tokens and ignores it, so its losses would be summed.
        trainer.model_accepts_loss_kwargs = ARCHITECTURES[task.model].head == "CausalLM"
        trainer.train()


def _make_mistake(model: Any, mistake: str | None, module: str) -> None:
    if mistake == "weights":
        model.get_submodule(module).weight.data.mul_(1.05)
    elif mistake == "rope":
        model.get_submodule(module).inv_freq.pow_(1.5)
    elif mistake == "unreduced":
        model._ddp_params_and_buffers_to_ignore = [f"{module}.weight"]


def _collate(recipe: Recipe, way: Way, mistake: str | None, samples: Any) -> dict[str, Any]:
    batch = models.collate(recipe.task, way, samples)
    if mistake == "mask":
        del batch["attention_mask"]
    elif mistake == "labels":
        batch["labels"] = batch["labels"].flip(0)
    if recipe.task.precision == "bf16" and "pixel_values" in batch:
        batch["pixel_values"] = batch["pixel_values"].bfloat16()
    return batch


def _arguments(recipe: Recipe, way: Way, scratch: Path) -> Any:
    return transformers.TrainingArguments(
        str(scratch),
        per_device_train_batch_size=BATCH // way.micro_batches // way.world_size,
        gradient_accumulation_steps=way.micro_batches,
        gradient_checkpointing=way.checkpointing,
        gradient_checkpointing_kwargs=_recomputing(way),
        learning_rate=recipe.task.learning_rate,
        optim="adamw_torch_fused" if way.fused_optimizer else "adamw_torch",
        bf16=recipe.task.precision == "autocast",
        train_sampling_strategy="sequential",
        max_steps=STEPS,
        logging_steps=1,
        save_strategy="no",
        use_cpu=True,
        disable_tqdm=True,
        remove_unused_columns=False,
        ddp_find_unused_parameters=False,
    )


def _recomputing(way: Way) -> dict[str, bool]:
    """Once a recomputation has stopped early, msprobe records no later micro-batch."""
    return {"use_reentrant": False, "early_stop": way.micro_batches == 1}


def _cut(data: list[Any], way: Way) -> list[list[Any]]:
    size = BATCH // way.micro_batches
    return [data[start : start + size] for start in range(0, len(data), size)]


def _own_loop(
    recipe: Recipe, way: Way, model: Any, batches: list[Any], dumping: _Dumping, rank: int
) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), lr=recipe.task.learning_rate)
    autocast = torch.autocast("cpu", enabled=recipe.task.precision == "autocast")
    if way.checkpointing:
        model.gradient_checkpointing_enable(_recomputing(way))
    for step in range(STEPS):
        own = batches[step * way.micro_batches :][: way.micro_batches]
        count = sum(int((batch["labels"][:, 1:] >= 0).sum()) for batch in own)
        dumping.on_step_begin(model=model)
        losses = [_pass(model, way, batch, count, autocast, rank) for batch in own]
        dumping.on_step_end()
        optimizer.step()
        optimizer.zero_grad()
        if rank == way.world_size - 1:
            print({"loss": sum(losses), "epoch": step}, flush=True)


def _pass(model: Any, way: Way, batch: Any, count: int, autocast: Any, rank: int) -> float:
    staged = way.parallel == "pipeline"
    if staged and rank == 0:
        with autocast:
            out = model.model(batch["input_ids"], batch["attention_mask"]).last_hidden_state
        distributed.send(out.detach(), 1)
        distributed.recv(gradient := torch.empty(out.shape, dtype=out.dtype), 1)
        out.backward(gradient)
        return 0.0
    if staged:
        shape = (*batch.pop("input_ids").shape, model.config.hidden_size)
        distributed.recv(received := torch.empty(shape, dtype=model.dtype), 0)
        batch["inputs_embeds"] = received.requires_grad_()
    with autocast:
        loss = model(**batch, num_items_in_batch=count).loss
    loss.backward()
    if staged:
        distributed.send(received.grad, 0)
    return loss.item()
