"""Builds a task's model and batches, and cuts a Llama-like model for two ranks."""

from __future__ import annotations

from typing import Any

import torch
import transformers
from torch import nn
from torch.nn import functional

from tools.faultlab.models import SumOverRanks

from .architectures import ARCHITECTURES, IMAGE, LONGEST, VOCABULARY
from .spec import BATCH, Task, Way

_WARM_UP_STEPS = 25


def build(task: Task, way: Way, weights: dict[str, Any] | None, **changes: Any) -> Any:
    shape = ARCHITECTURES[task.model]
    config = transformers.AutoConfig.for_model(task.model, **shape.config | changes)
    config.use_cache = False
    options = {"attn_implementation": way.attention}
    if "experts" in shape.traits:
        options["experts_implementation"] = "grouped_mm" if way.grouped_experts else "eager"
    torch.manual_seed(task.seed)
    model = getattr(transformers, f"AutoModelFor{shape.head}").from_config(config, **options)
    if weights:
        model.load_state_dict(weights)
    return model


def warmed_up(task: Task) -> dict[str, Any]:
    """A little training first: fresh weights give flat attention and unrealistic gradients."""
    model = build(task, Way(), None)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    for step in range(_WARM_UP_STEPS):
        model(**collate(task, Way(), samples(task, 1000 + step))).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return model.state_dict()


def samples(task: Task, step: int) -> list[dict[str, Any]]:
    """Counting sequences with some noise, so that there is something to learn."""
    source = torch.Generator().manual_seed(task.seed * 10_000 + step)

    def number(low: int, high: int) -> int:
        return int(torch.randint(low, high, (), generator=source))

    found = []
    for _ in range(BATCH):
        kind = number(0, 2)
        if task.model == "vit":
            image = torch.randn(3, IMAGE, IMAGE, generator=source) + 0.03 * kind
            found.append({"pixel_values": image, "label": kind})
            continue
        length = LONGEST if task.padding == "none" else number(12, LONGEST - 4)
        tokens = (number(0, VOCABULARY) + torch.arange(length) * (1 + kind)) % (VOCABULARY - 3) + 3
        noisy = torch.rand(length, generator=source) < 0.2
        tokens[noisy] = torch.randint(3, VOCABULARY, (length,), generator=source)[noisy]
        found.append({"input_ids": tokens, "label": kind})
    return found


def collate(task: Task, way: Way, batch: list[dict[str, Any]]) -> dict[str, Any]:
    classes = torch.tensor([sample["label"] for sample in batch])
    if task.model == "vit":
        return {"pixel_values": torch.stack([s["pixel_values"] for s in batch]), "labels": classes}
    rows = [sample["input_ids"].tolist() for sample in batch]
    length = LONGEST if way.static_padding else max(map(len, rows))
    pads = [[0] * (length - len(row)) for row in rows]
    rows = [p + r if task.padding == "left" else r + p for r, p in zip(rows, pads, strict=True)]
    # A loss on a row's first token would be read off the padding before it.
    labels = [[t if t and b else -100 for b, t in zip([0, *r], r, strict=False)] for r in rows]
    return {
        "input_ids": torch.tensor(rows),
        "attention_mask": torch.tensor([[int(token > 0) for token in row] for row in rows]),
        "labels": classes if task.model == "bert" else torch.tensor(labels),
    }


class ColumnParallelLinear(nn.Linear):
    def forward(self, x: Any) -> Any:
        return functional.linear(SumOverRanks.apply(x, False), self.weight, self.bias)


class RowParallelLinear(nn.Linear):
    def forward(self, x: Any) -> Any:
        return SumOverRanks.apply(functional.linear(x, self.weight, None), True)


def shard_tensors(model: Any, rank: int) -> None:
    for name, module in model.model.layers.named_modules():
        if isinstance(module, nn.Linear):
            by_rows = name.endswith(("o_proj", "down_proj"))
            module.__class__ = RowParallelLinear if by_rows else ColumnParallelLinear
            for parameter in module.parameters():
                parameter.data = parameter.data.chunk(2, int(by_rows))[rank].clone()


def keep_stage(model: Any, rank: int) -> None:
    """Each stage numbers its layers from 0, as Megatron's do."""
    model.model.layers = nn.ModuleList([model.model.layers[rank]])
    if rank == 0:
        model.model.norm = nn.Identity()
