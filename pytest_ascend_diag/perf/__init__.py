"""Where a profiled step's time goes: `diagnose`, and the types of what it returns.

The names load on first use, because every run registers this skill.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._model.lazy import names_from

if TYPE_CHECKING:
    from ._analysis.budget import BudgetItem
    from ._analysis.sections import ComponentStats
    from ._investigation import Diagnosis, diagnose
    from ._wording.units import format_share, format_time

__all__ = ["BudgetItem", "ComponentStats", "Diagnosis", "diagnose", "format_share", "format_time"]
__getattr__ = names_from(__name__, "._wording.units", "._analysis.budget", "._investigation")
