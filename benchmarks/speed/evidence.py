"""Large dumps, profiles and logs."""

from __future__ import annotations

import json
import random
from pathlib import Path
from typing import Any

from tools.profilelab.cluster import Job
from tools.profilelab.dense import Decoder, pipeline_training
from tools.profilelab.device import EPOCH_NS, LEVEL1, Device

_MODULES = {
    "norm.RMSNorm": ("Tensor.pow", "Tensor.mean", "Torch.rsqrt", "Tensor.__mul__"),
    "attention.Attention": ("Functional.linear", "Torch.matmul", "Functional.softmax"),
    "mlp.MLP": ("Functional.linear", "Functional.silu", "Functional.linear", "Tensor.__add__"),
}


def write_dump(
    folder: Path, records: int, noise: float, fault_at: float | None, factor: float = 1.05
) -> None:
    """`fault_at` is a share of the forward pass. Every result from there on is times `factor`."""
    values, jitter, gain = random.Random(0), random.Random(1), 1.0

    def tensor(weight: bool = False) -> dict[str, Any]:
        scale = values.uniform(0.2, 2) * (1 if weight else gain * (1 + noise * jitter.random()))
        figures = {"Max": 5 * scale, "Min": -5 * scale, "Mean": scale / 99, "Norm": 4096 * scale}
        facts = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [4096, 1, 4096]}
        return facts | figures | {"requires_grad": True}

    data, parents, last = {}, {}, tensor()
    layers = records // (2 * sum(1 + len(apis) for apis in _MODULES.values()))
    for layer in range(layers):
        gain = factor if fault_at is not None and layer >= fault_at * layers else 1.0
        for module, apis in _MODULES.items():
            owner, first, weight = f"Module.layers.{layer}.{module}.forward.0", last, tensor(True)
            for api in apis:
                key, inputs, last = f"{api}.{len(data)}.forward", [last, weight], tensor()
                data[key], parents[key] = {"input_args": inputs, "output": [last]}, owner
            data[owner] = {
                "input_args": [first],
                "output": [last],
                "parameters": {"weight": weight},
            }
    for key in reversed(list(data)):
        inputs, last = [last], tensor()
        data[key.replace("forward", "backward")] = {"input": inputs, "output": [last]}
    folder.mkdir(parents=True)
    (folder / "dump.json").write_text(json.dumps({"level": "mix", "data": data}, indent=1))
    (folder / "construct.json").write_text(json.dumps(parents, indent=1))


def write_table(path: Path, rows: int) -> None:
    """Many steps of about 2,500 kernels, with the 47 columns of a Level1 capture."""
    # Running each step would take minutes, so a few different ones take turns, a second apart.
    devices = [pipeline_training(Device(seed=seed), layers=38) for seed in range(7)]
    tables = [device.table(LEVEL1).splitlines(keepends=True) for device in devices]
    second = EPOCH_NS // 10**9
    with path.open("w") as file:
        file.write(tables[0][0])
        for step in range(rows // len(devices[0].launches) + 1):
            for line in tables[step % len(tables)][1:]:
                later = line.partition(",")[2].replace(f",{second}", f",{second + step}", 1)
                file.write(f"{step},{later}")


def write_step(path: Path, kernels: int) -> None:
    """One training step of 60 layers, with as many micro-batches as it takes."""
    model = Decoder(Device(), layers=60, qk_norm=True)
    while len(model.device.launches) < kernels:
        model.forward(head=False)
        model.device.run("hcom_batchSendRecv_", 300)
        model.backward()
        model.device.run("hcom_batchSendRecv_", 300)
    model.update()
    path.write_text(model.device.table(LEVEL1))


def write_ranks(folder: Path, ranks: int) -> int:
    """The tables of four stages, 500 collectives a rank, and rank 0's kernels. One card is slow."""
    slow = ranks // 2 + 1
    Job(ranks, stages=4, computing={slow: 1.2}, collectives=500).write(folder)
    table = pipeline_training(Device(slowdown=3), layers=38).table(LEVEL1)
    (folder / "rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv").write_text(table)
    return slow


def write_trace(folder: Path, size: int) -> Path:
    """One step's table, beside a trace whose host events all lie in that step and are written out.

    They are the kinds that torch_npu writes with stacks on, and as long: about 220 bytes each.
    """
    device = pipeline_training(Device(), layers=38)
    (folder / "kernel_details.csv").write_text(device.table(LEVEL1))
    start, span = device.launches[0].start, device.now - device.launches[0].start
    frame = "site-packages/torch/nn/modules/module.py(1762): _call_impl"
    operator = {"Sequence number": -1, "Input Dims": "2048,1024", "Call stack": f"{frame};\r\n" * 4}
    call = {"Python id": 8, "Python parent id": 7}
    launch = {"Thread Id": 7, "Mode": "launch", "level": "node", "connection_id": 305}
    kinds = [
        {"ph": "X", "name": "aten::add", "dur": 0.5, "cat": "cpu_op", "args": operator},
        {"ph": "X", "name": frame, "dur": 0.7, "cat": "python_function", "args": call},
        {"ph": "X", "name": "Node@launch", "dur": 0.2, "args": launch},
        {"ph": "s", "bp": "e", "name": "torch_to_npu", "id": EPOCH_NS, "cat": "async_npu"},
        {"ph": "C", "name": "AI Core Freq", "args": {"MHz": 1800}},
    ]
    texts = [json.dumps(kind | {"pid": 4100, "tid": 4100, "ts": "%d.%03d"}) for kind in kinds]
    count = size * len(texts) // sum(len(text) + len("1767225600000000, ") - 3 for text in texts)
    with (path := folder / "trace_view.json").open("w") as file:
        file.write(device.trace().removesuffix("]"))
        for number in range(count):
            file.write(
                ", " + texts[number % len(texts)] % divmod(start + span * number // count, 1000)
            )
        file.write("]")
    return path


def write_logs(folder: Path, ranks: int, size: int) -> None:
    draw = random.Random(0)
    lines = (
        f"[2026-01-05 09:{n // 3000 % 60:02}:{n // 50 % 60:02}] iteration {n}/ 900000 | elapsed "
        f"time per iteration (ms): {draw.uniform(900, 990):.1f} | lm loss: "
        f"{draw.uniform(2, 2.1):.6E} | grad norm: {draw.random():.3f} |\n"
        for n in range(size // ranks // 135)
    )
    healthy = "".join(lines)
    failure = (
        "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB (NPU 0; 60.97 GiB total)\n"
    )
    folder.mkdir()
    for rank in range(ranks):
        (folder / f"rank{rank}.log").write_text(healthy + failure * (rank == ranks // 2))
