"""How pytest-xdist shares out cases."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from xdist.scheduler import LoadFileScheduling  # type: ignore[import-untyped]


class CaseScheduling(LoadFileScheduling):  # type: ignore[misc]
    """One worker for each case: the base class groups by the text before the first `::`."""

    def mark_test_complete(self, node: Any, item_index: int, duration: float = 0) -> None:
        super().mark_test_complete(node, item_index, duration)
        # After every check, the base class counts through all that a worker was ever given.
        cases = self.assigned_work[node]
        for case in [case for case, checks in cases.items() if all(checks.values())]:
            del cases[case]

    def _assign_work_unit(self, node: Any) -> None:
        # The worker may have just died. `remove_node` then hands its waiting cases on.
        with suppress(OSError):
            super()._assign_work_unit(node)

    def remove_node(self, node: Any) -> str | None:
        """A case that killed one worker is not given to the next."""
        cases = self.assigned_work[node]
        checks = cases.pop(next(iter(cases)), {}) if cases else {}
        super().remove_node(node)
        return next((check for check, is_done in checks.items() if not is_done), None)
