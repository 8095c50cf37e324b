"""Writes files on a second core, while the analysis goes on."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable


def can_fork() -> bool:
    """A fork shares the kernels, which would take longer to send than to write."""
    return sys.platform == "linux" and threading.active_count() == 1


def begin(write: Callable[[], None]) -> Callable[[], bool]:
    """Returns a function that waits for `write`, and tells whether it came to its end."""
    import multiprocessing

    process = multiprocessing.get_context("fork").Process(target=_run, args=[write], daemon=True)
    try:
        process.start()
    except (OSError, AssertionError):
        # Memory is short, or this process is itself a daemon.
        return lambda: False

    def succeeded() -> bool:
        process.join()
        return process.exitcode == 0

    return succeeded


def _run(write: Callable[[], None]) -> None:
    try:
        write()
    except BaseException:
        # The parent tries again, and then says what is wrong.
        sys.exit(1)
