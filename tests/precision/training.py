"""For tests that need the real torch and msprobe. Those run in other processes only."""

import atexit
import functools
import importlib.util
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

needs_torch = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("torch", "msprobe"))),
    reason="needs torch and msprobe: make training",
)
NPU_WHEEL = Path(sys.prefix, "torch_npu_wheel")
needs_npu_wheel = pytest.mark.skipif(
    not NPU_WHEEL.is_dir(), reason="needs the unpacked torch_npu wheel: make training"
)
PRELOADING = Path(__file__).with_name("preloading")
# What torchrun and msprobe import. msprobe itself must load after a job has replaced operators.
SLOW_IMPORTS = (
    "torch._dynamo",
    "torch.distributed.run",
    "torch.utils.tensorboard",
    "matplotlib.pyplot",
    "pandas",
)


def python(*arguments, **options):
    """What a Python process printed, once it has ended well."""
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def preloaded(*modules):
    """Variables under which a script that uses torch finds it imported, and these modules too.

    The imports take seconds, and the tests' jobs a fraction of one.
    """
    stack = ExitStack()
    atexit.register(stack.close)
    address = Path(stack.enter_context(tempfile.TemporaryDirectory()), "socket")
    command = [sys.executable, "-u", PRELOADING / "server.py", address, *SLOW_IMPORTS, *modules]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    env = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    server = stack.enter_context(subprocess.Popen(command, env=env, **options))
    assert server.stdout.readline() == b"listening\n"
    return {"PYTHONPATH": str(PRELOADING), "PRELOADING_SERVER": str(address)}


def with_torch(source, folder, **options):
    """What the source printed, as a script in `folder` that finds torch imported."""
    (folder / "script.py").write_text(source)
    return python(folder / "script.py", env=os.environ | preloaded(), **options)
