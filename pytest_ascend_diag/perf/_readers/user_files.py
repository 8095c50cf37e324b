"""The JSON files in which users describe their model and overrule our judgement."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    model_validator,
)

from ..._files.structured import read_json
from ..._files.validation import validated
from ..._model.keys import RegularExpression
from ..._model.text import say

Confidence = Literal["high", "medium", "low"]
_Name = Annotated[str, Field(min_length=1)]
_Layer = Annotated[int, Field(ge=0, le=100_000)]


class _Lenient(BaseModel):
    """Other tools write these files too, and add keys of their own."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class UserFile(_Lenient):
    NAME: ClassVar[str]
    # The key whose value may also stand alone as the whole file.
    BARE: ClassVar[str | None] = None


File = TypeVar("File", bound=UserFile)


def read_user_file(model: type[File], path: Path) -> File:
    content = read_json(path)
    if isinstance(content, dict) and model is Taxonomy:
        content = content.get("agent_taxonomy", content)
    if model.BARE and not (isinstance(content, dict) and model.BARE in content):
        content = {model.BARE: content}
    return validated(model, content, path)


class Inputs(UserFile):
    NAME = "inputs.json"
    prof_dir: str | None = None
    kernel_csv: str | None = None
    trace_json: str | None = None
    model_script_paths: list[str] = []
    phase: str | None = None
    rank: int | None = None


class Composition(_Lenient):
    components: list[_Name]
    layer_range: tuple[_Layer, _Layer] | None = None
    layer_indices: list[_Layer] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Composition:
        if self.layer_range is not None and self.layer_indices is not None:
            raise ValueError(say("give `layer_range` or `layer_indices`, not both"))
        return self

    @property
    def layers(self) -> list[int]:
        if self.layer_range:
            return list(range(self.layer_range[0], self.layer_range[1] + 1))
        return self.layer_indices or []


class Phase(_Lenient):
    name: _Name
    layers: _Layer
    layer_compositions: list[Composition] = []


class StructureSpec(UserFile):
    NAME = "structure_spec.json"
    schema_version: Literal["structure_spec.v1"] = "structure_spec.v1"
    model_hint: str | None = None
    phases: list[Phase] = Field(min_length=1)
    expected_components: list[_Name] | None = None
    expected_layer_count: int | None = None

    @model_validator(mode="after")
    def _distinct_phases(self) -> StructureSpec:
        if len({phase.name for phase in self.phases}) < len(self.phases):
            raise ValueError(say("two phases have the same name"))
        return self

    @property
    def description(self) -> str:
        """Such as `main: 3 x (attn + mlp), 5 x (attn + moe); mtp: 1 x (attn + moe)`."""
        phases: dict[str, list[str]] = {}
        for phase in self.phases:
            counts: Counter[str] = Counter()
            for composition in phase.layer_compositions:
                counts[" + ".join(composition.components)] += len(composition.layers)
            layers = ", ".join(f"{count} x ({names})" for names, count in counts.items())
            phases.setdefault(layers, []).append(phase.name)
        return "; ".join(
            f"{', '.join(names if len(names) < 4 else [names[0], '…', names[-1]])}: {layers}"
            for layers, names in phases.items()
        )

    @property
    def component_types(self) -> list[str]:
        named = [n for p in self.phases for c in p.layer_compositions for n in c.components]
        return list(dict.fromkeys([*(self.expected_components or ()), *named]))


class StreamSample(_Lenient):
    stream_id: str
    role: Literal["primary", "auxiliary", "unknown"] = "unknown"
    op_indices: list[Annotated[int, Field(ge=0)]] = Field(min_length=1)
    head_op: str | None = None
    tail_op: str | None = None


class Discovered(_Lenient):
    """Marks a sample that we proposed. Once the sample is edited, the digest no longer fits."""

    type: str
    digest: str


class ComponentAck(_Lenient):
    source: str | None = None
    primary_stream_id: str | None = None
    agent_note: str | None = None
    stream_samples: list[StreamSample] = []
    discovered: Discovered | None = None


class SampleAck(UserFile):
    NAME = "sample_ack.json"
    schema_version: Literal["stream_sample_ack.v1"]
    acked_at: str | None = None
    # The digest of the step that a proposal was made from.
    proposed_for: str | None = None
    accepted_unmatched_percent: float | None = None
    components: dict[str, ComponentAck]


_Pattern = Annotated[RegularExpression, Field(max_length=2000)]


class Rule(_Lenient):
    # Were a misspelt key ignored, its rule would match every kernel.
    model_config = ConfigDict(extra="forbid")
    op_name: str | None = None
    op_name_regex: _Pattern | None = None
    input_shapes_contains: str | None = None
    input_shapes_regex: _Pattern | None = None
    output_shapes_contains: str | None = None
    output_shapes_regex: _Pattern | None = None
    catch_all: bool = False

    @model_validator(mode="after")
    def _not_empty(self) -> Rule:
        if not any(self.model_dump().values()):
            raise ValueError(say("the rule has no condition; to match everything, use `catch_all`"))
        return self


class Cluster(_Lenient):
    cluster: _Name
    description: str = ""
    rules: list[Rule] = Field(min_length=1)

    @model_validator(mode="after")
    def _not_reserved(self) -> Cluster:
        if self.cluster in ("bubble", "TOTAL"):
            raise ValueError(
                say("`bubble` and `TOTAL` are the report's own rows; choose another name")
            )
        return self


class OutlierRule(_Lenient):
    model_config = ConfigDict(extra="forbid")
    method: Literal["iqr", "z"] = "iqr"
    k: float = Field(default=1.5, gt=0, allow_inf_nan=False)


class NetworkSpec(UserFile):
    NAME = "model_spec.json"
    schema_version: Literal["network_spec.v1"] = "network_spec.v1"
    model_name: str = "model"
    outlier: OutlierRule = OutlierRule()
    component_clusters: dict[str, list[Cluster]] = Field(min_length=1)


class Decision(_Lenient):
    component_type: str
    sub_item: str
    phase: str | None = None
    layer_idx: int | None = None
    selected_stream: str | None = None
    semantic_note: str | None = None
    stream_semantics: dict[str, str] = {}
    reason: str | None = None


class Decisions(UserFile):
    NAME, BARE = "theory_stream_decisions.json", "decisions"
    decisions: list[Decision]


class Review(_Lenient):
    summary: str | None = None
    confidence: Confidence | None = None
    reason: str | None = None
    needs_followup: bool | str | None = None
    semantic_summary: str | None = None
    fusion_candidate: bool | Literal["uncertain"] | None = None
    elimination_direction: str | None = None


class Annotations(UserFile):
    NAME, BARE = "annotations.json", "annotations"
    annotations: dict[str, Review | None]


class Family(_Lenient):
    family: _Name
    ops: list[str]
    reason: str = ""
    movement_kind: str = "unknown"


class Taxonomy(UserFile):
    NAME = "movement_taxonomy.json"
    families: list[Family]
    needs_user_review: list[Any] = []


class Target(_Lenient):
    component_type: str = Field(
        validation_alias=AliasChoices("component_type", "primary_component_type")
    )
    sub_item: str = Field(validation_alias=AliasChoices("sub_item", "cluster", "primary_sub_item"))
    mapping_type: Literal["direct", "agent_primary"] = "direct"
    mapping_note: str | None = None
    related_targets: list[Any] = []


class TableInsight(_Lenient):
    category: Literal[
        "module_bubble",
        "operator_jitter",
        "theoretical_deviation",
        "vector_sequence",
        "tensor_movement",
    ] = Field(validation_alias=AliasChoices("category", "insight_category"))
    confidence: Confidence
    summary: str | None = Field(
        None, validation_alias=AliasChoices("summary", "semantic_summary", "reason")
    )
    source: str | None = None
    evidence: Any = None
    targets: list[Target]

    @model_validator(mode="before")
    @classmethod
    def _other_shapes(cls, item: Any) -> Any:
        if not isinstance(item, dict):
            return item
        review = item.get("agent_review")
        confidence = review.get("confidence") if isinstance(review, dict) else None
        return {"confidence": confidence, "targets": [item.get("target", item)]} | item


class TableInsights(UserFile):
    NAME, BARE = "main_report_insights.json", "items"
    schema_version: Literal["main_report_insights.v1"] = "main_report_insights.v1"
    items: list[TableInsight]
