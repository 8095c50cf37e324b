"""Replays the call in call.json against a float64 CPU reference, and writes result.json.

It needs only torch and NumPy, and torch_npu on an NPU. Copy its whole folder to the machine that
showed the symptom, run it there, and bring result.json back.
"""

from __future__ import annotations

import argparse
import functools
import hashlib
import importlib
import json
import math
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

torch: Any = importlib.import_module("torch")
F = torch.nn.functional
HERE = Path(__file__).resolve().parent
# How often the device repeats the call: a rare fault needs its chance.
RUNS = 20
# A device sums in another order than the CPU, so it may err this many times as much.
TIMES_CPU_ERROR = 4
# Sound float32 kernels approximate functions such as exp to several epsilons.
LEAST_TOLERANCE = 2e-5


def _rms_norm(x: Any, gamma: Any, epsilon: float = 1e-6) -> Any:
    return x * torch.rsqrt(x.square().mean(tuple(range(-gamma.dim(), 0)), True) + epsilon) * gamma


def _swiglu(x: Any, dim: int = -1) -> Any:
    gate, up = x.chunk(2, dim)
    return F.silu(gate) * up


def _rotary_mul(x: Any, cos: Any, sin: Any) -> Any:
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat((-second, first), -1) * sin


FUSED = {
    "NPU.npu_rms_norm": _rms_norm,
    "NPU.npu_swiglu": _swiglu,
    "NPU.npu_rotary_mul": _rotary_mul,
    "NPU.npu_silu": F.silu,
    "NPU.npu_linear": F.linear,
}


def operator(api: str) -> Callable[..., Any]:
    """The name comes from a dump, so only a tensor operator may answer to it."""
    family, _, name = api.partition(".")
    if api in FUSED:
        return getattr(importlib.import_module("torch_npu"), name)  # type: ignore[no-any-return]
    owner = {"Functional": F, "Torch": torch, "Tensor": torch.Tensor}.get(family)
    parts = re.fullmatch(r"(?:(linalg|fft|special)\.)?(\w+)", name)
    arithmetic = "add|sub|mul|truediv|floordiv|matmul|pow|mod|neg|getitem"
    known = parts and (
        name.replace(".", "_") in _aten_operators()
        or (owner is torch.Tensor and re.fullmatch(f"__[ri]?({arithmetic})__", name))
        or (owner is F and _is_functional(name))
    )
    if owner is None or not known or re.search("file|save|load|print|backward", name):
        raise SystemExit(f"{api!r} is not an operator with a CPU reference.")
    return functools.reduce(getattr, name.split("."), owner)  # type: ignore[no-any-return]


def _aten_operators() -> set[str]:
    names = (name.partition("::") for name in torch._C._dispatch_get_all_op_names())
    return {name.partition(".")[0] for space, _, name in names if space == "aten"}


def _is_functional(name: str) -> bool:
    home = getattr(getattr(F, name, None), "__module__", None)
    return home in ("torch.nn.functional", "torch._C._nn") and not name.startswith("_")


def built(spec: Any, device: Any, wide: bool, leaves: list[Any]) -> Any:
    """An argument from its description. `leaves` collects the tensors that take a gradient."""
    if isinstance(spec, list):
        return tuple(built(item, device, wide, leaves) for item in spec)
    if not isinstance(spec, dict):
        return spec
    if "file" in spec:
        tensor = torch.from_numpy(np.load(HERE / "tensors" / Path(spec["file"]).name))
        tensor = tensor.to(_dtype(spec["dtype"], wide)).to(device)
        if spec["requires_grad"] and tensor.is_floating_point():
            leaves.append(tensor.requires_grad_())
        # A copy, which an in-place operator may write to.
        return tensor.clone()
    kind, value = spec["type"], spec["value"]
    if kind == "torch.dtype":
        return _dtype(value, wide)
    if kind == "slice":
        return slice(*value)
    return {"torch.device": device, "ellipsis": ...}.get(kind, value)


def _dtype(name: str, wide: bool) -> Any:
    dtype = vars(torch).get(name.removeprefix("torch."))
    if not isinstance(dtype, torch.dtype):
        raise SystemExit(f"{name!r} is not a dtype.")
    return torch.float64 if wide and dtype.is_floating_point else dtype


def run(function: Any, call: dict[str, Any], device: Any, wide: bool) -> tuple[Any, Any]:
    """What msprobe would record of the call, and all that the call computes."""
    leaves: list[Any] = []
    args = built(call["args"], device, wide, leaves)
    kwargs = {name: built(spec, device, wide, leaves) for name, spec in call["kwargs"].items()}
    result = function(*args, **kwargs)
    outputs = list(result) if isinstance(result, list | tuple) else [result]
    if call["gradient"] is None:
        return _on_cpu(outputs), _on_cpu(outputs)
    # A backward record covers only the last autograd node.
    last: list[Any] = []
    outputs[0].grad_fn.register_hook(lambda leaving, _: last.extend(_on_cpu(leaving)))
    gradient = built(call["gradient"], device, wide, []).detach().to(outputs[0].dtype)
    outputs[0].backward(gradient.reshape(outputs[0].shape))
    return last, _on_cpu([leaf.grad for leaf in leaves])


def _on_cpu(values: Any) -> list[Any]:
    return [v.detach().cpu().double() if torch.is_tensor(v) else None for v in values]


def error(found: list[Any], reference: list[Any]) -> float | None:
    """The largest relative L2 distance. Infinite if they are non-finite in other places."""
    errors = []
    for ours, right in zip(found, reference, strict=False):
        if ours is None or right is None or list(right.shape) != _shape(ours):
            continue
        if isinstance(ours, dict):
            errors.append(_error_of_statistics(ours, right))
        elif not torch.equal(finite := right.isfinite(), ours.isfinite()):
            errors.append(math.inf)
        else:
            size = right[finite].norm().item()
            errors.append((ours - right)[finite].norm().item() / (size or 1.0))
    return max(errors, default=None)


def _shape(value: Any) -> list[int]:
    return list(value["shape"] if isinstance(value, dict) else value.shape)


def _error_of_statistics(summary: dict[str, Any], right: Any) -> float:
    size = right.norm().item()
    return abs(summary["norm"] - size) / (size or 1.0) if math.isfinite(size) else 0.0


def recorded(specs: list[Any]) -> list[Any]:
    values = [built(s, "cpu", True, []) if s and "file" in s else s for s in specs]
    return [v.detach().double() if torch.is_tensor(v) else v for v in values]


def tolerance(dtype: Any, cpu_error: float) -> float:
    measured = TIMES_CPU_ERROR * cpu_error if cpu_error < math.inf else 0
    return float(max(torch.finfo(dtype).eps, LEAST_TOLERANCE, measured))


def pick_device(name: str | None) -> Any:
    if name is None or name.startswith("npu"):
        try:
            importlib.import_module("torch_npu")
        except ImportError:
            if name:
                raise
    kinds = (k for k in ("npu", "cuda") if hasattr(torch, k) and getattr(torch, k).is_available())
    return torch.device(name or next(kinds, "cpu"))


def replay(call: dict[str, Any], device_name: str | None, modules: list[str]) -> dict[str, Any]:
    # Before any import that replaces operators, so that the reference is torch's own.
    plain = FUSED.get(call["api"]) or operator(call["api"])
    seen, whole = run(plain, call, "cpu", wide=True)
    dtype = _dtype(call["dtype"], wide=False)
    try:
        rounding = error(run(plain, call, "cpu", wide=False)[1], whole) or 0.0
    except RuntimeError:  # Not every operator has a CPU kernel in half precision.
        rounding = 0.0
    for module in modules:
        sys.path.append(str(Path.cwd()))
        importlib.import_module(module)
    device, function = pick_device(device_name), operator(call["api"])
    first = run(function, call, device, wide=False)[1]
    errors, varies = [error(first, whole)], False
    for _ in range(RUNS - 1):
        again = run(function, call, device, wide=False)[1]
        errors.append(error(again, whole))
        varies |= bool(error(again, first))
    largest = torch.finfo(dtype).max
    values = [t for t in whole if t is not None]
    return {
        "device": device.type,
        "tolerance": tolerance(dtype, rounding),
        "replayed": max((e for e in errors if e is not None), default=None),
        "varies": varies,
        # Negative infinity may be a mask.
        "out_of_range": any(
            bool((t.isnan() | ((t.abs() > largest) & ~t.isneginf())).any()) for t in values
        ),
        **{role: error(recorded(specs), seen) for role, specs in call["recorded"].items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="such as npu:3; by default the NPU, the GPU or the CPU")
    parser.add_argument(
        "--import",
        dest="modules",
        action="append",
        default=[],
        metavar="MODULE",
        help="a module that the job imports, and that replaces operators",
    )
    options = parser.parse_args()
    content = (HERE / "call.json").read_bytes()
    call = json.loads(content)
    if call["schema"] != "ascend_diag.call.v1":
        raise SystemExit("call.json was written for another release of this script.")
    measured = replay(call, options.device, options.modules)
    result = {"schema": "ascend_diag.replay.v1", "call": hashlib.sha256(content).hexdigest()}
    # As text, because JSON has no infinity.
    result |= {k: str(v) if v == math.inf else v for k, v in measured.items()}
    text = json.dumps(result, indent=1) + "\n"
    (HERE / ".result.json").write_text(text)
    (HERE / ".result.json").replace(HERE / "result.json")
    print(text, end="")


if __name__ == "__main__":
    main()
