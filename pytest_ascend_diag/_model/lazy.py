"""Every run imports each skill's package, so its public names load only on first use."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable


def names_from(package: str, *homes: str) -> Callable[[str], object]:
    """A `__getattr__` for the package's `__all__`. List the lightest of its modules first."""

    def load(name: str) -> object:
        if name not in sys.modules[package].__all__:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        modules = (importlib.import_module(home, package) for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    return load
