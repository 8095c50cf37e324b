"""Stand-ins for another device's kernels, placed beneath msprobe's wrappers.

msprobe then sees what it would see on a faulty device: good inputs and a bad output.
"""

from __future__ import annotations

import functools
import inspect
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from .spec import Fault

_FUNCTIONAL = "linear conv2d silu softmax layer_norm embedding scaled_dot_product_attention"
OPS = dict.fromkeys(_FUNCTIONAL.split(), ("Functional", functional)) | {"rsqrt": ("Torch", torch)}


@dataclass
class Device:
    """The state of this process's imagined device."""

    faults: tuple[Fault, ...] = ()
    split_sums: bool = False
    step: int = 0
    calls: Counter[str] = field(default_factory=Counter)
    module_names: dict[int, str] = field(default_factory=dict)
    # The call that the first fault struck: its record name and enclosing module.
    struck: dict[str, Any] = field(default_factory=dict)
    # Where set, a fault strikes every call of its operator in this module, whatever its counter.
    only_in: str | None = None

    def begin(self, step: int) -> None:
        self.step = step
        self.calls.clear()


DEVICE = Device()


def install() -> None:
    """Must run before msprobe is imported, which keeps the functions it finds."""
    for name, (_, owner) in OPS.items():
        setattr(owner, name, _kernel(name, getattr(owner, name)))


def _kernel(name: str, real: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(real)
    def run(*args: Any, **kwargs: Any) -> Any:
        call = DEVICE.calls[name]
        DEVICE.calls[name] += 1
        out = real(*args, **kwargs)
        if DEVICE.split_sums and name in ("linear", "conv2d"):
            with torch.no_grad():
                out.data.copy_(_in_two_halves(name, real, *args))
        for fault in DEVICE.faults:
            if fault.op == name and DEVICE.step >= fault.step and _is_aimed_at(fault, call):
                _strike(fault, out, call)
        return out

    return run


def _in_two_halves(name: str, real: Callable[..., Any], x: Any, weight: Any, *rest: Any) -> Any:
    """The same sum in another order: the harmless difference between two devices."""
    bias, *rest = rest or (None,)
    x1, x2 = x.tensor_split(2, -1 if name == "linear" else 1)
    w1, w2 = weight.tensor_split(2, 1)
    return real(x1, w1, bias, *rest) + real(x2, w2, None, *rest)


def _is_aimed_at(fault: Fault, call: int) -> bool:
    if DEVICE.only_in is None:
        return fault.call == call
    return _caller() in (DEVICE.only_in, f"{DEVICE.only_in}.base_layer")


def _strike(fault: Fault, out: Any, call: int) -> None:
    api = f"{OPS[fault.op][0]}.{fault.op}.{call}"
    if fault is DEVICE.faults[0] and DEVICE.step == fault.step:
        DEVICE.struck = DEVICE.struck or {"api": api, "module": _caller(), "apis": []}
        DEVICE.struck["apis"].append(api)
    if fault.phase == "forward":
        out.data.copy_(_damaged(fault, out.data))
    elif out.grad_fn is not None:
        node = out.grad_fn
        while "View" in node.name():
            node = node.next_functions[0][0]
        node.register_hook(
            lambda grads, _: tuple(g if g is None else _damaged(fault, g) for g in grads)
        )


def _caller() -> str:
    frame = inspect.currentframe()
    while frame is not None:
        if id(frame.f_locals.get("self")) in DEVICE.module_names:
            return DEVICE.module_names[id(frame.f_locals["self"])]
        frame = frame.f_back
    return ""


def _damaged(fault: Fault, tensor: Any) -> Any:
    if not tensor.numel():  # An expert that got no token.
        return tensor
    # NumPy does the work, so that msprobe records none of it.
    values = tensor.detach().float().numpy().copy()
    if fault.kind == "scale":
        values *= 1 + fault.size
    elif fault.kind == "permute":
        values = np.flip(values, 0)
    elif fault.kind == "jitter":
        noise = np.random.default_rng(os.getpid()).integers(-1, 2, values.shape)
        values *= 1 + noise * torch.finfo(tensor.dtype).eps
    else:
        values.flat[values.size // 3] = float(fault.kind)
    return torch.from_numpy(np.array(values, dtype=np.float32)).to(tensor.dtype)
