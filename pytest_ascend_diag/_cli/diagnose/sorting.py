"""Sorts the files that `ascend-diag PATH…` was given by what they hold.

Each skill's readers are slow to import, so they see only the files that may be theirs.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..._files.kinds import plainly_other
from ..._files.logs import beginning, ending, looks_like_log, tells_of_failure
from ..._model.errors import InputError

_IN_PROFILE = re.compile(r"PROF_\w+|.*_ascend_pt|ASCEND_PROFILER_OUTPUT")
_LOG_NAME = re.compile(r"(?i)\.(log|out|err)(\.\d+)?(\.gz)?$")
_TABLE_NAME = re.compile(r"(?i)\.(csv|tsv|db)(\.gz)?$|kernel_details|op_summary")
_CURVE_NAME = re.compile(r"tfevents|^trainer_state\.json$")
# In a log's line or a table's header. Text from a web page has no-break spaces.
_SPACES = rb"(?: |\xc2\xa0){0,9}"
_LOSS = re.compile(
    rb"(?im)loss\b['\"]?%s(?:[:=]%s['\"]?(?:[-\d.]|nan|inf)|[,;\t]|\r?$)" % (_SPACES, _SPACES)
)
_TABLE_ENDING = re.compile(r"(?i)\.(csv|tsv|jsonl?)(\.gz)?$")
_DATA_NAME = re.compile(r"(?i)\.(jsonl?|db|sqlite3?|zst|pkl|pickle)(\.\w+)?$|trace|^[^.]*$")


class Files:
    def __init__(self, files: Iterable[Path]) -> None:
        self.all = [file for file in files if not plainly_other(file)]

    @functools.cached_property
    def dumps(self) -> list[Path]:
        return [file for file in self.all if file.name == "dump.json"]

    @functools.cached_property
    def monitor(self) -> list[Path]:
        if not (tables := [file for file in self._tables if "rank" in file.parent.name]):
            return []
        from ...precision._readers.monitor import is_monitor_file

        return _those(is_monitor_file, tables)

    @functools.cached_property
    def profiles(self) -> list[Path]:
        # A lone trace, or raw data that was never exported. `perf` says what they lack.
        only_traces = all(file.name.startswith("trace_view.json") for file in self._loose)
        if not self._tables:
            return self.all if only_traces and not self.dumps else []
        from ...perf._readers.captures import is_profile_file

        return _those(is_profile_file, self._tables)

    @functools.cached_property
    def transcripts(self) -> list[Path]:
        """Without those of child sessions, unless there are no others."""
        if not (data := [file for file in self._loose if _may_be_data(file)]):
            return []
        from ...fracture._readers.formats import is_child, is_transcript

        found = _those(is_transcript, data)
        return _those(lambda file: not is_child(file), found) or found

    @functools.cached_property
    def recordings(self) -> list[Path]:
        """The flight recorder's."""
        if not (data := [file for file in self._loose if _DATA_NAME.search(file.name)]):
            return []
        from ...triage._readers.flight_recorder import is_recording

        return _those(is_recording, data)

    @functools.cached_property
    def logs(self) -> list[Path]:
        # An agent's transcript and its side files quote many logs.
        texts = [] if self.transcripts else self._loose
        return _those(lambda f: bool(_LOG_NAME.search(f.name)) or looks_like_log(f), texts)

    @functools.cached_property
    def curves(self) -> list[Path]:
        """Logs, tables and TensorBoard events with a training's losses."""
        logs = set(self.logs)

        def has_losses(file: Path) -> bool:
            if file in logs:
                return any(_LOSS.search(part(file)) for part in (beginning, ending))
            # A table names its columns at once, and a data set may be too large to read.
            return bool(_TABLE_ENDING.search(file.name) and _LOSS.search(beginning(file)))

        files = [] if self.transcripts else self._loose
        return _those(lambda file: bool(_CURVE_NAME.search(file.name)) or has_losses(file), files)

    @functools.cached_property
    def shows_failure(self) -> bool:
        return bool(self.recordings) or any(tells_of_failure(ending(log)) for log in self.logs)

    @functools.cached_property
    def _tables(self) -> list[Path]:
        return [file for file in self.all if _TABLE_NAME.search(file.name)]

    @functools.cached_property
    def _loose(self) -> list[Path]:
        """Those outside dumps and profiles, which have logs and tables of their own."""
        in_dump = {file.parent for file in self.dumps}
        return [
            file
            for file in self.all
            if in_dump.isdisjoint(file.parents[:2])
            and not any(map(_IN_PROFILE.fullmatch, file.parts[:-1]))
        ]


def _may_be_data(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as opened:
        return bool(_DATA_NAME.search(file.name)) or opened.read(2) == b'{"'
    return False


def _those(fits: Callable[[Path], bool], files: Iterable[Path]) -> list[Path]:
    """A file that cannot be read here is left to the skill, which will say why."""
    found = []
    for file in files:
        with suppress(InputError):
            found += [file] * fits(file)
    return found
