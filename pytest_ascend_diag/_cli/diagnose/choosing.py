"""Which skills apply to some paths, and the keys of case.yaml that lead each to its evidence."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._model.skills import Skill
from ..._model.text import Text, say
from .offers import Offer

_ABOUT_NUMBERS = re.compile(
    r"(?i)loss|grad|\bnan\b|\binf\b|overflow|precision|accura|diverg|精度|损失|梯度|溢出|收敛"
)
_RANK = re.compile(r"(?i)rank|worker|node|device")
_STEP = re.compile(r"step\d+")


class UndecidedError(Exception):
    """The user has to say more."""

    def __init__(self, text: Text) -> None:
        self.text = text


@dataclass(frozen=True)
class Request:
    offers: Sequence[Offer]
    skill: str | None = None
    symptom: str | None = None
    # By the name of the option.
    references: Mapping[str, Offer] = field(default_factory=dict)


@dataclass
class Choice:
    """`keys` holds paths as `Path`s."""

    skill: str
    keys: dict[str, Any]
    used: Sequence[Offer]
    # For one of several cases of a skill.
    name: str | None = None


def choose(request: Request, skills: Mapping[str, Skill]) -> list[Choice]:
    """The most specific evidence comes first."""
    names = [request.skill] if request.skill else list(_applying(request))
    names = names or [name for name in skills if _is_for_plugin(request, skills[name])]
    choices = [choice for name in names for choice in _arranged(request, skills[name])]
    for offer in request.offers:
        if not any(offer in choice.used for choice in choices):
            raise UndecidedError(_no_use_for(offer, request.skill))
    for option in request.references:
        if not any(option in choice.keys for choice in choices):
            only = "perf" if option == "baseline" else "precision"
            text = say("`--{option}` is only for the skill `{skill}`.", option=option, skill=only)
            raise UndecidedError(text)
    if request.symptom:
        for choice in choices:
            takes_it = "symptom" in skills[choice.skill].settings.model_fields
            choice.keys["symptom" if takes_it else "notes"] = request.symptom
    return choices


def _applying(request: Request) -> Iterator[str]:
    offers, references = request.offers, request.references
    has_runs = references.keys() & {"golden", "repeat"} or any(map(_is_run, offers))
    has_profile = "baseline" in references or any(offer.files.profiles for offer in offers)
    failed = any(offer.files.shows_failure for offer in offers)
    if has_runs or (not (has_profile or failed) and _is_about_losses(request)):
        yield "precision"
    if has_profile:
        yield "perf"
    if any(offer.files.transcripts for offer in offers) or any(map(_is_wheel, offers)):
        yield "fracture"
    if failed or any(_has_unclaimed_logs(offer, bool(has_runs)) for offer in offers):
        yield "triage"


def _is_run(offer: Offer) -> bool:
    return bool(offer.files.dumps or offer.files.monitor or _holds_runs(offer))


def _holds_runs(offer: Offer) -> bool:
    """Build tools also write a `target/`."""
    if not offer.child("target") or offer.files.transcripts:
        return False
    return bool(offer.child("golden") or offer.files.dumps or offer.files.curves)


def _is_about_losses(request: Request) -> bool:
    """For training logs that end well. A folder `logs/` is how a failed job's are given."""
    offers, symptom = request.offers, request.symptom
    if any(offer.files.logs for offer in offers):
        is_logs_folder = any("logs" in (o.name, o.root.name) or o.child("logs") for o in offers)
        if not (_ABOUT_NUMBERS.search(symptom) if symptom else not is_logs_folder):
            return False
    with_curves = [offer for offer in offers if offer.files.curves]
    if len(with_curves) == 2 and not any(_RANK.search(offer.name) for offer in with_curves):
        raise _several_runs([offer.given for offer in with_curves])
    return len(with_curves) == 1


def _has_unclaimed_logs(offer: Offer, has_runs: bool) -> bool:
    """A training log that is part of no comparison may still show a hang or an error."""
    if not offer.files.logs or offer.files.profiles or _is_run(offer):
        return False
    return not (has_runs and offer.files.curves)


def _is_wheel(offer: Offer) -> bool:
    return offer.path.suffix == ".whl"


def _is_for_plugin(request: Request, skill: Skill) -> bool:
    files = (file for offer in request.offers for file in offer.below(offer.root))
    return bool(
        skill.name not in _ARRANGERS and skill.recognises and any(map(skill.recognises, files))
    )


def _arranged(request: Request, skill: Skill) -> list[Choice]:
    if arranger := _ARRANGERS.get(skill.name):
        return list(arranger(request))
    first, key = request.offers[0], next(iter(skill.evidence), None)
    is_named = key and not first.root.is_dir()
    return [Choice(skill.name, {str(key): first.root} if is_named else {}, [first])]


def _precision(request: Request) -> Iterator[Choice]:
    offers = [o for o in request.offers if _is_run(o) or o.files.curves] or request.offers[:1]
    keys: dict[str, Any]
    if len(offers) == 1 and _holds_runs(offers[0]):
        found = {role: offers[0].child(role) for role in ("target", "repeat", "golden")}
        keys = {role: path for role, path in found.items() if path}
    else:
        keys = {"target": _run(offers)}
    for role in request.references.keys() & {"golden", "repeat"}:
        keys[role] = _run([request.references[role]])
    yield Choice("precision", keys, offers)


def _run(offers: Sequence[Offer]) -> Path | dict[str, Path]:
    """A run's reader finds its parts, unless they were given apart or its dump lies deep."""
    dumped = [offer for offer in offers if offer.files.dumps]
    others = [offer for offer in offers if offer not in dumped]
    logged = [offer for offer in others if not offer.files.monitor]
    if max(len(dumped), len(logged), len(others) - len(logged)) > 1:
        raise _several_runs([offer.given for offer in offers])
    parts = {_part_of_a_run(offer): offer.root for offer in others}
    for offer in dumped:
        dump = _dump_path(offer)
        if dump not in (offer.root, offer.root / "dump") or "folder" in parts:
            parts["dump"] = dump
        parts.setdefault("folder", offer.root)
    return next(iter(parts.values())) if len(parts) == 1 else parts


def _part_of_a_run(offer: Offer) -> str:
    if offer.files.monitor:
        return "monitor"
    return "log" if offer.root.is_file() else "folder"


def _dump_path(offer: Offer) -> Path:
    """msprobe writes <dump_path>/step<N>/rank<R>/dump.json, and each node may have its own."""
    homes = set()
    for file in offer.files.dumps:
        above = [p for p in file.parents if p.is_relative_to(offer.root)]
        steps = (p.parent for p in above[:2] if _STEP.fullmatch(p.name) and p != offer.root)
        home = next(steps, offer.root)
        if "perturbed" not in home.parts[len(offer.root.parts) :]:
            homes.add(home.parent if home.parent.name == "dump" and home != offer.root else home)
    if len(homes) > 1:
        ranks = [{f.parent.name for f in offer.files.dumps if f.is_relative_to(h)} for h in homes]
        are_nodes = len({h.parent for h in homes}) == 1 and not set.intersection(*ranks)
        if not are_nodes:
            raise _several_runs(sorted(offer.given / h.relative_to(offer.root) for h in homes))
    return Path(os.path.commonpath(homes or [offer.root]))


def _several_runs(paths: Sequence[Path]) -> UndecidedError:
    return UndecidedError(
        say(
            "These are several training runs: `{paths}`. Give only the one that went wrong, and "
            "name the reference run with `--golden`, or a rerun of the same job with `--repeat`.",
            paths=list(paths[:4]),
        )
    )


def _perf(request: Request) -> Iterator[Choice]:
    offers = [offer for offer in request.offers if offer.files.profiles] or request.offers[:1]
    keys = {"profile": offers[0].root if len(offers) == 1 else _folder_of_ranks(offers)}
    if baseline := request.references.get("baseline"):
        keys["baseline"] = baseline.root
    yield Choice("perf", keys, offers)


def _folder_of_ranks(offers: Sequence[Offer]) -> Path:
    """A shell expands `prof/*` to the ranks, which are read through their folder."""
    parent, *others = {offer.path.parent for offer in offers}
    are_ranks = all(offer.name.endswith("_ascend_pt") for offer in offers)
    if are_ranks and not others and len(list(parent.glob("*_ascend_pt*"))) == len(offers):
        return parent
    raise UndecidedError(
        say(
            "These are several profiles: `{paths}`. For the ranks of one job, give a folder that "
            "holds them all. To compare two, name the earlier one with `--baseline`.",
            paths=[offer.given for offer in offers[:4]],
        )
    )


def _fracture(request: Request) -> Iterator[Choice]:
    # With no case.yaml to choose, everything that was given is read.
    shared: dict[str, Any] = {"scope": "full"}
    used = [offer for offer in request.offers if offer.files.transcripts]
    for offer in request.offers:
        if offer in used:
            shared |= {key: path for key in ("docs", "references") if (path := offer.child(key))}
        elif (key := _framework_part(offer)) and key not in shared:
            shared[key] = offer.root
            used.append(offer)
    # One that lies in an archive inside a folder is found again through that folder.
    found = [
        file if file.is_relative_to(offer.root) else offer.root
        for offer in used
        for file in offer.files.transcripts
    ]
    if not found and "source" not in shared:
        found, used = [request.offers[0].root], [request.offers[0], *used]
    for file in dict.fromkeys(found):
        name = file.name.partition(".")[0] if len(found) > 1 else None
        yield Choice("fracture", {"transcript": file, **shared}, used, name)
    if not found:
        yield Choice("fracture", shared, used)


def _framework_part(offer: Offer) -> str | None:
    if _is_wheel(offer):
        return "source"
    has_pages = any(file.suffix in (".md", ".rst") for file in offer.below(offer.root))
    return "docs" if has_pages and offer.root.is_dir() and not offer.files.profiles else None


def _triage(request: Request) -> Iterator[Choice]:
    # Beside logs, a text such as the output of `pip list` or npu-smi says what they ran on.
    offers = [
        offer
        for offer in request.offers
        if offer.files.logs
        or offer.files.recordings
        or request.skill
        or (
            offer.root.is_file()
            and offer.files.all
            and not offer.files.profiles + offer.files.transcripts
        )
    ]
    yield Choice("triage", {"logs": [offer.root for offer in offers]}, offers)


def _no_use_for(offer: Offer, skill: str | None) -> Text:
    if skill:
        return say(
            "The skill `{skill}` has no use for `{path}`. Leave out the path, or `--skill`.",
            skill=skill,
            path=offer.given,
        )
    return say(
        "No log, msprobe dump, profile or agent's transcript was recognised in `{path}`. If it is "
        "one, name the skill that reads it with `--skill`.",
        path=offer.given,
    )


_ARRANGERS = {"precision": _precision, "perf": _perf, "fracture": _fracture, "triage": _triage}
