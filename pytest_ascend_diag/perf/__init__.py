"""Where a profiled step's time goes: `diagnose`, and the types of what it returns.

The names load on first use, because every run registers this skill.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._analysis.budget import BudgetItem
    from ._analysis.sections import ComponentStats
    from ._investigation import Diagnosis, diagnose
    from ._wording.units import format_share, format_time

__all__ = ["BudgetItem", "ComponentStats", "Diagnosis", "diagnose", "format_share", "format_time"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    homes = ("._wording.units", "._analysis.budget", "._investigation")
    modules = (importlib.import_module(home, __name__) for home in homes)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
