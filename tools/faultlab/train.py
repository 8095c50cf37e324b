"""One rank's training loop."""

from __future__ import annotations

import json
import math
import os
from pathlib import Path
from typing import Any

import torch
from torch import distributed
from torch.nn import functional

from .kernels import DEVICE
from .models import VOCABULARY, Network
from .spec import Capture, Job

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def train(job: Job, capture: Capture, rank: int, dump: Path | None) -> None:
    """Prints a log line per step on the last rank, and dumps to `dump` if given."""
    model = _build(job, rank)
    masters = [p.detach().float().clone() for p in model.parameters()]
    too_long = any(fault.kind == "update" for fault in DEVICE.faults)
    optimizer = torch.optim.AdamW(masters, lr=job.lr * (3 if too_long else 1))
    batches = [_batch(job, step) for step in range(job.train_iters)]
    debugger = _debugger(capture, dump) if dump else None
    for step, (labels, inputs) in enumerate(batches):
        DEVICE.begin(step)
        model.zero_grad()
        if debugger:
            debugger.start(model)
        loss = functional.cross_entropy(model(inputs).flatten(0, -2).float(), labels.flatten())
        loss.backward()
        norm = _reduce_gradients(model, job, masters)
        if debugger:
            debugger.stop()
            debugger.step()
        optimizer.step()
        for parameter, master in zip(model.parameters(), masters, strict=True):
            parameter.data.copy_(master)
        if rank == job.world_size - 1:
            print(_log_line(job, capture, step, loss.item(), norm.item()), flush=True)


def _build(job: Job, rank: int) -> Any:
    torch.manual_seed(job.seed)
    model = Network(job)
    DEVICE.module_names = {id(module): name for name, module in model.named_modules()}
    if job.world_size > 1:
        torch.manual_seed(job.seed + 100 + rank)
        for name, module in model.named_modules():
            if ".mlp." in name and name.endswith("_proj"):
                module.reset_parameters()
    return model.to(DTYPES[job.dtype])


def _batch(job: Job, step: int) -> list[Any]:
    """Labels and tokens."""
    source = torch.Generator().manual_seed(job.seed * 1000 + step)
    shape = job.micro_batch_size, job.seq_length
    return [torch.randint(VOCABULARY, shape, generator=source) for _ in range(2)]


def _reduce_gradients(model: Any, job: Job, masters: list[Any]) -> Any:
    bucket = torch.cat([p.grad.float().flatten() for p in model.parameters()])
    for master, grad in zip(masters, bucket.split([m.numel() for m in masters]), strict=True):
        master.grad = grad.view(master.shape)
    total = bucket.square().sum()
    if job.world_size > 1:
        distributed.all_reduce(total)
    return total.sqrt()


def _debugger(capture: Capture, dump: Path) -> Any:
    from msprobe.pytorch import PrecisionDebugger

    task = "tensor" if capture.summary == "tensor" else "statistics"
    options: dict[str, Any] = {"scope": [], "list": [], "data_mode": ["all"]}
    if task == "statistics":
        options["summary_mode"] = capture.summary
    config = {"task": task, "dump_path": str(dump), "level": capture.level, task: options}
    path = dump.with_name(f"msprobe-{os.getpid()}.json")
    path.write_text(json.dumps(config | {"rank": [], "step": list(capture.steps)}))
    debugger = PrecisionDebugger(config_path=str(path))
    path.unlink()
    return debugger


def _log_line(job: Job, capture: Capture, step: int, loss: float, norm: float) -> str:
    # Each format hides a NaN loss the way its framework does.
    if capture.log_format == "hf":
        shown = round(loss, 4) if math.isfinite(loss) else 0.0
        return str({"loss": shown, "grad_norm": norm, "learning_rate": job.lr, "epoch": 0.01})
    loss_field = f" lm loss: {loss:.6E} |" if loss > 0 else ""
    return (
        f" iteration {step + 1:8}/{job.train_iters:8} | learning rate: {job.lr:.6E} |{loss_field}"
        f" loss scale: 1.0 | grad norm: {norm:.3f} | number of skipped iterations:   0 |"
    )
