"""`ascend-diag perf confirm`: makes a proposal the case's own set-up."""

from __future__ import annotations

import argparse
import itertools
import json
import math
from datetime import datetime, timezone
from pathlib import Path

from pydantic import BaseModel

from .._files.validation import read_settings
from .._files.writing import write_atomically
from .._model.errors import InputError
from .._model.text import one_line, say
from ._analysis.set_up import SetUp
from ._analysis.structure.model import Component
from ._analysis.structure.proposal import in_users_words
from ._analysis.structure.schedule import describe
from ._investigation import Breakdown
from ._readers.user_files import NetworkSpec, SampleAck, StructureSpec, read_user_file
from ._settings import PerfSettings

PROPOSED = "proposed"
# In percentage points, so that a few more kernels around the layers close no gate.
_UNMATCHED_MARGIN = 2


def as_json(model: BaseModel) -> str:
    content = model.model_dump(exclude_none=True, exclude_defaults=True)
    versioned = model.model_dump(include={"schema_version"}) | content
    return json.dumps(versioned, indent=1, ensure_ascii=False) + "\n"


def proposal_files(found: Breakdown) -> dict[str, str]:
    if not found.structure.proposed:
        return {}
    spec, ack = found.structure.proposed
    return {model.NAME: as_json(model) for model in (spec, ack, found.rules)}


def confirm(args: argparse.Namespace) -> int:
    folder: Path = args.folder
    found = Breakdown(folder, read_settings(PerfSettings, folder), folder)
    spec, ack, rules = _proposal(found, args.proposal)
    now = datetime.now(timezone.utc)
    ack.acked_at = now.isoformat(timespec="seconds")
    if args.accept_unmatched:
        ack.accepted_unmatched_percent = math.ceil(found.unmatched.percent) + _UNMATCHED_MARGIN
    files = {SampleAck.NAME: as_json(ack)}
    if spec != found.set_up.usable(StructureSpec):
        files[StructureSpec.NAME] = as_json(spec)
    if not found.set_up.path(NetworkSpec).exists():
        files[NetworkSpec.NAME] = as_json(rules)
    for name, content in files.items():
        if (target := folder / name).exists():
            kept = target.with_name(f"{name}.until-{now:%Y%m%d-%H%M%S-%f}")
            target.rename(kept)
            print(f"Kept your {name} as {kept}")
        write_atomically(target, content)
    print(one_line(f"Confirmed in {folder}: {describe(spec)}"))
    return 0


def _proposal(found: Breakdown, given: Path | None) -> tuple[StructureSpec, SampleAck, NetworkSpec]:
    """The files that the user saw and may have edited, or else what a run would write."""
    if len(found.profile.choices) != 1:
        unclear = say("the case does not point at exactly one profile.")
        raise InputError(found.folder, unclear, say("Run the case, and follow its advice."))
    folder = given or found.folder / PROPOSED
    if given or (folder / SampleAck.NAME).exists():
        ack = read_user_file(SampleAck, folder / SampleAck.NAME)
        if ack.proposed_for != found.step.digest:
            remedy = say("Run the case again, look at its report, and then confirm.")
            raise InputError(folder, say("was proposed for another profile."), remedy)
        spec = read_user_file(StructureSpec, folder / StructureSpec.NAME)
        rules = read_user_file(NetworkSpec, folder / NetworkSpec.NAME)
        _follow_renames(spec, ack, rules, found.structure.components)
        edited = SetUp(folder, found.settings)
        problems = (
            edited.overlapping_layers(spec),
            edited.missing_samples(spec, ack),
            edited.wrong_primaries(ack),
        )
        if problem := next(itertools.chain(*problems), None):
            raise problem
        return spec, ack, rules
    if found.structure.proposed is None:
        nothing = say("there is nothing to confirm: that is done, or no layer repeats.")
        raise InputError(found.folder, nothing, say("Run the case, and follow its advice."))
    return *found.structure.proposed, found.rules


def _follow_renames(
    spec: StructureSpec, ack: SampleAck, rules: NetworkSpec, proposed: list[Component]
) -> None:
    """A component that the user renamed in the spec alone takes its sample and rules along."""
    renamed = in_users_words(proposed, spec) or []
    old_names = {new.type: old.type for old, new in zip(proposed, renamed, strict=False)}
    if old_names.keys() - ack.components.keys() and ack.components.keys() >= {*old_names.values()}:
        ack.components = {new: ack.components[old] for new, old in old_names.items()}
        clusters = rules.component_clusters
        rules.component_clusters = {
            new: found
            for new, old in old_names.items()
            if (found := clusters.get(new, clusters.get(old)))
        }
