"""Text in whatever encoding and line ending it was saved."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, AnyStr, BinaryIO, NamedTuple, cast

import charset_normalizer

from .._model.errors import InputError
from .._model.text import one_line, say
from .._progress import tracked

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_COLOUR_BYTES = re.compile(_COLOUR.pattern.encode())
_COLOUR_IN_ANY_WIDTH = re.compile(rb"\x1b\0?\[[0-9;?\0]*[A-Za-z]")
_SNIFFED_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 20
LONGEST_LINE = 128 << 20
# An archive is refused once the part that was read has passed both.
_UNPACKED_BYTES, _UNPACKED_RATIO = 1 << 28, 500
# Unrestricted, charset-normalizer misreads short Chinese logs.
_ENCODINGS, _WITHOUT_MARK = ["utf_8", "gb18030", "utf_16"], ["utf_16_le", "utf_16_be"]
# A crash leaves these in a log. They go in pairs, to keep UTF-16 aligned.
_NUL_RUN = re.compile(rb"\0\0(?:\0\0)+")
DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": zstd.open,
}
DECOMPRESSION_ERRORS = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


class _File(NamedTuple):
    path: Path
    on_disk: BinaryIO
    content: io.BufferedIOBase
    encoding: str

    def text(self, newline: str | None = None) -> io.TextIOWrapper:
        return io.TextIOWrapper(cast(BinaryIO, self.content), self.encoding, "replace", newline)

    def refuse_a_bomb(self) -> None:
        refuse_a_bomb(self.path, self.on_disk.tell(), self.content.tell())


def refuse_a_bomb(path: Path, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_UNPACKED_BYTES, _UNPACKED_RATIO * packed_bytes):
        raise InputError(
            path,
            say("unpacks to more than {ratio} times its size.", ratio=_UNPACKED_RATIO),
            say("If you trust the archive, unpack it first."),
        )


def cannot_be_read(path: Path, error: Exception) -> InputError:
    reason = getattr(error, "strerror", None) or str(error)
    return InputError(
        path,
        say("cannot be read ({reason}).", reason=reason),
        say("Check the path and its permissions, or copy the file again."),
    )


def read_text(path: Path, most_mib: int = 4096) -> str:
    pieces, size = [], 0
    for piece in read_pieces(path):
        pieces.append(piece)
        size += len(piece)
        if max(size, path.stat().st_size) > most_mib << 20:
            problem = say("is larger than {most} MiB.", most=most_mib)
            raise InputError(path, problem, say("Check that this is the right file."))
    return "".join(pieces)


def read_pieces(path: Path) -> Iterator[str]:
    """The whole text, cut anywhere."""
    with _opened(path) as file, file.text() as text:
        for piece in _tracked(iter(lambda: text.read(_BLOCK_BYTES), ""), path):
            file.refuse_a_bomb()
            yield piece


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines without colour codes. A progress bar's redraws share one number."""
    with _opened(path) as file, file.text(newline="") as text:
        number, unchecked = 1, 0
        while line := text.readline(LONGEST_LINE):
            if len(line) == LONGEST_LINE:
                raise line_too_long(path, number)
            if (unchecked := unchecked + len(line)) > _BLOCK_BYTES:
                file.refuse_a_bomb()
                unchecked = 0
            yield number, (_COLOUR.sub("", line) if "\x1b" in line else line).rstrip("\r\n")
            number += line.endswith("\n")


def line_too_long(path: Path, line: int) -> InputError:
    problem = say("the line is longer than {most} MiB.", most=LONGEST_LINE >> 20)
    return InputError(path, problem, say("Check that this is the right file."), line)


def read_blocks(path: Path) -> Iterator[bytes]:
    """UTF-8 without colour codes, in pieces that end with a line where one ends in reach.

    This is for searching large files without decoding them. A damaged archive yields what it
    holds before it raises.
    """
    with _opened(path) as file:
        chunks = _tracked(_chunks(file), path)
        if file.encoding != "utf_8":
            texts = codecs.iterdecode(chunks, file.encoding, "replace")
            chunks = (text.encode() for text in texts)
        rest = b""
        try:
            for chunk in chunks:
                end = chunk.rfind(b"\n") + 1
                if end or len(rest) > _BLOCK_BYTES:
                    yield colourless(rest + memoryview(chunk)[:end])
                    rest = b""
                rest += chunk[end:]
        except DECOMPRESSION_ERRORS:
            yield colourless(rest)
            raise
        if rest:
            yield colourless(rest)


def _chunks(file: _File) -> Iterator[bytes]:
    # Unlike `read`, this hands over what came before a cut.
    while chunk := file.content.read1(_BLOCK_BYTES):
        file.refuse_a_bomb()
        yield chunk


def _tracked(chunks: Iterator[AnyStr], path: Path) -> Iterator[AnyStr]:
    size = None if path.suffix in DECOMPRESSORS else path.stat().st_size
    return tracked(chunks, one_line(path.name), size, len)


def colourless(block: bytes) -> bytes:
    return _COLOUR_BYTES.sub(b"", block) if b"\x1b" in block else block


@contextmanager
def _opened(path: Path) -> Iterator[_File]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(path, say("not a regular file."), say("Point to a file."))
        with (
            path.open("rb") as on_disk,
            DECOMPRESSORS.get(path.suffix, nullcontext)(on_disk) as content,
        ):
            encoding = _encoding(_start(content))
            content.seek(0)
            yield _File(path, on_disk, content, encoding)
    except (OSError, *DECOMPRESSION_ERRORS) as error:
        raise cannot_be_read(path, error) from error


def _start(content: io.BufferedIOBase) -> bytes:
    """The first lines, cut where no character is split."""
    start = bytearray()
    # Whoever reads that far will meet the damage again.
    with suppress(*DECOMPRESSION_ERRORS):
        while len(start) < _SNIFFED_BYTES and (chunk := content.read1(_SNIFFED_BYTES)):
            start += chunk
    if len(start) >= _SNIFFED_BYTES and (end := start.rfind(b"\n") + 1):
        del start[end - end % 2 :]
    # Colour codes and NUL bytes would make any encoding look unlikely.
    return _COLOUR_IN_ANY_WIDTH.sub(b" ", _NUL_RUN.sub(b"", start))


def _encoding(start: bytes) -> str:
    # Any bytes decode as UTF-16, also an ASCII log with one stray byte. Real UTF-16 has NULs.
    allowed = _ENCODINGS + _WITHOUT_MARK * (start.count(0) > len(start) / 10)
    best = charset_normalizer.from_bytes(
        start, cp_isolation=allowed, threshold=1, preemptive_behaviour=False
    ).best()
    if best is None:
        return "utf_8"
    return "utf_8_sig" if best.bom and best.encoding == "utf_8" else best.encoding
