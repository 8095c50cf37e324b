"""Makes what a run proposed the case's own description of its layers."""

from __future__ import annotations

import itertools
import math
import os
from datetime import datetime, timezone
from pathlib import Path

from ..._case import OpenCase
from ..._files.writing import write_atomically
from ..._model.errors import InputError
from ..._model.text import say
from .._analysis.set_up import SetUp
from .._analysis.structure.model import Component
from .._analysis.structure.proposal import PROPOSED, as_json, in_users_words
from .._investigation import Diagnosis
from .._readers.user_files import NetworkSpec, SampleAck, StructureSpec, read_user_file
from .._settings import PerfSettings

# In percentage points, so that a few more kernels around the layers close no gate.
_UNMATCHED_MARGIN = 2


def confirm(
    folder: Path, proposal: Path | None, accept_unmatched: bool
) -> tuple[str, dict[str, Path]]:
    """Returns the layers in words, and where each file that was replaced is kept."""
    case = OpenCase(folder.absolute(), PerfSettings)
    try:
        found = Diagnosis(case)
        spec, ack, rules = _proposal(found, case, proposal)
        now = datetime.now(timezone.utc)
        ack.acked_at = now.isoformat(timespec="seconds")
        if accept_unmatched:
            ack.accepted_unmatched_percent = math.ceil(found.unmatched.percent) + _UNMATCHED_MARGIN
        files = {}
        if spec != found.set_up.readable_spec:
            files[StructureSpec.NAME] = as_json(spec)
        if not os.path.lexists(found.set_up.path(NetworkSpec)):
            files[NetworkSpec.NAME] = as_json(rules)
    finally:
        case._release()
    kept = {}
    # The samples go last: until then, nothing counts as confirmed.
    for name, content in (files | {SampleAck.NAME: as_json(ack)}).items():
        if os.path.lexists(target := folder / name):
            kept[name] = target.rename(target.with_name(f"{name}.until-{now:%Y%m%d-%H%M%S-%f}"))
        write_atomically(target, content)
    return spec.description, kept


def _proposal(
    found: Diagnosis, case: OpenCase, given: Path | None
) -> tuple[StructureSpec, SampleAck, NetworkSpec]:
    """The files that the user saw and may have edited, or else what a run would write."""
    step, folder = found.step, given or case.folder / PROPOSED
    if given or (folder / SampleAck.NAME).exists():
        ack = read_user_file(SampleAck, folder / SampleAck.NAME)
        if ack.proposed_for != step.digest:
            remedy = say("Run the case again, look at its page, and then confirm.")
            raise InputError(
                folder,
                say(
                    "these layers were found in another profile than the one that the case has now."
                ),
                remedy,
            )
        spec = read_user_file(StructureSpec, folder / StructureSpec.NAME)
        rules = read_user_file(NetworkSpec, folder / NetworkSpec.NAME)
        _follow_renames(spec, ack, rules, found.structure.components)
        edited = SetUp(folder, found.settings, case.evidence)
        problems = (
            edited.overlapping_layers(spec),
            edited.missing_samples(spec, ack),
            edited.wrong_primaries(ack),
        )
        if problem := next(itertools.chain(*problems), None):
            raise problem
        return spec, ack, rules
    if found.structure.proposed is None:
        nothing = say(
            "there is nothing to confirm: the layers are confirmed already, or no layer repeats."
        )
        raise InputError(case.folder, nothing, say("Run the case, and follow its advice."))
    return *found.structure.proposed, found._clustering.rules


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
