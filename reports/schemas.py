"""JSON Schemas of case.yaml, expected.yaml and result.json, for the skills that are installed."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from pytest_ascend_diag._model.skills import Skill
from pytest_ascend_diag._runner.known import Expected

from .result_json import ResultFile
from .schema_style import WithoutFieldTitles

Schema = dict[str, Any]
_SCALAR = {"type": ["string", "number", "boolean"]}


def render(name: str, skills: Sequence[Skill]) -> str:
    schema = {"$schema": GenerateJsonSchema.schema_dialect, **_SCHEMAS[name](skills)}
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


class _AsPeopleWrite(WithoutFieldTitles):
    """Settings take more than their types say. The schema must not refuse what a run accepts."""

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        # `key:` with nothing after it leaves a setting open.
        described = super().default_schema(schema)
        default = {"default": described.pop("default")} if "default" in described else {}
        return self.get_flattened_anyof([described, {"type": "null"}]) | default

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        # Such a validator expands a shorthand: `5%`, or one path for a list of them.
        whole = super().function_before_schema(schema)
        if "json_schema_input_schema" in schema:
            return whole
        if schema["schema"]["type"] == "model-fields":
            return {"properties": whole["properties"]}
        return {"anyOf": [whole, _SCALAR, {"type": "array", "items": _SCALAR}]}


def _case(skills: Sequence[Skill]) -> Schema:
    settings = {
        s.name: s.settings.model_json_schema(schema_generator=_AsPeopleWrite) for s in skills
    }
    return {
        "title": "case.yaml",
        "type": "object",
        "required": ["skill"],
        "properties": {"skill": {"enum": list(settings)}},
        **_by_skill(settings, lambda reference: reference),
    }


def _expected(_: Sequence[Skill]) -> Schema:
    return Expected.model_json_schema(schema_generator=WithoutFieldTitles) | {
        "title": "expected.yaml"
    }


def _result(skills: Sequence[Skill]) -> Schema:
    frame = ResultFile.json_schema()
    verdicts = {skill.name: dict(skill.verdict_schema()) for skill in skills}
    chosen = _by_skill(verdicts, lambda reference: {"properties": {"verdict": reference}})
    return frame | chosen | {"title": "result.json", "$defs": frame["$defs"] | chosen["$defs"]}


def _by_skill(parts: dict[str, Schema], use: Callable[[Schema], Schema]) -> Schema:
    return {
        "allOf": [
            {
                "if": {"required": ["skill"], "properties": {"skill": {"const": name}}},
                "then": use({"$ref": f"#/$defs/{name}"}),
            }
            for name in parts
        ],
        "$defs": {name: _moved(part, f"#/$defs/{name}") for name, part in parts.items()},
    }


def _moved(schema: Schema, place: str) -> Any:
    """Each skill keeps its own definitions, so that two may use one name."""
    return json.loads(json.dumps(schema).replace('"$ref": "#', f'"$ref": "{place}'))


_SCHEMAS = {"case": _case, "expected": _expected, "result": _result}
