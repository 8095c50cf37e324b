"""TensorBoard's event files, through the reader of the `tensorboard` extra."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from ..._model.errors import InputError
from ..._model.text import say
from .log_points import ALIASES, METRIC_NAMES, BrokenOffError, LogPoint, normal_name, to_points

# Each record has its length and two checksums around it.
_FRAME_BYTES = 16
_WANTED = (*METRIC_NAMES, ALIASES["loss_scale"])


def is_event_file(path: Path) -> bool:
    return "tfevents" in path.name


def read_events(path: Path) -> list[LogPoint]:
    if not is_event_file(path):
        return []
    try:
        loading, protos, tensors = (
            importlib.import_module(f"tensorboard.{name}")
            for name in (
                "backend.event_processing.event_file_loader",
                "compat.proto.event_pb2",
                "util.tensor_util",
            )
        )
    except ImportError as error:
        remedy = say("Install `pytest-ascend-diag[tensorboard]`, or bring the console log.")
        raise InputError(path, say("is a TensorBoard event file."), remedy) from error
    steps: dict[int, dict[str, Any]] = {}
    consumed = 0
    try:
        # The loader stops at damage without a word, so the bytes are counted.
        for record in loading.RawEventFileLoader(str(path)).Load():
            event = protos.Event.FromString(record)
            for value in event.summary.value:
                if normal_name(value.tag) in _WANTED:
                    is_tensor = value.HasField("tensor")
                    number = tensors.make_ndarray(value.tensor) if is_tensor else value.simple_value
                    if is_tensor or value.HasField("simple_value"):
                        steps.setdefault(event.step, {"step": event.step})[value.tag] = number
            consumed += len(record) + _FRAME_BYTES
    except Exception as error:  # Protobuf and TensorBoard each have errors of their own.
        raise _damage(path, consumed, steps) from error
    if consumed < path.stat().st_size:
        raise _damage(path, consumed, steps)
    return to_points((None, fields) for fields in steps.values())


def _damage(path: Path, offset: int, steps: dict[int, dict[str, Any]]) -> BrokenOffError:
    problem = say("is damaged or cut short after byte {offset}.", offset=offset)
    error = BrokenOffError(path, problem, say("Copy the whole log again."))
    error.points = to_points((None, fields) for fields in steps.values())
    return error
