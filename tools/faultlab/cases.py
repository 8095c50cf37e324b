"""Runs a recipe's jobs and lays their files out as a precision case."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import multiprocessing
import os
import tempfile
from importlib import metadata
from pathlib import Path

import torch
import yaml
from torch import distributed

from . import kernels
from .spec import Job, Recipe
from .train import train

_JOB_SECONDS = 180


def make_case(recipe: Recipe, folder: Path) -> None:
    _load_msprobe()
    for role in recipe.roles:
        job = recipe.job
        if role == "golden" and recipe.unfused_golden:
            job = dataclasses.replace(job, attention="eager", fused_norm=False)
        run = folder / role
        _describe(job, run)
        _launch(recipe, job, role, run / "train.log", None)
        _launch(recipe, job, role, run / "dump.log", run / "dump")
    (folder / "case.yaml").write_text("skill: precision\n")


@functools.cache
def _load_msprobe() -> None:
    """Once, in the parent: every job is a fork, which saves seconds of imports each."""
    torch.set_num_threads(1)
    importlib.import_module("torch._dynamo")
    kernels.install()
    importlib.import_module("msprobe.pytorch")


def _describe(job: Job, run: Path) -> None:
    node = run / "env" / "node0"
    node.mkdir(parents=True)
    (run / "config.yaml").write_text(yaml.safe_dump(dataclasses.asdict(job), sort_keys=False))
    (node / "env.txt").write_text(f"WORLD_SIZE={job.world_size}\nOMP_NUM_THREADS=1\n")
    packages = ("mindstudio-probe", "numpy", "torch")
    (node / "pip_freeze.txt").write_text("".join(f"{p}=={metadata.version(p)}\n" for p in packages))


def _launch(recipe: Recipe, job: Job, role: str, log: Path, dump: Path | None) -> None:
    log.write_text("")
    with tempfile.TemporaryDirectory() as scratch:
        ranks = [
            multiprocessing.get_context("fork").Process(
                target=_run_rank, args=(recipe, job, role, rank, log, dump, Path(scratch))
            )
            for rank in range(job.world_size)
        ]
        for process in ranks:
            process.start()
        for process in ranks:
            process.join(_JOB_SECONDS)
            process.kill()
        if any(process.exitcode != 0 for process in ranks):
            raise RuntimeError(f"the {role} job failed; see {log}")


def _run_rank(
    recipe: Recipe, job: Job, role: str, rank: int, log: Path, dump: Path | None, scratch: Path
) -> None:
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    if job.world_size > 1:
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        store = (scratch / "store").as_uri()
        distributed.init_process_group("gloo", store, rank=rank, world_size=job.world_size)
    if role != "golden":
        kernels.DEVICE.split_sums = True
        kernels.DEVICE.faults = tuple(
            fault for fault in recipe.faults if fault.rank == rank or fault.kind == "update"
        )
    train(job, recipe.capture, rank, dump)
    if job.world_size > 1:
        distributed.barrier()
