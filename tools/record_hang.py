"""Record a real hang of three gloo ranks for the tests: python -m tools.record_hang"""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "triage" / "gloo_hang"
_TIMEOUT = timedelta(seconds=5)


def work(rank: int, store: str) -> None:
    dist.init_process_group("gloo", f"file://{store}", _TIMEOUT, world_size=3, rank=rank)
    pair = dist.new_group([1, 2], _TIMEOUT)
    with suppress(RuntimeError):
        for step in range(3):
            if (rank, step) == (2, 2):
                break
            if rank:
                dist.all_gather([torch.zeros(2), torch.zeros(2)], torch.ones(2), group=pair)
            dist.all_reduce(torch.ones(4))
    # Without stacks, which would name this machine's paths.
    trace = torch._C._distributed_c10d._dump_fr_trace(includeStackTraces=False)
    (FOLDER / f"comm_lib_trace_rank_{rank}").write_bytes(trace)


if __name__ == "__main__":
    os.environ |= {"TORCH_FR_BUFFER_SIZE": "100", "GLOO_SOCKET_IFNAME": "lo"}
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        torch.multiprocessing.spawn(work, (f"{scratch}/store",), nprocs=3)
