"""The insights, arranged for their page and for the main table's last column."""

from __future__ import annotations

from typing import Any

from pytest_ascend_diag.api import Report, say

_TITLES = {
    "module_bubble": say("Idle time (bubbles)"),
    "operator_jitter": say("Kernels that are slower in one layer"),
    "theoretical_deviation": say("Time above the theoretical one"),
    "vector_sequence": say("Vector kernels to fuse"),
    "tensor_movement": say("Data movement"),
}


def found(report: Report) -> list[dict[str, Any]]:
    return [file | {"title": _TITLES[file["category"]]} for file in report.view["insights"]]


def table_items(report: Report) -> list[dict[str, Any]]:
    items = [
        {
            "category": file["category"],
            "confidence": entry["agent_review"]["confidence"],
            "summary": entry["agent_review"]["summary"],
            "source": f"{file['stem']}.json",
            "evidence": entry["key"],
            "target": entry["target"],
        }
        for file in found(report)
        for entry in file["entries"]
        if entry["target"]
    ]
    for own in report.view["users_insights"]:
        fields = {key: value for key, value in own.items() if key != "targets"}
        items += [fields | {"target": target} for target in own["targets"]]
    shown = [item for item in items if item["summary"] and item["confidence"] != "low"]
    return sorted(shown, key=lambda item: (item["confidence"] != "high", item["category"]))


def by_row(items: list[dict[str, Any]]) -> dict[tuple[str, str], list[dict[str, Any]]]:
    rows: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for item in items:
        row = item["target"]["component_type"], item["target"]["sub_item"]
        rows.setdefault(row, []).append(item | {"title": _TITLES[item["category"]]})
    return rows
