"""How our JSON Schemas differ from pydantic's."""

from __future__ import annotations

import ast
import inspect
import itertools
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue


class WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class WithDocstrings(WithoutFieldTitles):
    """pydantic's `use_attribute_docstrings` would parse the models' source in every run."""

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for model in schema["cls"].__mro__[: schema["cls"].__mro__.index(BaseModel)]:
            for name, docstring in _field_docstrings(model):
                described["properties"][name].setdefault("description", docstring)
        return described


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    (definition,) = ast.parse(inspect.getsource(model)).body
    for statement, following in itertools.pairwise(getattr(definition, "body", [])):
        if isinstance(statement, ast.AnnAssign) and isinstance(following, ast.Expr):
            yield ast.unparse(statement.target), inspect.cleandoc(ast.literal_eval(following.value))
