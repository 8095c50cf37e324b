from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from .results import Finding, Source
from .text import Text, as_text, say

BAD_CASE_FILE = "bad_case_file"
# An archive's scratch folder holds what was unpacked, and a file with the archive's name.
UNPACKED_PREFIX, ARCHIVE_NAME_FILE = "ascend-diag-unpacked-", ".archive"


class InputError(Exception):
    """A file of the case cannot be used. Names the file, the place in it and the remedy."""

    def __init__(
        self,
        file: Path,
        problem: Text | str,
        remedy: Text | str,
        line: int | None = None,
        key: str | None = None,
    ) -> None:
        super().__init__(file, problem, remedy, line, key)
        self.file, self.line, self.key = file, line, key
        self.problem, self.remedy = as_text(problem), as_text(remedy)

    def __str__(self) -> str:
        return f"{self.finding().text} {self.remedy}"

    def finding(self, case_folder: Path | None = None) -> Finding:
        source = Source(file=shown_path(self.file, case_folder), line=self.line, key=self.key)
        text = say("{source}: {problem}", source=source.describe(), problem=self.problem)
        return Finding(
            id=BAD_CASE_FILE if self.file.name == "case.yaml" else "unreadable_file",
            text=text,
            remedy=self.remedy,
        )


def shown_path(path: Path, base: Path | None) -> str:
    """Relative to `base` when below it, so that reports can move with their case.

    A file that was unpacked is named as if its archive were a folder.
    """
    if base and path.is_relative_to(base):
        path = path.relative_to(base)
    elif UNPACKED_PREFIX in str(path):
        scratch = next((p for p in path.parents if p.name.startswith(UNPACKED_PREFIX)), path)
        with suppress(OSError):
            archive = os.fsdecode((scratch / ARCHIVE_NAME_FILE).read_bytes())
            path = Path(archive, *path.relative_to(scratch).parts[1:])
    return os.fsencode(path.as_posix()).decode("utf-8", "replace")
