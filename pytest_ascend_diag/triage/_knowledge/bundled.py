"""Reads the knowledge files that come with the package."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from ..._files.writing import write_atomically
from .._settings import cache_folder
from .schema import TRUSTED, KnowledgeFile

BUNDLED = Path(__file__).resolve().parent.parent / "knowledge"
_CACHE = "knowledge.json"
# libyaml is ten times faster, but can be crashed: it is for our own files only.
_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def bundled_files() -> dict[Path, KnowledgeFile]:
    paths = sorted(BUNDLED.rglob("*.yaml"))
    contents = _parsed([path.read_bytes() for path in paths])
    return {
        path: KnowledgeFile.model_validate(content, context=TRUSTED)
        for path, content in zip(paths, contents, strict=True)
    }


def _parsed(texts: list[bytes]) -> Any:
    """Parsing the YAML takes longer than diagnosing a small case, so it is cached as JSON."""
    digest = hashlib.sha256(b"\0".join(texts)).hexdigest()
    with suppress(OSError, RuntimeError, ValueError, LookupError, TypeError):
        return json.loads((cache_folder() / _CACHE).read_bytes())[digest]
    contents = [yaml.load(text, _FAST_LOADER) for text in texts]
    with suppress(OSError, RuntimeError):
        write_atomically(cache_folder() / _CACHE, json.dumps({digest: contents}))
    return contents
