"""The statistics of every record's results as one array, without decoding the records."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_Row = tuple[Any, ...]
_UNKNOWN: _Row = (0.0, 0.0, 0.0, 0.0, -1)
_NO_TENSOR: _Row = (0.0, 0.0, 0.0, 0.0, 0)


class _Item(msgspec.Struct, gc=False):
    """A NaN or an infinity has been quoted, and the extremes of a mask are booleans."""

    shape: tuple[int, ...] | None = None
    Max: float | str | bool | None = None
    Min: float | str | bool | None = None
    Mean: float | str | None = None
    Norm: float | str | None = None
    value: msgspec.Raw | msgspec.UnsetType = msgspec.UNSET


class _Call(msgspec.Struct, gc=False):
    output: list[_Item | None] | None = None
    parameters: dict[str, _Item] | None = None


_decode = msgspec.json.Decoder(_Call).decode


def figures(bodies: Iterable[Any]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Each record's first row, and rows of Max, Min, Mean, Norm and size.

    A record has a row for each result and each parameter, and at least one. The size is -1 where
    the record has another form, and is negated further for a parameter: -1 - size.
    """
    import numpy as np

    # Flat, because NumPy converts that several times sooner than a list of rows.
    starts, cells = [], list[Any]()
    for body in bodies:
        starts.append(len(cells))
        try:
            call = _decode(body)
        except (msgspec.DecodeError, TypeError):
            call = _Call()
        if call.output is None:
            cells += _UNKNOWN
            continue
        for item in call.output or (None,):
            if item is not None and item.shape is not None:
                cells += item.Max, item.Min, item.Mean or 0, item.Norm or 0, math.prod(item.shape)
            else:
                cells += _NO_TENSOR if item is None or item.value is not msgspec.UNSET else _UNKNOWN
        for p in call.parameters.values() if call.parameters else ():
            cells += p.Max, p.Min, p.Mean or 0, p.Norm or 0, -1 - math.prod(p.shape or ())
    try:
        rows = np.array(cells, np.float64).reshape(-1, len(_UNKNOWN))
    except (ValueError, OverflowError):
        return np.arange(len(starts)), np.array([_UNKNOWN] * len(starts), np.float64)
    return np.array(starts, np.intp) // len(_UNKNOWN), rows
