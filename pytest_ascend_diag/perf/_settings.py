"""The keys of a perf case.yaml."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from .._model.checks import Settings
from .._model.keys import Keys
from .._model.text import say

Metric = Literal["median_ms", "mean_ms", "p95_ms", "max_ms", "std_ms"]
Tier = Literal["small", "medium", "large"]
AcceptableCode = Literal[
    "primary_stream_missing",
    "sample_ack_mismatch",
    "stream_shape_mismatch",
    "composition_mismatch",
    "composition_schedule_missing",
    "auxiliary_stream_temporally_displaced",
    "op_membership_conflict",
    "auxiliary_stream_ambiguous",
]
OTHER_COMPONENTS = "default"


def _without_percent_sign(value: Any) -> Any:
    return value.strip().removesuffix("%") if isinstance(value, str) else value


Percent = Annotated[float, BeforeValidator(_without_percent_sign), Field(ge=0, allow_inf_nan=False)]
_Peak = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class OutlierSize(Keys):
    """How far from the median a value must lie, on both counts, to be an outlier."""

    min_us: float = Field(default=2.0, ge=0)
    min_percent: Percent = 5.0


class Peaks(Keys):
    cube_tflops: _Peak | None = None
    cube_fp16_tflops: _Peak | None = None
    cube_fp32_tflops: _Peak | None = None
    cube_int8_tops: _Peak | None = None
    memory_tb_per_s: _Peak | None = None
    # About what the shortest kernels of a real profile take.
    overhead_us: float = Field(default=1.0, ge=0, allow_inf_nan=False)


class HistoryView(Keys):
    metric: Metric = "median_ms"
    baseline: str | None = None


class PerfSettings(Settings):
    profile: str | None = None
    rank: int | None = None
    device: int | None = None
    step: int | None = None
    rows: tuple[int, int] | None = None
    label: str | None = None
    cluster_rules: str | None = None
    accept_warnings: tuple[AcceptableCode, ...] = ()
    accept_unmatched: bool = False
    unmatched_limit: Percent = 5.0
    outlier: OutlierSize = OutlierSize()
    chip: str | None = None
    peaks: Peaks = Peaks()
    splits: Literal["auto", "write", "dry_run"] = "auto"
    reuse: Tier | None = None
    history: HistoryView = HistoryView()
    baseline: str | None = None
    budget: dict[str, Percent] | None = None

    @field_validator("label")
    @classmethod
    def _names_a_folder(cls, label: str | None) -> str | None:
        if label is not None and not re.fullmatch(r"\w([\w .+@=-]{0,78}\w)?", label):
            raise ValueError(
                say("a label names a folder: use letters and digits, with `. - _` inside")
            )
        return label

    @field_validator("budget", mode="before")
    @classmethod
    def _one_for_all(cls, budget: Any) -> Any:
        return budget if isinstance(budget, dict | None) else {OTHER_COMPONENTS: budget}


EVIDENCE_OPTIONS = {
    "profile": say("a profiler's output folder, a kernel CSV or a profile database"),
    "baseline": say("another profile, or the metrics.json of an earlier run, to compare with"),
}
CASE_COMMENTS = say("""\
# rank: 0                 # whose kernels to analyse; default: the lowest rank
# step: 12                # default: a typical step after the first
# label: before-fusion    # names runs/<label>/; default: when the step ran
# chip: 910B2             # adds a roofline estimate
# budget: 5%              # with `baseline`: fail when the step or a part is this much slower
""")
