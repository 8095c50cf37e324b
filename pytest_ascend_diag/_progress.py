"""Progress bars for long work. They show only once a run has named a terminal for them."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

T = TypeVar("T")
_AFTER_SECONDS = 1.5
_terminal: TextIO | None = None


def show_on(terminal: TextIO | None) -> None:
    global _terminal
    _terminal = terminal


@contextmanager
def shown_on_a_terminal() -> Iterator[None]:
    """On standard error, if a person is watching it."""
    if not os.isatty(2) or os.environ.get("CI"):
        yield
        return
    # A copy, because pytest redirects the descriptor while a check runs.
    with os.fdopen(os.dup(2), "w", errors="replace") as terminal:
        show_on(terminal)
        try:
            yield
        finally:
            show_on(None)


def tracked(
    items: Iterable[T], title: str, total: int | None, size: Callable[[T], int] = lambda _: 1
) -> Iterator[T]:
    if _terminal is None or threading.current_thread() is not threading.main_thread():
        yield from items
        return
    from tqdm import tqdm

    # Its monitor is a thread, and a process with threads cannot safely fork.
    tqdm.monitor_interval = 0
    shape = (
        "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}" if total else "{desc} {elapsed}"
    )
    with tqdm(
        desc=title, total=total, file=_terminal, delay=_AFTER_SECONDS, leave=False, bar_format=shape
    ) as bar:
        for item in items:
            yield item
            bar.update(size(item))
