"""Peak rates of Ascend chips. They are second-hand; docs/perf.md names their sources."""

from __future__ import annotations

from typing import NamedTuple

# The simulator that these come from counts 2 ** 40 bytes to the terabyte.
_TIB = 2**40 / 1e12


class Chip(NamedTuple):
    """Of one die's cube units, in 10 ** 12 operations or bytes a second."""

    cube_tflops: float | None = None
    cube_fp16_tflops: float | None = None
    cube_fp32_tflops: float | None = None
    cube_int8_tops: float | None = None
    memory_tb_per_s: float | None = None


_376T = Chip(353.9, 376, 99.5, 752, 1.6 * _TIB)
_280T = Chip(245.8, 280, 75, 560, 1.6 * _TIB)
CHIPS = {
    "910b1": Chip(363.7, 363.7, None, 727.4, None),
    "910b2": _376T,
    "910b3": Chip(294.9, 313, 83, 626, 1.6 * _TIB),
    "910b4": _280T._replace(memory_tb_per_s=0.8 * _TIB),
    "910b4-64g": _280T,
    "910c": _376T,
    "a3-752t": _376T,
    "a3-560t": _280T,
    "a5": Chip(378, 378, 189, 756, 1.4 * _TIB),
    "atlas-350": Chip(378, 378, 189, 756, 1.4 * _TIB),
    "310p": Chip(70, 70, None, 140, 0.2048),
}


def chip_named(name: str) -> Chip | None:
    """
    >>> chip_named("Ascend 910B3").cube_tflops
    294.9
    """
    return CHIPS.get(name.lower().removeprefix("ascend").strip(" _-").replace(" ", "-"))
