"""A clone's history, read without obeying its configuration or running its hooks."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import say

MOST_COMMITS = 20_000
_ISOLATED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    # A partial clone would otherwise fetch what it lacks.
    "GIT_ALLOW_PROTOCOL": "none",
}
_START, _NEXT = "\x1e", "\x1f"
# Enough for a fix. A commit that changes more is a feature or a refactoring.
_CHANGED_CHARACTERS = 20_000
_FUNCTION = re.compile(r"(?:def|class) (\w+)")


@dataclass
class Commit:
    hash: str
    parents: list[str]
    time: int
    title: str
    body: str
    files: list[str] = field(default_factory=list)


def git_folder(checkout: Path) -> Path | None:
    """None if the checkout has no history."""
    if (checkout / ".git").exists():
        return checkout / ".git"
    return checkout if (checkout / "objects").is_dir() and (checkout / "HEAD").is_file() else None


def tags_at_head(checkout: Path) -> list[str]:
    options = "--points-at=HEAD", "--format=%(refname:short)", "refs/tags"
    try:
        return _plumbing(checkout, "for-each-ref", *options)
    except InputError:
        return []


def tips(checkout: Path) -> dict[str, str]:
    """The commit of `HEAD`, and of every branch and tag by its full name."""
    rows = _plumbing(checkout, "for-each-ref", "--format=%(refname) %(objectname) %(*objectname)")
    kinds = ("refs/heads/", "refs/remotes/", "refs/tags/")
    found = {row.split()[0]: row.split()[-1] for row in rows if row.startswith(kinds)}
    return found | {"HEAD": _plumbing(checkout, "rev-parse", "HEAD")[0]}


def read_commits(checkout: Path, heads: list[str]) -> Iterator[Commit]:
    fields = _START + _NEXT.join(["%H", "%P", "%ct", "%s", "%b", ""])
    with _log(checkout, heads, f"--format={fields}", "--name-only") as lines:
        for record in "".join(lines).split(_START)[1:]:
            # A message may hold the separators themselves.
            if len(parts := record.split(_NEXT)) >= 6 and parts[2].isdigit():
                name, parents, time, title, body = parts[:5]
                yield Commit(name, parents.split(), int(time), title, body, parts[-1].split())


def read_changes(checkout: Path, hashes: list[str]) -> dict[str, tuple[set[str], list[str]]]:
    """By commit, the Python functions that it touched and the lines that it changed."""
    changes: dict[str, tuple[set[str], list[str]]] = {}
    functions: set[str] = set()
    changed: list[str] = []
    room = 0
    options = (f"--format={_START}%H", "-p", "-U0", "--no-walk", "--", "*.py", ":!test*")
    # A clone without its files' contents still has messages and paths to go by.
    with _log(checkout, hashes, *options, may_fail=True) as lines:
        for line in lines:
            if line[0] == _START:
                functions, changed = changes[line[1:].strip()] = set(), []
                room = _CHANGED_CHARACTERS
            elif line[0] == "@":
                functions.update(_FUNCTION.findall(line))
            elif room > 0 and line[0] in "+-" and line[1:2] != line[0]:
                changed.append(line[1:400])
                room -= len(line)
    return changes


def _plumbing(checkout: Path, *words: str) -> list[str]:
    """Only for commands that read references, which no setting can make run a program."""
    command = ["git", f"--git-dir={git_folder(checkout) or checkout / '.git'}", *words]
    try:
        run = subprocess.run(
            command, env=_environment(), capture_output=True, timeout=60, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _unreadable(checkout, str(error)) from None
    if run.returncode:
        raise _unreadable(checkout, run.stderr.decode(errors="replace"))
    return run.stdout.decode(errors="replace").splitlines()


@contextmanager
def _log(
    checkout: Path, heads: list[str], *options: str, may_fail: bool = False
) -> Iterator[Iterator[str]]:
    """In an empty repository of our own, which borrows the clone's objects and nothing else."""
    common = Path(_plumbing(checkout, "rev-parse", "--git-common-dir")[0]).absolute()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for folder in ("refs", "info"):
            (scratch / folder).mkdir()
        (scratch / "HEAD").write_text("ref: refs/heads/none\n")
        (scratch / "info" / "attributes").write_text("*.py diff=python\n")
        (scratch / "heads").write_text("\n".join(heads) + "\n")
        if (common / "shallow").is_file():
            shutil.copyfile(common / "shallow", scratch / "shallow")
        command = ["git", "--bare", "log", "--stdin", "--no-renames", f"-{MOST_COMMITS}", *options]
        places = {"GIT_DIR": name, "GIT_OBJECT_DIRECTORY": str(common / "objects")}
        with (
            (scratch / "heads").open() as given,
            (scratch / "errors").open("w") as errors,
            subprocess.Popen(
                command,
                cwd=scratch,
                env=_environment() | places,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                errors="replace",
            ) as git,
        ):
            yield iter(git.stdout or ())
        if git.returncode and not may_fail:
            raise _unreadable(checkout, (scratch / "errors").read_text(errors="replace"))


def _environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | _ISOLATED


def _unreadable(checkout: Path, reason: str) -> InputError:
    problem = say("git cannot read its history: {reason}", reason=reason.strip()[-200:])
    return InputError(checkout, problem, say("Check that git is installed, or clone it again."))
