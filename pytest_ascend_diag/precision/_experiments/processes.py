"""Runs commands side by side, and leaves none of their processes behind however it ends."""

from __future__ import annotations

import contextlib
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from .scripts import GRACE_SECONDS

_POLL_SECONDS, _MOST_SECONDS_BETWEEN_SCANS = 0.1, 2
_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_all(commands: Mapping[Path, Sequence[str]], seconds: float) -> list[int | None]:
    """`commands` by their log. Returns their exit statuses; None for one that had to be stopped.

    Raises KeyboardInterrupt when this process is told to end.
    """
    started: list[subprocess.Popen[bytes]] = []
    family: set[psutil.Process] = set()
    with _handling(signal.default_int_handler):
        try:
            for log, command in commands.items():
                started.append(_start(command, log))
                family.add(psutil.Process(started[-1].pid))
            return _wait(started, family, time.monotonic() + seconds)
        finally:
            with _handling(signal.SIG_IGN):
                _stop(started, family)


def _start(command: Sequence[str], log: Path) -> subprocess.Popen[bytes]:
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as out:
        process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    # After this line, the script ends its job as soon as the pipe closes.
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(b"\n")  # type: ignore[union-attr]
    return process


def _wait(
    started: list[subprocess.Popen[bytes]], family: set[psutil.Process], deadline: float
) -> list[int | None]:
    begun = scanned = time.monotonic()
    while None in (statuses := [process.poll() for process in started]):
        if any(statuses):
            # The other nodes would wait for the failed one until their time is up.
            deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
        if time.monotonic() > deadline:
            break
        # Listing every process is slow on a busy host, and ranks start early.
        if time.monotonic() - scanned > min((scanned - begun) / 20, _MOST_SECONDS_BETWEEN_SCANS):
            _rescan(family)
            scanned = time.monotonic()
        time.sleep(_POLL_SECONDS)
    return statuses


def _rescan(family: set[psutil.Process]) -> None:
    """Drops the processes that have ended, and adds the descendants of the others.

    It cannot wait until the end: torchrun gives each rank a session of its own, so a rank whose
    parent has died can no longer be found.
    """
    family -= {member for member in family if not _alive(member)}
    known = {member.pid for member in family}
    for member in list(family):
        with contextlib.suppress(psutil.Error):
            if member.ppid() not in known:
                family.update(member.children(recursive=True))


def _stop(started: list[subprocess.Popen[bytes]], family: set[psutil.Process]) -> None:
    _rescan(family)
    for process in started:
        process.stdin.close()  # type: ignore[union-attr]
    for number in (signal.SIGTERM, signal.SIGKILL):
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.send_signal(number)
        deadline = time.monotonic() + GRACE_SECONDS
        while family and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            _rescan(family)
    for process in started:
        process.poll()


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@contextlib.contextmanager
def _handling(handler: Any) -> Iterator[None]:
    # Under nohup, a hang-up is meant to be ignored.
    ignored = {signal.SIGHUP} if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else set()
    before = {number: signal.signal(number, handler) for number in set(_STOPPING) - ignored}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
