"""What a command line does: search, read, write or run. Anything else is a chore."""

from __future__ import annotations

import functools
import itertools
import posixpath
import re
from typing import NamedTuple

from .._readers.events import Kind, Substitution
from .._readers.tools import patch_writes
from . import edits
from .cues import word_set
from .shell_syntax import Command, split

_GREPS = word_set("grep egrep fgrep zgrep rg ag ack ugrep findstr select-string")
_FINDERS = word_set("find fd fdfind locate")
_READERS = word_set("cat head tail less more nl bat sed awk get-content gc curl wget")
_SHELLS = word_set("bash sh zsh dash")
_WRAPPERS = word_set("sudo env time timeout nohup nice stdbuf exec xargs do then else if while !")
_LAUNCHERS = word_set("uv poetry conda micromamba pdm hatch pipenv")
_CHORES = word_set(
    "cd pushd popd pwd ls dir tree echo printf export unset set source . alias mkdir rmdir rm cp "
    "mv ln touch chmod chown tar unzip git gh pip pip3 apt apt-get yum which whereis type command "
    "test [ [[ true false exit sleep wait kill pkill ps top wc diff cmp sort uniq cut tr tee jq "
    "stat file du df date uname whoami hostname id printenv npu-smi lspci for done fi case esac "
    "read basename dirname realpath ruff black flake8 mypy isort pylint pre-commit clang-format "
    "md5sum sha256sum py_compile compileall"
)
# Options whose value is the next word, and so is neither a pattern nor a path.
_GREP_VALUES = word_set(
    "-A -B -C -m -t -T -g -f -d --glob --iglob --type --include --exclude --exclude-dir --context "
    "--max-count --max-depth --color --sort"
)
_FIND_NAMES = word_set("-name -iname -path -ipath -regex -iregex -wholename")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PATH = re.compile(r"(?!-|.{500})[^\s=]*(/|\.(py|sh|md))[^\s=]*$")
_SCRIPT_FILE = re.compile(r"[\w./-]+\.py$")
_DEEPEST_SHELL = 3


class Step(NamedTuple):
    kind: Kind
    text: str = ""
    paths: tuple[str, ...] = ()
    old: str | None = None
    # Of a run: whether the line's exit status is its own, and where its output went.
    owns_exit: bool = True
    log: str | None = None
    substitution: Substitution | None = None


@functools.lru_cache(maxsize=4096)
def steps(line: str, depth: int = 0) -> tuple[Step, ...]:
    """Paths start at the folder in which the line starts."""
    commands, found, folder = split(line), list[Step](), ""
    last_break = max((i for i, c in enumerate(commands) if c.joint not in ("&&", "")), default=-1)
    start, guarded = 0, False
    for end, last in enumerate(commands):
        if last.joint == "|" and end + 1 < len(commands):
            continue
        pipeline = [c for c in commands[start : end + 1] if _unwrap(c)]
        if pipeline and pipeline[0].words[0] == "cd":
            folder = posixpath.join(folder, pipeline[0].words[-1])
        for step in _pipeline(pipeline, depth) if pipeline else ():
            # After `grep -q … &&`, a silent failure may be the grep's.
            own = step.owns_exit and start > last_break and not guarded
            paths = step.paths or (("",) if step.kind != "write" and folder else ())
            log = step.log
            if folder:
                paths = tuple(p if "://" in p else posixpath.join(folder, p) for p in paths)
                log = log and posixpath.join(folder, log)
            found.append(step._replace(paths=paths, owns_exit=own, log=log))
        guarded = last.joint == "&&" and any(_name(c) in {*_GREPS, "test", "["} for c in pipeline)
        start = end + 1
    return tuple(found)


def _unwrap(command: Command) -> bool:
    """Drops what only starts another program. False if nothing is left."""
    words, at = command.words, 0
    while at < len(words):
        word = words[at]
        if word in _LAUNCHERS and words[at + 1 : at + 2] == ["run"]:
            at += 4 if words[at + 2 : at + 3] in (["-n"], ["--name"]) else 2
        elif word in _WRAPPERS or _ASSIGNMENT.match(word) or (at and word[:1] in "-0123456789"):
            at += 1
        else:
            break
    command.words = words[at:]
    if command.words[:2] in (["git", "grep"], ["git", "ls-files"]):
        command.words = ["grep" if words[at + 1] == "grep" else "ls", *command.words[2:]]
    return bool(command.words)


def _name(command: Command) -> str:
    return command.words[0].rpartition("/")[2].lower().removesuffix(".exe")


def _pipeline(pipeline: list[Command], depth: int) -> list[Step]:
    first = pipeline[0]
    name, arguments = _name(first), first.words[1:]
    if writes := _writes(name, pipeline):
        return writes
    if name in _SHELLS and arguments[:1] in (["-c"], ["-lc"]) and depth < _DEEPEST_SHELL:
        return list(steps("".join(arguments[1:2]), depth + 1))
    if name in _GREPS or name in _FINDERS or name in _READERS or name in _CHORES:
        fed = next((c for c in pipeline[1:] if _name(c).startswith("python")), None)
        if fed and not {"-c", "-m"}.intersection(fed.words):
            return [Step("run", paths=tuple(word for word in arguments if _PATH.match(word)))]
        return _looks(name, pipeline)
    return _run(name, pipeline)


def _run(name: str, pipeline: list[Command]) -> list[Step]:
    first = pipeline[0]
    words, code = first.words, first.heredoc or ""
    if name.startswith("python"):
        words = words[1:]
        if "-c" in words[:3]:
            code, words = "".join(words[words.index("-c") + 1 :][:1]), []
        elif words[:1] in (["-V"], ["--version"]) or (
            words[:1] == ["-m"] and _CHORES & {*words[1:2]}
        ):
            return []
        if changes := edits.replacements(code):
            return [Step("write", new, (path,), old) for path, old, new in changes]
    paths = tuple(word.partition("::")[0] for word in words if _PATH.match(word))
    filtered = first.discards_errors or any(_name(c) in _GREPS for c in pipeline)
    return [Step("run", code, paths, log=first.target or ("" if filtered else None))]


def _looks(name: str, pipeline: list[Command]) -> list[Step]:
    arguments = pipeline[0].words[1:]
    operands = tuple(word for word in arguments if word and not word.startswith("-"))
    later = next((c for c in pipeline[1:] if _name(c) in _GREPS and "-v" not in c.words), None)
    if name in _GREPS:
        pattern, places = _grep(arguments)
        return [Step("search", pattern or (_grep(later.words[1:])[0] if later else ""), places)]
    if name in _FINDERS:
        pattern, places = _find(name, arguments, operands)
        return [Step("search", _grep(later.words[1:])[0] if later else pattern, places)]
    files = tuple(word for word in operands if re.search(r"/|\w\.[A-Za-z]\w*$", word))
    if name in ("sed", "awk"):
        files = tuple(word for word in operands[1:] if word in files)
    if later and (name in _READERS or name in ("ls", "tree")):
        return [Step("search", _grep(later.words[1:])[0], files or operands)]
    if name in _READERS:
        return [Step("read", paths=(file,)) for file in files]
    if name == "ls":
        sought = [word for word in operands if "*" in word or word.endswith(".md")]
        return [Step("search", posixpath.basename(w), (posixpath.dirname(w),)) for w in sought]
    return []


def _grep(arguments: list[str]) -> tuple[str, tuple[str, ...]]:
    patterns, globs, operands, words = [], [], [], iter(arguments)
    for word in words:
        if word in ("-e", "--regexp"):
            patterns.append(next(words, ""))
        elif word in _GREP_VALUES:
            value = next(words, "")
            globs += [value] * (word in ("-g", "--glob", "--iglob"))
        elif not word.startswith("-"):
            operands.append(word)
    if "--files" in arguments:
        return "|".join(globs), tuple(operands)
    if not patterns:
        patterns, operands = operands[:1], operands[1:]
    return "|".join(patterns), tuple(operands)


def _find(
    name: str, arguments: list[str], operands: tuple[str, ...]
) -> tuple[str, tuple[str, ...]]:
    if name != "find":
        return "".join(operands[:1]), operands[1:]
    first_test = next((i for i, w in enumerate(arguments) if w.startswith("-")), len(arguments))
    places = tuple(arguments[:first_test])
    for at, word in enumerate(arguments):
        if word in _GREPS:
            return _grep(arguments[at + 1 :])[0], places
    names = [b for a, b in itertools.pairwise(arguments) if a in _FIND_NAMES]
    return "|".join(names), places


def _writes(name: str, pipeline: list[Command]) -> list[Step]:
    first, last = pipeline[0], pipeline[-1]
    arguments = first.words[1:]
    if name in ("apply_patch", "applypatch"):
        patched = patch_writes(first.heredoc or "".join(arguments[:1]))
        return [Step("write", event.text, event.paths, event.old) for event in patched]
    if name in ("sed", "perl") and any(re.match(r"-\w?i|--in-place", word) for word in arguments):
        extended = name == "perl" or any(re.match(r"-[a-z]?[Er]", word) for word in arguments)
        files = [*filter(_SCRIPT_FILE.match, arguments[:-1]), arguments[-1]]
        scripts = [word for word in arguments if word not in files]
        return [
            Step("write", new, (file,), old, substitution=exact)
            for script in scripts
            for old, new, exact in edits.substitutions(script, extended)
            for file in files
        ] or [Step("write", "", (arguments[-1],), "")]
    target, appends = last.target, last.appends
    if _name(last) == "tee" and len(last.words) > 1:
        target, appends = last.words[-1], "-a" in last.words
    content = " ".join(arguments) if name in ("echo", "printf") else first.heredoc
    if target and content is not None and name in ("cat", "tee", "echo", "printf"):
        return [Step("write", content, (target,), "" if appends else None)]
    return []
