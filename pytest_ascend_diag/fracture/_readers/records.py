"""Values from a transcript's records.

These have no schema that we could rely on, so a value of another type counts as absent.
"""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def looks_like_a_call(record: dict[str, Any]) -> bool:
    """Or like a call's result."""
    record = mapping(record.get("state")) or record
    if "call_id" in record or "tool_use_id" in record:
        return not record.keys().isdisjoint(("arguments", "input", "output", "content"))
    return "input" in record and ("name" in record or "status" in record)


def texts(content: Any) -> list[str]:
    """The text of a string, of a content block, or of a list of blocks."""
    if isinstance(content, str):
        return [content]
    blocks = [content] if isinstance(content, dict) else mappings(content)
    return [text for block in blocks if (text := string(block.get("text")))]


def seconds(stamp: Any) -> float | None:
    """From epoch milliseconds or ISO 8601."""
    if isinstance(stamp, str):
        try:
            moment = datetime.fromisoformat(stamp.replace("Z", "+00:00"))
        except ValueError:
            return None
        stamp = (
            1000 * (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
        )
    return stamp / 1000 if isinstance(stamp, (int, float)) and 0 < stamp < 1e13 else None
