"""Describes this machine in the files that preflight reads from `env/<node>/`."""

from __future__ import annotations

import importlib.util
import json
import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from ..._files.secrets import masked
from ..._files.writing import write_atomically
from . import _plan, _probe
from ._marks import sha256

SCHEMA = "ascend_diag.snapshot.v1"
UNKNOWN = "unknown"
ASCEND_ROOT = Path("/usr/local/Ascend")
_PROBE_SECONDS = 120
_LIBRARIES = (
    "torch torch_npu numpy msprobe megatron mindspeed mindspeed_llm mindspeed_mm apex "
    "transformers accelerate deepspeed peft datasets tokenizers triton verl vllm vllm_ascend"
)
_VERSION = re.compile(r"^\s*version\s*=\s*(\S+)", re.IGNORECASE | re.MULTILINE)


@dataclass
class Facts:
    versions: dict[str, str] = field(default_factory=dict)
    # Why a fact is unknown.
    reasons: dict[str, str] = field(default_factory=dict)
    npu_smi: str = UNKNOWN


def name(world_size: int) -> str:
    if given := os.environ.get(_plan.NODE):
        return given
    numbers = (os.environ.get(key, "") for key in ("GROUP_RANK", "NODE_RANK", "SLURM_NODEID"))
    number = next(filter(str.isdecimal, numbers), "0" if world_size == 1 else None)
    return f"node{number}" if number else platform.node()


def facts_in_process(device: str) -> Facts:
    """For a training job, which has torch_npu loaded if it can be."""
    return _facts(_probe.ask_npu(sys.modules["torch_npu"]) if device == "npu" else ())


def facts_from_subprocess() -> Facts:
    output, failure = _output([sys.executable, _probe.__file__])
    lines = (line for line in output.splitlines() if line.startswith(_probe.ANSWER))
    facts = _facts(json.loads(line.removeprefix(_probe.ANSWER)) for line in lines)
    if failure:
        facts.reasons["probe"] = failure
    return facts


def _facts(answers: Iterable[_probe.Answer]) -> Facts:
    facts = Facts({"python": platform.python_version()})
    for key, value, reason in answers:
        if value:
            facts.versions[key] = value
        elif reason:
            facts.reasons[key] = masked(reason)
    for key, files in _version_files().items():
        if version := facts.versions.get(key) or next(_versions_in(files), None):
            facts.reasons.pop(key, None)
        else:
            facts.reasons.setdefault(key, "no version file was found")
        facts.versions[key] = version or UNKNOWN
    facts.versions.setdefault("device", UNKNOWN)
    output, failure = _output(["npu-smi", "info"])
    if failure:
        facts.reasons["npu-smi"] = failure
    else:
        facts.npu_smi = output
    return facts


def _version_files() -> dict[str, list[Path]]:
    # Only the CANN that the environment names is in use; others may be installed beside it.
    home = os.environ.get("ASCEND_HOME_PATH") or os.environ.get("ASCEND_TOOLKIT_HOME")
    patterns = ("ascend_*_install.info", "*/ascend_*_install.info") if home else ()
    return {
        "cann": [path for pattern in patterns for path in sorted(Path(home or "").glob(pattern))],
        "driver": [ASCEND_ROOT / "driver" / "version.info"],
        "firmware": [ASCEND_ROOT / "firmware" / "version.info"],
    }


def _versions_in(files: list[Path]) -> Iterator[str]:
    for path in files:
        try:
            yield from _VERSION.findall(path.read_text("utf-8", "replace"))
        except OSError:  # The firmware's is often for root alone.
            continue


def _output(command: list[str]) -> tuple[str, str | None]:
    """What it printed, and why that may not be all."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        return (error.stdout or b"").decode("utf-8", "replace"), "it did not answer in time"
    except OSError as error:
        return "", error.strerror
    failure = f"it ended with status {done.returncode}" if done.returncode else None
    return done.stdout.decode("utf-8", "replace"), failure


def hashes(paths: Iterable[Path]) -> dict[str, str]:
    """By path from the working directory; what lies outside it, from its own name on."""
    found = {}
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100 - a link keeps its name
        base = Path.cwd() if path.is_relative_to(Path.cwd()) else path.parent
        for file in _files_in(path):
            found[file.relative_to(base).as_posix()] = sha256(file)
    return found


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(f for f in folders if not f.startswith((".", "__pycache__")))
        yield from (file for entry in sorted(names) if (file := Path(folder, entry)).is_file())


def write(
    folder: Path, facts: Facts, hashed: dict[str, str], command: Sequence[str] = ()
) -> list[Path]:
    variables = {k: masked(v, k) for k, v in os.environ.items() if not k.startswith(_plan.PREFIX)}
    contents = {
        "env.txt": _lines(variables, "="),
        "pip_freeze.txt": _lines(_packages(), "=="),
        "load_paths.txt": _lines(dict(_load_paths()), "="),
        "versions.txt": _lines(facts.versions, "="),
        "npu-smi.txt": facts.npu_smi.rstrip() + "\n",
        "hashes.txt": "".join(f"{hashed[key]}  {_one_line(key)}\n" for key in sorted(hashed)),
        "snapshot.json": json.dumps({"schema": SCHEMA, "unknown": facts.reasons}, indent=1) + "\n",
    }
    if command:
        contents["command.txt"] = _one_line(masked(shlex.join(command))) + "\n"
    for file, content in contents.items():
        write_atomically(folder / file, content)
    return [folder / file for file in contents]


def _lines(values: dict[str, str], between: str) -> str:
    return "".join(_one_line(f"{key}{between}{values[key]}") + "\n" for key in sorted(values))


def _one_line(text: str) -> str:
    return text.replace("\r", "\\r").replace("\n", "\\n")


def _packages() -> dict[str, str]:
    packages: dict[str, str] = {}
    for distribution in metadata.distributions():
        about = distribution.metadata
        # The first on the path is the one that loads.
        if about and "Name" in about and "Version" in about:
            packages.setdefault(about["Name"], about["Version"])
    return packages


def _load_paths() -> Iterator[tuple[str, str]]:
    """Found as `import` would find them, but not imported."""
    yield "python", os.path.realpath(sys.executable)
    for library in _LIBRARIES.split():
        try:
            spec = importlib.util.find_spec(library)
        except (ImportError, ValueError):
            continue
        places = spec and (spec.submodule_search_locations or [spec.origin or ""])
        if place := next(iter(places or ()), None):
            yield library, os.path.realpath(place)
    if home := os.environ.get("ASCEND_HOME_PATH"):
        yield "cann", os.path.realpath(home)
