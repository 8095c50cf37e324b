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
from .models import CHANNELS, IMAGE, VOCABULARY, Network
from .spec import Capture, Job

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def train(job: Job, capture: Capture, rank: int, dump: Path | None) -> None:
    """Prints a log line per step on the last rank, and dumps to `dump` if given."""
    model = _build(job, rank)
    masters = [p.detach().float().clone() for p in model.parameters()]
    make = torch.optim.AdamW if job.optimizer == "adamw" else torch.optim.SGD
    optimizer = make(masters, lr=job.lr * (3 if _has("update") else 1))
    batches = [_batch(job, rank, step) for step in range(job.train_iters)]
    debugger = _debugger(capture, dump) if dump else None
    for step, (inputs, labels) in enumerate(batches):
        DEVICE.begin(step)
        model.zero_grad()
        if debugger:
            debugger.start(model)
        loss = _forward_backward(model, job, rank, inputs, labels)
        norm = _reduce_gradients(model, job, masters)
        if debugger and not capture.with_optimizer:
            debugger.stop()
        optimizer.step()
        if debugger:
            if capture.with_optimizer:
                debugger.stop()
            debugger.step()
        for parameter, master in zip(model.parameters(), masters, strict=True):
            parameter.data.copy_(master)
        if rank == job.world_size - 1:
            print(_log_line(job, capture, step, loss.item(), norm.item()), flush=True)


def _has(kind: str) -> bool:
    return any(fault.kind == kind for fault in DEVICE.faults)


def _build(job: Job, rank: int) -> Any:
    torch.manual_seed(job.seed + (rank if job.parallel == "pipeline" else 0))
    model = Network(job, rank)
    DEVICE.module_names = {id(module): name for name, module in model.named_modules()}
    if job.parallel == "tensor":
        torch.manual_seed(job.seed + 100 + rank)
        for name, module in model.named_modules():
            if ".mlp." in name and name.endswith("_proj"):
                module.reset_parameters()
    for fault in DEVICE.faults:
        if fault.kind == "weights":
            kind = torch.nn.Conv2d if fault.op == "conv2d" else torch.nn.Linear
            owners = [module for module in model.modules() if isinstance(module, kind)]
            owners[fault.call].weight.data.mul_(1 + fault.size)
        elif fault.kind == "argument":
            [m for m in model.modules() if hasattr(m, "eps")][fault.call].eps = fault.size
    return model.to(DTYPES[job.dtype])


def _batch(job: Job, rank: int, step: int) -> tuple[Any, Any]:
    shard = rank if job.parallel == "data" else 0
    source = torch.Generator().manual_seed(job.seed * 1000 + shard * 100 + step)
    conv = job.model == "conv"
    shape = (job.micro_batch_size,) if conv else (job.micro_batch_size, job.seq_length)
    labels = torch.randint(VOCABULARY, shape, generator=source)
    if any(fault.kind == "data" and step >= fault.step for fault in DEVICE.faults):
        source.manual_seed(step + 7)
    if conv:
        images = torch.randn(*shape, 3, IMAGE, IMAGE, generator=source)
        return images.to(DTYPES[job.dtype]), labels
    return torch.randint(VOCABULARY, shape, generator=source), labels


def _forward_backward(model: Any, job: Job, rank: int, inputs: Any, labels: Any) -> Any:
    if not model.first:
        shape = (CHANNELS, IMAGE, IMAGE) if model.conv else (job.seq_length, job.hidden_size)
        inputs = torch.empty(job.micro_batch_size, *shape, dtype=DTYPES[job.dtype])
        distributed.recv(inputs, rank - 1)
        inputs.requires_grad_()
    out = model(inputs)
    if model.last:
        out = functional.cross_entropy(out.flatten(0, -2).float(), labels.flatten())
        out.backward()
    else:
        distributed.send(out.detach(), rank + 1)
        grad = torch.empty(out.shape, dtype=out.dtype)
        distributed.recv(grad, src=rank + 1)
        out.backward(grad)
    if not model.first:
        distributed.send(inputs.grad, dst=rank - 1)
    return out


def _reduce_gradients(model: Any, job: Job, masters: list[Any]) -> Any:
    bucket = torch.cat([p.grad.float().flatten() for p in model.parameters()])
    if job.world_size > 1 and job.parallel == "data":
        distributed.all_reduce(bucket)
        bucket = bucket / job.world_size
    for master, grad in zip(masters, bucket.split([m.numel() for m in masters]), strict=True):
        master.grad = grad.view(master.shape)
    total = bucket.square().sum()
    if job.world_size > 1 and job.parallel != "data":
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
