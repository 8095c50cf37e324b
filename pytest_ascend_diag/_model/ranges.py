"""Ranks and steps as people write them: `0-2, 5`."""

from __future__ import annotations

from collections.abc import Iterable


def spans(numbers: Iterable[int]) -> list[list[int]]:
    """The first and last of each run of consecutive numbers."""
    if isinstance(numbers, range) and numbers:
        # A step misread from a log can make it endless.
        return [[numbers[0], numbers[-1]]]
    found: list[list[int]] = []
    for number in sorted(set(numbers)):
        if found and number == found[-1][1] + 1:
            found[-1][1] = number
        else:
            found.append([number, number])
    return found


def ranges(numbers: Iterable[int]) -> list[str]:
    return [str(first) if first == last else f"{first}-{last}" for first, last in spans(numbers)]


def format_ranges(numbers: Iterable[int], most: int | None = None) -> str:
    """
    >>> format_ranges([5, 0, 1, 2]), format_ranges([0, 2, 4], most=2)
    ('0-2, 5', '0, 2, …')
    """
    words = ranges(numbers)
    if most and len(words) > most:
        words[most:] = ["…"]
    return ", ".join(words) or "-"
