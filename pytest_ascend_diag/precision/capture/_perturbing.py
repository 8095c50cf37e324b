"""Moves the model's first activations by one rounding step, to measure what rounding can do."""

from __future__ import annotations

from typing import Any


class Perturber:
    """The inputs are often tokens, so it takes the result of the first module with a weight."""

    def __init__(self, torch: Any, model: Any) -> None:
        self._torch, self._first = torch, None
        # Its own, so that the job's random numbers stay the same.
        self._random = torch.Generator().manual_seed(0)
        for chunk in model if isinstance(model, list | tuple) else [model]:
            for module in chunk.modules():
                if next(module.parameters(recurse=False), None) is not None:
                    module.register_forward_hook(self._after)

    def _after(self, module: Any, _: Any, output: Any) -> None:
        torch = self._torch
        if self._first is None and torch.is_tensor(output) and output.is_floating_point():
            self._first = module
        if module is not self._first:
            return
        kind = output.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else output.dtype
        steps = torch.randint(-1, 2, output.shape, generator=self._random).to(output.device)
        output.data.copy_(output.data.float() * (1 + steps * torch.finfo(dtype).eps))
