"""Makes cases of what was chosen: for one run, or in a folder that is kept."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._case import CASE_FILE
from ..._model.skills import Skill
from ..._model.text import say
from ..._runner.discovery import Location
from ..new import write_case
from .choosing import Choice, Request, UndecidedError
from .offers import Offer


def passing_cases(request: Request, choices: Sequence[Choice], scratch: Path) -> Iterator[Location]:
    """A lone folder stands for the case, so that whatever lies in it is accounted for."""
    first, *others = request.offers
    is_lone = first.root.is_dir() and not others and not any(choice.name for choice in choices)
    for name, choice in _named(first.name, choices):
        folder = first.root if is_lone else scratch / name
        folder.mkdir(exist_ok=True)
        keys = {"skill": choice.skill, **_pointers(choice.keys, folder, keeps=False)}
        yield Location(folder, output_name=name, keys=keys)


def kept_cases(
    request: Request, choices: Sequence[Choice], folder: Path, skills: Mapping[str, Skill]
) -> list[Path]:
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 - keeps links
    homes = [folder / name for name, _ in _named(folder.name, choices)] if choices[1:] else [folder]
    for home in homes:
        if os.path.lexists(home / CASE_FILE):
            text = say(
                "`{path}` is a case already. Run it with `ascend-diag run`, or keep this one in "
                "another folder.",
                path=os.path.relpath(home),
            )
            raise UndecidedError(text)
    offers = [*request.offers, *request.references.values()]
    moved = dict(
        _unpacked_into(folder, offer, not offers[1:]) for offer in offers if offer.unpacked
    )
    for home, choice in zip(homes, choices, strict=True):
        keys = _pointers(_relocated(choice.keys, moved), home, keeps=True)
        write_case(home, skills[choice.skill], keys)
    return homes


def _named(name: str, choices: Sequence[Choice]) -> Iterator[tuple[str, Choice]]:
    taken: Counter[str] = Counter()
    for index, choice in enumerate(choices):
        own = choice.name or (f"{name}-{choice.skill}" if index else name)
        taken[own] += 1
        yield (own if taken[own] == 1 else f"{own}-{taken[own]}"), choice


def _unpacked_into(folder: Path, offer: Offer, is_lone: bool) -> tuple[Path, Path]:
    is_free = not folder.exists() or not any(folder.iterdir())
    home = folder if is_lone and is_free else folder / offer.name
    while home != folder and os.path.lexists(home):
        home = home.with_name(f"{home.name}-unpacked")
    shutil.copytree(offer.root, home, symlinks=True, dirs_exist_ok=True)
    return offer.root, home


def _relocated(value: Any, moved: Mapping[Path, Path]) -> Any:
    def relocated(path: Path) -> Path:
        inside = (
            new / path.relative_to(old) for old, new in moved.items() if path.is_relative_to(old)
        )
        return next(inside, path)

    return _with_paths(value, relocated)


def _pointers(keys: Mapping[str, Any], folder: Path, keeps: bool) -> dict[str, Any]:
    def pointer(path: Path) -> str:
        # A kept case can then move together with the evidence beside it.
        is_near = path.is_relative_to(folder) or (keeps and path.is_relative_to(Path.cwd()))
        if path.is_relative_to(folder) or not is_near:
            return (path.relative_to(folder) if is_near else path).as_posix()
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    # What a skill finds by itself needs no key.
    found_anyway = {"logs": [folder], "profile": folder, "transcript": folder}
    needed = {
        key: value
        for key, value in keys.items()
        if value not in (found_anyway.get(key), folder / key)
    }
    return dict(_with_paths(needed, pointer))


def _with_paths(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_paths(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_paths(item, change) for item in value]
    return change(value) if isinstance(value, Path) else value
