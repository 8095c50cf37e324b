"""Sorts the files below a folder into captures, in either of the profiler's layouts."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from ..._files.inventory import Inventory
from ..._files.kinds import plainly_other
from ..._files.structured import read_json
from ..._model.errors import InputError, shown_path
from ..._model.text import say
from .kernel_csv import is_kernel_table

OPERATOR_ANALYSIS = "operator_analysis.csv"
_OUTPUT_FOLDER = "ASCEND_PROFILER_OUTPUT"
_TABLE = re.compile(r"(kernel_details|op_summary).*\.csv(\.gz)?", re.IGNORECASE)
_MAY_BE_A_TABLE = re.compile(r".*\.(csv|tsv|txt)(\.gz)?|.*(kernel_details|op_summary).*", re.I)
_DATABASE = re.compile(r"(ascend_\w+_profiler|msprof).*\.db", re.IGNORECASE)
_TRACE = re.compile(r"(trace_view|msprof_(?!tx).*)\.json(\.gz)?", re.IGNORECASE)
_RANK_INFO = re.compile(r"profiler_info.*\.json")
_SIDE_FILES = {
    "step_trace_time.csv": "step_times",
    "communication.json": "communication",
    "communication_matrix.json": "matrix",
    "profiler_metadata.json": "metadata",
}
_RAW_FOLDER = re.compile(r"device_\d+|host|FRAMEWORK|logs|mindstudio_profiler_log|analyze")
_SLICE = re.compile(r"_slice_(\d+)")
_ARCHIVE_ENDING = re.compile(r"\.(zip|tgz|txz|tbz2|tar(\.\w+)?)$", re.IGNORECASE)


@dataclass(frozen=True)
class Capture:
    """What the profiler wrote for one rank."""

    # One table, the slices of one table, or a database. Empty where there are only step tables.
    files: list[Path]
    rank: int | None = None
    traces: list[Path] = field(default_factory=list)
    step_times: Path | None = None
    communication: Path | None = None
    matrix: Path | None = None
    metadata: Path | None = None

    @property
    def path(self) -> Path:
        return self.files[0]

    @property
    def rank_tables(self) -> list[Path]:
        tables = self.step_times, self.communication, self.matrix, self.metadata
        return [path for path in tables if path]


def is_profile_file(path: Path) -> bool:
    return _holds_kernels(path) or _is_renamed_table(path) or path.name == "step_trace_time.csv"


def is_trace(path: Path) -> bool:
    return bool(_TRACE.fullmatch(path.name))


def files_of(root: Path, evidence: Inventory) -> list[Path]:
    """A lone file brings the files of its capture that lie around it."""
    if root.is_dir():
        return evidence.files(root)
    around = evidence.find(root.parent, *_SIDE_FILES, "trace_view.json*", "msprof_*.json*")
    homes = [folder for folder in root.parents[:4] if (folder / _OUTPUT_FOLDER).is_dir()]
    for folder in (root.parent, *homes[:1]):
        around += evidence.find(folder, "profiler_info*.json", "profiler_metadata.json")
    if root.parent.name == "summary":
        around += evidence.find(root.parent.parent, "timeline/msprof_*.json*")
    return list(dict.fromkeys([root, *around]))


def find_captures(
    folder: Path, root: Path, files: list[Path], evidence: Inventory
) -> list[Capture]:
    """Tells the inventory of the files that belong to none."""
    places = {file: _unpacked_place(file, folder) for file in files}
    homes = {p.parent for at in places.values() for p in at.parents[:1] if p.name == _OUTPUT_FOLDER}
    by_home: dict[PurePath, list[Path]] = {}
    for file, place in places.items():
        near = place.parents[:6]
        inner = next((p for p in near if p.name.startswith("PROF_")), place.parent)
        is_pt = (p for p in near if p in homes or p.name.endswith("_ascend_pt"))
        by_home.setdefault(next(is_pt, inner), []).append(file)
    is_named = any(map(_holds_kernels, files))
    captures = []
    for own in by_home.values():
        if root in own and not is_trace(root):
            tables = [[root]]
        elif named := list(filter(_holds_kernels, own)):
            tables = _best_copies(named)
        else:
            tables = [[file] for file in own if _is_renamed_table(file)]
            # Beside the profiler's own tables, it is anyone's guess what such a one is.
            if is_named and tables:
                own = [file for file in own if [file] not in tables]
                tables = []
        found = [_capture(parts, own, places, evidence) for parts in tables or [[]]]
        found = [capture for capture in found if capture.files or capture.step_times]
        _account_for_the_rest(own, found, evidence)
        captures += found
    return captures


def _unpacked_place(file: Path, case_folder: Path) -> PurePath:
    """Where the file would lie, had each archive been unpacked to a folder of its name."""
    parts = (case_folder / shown_path(file, case_folder)).parts
    kept = []
    for part, inner in zip(parts, [*parts[1:], ""], strict=True):
        bare = _ARCHIVE_ENDING.sub("", part)
        if bare == part or bare not in (inner, PurePath(inner).stem):
            kept.append(bare)
    return PurePath(*kept)


def _holds_kernels(file: Path) -> bool:
    return bool(_TABLE.fullmatch(file.name) or _DATABASE.fullmatch(file.name))


def _is_renamed_table(file: Path) -> bool:
    is_other = file.name in (OPERATOR_ANALYSIS, *_SIDE_FILES) or file.parent.parent.name == "splits"
    return not is_other and bool(_MAY_BE_A_TABLE.fullmatch(file.name)) and is_kernel_table(file)


def _best_copies(files: list[Path]) -> list[list[Path]]:
    """A capture's own table beats msprof's copy, its older place and the database."""

    def preference(file: Path) -> tuple[bool, bool, bool]:
        is_own = file.name.lower().startswith(("kernel_details", "ascend_"))
        return file.suffix.lower() == ".db", not is_own, file.parent.name == "summary"

    best = min(map(preference, files))
    tables: dict[object, list[Path]] = {}
    for file in files:
        if preference(file) == best:
            tables.setdefault(file.parent if _SLICE.search(file.name) else file, []).append(file)
    return [sorted(parts, key=_slice_number) for parts in tables.values()]


def _slice_number(file: Path) -> int:
    found = _SLICE.search(file.name)
    return int(found[1]) if found else 0


def _capture(
    tables: list[Path], own: list[Path], places: dict[Path, PurePath], evidence: Inventory
) -> Capture:
    folder = places[tables[0]].parent if tables else PurePath()
    beside = folder.parent / "timeline" if folder.name == "summary" else folder
    traces = [file for file in own if is_trace(file) and places[file].parent == beside]
    # Slices make up one trace; anything else is the same trace exported again.
    slices = sorted((trace for trace in traces if _SLICE.search(trace.name)), key=_slice_number)
    side = {
        _SIDE_FILES[name]: f for f in own if (name := f.name.removesuffix(".gz")) in _SIDE_FILES
    }
    return Capture(tables, _rank(own, evidence), slices or traces[-1:], **side)


def _rank(own: list[Path], evidence: Inventory) -> int | None:
    for info in (file for file in own if _RANK_INFO.fullmatch(file.name)):
        # A single process has no rank.
        with suppress(InputError, KeyError, TypeError, ValueError):
            with evidence.reading(info):
                content = read_json(info)
            return int(content["rank_id"])
    return None


def _account_for_the_rest(own: list[Path], captures: list[Capture], evidence: Inventory) -> None:
    used = {file for c in captures for file in (*c.files, *c.traces, *c.rank_tables)}
    needed = {folder for file in used for folder in file.parents}
    raw: dict[Path, Path | None] = {}
    for file in own:
        if file in used:
            continue
        if file.parent not in raw:
            folders = (p for p in reversed(file.parents[:5]) if p not in needed and _is_raw(p))
            raw[file.parent] = next(folders, None)
        if _holds_kernels(file) and not raw[file.parent]:
            evidence.ignore(file, say("a copy of the kernels that were read"))
        elif captures and raw[file.parent]:
            evidence.ignore(raw[file.parent] or file, say("the profiler's raw data or logs"))
        else:
            set_aside(file, evidence)


def set_aside(file: Path, evidence: Inventory) -> None:
    # The inventory has its own words for these.
    if file.name not in ("case.yaml", "expected.yaml") and not plainly_other(file):
        evidence.ignore(file, say("not needed for the breakdown"))


def _is_raw(folder: Path) -> bool:
    in_capture = folder.parent.name.startswith("PROF_") or folder.parent.name.endswith("_ascend_pt")
    is_copy = in_capture and folder.name.startswith("PROF_")
    return is_copy or (in_capture and bool(_RAW_FOLDER.fullmatch(folder.name)))
