"""The capture helper for the Hugging Face Trainer, and so for LlamaFactory and ms-swift.

Trainer(model, arguments, callbacks=[CaptureCallback()])
"""

from __future__ import annotations

import atexit
import contextlib
import importlib
from typing import TYPE_CHECKING, Any

from . import Capture
from ._plan import STEP_LINE

if TYPE_CHECKING:
    TrainerCallback = object
else:
    from transformers import TrainerCallback

__all__ = ["CaptureCallback", "install"]


def install() -> None:
    """Gives the callback to every Trainer of this process. Call it before the model is built."""
    defaults = importlib.import_module("transformers.trainer").DEFAULT_CALLBACKS
    if not any(isinstance(callback, CaptureCallback) for callback in defaults):
        defaults.append(CaptureCallback())


class CaptureCallback(TrainerCallback):
    """Makes each optimizer step, with all its micro-batches, one step of `Capture`.

    It also prints every step's loss and gradient norm in full. In a job that no case started, it
    does nothing.
    """

    def __init__(self) -> None:
        self._capture = Capture()
        self._planned = self._capture._plan is not None
        self._step: contextlib.ExitStack | None = None
        # The Trainer calls no callback when a step raises, and that is the dump one wants.
        atexit.register(self._end_step)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._planned:
            # The filter would print an earlier loss in place of a NaN.
            args.logging_nan_inf_filter = False
            # The Trainer has seeded everything anew since.
            self._capture._seed()

    def on_step_begin(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if self._step is None:
            self._step = contextlib.ExitStack()
            self._step.enter_context(self._capture.step(given["model"]))

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._end_step()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # Old releases lack the event above.
        self._end_step()
        if self._planned:
            control.should_log = True

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        logs = given.get("logs") or {}
        if self._planned and state.is_world_process_zero and "loss" in logs:
            names = (name for name in ("loss", "grad_norm") if logs.get(name) is not None)
            values = "".join(f", {name}: {float(logs[name])!r}" for name in names)
            print(f"\n{STEP_LINE} step: {state.global_step}{values}", flush=True)

    def _end_step(self) -> None:
        step, self._step = self._step, None
        if step:
            step.close()
