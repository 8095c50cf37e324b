"""Sorts a case's files by their content, wherever they lie."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..._files.inventory import Inventory
from ..._files.kinds import is_checkpoint_folder, plainly_other
from ..._files.logs import is_text, looks_like_log
from ..._files.tree import real
from ..._model.errors import shown_path
from ..._model.text import say
from .flight_recorder import is_recording
from .metrics import PROFILE_FILES

STATE_FOLDERS = ("traces", "postmortems", "src-code")
_CASE_FILES = ("case.yaml", "expected.yaml")
_LOG_NAME = re.compile(r"(?i)(log|std(out|err)|\.(out|err))([._-]?\d+)*(\.txt)?(\.gz)?$")
_FACTS_NAME = re.compile(r"(?i)npu.smi|version\.(cfg|info)$|install\.info$|pip.*\.txt$|collect_env")
_CODE = re.compile(r"\.(py|ipynb|sh|bash|sbatch|patch|diff)$")
_SETTINGS = re.compile(r"\.(ya?ml|toml|ini)$|^(trainer_state|\w*config|\w*args)\.json$")
_BINARY_DATA = re.compile(r"\.(core|db|pkl|pickle|wandb|xlsx|prof|pb)$|tfevents")
_DUMP_FILES = ("dump.json", "stack.json", "construct.json")
_IN_PROFILE = re.compile(
    r"(^|/)(PROF_\w+|[^/]*_ascend_pt|ASCEND_PROFILER_OUTPUT)/|trace_view\.json"
)
_IN_STATE = re.compile(r"(^|/)(traces/(evidence/|[^/]*\.yaml$)|postmortems/inbox/)")
_NO_LOG, _NOT_THE_JOBS = say("no log"), say("knowledge, source or the state of earlier runs")


@dataclass
class Files:
    # By the name that reports use.
    logs: dict[str, Path] = field(default_factory=dict)
    recordings: dict[str, Path] = field(default_factory=dict)
    profile_tables: list[Path] = field(default_factory=list)
    # The folders of a profile and of a dump that the case holds.
    profile: Path | None = None
    dump: Path | None = None


def find_files(
    evidence: Inventory,
    folder: Path,
    logs: Sequence[str],
    profile: str | None,
    leave_out: Sequence[Path],
) -> Files:
    """Where logs are expected, any text is one. Elsewhere, only what looks like a log is."""
    files, skipped = Files(), {real(path) for path in leave_out} - {real(folder)}
    for path in leave_out:
        if path.exists() and real(path) in skipped and real(path).is_relative_to(real(folder)):
            evidence.ignore(path, _NOT_THE_JOBS)
    for root in [evidence.named(given, "logs") for given in logs] or [folder]:
        for path in _below(evidence, root, skipped, is_case=real(root) == real(folder)):
            name = shown_path(path, folder)
            is_expected = bool(logs) or "logs" in re.split(r"[/.]", name)[:-1]
            if _IN_STATE.search(name) and path != root:
                evidence.ignore(path, _NOT_THE_JOBS)
            elif is_recording(path):
                files.recordings[name] = path
            elif not _sort_measurement(path, name, files, evidence):
                _sort_log(path, name, files, evidence, is_expected, is_named=path == root)
    if profile:
        files.profile = evidence.named(profile, "data.profile")
        below = evidence.files(files.profile)
        files.profile_tables = list(filter(_is_profile_table, below))
        for path in below:
            evidence.ignore(path, say("for the skill `{skill}`", skill="perf"))
    return files


def recognises(path: Path) -> bool:
    is_ours = _IN_STATE.search(path.as_posix())
    if is_ours or _SETTINGS.search(path.name):
        return False
    return is_recording(path) or looks_like_log(path)


def _below(evidence: Inventory, root: Path, skipped: set[Path], is_case: bool) -> Iterator[Path]:
    # The case's own folders are taken one by one, so that a checkout among them is never walked.
    for top in evidence.find(root, "*") if is_case else [root]:
        if is_case and real(top) in skipped:
            continue
        found = [] if is_case and is_checkpoint_folder(top) else evidence.files(top)
        if is_case and not found and top.name != "logs" and _is_bare(top):
            evidence.ignore(top, _NO_LOG)
        inside = {path for path in skipped if path.is_relative_to(real(top)) and path != real(top)}
        for path in found:
            if path.name not in _CASE_FILES and not any(map(real(path).is_relative_to, inside)):
                yield path


def _is_bare(folder: Path) -> bool:
    return is_checkpoint_folder(folder) or all(path.is_dir() for path in folder.rglob("[!.]*"))


def _is_profile_table(path: Path) -> bool:
    stems = tuple(name.removesuffix(".csv") for name in PROFILE_FILES)
    return path.suffix == ".csv" and path.name.startswith(stems)


def _sort_measurement(path: Path, name: str, files: Files, evidence: Inventory) -> bool:
    if _is_profile_table(path) or path.name == "kernel_details.csv":
        files.profile = files.profile or path.parent
        files.profile_tables += [path] * _is_profile_table(path)
    elif path.name in _DUMP_FILES:
        # It lies in <run>/dump/step<N>/rank<R>/.
        files.dump = files.dump or path.absolute().parents[:4][-1]
    elif not _IN_PROFILE.search(name):
        return False
    skill = "precision" if path.name in _DUMP_FILES else "perf"
    evidence.ignore(path, say("for the skill `{skill}`", skill=skill))
    return True


def _sort_log(
    path: Path, name: str, files: Files, evidence: Inventory, is_expected: bool, is_named: bool
) -> None:
    if is_named or _LOG_NAME.search(path.name):
        files.logs[name] = path
    elif _CODE.search(path.name) or _BINARY_DATA.search(path.name):
        evidence.ignore(path, plainly_other(path) or _NO_LOG)
    elif is_text(path):
        is_wanted = (is_expected and path.suffix != ".csv") or _FACTS_NAME.search(path.name)
        if is_wanted or recognises(path):
            files.logs[name] = path
        else:
            evidence.ignore(path, plainly_other(path) or _NO_LOG)
    elif (kind := plainly_other(path)) or not is_expected:
        evidence.ignore(path, kind or _NO_LOG)
