"""Rewrite docs/checks.md and schemas/ from the code: make generated"""

from __future__ import annotations

from pathlib import Path

from pytest_ascend_diag._reports import schemas

from pytest_ascend_diag._runner.registry import Registry, standalone_registry

_ROOT = Path(__file__).resolve().parent.parent
_INTRODUCTION = """\
# Checks

<!-- Written by `make generated`. -->

`ascend-diag checks` prints this list, with the checks of installed plugins. Ids are permanent.
A purpose states what holds when the check passes. A check is skipped while a gate that it needs is
closed.

Every case also has `case::case_file`, a gate that all others need, and `evidence::all_read`,
which runs last. A known case has `regression::verdict_holds`.
"""


def files() -> dict[Path, str]:
    registry = standalone_registry(installed_plugins=False)
    skills = list(registry.skills.values())
    return {_ROOT / "docs/checks.md": _check_list(registry)} | {
        _ROOT / f"schemas/{name}.schema.json": schemas.render(name, skills)
        for name in ("case", "expected", "result")
    }


def _check_list(registry: Registry) -> str:
    lines = [_INTRODUCTION]
    for skill in registry.skills:
        lines += [f"## {skill}", "", "| Id | Purpose | Needs |", "|---|---|---|"]
        for check in registry.checks(skill):
            needs = ", ".join(f"`{gate}`" for gate in check.needs)
            lines.append(f"| `{check.id}`{' (gate)' * check.gate} | {check.purpose} | {needs} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content, "utf-8")
