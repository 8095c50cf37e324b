"""Nanoseconds, as people and the published files want them."""

from __future__ import annotations


def shown(nanoseconds: float) -> str:
    """
    >>> shown(999_000), shown(1_500_000), shown(1_260)
    ('999 µs', '1.50 ms', '1.26 µs')
    """
    value, unit = (
        (nanoseconds / 1e6, "ms") if abs(nanoseconds) >= 1e6 else (nanoseconds / 1e3, "µs")
    )
    decimals = 0 if abs(value) >= 100 or not value else 1 if abs(value) >= 10 else 2
    return f"{value:.{decimals}f} {unit}"


def us(nanoseconds: float) -> float:
    return round(nanoseconds / 1e3, 4)


def ms(nanoseconds: float) -> float:
    return round(nanoseconds / 1e6, 7)


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 3) if whole else 0.0


def share(part: float, whole: float) -> str:
    value = percent(part, whole)
    return f"{value:.0f}%" if value >= 10 or not value else f"{value:.1f}%"
