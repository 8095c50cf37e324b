"""Which folder holds which step of which rank."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..._files.inventory import Inventory
from ..._model.errors import InputError
from ..._model.text import say

_STEP, _RANK, _PROCESS = (
    re.compile(r"step(\d+)"),
    re.compile(r"rank(\d+)"),
    re.compile(r"rank|proc\d+"),
)
# A helper process, such as a data loader, dumps little. A dump larger than this share of the
# largest is that of another start of the job.
_HELPER_SHARE = 0.5


@dataclass
class Layout:
    """`folders[step][rank]`. A single process counts as rank 0."""

    folders: dict[int, dict[int, Path]] = field(default_factory=dict)
    # Known when the dumps were gathered into a folder per node.
    nodes: dict[int, str] = field(default_factory=dict)
    damage: list[InputError] = field(default_factory=list)

    @property
    def steps(self) -> list[int]:
        return sorted(self.folders)

    @property
    def ranks(self) -> list[int]:
        return sorted({rank for ranks in self.folders.values() for rank in ranks})


def find_layout(inventory: Inventory, roots: Sequence[Path]) -> Layout:
    """Each root holds `step<N>` folders, directly or in one folder per node."""
    layout = Layout()
    for root in roots:
        steps = _step_folders(inventory, root)
        if not steps:
            remedy = say("Point `{key}` at the folder that was msprobe's `dump_path`.", key="dump")
            layout.damage.append(InputError(root, say("holds no `step<N>` folder."), remedy))
        for number, folder, node in steps:
            ranks = layout.folders.setdefault(number, {})
            for rank, producer in _producers(inventory, folder, layout).items():
                if rank in ranks:
                    layout.damage.append(_two_attempts(producer, ranks[rank]))
                ranks[rank] = producer
                if node:
                    layout.nodes[rank] = node
    return layout


def _step_folders(inventory: Inventory, root: Path) -> list[tuple[int, Path, str | None]]:
    if own := _STEP.fullmatch(root.name):
        return [(int(own[1]), root, None)]
    for pattern in ("step*", "*/step*"):
        found = [
            (int(step[1]), path, path.parent.name if "/" in pattern else None)
            for path in inventory.find(root, pattern)
            if (step := _STEP.fullmatch(path.name)) and path.is_dir()
        ]
        if found:
            return found
    return []


def _producers(inventory: Inventory, step: Path, layout: Layout) -> dict[int, Path]:
    children = [path for path in inventory.find(step, "*") if path.is_dir()]
    ranks = {int(rank[1]): path for path in children if (rank := _RANK.fullmatch(path.name))}
    processes = [path for path in children if _PROCESS.fullmatch(path.name)]
    # Beside ranks, the others are side processes such as data loaders.
    by_size = sorted(processes, key=_size, reverse=True)
    for aside in by_size if ranks else by_size[1:]:
        inventory.ignore(aside, say("the dump of a helper process, such as a data loader"))
    if ranks or not processes:
        return ranks
    main, *others = by_size
    if others and _size(others[0]) > _HELPER_SHARE * _size(main):
        layout.damage.append(_two_attempts(others[0], main))
    return {0: main}


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*") if path.is_file())


def _two_attempts(folder: Path, other: Path) -> InputError:
    return InputError(
        folder,
        say("`{other}` holds the same step and rank.", other=Path(*other.parts[-3:]).as_posix()),
        say("Keep the dumps of one start of the job only, and move the others out."),
    )
