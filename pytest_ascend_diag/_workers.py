"""Runs the work for each rank: here, in local processes, or on a Dask cluster."""

from __future__ import annotations

import concurrent.futures
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from ._model.errors import InputError
from ._model.text import Text, say
from ._progress import show_on, tracked

Job = TypeVar("Job")
Summary = TypeVar("Summary")
# With less to read, starting processes takes longer than they save.
_WORTH_A_POOL_BYTES = 32 << 20
_MOST_BY_DEFAULT = 8
_CONNECT_SECONDS = 10
# Long enough for Dask to restart a worker that it killed.
_WITHOUT_WORKERS_SECONDS = 10


@dataclass
class Workers:
    processes: int | None = 1
    scheduler: str | None = None
    # Every check of a case would otherwise wait for the cluster again.
    _refusal: InputError | None = None

    def map(
        self, work: Callable[[Job], Summary], jobs: Sequence[Job], files: Sequence[Path]
    ) -> list[Summary]:
        """`work` is a pure function, `files` are what it reads, and the order is that of `jobs`."""
        done: dict[int, Summary] = {}
        with self._executor(jobs, files) as (executor, watch):
            if executor:
                futures = {executor.submit(work, job): number for number, job in enumerate(jobs)}
                for future in tracked(_as_completed(futures, watch), "ranks", len(jobs)):
                    # What failed there, as when memory ran out, gets its chance here.
                    if not future.cancelled() and future.exception() is None:
                        done[futures[future]] = future.result()
        left = [number for number in range(len(jobs)) if number not in done]
        done |= {number: work(jobs[number]) for number in tracked(left, "ranks", len(left))}
        return [done[number] for number in range(len(jobs))]

    @contextmanager
    def _executor(
        self, jobs: Sequence[Any], files: Sequence[Path]
    ) -> Iterator[tuple[concurrent.futures.Executor | None, Callable[[], None]]]:
        """With a function that raises once waiting is of no use."""
        count = min(self._most, len(jobs))
        if self.scheduler and jobs:
            with self._cluster(self.scheduler, files) as client:
                yield client.get_executor(pure=False), lambda: self._require_a_worker(client)
            return
        worth_it = count > 1 and sum(filter(None, _sizes(files))) >= _WORTH_A_POOL_BYTES
        if not (worth_it and _can_travel(jobs[0])):
            yield None, lambda: None
            return
        with _pool(count) as pool:
            yield pool, lambda: None

    @contextmanager
    def spare(self, files: Sequence[Path]) -> Iterator[concurrent.futures.Executor | None]:
        """A second process for work that is one job, if that may be had and starts at once."""
        is_free = self._most > 1 and not self.scheduler and _has_one_thread()
        if not (is_free and sum(filter(None, _sizes(files))) >= _WORTH_A_POOL_BYTES):
            yield None
            return
        with _pool(1) as pool:
            yield pool

    @property
    def _most(self) -> int:
        return self.processes or min(_usable_cores(), _MOST_BY_DEFAULT)

    @contextmanager
    def _cluster(self, address: str, files: Sequence[Path]) -> Iterator[Any]:
        if self._refusal:
            raise self._refusal
        try:
            from distributed import Client
        except ImportError:
            remedy = say("Install the `dask` extra here and on the workers.")
            raise self._refuse(say("Dask is not installed."), remedy) from None
        try:
            client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            problem = say("no scheduler answers at `{address}`.", address=address)
            raise self._refuse(problem, say("Start it, or leave the option out.")) from error
        with client:
            self._require_the_same_view(client, files)
            yield client

    def _require_a_worker(self, client: Any) -> None:
        """Dask keeps its tasks waiting for ever when the last worker has gone."""
        deadline = time.monotonic() + _WITHOUT_WORKERS_SECONDS
        while time.monotonic() < deadline:
            with suppress(OSError, RuntimeError):
                if client.status == "running" and client.nthreads():
                    return
            time.sleep(0.2)
        remedy = say("Start workers again, with more memory if they were killed, and rerun.")
        raise self._refuse(say("the cluster has lost its last worker."), remedy)

    def _require_the_same_view(self, client: Any, files: Sequence[Path]) -> None:
        version, sizes = _view(files)
        install = say("Run workers that have pytest-ascend-diag {version}.", version=version)
        views = client.run(_view, files, on_error="return")
        if not views:
            raise self._refuse(say("the cluster has no worker."), install)
        for worker, view in views.items():
            if not isinstance(view, tuple | list) or view[0] != version:
                raise self._refuse(
                    say("the worker {worker} differs from here.", worker=worker), install
                )
            for file, ours, theirs in zip(files, sizes, view[1], strict=True):
                if ours != theirs:
                    problem = say(
                        "the worker {worker} does not see `{file}` as it is here.",
                        worker=worker,
                        file=file,
                    )
                    raise self._refuse(
                        problem, say("Put the evidence on storage that all of them share.")
                    )

    def _refuse(self, problem: Text, remedy: Text) -> InputError:
        self._refusal = InputError(Path("--diag-scheduler"), problem, remedy)
        return self._refusal


@contextmanager
def _pool(count: int) -> Iterator[concurrent.futures.Executor]:
    context = multiprocessing.get_context("fork" if _has_one_thread() else "spawn")
    others = set(multiprocessing.active_children())
    pool = concurrent.futures.ProcessPoolExecutor(count, context, _start_worker)
    try:
        yield pool
    except BaseException:
        # Shutting down would wait for the work in hand.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _as_completed(
    futures: Iterable[concurrent.futures.Future[Summary]], watch: Callable[[], None]
) -> Iterator[concurrent.futures.Future[Summary]]:
    pending = set(futures)
    while pending:
        done, pending = concurrent.futures.wait(pending, timeout=0.5)
        yield from done
        if not done:
            watch()


def _start_worker() -> None:
    show_on(None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()


def _exit_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _view(files: Sequence[Path]) -> tuple[str, list[int | None]]:
    return metadata.version("pytest-ascend-diag"), _sizes(files)


def _sizes(files: Sequence[Path]) -> list[int | None]:
    return [file.stat().st_size if os.path.isfile(file) else None for file in files]  # noqa: PTH113 - Path's can raise


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_one_thread() -> bool:
    """Only then is a fork safe. It spares each worker its imports."""
    threads = Path("/proc/self/task")
    return threads.is_dir() and len(list(threads.iterdir())) == 1


def _can_travel(job: object) -> bool:
    """A plugin's reader may be a closure."""
    try:
        pickle.dumps(job)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True


@contextmanager
def without_collection() -> Iterator[None]:
    """Looking for cycles among a million fresh objects takes as long as making them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
