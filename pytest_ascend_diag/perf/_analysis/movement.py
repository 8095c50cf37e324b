"""Kernels that move or reshape data and compute nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._readers.user_files import Family

# Family: its kind of movement, and how its kernels' names start.
_FAMILIES = {
    "layout": ("layout", "trans(pose|data)(?!batch)|permute|contiguous"),
    "copy": ("layout", "tensormove|viewcopy|memcpy|identity|asstrided"),
    "cast": ("layout", "cast"),
    "cache_update": ("cache_update", "reshapeandcache|scatter(nd)?update|scatterpakv"),
    "slice_concat": (
        "shape",
        "(strided)?slice|split[vd]*$|concat|pack|unpack|pad|tile|broadcastto",
    ),
    "indexing": ("indexing", "gather|scatter|index"),
}
ANY_MOVEMENT = f"^({'|'.join(pattern for _, pattern in _FAMILIES.values())})"


def built_in_taxonomy(names: Iterable[str]) -> list[Family]:
    members: dict[str, list[str]] = {}
    for name in sorted(set(names)):
        fitting = (f for f, (_, start) in _FAMILIES.items() if re.match(start, name, re.IGNORECASE))
        if family := next(fitting, None):
            members.setdefault(family, []).append(name)
    return [
        Family(family=family, ops=ops, movement_kind=_FAMILIES[family][0], reason="built in")
        for family, ops in members.items()
    ]
