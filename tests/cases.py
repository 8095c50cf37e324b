"""Builds case folders, and runs their checks without pytest in between."""

import functools
import math

import yaml

from pytest_ascend_diag._runner.registry import standalone_registry
from pytest_ascend_diag.testing import SampleCase

from .dumps import NAN, SILU, network

LOSSES = [2.512345, 2.412345, 2.312345, 2.212345]


@functools.cache
def registry():
    return standalone_registry(installed_plugins=False)


def megatron(losses=LOSSES, norms=None, first=1, more=""):
    lines = []
    for index, loss in enumerate(losses):
        norm = norms[index] if norms else 1.234 if math.isfinite(loss) else NAN
        shown = f" lm loss: {loss:.6E} |" if loss > 0 else ""
        lines.append(f" iteration {first + index:6}/ 99 |{shown} grad norm: {norm:.3f} |{more}\n")
    return "".join(lines)


def off_from(step, factor=1.05):
    return megatron([loss * (factor if i >= step else 1) for i, loss in enumerate(LOSSES)])


class CaseFolder(SampleCase):
    def __init__(self, path):
        super().__init__(path, "precision")

    def file(self, name, content):
        return self.write(name, content)

    def dump(self, role, records=None, step=0, rank=None):
        producer = "proc77" if rank is None else f"rank{rank}"
        (records or network()).write(self.path / role / "dump" / f"step{step}" / producer)
        return self

    def logs(self, role, plain=None, instrumented=None):
        plain = plain or megatron()
        return self.file(f"{role}/train.log", plain).file(f"{role}/dump.log", instrumented or plain)

    def config(self, role, **values):
        return self.file(f"{role}/config.yaml", yaml.safe_dump(values))

    def node(self, role, name, content, node="node0"):
        return self.file(f"{role}/env/{node}/{name}", content)

    def healthy(self):
        for role in ("target", "repeat", "golden"):
            self.dump(role).logs(role)
        return self

    def mismatch(self, key=SILU):
        self.healthy()
        for role in ("target", "repeat"):
            self.dump(role, network().spoil(key, 1.05))
        return self

    def nan(self):
        return self.dump("target", network().spoil(SILU, NAN)).logs("target", off_from(0, NAN))

    def unrepeatable(self):
        return self.healthy().dump("repeat", network().spoil(SILU, 1 + 1e-7))

    def place(self):
        """Route, and the first candidate's record and cause."""
        verdict = self.verdict()
        first = next(iter(verdict["candidates"]), {})
        return verdict["route"], first.get("api"), first.get("cause")
