"""Peak rates of Ascend chips. They are second-hand; docs/perf.md names their sources."""

from __future__ import annotations

from .._settings import Peaks


def _cube(tflops: float, fp32_tflops: float | None, tb_per_s: float | None) -> Peaks:
    return Peaks(
        cube_tflops=tflops,
        cube_fp32_tflops=fp32_tflops,
        cube_int8_tops=2 * tflops,
        memory_tb_per_s=tb_per_s,
    )


# An A3 has two dies, and a profile is of one.
CHIPS = {
    "910b1": _cube(363.7, None, None),
    "910b2": _cube(353.9, 99.5, 1.6),
    "910b3": _cube(294.9, 83, 1.6),
    "910b4": _cube(245.8, 75, 0.8),
    "910b4-64g": _cube(245.8, 75, 1.6),
    "910c": _cube(353.9, 99.5, 1.6),
    "a3-752t": _cube(353.9, 99.5, 1.6),
    "a3-560t": _cube(245.8, 75, 1.6),
    "310p": _cube(70, None, 0.2048),
}


def peaks_of(chip: str, overrides: Peaks) -> Peaks:
    name = chip.lower().removeprefix("ascend").strip(" _-").replace(" ", "-")
    return CHIPS.get(name, Peaks()).model_copy(update=overrides.model_dump(exclude_none=True))
