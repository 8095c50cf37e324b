"""Tensor files, read without torch and without running anything in them."""

from __future__ import annotations

import collections
import io
import math
import pickle
import pickletools
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._model.errors import InputError
from ..._model.text import say

# NumPy is imported on first use: most dumps have no tensor files, and it is slow to load.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_STORAGES = {
    "DoubleStorage": "float64",
    "FloatStorage": "float32",
    "HalfStorage": "float16",
    "BFloat16Storage": "bfloat16",
    "LongStorage": "int64",
    "IntStorage": "int32",
    "ShortStorage": "int16",
    "CharStorage": "int8",
    "ByteStorage": "uint8",
    "BoolStorage": "bool",
    "ComplexFloatStorage": "complex64",
    "ComplexDoubleStorage": "complex128",
    "UntypedStorage": "uint8",
}
_NEWER_DTYPES = {"float8_e4m3fn", "float8_e5m2", "uint16", "uint32", "uint64"}
_LARGEST_PICKLE, _MOST_REUSED = 1 << 20, 16


class _View(NamedTuple):
    key: str
    dtype: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def _rebuild(storage: tuple[str, str], offset: int, shape: Any, strides: Any, *rest: Any) -> _View:
    dtype = next((item for item in rest if isinstance(item, str)), storage[1])
    return _View(storage[0], dtype, offset, tuple(shape), tuple(strides))


class _Describer(pickle.Unpickler):
    """Resolves the few names that describe a tensor to inert stand-ins, and refuses all others."""

    def find_class(self, module: str, name: str) -> Any:
        if module in ("torch", "torch.storage") and (name in _STORAGES or name in _NEWER_DTYPES):
            return _STORAGES.get(name, name)
        if module == "torch._utils" and name in ("_rebuild_tensor_v2", "_rebuild_tensor_v3"):
            return lambda *args: _rebuild(*args)  # A fresh object: pickles can set attributes.
        if (module, name) == ("torch_npu.utils.storage", "_rebuild_npu_tensor"):
            # The storage is an ordinary CPU copy, whatever format the last argument names.
            return lambda *args: _rebuild(*args[:4])
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda tensor, *_: tensor
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        raise pickle.UnpicklingError(f"it names {module}.{name}, which is not part of a tensor")

    def persistent_load(self, pid: Any) -> tuple[str, str]:
        return str(pid[2]), str(pid[1])


def load_tensor(path: Path) -> NDArray[Any]:
    """A `torch.save` archive of one tensor, or a `.npy` file."""
    import numpy as np

    try:
        if path.suffix == ".npy":
            return np.asarray(np.load(path, allow_pickle=False))
        with zipfile.ZipFile(path) as archive:
            return _read_archive(archive)
    except Exception as error:  # Malformed pickles raise almost anything.
        raise _unloadable(path, str(error) or type(error).__name__) from error


def require_tensor_file(path: Path) -> None:
    """Quick: an archive that was cut short has lost the index at its end."""
    if not path.is_file():
        raise _unloadable(path, say("the file is missing"))
    if path.suffix != ".npy" and not zipfile.is_zipfile(path):
        raise _unloadable(path, say("not a whole `torch.save` archive"))


def _read_archive(archive: zipfile.ZipFile) -> NDArray[Any]:
    import numpy as np

    members = {info.filename.partition("/")[2]: info for info in archive.infolist()}
    if members["data.pkl"].file_size > _LARGEST_PICKLE:
        raise ValueError("its description is too large for one tensor")
    if any(m.file_size > max(_LARGEST_PICKLE, 2 * m.compress_size) for m in members.values()):
        raise ValueError("it is compressed, which torch.save never does")
    view = _Describer(io.BytesIO(_modest(archive.read(members["data.pkl"])))).load()
    if not isinstance(view, _View):
        raise ValueError("it does not hold a single tensor")
    if view.dtype not in (*_STORAGES.values(), *_NEWER_DTYPES):
        raise ValueError(f"unknown dtype {view.dtype}")
    dtype = _dtype(view.dtype)
    storage = np.frombuffer(archive.read(members[f"data/{view.key}"]), dtype)
    if "byteorder" in members and archive.read(members["byteorder"]) == b"big":
        storage = storage.byteswap()
    return _strided(storage, view)


def _dtype(name: str) -> np.dtype[Any]:
    import numpy as np

    if not name.startswith(("bfloat", "float8")):
        return np.dtype(name)
    # Importing it can take over a second, and most cases have no such file.
    import ml_dtypes

    scalar: type[np.generic] = getattr(ml_dtypes, name)
    return np.dtype(scalar)


def _modest(description: bytes) -> bytes:
    """A few bytes can ask for a memo of gigabytes, or double a tuple again and again."""
    reused = 0
    for opcode, argument, _ in pickletools.genops(description):
        reused += opcode.name.endswith(("GET", "DUP"))
        far = opcode.name.endswith("PUT") and int(argument or 0) > len(description)
        if far or reused > _MOST_REUSED:
            raise ValueError("its description is too large for one tensor")
    return description


def _strided(storage: NDArray[Any], view: _View) -> NDArray[Any]:
    import numpy as np

    if 0 in view.shape:
        return np.empty(view.shape, storage.dtype)
    # as_strided reads whatever memory it is pointed at, so the bounds are ours to check.
    reach = sum((size - 1) * step for size, step in zip(view.shape, view.strides, strict=True))
    inside = (
        min(view.offset, *view.shape, *view.strides, 0) >= 0 and view.offset + reach < storage.size
    )
    if not inside or math.prod(view.shape) > max(storage.size, 1 << 24):
        raise ValueError("its shape does not fit its data")
    strides = [step * storage.itemsize for step in view.strides]
    # Through raw bytes: as_strided cannot describe the ml_dtypes types.
    raw = storage[view.offset :].view(f"V{storage.itemsize}")
    return np.lib.stride_tricks.as_strided(raw, view.shape, strides, writeable=False).view(
        storage.dtype
    )


def _unloadable(path: Path, reason: object) -> InputError:
    return InputError(
        path,
        say("cannot be loaded as a tensor: {reason}.", reason=reason),
        say("Copy `dump_tensor_data` again in full, or collect it again."),
    )
