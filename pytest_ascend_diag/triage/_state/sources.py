"""Checkouts and histories of projects, which only an explicit command fetches."""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from ..._model.errors import InputError
from ..._model.text import say
from .._knowledge.projects import PROJECTS
from .traces import state_path

_NAME = re.compile(r"\w[\w.+/-]{0,99}")
_HISTORY = ".history"


def fetch(state: Path, name: str, ref: str | None, url: str | None) -> tuple[Path, bool]:
    """The checkout at `ref`, and whether it was there already. Without one, the latest history."""
    for word in (name, ref or "HEAD"):
        if not _NAME.fullmatch(word) or ".." in word:
            problem = say("`{word}` cannot name a repository or a tag.", word=word)
            raise InputError(state, problem, say("Give a plain name, such as `v0.11.0`."))
    home = "src-code", name.replace("/", "-")
    history = state_path(state, *home, _HISTORY)
    target = state_path(state, *home, ref.replace("/", "-")) if ref else None
    if not url and name not in PROJECTS and not (target and target.exists()):
        problem = say("no address is known for `{name}`.", name=name)
        raise InputError(state, problem, say("Give one with `--url`, or see `--list`."))
    history.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(state_path(state, "src-code", ".lock")):
        if target and target.exists():
            return target, True
        # A clone that is cut short must not be taken for a whole one.
        with tempfile.TemporaryDirectory(prefix=".", dir=history.parent) as scratch:
            bare, checkout = Path(scratch, "bare").absolute(), Path(scratch, "checkout")
            _clone(url or PROJECTS[name].url, bare, target or history, "--bare")
            if target:
                _clone(bare.as_uri(), checkout, target, "--depth=1", f"--branch={ref}")
                checkout.rename(target)
            if history.exists():
                history.rename(Path(scratch, "old"))
            bare.rename(history)
    return target or history, False


def cached(state: Path, name: str) -> list[Path]:
    return sorted(path for path in state.glob(f"src-code/{name}/[!.]*") if path.is_dir())


def fetched_histories(state: Path) -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(state.glob(f"src-code/*/{_HISTORY}"))}


def _clone(origin: str, folder: Path, wanted: Path, *options: str) -> None:
    command = ["git", "clone", "--quiet", *options, "--", origin, str(folder)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        reason = run.stderr.strip().splitlines()[-1:]
        problem = say("git could not fetch `{ref}`: {reason}", ref=wanted.name, reason=reason)
        remedy = say("Check the tag and the network, or name a checkout under `source`.")
        raise InputError(wanted, problem, remedy)
