"""The framework's documentation, and the reference files of the agent's skills."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..._files.inventory import Inventory
from ..._files.text import read_text
from ..._model.errors import InputError, shown_path
from ..._model.text import say
from .._settings import FractureSettings
from .formats import is_transcript

# The start of the last line of what we write, which must never be taken for documentation.
OUR_MARK = "<!-- ascend_diag.fracture.v1"
MOST_FILES, MOST_BYTES = 50_000, 4 << 20
_SUFFIXES = (".md", ".rst", ".txt", ".py")
_REFERENCE = re.compile(r"(^|/)skills/[^/]+/")
_WRONG_FOLDER = say("Point to the documentation's own folder.")


@dataclass(frozen=True, eq=False)
class Document:
    path: str
    text: str
    # A skill's reference file, which the agent knows of only if it was told.
    is_reference: bool
    # The start of `path` that leads to the docs' folder on this machine.
    home: str = ""

    def line_of(self, position: int) -> tuple[int, str]:
        start = self.text.rfind("\n", 0, position) + 1
        return self.text.count("\n", 0, start) + 1, self.text[start:].partition("\n")[0].strip()


def read_documents(case: Path, evidence: Inventory, settings: FractureSettings) -> list[Document]:
    documents = []
    for key, given in (("docs", settings.docs), ("references", settings.references)):
        for folder in _folders(case, evidence, key, given):
            home = posixpath.dirname(shown_path(folder, case))
            for file in _files(folder, evidence):
                with evidence.reading(file):
                    text = read_text(file)
                inner = shown_path(file, folder)
                is_reference = key == "references" or bool(_REFERENCE.search(inner))
                if OUR_MARK not in text:
                    text = text.replace("\\_", "_")
                    documents.append(Document(shown_path(file, case), text, is_reference, home))
    return documents


def _folders(case: Path, evidence: Inventory, key: str, given: str | None) -> list[Path]:
    """By convention, the folder has the key's name."""
    if given is None:
        return [path for path in evidence.find(case, key) if path.is_dir()]
    if not (path := evidence.named(given, key)).is_dir():
        raise InputError(path, say("not a folder."), _WRONG_FOLDER)
    return [path]


def _files(folder: Path, evidence: Inventory) -> Iterator[Path]:
    # Agents keep their skills in hidden folders, which the inventory does not enter by itself.
    files = [f for top in (*sorted(folder.glob(".*/skills")), folder) for f in evidence.files(top)]
    if not files:
        evidence.ignore(folder, say("holds no document"))
    if sum(file.name.lower().endswith(_SUFFIXES) for file in files) > MOST_FILES:
        problem = say("holds more than {count} documents.", count=MOST_FILES)
        raise InputError(folder, problem, _WRONG_FOLDER)
    root = folder.resolve()
    for file in files:
        # A link must not bring a file from elsewhere into a report.
        if file.is_relative_to(folder) and not file.resolve().is_relative_to(root):
            evidence.ignore(file, say("a link that leads out of the docs"))
        elif not file.name.lower().endswith(_SUFFIXES):
            if not is_transcript(file):
                evidence.ignore(file, say("not a kind of document that is read"))
        elif file.stat().st_size > MOST_BYTES:
            evidence.ignore(file, say("larger than {most} MiB", most=MOST_BYTES >> 20))
        else:
            yield file
