"""A capture that was exported only as SQLite, read as the table that it stands for."""

from __future__ import annotations

import bisect
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..._model.errors import InputError
from ..._model.text import say
from .kernels import Kernel, microseconds, pack, shared_fields
from .source import Extent, Place, Timing

_TEXT_COLUMNS = {
    "name": "Name",
    "opType": "Type",
    "taskType": "Accelerator Core",
    "inputShapes": "Input Shapes",
    "inputDataTypes": "Input Data Types",
    "inputFormats": "Input Formats",
    "outputShapes": "Output Shapes",
    "outputDataTypes": "Output Data Types",
    "outputFormats": "Output Formats",
}
_COMPUTE = f"""
    SELECT startNs, endNs, deviceId, streamId, taskId, {", ".join("c." + c for c in _TEXT_COLUMNS)}
    FROM TASK JOIN COMPUTE_TASK_INFO c USING (globalTaskId)"""
_COLLECTIVES = """
    SELECT startNs, endNs, {device}, NULL, NULL, opName, opType, 'COMMUNICATION',
        NULL, NULL, NULL, NULL, NULL, NULL
    FROM COMMUNICATION_OP"""


def is_database(path: Path) -> bool:
    return path.suffix.lower() in (".db", ".sqlite")


class ProfileDatabase:
    """Row numbers count kernels in order of their start, as an exported table would."""

    def __init__(self, path: Path) -> None:
        self._path, self._timings = path, dict[Place, Timing]()
        self.cut_at_line: int | None = None
        self.header = ["Start Time(us)", "Duration(us)", "Device_id", "Stream ID", "Task ID"]
        self.header += _TEXT_COLUMNS.values()

    def extents(self) -> list[Extent]:
        found: dict[Place, Extent] = {}
        self._timings.clear()
        with self._opened() as database:
            for row, key, values in _rows(database):
                found.setdefault(key, Extent(*key, row)).add(row)
                timing = self._timings.setdefault(key, Timing())
                timing.add(int(values[0]), int(values[1] - values[0]))
        return list(found.values())

    def timed(self, extents: list[Extent]) -> dict[Place, Timing]:
        return {extent.place: self._timings[extent.place] for extent in extents}

    def kernels(self, extent: Extent, wanted: range) -> Iterator[Kernel]:
        with self._opened() as database:
            strings = dict(database.execute("SELECT id, value FROM STRING_IDS"))
            for row, key, values in _rows(database):
                if key == extent.place and row in wanted:
                    yield _kernel(row, values, strings)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        # Immutable, because even a read-only connection may write files beside the evidence.
        uri = f"{self._path.absolute().as_uri()}?immutable=1"
        try:
            with closing(sqlite3.connect(uri, uri=True)) as database:
                yield database
        except (sqlite3.Error, TypeError, ValueError) as error:
            raise InputError(
                self._path,
                say("not a profile database with kernels ({reason}).", reason=error),
                say("Copy it again, or export the profile as text, with NPU activity on."),
            ) from error


def _rows(database: sqlite3.Connection) -> Iterator[tuple[int, tuple[Any, Any], tuple[Any, ...]]]:
    listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    tables, query = {name for (name,) in listed}, _COMPUTE
    if not {"TASK", "COMPUTE_TASK_INFO"} <= tables:
        raise ValueError("no such table: TASK or COMPUTE_TASK_INFO")
    if "COMMUNICATION_OP" in tables:
        columns = {column[1] for column in database.execute("PRAGMA table_info(COMMUNICATION_OP)")}
        device = "deviceId" if "deviceId" in columns else "(SELECT min(deviceId) FROM TASK)"
        query += " UNION ALL " + _COLLECTIVES.format(device=device)
    steps = []
    if "STEP_TIME" in tables:
        steps = database.execute("SELECT startNs, id FROM STEP_TIME ORDER BY 1").fetchall()
    starts = [start for start, _ in steps]
    for row, values in enumerate(database.execute(f"{query} ORDER BY 1")):
        # The windows are the host's, and the device finishes later: a step lasts until the next.
        latest = bisect.bisect_right(starts, values[0]) - 1
        yield row, (values[2], steps[latest][1] if latest >= 0 else None), values


def _kernel(row: int, values: tuple[Any, ...], strings: dict[int, str]) -> Kernel:
    start, end, ids = int(values[0]), int(values[1]), values[2:5]
    texts = [str(strings.get(value, value or "N/A")) for value in values[5:]]
    cell = dict(zip(_TEXT_COLUMNS, texts, strict=True))
    shown_ids = ["N/A" if value is None else str(value) for value in ids]
    cells = [microseconds(start), microseconds(int(values[1] - values[0])), *shown_ids, *texts]
    return Kernel(
        *(row, start, max(start, end), max(0, end - start), ids[2] is not None, pack(cells)),
        *shared_fields(
            *(cell["name"], cell["opType"], cell["taskType"], shown_ids[1]),
            *(cell["inputShapes"], cell["inputFormats"], cell["outputShapes"]),
        ),
    )
