"""Nanoseconds, as people and the published files want them."""

from __future__ import annotations


def format_time(nanoseconds: float) -> str:
    """
    >>> format_time(999_000), format_time(1_500_000), format_time(1_260)
    ('999 µs', '1.50 ms', '1.26 µs')
    """
    value, unit = (
        (nanoseconds / 1e6, "ms") if abs(nanoseconds) >= 1e6 else (nanoseconds / 1e3, "µs")
    )
    decimals = 0 if abs(value) >= 99.95 or not value else 1 if abs(value) >= 9.995 else 2
    return f"{value:.{decimals}f} {unit}"


def us(nanoseconds: float) -> float:
    return round(nanoseconds * 10) / 1e4


def ms(nanoseconds: float) -> float:
    return round(nanoseconds * 10) / 1e7


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 3) if whole else 0.0


def format_share(part: float, whole: float) -> str:
    """
    >>> format_share(1, 3), format_share(1, 30)
    ('33%', '3.3%')
    """
    value = percent(part, whole)
    return f"{value:.0f}%" if value >= 9.95 or not value else f"{value:.1f}%"
