"""Runs a recipe's two jobs and lays their files out as a precision case."""

from __future__ import annotations

import functools
import gc
import importlib
import json
import multiprocessing
import os
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from tools.faultlab import kernels

from . import models
from .spec import Recipe, Way
from .train import train

_JOB_SECONDS = 600


def make_case(recipe: Recipe, folder: Path) -> dict[int, dict[str, Any]]:
    """Writes the case, and returns the calls that were struck, by rank."""
    _load()
    # Imports the architecture here, and not in each fork.
    models.build(recipe.task, Way(), None)
    with tempfile.TemporaryDirectory() as scratch:
        weights = Path(scratch, "weights.pt")
        _wait([_fork(lambda: torch.save(models.warmed_up(recipe.task), weights))], weights)
        struck = _launch(recipe, "target", recipe.target, folder, weights)
        if recipe.route != "E04":
            role = "repeat" if recipe.route == "E08" else "golden"
            _launch(recipe, role, recipe.other, folder, weights)
    (folder / "case.yaml").write_text("skill: precision\n")
    return struck


@functools.cache
def _load() -> None:
    """Once, in the parent: every job is a fork, which saves seconds of imports each."""
    torch.set_num_threads(1)
    for module in ("torch._dynamo", "transformers.trainer"):
        importlib.import_module(module)
    kernels.install()
    importlib.import_module("msprobe.pytorch")
    gc.freeze()


def _fork(work: Any, *arguments: Any) -> Any:
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process


def _wait(processes: list[Any], output: Path) -> None:
    for process in processes:
        process.join(_JOB_SECONDS)
        process.kill()
    if any(process.exitcode != 0 for process in processes):
        raise RuntimeError(f"the job that writes {output} failed")


def _launch(recipe: Recipe, role: str, way: Way, case: Path, weights: Path) -> dict[int, Any]:
    run = case / role
    run.mkdir(parents=True)
    (run / "config.yaml").write_text(f"world_size: {way.world_size}\nlogging_steps: 1\n")
    with tempfile.TemporaryDirectory() as name:
        arguments = recipe, role, way, run, weights, Path(name)
        _wait([_fork(_run_rank, *arguments, r) for r in range(way.world_size)], run / "dump.log")
        return {int(p.stem): json.loads(p.read_text()) for p in Path(name).glob("*.struck")}


def _run_rank(
    recipe: Recipe, role: str, way: Way, run: Path, weights: Path, scratch: Path, rank: int
) -> None:
    output = os.open(run / "dump.log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    if way.world_size > 1:
        ranks = dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank))
        sizes = dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(way.world_size))
        os.environ |= ranks | sizes | {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"}
        store = (scratch / "store").as_uri()
        distributed.init_process_group("gloo", store, rank=rank, world_size=way.world_size)
    kernels.DEVICE.split_sums = way.split_sums
    kernels.DEVICE.faults = (recipe.fault,) if recipe.fault and role != "golden" else ()
    train(recipe, role, torch.load(weights), rank, run / "dump", scratch)
    if kernels.DEVICE.struck:
        (scratch / f"{rank}.struck").write_text(json.dumps(kernels.DEVICE.struck))
    if way.world_size > 1:
        distributed.barrier()
