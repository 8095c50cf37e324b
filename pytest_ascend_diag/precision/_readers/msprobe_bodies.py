"""One record of dump.json, decoded only when its tensors are first asked for."""

from __future__ import annotations

import functools
import json
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

import msgspec

from ..._model.errors import InputError
from ..._model.text import say
from .records import Record, Tensor

COLLECT_AGAIN = say("Copy the dump again from the training machine, or collect it again.")
_INPUT_FIELDS = {
    "input_args": "input",
    "input": "input",
    "input_kwargs": "kwargs",
    "parameters": "parameters",
}
_Tensors = dict[str, Tensor]
_Scalars = dict[str, Any]
_Parts = tuple[_Tensors, _Tensors, _Scalars]
_NO_SCALARS: _Scalars = {}


class _Call(msgspec.Struct, gc=False):
    input_args: list[msgspec.Raw] | None = None
    input: list[msgspec.Raw] | None = None
    input_kwargs: dict[str, msgspec.Raw] | None = None
    parameters: dict[str, msgspec.Raw] | None = None
    output: list[msgspec.Raw] | None = None


class _Summary(msgspec.Struct, gc=False):
    """A tensor in its usual form. `_tensor` reads the others."""

    dtype: str
    shape: tuple[int, ...]
    Max: float | None = None
    Min: float | None = None
    Mean: float | None = None
    Norm: float | None = None
    md5: str | None = None
    data_name: Literal["-1"] | None = None
    requires_grad: bool = False


_decode = msgspec.json.Decoder().decode
_call = msgspec.json.Decoder(_Call).decode
_summary = msgspec.json.Decoder(_Summary).decode


def malformed(path: Path, error: Exception, key: str | None = None) -> InputError:
    problem = say("not laid out as msprobe writes it ({reason}).", reason=repr(error))
    return InputError(path, problem, COLLECT_AGAIN, key=key)


class _Decoded(Record):
    __slots__ = ("_body", "_file")
    _body: Any
    _file: Path


def _on_first_use(name: str) -> Any:
    return property(lambda record: getattr(record.decode(), name))


class LazyRecord(_Decoded):
    """An analysis stops at the first fault, and decoding is most of the work on a large dump."""

    __slots__ = ()
    inputs, outputs, scalars = map(_on_first_use, ("inputs", "outputs", "scalars"))

    def __init__(self, key: str, body: Any, parent: str | None, file: Path) -> None:
        self.key, self.parent, self._body, self._file = key, parent, body, file
        self.__post_init__()

    def decode(self) -> Record:
        body, file = self._body, self._file
        try:
            if ".parameters_grad" in self.key:
                parts = _gradients(_decoded(body), file)
            else:
                parts = _usual_call(body, file) or _any_call(_decoded(body), file)
        except (AttributeError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise malformed(file, error, self.key) from error
        # From here on these are plain slots, which are several times quicker to read.
        self.__class__ = _Decoded  # type: ignore[assignment]
        self._body, (self.inputs, self.outputs, self.scalars) = None, parts
        return self


def _usual_call(body: Any, file: Path) -> _Parts | None:
    """The quick way to what `_any_call` returns, for a record in today's form."""
    if type(body) is not msgspec.Raw:
        return None
    try:
        call = _call(body)
    except msgspec.DecodeError:
        return None
    inputs: _Tensors = {}
    outputs: _Tensors = {}
    scalars: _Scalars = {}
    items: Any
    for tensors, field, items in (
        (inputs, "input", call.input_args or call.input),
        (inputs, "kwargs", call.input_kwargs),
        (inputs, "parameters", call.parameters),
        (outputs, "output", call.output),
    ):
        if not items:
            continue
        for name, text in items.items() if type(items) is dict else enumerate(items):
            if type(item := _item(bytes(text))) is Tensor:
                tensors[_below(field, name)] = item
            else:
                kept = scalars if tensors is inputs else {}
                _flatten(item, _below(field, name), tensors, kept, file)
    return inputs, outputs, scalars or _NO_SCALARS


def _any_call(body: dict[str, Any], file: Path) -> _Parts:
    inputs: _Tensors = {}
    outputs: _Tensors = {}
    scalars: _Scalars = {}
    for name, value in body.items():
        if name == "output":
            _flatten(value if type(value) is list else [value], name, outputs, {}, file)
        elif name in _INPUT_FIELDS:
            _flatten(value, _INPUT_FIELDS[name], inputs, scalars, file)
    return inputs, outputs, scalars


def _gradients(body: dict[str, Any], file: Path) -> _Parts:
    outputs: _Tensors = {}
    for name, value in body.items():
        single = type(value) is list and len(value) == 1
        _flatten(value[0] if single else value, name, outputs, {}, file)
    return {}, outputs, _NO_SCALARS


def _flatten(value: Any, slot: str, tensors: _Tensors, scalars: _Scalars, file: Path) -> None:
    if type(value) is list:
        for index, item in enumerate(value):
            _flatten(item, _below(slot, index), tensors, scalars, file)
    elif type(value) is not dict:
        if value is not None:
            scalars[slot] = value
    elif type(value.get("dtype")) is str and type(value.get("shape")) is list:
        tensors[slot] = _tensor(value, file)
    elif "group_ranks" in value:
        scalars["group"] = tuple(rank for rank in value["group_ranks"] if type(rank) is int)
    elif type(value.get("type")) is str and "value" in value:
        quoted = value["type"] == "float" and type(value["value"]) is str
        scalars[slot] = _statistic(value["value"]) if quoted else value["value"]
    else:
        for name, item in value.items():
            _flatten(item, _below(slot, name), tensors, scalars, file)


@functools.lru_cache(maxsize=1 << 12)
def _item(text: bytes) -> Any:
    """A tensor is written as one call's result and again for each reader, but decoded once."""
    try:
        seen = _summary(text)
    except msgspec.DecodeError:
        return _decoded(text)
    dtype, shape = _kind(seen.dtype, *seen.shape)
    figures = seen.Max, seen.Min, seen.Mean, seen.Norm, seen.md5 or None, None, seen.requires_grad
    return tuple.__new__(Tensor, (dtype, shape, *figures))


def _decoded(text: Any) -> Any:
    if not isinstance(text, bytes | msgspec.Raw):
        return text
    try:
        return _decode(text)
    except msgspec.DecodeError:  # A number beyond its range.
        return json.loads(bytes(text))


# These caches also make equal slots, dtypes and shapes share their memory.
@functools.lru_cache(maxsize=1 << 12)
def _below(slot: str, name: str | int) -> str:
    return f"{slot}.{name}"


@functools.lru_cache(maxsize=1 << 12, typed=True)
def _kind(dtype: str, *shape: Any) -> tuple[str, tuple[int, ...]]:
    if not all(type(size) is int and size >= 0 for size in shape):
        raise TypeError(f"shape {list(shape)}")
    return dtype.removeprefix("torch.").lower(), shape


def _tensor(item: dict[str, Any], dump: Path) -> Tensor:
    get = item.get
    high, low, mean, norm = get("Max"), get("Min"), get("Mean"), get("Norm")
    if not type(high) is type(low) is type(mean) is type(norm) is float:
        high, low, mean, norm = map(_statistic, (high, low, mean, norm))
    name, digest, file = get("data_name"), get("md5"), None
    if name and name != "-1":
        # The recorded folder is on another machine, and a dump must not send us to other files.
        file = dump.parent / "dump_tensor_data" / PureWindowsPath(name).name
    dtype, shape = _kind(item["dtype"], *item["shape"])
    digest = str(digest) if digest else None
    return Tensor(dtype, shape, high, low, mean, norm, digest, file, get("requires_grad") is True)


def _statistic(value: Any) -> float | None:
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError):  # Complex tensors have lists or strings here.
        return None
