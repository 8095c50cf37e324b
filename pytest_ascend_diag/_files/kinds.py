"""Files that no skill reads, and files that only stand in for the real ones."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .._model.errors import InputError
from .._model.text import Text, say
from .text import cannot_be_read

_OTHER_FILES = [
    (reason, re.compile(names, re.IGNORECASE | re.VERBOSE))
    for reason, names in (
        (
            say("a checkpoint, tensor or data set"),
            r"""\.(safetensors(\.index\.json)?|pt|pth|ckpt|distcp|bin|gguf|onnx|om|h5|npy|npz|idx
            |parquet|arrow|model)$ | ^latest_checkpointed_iteration\.txt$
            | \.(pt|pth|ckpt|safetensors)\.(tar|zip)\b
            | ^(checkpoint-|iter_|global_step)\d+\.(t|zip)
            | ^(tokenizer(_config)?|vocab|merges|special_tokens_map)\.(json|txt)$""",
        ),
        (
            say("source code or a program"),
            r"""\.(py[ci]?|ipynb|sh|bash|sbatch|slurm|c|cc|cpp|cu|h|hpp|so(\.\d+)*|o|a|whl|patch
            |diff|cmake)$ | ^(Makefile|Dockerfile|CMakeLists\.txt|requirements.*\.txt)$""",
        ),
        (
            say("a document or picture"),
            r"""\.(md|rst|pdf|docx?|pptx?|html?|png|jpe?g|gif|svg|webp)$
            | ^(README|LICEN[CS]E|NOTICE|NOTES?)(\.txt)?$""",
        ),
        (say("a file of the system"), r"\.(lock|pid)$|^(Thumbs\.db|desktop\.ini|core(\.\d+)?)$"),
    )
]
_CHECKPOINT_FOLDER = re.compile(r"checkpoint-\d+|iter_\d{7}|global_step_?\d+")
# Where `ascend-diag PATH…` writes by default, which may be inside the evidence.
OUTPUT_FOLDER = "ascend-diag-out"
_TOOL_FOLDERS = ("__MACOSX", "__pycache__", "node_modules", OUTPUT_FOLDER)
_OTHER_ARCHIVE = re.compile(r"\.(7z|rar|tzst|tar\.(zst|lz4|z))$", re.IGNORECASE)
_START_BYTES = 2048
_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/|/annex/objects/")
_MARKUP_ENDINGS = (".xml", ".html", ".htm", ".svg", ".md", ".mdx", ".j2", ".vue")
_MARKUP_PAGE = re.compile(
    rb"(<\?xml[^>]*>\s*)?<(Error|ErrorResponse|!DOCTYPE html|html|head)\b", re.IGNORECASE
)
_REFUSAL = (
    rb"(access ?denied|forbidden|unauthori[sz]ed|(\w+ )?not ?found|bad gateway|gateway time-?out"
    rb"|service unavailable|internal server error|too many requests|bad credentials"
    rb"|(\w+ ){1,3}expired|invalid username or password)"
)
# The whole of what a server or kubectl answers in place of a file.
_SHORT_REFUSAL = re.compile(
    rb"(HTTP/\S+ )?([45]\d\d:? )?%s\.?|Error from server\b.*"
    rb'|\{(?=.*"(error|errors|message|msg|detail|code)")(?=.*"([45]\d\d:? )?%s\.?").*\}'
    % (_REFUSAL, _REFUSAL),
    re.IGNORECASE | re.DOTALL,
)


def is_hidden(path: Path) -> bool:
    return path.name.startswith(".") or path.name in _TOOL_FOLDERS


def plainly_other(path: Path) -> Text | None:
    """What the file is, if its name shows that it is no evidence."""
    return next((reason for reason, names in _OTHER_FILES if names.search(path.name)), None)


def is_checkpoint_folder(path: Path) -> bool:
    return bool(_CHECKPOINT_FOLDER.fullmatch(path.name)) and path.is_dir()


def stand_in(path: Path) -> InputError | None:
    """Why `path` does not hold what its name promises."""
    try:
        if path.is_symlink() and not path.exists():
            problem = say("links to `{target}`, which does not exist.", target=path.readlink())
            return InputError(path, problem, say("Mount what it links to, or copy the files in."))
        if path.is_dir():
            os.scandir(path).close()
            return None
        if not path.is_file():
            return InputError(path, say("not a regular file."), say("Point to a file."))
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
    except OSError as error:
        return cannot_be_read(path, error)
    if _OTHER_ARCHIVE.search(path.name):
        problem = say("is a kind of archive that is not read.")
        return InputError(path, problem, say("Unpack it, or pack it as tar or zip."))
    if _POINTER.match(start):
        problem = say("is a pointer of Git LFS or git-annex, not the file itself.")
        return InputError(path, problem, say("Fetch the file, as with `git lfs pull`."))
    if _is_error_page(path, start):
        problem = say("is a server's error page, not the file itself.")
        return InputError(path, problem, say("Download the file again."))
    return None


def _is_error_page(path: Path, start: bytes) -> bool:
    text = start.removeprefix(b"\xef\xbb\xbf").strip()
    if _MARKUP_PAGE.match(text):
        return path.suffix.lower() not in _MARKUP_ENDINGS
    is_one_answer = len(start) < _START_BYTES and b"}\n{" not in text
    return is_one_answer and bool(_SHORT_REFUSAL.fullmatch(text))
