"""The helper for a training script. It imports only the standard library, torch and msprobe.

capture = Capture()              # before the model is built
for batch in batches:
    with capture.step(model):    # around the forward and backward pass
        ...
"""

from __future__ import annotations

import atexit
import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _device, _node, _widening
from ._dumping import Dumper
from ._marks import Mark
from ._perturbing import Perturber
from ._plan import Plan

__all__ = ["Capture"]


class Capture:
    """Does what the case asks of this job. In a job that no case started, it only picks `device`.

    `device` is the rank's NPU, else its GPU, else the CPU.
    """

    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self.device: Any = _device.pick(self._torch)
        self._plan = plan = Plan.from_environment()
        self._mark: Mark | None = None
        self._dumper: Dumper | None = None
        self._widener: _widening.Widener | None = None
        self._process = os.getpid()
        if plan is None:
            return
        if plan.deterministic:
            _device.order_reductions(self.device.type)
        if plan.deterministic or plan.deterministic_algorithms:
            _device.use_deterministic_algorithms(self._torch, self.device.type)
        self._seed()
        if plan.widen:
            # Before msprobe loads, so that its records look the same as without.
            self._widener = _widening.Widener(self._torch, plan.widen)
        if plan.dump:
            self._dumper = Dumper(plan.dump, Path(plan.out))
        atexit.register(self._at_exit)

    @contextlib.contextmanager
    def step(self, model: Any) -> Iterator[None]:
        """One optimizer step, with all its micro-batches. `model` is a module or a list of them."""
        if self._plan is None:
            yield
            return
        # Not earlier: the rank is known only once the process group is.
        mark = self._mark = self._mark or self._begin(self._plan, model)
        if self._dumper:
            self._dumper.start(model)
        try:
            yield
        finally:
            # Also when the step raises on a NaN: that is the dump one wants.
            if self._dumper and (files := self._dumper.stop(mark.steps, mark.rank)):
                mark.add(files)
                mark.write()
        mark.steps += 1

    def finish(self) -> None:
        """Marks this rank complete. Needed only where a process ends without running `atexit`."""
        if self._mark:
            self._mark.widened_calls = self._widener.calls if self._widener else 0
            self._mark.complete = True
            self._mark.write()

    def _seed(self) -> None:
        if self._plan and self._plan.seed is not None:
            _device.seed(self._torch, self.device.type, self._plan.seed)

    def _begin(self, plan: Plan, model: Any) -> Mark:
        if self._widener:
            self._widener.attach(model)
        if plan.perturb:
            Perturber(self._torch, model)
        rank, world_size = _device.rank_and_world_size(self._torch)
        mark = Mark(plan, rank, world_size, _node.name(world_size), self.device.type)
        folder = Path(plan.out, "env", mark.node)
        if _device.local_rank() == 0 and _claims(folder):
            facts = _node.facts_in_process(self.device.type)
            mark.add(_node.write(folder, facts, _node.hashes(_to_hash(plan)), sys.argv))
        mark.write()
        return mark

    def _at_exit(self) -> None:
        crashed = hasattr(sys, "last_value")
        if os.getpid() == self._process and not crashed:
            self.finish()


def _claims(folder: Path) -> bool:
    """Where no launcher numbers the ranks of a node, the first to arrive describes it."""
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        return False
    return True


def _to_hash(plan: Plan) -> list[Path]:
    script = Path(sys.argv[0])
    return [*([script] if script.is_file() else []), *map(Path, plan.hash)]
