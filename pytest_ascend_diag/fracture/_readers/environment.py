"""Facts about the machine, for whoever has to reproduce a fracture. Nothing here can fail a run."""

from __future__ import annotations

import os
import platform
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from .._settings import Environment
from .events import Transcript

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_HUAWEI = "0x19e5"
_SERVER_BY_DEVICE = {"0xd802": "A2", "0xd803": "A3"}
_GIT_SECONDS = 5


def facts(given: Environment, module: str) -> dict[str, str | None]:
    """As case.yaml states them, or else of this machine. None for what is unknown."""
    # Facts of two machines would describe none.
    if given.states_a_machine:
        return given.model_dump(exclude={"version"})
    return {
        "cann": _tried(_cann),
        "commit": _tried(lambda: _commit(module)),
        "server": _tried(_server),
        "python": platform.python_version(),
        "os": _tried(_system),
    }


def version_in(transcript: Transcript, module: str) -> str | None:
    """The framework's version, as pip, Python or the user last gave it."""
    number = r"v?(\d+\.\d+(?:[\w.+]*\w)?)"
    named = re.compile(
        rf"(?<![\w/]){re.escape(module)}(?:==|-| +|\r?\nVersion: ){number}", re.I | re.A
    )
    for event in reversed(list(transcript.events())):
        found = named.search(event.text) if event.kind == "human" else None
        if event.kind == "shell" and f"{module}.__version__" in event.text:
            found = re.search(rf"^{number}$", event.output, re.M)
        elif event.kind == "shell" and "pip" in event.text:
            found = named.search(event.output)
        if found:
            return found[1]
    return None


def _tried(probe: Callable[[], str | None]) -> str | None:
    try:
        return probe() or None
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _cann() -> str | None:
    home = os.environ.get("ASCEND_HOME_PATH")
    # `latest` and `cann` are links to the versioned folder.
    paths = f"{home} {os.path.realpath(home)}" if home else ""
    found = re.search(r"(?:cann-|ascend-toolkit/)(\d[\w.-]*)", paths)
    return found[1] if found else None


def _commit(module: str) -> str | None:
    """Of the working directory, if that is the framework's checkout."""
    folders = [Path.cwd(), *Path.cwd().parents]
    # git obeys a repository's configuration, and a case may be a stranger's.
    if any((folder / "case.yaml").exists() for folder in folders):
        return None
    root = next((folder for folder in folders if (folder / ".git").exists()), None)
    if not root or not any((root / place / module).is_dir() for place in ("", "python", "src")):
        return None
    base = _git(root, "merge-base", "HEAD", "origin/master")
    return _git(root, "log", "-1", "--no-show-signature", "--format=%H %ci", base)


def _git(root: Path, *arguments: str) -> str:
    command = ["git", "-C", str(root), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=_GIT_SECONDS)
    return done.stdout.strip()


def _server() -> str | None:
    ours = (d for d in _PCI_DEVICES.iterdir() if (d / "vendor").read_text().strip() == _HUAWEI)
    kinds = {_SERVER_BY_DEVICE.get((device / "device").read_text().strip()) for device in ours}
    return ", ".join(sorted(filter(None, kinds)))


def _system() -> str:
    if platform.system() == "Linux":
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{platform.system()} {platform.release()}"
